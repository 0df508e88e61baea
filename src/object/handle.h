// How C keeps a reference across a safepoint. A handle points to a slot that the collector updates:
// one on a thread's handle stack, in a frame, or any other root. A jobject is such a pointer too.
#ifndef CORTADO_OBJECT_HANDLE_H
#define CORTADO_OBJECT_HANDLE_H

#include "object/object.h"
#include "thread/thread.h"

typedef struct Handle {
    Ref *slot;
} Handle;

// A handle stack is a chain of aligned blocks. Its top is a multiple of this when it is empty or a block is full.
enum { HANDLE_BLOCK_SIZE = 1024 };

// Values that divide JNI's stack into frames. No object lies this low, and visitors are not shown them.
enum { HANDLE_MARK_FRAME = 1, HANDLE_MARK_CALL = 2 };

static inline bool handle_is_mark(Ref value) {
    return value == HANDLE_MARK_FRAME || value == HANDLE_MARK_CALL;
}

static inline Ref handle_get(Handle handle) {
    return *handle.slot;
}

static inline void handle_set(Handle handle, Ref object) {
    *handle.slot = object;
}

// Reads as null. Never set it.
Handle handle_null(void);

// Gives a new thread's stack its first block, and frees all blocks when the thread ends.
void handle_stack_create(HandleStack *stack);
void handle_stack_destroy(HandleStack *stack);
// Moves the top of a full block to the start of the next one.
void handle_stack_advance(HandleStack *stack);
void handle_stack_visit(const HandleStack *stack, RootVisitor *visitor);
bool handle_stack_contains(const HandleStack *stack, const Ref *slot);
// The slot that was pushed last before the top was at `position`, or null.
Ref *handle_stack_below(Ref *position);

static inline Ref *handle_stack_push(HandleStack *stack, Ref object) {
    if (UNLIKELY((uintptr_t)stack->top % HANDLE_BLOCK_SIZE == 0)) {
        handle_stack_advance(stack);
    }
    *stack->top = object;
    return stack->top++;
}

// Lasts until the innermost HANDLE_SCOPE ends. Every function that makes handles opens a scope.
static inline Handle handle_new(Thread *self, Ref object) {
    return (Handle){handle_stack_push(&self->handles, object)};
}

typedef struct HandleScope {
    Thread *thread;
    Ref *top;
} HandleScope;

static inline void handle_scope_close(HandleScope *scope) {
    scope->thread->handles.top = scope->top;
}

// Frees the handles made after it on every way out of the block.
#define HANDLE_SCOPE(self) \
    HandleScope handle_scope __attribute__((cleanup(handle_scope_close), unused)) = {self, (self)->handles.top}

#endif
