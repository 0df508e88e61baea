// Arithmetic on INT and LONG.
#include "compiler/graph/values.h"
#include "x86/cpu.h"
#include "x86/select/emitter.h"

static bool is_constant(const Node *node) {
    return node->op == OP_CONSTANT;
}

// `result = opcode(first)`, for an instruction that only writes its target.
static void emit_unary(Emitter *emitter, const LirInstruction *instruction) {
    asm_rm(emitter->a, instruction->opcode, instruction->width, register_of(instruction, RESULT),
           emitter_operand(emitter, instruction, FIRST));
}

// The same for a move of 32 bits that need not clear the others.
static void emit_copy(Emitter *emitter, const LirInstruction *instruction) {
    if (register_of(instruction, FIRST) != register_of(instruction, RESULT)) {
        emit_unary(emitter, instruction);
    }
}

// Zero- or sign-extends the low bits of `input`, which a load of at least `storage` may supply.
static void add_extension(Selector *selector, const Node *node, const Node *input, Mnemonic mnemonic, Storage storage) {
    bool is_copy = mnemonic == X86_MOV && (is_upper_half_undefined(selector, node) ||
                                           (input->type == VALUE_INT && !is_upper_half_undefined(selector, input)));
    LirInstruction *instruction = add_pure(selector, node, is_copy ? emit_copy : emit_unary, DEFINE_LATE);
    instruction->opcode = mnemonic;
    instruction->width = mnemonic == X86_MOVSX32 ? BITS_64 : BITS_32;
    LirInstruction *load = find_foldable_load(selector, input);
    if (load != NULL && storage_size_log2(input->access.storage) >= storage_size_log2(storage)) {
        take_over_load(instruction, load);
    } else {
        lir_use(selector->lir, instruction, FIRST, value_of(selector, input), USE_MEMORY_TOO);
    }
}

void select_extension(Selector *selector, const Node *node) {
    const Node *input = input_of(selector, node, 0);
    if (node->op == OP_NARROW) {
        add_extension(selector, node, input, extending_move(node->narrow), node->narrow);
        return;
    }
    // A plain move costs no time, so it is better for what cannot be negative.
    bool is_signed = node->op == OP_CONVERT && node->type == VALUE_LONG && input->range.low < 0;
    add_extension(selector, node, input, is_signed ? X86_MOVSX32 : X86_MOV, STORAGE_INT);
}

static void emit_binary(Emitter *emitter, const LirInstruction *instruction) {
    Assembler *a = emitter->a;
    Register result = register_of(instruction, RESULT);
    Register first = register_of(instruction, FIRST);
    Register second = register_of(instruction, SECOND);
    const Node *constant = emitter_constant(emitter, instruction, SECOND);
    if (result == second && result != first) {
        asm_rr(a, instruction->opcode, instruction->width, result, first);
    } else if (instruction->opcode == X86_ADD && result != first && constant != NULL) {
        asm_rm(a, X86_LEA, instruction->width, result, memory_at(first, emitter_immediate(emitter, constant)));
    } else if (instruction->opcode == X86_ADD && result != first && second != NO_REGISTER) {
        asm_rm(a, X86_LEA, instruction->width, result, memory_indexed(first, second, 1, 0));
    } else {
        asm_move(a, instruction->width, result, first);
        emitter_apply(emitter, instruction, instruction->opcode, result, SECOND);
    }
}

// `first + (second << immediate)`
static void emit_scaled_sum(Emitter *emitter, const LirInstruction *instruction) {
    Operand sum = memory_indexed(register_of(instruction, FIRST), register_of(instruction, SECOND),
                                 1 << instruction->immediate, 0);
    asm_rm(emitter->a, X86_LEA, instruction->width, register_of(instruction, RESULT), sum);
}

static void add_scaled_sum(Selector *selector, const Node *node, const Node *plain, const Node *scaled, int64_t shift) {
    LirInstruction *instruction = add_pure(selector, node, emit_scaled_sum, DEFINE_LATE);
    instruction->immediate = (int32_t)shift;
    use_register(selector, instruction, FIRST, plain);
    use_register(selector, instruction, SECOND, scaled);
}

static bool try_scaled_sum(Selector *selector, const Node *node, const Node *plain, const Node *shift) {
    if (shift->op != OP_SHIFT_LEFT || !has_one_use(selector, shift) || is_constant(plain)) {
        return false;
    }
    const Node *count = input_of(selector, shift, 1);
    if (!is_constant(count) || count->bits < 1 || count->bits > 3 ||
        !is_available(selector, input_of(selector, shift, 0))) {
        return false;
    }
    add_scaled_sum(selector, node, plain, input_of(selector, shift, 0), count->bits);
    return true;
}

static void emit_multiply_by_constant(Emitter *emitter, const LirInstruction *instruction) {
    asm_rmi(emitter->a, X86_IMUL_BY, instruction->width, register_of(instruction, RESULT),
            emitter_operand(emitter, instruction, FIRST), instruction->immediate);
}

// `(first << immediate) opcode first`, which is a cycle quicker than multiplying.
static void emit_shift_and_combine(Emitter *emitter, const LirInstruction *instruction) {
    Register result = register_of(instruction, RESULT);
    asm_move(emitter->a, instruction->width, result, register_of(instruction, FIRST));
    asm_ri(emitter->a, X86_SHL, instruction->width, result, instruction->immediate);
    asm_rr(emitter->a, instruction->opcode, instruction->width, result, register_of(instruction, FIRST));
}

static void select_multiply_by_constant(Selector *selector, const Node *node, const Node *left, int64_t factor) {
    if (factor == 3 || factor == 5 || factor == 9) {
        add_scaled_sum(selector, node, left, left, __builtin_ctzl((uint64_t)factor - 1));
    } else if (factor > 2 && (is_power_of_two(factor - 1) || is_power_of_two(factor + 1))) {
        LirInstruction *instruction = add_pure(selector, node, emit_shift_and_combine, DEFINE_EARLY);
        bool adds = is_power_of_two(factor - 1);
        instruction->opcode = adds ? X86_ADD : X86_SUB;
        instruction->immediate = __builtin_ctzl((uint64_t)(adds ? factor - 1 : factor + 1));
        use_register(selector, instruction, FIRST, left);
    } else {
        LirInstruction *instruction = add_pure(selector, node, emit_multiply_by_constant, DEFINE_LATE);
        instruction->immediate = (int32_t)factor;
        use_operand(selector, instruction, FIRST, left);
    }
}

static bool try_mask(Selector *selector, const Node *node, const Node *left, int64_t mask) {
    if (mask == UINT8_MAX && (node->type == VALUE_INT || left->op != OP_LOAD)) {
        add_extension(selector, node, left, X86_MOVZX8, STORAGE_UINT8);
    } else if (mask == UINT16_MAX) {
        add_extension(selector, node, left, X86_MOVZX16, STORAGE_UINT16);
    } else if (mask == UINT32_MAX) {
        add_extension(selector, node, left, X86_MOV, STORAGE_INT);
    } else {
        return false;
    }
    return true;
}

static Mnemonic binary_mnemonic(Operation op) {
    switch (op) {
    case OP_ADD:
        return X86_ADD;
    case OP_SUBTRACT:
        return X86_SUB;
    case OP_MULTIPLY:
        return X86_IMUL;
    case OP_AND:
        return X86_AND;
    case OP_OR:
        return X86_OR;
    default:
        return X86_XOR;
    }
}

void select_integer_binary(Selector *selector, const Node *node) {
    const Node *left = input_of(selector, node, 0);
    const Node *right = input_of(selector, node, 1);
    if (node->op == OP_MULTIPLY && is_immediate(right)) {
        select_multiply_by_constant(selector, node, left, right->bits);
        return;
    }
    if ((node->op == OP_AND && is_constant(right) && try_mask(selector, node, left, right->bits)) ||
        (node->op == OP_ADD &&
         (try_scaled_sum(selector, node, left, right) || try_scaled_sum(selector, node, right, left)))) {
        return;
    }
    bool commutes = node_has(node, OPERATION_COMMUTES);
    LirInstruction *instruction = add_pure(selector, node, emit_binary, commutes ? DEFINE_ON_EITHER : DEFINE_ON_FIRST);
    instruction->opcode = binary_mnemonic(node->op);
    instruction->flags |= commutes ? INSTRUCTION_COMMUTES : 0;
    bool swaps = commutes && !is_constant(right) && find_foldable_load(selector, right) == NULL &&
                 find_foldable_load(selector, left) != NULL;
    use_register(selector, instruction, FIRST, swaps ? right : left);
    use_source(selector, instruction, SECOND, swaps ? left : right);
    if (node->op == OP_ADD && instruction->address.origin == 0) {
        instruction->operands[RESULT].constraint = DEFINE_LATE; // LEA can put it anywhere.
    }
}

static void emit_in_place(Emitter *emitter, const LirInstruction *instruction) {
    Register result = register_of(instruction, RESULT);
    asm_move(emitter->a, instruction->width, result, register_of(instruction, FIRST));
    if (instruction->node->op == OP_REVERSE_BYTES) {
        asm_byte_swap(emitter->a, instruction->width, result);
        return;
    }
    asm_r(emitter->a, X86_NEG, instruction->width, result);
    if (instruction->node->op == OP_ABSOLUTE) {
        asm_move_if(emitter->a, IF_SIGN, instruction->width, result, in_register(register_of(instruction, FIRST)));
    }
}

void select_integer_unary(Selector *selector, const Node *node) {
    Constraint result = node->op == OP_ABSOLUTE ? DEFINE_EARLY : DEFINE_ON_FIRST;
    use_register(selector, add_pure(selector, node, emit_in_place, result), FIRST, input_of(selector, node, 0));
}

static void emit_extreme(Emitter *emitter, const LirInstruction *instruction) {
    Register result = register_of(instruction, RESULT);
    Register first = register_of(instruction, FIRST);
    Register other = register_of(instruction, SECOND);
    if (result == other) {
        other = first;
    } else {
        asm_move(emitter->a, instruction->width, result, first);
    }
    asm_rr(emitter->a, X86_CMP, instruction->width, result, other);
    asm_move_if(emitter->a, instruction->condition, instruction->width, result, in_register(other));
}

void select_integer_extreme(Selector *selector, const Node *node) {
    LirInstruction *instruction = add_pure(selector, node, emit_extreme, DEFINE_ON_EITHER);
    instruction->condition = node->op == OP_MIN ? IF_GREATER : IF_LESS;
    use_register(selector, instruction, FIRST, input_of(selector, node, 0));
    use_register(selector, instruction, SECOND, input_of(selector, node, 1));
}

static void emit_shift_by_constant(Emitter *emitter, const LirInstruction *instruction) {
    Assembler *a = emitter->a;
    Register result = register_of(instruction, RESULT);
    Register first = register_of(instruction, FIRST);
    int32_t count = instruction->immediate;
    if (count == 0) {
        asm_rr(a, X86_MOV, instruction->width, result, first);
    } else if (instruction->opcode == X86_SHL && count == 1) {
        asm_rm(a, X86_LEA, instruction->width, result, memory_indexed(first, first, 1, 0));
    } else if (instruction->opcode == X86_ROL && result != first && cpu_has(CPU_BMI2)) {
        asm_rmi(a, X86_RORX, instruction->width, result, in_register(first), instruction->width * 8 - count);
    } else {
        asm_move(a, instruction->width, result, first);
        asm_ri(a, instruction->opcode, instruction->width, result, count);
    }
}

static void emit_shift_by_any_register(Emitter *emitter, const LirInstruction *instruction) {
    asm_rvm(emitter->a, instruction->opcode, instruction->width, register_of(instruction, RESULT),
            register_of(instruction, SECOND), emitter_operand(emitter, instruction, FIRST));
}

static void emit_shift_by_cl(Emitter *emitter, const LirInstruction *instruction) {
    asm_rr(emitter->a, X86_MOV, instruction->width, register_of(instruction, RESULT), register_of(instruction, FIRST));
    asm_r(emitter->a, instruction->opcode, instruction->width, register_of(instruction, RESULT));
}

void select_shift(Selector *selector, const Node *node) {
    static const Mnemonic PLAIN[] = {X86_SHL, X86_SAR, X86_SHR, X86_ROL};
    static const Mnemonic THREE_OPERAND[] = {X86_SHLX, X86_SARX, X86_SHRX};
    unsigned kind = node->op - OP_SHIFT_LEFT;
    const Node *value = input_of(selector, node, 0);
    const Node *count = input_of(selector, node, 1);
    if (!is_constant(count) && node->op != OP_ROTATE_LEFT && cpu_has(CPU_BMI2)) {
        LirInstruction *instruction = add_pure(selector, node, emit_shift_by_any_register, DEFINE_LATE);
        instruction->opcode = THREE_OPERAND[kind];
        use_register(selector, instruction, SECOND, count);
        use_operand(selector, instruction, FIRST, value);
        return;
    }
    LirInstruction *instruction =
        add_pure(selector, node, is_constant(count) ? emit_shift_by_constant : emit_shift_by_cl, DEFINE_ON_FIRST);
    instruction->opcode = PLAIN[kind];
    use_register(selector, instruction, FIRST, value);
    if (is_constant(count)) {
        instruction->immediate = (int32_t)(count->bits & (instruction->width * 8 - 1));
    } else {
        lir_use_fixed(selector->lir, instruction, SECOND, value_of(selector, count), RCX);
    }
}

// The processor faults on the minimum divided by -1.
static void emit_division_by_minus_one(Emitter *emitter, const SlowPath *path) {
    asm_r(emitter->a, X86_NEG, path->instruction->width, RAX);
    asm_zero(emitter->a, RDX);
    asm_jump(emitter->a, ALWAYS, path->resume);
}

static void emit_division(Emitter *emitter, const LirInstruction *instruction) {
    Assembler *a = emitter->a;
    Operand divisor = emitter_operand(emitter, instruction, SECOND);
    bool may_overflow = instruction->variant;
    SlowPath path = {0};
    if (may_overflow) {
        path = emitter_slow_path(emitter, instruction, emit_division_by_minus_one);
        asm_mi(a, X86_CMP, instruction->width, divisor, -1);
        asm_jump(a, IF_EQUAL, path.entry);
    }
    asm_op(a, X86_CDQ, instruction->width);
    asm_m(a, X86_IDIV, instruction->width, divisor);
    if (may_overflow) {
        asm_bind(a, path.resume);
    }
}

// An instruction that takes its first input in RAX and writes RAX and RDX.
static LirInstruction *add_wide(Selector *selector, const Node *node, EmitFunction emit, Register result) {
    LirInstruction *instruction = add_instruction(selector, node, emit);
    instruction->flags = INSTRUCTION_IS_PURE;
    instruction->width = width_of_type(node->type);
    instruction->clobbers = 1U << RAX | 1U << RDX;
    bool swaps = node_has(node, OPERATION_COMMUTES) && is_constant(input_of(selector, node, 1));
    lir_use_fixed(selector->lir, instruction, FIRST, value_of(selector, input_of(selector, node, swaps)), RAX);
    lir_use(selector->lir, instruction, SECOND, value_of(selector, input_of(selector, node, !swaps)), USE_MEMORY_TOO);
    lir_define_fixed(instruction, RESULT, value_of(selector, node), result);
    return instruction;
}

void select_division(Selector *selector, const Node *node) {
    LirInstruction *instruction = add_wide(selector, node, emit_division, node->op == OP_DIVIDE ? RAX : RDX);
    instruction->variant = node->type == VALUE_LONG || (input_of(selector, node, 0)->range.low == INT32_MIN &&
                                                        input_of(selector, node, 1)->range.low < 0);
}

static void emit_multiply_high(Emitter *emitter, const LirInstruction *instruction) {
    asm_m(emitter->a, X86_IMUL_WIDE, instruction->width, emitter_operand(emitter, instruction, SECOND));
}

void select_multiply_high(Selector *selector, const Node *node) {
    add_wide(selector, node, emit_multiply_high, RDX);
}

// BSF and BSR give a bit's index, and set the zero flag if there is none.
static void emit_bit_scan(Emitter *emitter, const LirInstruction *instruction) {
    Assembler *a = emitter->a;
    Register result = register_of(instruction, RESULT);
    int32_t bits = instruction->width * 8;
    Label found = asm_new_label(a);
    emit_unary(emitter, instruction);
    asm_jump_short(a, IF_NOT_ZERO, found);
    asm_load_constant(a, result, instruction->opcode == X86_BSF ? bits : 2 * bits - 1);
    asm_bind(a, found);
    if (instruction->opcode == X86_BSR) {
        asm_ri(a, X86_XOR, BITS_32, result, bits - 1);
    }
}

void select_bit_count(Selector *selector, const Node *node) {
    Mnemonic mnemonic = X86_POPCNT;
    if (node->op == OP_COUNT_LEADING_ZEROS) {
        mnemonic = cpu_has(CPU_LZCNT) ? X86_LZCNT : X86_BSR;
    } else if (node->op == OP_COUNT_TRAILING_ZEROS) {
        mnemonic = cpu_has(CPU_BMI1) ? X86_TZCNT : X86_BSF;
    }
    bool scans = mnemonic == X86_BSR || mnemonic == X86_BSF;
    LirInstruction *instruction = add_pure(selector, node, scans ? emit_bit_scan : emit_unary, DEFINE_LATE);
    instruction->opcode = mnemonic;
    instruction->width = width_of_type(input_of(selector, node, 0)->type);
    use_operand(selector, instruction, FIRST, input_of(selector, node, 0));
}
