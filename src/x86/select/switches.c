// A switch becomes a search tree, balanced by probability, whose dense parts are tables if they have many likely
// cases. Up to about five comparisons beat an indirect jump, which some virtual machines hardly ever predict.
#include "x86/select/emitter.h"

enum {
    MIN_TABLE_RANGES = 32,
    MAX_TABLE_ENTRIES_PER_RANGE = 8,
    MAX_WEIGHTED_DEPTH = 16, // Below this the tree is balanced by count, which bounds its depth.
};

// The key is known to lie in one of these ranges.
typedef struct Cases {
    const SwitchRange *first;
    const SwitchRange *last;
} Cases;

static Label target_of(const Emitter *emitter, const LirInstruction *instruction, const SwitchRange *range) {
    return emitter_successor(emitter, instruction, range->successor);
}

static void compare_key(Emitter *emitter, const LirInstruction *instruction, int32_t number, ConditionCode condition,
                        Label target) {
    asm_ri(emitter->a, X86_CMP, BITS_32, register_of(instruction, FIRST), number);
    asm_jump(emitter->a, condition, target);
}

static float probability_of(Cases cases) {
    float sum = 0;
    for (const SwitchRange *range = cases.first; range <= cases.last; range++) {
        sum += range->probability;
    }
    return sum;
}

// The two outer ranges, which are often huge, are left to comparisons.
static bool is_dense(Cases cases) {
    int64_t count = cases.last - cases.first - 1;
    return count >= MIN_TABLE_RANGES &&
           (int64_t)cases.last[-1].high - cases.first[1].low < count * MAX_TABLE_ENTRIES_PER_RANGE;
}

// Whether two keys fall into the same range as seldom as if there were MIN_TABLE_RANGES equally likely ones.
static bool is_evenly_spread(Cases cases) {
    float squares = 0;
    for (const SwitchRange *range = cases.first; range <= cases.last; range++) {
        squares += range->probability * range->probability;
    }
    float sum = probability_of(cases);
    return squares * MIN_TABLE_RANGES <= sum * sum;
}

static void emit_table_entries(Emitter *emitter, const SlowPath *path) {
    const Cases *cases = path->detail;
    for (const SwitchRange *range = cases->first + 1; range < cases->last; range++) {
        for (int64_t key = range->low; key <= range->high; key++) {
            asm_label_distance(emitter->a, target_of(emitter, path->instruction, range), path->entry);
        }
    }
}

static Label add_table(Emitter *emitter, const LirInstruction *instruction, Cases cases) {
    Cases *saved = ARENA_NEW(emitter->lir->arena, Cases, 1);
    *saved = cases;
    SlowPath table = {emit_table_entries, instruction, asm_new_label(emitter->a), NO_LABEL, NO_LABEL, saved};
    VECTOR_PUSH(emitter->lir->arena, &emitter->tables, table);
    return table.entry;
}

static void emit_table_jump(Emitter *emitter, const LirInstruction *instruction, Cases cases) {
    Assembler *a = emitter->a;
    Register entry = register_of(instruction, TEMPORARY);
    Register table = register_of(instruction, THIRD);
    int32_t low = cases.first[1].low;
    if (target_of(emitter, instruction, cases.first) != target_of(emitter, instruction, cases.last)) {
        compare_key(emitter, instruction, low, IF_LESS, target_of(emitter, instruction, cases.first));
    }
    asm_rm(a, X86_LEA, BITS_32, entry, memory_at(register_of(instruction, FIRST), -low));
    asm_ri(a, X86_CMP, BITS_32, entry, cases.last[-1].high - low);
    asm_jump(a, IF_ABOVE, target_of(emitter, instruction, cases.last));
    asm_rm(a, X86_LEA, BITS_64, table, memory_at_label(add_table(emitter, instruction, cases)));
    asm_rm(a, X86_MOVSX32, BITS_64, entry, memory_indexed(table, entry, sizeof(int32_t), 0));
    asm_rr(a, X86_ADD, BITS_64, entry, table);
    asm_r(a, X86_JMP, BITS_64, entry);
}

// The first range of the upper half.
static const SwitchRange *find_middle(Cases cases, unsigned depth) {
    float half = probability_of(cases) / 2;
    if (depth > MAX_WEIGHTED_DEPTH || half <= 0) {
        return cases.first + (cases.last - cases.first + 1) / 2;
    }
    const SwitchRange *middle = cases.first + 1;
    for (float sum = cases.first->probability; middle < cases.last && sum + middle->probability / 2 < half; middle++) {
        sum += middle->probability;
    }
    return middle;
}

static void emit_search(Emitter *emitter, const LirInstruction *instruction, Cases cases, unsigned depth, Label next) {
    Assembler *a = emitter->a;
    const SwitchRange *second = cases.first + 1;
    bool is_single_key = cases.last == second + 1 && second->low == second->high &&
                         target_of(emitter, instruction, cases.first) == target_of(emitter, instruction, cases.last);
    if (is_single_key) {
        compare_key(emitter, instruction, second->low, IF_EQUAL, target_of(emitter, instruction, second));
    }
    if (is_single_key || cases.first == cases.last) {
        if (target_of(emitter, instruction, cases.first) != next) {
            asm_jump(a, ALWAYS, target_of(emitter, instruction, cases.first));
        }
        return;
    }
    if (is_dense(cases) && is_evenly_spread(cases)) {
        emit_table_jump(emitter, instruction, cases);
        return;
    }
    const SwitchRange *middle = find_middle(cases, depth);
    if (middle == second) {
        compare_key(emitter, instruction, middle->low, IF_LESS, target_of(emitter, instruction, cases.first));
        emit_search(emitter, instruction, (Cases){middle, cases.last}, depth + 1, next);
        return;
    }
    bool is_leaf_above = middle == cases.last;
    Label above = is_leaf_above ? target_of(emitter, instruction, middle) : asm_new_label(a);
    compare_key(emitter, instruction, middle->low, IF_GREATER_EQUAL, above);
    emit_search(emitter, instruction, (Cases){cases.first, middle - 1}, depth + 1, is_leaf_above ? next : NO_LABEL);
    if (!is_leaf_above) {
        asm_bind(a, above);
        emit_search(emitter, instruction, (Cases){middle, cases.last}, depth + 1, next);
    }
}

static void emit_switch(Emitter *emitter, const LirInstruction *instruction) {
    SwitchCases all = instruction->node->cases;
    emit_search(emitter, instruction, (Cases){all.ranges, all.ranges + all.count - 1}, 0, emitter->next_block);
}

void select_switch(Selector *selector, const Node *node) {
    LirInstruction *instruction = add_instruction(selector, node, emit_switch);
    use_register(selector, instruction, FIRST, input_of(selector, node, 0));
    if (node->cases.count >= MIN_TABLE_RANGES + 2) {
        add_temporary(selector, instruction, TEMPORARY);
        add_temporary(selector, instruction, THIRD);
    }
}
