// Codelets that move values among constants, locals and the operand stack.
#include "x86/templates/generator.h"

#include "classfile/bytecodes.h"

Operand local_operand(const Codelet *codelet) {
    switch (codelet->argument) {
    case LOCAL_IN_OPERAND:
        asm_rm(codelet->a, X86_MOVZX8, BITS_32, RCX, operand_at(1));
        break;
    case LOCAL_IN_WIDE_OPERAND:
        asm_rm(codelet->a, X86_MOVZX16, BITS_32, RCX, operand_at(2));
        break;
    case LOCAL_IN_OPCODE:
        asm_rm(codelet->a, X86_MOVZX8, BITS_32, RCX, operand_at(0));
        asm_ri(codelet->a, X86_AND, BITS_32, RCX, SHORT_LOAD_COUNT - 1);
        break;
    default:
        return memory_at(LOCALS, (int32_t)codelet->argument * SLOT_SIZE);
    }
    return memory_indexed(LOCALS, RCX, SLOT_SIZE, 0);
}

void generate_load_local(Codelet *codelet) {
    asm_load(codelet->a, top_width(codelet->out), RAX, local_operand(codelet));
}

void generate_store_local(Codelet *codelet) {
    asm_store(codelet->a, top_width(codelet->in), local_operand(codelet), RAX);
}

void generate_increment(Codelet *codelet) {
    bool is_wide = codelet->argument == LOCAL_IN_WIDE_OPERAND;
    asm_rm(codelet->a, is_wide ? X86_MOVSX16 : X86_MOVSX8, BITS_32, RDX, operand_at(is_wide ? 4 : 2));
    asm_mr(codelet->a, X86_ADD, BITS_32, local_operand(codelet), RDX);
}

void generate_nothing(Codelet *codelet) {
    (void)codelet;
}

void generate_constant(Codelet *codelet) {
    asm_load_constant(codelet->a, RAX, codelet->argument);
}

void generate_immediate(Codelet *codelet) {
    asm_rm(codelet->a, (Mnemonic)codelet->argument, BITS_32, RAX, operand_at(1));
}

void generate_load_constant(Codelet *codelet) {
    Assembler *a = codelet->a;
    Operand constant = site_field(RCX, offsetof(ConstantSite, value));
    if (codelet->length == 2) {
        // code_constant
        asm_rm(a, X86_MOVZX8, BITS_32, RCX, operand_at(1));
        asm_r(a, X86_NOT, BITS_64, RCX);
        constant = memory_indexed(CODE, RCX, sizeof(uint32_t), -(int32_t)sizeof(CodeHeader));
    } else {
        load_site(a, RCX);
    }
    asm_load(a, top_width(codelet->out), RAX, constant);
    if (codelet->argument == TYPE_REFERENCE) {
        asm_load(a, BITS_32, RAX, meta_field(RAX, 0));
    }
}

void generate_duplicate(Codelet *codelet) {
    asm_push(codelet->a, RAX);
}

void generate_shuffle(Codelet *codelet) {
    static const Register SLOTS[] = {RAX, RCX, RDX, RSI};
    const BytecodeInfo *shuffle = &bytecode_table[codelet->argument];
    for (int slot = shuffle->pop_count - 1; slot >= 0; slot--) {
        asm_pop(codelet->a, SLOTS[slot]);
    }
    for (int slot = 0; slot < shuffle->push_count; slot++) {
        asm_push(codelet->a, SLOTS[shuffle->pushes[slot] - '0']);
    }
}
