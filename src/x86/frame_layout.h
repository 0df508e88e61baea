// The frames of runtime/frame.h, as operands.
#ifndef CORTADO_X86_FRAME_LAYOUT_H
#define CORTADO_X86_FRAME_LAYOUT_H

#include "runtime/frame.h"
#include "x86/assembler.h"

enum { SLOT_SIZE = sizeof(Value) };

static inline Operand frame_field(size_t offset) {
    return memory_at(RBP, (int32_t)offset - (int32_t)sizeof(FrameHeader));
}

// Counted from the top of the stack.
static inline Operand stack_slot(uint32_t depth) {
    return memory_at(RSP, (int32_t)depth * SLOT_SIZE);
}

#endif
