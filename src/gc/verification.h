// -XX:+VerifyHeap.
#ifndef CORTADO_GC_VERIFICATION_H
#define CORTADO_GC_VERIFICATION_H

// In a pause: ends the process unless every root and slot leads to a live object, and the cards,
// the remembered sets and the table of first objects are true of them.
void heap_verify(void);

#endif
