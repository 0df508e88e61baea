#include "compiler/optimize/optimize.h"

#include "base/flags.h"
#include "compiler/graph/analysis.h"
#include "compiler/graph/dump.h"
#include "compiler/graph/verify.h"
#include "compiler/optimize/passes.h"
#include "runtime/agent_events.h"

#include <stdio.h>
#include <string.h>

#define OPTIONAL_PASSES                                                                                               \
    "threading,escapes,invariants,peeling,unswitching,longs,counters,range-checks,idle-loops,branches,stores,strips," \
    "widening,addresses,barriers"

typedef struct {
    Graph *graph;
    bool dumps;
} Pipeline;

static void print_graph(Graph *graph, const char *pass) {
    SCOPED_TEXT(text);
    text_format(&text, "--- %s::%s after %s\n", class_name(method_holder(graph->method)), method_name(graph->method),
                pass);
    graph_dump(graph, &text);
    fputs(text_string(&text), stdout);
    fflush(stdout);
}

static bool verifies(void) {
#ifdef CORTADO_DEBUG
    return true;
#else
    return flags.verify_graphs;
#endif
}

static void inspect(const Pipeline *pipeline, const char *pass) {
    GraphFault fault = verifies() ? graph_verify(pipeline->graph) : (GraphFault){0};
    if (pipeline->dumps || fault.problem != NULL) {
        print_graph(pipeline->graph, pass);
    }
    VERIFY(fault.problem == NULL, "after %s, of node %u: %s", pass, fault.node, fault.problem);
}

static bool run(const Pipeline *pipeline, const char *name, bool (*pass)(Graph *graph)) {
    bool changed = pass(pipeline->graph);
    if (changed) {
        inspect(pipeline, name);
    }
    return changed;
}

// The list has commas between its names, and may be null.
static bool list_has(const char *list, const char *name, size_t length) {
    while (list != NULL && *list != '\0') {
        size_t listed = strcspn(list, ",");
        if (listed == length && memcmp(list, name, length) == 0) {
            return true;
        }
        list += listed + (list[listed] == ',');
    }
    return false;
}

void optimize_check_flags(void) {
    for (const char *name = flags.disabled_passes; name != NULL && *name != '\0';) {
        size_t length = strcspn(name, ",");
        if (!list_has(OPTIONAL_PASSES, name, length)) {
            exit_with_error("-XX:DisablePasses: '%.*s' is not among " OPTIONAL_PASSES, (int)length, name);
        }
        name += length + (name[length] == ',');
    }
}

static bool run_optional(const Pipeline *pipeline, const char *name, bool (*pass)(Graph *graph)) {
    ASSERT(list_has(OPTIONAL_PASSES, name, strlen(name)), "%s is not listed", name);
    return !list_has(flags.disabled_passes, name, strlen(name)) && run(pipeline, name, pass);
}

// Code with no call, loop or choice to profile is as good as it will get.
static void drop_needless_profiling(Graph *graph) {
    Node *tick = NULL;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        for (Node *node = block_first(graph, graph->order[i]); node != NULL; node = node_next(graph, node)) {
            if (node->op == OP_CALL || node->op == OP_COUNT || node->op == OP_RECORD_TYPE || node->op == OP_POLL ||
                node->op == OP_TRAP) {
                return;
            }
            tick = node->op == OP_TICK ? node : tick;
        }
    }
    if (tick != NULL) {
        block_remove(graph, tick);
    }
    graph->profiles = false;
}

static void tidy(const Pipeline *pipeline) {
    run(pipeline, "simplify", simplify);
    run(pipeline, "dead-code", remove_dead_code);
}

static bool run_and_tidy(const Pipeline *pipeline, const char *name, bool (*pass)(Graph *graph)) {
    bool changed = run_optional(pipeline, name, pass);
    if (changed) {
        remove_trivial_phis(pipeline->graph);
        tidy(pipeline);
    }
    return changed;
}

// Each round can bring to light what the next needs: a removed object decides tests, and a removed test parts objects.
static void remove_objects(const Pipeline *pipeline) {
    enum { MAX_ROUNDS = 3 };
    bool changed = true;
    for (uint32_t round = 0; round < MAX_ROUNDS && changed; round++) {
        changed = run_and_tidy(pipeline, "threading", thread_jumps);
        changed |= !agents_can_debug() && run_and_tidy(pipeline, "escapes", analyze_escapes);
    }
}

static void optimize_loops(const Pipeline *pipeline) {
    // Even without a change, simplification now knows the bounds of the counters.
    run_optional(pipeline, "invariants", hoist_invariants);
    tidy(pipeline);
    if (run_and_tidy(pipeline, "peeling", peel_loops)) {
        remove_objects(pipeline);
        run_and_tidy(pipeline, "invariants", hoist_invariants);
    }
    if (run_and_tidy(pipeline, "unswitching", unswitch_loops)) {
        run_and_tidy(pipeline, "invariants", hoist_invariants);
    }
    // The first simplification bounds the counter, and the second uses that.
    bool has_new_counters = run_and_tidy(pipeline, "longs", narrow_long_counters);
    if (run_and_tidy(pipeline, "counters", bound_counters) || has_new_counters) {
        tidy(pipeline);
    }
    run_and_tidy(pipeline, "range-checks", hoist_range_checks);
    while (run_and_tidy(pipeline, "idle-loops", remove_idle_loops)) {
        // The loop around it may now be idle too.
        run_and_tidy(pipeline, "invariants", hoist_invariants);
    }
}

static void optimize_fully(const Pipeline *pipeline) {
    remove_trivial_phis(pipeline->graph);
    tidy(pipeline);
    pipeline->graph->has_bounded_phis = true;
    remove_objects(pipeline);
    if (pipeline->graph->loop_count != 0) {
        optimize_loops(pipeline);
    }
    if (run(pipeline, "boxes", lower_boxes)) {
        tidy(pipeline);
    }
    if (run_optional(pipeline, "branches", convert_branches) && pipeline->graph->loop_count != 0) {
        tidy(pipeline);
    }
    run_optional(pipeline, "stores", remove_dead_stores);
    // The loop passes expect no REPLACED inputs.
    run(pipeline, "dead-code", remove_dead_code);
    run_optional(pipeline, "strips", mine_strips);
    run_optional(pipeline, "widening", widen_loops);
    run_optional(pipeline, "addresses", fold_addresses);
}

void optimize_graph(Graph *graph, bool dumps) {
    Pipeline pipeline = {graph, dumps};
    graph_analyze(graph);
    inspect(&pipeline, "parsing");
    if (graph->profiles) {
        drop_needless_profiling(graph);
    }
    if (graph->level == LEVEL_HOT) {
        optimize_fully(&pipeline);
    }
    for (uint32_t i = 0; i < graph->block_count; i++) {
        graph->order[i]->header_state = NO_NODE;
    }
    run(&pipeline, "dead-code", remove_dead_code);
    run_optional(&pipeline, "barriers", remove_barriers);
}
