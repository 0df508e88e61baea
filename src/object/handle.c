#include "object/handle.h"

#include <stdlib.h>

typedef struct HandleBlock HandleBlock;
struct HandleBlock {
    HandleBlock *older;
    HandleBlock *newer; // Kept for reuse when scopes close.
    Ref slots[(HANDLE_BLOCK_SIZE - 2 * sizeof(void *)) / sizeof(Ref)];
};

_Static_assert(sizeof(HandleBlock) == HANDLE_BLOCK_SIZE, "a full block ends at the next aligned address");

Handle handle_null(void) {
    static const Ref null_slot = REF_NULL;
    return (Handle){(Ref *)&null_slot};
}

static HandleBlock *block_create(HandleBlock *older) {
    HandleBlock *block = aligned_alloc(HANDLE_BLOCK_SIZE, HANDLE_BLOCK_SIZE);
    if (block == NULL) {
        exit_with_error("Cortado: out of native memory for references");
    }
    block->older = older;
    block->newer = NULL;
    return block;
}

static HandleBlock *top_block(const HandleStack *stack) {
    char *last = (char *)stack->top - 1;
    return (HandleBlock *)(last - (uintptr_t)last % HANDLE_BLOCK_SIZE);
}

static Ref *used_end(const HandleStack *stack, HandleBlock *block) {
    return block == top_block(stack) ? stack->top : block->slots + COUNT_OF(block->slots);
}

void handle_stack_create(HandleStack *stack) {
    stack->top = block_create(NULL)->slots;
}

void handle_stack_destroy(HandleStack *stack) {
    HandleBlock *block = top_block(stack);
    while (block->newer != NULL) {
        block = block->newer;
    }
    while (block != NULL) {
        HandleBlock *older = block->older;
        free(block);
        block = older;
    }
    stack->top = NULL;
}

void handle_stack_advance(HandleStack *stack) {
    HandleBlock *full = top_block(stack);
    if (full->newer == NULL) {
        full->newer = block_create(full);
    }
    stack->top = full->newer->slots;
}

void handle_stack_visit(const HandleStack *stack, RootVisitor *visitor) {
    if (stack->top == NULL) {
        return;
    }
    for (HandleBlock *block = top_block(stack); block != NULL; block = block->older) {
        Ref *end = used_end(stack, block);
        for (Ref *slot = block->slots; slot < end; slot++) {
            if (!handle_is_mark(*slot)) {
                visitor->visit(visitor, slot);
            }
        }
    }
}

bool handle_stack_contains(const HandleStack *stack, const Ref *slot) {
    for (HandleBlock *block = top_block(stack); block != NULL; block = block->older) {
        if (slot >= block->slots && slot < used_end(stack, block)) {
            return true;
        }
    }
    return false;
}

Ref *handle_stack_below(Ref *position) {
    HandleBlock *block = top_block(&(HandleStack){position});
    if (position > block->slots) {
        return position - 1;
    }
    return block->older == NULL ? NULL : &block->older->slots[COUNT_OF(block->slots) - 1];
}
