#include "compiler/parse/control.h"

#include "compiler/graph/analysis.h"
#include "compiler/parse/emit.h"
#include "compiler/parse/locks.h"
#include "compiler/parse/profiling.h"

// How often a choice must have gone other ways before one that was never taken is left out. Warm code
// sees a method too early to judge, and leaves out only paths that throw.
enum { SAMPLES_TO_PRUNE = 100, SAMPLES_TO_PRUNE_THROW = 20 };

static bool may_prune(const Parser *parser, uint64_t samples, uint32_t target_bci) {
    if (parser->graph->is_cautious) {
        return false;
    }
    const Flow *flow = parser->scope->plan.flow;
    if (flow->code.bytecode[flow_block_at(flow, target_bci)->last] == BC_ATHROW) {
        return samples >= SAMPLES_TO_PRUNE_THROW;
    }
    return parser_is_hot(parser) && samples >= SAMPLES_TO_PRUNE;
}

// In a loop the counts say more than a product of probabilities would.
static void estimate_frequency(Parser *parser, uint32_t count) {
    const Scope *scope = parser->scope;
    if (scope->region->is_in_loop && scope->unrolled_depth == 0 && count != 0) {
        parser->frequency = scope->entry_frequency * (float)count / (float)MAX(profile_call_count(scope->profile), 1);
    }
}

void control_estimate_trips(Parser *parser) {
    const Scope *scope = parser->scope;
    uint32_t last = scope->region->block->last;
    Bytecode opcode = scope->plan.flow->code.bytecode[last];
    if (scope->profile != NULL && bytecode_has(opcode, BYTECODE_BRANCHES) && !bytecode_has(opcode, BYTECODE_STOPS) &&
        opcode != BC_JSR && opcode != BC_JSR_W) {
        BranchProfile counts = *profile_branch(scope->method, last);
        estimate_frequency(parser, counts.taken + counts.not_taken);
    }
}

static Comparison pop_comparison(Parser *parser, Bytecode opcode) {
    static const uint8_t conditions[] = {TEST_EQUAL,         TEST_NOT_EQUAL, TEST_LESS,
                                         TEST_GREATER_EQUAL, TEST_GREATER,   TEST_LESS_EQUAL};
    NodeId top = parser_pop(parser);
    if (opcode == BC_IFNULL || opcode == BC_IFNONNULL) {
        return opcode == BC_IFNULL ? is_null(parser, top) : is_not_null(parser, top);
    }
    if (opcode <= BC_IFLE) {
        return compare_with_int(parser, top, conditions[opcode - BC_IFEQ], 0);
    }
    return (Comparison){conditions[(opcode - BC_IF_ICMPEQ) % COUNT_OF(conditions)], parser_pop(parser), top};
}

typedef struct {
    uint32_t bci;
    const uint32_t *counter; // NULL if the method has never run.
    uint32_t count;
} Way;

static void take_way(Parser *parser, Way way) {
    profile_count(parser, way.counter);
    path_jump_to_bci(parser, way.bci);
}

// Never quite 0 or 1.
static float probability_of(uint32_t count, uint32_t other_count) {
    float share = ((float)count + 0.5F) / ((float)count + (float)other_count + 1);
    return MIN(MAX(share, 1 / MAX_TRIP_COUNT), 1 - (1 / MAX_TRIP_COUNT));
}

static void fork_ways(Parser *parser, Comparison comparison, Way if_true, Way if_false) {
    Fork fork = path_fork(parser, comparison, probability_of(if_true.count, if_false.count));
    if (path_resume(parser, fork.if_true)) {
        estimate_frequency(parser, if_true.count);
        take_way(parser, if_true);
    }
    if (path_resume(parser, fork.if_false)) {
        estimate_frequency(parser, if_false.count);
        take_way(parser, if_false);
    }
}

static bool block_makes_call(const Flow *flow, uint32_t start) {
    const uint8_t *code = flow->code.bytecode;
    for (uint32_t bci = start; bci < flow_block_at(flow, start)->end; bci += bytecode_length(code, bci)) {
        if (bytecode_has(code[bci], BYTECODE_INVOKES)) {
            return true;
        }
    }
    return false;
}

static bool may_leave_out(const Parser *parser, Way way, Way other) {
    if (way.count == 0) {
        return may_prune(parser, other.count, way.bci);
    }
    // The way out of a long loop is rare too, but will be taken again.
    return !parser->scope->region->is_in_loop && profile_may_neglect(parser, way.count, other.count, TRAP_NEVER_RUN) &&
           block_makes_call(parser->scope->plan.flow, way.bci);
}

// A constant that stands for a test made earlier is pruned like the test itself.
static void branch(Parser *parser, const Instruction *instruction, bool prunes_constant) {
    const Scope *scope = parser->scope;
    Comparison comparison = pop_comparison(parser, instruction->opcode);
    Way taken = {.bci = (uint32_t)instruction->operand};
    Way not_taken = {.bci = instruction->next};
    if (scope->profile != NULL) {
        const BranchProfile *counts = profile_branch(scope->method, scope->bci);
        taken = (Way){taken.bci, &counts->taken, counts->taken};
        not_taken = (Way){not_taken.bci, &counts->not_taken, counts->not_taken};
    }
    Verdict verdict = facts_decide(&parser->facts, parser->block, &comparison);
    if (verdict != VERDICT_UNKNOWN && !prunes_constant) {
        take_way(parser, verdict == VERDICT_TRUE ? taken : not_taken);
    } else if (may_leave_out(parser, taken, not_taken)) {
        emit_guard(parser, comparison_negate(comparison), TRAP_NEVER_RUN);
        take_way(parser, not_taken);
    } else if (may_leave_out(parser, not_taken, taken)) {
        emit_guard(parser, comparison, TRAP_NEVER_RUN);
        take_way(parser, taken);
    } else {
        fork_ways(parser, comparison, taken, not_taken);
    }
}

void parse_branch(Parser *parser, const Instruction *instruction) {
    branch(parser, instruction, false);
}

// The cases of a switch that share a target. Warm code counts them all as the first.
typedef struct {
    Way way;
    uint32_t range_count;
    uint32_t successor;
    bool is_pruned;
} Arm;

typedef struct {
    BytecodeSwitch cases;
    Arm *arms;
    uint32_t arm_count;
    uint32_t *arm_of_case; // The default is last.
    uint64_t samples;
    uint32_t range_count;
    SwitchRange *ranges; // Their successors are arms at first.
} Switch;

static void collect_arms(Parser *parser, Switch *choice) {
    const Scope *scope = parser->scope;
    Arena *arena = parser->graph->arena;
    const uint32_t *counters = scope->profile == NULL ? NULL : profile_switch(scope->method, scope->bci);
    uint16_t *arm_of_block = ARENA_NEW(arena, uint16_t, scope->plan.flow->block_count);
    choice->arms = ARENA_NEW(arena, Arm, choice->cases.count + 1);
    choice->arm_of_case = ARENA_NEW(arena, uint32_t, choice->cases.count + 1);
    for (uint32_t i = 0; i <= choice->cases.count; i++) {
        uint32_t target = bytecode_switch_target(&choice->cases, i);
        const uint32_t *counter = counters == NULL ? NULL : &counters[i == choice->cases.count ? 0 : i + 1];
        uint16_t *known = &arm_of_block[scope->plan.flow->block_numbers[target]];
        if (*known == 0) {
            choice->arms[choice->arm_count++].way = (Way){.bci = target, .counter = counter};
            *known = (uint16_t)choice->arm_count;
        }
        choice->arm_of_case[i] = *known - 1U;
        uint32_t count = counter == NULL ? 0 : *counter;
        choice->arms[*known - 1].way.count += count;
        choice->samples += count;
    }
}

static void add_range(Switch *choice, int64_t low, int64_t high, uint32_t arm) {
    if (low > high) {
        return;
    }
    SwitchRange *last = choice->range_count == 0 ? NULL : &choice->ranges[choice->range_count - 1];
    if (last != NULL && last->successor == arm) {
        last->high = (int32_t)high;
    } else {
        choice->ranges[choice->range_count++] = (SwitchRange){(int32_t)low, (int32_t)high, arm, 0};
        choice->arms[arm].range_count++;
    }
}

// All that are pruned become one arm.
static void collect_ranges(Parser *parser, Switch *choice) {
    uint32_t pruned = UINT32_MAX;
    for (uint32_t i = 0; i <= choice->cases.count; i++) {
        Arm *arm = &choice->arms[choice->arm_of_case[i]];
        // The more arms there are, the longer it takes to see each.
        if (arm->way.count == 0 && may_prune(parser, choice->samples / MAX(choice->arm_count / 2, 1), arm->way.bci)) {
            arm->is_pruned = true;
            pruned = MIN(pruned, choice->arm_of_case[i]);
            choice->arm_of_case[i] = pruned;
        }
    }
    uint32_t default_arm = choice->arm_of_case[choice->cases.count];
    choice->ranges = ARENA_NEW(parser->graph->arena, SwitchRange, (2 * choice->cases.count) + 1);
    int64_t next_key = INT32_MIN;
    for (uint32_t i = 0; i < choice->cases.count; i++) {
        int64_t key = bytecode_switch_key(&choice->cases, i);
        add_range(choice, next_key, key - 1, default_arm);
        add_range(choice, key, key, choice->arm_of_case[i]);
        next_key = key + 1;
    }
    add_range(choice, next_key, INT32_MAX, default_arm);
}

static float arm_probability(const Switch *choice, const Arm *arm) {
    return ((float)arm->way.count + 0.1F) / ((float)choice->samples + (0.1F * (float)choice->arm_count));
}

static void take_arm(Parser *parser, const Arm *arm) {
    if (arm->is_pruned) {
        emit_trap(parser, TRAP_NEVER_RUN);
    } else {
        estimate_frequency(parser, arm->way.count);
        take_way(parser, arm->way);
    }
}

static void emit_switch(Parser *parser, Switch *choice, NodeId key) {
    Node *node = graph_add(parser->graph, OP_SWITCH, VALUE_NONE, 1);
    node->inputs[0] = key;
    node->cases = (SwitchCases){choice->ranges, choice->range_count};
    emit(parser, node);
    const Path **paths = (const Path **)ARENA_NEW(parser->graph->arena, Path *, choice->arm_count);
    for (uint32_t i = 0; i < choice->arm_count; i++) {
        Arm *arm = &choice->arms[i];
        arm->successor = parser->block->successor_count;
        paths[i] = arm->range_count == 0 ? NULL : path_branch_off(parser, arm_probability(choice, arm));
    }
    for (uint32_t i = 0; i < choice->range_count; i++) {
        SwitchRange *range = &choice->ranges[i];
        const Arm *arm = &choice->arms[range->successor];
        *range = (SwitchRange){range->low, range->high, arm->successor,
                               arm_probability(choice, arm) / (float)arm->range_count};
    }
    path_abandon(parser);
    for (uint32_t i = 0; i < choice->arm_count; i++) {
        if (path_resume(parser, paths[i])) {
            take_arm(parser, &choice->arms[i]);
        }
    }
}

void parse_switch(Parser *parser) {
    const Scope *scope = parser->scope;
    NodeId key = parser_pop(parser);
    if (!parser->is_reachable) {
        return;
    }
    Switch choice = {.cases = bytecode_switch(scope->plan.flow->code.bytecode, scope->bci)};
    collect_arms(parser, &choice);
    IntRange keys = facts_range(&parser->facts, parser->block, key);
    if (keys.low == keys.high) {
        uint32_t target = bytecode_switch_select(&choice.cases, keys.low);
        const Arm *arm = choice.arms;
        while (arm->way.bci != target) {
            arm++;
        }
        take_way(parser, arm->way);
        return;
    }
    collect_ranges(parser, &choice);
    if (choice.range_count == 1) {
        take_arm(parser, &choice.arms[choice.ranges[0].successor]);
    } else {
        emit_switch(parser, &choice, key);
    }
}

void parse_return(Parser *parser, Bytecode opcode) {
    Scope *scope = parser->scope;
    NodeId result = opcode == BC_RETURN ? NO_NODE : parser_pop(parser);
    if (scope->method->return_type == TYPE_BOOLEAN) {
        result = value_with_constant(parser->graph, OP_AND, result, 1);
    } else if (opcode == BC_IRETURN) {
        result = value_narrow(parser->graph, result, java_storage(scope->method->return_type));
    }
    locks_leave_method(parser);
    if (scope->caller == NULL) {
        emit_exit(parser, OP_RETURN, result);
    } else {
        paths_add_current(parser, &scope->returns, result);
    }
}

bool control_is_decided_by_top(const Parser *parser, uint32_t bci) {
    const Scope *scope = parser->scope;
    if (bci >= scope->region->block->end) {
        return false;
    }
    switch (scope->plan.flow->code.bytecode[bci]) {
    case BC_IFEQ:
    case BC_IFNE:
    case BC_IFNULL:
    case BC_IFNONNULL:
        return true;
    case BC_IRETURN:
        return scope->method->return_type == TYPE_BOOLEAN && !method_is_synchronized(scope->method);
    default:
        return false;
    }
}

void control_thread(Parser *parser, uint32_t bci) {
    Instruction instruction = bytecode_decode(parser->scope->plan.flow->code.bytecode, bci);
    parser_start_instruction(parser, bci);
    if (instruction.opcode == BC_IRETURN) {
        parse_return(parser, instruction.opcode);
    } else {
        branch(parser, &instruction, true);
    }
}

float control_truth_probability(const Parser *parser, uint32_t bci) {
    const Scope *scope = parser->scope;
    // A truth that is returned at once is tested by the caller.
    while (scope->plan.flow->code.bytecode[bci] == BC_IRETURN && scope->caller != NULL) {
        scope = scope->caller;
        bci = scope->bci + bytecode_length(scope->plan.flow->code.bytecode, scope->bci);
    }
    Bytecode opcode = scope->plan.flow->code.bytecode[bci];
    if (scope->profile == NULL || (opcode != BC_IFEQ && opcode != BC_IFNE)) {
        return 0.5F;
    }
    BranchProfile counts = *profile_branch(scope->method, bci);
    return opcode == BC_IFNE ? probability_of(counts.taken, counts.not_taken)
                             : probability_of(counts.not_taken, counts.taken);
}

void control_deliver(Parser *parser, const Paths *results, uint32_t next_bci) {
    Scope *scope = parser->scope;
    Paths others = *results;
    if (results->count > 1 && results->first->value != NO_NODE && control_is_decided_by_top(parser, next_bci)) {
        uint32_t stack_count = scope->stack_count;
        others = (Paths){0};
        for (Path *path = results->first, *next = NULL; path != NULL; path = next) {
            next = path->next;
            if (parser_node(parser, path->value)->op != OP_CONSTANT) {
                paths_add(&others, path, path->value);
                continue;
            }
            path_resume(parser, path);
            parser_push(parser, path->value);
            control_thread(parser, next_bci);
            scope->stack_count = stack_count;
        }
    }
    NodeId result = paths_join(parser, &others);
    if (result != NO_NODE) {
        parser_push(parser, result);
    }
}
