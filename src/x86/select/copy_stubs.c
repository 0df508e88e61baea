#include "x86/select/copy_stubs.h"

#include "gc/barrier_shape.h"
#include "x86/cpu.h"
#include "x86/stubs.h"

enum { CHUNK = BITS_128, PAIR = 2 * CHUNK };

static const Register FROM = COPY_SOURCE_REGISTER;
static const Register TO = COPY_TARGET_REGISTER;
static const Register SIZE = COPY_SIZE_REGISTER;

static Operand at_offset(Register start, Register offset, int32_t displacement) {
    return memory_indexed(start, offset, 1, displacement);
}

// Two chunks, in `first` and the register after it.
static void load_pair(Assembler *a, Register first, Operand source) {
    asm_rm(a, X86_MOVUPS, BITS_128, first, source);
    source.displacement += CHUNK;
    asm_rm(a, X86_MOVUPS, BITS_128, first + 1, source);
}

static void store_pair(Assembler *a, Operand target, Register first) {
    asm_mr(a, X86_MOVUPS, BITS_128, target, first);
    target.displacement += CHUNK;
    asm_mr(a, X86_MOVUPS, BITS_128, target, first + 1);
}

// For one to two times `width` bytes: reads the first and the last so many, and then writes them.
static void copy_both_ends(Assembler *a, Width width) {
    Operand source_end = at_offset(FROM, SIZE, -(int32_t)width);
    Operand target_end = at_offset(TO, SIZE, -(int32_t)width);
    if (width == BITS_128) {
        asm_rm(a, X86_MOVUPS, width, XMM11, memory_at(FROM, 0));
        asm_rm(a, X86_MOVUPS, width, XMM12, source_end);
        asm_mr(a, X86_MOVUPS, width, memory_at(TO, 0), XMM11);
        asm_mr(a, X86_MOVUPS, width, target_end, XMM12);
    } else {
        Mnemonic load = width == BITS_8 ? X86_MOVZX8 : width == BITS_16 ? X86_MOVZX16 : X86_MOV;
        asm_rm(a, load, MAX(width, BITS_32), RCX, source_end);
        asm_rm(a, load, MAX(width, BITS_32), FROM, memory_at(FROM, 0));
        asm_store(a, width, target_end, RCX);
        asm_store(a, width, memory_at(TO, 0), FROM);
    }
    asm_return(a);
}

// Goes to `lower` if there are fewer than `width` bytes.
static void copy_if_at_least(Assembler *a, Width width, Label lower) {
    asm_ri(a, X86_CMP, BITS_32, SIZE, (int32_t)width);
    asm_jump(a, IF_BELOW, lower);
    copy_both_ends(a, width);
    asm_bind(a, lower);
}

// For more than a pair. The pair that is written last is read first, before it can be overwritten.
static void copy_in_loop(Assembler *a) {
    Label backwards = asm_new_label(a);
    asm_move(a, BITS_64, RCX, TO);
    asm_rr(a, X86_SUB, BITS_64, RCX, FROM);
    asm_rr(a, X86_CMP, BITS_64, RCX, SIZE);
    asm_jump(a, IF_BELOW, backwards);
    asm_ri(a, X86_SUB, BITS_32, SIZE, PAIR);
    load_pair(a, XMM13, at_offset(FROM, SIZE, 0));
    asm_zero(a, RCX);
    asm_align_when_shrunk(a, CHUNK);
    Label next = asm_here(a);
    load_pair(a, XMM11, at_offset(FROM, RCX, 0));
    store_pair(a, at_offset(TO, RCX, 0), XMM11);
    asm_ri(a, X86_ADD, BITS_32, RCX, PAIR);
    asm_rr(a, X86_CMP, BITS_32, RCX, SIZE);
    asm_jump(a, IF_BELOW, next);
    store_pair(a, at_offset(TO, SIZE, 0), XMM13);
    asm_return(a);

    asm_bind(a, backwards);
    load_pair(a, XMM13, memory_at(FROM, 0));
    asm_ri(a, X86_SUB, BITS_32, SIZE, PAIR);
    Label previous = asm_here(a);
    load_pair(a, XMM11, at_offset(FROM, SIZE, 0));
    store_pair(a, at_offset(TO, SIZE, 0), XMM11);
    asm_ri(a, X86_SUB, BITS_32, SIZE, PAIR);
    asm_jump(a, IF_ABOVE, previous);
    store_pair(a, memory_at(TO, 0), XMM13);
    asm_return(a);
}

static void generate_copy(Assembler *a) {
    Label long_copy = asm_new_label(a);
    asm_ri(a, X86_CMP, BITS_32, SIZE, PAIR);
    asm_jump(a, IF_ABOVE, long_copy);
    for (unsigned width = BITS_128; width >= BITS_8; width /= 2) {
        copy_if_at_least(a, (Width)width, asm_new_label(a));
    }
    asm_return(a);
    asm_bind(a, long_copy);
    copy_in_loop(a);
}

static void find_card(Assembler *a, Register card, Operand slot) {
    asm_rm(a, X86_LEA, BITS_64, card, slot);
    asm_rr(a, X86_SUB, BITS_64, card, HEAP_REGISTER);
    asm_ri(a, X86_SHR, BITS_64, card, CARD_SHIFT);
    asm_rm(a, X86_ADD, BITS_64, card, thread_field(offsetof(Thread, card_table)));
}

// barrier_after_range. No safepoint comes before the copy is done, so the cards can be marked first.
static void generate_card_marks(Assembler *a) {
    Label done = asm_new_label(a);
    asm_rr(a, X86_TEST, BITS_32, SIZE, SIZE);
    asm_jump(a, IF_ZERO, done);
    find_card(a, RCX, memory_at(TO, 0));
    asm_mi(a, X86_CMP, BITS_8, memory_at(RCX, 0), CARD_YOUNG);
    asm_jump(a, IF_EQUAL, done);
    asm_push(a, RAX);
    find_card(a, RAX, at_offset(TO, SIZE, -1));
    Label next = asm_here(a);
    asm_mi(a, X86_MOV, BITS_8, memory_at(RCX, 0), CARD_DIRTY);
    asm_r(a, X86_INC, BITS_64, RCX);
    asm_rr(a, X86_CMP, BITS_64, RCX, RAX);
    asm_jump(a, IF_BELOW_EQUAL, next);
    asm_pop(a, RAX);
    asm_bind(a, done);
}

const void *copy_stub_generate(bool marks_cards) {
    Assembler assembler = {.uses_vex = cpu_has(CPU_AVX)};
    if (marks_cards) {
        generate_card_marks(&assembler);
    }
    generate_copy(&assembler);
    asm_shrink(&assembler);
    return stub_install(&assembler, marks_cards ? "copy references" : "copy bytes");
}
