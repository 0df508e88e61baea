// A loop that counts by one until it *equals* its limit, as an iterator does, becomes one that stays below the limit.
// The other passes understand only those. A guard before the loop makes sure that the count starts on the right side.
#include "compiler/optimize/loop_view.h"
#include "compiler/optimize/passes.h"

static bool bound_test(const LoopView *view, Node *test) {
    Graph *graph = view->graph;
    Comparison goes_on;
    if (!loop_test_goes_on(view, test, &goes_on) || goes_on.condition != TEST_NOT_EQUAL) {
        return false;
    }
    bool is_inverted = test->test.condition != TEST_NOT_EQUAL;
    if (loop_is_invariant(view, goes_on.left)) {
        goes_on = (Comparison){TEST_NOT_EQUAL, goes_on.right, goes_on.left};
    }
    const Node *phi = graph_node(graph, goes_on.left);
    int32_t stride = loop_stride_of(view, phi);
    if ((stride != 1 && stride != -1) || !loop_is_invariant(view, goes_on.right)) {
        return false;
    }
    Comparison starts_before = {stride > 0 ? TEST_LESS_EQUAL : TEST_GREATER_EQUAL, phi->inputs[0], goes_on.right};
    loop_add_guard(view, starts_before, TRAP_LOOP_GUESS);
    goes_on.condition = stride > 0 ? TEST_LESS : TEST_GREATER;
    node_set_comparison(test, is_inverted ? comparison_negate(goes_on) : goes_on);
    return true;
}

static bool bound_loop(const LoopView *view) {
    return loop_may_guard(view, TRAP_LOOP_GUESS) && bound_test(view, loop_first_test(view));
}

bool bound_counters(Graph *graph) {
    graph_clear_marks(graph);
    bool changed = false;
    for (uint32_t i = 0; i < graph->loop_count; i++) {
        LoopView view = loop_view(graph, graph->loops[i]);
        changed |= bound_loop(&view);
    }
    return changed;
}
