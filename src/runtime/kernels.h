// C functions that do the work of library methods faster than their bytecode could be compiled to.
// A kernel takes the method's arguments, at most six, with references as Refs. It is a leaf: it reaches
// no safepoint and raises nothing. Where the method would throw, it changes nothing and declines.
#ifndef CORTADO_RUNTIME_KERNELS_H
#define CORTADO_RUNTIME_KERNELS_H

#include "object/intrinsics.h"

// Otherwise a kernel returns the method's result as an int32_t, or 0 if it has none.
enum { KERNEL_DECLINED = INT32_MIN };

typedef struct {
    const char *name;
    void (*function)(void);
    // The type of the arrays that it writes: TYPE_VOID for none, TYPE_REFERENCE for several.
    uint8_t written_elements;
    uint8_t returned_argument; // Counting from 1, if the method returns one of its arguments.
} Kernel;

// NULL if there is none for this method on this processor.
const Kernel *kernel_find(Intrinsic intrinsic);

#endif
