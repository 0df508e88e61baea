// Turns allocated operands into the assembler's, and emits the moves between instructions.
#include "compiler/backend/code_tables.h"
#include "x86/select/emitter.h"

// Constants are shared with this many of the newest in the pool, which keeps the search short.
enum { POOL_CONSTANTS_SEARCHED = 32 };

static Operand operand_at(Location location) {
    if (location < LOCATION_REGISTERS) {
        return in_register((Register)location);
    }
    return memory_at(RBP, -(int32_t)((location - LOCATION_REGISTERS) * sizeof(Value)));
}

static RelocationKind relocation_of(const Node *metadata) {
    static const uint8_t KINDS[] = {[METADATA_CLASS] = RELOCATION_CLASS,
                                    [METADATA_METHOD] = RELOCATION_METHOD,
                                    [METADATA_PROFILE] = RELOCATION_PROFILE};
    return KINDS[metadata->meta.kind];
}

void emitter_mark_fault(Emitter *emitter, const LirInstruction *instruction) {
    if (instruction->fault != NULL) {
        FaultLabels fault = {asm_here(emitter->a), emitter_trap(emitter, instruction->fault)};
        VECTOR_PUSH(emitter->lir->arena, &emitter->faults, fault);
    }
}

Operand emitter_address(Emitter *emitter, const LirInstruction *instruction) {
    const Addressing *address = &instruction->address;
    emitter_mark_fault(emitter, instruction);
    if (address->metadata != NULL) {
        asm_relocate_displacement(emitter->a, relocation_of(address->metadata),
                                  meta_offset(address->metadata->meta.owner));
    }
    Register base = register_of(instruction, BASE);
    switch (address->origin) {
    case FROM_OBJECT:
        return heap_field(base, address->displacement);
    case FROM_HEAP_BASE:
        base = HEAP_REGISTER;
        break;
    case FROM_THREAD:
        base = THREAD_REGISTER;
        break;
    case FROM_FRAME:
        base = RBP;
        break;
    default:
        break;
    }
    return memory_indexed(base, register_of(instruction, INDEX), 1 << address->scale, address->displacement);
}

Operand emitter_pool_constant(Emitter *emitter, uint64_t bits) {
    uint32_t count = emitter->constants.count;
    for (uint32_t i = count; i-- > 0 && count - i <= POOL_CONSTANTS_SEARCHED;) {
        if (emitter->constants.items[i].bits == bits) {
            return memory_at_label(emitter->constants.items[i].label);
        }
    }
    PoolConstant constant = {bits, asm_new_label(emitter->a)};
    VECTOR_PUSH(emitter->lir->arena, &emitter->constants, constant);
    return memory_at_label(constant.label);
}

const Node *emitter_constant(const Emitter *emitter, const LirInstruction *instruction, Role role) {
    if (!instruction_has(instruction, role) || instruction->operands[role].reg != IN_MEMORY) {
        return NULL;
    }
    const LirValue *value = lir_value(emitter->lir, instruction->operands[role].value);
    return value->is_constant ? value->node : NULL;
}

Operand emitter_operand(Emitter *emitter, const LirInstruction *instruction, Role role) {
    if (!instruction_has(instruction, role)) {
        return emitter_address(emitter, instruction);
    }
    const LirOperand *operand = &instruction->operands[role];
    if (operand->reg != IN_MEMORY) {
        return in_register((Register)operand->reg);
    }
    const Node *constant = emitter_constant(emitter, instruction, role);
    return constant != NULL ? emitter_pool_constant(emitter, (uint64_t)constant->bits)
                            : operand_at(lir_value(emitter->lir, operand->value)->slot);
}

int32_t emitter_immediate(Emitter *emitter, const Node *constant) {
    if (constant->op == OP_CONSTANT_OBJECT) {
        asm_relocate_immediate(emitter->a, RELOCATION_OBJECT, code_tables_object_index(emitter->lir, constant));
        return 0;
    }
    if (constant->op == OP_CONSTANT_META) {
        asm_relocate_immediate(emitter->a, relocation_of(constant), meta_offset(constant->meta.owner));
        return (int32_t)constant->meta.offset;
    }
    return (int32_t)constant->bits;
}

void emitter_apply(Emitter *emitter, const LirInstruction *instruction, Mnemonic mnemonic, Register target, Role role) {
    const Node *constant = emitter_constant(emitter, instruction, role);
    if (constant != NULL) {
        asm_ri(emitter->a, mnemonic, instruction->width, target, emitter_immediate(emitter, constant));
    } else {
        asm_rm(emitter->a, mnemonic, instruction->width, target, emitter_operand(emitter, instruction, role));
    }
}

static Register register_of_literal(const Node *constant) {
    if (constant->op == OP_THREAD) {
        return THREAD_REGISTER;
    }
    return constant->op == OP_HEAP_BASE ? HEAP_REGISTER : NO_REGISTER;
}

static void load_constant(Emitter *emitter, Register target, const Node *constant) {
    Assembler *a = emitter->a;
    if (register_of_literal(constant) != NO_REGISTER) {
        asm_move(a, BITS_64, target, register_of_literal(constant));
    } else if (constant->op == OP_CONSTANT && constant->bits == 0) {
        asm_zero(a, target);
    } else if (value_type_is_floating(constant->type)) {
        asm_load(a, width_of_type(constant->type), target, emitter_pool_constant(emitter, (uint64_t)constant->bits));
    } else if (constant->type == VALUE_LONG) {
        asm_load_constant(a, target, constant->bits);
    } else {
        asm_load_constant(a, target, (uint32_t)emitter_immediate(emitter, constant));
    }
}

static void store_constant(Emitter *emitter, Operand slot, const Node *constant) {
    Assembler *a = emitter->a;
    Width width = width_of_type(constant->type);
    if (register_of_literal(constant) != NO_REGISTER) {
        asm_store(a, BITS_64, slot, register_of_literal(constant));
    } else if (width == BITS_32 || constant->bits == (int32_t)constant->bits) {
        asm_mi(a, X86_MOV, width, slot, emitter_immediate(emitter, constant));
    } else {
        // Through the stack, since no register is free and two halves would stall the next load.
        asm_m(a, X86_PUSH, BITS_64, emitter_pool_constant(emitter, (uint64_t)constant->bits));
        asm_m(a, X86_POP, BITS_64, slot);
    }
}

static void copy_slot(Assembler *a, Operand to, Operand from, uint32_t size) {
    for (uint32_t done = 0; done < size; done += sizeof(Value)) {
        asm_m(a, X86_PUSH, BITS_64, memory_at(RBP, from.displacement + (int32_t)done));
        asm_m(a, X86_POP, BITS_64, memory_at(RBP, to.displacement + (int32_t)done));
    }
}

void emit_move(Emitter *emitter, const Move *move) {
    Assembler *a = emitter->a;
    Operand to = operand_at(move->to);
    Operand from = operand_at(move->from);
    Width width = move->type == VALUE_VECTOR ? BITS_256 : width_of_type(move->type);
    bool is_to_register = to.kind == OPERAND_REGISTER;
    if (move->constant != NULL) {
        if (is_to_register) {
            load_constant(emitter, to.base, move->constant);
        } else {
            store_constant(emitter, to, move->constant);
        }
    } else if (move->is_swap) {
        asm_rm(a, X86_XCHG, BITS_64, to.base, from);
    } else if (!is_to_register && from.kind != OPERAND_REGISTER) {
        copy_slot(a, to, from, width);
    } else if (width == BITS_256) {
        if (is_to_register) {
            asm_rm(a, X86_MOVDQU, BITS_256, to.base, from);
        } else {
            asm_mr(a, X86_MOVDQU, BITS_256, to, from.base);
        }
    } else if (!is_to_register) {
        asm_store(a, width, to, from.base);
    } else if (from.kind == OPERAND_REGISTER) {
        asm_move(a, width, to.base, from.base);
    } else {
        asm_load(a, width, to.base, from);
    }
}

void emit_nothing(Emitter *emitter, const LirInstruction *instruction) {
    (void)emitter;
    (void)instruction;
}
