#include "recorder/stack.h"

#include "runtime/frame.h"

_Atomic uint32_t stack_depth = STACK_DEFAULT_DEPTH;

bool stack_add(Stack *stack, const Method *method, uint32_t bci, FrameKind kind) {
    if (stack->count == stack->capacity) {
        stack->is_truncated = true;
        return false;
    }
    bool is_native = method->bytecode == 0;
    stack->frames[stack->count++] =
        (StackFrame){meta_offset(method), is_native ? 0 : (uint16_t)bci, is_native ? FRAME_NATIVE : kind};
    return true;
}

static FrameKind kind_of(const FrameWalker *walker) {
    if (!walker->is_compiled) {
        return FRAME_INTERPRETED;
    }
    CompiledFrame caller = walker->compiled;
    return compiled_frame_step_out(&caller) ? FRAME_INLINED : FRAME_COMPILED;
}

void stack_capture(Stack *stack, Thread *thread, uint32_t skipped) {
    for (FrameWalker walker = frame_walk(thread); frame_next(&walker);) {
        if (skipped > 0) {
            skipped--;
        } else if (!stack_add(stack, walker.method, (uint32_t)walker.bci, kind_of(&walker))) {
            return;
        }
    }
}
