#include "classfile/code.h"

#include "classfile/class_file.h"

static StackEffect effect_of(unsigned pops, JavaType pushed) {
    return (StackEffect){(uint16_t)pops, (uint8_t)type_slot_count(pushed), pushed == TYPE_REFERENCE};
}

StackEffect code_stack_effect(const Code *code, const Instruction *instruction) {
    Bytecode opcode = instruction->opcode;
    const BytecodeInfo *info = &bytecode_table[opcode];
    if ((info->flags & BYTECODE_VARIES) == 0) {
        return (StackEffect){info->pop_count, info->push_count, info->pushes[0] == 'A'};
    }
    if ((info->flags & BYTECODE_INVOKES) != 0) {
        const char *descriptor =
            constant_utf8(code->pool, constant_member_descriptor(code->pool, instruction->index)).bytes;
        bool has_receiver = opcode != BC_INVOKESTATIC && opcode != BC_INVOKEDYNAMIC;
        return effect_of(descriptor_parameter_slots(descriptor) + has_receiver,
                         type_from_letter(*descriptor_return_type(descriptor)));
    }
    if (opcode == BC_MULTIANEWARRAY) {
        return effect_of((unsigned)instruction->operand, TYPE_REFERENCE);
    }
    JavaType type = constant_value_type(code->pool, instruction->index);
    if (opcode == BC_PUTSTATIC || opcode == BC_PUTFIELD) {
        return effect_of(type_slot_count(type) + (opcode == BC_PUTFIELD), TYPE_VOID);
    }
    return effect_of(opcode == BC_GETFIELD, type);
}

Utf8 code_local_name(const Code *code, uint32_t slot, uint32_t bci) {
    AttributeCursor cursor = attribute_cursor(code->attributes);
    for (Attribute table; (table = attribute_next(code->pool, &cursor, "LocalVariableTable")).body != NULL;) {
        for (const uint8_t *row = table.body + 2; row < table.body + table.length; row += 10) {
            uint32_t start = read_u16(row);
            if (bci >= start && bci <= start + read_u16(row + 2) && read_u16(row + 8) == slot) {
                return constant_utf8(code->pool, read_u16(row + 4));
            }
        }
    }
    return (Utf8){0};
}

// Rows come in any order, and in any number of tables.
int32_t code_line_number(const Code *code, uint32_t bci) {
    uint32_t best_start = 0;
    int32_t best_line = -1;
    AttributeCursor cursor = attribute_cursor(code->attributes);
    for (Attribute table; (table = attribute_next(code->pool, &cursor, "LineNumberTable")).body != NULL;) {
        for (const uint8_t *row = table.body + 2; row < table.body + table.length; row += 4) {
            uint32_t start = read_u16(row);
            if (start == bci) {
                return read_u16(row + 2);
            }
            if (start < bci && start >= best_start) {
                best_start = start;
                best_line = read_u16(row + 2);
            }
        }
    }
    return best_line;
}
