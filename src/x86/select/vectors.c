// Vectors of 256 bits, with AVX2.
#include "x86/select/emitter.h"

// A mnemonic plus one, by the kind of lane, or 0 where there is none.
typedef struct LaneMnemonics {
    uint16_t bytes;
    uint16_t shorts;
    uint16_t ints;
    uint16_t longs;
    uint16_t floats;
    uint16_t doubles;
} LaneMnemonics;

#define WITH(name) (X86_##name + 1)
// Java shifts and compares narrow values as ints, so only operations that ignore the upper bits have narrow lanes.
static const LaneMnemonics LANE_MNEMONICS[OPERATION_COUNT] = {
    [OP_ADD] = {WITH(PADDB), WITH(PADDW), WITH(PADDD), WITH(PADDQ), WITH(ADDPS), WITH(ADDPD)},
    [OP_SUBTRACT] = {WITH(PSUBB), WITH(PSUBW), WITH(PSUBD), WITH(PSUBQ), WITH(SUBPS), WITH(SUBPD)},
    [OP_MULTIPLY] = {0, WITH(PMULLW), WITH(PMULLD), 0, WITH(MULPS), WITH(MULPD)},
    [OP_FLOAT_DIVIDE] = {.floats = WITH(DIVPS), .doubles = WITH(DIVPD)},
    [OP_SQUARE_ROOT] = {.floats = WITH(SQRTPS), .doubles = WITH(SQRTPD)},
    [OP_ABSOLUTE] = {.ints = WITH(PABSD)},
    [OP_MIN] = {.ints = WITH(PMINSD)},
    [OP_MAX] = {.ints = WITH(PMAXSD)},
    [OP_AND] = {WITH(PAND), WITH(PAND), WITH(PAND), WITH(PAND), 0, 0},
    [OP_OR] = {WITH(POR), WITH(POR), WITH(POR), WITH(POR), 0, 0},
    [OP_XOR] = {WITH(PXOR), WITH(PXOR), WITH(PXOR), WITH(PXOR), 0, 0},
    [OP_SHIFT_LEFT] = {.ints = WITH(PSLLD), .longs = WITH(PSLLQ)},
    [OP_SHIFT_RIGHT] = {.ints = WITH(PSRAD)},
    [OP_SHIFT_RIGHT_UNSIGNED] = {.ints = WITH(PSRLD), .longs = WITH(PSRLQ)},
};
#undef WITH

static unsigned lane_entry(Operation operation, Storage element) {
    const LaneMnemonics *row = &LANE_MNEMONICS[operation];
    const uint16_t by_storage[] = {row->bytes, row->bytes, row->shorts, row->shorts,
                                   row->ints,  row->longs, row->floats, row->doubles};
    return element < COUNT_OF(by_storage) ? by_storage[element] : 0;
}

bool has_vector_operation(Operation operation, Storage element) {
    return lane_entry(operation, element) != 0;
}

static Mnemonic lane_mnemonic(const Node *node) {
    return (Mnemonic)(lane_entry(node->vector.operation, node->vector.element) - 1);
}

static void emit_broadcast(Emitter *emitter, const LirInstruction *instruction) {
    static const Mnemonic BY_SIZE[] = {X86_VPBROADCASTB, X86_VPBROADCASTW, X86_VPBROADCASTD, X86_VPBROADCASTQ};
    Register result = register_of(instruction, RESULT);
    Register source = register_of(instruction, FIRST);
    unsigned size_log2 = storage_size_log2(instruction->node->vector.element);
    if (source < XMM0) {
        asm_move(emitter->a, size_log2 == 3 ? BITS_64 : BITS_32, result, source);
        source = result;
    }
    asm_rr(emitter->a, BY_SIZE[size_log2], BITS_256, result, source);
}

void select_broadcast(Selector *selector, const Node *node) {
    use_register(selector, add_pure(selector, node, emit_broadcast, DEFINE_LATE), FIRST, input_of(selector, node, 0));
}

static void emit_lanewise(Emitter *emitter, const LirInstruction *instruction) {
    asm_rvm(emitter->a, instruction->opcode, BITS_256, register_of(instruction, RESULT),
            register_of(instruction, FIRST), emitter_operand(emitter, instruction, SECOND));
}

static void emit_lanewise_shift(Emitter *emitter, const LirInstruction *instruction) {
    Assembler *a = emitter->a;
    int32_t mask = (8 << storage_size_log2(instruction->node->vector.element)) - 1;
    const Node *constant = emitter_constant(emitter, instruction, SECOND);
    Operand count = in_register(SCRATCH_REGISTER);
    if (constant != NULL) {
        count = emitter_pool_constant(emitter, (uint64_t)(constant->bits & mask));
    } else {
        Register masked = register_of(instruction, TEMPORARY);
        asm_move(a, BITS_32, masked, register_of(instruction, SECOND));
        asm_ri(a, X86_AND, BITS_32, masked, mask);
        asm_move(a, BITS_32, SCRATCH_REGISTER, masked);
    }
    asm_rvm(a, instruction->opcode, BITS_256, register_of(instruction, RESULT), register_of(instruction, FIRST), count);
}

void select_lanewise(Selector *selector, const Node *node) {
    bool shifts = operation_is_shift(node->vector.operation);
    LirInstruction *instruction = add_pure(selector, node, shifts ? emit_lanewise_shift : emit_lanewise, DEFINE_LATE);
    instruction->opcode = lane_mnemonic(node);
    const Node *first = input_of(selector, node, 0);
    if (node->input_count == 1 || node->inputs[1] == NO_NODE) {
        use_operand(selector, instruction, SECOND, first);
        return;
    }
    const Node *second = input_of(selector, node, 1);
    if (shifts) {
        use_register(selector, instruction, FIRST, first);
        lir_use(selector->lir, instruction, SECOND, value_of(selector, second), USE_CONSTANT_TOO);
        if (second->op != OP_CONSTANT) {
            add_temporary(selector, instruction, TEMPORARY);
        }
        return;
    }
    bool swaps = operation_has(node->vector.operation, OPERATION_COMMUTES) &&
                 find_foldable_load(selector, second) == NULL && find_foldable_load(selector, first) != NULL;
    use_register(selector, instruction, FIRST, swaps ? second : first);
    use_operand(selector, instruction, SECOND, swaps ? first : second);
}

// Folds the upper half onto the lower until one lane is left.
static void emit_reduce(Emitter *emitter, const LirInstruction *instruction) {
    enum { SWAP_PAIRS = 0x4e, SWAP_NEIGHBOURS = 0xb1 };
    Assembler *a = emitter->a;
    Register rest = register_of(instruction, TEMPORARY);
    Register vector = register_of(instruction, FIRST);
    asm_mri(a, X86_VEXTRACTI128, BITS_256, in_register(SCRATCH_REGISTER), vector, 1);
    asm_rvm(a, instruction->opcode, BITS_128, rest, vector, in_register(SCRATCH_REGISTER));
    for (unsigned bytes = BITS_64; bytes >= instruction->width; bytes /= 2) {
        asm_rmi(a, X86_PSHUFD, BITS_128, SCRATCH_REGISTER, in_register(rest),
                bytes == BITS_64 ? SWAP_PAIRS : SWAP_NEIGHBOURS);
        asm_rvm(a, instruction->opcode, BITS_128, rest, rest, in_register(SCRATCH_REGISTER));
    }
    asm_move(a, instruction->width, register_of(instruction, RESULT), rest);
}

void select_reduce(Selector *selector, const Node *node) {
    ASSERT(node->vector.element >= STORAGE_INT, "narrow lanes would overflow");
    LirInstruction *instruction = add_pure(selector, node, emit_reduce, DEFINE_LATE);
    instruction->opcode = lane_mnemonic(node);
    use_register(selector, instruction, FIRST, input_of(selector, node, 0));
    lir_define(instruction, TEMPORARY, lir_new_value(selector->lir, VALUE_VECTOR), DEFINE_EARLY);
}
