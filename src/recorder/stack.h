// Stack traces as the recorder takes them. They keep no class alive.
#ifndef CORTADO_RECORDER_STACK_H
#define CORTADO_RECORDER_STACK_H

#include "object/method.h"
#include "thread/thread.h"

enum { STACK_DEFAULT_DEPTH = 64, STACK_MAX_DEPTH = 2048 };

typedef enum FrameKind { FRAME_INTERPRETED, FRAME_COMPILED, FRAME_INLINED, FRAME_NATIVE } FrameKind;

typedef struct StackFrame {
    MetaOffset method;
    uint16_t bci;
    uint16_t kind; // FrameKind
} StackFrame;

// Youngest first. The caller supplies the room.
typedef struct Stack {
    StackFrame *frames;
    uint32_t capacity;
    uint32_t count;
    bool is_truncated;
} Stack;

// The frames that a recording keeps of each stack.
extern _Atomic uint32_t stack_depth;

// The thread is the caller, or is stopped. Leaves out its `skipped` youngest frames.
void stack_capture(Stack *stack, Thread *thread, uint32_t skipped);
// For a signal handler that has interrupted an active thread at any instruction. False if the stack makes no
// sense just there, as while an exception or a deoptimisation rearranges it.
MUST_CHECK bool stack_capture_interrupted(Stack *stack, const Thread *self, const void *context);

// False, and the stack is truncated, if there is no room.
bool stack_add(Stack *stack, const Method *method, uint32_t bci, FrameKind kind);

#endif
