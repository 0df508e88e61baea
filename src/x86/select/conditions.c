// Comparisons, each within the one instruction that branches or selects by it.
#include "compiler/graph/reference_type.h"
#include "compiler/graph/values.h"
#include "x86/select/emitter.h"
#include "x86/select/overflows.h"

// LirInstruction.variant
typedef enum ComparisonKind {
    COMPARES_INTEGERS, // FIRST and SECOND, of which at most one is in memory.
    TESTS_BITS,
    // These two work on a copy of FIRST in TEMPORARY, for the overflow flag alone.
    ADDS,
    MULTIPLIES,
    COMPARES_FLOATS,
    // IF_EQUAL then holds only without parity, and IF_NOT_EQUAL with it too.
    COMPARES_FLOATS_FOR_EQUALITY,
    CHECKS_TYPE,
} ComparisonKind;

static const uint8_t CONDITION_CODES[TEST_CONDITION_COUNT] = {
    [TEST_EQUAL] = IF_EQUAL,
    [TEST_NOT_EQUAL] = IF_NOT_EQUAL,
    [TEST_LESS] = IF_LESS,
    [TEST_GREATER_EQUAL] = IF_GREATER_EQUAL,
    [TEST_GREATER] = IF_GREATER,
    [TEST_LESS_EQUAL] = IF_LESS_EQUAL,
    [TEST_BELOW] = IF_BELOW,
    [TEST_ABOVE_EQUAL] = IF_ABOVE_EQUAL,
    [TEST_ABOVE] = IF_ABOVE,
    [TEST_BELOW_EQUAL] = IF_BELOW_EQUAL,
    [TEST_FLOAT_GREATER] = IF_ABOVE,
    [TEST_FLOAT_NOT_GREATER] = IF_BELOW_EQUAL,
    [TEST_FLOAT_AT_LEAST] = IF_ABOVE_EQUAL,
    [TEST_FLOAT_NOT_AT_LEAST] = IF_BELOW,
};

static bool is_equality(TestCondition condition) {
    return condition == TEST_EQUAL || condition == TEST_NOT_EQUAL;
}

// A byte in memory can be compared where it is, if the constant is one of its values.
static bool try_byte_in_memory(Selector *selector, LirInstruction *instruction, const Node *left, const Node *right) {
    LirInstruction *load = find_foldable_load(selector, left);
    if (load == NULL || left->access.storage > STORAGE_UINT8 || right->op != OP_CONSTANT ||
        (uint64_t)right->bits > INT8_MAX) {
        return false;
    }
    take_over_load(instruction, load);
    instruction->width = BITS_8;
    return true;
}

static void use_compared(Selector *selector, LirInstruction *instruction, const Node *left, const Node *right) {
    if (!is_immediate(right)) {
        use_register(selector, instruction, FIRST, left);
    } else if (instruction->condition > IF_NOT_EQUAL || instruction->condition < IF_EQUAL ||
               !try_byte_in_memory(selector, instruction, left, right)) {
        use_operand(selector, instruction, FIRST, left);
    }
    use_source(selector, instruction, SECOND, right);
}

static void select_integer_comparison(Selector *selector, LirInstruction *instruction, const Node *node) {
    const Node *left = input_of(selector, node, 0);
    const Node *right = input_of(selector, node, 1);
    TestCondition condition = node->test.condition;
    if (is_equality(condition) && node_is_constant(right, 0) && left->op == OP_AND && has_one_use(selector, left) &&
        is_available(selector, input_of(selector, left, 0)) && is_available(selector, input_of(selector, left, 1))) {
        instruction->variant = TESTS_BITS;
        right = input_of(selector, left, 1);
        left = input_of(selector, left, 0);
    } else if (!is_immediate(right) && (is_immediate(left) || (find_foldable_load(selector, right) == NULL &&
                                                               find_foldable_load(selector, left) != NULL))) {
        condition = test_condition_mirror(condition);
        left = right;
        right = input_of(selector, node, 0);
    }
    instruction->condition = CONDITION_CODES[condition];
    use_compared(selector, instruction, left, right);
}

static bool try_overflow(Selector *selector, LirInstruction *instruction, const Node *node) {
    bool holds_on_overflow;
    const Node *result = node->op == OP_SELECT ? NULL : find_tested_overflow(selector, node, &holds_on_overflow);
    if (result == NULL) {
        return false;
    }
    instruction->condition = holds_on_overflow ? IF_OVERFLOW : IF_NO_OVERFLOW;
    use_register(selector, instruction, FIRST, input_of(selector, result, 0));
    if (result->op == OP_ADD) {
        use_source(selector, instruction, SECOND, input_of(selector, result, 1));
    } else {
        use_register(selector, instruction, SECOND, input_of(selector, result, 1));
    }
    if (result->op != OP_SUBTRACT) {
        instruction->variant = result->op == OP_ADD ? ADDS : MULTIPLIES;
        add_temporary(selector, instruction, TEMPORARY);
    }
    return true;
}

static const Class *constant_type(const Emitter *emitter, const LirInstruction *instruction) {
    const Node *constant = emitter_constant(emitter, instruction, SECOND);
    return constant == NULL ? NULL : constant->meta.owner;
}

static void select_type_check(Selector *selector, LirInstruction *instruction, const Node *node) {
    const Node *type = input_of(selector, node, 1);
    const Class *known = type->op == OP_CONSTANT_META ? type->meta.owner : NULL;
    instruction->variant = CHECKS_TYPE;
    use_register(selector, instruction, FIRST, input_of(selector, node, 0));
    lir_use(selector->lir, instruction, SECOND, value_of(selector, type), known ? USE_CONSTANT_TOO : USE_REGISTER);
    if (known == NULL || !class_has_no_subtypes(known)) {
        add_temporary(selector, instruction, TEMPORARY);
        if (known == NULL || known->display_index == CLASS_DISPLAY_SIZE) {
            add_temporary(selector, instruction, THIRD);
        }
    }
    take_null_check(selector, instruction);
}

void select_condition(Selector *selector, LirInstruction *instruction, const Node *node) {
    const Node *left = input_of(selector, node, 0);
    instruction->width = width_of_type(left->type);
    if (test_condition_reads_memory(node->test.condition)) {
        select_type_check(selector, instruction, node);
    } else if (value_type_is_floating(left->type)) {
        instruction->variant = is_equality(node->test.condition) ? COMPARES_FLOATS_FOR_EQUALITY : COMPARES_FLOATS;
        instruction->condition = CONDITION_CODES[node->test.condition];
        use_register(selector, instruction, FIRST, left);
        use_operand(selector, instruction, SECOND, input_of(selector, node, 1));
    } else if (!try_overflow(selector, instruction, node)) {
        select_integer_comparison(selector, instruction, node);
    }
}

static void emit_comparison(Emitter *emitter, const LirInstruction *instruction) {
    Assembler *a = emitter->a;
    Register first = register_of(instruction, FIRST);
    if (instruction->variant >= COMPARES_FLOATS) {
        asm_rm(a, instruction->width == BITS_32 ? X86_UCOMISS : X86_UCOMISD, BITS_128, first,
               emitter_operand(emitter, instruction, SECOND));
        return;
    }
    if (instruction->variant == ADDS || instruction->variant == MULTIPLIES) {
        Register copy = register_of(instruction, TEMPORARY);
        asm_load(a, instruction->width, copy, in_register(first));
        emitter_apply(emitter, instruction, instruction->variant == ADDS ? X86_ADD : X86_IMUL, copy, SECOND);
        return;
    }
    Mnemonic mnemonic = instruction->variant == TESTS_BITS ? X86_TEST : X86_CMP;
    const Node *constant = emitter_constant(emitter, instruction, SECOND);
    if (constant == NULL) {
        asm_rm(a, mnemonic, instruction->width, first, emitter_operand(emitter, instruction, SECOND));
    } else if (mnemonic == X86_CMP && node_is_constant(constant, 0) && first != NO_REGISTER) {
        asm_rr(a, X86_TEST, instruction->width, first, first);
    } else {
        bool is_low_byte = mnemonic == X86_TEST && (uint64_t)constant->bits <= UINT8_MAX;
        Operand operand = emitter_operand(emitter, instruction, FIRST);
        asm_mi(a, mnemonic, is_low_byte ? BITS_8 : instruction->width, operand, emitter_immediate(emitter, constant));
    }
}

static Exits swapped(Exits exits) {
    return (Exits){exits.if_false, exits.if_true, exits.next};
}

static void branch_on(Assembler *a, ConditionCode condition, Exits exits) {
    if (exits.if_true == exits.next) {
        asm_jump(a, condition_code_negate(condition), exits.if_false);
        return;
    }
    asm_jump(a, condition, exits.if_true);
    if (exits.if_false != exits.next) {
        asm_jump(a, ALWAYS, exits.if_false);
    }
}

static void emit_rest_of_search(Emitter *emitter, const SlowPath *path) {
    const LirInstruction *instruction = path->instruction;
    const Class *type = constant_type(emitter, instruction);
    Register row = register_of(instruction, THIRD);
    if (type != NULL) {
        emit_probe_secondary_rest(emitter->a, row, type, path->resume, path->failure);
        return;
    }
    Register class = register_of(instruction, instruction->node->test.condition >= TEST_SUBTYPE ? FIRST : TEMPORARY);
    emit_dynamic_subtype_check(emitter->a, class, register_of(instruction, SECOND), row, path->failure);
    asm_jump(emitter->a, ALWAYS, path->resume);
}

// For a type that is not, or may not be, in the display.
static void emit_search(Emitter *emitter, const LirInstruction *instruction, Register class, Exits exits) {
    Assembler *a = emitter->a;
    const Class *type = constant_type(emitter, instruction);
    Register row = register_of(instruction, THIRD);
    SlowPath rest = {emit_rest_of_search, instruction, asm_new_label(a), exits.if_true, exits.if_false, NULL};
    VECTOR_PUSH(emitter->lir->arena, &emitter->slow_paths, rest);
    if (type == NULL) {
        emit_probe_display(a, class, register_of(instruction, SECOND), row);
    } else {
        emit_probe_secondary(a, row, class, type);
    }
    if (type != NULL && exits.next == exits.if_false) {
        asm_jump(a, IF_EQUAL, exits.if_true);
        emit_test_empty_row(a, row);
        asm_jump(a, IF_NOT_EQUAL, rest.entry);
    } else {
        branch_on(a, IF_EQUAL, (Exits){exits.if_true, rest.entry, exits.next});
    }
}

static void emit_type_check(Emitter *emitter, const LirInstruction *instruction, Exits exits) {
    Assembler *a = emitter->a;
    const Node *node = instruction->node;
    TestCondition condition = node->test.condition & ~1U;
    const Class *type = constant_type(emitter, instruction);
    Register class = register_of(instruction, FIRST);
    if (condition != TEST_SUBTYPE && (node->flags & NODE_OPERAND_NON_NULL) == 0) {
        asm_rr(a, X86_TEST, BITS_32, class, class);
        asm_jump(a, IF_ZERO, condition == TEST_CASTABLE ? exits.if_true : exits.if_false);
    }
    emitter_mark_fault(emitter, instruction);
    if (type != NULL && class_has_no_subtypes(type)) {
        emit_compare_with_class(
            a, condition == TEST_SUBTYPE ? in_register(class) : heap_field(class, OBJECT_CLASS_OFFSET), type);
        branch_on(a, IF_EQUAL, exits);
        return;
    }
    if (condition != TEST_SUBTYPE) {
        emit_load_class(a, register_of(instruction, TEMPORARY), class);
        class = register_of(instruction, TEMPORARY);
    }
    if (type == NULL || type->display_index == CLASS_DISPLAY_SIZE) {
        emit_search(emitter, instruction, class, exits);
    } else {
        emit_compare_with_class(a, meta_field(class, offsetof(Class, display[type->display_index])), type);
        branch_on(a, IF_EQUAL, exits);
    }
}

void emit_branch(Emitter *emitter, const LirInstruction *instruction, Exits exits) {
    if (instruction->variant == CHECKS_TYPE) {
        _Static_assert(TEST_INSTANCE % 2 == 0, "each negation is odd");
        emit_type_check(emitter, instruction, instruction->node->test.condition % 2 != 0 ? swapped(exits) : exits);
        return;
    }
    emit_comparison(emitter, instruction);
    if (instruction->variant == COMPARES_FLOATS_FOR_EQUALITY) {
        asm_jump(emitter->a, IF_PARITY, instruction->condition == IF_EQUAL ? exits.if_false : exits.if_true);
    }
    // With neither next, the conditional jump goes the likely way, so that it is the only one taken.
    if (instruction->node->op == OP_IF && instruction->node->test.probability < 0.5F) {
        branch_on(emitter->a, condition_code_negate(instruction->condition), swapped(exits));
    } else {
        branch_on(emitter->a, instruction->condition, exits);
    }
}

// `immediate` is the result if the condition holds.
static void emit_truth(Emitter *emitter, const LirInstruction *instruction) {
    Register result = register_of(instruction, RESULT);
    asm_zero(emitter->a, result);
    emit_comparison(emitter, instruction);
    asm_set_if(emitter->a, instruction->immediate == 1 ? instruction->condition : instruction->condition ^ 1, result);
}

// THIRD if the condition holds, else FOURTH.
static void emit_conditional_move(Emitter *emitter, const LirInstruction *instruction) {
    Assembler *a = emitter->a;
    Register result = register_of(instruction, RESULT);
    Width width = width_of_type(instruction->node->type);
    ConditionCode condition = instruction->condition;
    emit_comparison(emitter, instruction);
    bool has_parity = instruction->variant == COMPARES_FLOATS_FOR_EQUALITY;
    bool starts_with_third = has_parity ? condition == IF_EQUAL : result == register_of(instruction, THIRD);
    Operand start = emitter_operand(emitter, instruction, starts_with_third ? THIRD : FOURTH);
    Operand other = emitter_operand(emitter, instruction, starts_with_third ? FOURTH : THIRD);
    if (start.kind != OPERAND_REGISTER || start.base != result) {
        asm_load(a, width, result, start);
    }
    asm_move_if(a, starts_with_third ? condition_code_negate(condition) : condition, width, result, other);
    if (has_parity) {
        asm_move_if(a, IF_PARITY, width, result, other);
    }
}

void select_select(Selector *selector, const Node *node) {
    const Node *if_true = input_of(selector, node, 2);
    const Node *if_false = input_of(selector, node, 3);
    bool has_parity = value_type_is_floating(input_of(selector, node, 0)->type) && is_equality(node->test.condition);
    bool is_truth = if_true->op == OP_CONSTANT && if_false->op == OP_CONSTANT && !has_parity &&
                    (if_true->bits | if_false->bits) == 1 && if_true->bits != if_false->bits;
    LirInstruction *instruction = add_pure(selector, node, is_truth ? emit_truth : emit_conditional_move,
                                           is_truth || has_parity ? DEFINE_EARLY : DEFINE_LATE);
    select_condition(selector, instruction, node);
    if (is_truth) {
        instruction->immediate = (int32_t)if_true->bits;
    } else {
        lir_use(selector->lir, instruction, THIRD, value_of(selector, if_true), USE_MEMORY_TOO);
        lir_use(selector->lir, instruction, FOURTH, value_of(selector, if_false), USE_MEMORY_TOO);
    }
}

static void emit_compare_longs(Emitter *emitter, const LirInstruction *instruction) {
    Assembler *a = emitter->a;
    Register result = register_of(instruction, RESULT);
    Register less = register_of(instruction, TEMPORARY);
    asm_zero(a, result);
    asm_zero(a, less);
    emitter_apply(emitter, instruction, X86_CMP, register_of(instruction, FIRST), SECOND);
    asm_set_if(a, IF_GREATER, result);
    asm_set_if(a, IF_LESS, less);
    asm_rr(a, X86_SUB, BITS_32, result, less);
}

// Unordered operands count as below. Where they must give 1, the operands were swapped.
static void emit_compare_floats(Emitter *emitter, const LirInstruction *instruction) {
    Register result = register_of(instruction, RESULT);
    asm_zero(emitter->a, result);
    emit_comparison(emitter, instruction);
    asm_set_if(emitter->a, IF_ABOVE, result);
    asm_ri(emitter->a, X86_SBB, BITS_32, result, 0);
    if (instruction->node->unordered > 0) {
        asm_r(emitter->a, X86_NEG, BITS_32, result);
    }
}

void select_compare(Selector *selector, const Node *node) {
    ValueType type = input_of(selector, node, 0)->type;
    bool is_floating = value_type_is_floating(type);
    bool swaps = is_floating && node->unordered > 0;
    LirInstruction *instruction =
        add_pure(selector, node, is_floating ? emit_compare_floats : emit_compare_longs, DEFINE_EARLY);
    instruction->width = width_of_type(type);
    instruction->variant = is_floating ? COMPARES_FLOATS : COMPARES_INTEGERS;
    use_register(selector, instruction, FIRST, input_of(selector, node, swaps));
    use_source(selector, instruction, SECOND, input_of(selector, node, !swaps));
    if (!is_floating) {
        add_temporary(selector, instruction, TEMPORARY);
    }
}
