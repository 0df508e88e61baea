// What the stack walker needs to know about a frame of compiled code. Nothing here reaches a safepoint.
#ifndef CORTADO_RUNTIME_COMPILED_FRAME_H
#define CORTADO_RUNTIME_COMPILED_FRAME_H

#include "object/method.h"
#include "thread/thread.h"

// A frame stopped at a call or poll, and one of the activations inlined there.
typedef struct CompiledFrame {
    Method *method;
    int32_t bci;
    // The rest is for these functions.
    void *fp;
    const struct CompiledCode *code;
    const void *point;
    const void *scope;
} CompiledFrame;

// Starts at the innermost activation. False if the frame is not compiled; its pc may then be null.
bool compiled_frame_open(CompiledFrame *frame, const Thread *thread, FrameAnchor place);
// Moves to the activation that inlined this one. False at the outermost.
bool compiled_frame_step_out(CompiledFrame *frame);
// The objects that this activation has locked, oldest first.
void compiled_frame_visit_locks(const CompiledFrame *frame, RootVisitor *visitor);
// Every reference in the whole frame, once each.
void compiled_frame_visit_roots(const CompiledFrame *frame, RootVisitor *visitor);

#endif
