// Code that all engines on this processor share. It exists once the template interpreter is installed.
#ifndef CORTADO_X86_STUBS_H
#define CORTADO_X86_STUBS_H

#include "object/method.h"

typedef struct Stubs {
    // Jump here with the exception pending, the frame gone and its return address on top of the stack.
    const void *unwind;
    // Call these with the value in R11. They destroy only the flags and R11.
    const void *log_overwritten; // barrier_log_overwritten
} Stubs;

extern Stubs stubs;

// Java's % for floating point, which needs no mathematics library. Leaves, with C's convention.
double stub_double_remainder(double dividend, double divisor);
float stub_float_remainder(float dividend, float divisor);

#endif
