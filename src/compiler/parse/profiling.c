#include "compiler/parse/profiling.h"

#include "base/flags.h"
#include "base/hash_map.h"
#include "compiler/parse/emit.h"
#include "runtime/class_unloading.h"
#include "runtime/evidence.h"

static Location location_in_profile(Parser *parser, const Method *method, const void *cell, Storage storage) {
    const MethodProfile *profile = profile_of(method);
    return (Location){.base = value_metadata(parser->graph, METADATA_PROFILE, method, profile),
                      .access = {.offset = (int32_t)((const char *)cell - (const char *)profile),
                                 .alias = ALIAS_UNTRACKED,
                                 .storage = storage}};
}

static Node *profile_node(Parser *parser, Operation op, const void *cell, uint32_t input_count) {
    return access_node(parser, op, VALUE_NONE, location_in_profile(parser, parser->scope->method, cell, STORAGE_INT),
                       input_count);
}

void profile_count(Parser *parser, const uint32_t *counter) {
    if (parser->graph->profiles) {
        emit(parser, profile_node(parser, OP_COUNT, counter, 2));
    }
}

void profile_invocation(Parser *parser) {
    const Scope *scope = parser->scope;
    if (!parser->graph->profiles) {
        return;
    }
    if (scope->caller == NULL) {
        emit(parser, profile_node(parser, OP_TICK, &scope->profile->call_budget, 2));
    } else if (scope->plan.flow->has_loops) {
        // Trips per call are worked out from this. Granting a call counts it and leaves the budget alone.
        profile_count(parser, &scope->profile->calls_granted);
    }
}

void profile_iteration(Parser *parser, NodeId state) {
    const Scope *scope = parser->scope;
    if (parser->graph->profiles && scope->caller == NULL) {
        emit_with_state(parser, profile_node(parser, OP_TICK, &scope->profile->loop_budget, 2), state);
    }
}

// Rows go to the first classes seen, which need not be the usual ones. A row that is freed will probably go to one.
static void free_rare_rows(TypeProfile *types) {
    for (uint32_t row = TYPE_PROFILE_ROWS; row-- > 0 && types->counts[row] < types->other_count / 4;) {
        types->classes[row] = 0;
        types->other_count += types->counts[row];
        types->counts[row] = 0;
    }
}

void profile_type(Parser *parser, NodeId object) {
    if (parser->graph->profiles) {
        free_rare_rows(profile_types(parser->scope->method, parser->scope->bci));
        Node *record =
            profile_node(parser, OP_RECORD_TYPE, profile_types(parser->scope->method, parser->scope->bci), 3);
        record->inputs[2] = object;
        record->flags |= parser_type_of(parser, object).is_non_null ? NODE_OPERAND_NON_NULL : 0;
        emit(parser, record);
    }
}

static bool can_occur(const Class *class, ReferenceType expected) {
    bool has_instances =
        class_is_array(class) || (class_status(class) >= CLASS_LINKED && (class->access & ACCESS_ABSTRACT) == 0);
    return has_instances && (expected.klass == NULL || class_is_subtype(class, expected.klass));
}

TypeProfile profile_seen_types(const Parser *parser, ReferenceType expected) {
    const Scope *scope = parser->scope;
    TypeProfile seen = {0};
    if (scope->profile == NULL) {
        return seen;
    }
    const TypeProfile recorded = *(volatile TypeProfile *)profile_types(scope->method, scope->bci);
    seen.other_count = recorded.other_count;
    uint32_t count = 0;
    for (uint32_t row = 0; row < TYPE_PROFILE_ROWS; row++) {
        if (recorded.classes[row] == 0 || !can_occur(class_at(recorded.classes[row]), expected)) {
            continue;
        }
        class_keep_alive(parser->thread, class_at(recorded.classes[row]));
        uint32_t place = count++;
        for (; place > 0 && seen.counts[place - 1] < recorded.counts[row]; place--) {
            seen.classes[place] = seen.classes[place - 1];
            seen.counts[place] = seen.counts[place - 1];
        }
        seen.classes[place] = recorded.classes[row];
        seen.counts[place] = MAX(recorded.counts[row], 1);
    }
    return seen;
}

// What has happened only a few times was probably some lazy initialisation. It tends to make a call, which would keep
// every load inside the loop around it. A wrong guess costs a compilation, so a method makes few.
bool profile_may_neglect(const Parser *parser, uint32_t count, uint32_t usual_count, TrapReason reason) {
    enum { MAX_COUNT = 32, RARITY = 100, MIN_SAMPLES = 2000, MAX_INVALIDATIONS = 1 };
    const MethodProfile *root = profile_find(parser->graph->method);
    return parser_is_hot(parser) && count <= MAX_COUNT && usual_count >= MAX(count * RARITY, MIN_SAMPLES) &&
           root != NULL && root->history.invalidations <= MAX_INVALIDATIONS && parser_is_in_loop(parser) &&
           !parser_has_failed_here(parser, reason);
}

// The flag is read here so that saved code serves for either setting.
static void count_failed_check(MetaOffset profile) {
    if (flags.omit_frequent_traces) {
        ((MethodProfile *)meta_address(profile))->history.failed_checks++;
    }
}

enum { MANY_FAILURES = 30000 };

static bool counts_failures(const Parser *parser) {
    return parser_is_hot(parser) && !parser->graph->is_cautious;
}

bool profile_has_many_failures(const Parser *parser) {
    return counts_failures(parser) && profile_of(parser->graph->method)->history.failed_checks >= MANY_FAILURES;
}

bool profile_failure(Parser *parser) {
    static const NativeFunction function = {"count_failed_check", (void (*)(void))count_failed_check, ALIAS_IMMUTABLE};
    if (!counts_failures(parser)) {
        return false;
    }
    if (profile_has_many_failures(parser)) {
        evidence_spoil(); // The next run must show its own first traces.
        return true;
    }
    const Method *root = parser->graph->method;
    Location location = location_in_profile(parser, root, &profile_of(root)->history.failed_checks, STORAGE_UINT16);
    NodeId count = emit_load(parser, location, (ReferenceType){0});
    emit_guard(parser, compare_with_int(parser, count, TEST_LESS, MANY_FAILURES), TRAP_UNSUPPORTED);
    emit_leaf_call(parser, &function, VALUE_NONE, &location.base, 1);
    return false;
}

void profile_stress(Parser *parser) {
    enum { INSTRUCTIONS_PER_CHANCE = 5, CHANCES_PER_TRAP = 211 };
    Graph *graph = parser->graph;
    CompileHistory *history = &profile_of(graph->method)->history;
    if (hash_integer(parser->instruction_count + graph->method->code_length) % INSTRUCTIONS_PER_CHANCE != 0) {
        return;
    }
    Location steps = location_in_profile(parser, graph->method, &history->stress_steps, STORAGE_UINT16);
    NodeId next = value_with_constant(graph, OP_ADD, emit_load(parser, steps, (ReferenceType){0}), 1);
    Comparison goes_on = compare_with_int(parser, next, TEST_LESS, CHANCES_PER_TRAP);
    emit_store(parser, steps, value_select(graph, goes_on, next, value_int(graph, 0)));
    emit_guard(parser, goes_on, TRAP_STRESS);
}
