// Encodes the instructions of x86/instructions.h, and the few that have forms of their own.
#include "x86/assembler_buffer.h"

typedef struct {
    uint32_t rm;
    uint32_t mr;
    uint16_t mi;
    uint8_t prefix;
    uint8_t digit;
    uint8_t encoding;
} InstructionRow;

#define AS_ROW(name, prefix, rm, mr, mi, digit, encoding) {rm, mr, mi, prefix, digit, encoding},
static const InstructionRow ROWS[] = {X86_INSTRUCTIONS(AS_ROW)};
#undef AS_ROW

// One instruction, with everything decided.
typedef struct {
    uint32_t opcode;
    uint8_t prefix;
    uint8_t encoding;
    uint8_t width;
    uint8_t reg; // a Register or an opcode extension
    bool reg_is_digit;
    uint8_t vex_source; // 0 encodes as "none"
    uint8_t immediate_size;
    bool has_operand;
    int32_t immediate;
    Operand operand;
} Encoded;

// The R, X and B bits of a REX prefix.
static uint8_t extension_bits(const Encoded *e) {
    uint8_t bits = (e->reg & 8) >> 1;
    if (e->has_operand && e->operand.index != NO_REGISTER) {
        bits |= (e->operand.index & 8) >> 2;
    }
    if (e->has_operand && e->operand.base != NO_REGISTER) {
        bits |= (e->operand.base & 8) >> 3;
    }
    return bits;
}

static bool sets_w_bit(const Encoded *e) {
    return (e->encoding & ENCODE_W1) != 0 || (e->width == BITS_64 && (e->encoding & ENCODE_ALWAYS_64) == 0);
}

// Without a REX prefix, byte registers 4 to 7 are AH, CH, DH and BH.
static bool names_new_byte_register(const Encoded *e) {
    if (e->width == BITS_8 && !e->reg_is_digit && e->reg >= RSP) {
        return true;
    }
    bool operand_is_byte = e->width == BITS_8 || (e->encoding & ENCODE_BYTE_SOURCE) != 0;
    return operand_is_byte && e->has_operand && e->operand.kind == OPERAND_REGISTER && e->operand.base >= RSP;
}

static uint8_t *put_legacy_opcode(uint8_t *at, const Encoded *e) {
    if (e->width == BITS_16) {
        *at++ = 0x66;
    }
    if (e->prefix != 0) {
        *at++ = e->prefix;
    }
    uint8_t rex = extension_bits(e) | (sets_w_bit(e) ? 8 : 0);
    if (rex != 0 || names_new_byte_register(e)) {
        *at++ = 0x40 | rex;
    }
    if (e->opcode > 0xffff) {
        *at++ = (uint8_t)(e->opcode >> 16);
    }
    if (e->opcode > 0xff) {
        *at++ = (uint8_t)(e->opcode >> 8);
    }
    bool byte_form = e->width == BITS_8 && (e->encoding & ENCODE_BYTE_FORM) != 0;
    *at++ = (uint8_t)(byte_form ? e->opcode & ~1U : e->opcode);
    return at;
}

static uint8_t vex_prefix_code(uint8_t prefix) {
    switch (prefix) {
    case 0x66:
        return 1;
    case 0xf3:
        return 2;
    case 0xf2:
        return 3;
    default:
        return 0;
    }
}

static uint8_t *put_vex_opcode(uint8_t *at, const Encoded *e) {
    uint8_t map = 1;
    if (e->opcode > 0xffff) {
        map = (e->opcode >> 8 & 0xff) == 0x38 ? 2 : 3;
    }
    uint8_t inverted = ~extension_bits(e) & 7;
    uint8_t tail = (uint8_t)((~e->vex_source & 15) << 3 | (e->width == BITS_256 ? 4 : 0) | vex_prefix_code(e->prefix));
    if (map == 1 && !sets_w_bit(e) && (inverted & 3) == 3) {
        *at++ = 0xc5;
        *at++ = (uint8_t)((inverted & 4) << 5 | tail);
    } else {
        *at++ = 0xc4;
        *at++ = (uint8_t)(inverted << 5 | map);
        *at++ = (sets_w_bit(e) ? 0x80 : 0) | tail;
    }
    *at++ = (uint8_t)e->opcode;
    return at;
}

static uint32_t displacement_size(const Assembler *a, Operand operand) {
    if (operand.base == NO_REGISTER || a->next_displacement.kind != RELOCATION_NONE ||
        !fits_byte(operand.displacement)) {
        return 4;
    }
    return operand.displacement != 0 || (operand.base & 7) == RBP ? 1 : 0;
}

static uint8_t *put_memory_operand(Assembler *a, uint8_t *at, uint8_t reg_bits, Operand operand) {
    ASSERT(operand.index != RSP, "RSP cannot be an index");
    uint32_t size = displacement_size(a, operand);
    bool has_base = operand.base != NO_REGISTER;
    uint8_t mode = (uint8_t)(has_base ? (size == 4 ? 2 : size) << 6 : 0);
    uint8_t base_bits = has_base ? operand.base & 7 : RBP;
    if (has_base && operand.index == NO_REGISTER && base_bits != RSP) {
        *at++ = mode | reg_bits | base_bits;
    } else {
        uint8_t index_bits = operand.index == NO_REGISTER ? RSP : operand.index & 7;
        *at++ = mode | reg_bits | RSP;
        *at++ = (uint8_t)(__builtin_ctz(operand.scale) << 6 | index_bits << 3 | base_bits);
    }
    place_pending(a, &a->next_displacement, RELOCATION_VALUE_32, at);
    return put_value(at, operand.displacement, size);
}

static uint8_t *put_operand(Assembler *a, uint8_t *at, const Encoded *e) {
    uint8_t reg_bits = (uint8_t)((e->reg & 7) << 3);
    if (e->operand.kind == OPERAND_REGISTER) {
        *at++ = 0xc0 | reg_bits | (e->operand.base & 7);
        return at;
    }
    if (e->operand.kind == OPERAND_MEMORY) {
        return put_memory_operand(a, at, reg_bits, e->operand);
    }
    *at++ = reg_bits | RBP;
    use_label(a, (Label)e->operand.displacement, offset_of(a, at), 4, offset_of(a, at) + 4 + e->immediate_size);
    return at + 4;
}

static void encode(Assembler *a, const Encoded *e) {
    ASSERT(e->opcode != 0, "the instruction has no such form");
    uint8_t *at = reserve(a, LONGEST_INSTRUCTION + sizeof(int32_t));
    bool is_vex = (e->encoding & ENCODE_VEX) != 0 || e->width == BITS_256;
    at = is_vex ? put_vex_opcode(at, e) : put_legacy_opcode(at, e);
    if (e->has_operand) {
        at = put_operand(a, at, e);
    }
    if (e->immediate_size != 0) {
        place_pending(a, &a->next_immediate, RELOCATION_VALUE_32, at);
        at = put_value(at, e->immediate, e->immediate_size);
    }
    a->size = offset_of(a, at);
}

static Encoded with_register(Mnemonic mnemonic, uint32_t opcode, Width width, Register reg, Operand operand) {
    return (Encoded){.opcode = opcode,
                     .prefix = ROWS[mnemonic].prefix,
                     .encoding = ROWS[mnemonic].encoding,
                     .width = (uint8_t)width,
                     .reg = (uint8_t)reg,
                     .has_operand = true,
                     .operand = operand};
}

static void apply_vex_choice(const Assembler *a, Mnemonic mnemonic, Encoded *e) {
    if (a->uses_vex && mnemonic >= X86_MOVD && (e->encoding & ENCODE_VEX) == 0) {
        e->encoding |= ENCODE_VEX;
        e->vex_source = (e->encoding & ENCODE_ONE_SOURCE) != 0 ? 0 : e->reg;
    }
}

static Encoded with_digit(Mnemonic mnemonic, uint32_t opcode, Width width, Operand operand) {
    Encoded e = with_register(mnemonic, opcode, width, (Register)ROWS[mnemonic].digit, operand);
    e.reg_is_digit = true;
    return e;
}

static void encode_with_immediate(Assembler *a, Encoded e, int32_t immediate) {
    e.immediate = immediate;
    e.immediate_size = e.width == BITS_16 ? 2 : 4;
    if (e.width == BITS_8 || (e.encoding & ENCODE_BYTE_IMMEDIATE) != 0) {
        e.immediate_size = 1;
    } else if ((e.encoding & ENCODE_SHORT_IMMEDIATE) != 0 && fits_byte(immediate) &&
               a->next_immediate.kind == RELOCATION_NONE) {
        e.immediate_size = 1;
        e.opcode += 2;
    }
    encode(a, &e);
}

void asm_op(Assembler *a, Mnemonic mnemonic, Width width) {
    Encoded e = with_register(mnemonic, ROWS[mnemonic].rm, width, RAX, in_register(RAX));
    e.has_operand = false;
    encode(a, &e);
}

void asm_m(Assembler *a, Mnemonic mnemonic, Width width, Operand operand) {
    Encoded e = with_digit(mnemonic, ROWS[mnemonic].mr, width, operand);
    encode(a, &e);
}

void asm_rm(Assembler *a, Mnemonic mnemonic, Width width, Register target, Operand source) {
    Encoded e = with_register(mnemonic, ROWS[mnemonic].rm, width, target, source);
    apply_vex_choice(a, mnemonic, &e);
    encode(a, &e);
}

void asm_mr(Assembler *a, Mnemonic mnemonic, Width width, Operand target, Register source) {
    Encoded e = with_register(mnemonic, ROWS[mnemonic].mr, width, source, target);
    apply_vex_choice(a, mnemonic, &e);
    encode(a, &e);
}

void asm_mi(Assembler *a, Mnemonic mnemonic, Width width, Operand target, int32_t immediate) {
    if (mnemonic == X86_MOV && width == BITS_32 && target.kind == OPERAND_REGISTER) {
        asm_load_constant(a, target.base, (uint32_t)immediate);
        return;
    }
    Encoded e = with_digit(mnemonic, ROWS[mnemonic].mi, width, target);
    e.vex_source = target.base; // A VEX shift names its target there.
    encode_with_immediate(a, e, immediate);
}

void asm_rmi(Assembler *a, Mnemonic mnemonic, Width width, Register target, Operand source, int32_t immediate) {
    Encoded e = with_register(mnemonic, ROWS[mnemonic].rm, width, target, source);
    apply_vex_choice(a, mnemonic, &e);
    encode_with_immediate(a, e, immediate);
}

void asm_mri(Assembler *a, Mnemonic mnemonic, Width width, Operand target, Register source, int32_t immediate) {
    encode_with_immediate(a, with_register(mnemonic, ROWS[mnemonic].mr, width, source, target), immediate);
}

static Encoded with_two_sources(Mnemonic mnemonic, Width width, Register target, Register first, Operand second) {
    Encoded e = with_register(mnemonic, ROWS[mnemonic].rm, width, target, second);
    e.encoding |= ENCODE_VEX;
    e.vex_source = first == NO_REGISTER ? 0 : (uint8_t)first;
    return e;
}

void asm_rvm(Assembler *a, Mnemonic mnemonic, Width width, Register target, Register first, Operand second) {
    Encoded e = with_two_sources(mnemonic, width, target, first, second);
    encode(a, &e);
}

void asm_rvmi(Assembler *a, Mnemonic mnemonic, Width width, Register target, Register first, Operand second,
              int32_t immediate) {
    encode_with_immediate(a, with_two_sources(mnemonic, width, target, first, second), immediate);
}

static bool is_xmm(Register reg) {
    return reg >= XMM0;
}

void asm_move(Assembler *a, Width width, Register target, Register source) {
    if (target == source) {
        return;
    }
    if (is_xmm(target) && is_xmm(source)) {
        asm_rr(a, X86_MOVAPS, BITS_128, target, source);
    } else if (is_xmm(source)) {
        asm_mr(a, X86_MOVD, width, in_register(target), source);
    } else {
        asm_rr(a, is_xmm(target) ? X86_MOVD : X86_MOV, width, target, source);
    }
}

void asm_load(Assembler *a, Width width, Register target, Operand source) {
    if (is_xmm(target)) {
        asm_rm(a, width == BITS_32 ? X86_MOVSS : X86_MOVSD, BITS_128, target, source);
    } else {
        asm_rm(a, X86_MOV, width, target, source);
    }
}

void asm_store(Assembler *a, Width width, Operand target, Register source) {
    if (is_xmm(source)) {
        asm_mr(a, width == BITS_32 ? X86_MOVSS : X86_MOVSD, BITS_128, target, source);
    } else {
        asm_mr(a, X86_MOV, width, target, source);
    }
}

// For the instructions that hold a register in the low bits of their last opcode byte.
static void encode_short_form(Assembler *a, uint32_t opcode, Width width, Register reg) {
    Encoded e = {.opcode = opcode + (reg & 7), .width = (uint8_t)width, .has_operand = true};
    e.operand = in_register(reg);
    a->size = offset_of(a, put_legacy_opcode(reserve(a, LONGEST_INSTRUCTION), &e));
}

static void put_immediate(Assembler *a, int64_t value, Width width) {
    RelocationFormat format = width == BITS_64 ? RELOCATION_VALUE_64 : RELOCATION_VALUE_32;
    place_pending(a, &a->next_immediate, format, reserve(a, width));
    asm_data(a, &value, width);
}

void asm_load_constant(Assembler *a, Register target, int64_t value) {
    if (value < 0 && value == (int32_t)value) {
        asm_ri(a, X86_MOV, BITS_64, target, (int32_t)value);
        return;
    }
    Width width = value == (uint32_t)value ? BITS_32 : BITS_64;
    encode_short_form(a, 0xb8, width, target);
    put_immediate(a, value, width);
}

void asm_zero(Assembler *a, Register target) {
    asm_rr(a, is_xmm(target) ? X86_XORPS : X86_XOR, BITS_32, target, target);
}

void asm_load_address(Assembler *a, Register target, const void *address_in_library) {
    asm_relocate_immediate(a, RELOCATION_FUNCTION, (uintptr_t)address_in_library);
    encode_short_form(a, 0xb8, BITS_64, target);
    put_immediate(a, (intptr_t)address_in_library, BITS_64);
}

void asm_push(Assembler *a, Register source) {
    encode_short_form(a, 0x50, BITS_32, source);
}

void asm_push_constant(Assembler *a, int32_t value) {
    encode_with_immediate(a, (Encoded){.opcode = 0x68, .encoding = ENCODE_SHORT_IMMEDIATE, .width = BITS_32}, value);
}

void asm_pop(Assembler *a, Register target) {
    encode_short_form(a, 0x58, BITS_32, target);
}

void asm_byte_swap(Assembler *a, Width width, Register reg) {
    encode_short_form(a, 0x0fc8, width, reg);
}

void asm_set_if(Assembler *a, ConditionCode condition, Register target) {
    encode(a, &(Encoded){
                  .opcode = 0x0f90 + condition, .width = BITS_8, .has_operand = true, .operand = in_register(target)});
}

void asm_move_if(Assembler *a, ConditionCode condition, Width width, Register target, Operand source) {
    Encoded e = with_register(X86_MOV, 0x0f40 + condition, width, target, source);
    encode(a, &e);
}

void asm_return(Assembler *a) {
    asm_op(a, X86_RET, BITS_64);
}

void asm_full_fence(Assembler *a) {
    // Cheaper than MFENCE, and far enough below the stack pointer not to delay a load of the frame.
    asm_op(a, X86_LOCK, BITS_64);
    asm_mi(a, X86_ADD, BITS_32, memory_at(RSP, -64), 0);
}
