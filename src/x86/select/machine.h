// The compiler's back end for x86-64.
#ifndef CORTADO_X86_SELECT_MACHINE_H
#define CORTADO_X86_SELECT_MACHINE_H

// Lets the compiler produce code for this processor. It generates nothing yet.
void x86_backend_install(void);

#endif
