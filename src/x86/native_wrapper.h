// The entries of native methods. One wrapper serves all methods of a shape, and reads the function to
// call from the method's state. Its frame is that of runtime/frame.h, with the arguments as locals.
#ifndef CORTADO_X86_NATIVE_WRAPPER_H
#define CORTADO_X86_NATIVE_WRAPPER_H

#include "x86/kernels/kernel.h"

// For the kind of function that the method is bound to now. Reaches no safepoint.
const void *native_wrapper(Method *method);
// Runs the kernel in such a frame, and goes on to `ordinary` if it declines. Only a kernel that returns
// a reference may leave an exception pending.
const void *kernel_wrapper(const Method *method, Kernel *kernel, const void *ordinary);

#endif
