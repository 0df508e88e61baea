// A loop that does nothing but add fixed amounts to its variables gives way to their last values.
#include "compiler/graph/folding.h"
#include "compiler/optimize/loop_view.h"
#include "compiler/optimize/passes.h"

static bool only_counts(const LoopView *view, const Counter *counter) {
    const Graph *graph = view->graph;
    for (uint32_t i = view->header->index; i < view->loop->end; i++) {
        for (const Node *node = block_first(graph, graph->order[i]); node != NULL; node = node_next(graph, node)) {
            if (node != counter->test && node->op != OP_POLL && node->op != OP_GOTO) {
                return false;
            }
        }
    }
    return counter->test->op == OP_IF;
}

// What each iteration adds to the phi or takes from it, or NO_NODE.
static NodeId find_step(const LoopView *view, const Node *phi) {
    const Node *next = graph_input(view->graph, phi, 1);
    if ((phi->type != VALUE_INT && phi->type != VALUE_LONG) || (next->op != OP_ADD && next->op != OP_SUBTRACT)) {
        return NO_NODE;
    }
    for (uint32_t side = 0; side < (next->op == OP_ADD ? 2 : 1); side++) {
        if (graph_input(view->graph, next, side) == phi && loop_is_invariant(view, next->inputs[1 - side])) {
            return next->inputs[1 - side];
        }
    }
    return NO_NODE;
}

static bool all_phis_step(const LoopView *view) {
    for (const Node *phi = block_first_phi(view->graph, view->header); phi != NULL; phi = node_next(view->graph, phi)) {
        if (find_step(view, phi) == NO_NODE) {
            return false;
        }
    }
    return true;
}

// A LONG.
static NodeId count_trips(Graph *graph, const Counter *counter) {
    NodeId distance = value_binary(graph, OP_SUBTRACT, counter->bound, counter->first);
    NodeId trips = fold_division(graph, OP_DIVIDE, value_with_constant(graph, OP_ADD, distance, counter->stride),
                                 counter->stride, false);
    return value_select(graph, counter_admits(counter, counter->first), trips, value_long(graph, 0));
}

// The loop now starts with its last values and leaves at once. Simplification takes the rest away.
static void skip_to_end(const LoopView *view, const Counter *counter) {
    Graph *graph = view->graph;
    loop_add_guard(view, counter_cannot_wrap(graph, counter), TRAP_LOOP_GUESS);
    NodeId trips = count_trips(graph, counter);
    for (Node *phi = block_first_phi(graph, view->header); phi != NULL; phi = node_next(graph, phi)) {
        NodeId total = value_binary(graph, OP_MULTIPLY, find_step(view, phi), value_convert(graph, trips, phi->type));
        phi->inputs[0] = value_binary(graph, graph_input(graph, phi, 1)->op, phi->inputs[0], total);
    }
    bool leaves_if_true = !loop_contains(view->loop, counter->test->block->successors[0]);
    node_set_comparison(counter->test, (Comparison){TEST_EQUAL, value_int(graph, leaves_if_true), value_int(graph, 1)});
}

bool remove_idle_loops(Graph *graph) {
    graph_clear_marks(graph);
    bool changed = false;
    for (uint32_t i = 0; i < graph->loop_count; i++) {
        LoopView view = loop_view(graph, graph->loops[i]);
        Counter counter;
        if (!view.loop->has_inner_loop && view.header->predecessor_count == 2 && all_phis_step(&view) &&
            loop_may_guard(&view, TRAP_LOOP_GUESS) && loop_find_counter(&view, &counter) &&
            only_counts(&view, &counter)) {
            skip_to_end(&view, &counter);
            changed = true;
        }
    }
    return changed;
}
