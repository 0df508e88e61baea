// Replaces a compiled frame by the interpreted frames that it stands for. The outermost takes over
// its frame pointer. They may need more stack than it had, so a stub calls the two steps in turn,
// and moves the stack pointer out of the way in between.
#ifndef CORTADO_RUNTIME_DEOPTIMIZATION_H
#define CORTADO_RUNTIME_DEOPTIMIZATION_H

#include "object/method.h"
#include "thread/thread.h"

// The interpreter that takes the frames over. None of its functions reaches a safepoint.
typedef struct DeoptimizationTarget {
    MetaOffset (*frame_code)(const Method *method); // Prepares the method, and gives FrameHeader.code.
    const void *(*return_address)(const Method *method, uint32_t bci);
    const void *execute_entry; // Runs the instruction at the frame's position.
    const void *throw_entry;   // Throws the pending exception there.
    const void *unwind_entry;  // Throws it at the return address on top of the stack.
} DeoptimizationTarget;

extern DeoptimizationTarget deoptimization_target;

// Where the thread goes on.
typedef struct Resumption {
    const void *pc;
    void *fp;
    void *sp;
} Resumption;

// It starts with the number of bytes that the new frames need below the frame pointer, a size_t.
typedef struct Deoptimization Deoptimization;

// Reads the thread's last frame, and allocates the objects that compiled code did without. May collect.
// `result` is the integer result register, which is kept up to date if it holds a reference.
Deoptimization *deoptimization_begin(Thread *self, Value *result);
// Writes the new frames and frees `plan`. Reaches no safepoint.
void deoptimization_finish(Thread *self, Deoptimization *plan, Resumption *resumption);

#endif
