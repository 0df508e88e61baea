// A loop that counts in a long, as most such loops could in an int, gets an int counter: the other passes understand
// only those. Guards before the loop make sure that both ends of the count fit.
#include "compiler/optimize/loop_view.h"
#include "compiler/optimize/passes.h"

enum { MAX_STRIDE = 1 << 10, GREATEST_END = INT32_MAX - (2 * MAX_STRIDE) };

// 0 unless the node is a LONG phi of the header, to which every iteration adds the same small constant.
static int32_t long_stride_of(const LoopView *view, const Node *phi) {
    const Graph *graph = view->graph;
    if (phi->op != OP_PHI || phi->block != view->header || phi->type != VALUE_LONG) {
        return 0;
    }
    for (uint32_t i = 2; i < phi->input_count; i++) {
        if (phi->inputs[i] != phi->inputs[1]) {
            return 0;
        }
    }
    const Node *next = graph_input(graph, phi, 1);
    if (next->op != OP_ADD || graph_input(graph, next, 0) != phi || graph_input(graph, next, 1)->op != OP_CONSTANT) {
        return 0;
    }
    int64_t stride = graph_input(graph, next, 1)->bits;
    return stride >= -MAX_STRIDE && stride <= MAX_STRIDE ? (int32_t)stride : 0;
}

// Holds if the LONG is further than any stride from both ends of an INT's range.
static Comparison fits_int(Graph *graph, NodeId value) {
    return (Comparison){TEST_BELOW_EQUAL, value_with_constant(graph, OP_ADD, value, GREATEST_END),
                        value_long(graph, 2 * (int64_t)GREATEST_END)};
}

static bool cannot_fit(Graph *graph, NodeId value) {
    const Node *node = graph_node(graph, value);
    return node->op == OP_CONSTANT && (node->bits < -GREATEST_END || node->bits > GREATEST_END);
}

static NodeId add_int_phi(const LoopView *view, const Node *phi, int32_t stride) {
    Graph *graph = view->graph;
    Node *narrow = graph_add(graph, OP_PHI, VALUE_INT, phi->input_count);
    block_add_phi(graph, view->header, narrow);
    narrow->inputs[0] = value_convert(graph, phi->inputs[0], VALUE_INT);
    for (uint32_t i = 1; i < phi->input_count; i++) {
        narrow->inputs[i] = value_with_constant(graph, OP_ADD, graph_id(graph, narrow), stride);
    }
    return graph_id(graph, narrow);
}

typedef struct {
    Node *phi; // NULL if the loop stays as it is.
    NodeId narrow;
} Narrowing;

// Each value of the counter is its first, or a stride beyond one that passed the test.
static Narrowing narrow_counter(const LoopView *view) {
    Graph *graph = view->graph;
    Node *test = loop_first_test(view);
    if (!loop_can_be_ended_by(view, test) || !loop_may_guard(view, TRAP_LOOP_LIMIT)) {
        return (Narrowing){0};
    }
    Comparison goes_on = loop_stays(view, test);
    bool is_inverted = goes_on.condition != test->test.condition;
    if (goes_on.condition < TEST_LESS || goes_on.condition > TEST_LESS_EQUAL) {
        return (Narrowing){0};
    }
    if (loop_is_invariant(view, goes_on.left)) {
        goes_on = (Comparison){test_condition_mirror(goes_on.condition), goes_on.right, goes_on.left};
    }
    Node *phi = graph_node(graph, goes_on.left);
    int32_t stride = long_stride_of(view, phi);
    bool must_rise = goes_on.condition == TEST_LESS || goes_on.condition == TEST_LESS_EQUAL;
    if (stride == 0 || (stride > 0) != must_rise || !loop_is_invariant(view, goes_on.right) ||
        cannot_fit(graph, phi->inputs[0]) || cannot_fit(graph, goes_on.right)) {
        return (Narrowing){0};
    }
    loop_add_guard(view, fits_int(graph, phi->inputs[0]), TRAP_LOOP_LIMIT);
    loop_add_guard(view, fits_int(graph, goes_on.right), TRAP_LOOP_LIMIT);
    goes_on.left = add_int_phi(view, phi, stride);
    goes_on.right = value_convert(graph, goes_on.right, VALUE_INT);
    node_set_comparison(test, is_inverted ? comparison_negate(goes_on) : goes_on);
    return (Narrowing){phi, goes_on.left};
}

bool narrow_long_counters(Graph *graph) {
    graph_clear_marks(graph);
    Narrowing *narrowings = ARENA_NEW(graph->arena, Narrowing, graph->loop_count);
    for (uint32_t i = 0; i < graph->loop_count; i++) {
        LoopView view = loop_view(graph, graph->loops[i]);
        narrowings[i] = narrow_counter(&view);
    }
    // Only now, since a view expects no REPLACED inputs.
    bool changed = false;
    for (uint32_t i = 0; i < graph->loop_count; i++) {
        if (narrowings[i].phi != NULL) {
            graph_replace(graph, narrowings[i].phi, value_convert(graph, narrowings[i].narrow, VALUE_LONG));
            changed = true;
        }
    }
    return changed;
}
