// What the codelets leave to C: resolution, rare instructions, and whatever may block or collect.
// The frame is the thread's last, and `top` is its operand stack. Failure leaves an exception pending.
#ifndef CORTADO_X86_TEMPLATES_SLOW_PATH_H
#define CORTADO_X86_TEMPLATES_SLOW_PATH_H

#include "object/method.h"

// C returns this in RAX and RDX.
typedef struct {
    Value *top;
    const void *code; // A codelet for the frame's position, or the stub of the call there.
} Resumption;

// Executes the instruction at the frame's position, or prepares it for the codelet that it returns.
Resumption slow_path_execute(Thread *self, Value *top);
// After a backward branch. Returns the compiled code that takes the frame over, or null.
const void *slow_path_loop(Thread *self, const Value *top);

#endif
