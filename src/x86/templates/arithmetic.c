// Codelets that compute. The right operand arrives in RAX, and the left one is on the stack.
#include "x86/templates/generator.h"

static Mnemonic mnemonic_of(const Codelet *codelet) {
    return (Mnemonic)codelet->argument;
}

// Leaves the left operand in RAX and the right one in RCX.
static void order_operands(const Codelet *codelet, TopState left) {
    asm_move(codelet->a, top_width(codelet->in), RCX, RAX);
    pop_value(codelet->a, left, RAX);
}

void generate_commutative(Codelet *codelet) {
    pop_value(codelet->a, codelet->in, RCX);
    asm_rr(codelet->a, mnemonic_of(codelet), top_width(codelet->in), RAX, RCX);
}

void generate_subtract(Codelet *codelet) {
    order_operands(codelet, codelet->in);
    asm_rr(codelet->a, X86_SUB, top_width(codelet->in), RAX, RCX);
}

void generate_shift(Codelet *codelet) {
    order_operands(codelet, codelet->out);
    asm_r(codelet->a, mnemonic_of(codelet), top_width(codelet->out), RAX);
}

void generate_negate(Codelet *codelet) {
    asm_r(codelet->a, X86_NEG, top_width(codelet->in), RAX);
}

// The argument is the register in which IDIV leaves the wanted part.
void generate_divide(Codelet *codelet) {
    Assembler *a = codelet->a;
    Width width = top_width(codelet->in);
    Label zero_or_minus_one = asm_new_label(a);
    order_operands(codelet, codelet->in);
    asm_rm(a, X86_LEA, width, RDX, memory_at(RCX, 1));
    asm_ri(a, X86_CMP, width, RDX, 1);
    asm_jump_short(a, IF_BELOW_EQUAL, zero_or_minus_one);
    asm_op(a, X86_CDQ, width);
    asm_r(a, X86_IDIV, width, RCX);
    asm_move(a, width, RAX, (Register)codelet->argument);
    finish(codelet);

    // IDIV would trap on the least value divided by -1.
    asm_bind(a, zero_or_minus_one);
    asm_jump_to_stub(a, IF_EQUAL, routines.throw_division_by_zero);
    if (codelet->argument == RAX) {
        asm_r(a, X86_NEG, width, RAX);
    } else {
        asm_zero(a, RAX);
    }
    finish(codelet);
}

// Leaves the left operand in XMM0 and the right one in XMM1.
static void load_floating_operands(const Codelet *codelet) {
    Width width = top_width(codelet->in);
    pop_value(codelet->a, codelet->in, RCX);
    asm_move(codelet->a, width, XMM0, RCX);
    asm_move(codelet->a, width, XMM1, RAX);
}

void generate_floating(Codelet *codelet) {
    load_floating_operands(codelet);
    asm_rr(codelet->a, mnemonic_of(codelet), BITS_128, XMM0, XMM1);
    asm_move(codelet->a, top_width(codelet->out), RAX, XMM0);
}

void generate_floating_remainder(Codelet *codelet) {
    load_floating_operands(codelet);
    emit_call_c_unaligned(codelet->a,
                          codelet->in == TOP_PAIR ? (void *)stub_double_remainder : (void *)stub_float_remainder);
    asm_move(codelet->a, top_width(codelet->out), RAX, XMM0);
}

static int32_t sign_bit(Width width) {
    return ((int32_t)width * 8) - 1;
}

void generate_flip_sign(Codelet *codelet) {
    asm_ri(codelet->a, X86_BTC, top_width(codelet->in), RAX, sign_bit(top_width(codelet->in)));
}

void generate_resize(Codelet *codelet) {
    asm_rr(codelet->a, mnemonic_of(codelet), top_width(codelet->out), RAX, RAX);
}

void generate_to_floating(Codelet *codelet) {
    asm_zero(codelet->a, XMM0); // The conversion would otherwise wait for the old value.
    asm_rr(codelet->a, mnemonic_of(codelet), top_width(codelet->in), XMM0, RAX);
    asm_move(codelet->a, top_width(codelet->out), RAX, XMM0);
}

void generate_change_precision(Codelet *codelet) {
    asm_move(codelet->a, top_width(codelet->in), XMM0, RAX);
    asm_rr(codelet->a, mnemonic_of(codelet), BITS_128, XMM0, XMM0);
    asm_move(codelet->a, top_width(codelet->out), RAX, XMM0);
}

static void compare_xmm(const Codelet *codelet, Register left, Register right) {
    asm_rr(codelet->a, codelet->in == TOP_PAIR ? X86_UCOMISD : X86_UCOMISS, BITS_128, left, right);
}

void generate_to_integer(Codelet *codelet) {
    Assembler *a = codelet->a;
    Width width = top_width(codelet->out);
    Label least = asm_new_label(a);
    asm_move(a, top_width(codelet->in), XMM0, RAX);
    asm_rr(a, mnemonic_of(codelet), width, RAX, XMM0);
    asm_ri(a, X86_CMP, width, RAX, 1);
    asm_jump_short(a, IF_OVERFLOW, least);
    Label done = asm_here(a);
    finish(codelet);

    // The processor answers the least value to whatever does not fit. Java saturates, and gives 0 for NaN.
    asm_bind(a, least);
    asm_zero(a, RCX);
    asm_zero(a, XMM1);
    compare_xmm(codelet, XMM0, XMM1);
    asm_move_if(a, IF_PARITY, width, RAX, in_register(RCX));
    asm_jump(a, IF_BELOW, done);
    asm_r(a, X86_NOT, width, RAX);
    asm_jump(a, ALWAYS, done);
}

void generate_compare_longs(Codelet *codelet) {
    Assembler *a = codelet->a;
    pop_value(a, TOP_PAIR, RCX);
    asm_rr(a, X86_CMP, BITS_64, RCX, RAX);
    asm_set_if(a, IF_GREATER, RAX);
    asm_set_if(a, IF_LESS, RCX);
    asm_rr(a, X86_SUB, BITS_8, RAX, RCX);
    asm_rr(a, X86_MOVSX8, BITS_32, RAX, RAX);
}

// The argument is the result for NaN, which the processor reports as "below".
void generate_compare_floating(Codelet *codelet) {
    Assembler *a = codelet->a;
    bool is_reversed = codelet->argument > 0;
    load_floating_operands(codelet);
    asm_zero(a, RAX);
    compare_xmm(codelet, is_reversed ? XMM1 : XMM0, is_reversed ? XMM0 : XMM1);
    asm_set_if(a, IF_ABOVE, RAX);
    asm_ri(a, X86_SBB, BITS_32, RAX, 0);
    if (is_reversed) {
        asm_r(a, X86_NEG, BITS_32, RAX);
    }
}
