// Remembers which class files passed the format checks and the verifier, so that the next run need not
// repeat them. The verifier's verdict rests on the classes that it loaded, so those are loaded again, in
// the same order, and must have the same keys.
#ifndef CORTADO_CACHE_CHECKED_CLASSES_H
#define CORTADO_CACHE_CHECKED_CLASSES_H

// Fills `checked_classes` (runtime/verification.h).
void checked_classes_install(void);

#endif
