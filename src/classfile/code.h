// A view of a checked Code attribute.
#ifndef CORTADO_CLASSFILE_CODE_H
#define CORTADO_CLASSFILE_CODE_H

#include "classfile/bytecodes.h"
#include "classfile/constant_pool.h"

typedef struct Code {
    ConstantPool pool;
    const uint8_t *bytecode;
    uint32_t length;
    uint16_t max_stack;
    uint16_t max_locals;
    uint16_t handler_count;
    const uint8_t *handlers;
    const uint8_t *attributes; // Their count, for attribute_find.
} Code;

typedef struct Handler {
    uint16_t start;
    uint16_t end; // Exclusive.
    uint16_t target;
    uint16_t class_index; // 0 catches everything.
} Handler;

// The bytecode starts this far into the attribute's body.
enum { CODE_HEADER_SIZE = 8 };

static inline Code code_view(ConstantPool pool, const uint8_t *body) {
    uint32_t length = read_u32(body + 4);
    const uint8_t *table = body + CODE_HEADER_SIZE + length;
    uint16_t handler_count = read_u16(table);
    return (Code){.pool = pool,
                  .bytecode = body + CODE_HEADER_SIZE,
                  .length = length,
                  .max_stack = read_u16(body),
                  .max_locals = read_u16(body + 2),
                  .handler_count = handler_count,
                  .handlers = table + 2,
                  .attributes = table + 2 + (size_t)8 * handler_count};
}

static inline Handler code_handler(const Code *code, uint32_t index) {
    const uint8_t *row = code->handlers + (size_t)8 * index;
    return (Handler){read_u16(row), read_u16(row + 2), read_u16(row + 4), read_u16(row + 6)};
}

// In slots.
typedef struct StackEffect {
    uint16_t pops;
    uint8_t pushes;
    bool pushes_reference; // False for a shuffle.
} StackEffect;

StackEffect code_stack_effect(const Code *code, const Instruction *instruction);
// The name of the local in `slot` at `bci`. Its bytes are null if the class file does not say.
Utf8 code_local_name(const Code *code, uint32_t slot, uint32_t bci);
// -1 if the class file does not say.
int32_t code_line_number(const Code *code, uint32_t bci);

#endif
