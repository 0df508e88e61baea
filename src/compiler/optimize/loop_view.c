#include "compiler/optimize/loop_view.h"

#include "compiler/optimize/substitution.h"
#include "runtime/profile.h"

// These keep all that is computed from a counter far from the ends of a LONG.
enum { MAX_STRIDE = 1 << 16, MAX_SCALE = 1 << 16, MAX_LINEAR_DEPTH = 6 };

bool loop_is_invariant(const LoopView *view, NodeId value) {
    Node *node = graph_node(view->graph, value);
    if (node->block != NULL) {
        return !loop_contains(view->loop, node->block);
    }
    uint32_t variant = 2 * view->header->index;
    if ((node->mark & ~1U) != variant) {
        bool is_invariant = true;
        for (uint32_t i = 0; i < node->input_count && is_invariant; i++) {
            is_invariant = loop_is_invariant(view, node->inputs[i]);
        }
        node->mark = variant + is_invariant;
    }
    return node->mark != variant;
}

bool loop_always_runs(const LoopView *view, const Block *block) {
    for (uint32_t i = 1; i < view->header->predecessor_count; i++) {
        if (!block_dominates(block, view->header->predecessors[i])) {
            return false;
        }
    }
    return true;
}

bool loop_is_left_by(const LoopView *view, const Node *node) {
    return node->op == OP_IF && loop_contains(view->loop, node->block->successors[0]) !=
                                    loop_contains(view->loop, node->block->successors[1]);
}

Comparison loop_stays(const LoopView *view, const Node *test) {
    bool leaves_if_true = test->op == OP_IF && !loop_contains(view->loop, test->block->successors[0]);
    return leaves_if_true ? comparison_negate(node_comparison(test)) : node_comparison(test);
}

bool loop_may_guard(const LoopView *view, TrapReason reason) {
    if (view->graph->is_cautious || view->header->header_state == NO_NODE ||
        view->graph->node_count > GRAPH_NODE_BUDGET) {
        return false;
    }
    const StateShape *shape = &graph_node(view->graph, view->header->header_state)->shape;
    return (profile_failures(shape->method, shape->bci) >> reason & 1) == 0;
}

NodeId loop_entry_state(const LoopView *view) {
    SCOPED_SUBSTITUTION(entry, view);
    for (const Node *phi = block_first_phi(view->graph, view->header); phi != NULL; phi = node_next(view->graph, phi)) {
        substitution_set(&entry, graph_id(view->graph, phi), phi->inputs[0]);
    }
    return substitution_apply(&entry, view->header->header_state);
}

void loop_add_guard(const LoopView *view, Comparison comparison, TrapReason reason) {
    Node *guard = graph_add_guard(view->graph, comparison, reason, loop_entry_state(view));
    block_insert_before(view->graph, block_last(view->graph, loop_preheader(view)), guard);
}

// Splits a value into what a small constant is added to, and that constant.
static Node *without_constant(const Graph *graph, NodeId value, int32_t *constant) {
    Node *node = graph_node(graph, value);
    const Node *term = node->op == OP_ADD ? graph_input(graph, node, 1) : NULL;
    bool has_one = term != NULL && term->op == OP_CONSTANT && term->bits >= -MAX_STRIDE && term->bits <= MAX_STRIDE;
    *constant = has_one ? (int32_t)term->bits : 0;
    return has_one ? graph_input(graph, node, 0) : node;
}

int32_t loop_stride_of(const LoopView *view, const Node *phi) {
    int32_t stride = 0;
    if (phi->op != OP_PHI || phi->block != view->header || phi->type != VALUE_INT ||
        without_constant(view->graph, phi->inputs[1], &stride) != phi) {
        return 0;
    }
    for (uint32_t i = 2; i < phi->input_count; i++) {
        stride = phi->inputs[i] == phi->inputs[1] ? stride : 0;
    }
    return stride;
}

// `goes_on` has the counter on the left.
static bool match_counter(const LoopView *view, Comparison goes_on, Counter *counter) {
    Graph *graph = view->graph;
    counter->phi = without_constant(graph, goes_on.left, &counter->test_offset);
    counter->stride = loop_stride_of(view, counter->phi);
    bool rises = goes_on.condition == TEST_LESS || goes_on.condition == TEST_LESS_EQUAL;
    bool falls = goes_on.condition == TEST_GREATER || goes_on.condition == TEST_GREATER_EQUAL;
    // An offset against the stride could wrap at the first value and end the loop early.
    bool may_wrap_at_start =
        (counter->stride > 0 && (int64_t)counter->phi->range.low + counter->test_offset < INT32_MIN) ||
        (counter->stride < 0 && (int64_t)counter->phi->range.high + counter->test_offset > INT32_MAX);
    if (may_wrap_at_start || !((rises && counter->stride > 0) || (falls && counter->stride < 0)) ||
        !loop_is_invariant(view, goes_on.right)) {
        return false;
    }
    int32_t exclusion = (goes_on.condition == TEST_GREATER) - (goes_on.condition == TEST_LESS);
    counter->first = value_convert(graph, counter->phi->inputs[0], VALUE_LONG);
    counter->goes_on = goes_on;
    counter->slack = exclusion - counter->test_offset;
    counter->bound =
        value_with_constant(graph, OP_ADD, value_convert(graph, goes_on.right, VALUE_LONG), counter->slack);
    return true;
}

Node *loop_first_test(const LoopView *view) {
    Node *node = block_first(view->graph, view->header);
    while (node_has(node, OPERATION_READS)) {
        node = node_next(view->graph, node);
    }
    return node;
}

bool loop_can_be_ended_by(const LoopView *view, const Node *node) {
    return node->op == OP_GUARD ? node->test.reason == TRAP_NEVER_RUN : loop_is_left_by(view, node);
}

bool loop_test_goes_on(const LoopView *view, const Node *test, Comparison *goes_on) {
    if (!loop_can_be_ended_by(view, test) || graph_input(view->graph, test, 0)->type != VALUE_INT) {
        return false;
    }
    *goes_on = loop_stays(view, test);
    return true;
}

static bool match_test(const LoopView *view, Node *test, Counter *counter) {
    Comparison goes_on;
    if (!loop_test_goes_on(view, test, &goes_on)) {
        return false;
    }
    counter->test = test;
    return match_counter(view, goes_on, counter) ||
           match_counter(view, (Comparison){test_condition_mirror(goes_on.condition), goes_on.right, goes_on.left},
                         counter);
}

bool loop_find_counter(const LoopView *view, Counter *counter) {
    const Graph *graph = view->graph;
    for (uint32_t i = view->header->index; i < view->loop->end; i++) {
        const Block *block = graph->order[i];
        if (block->loop != view->loop || !loop_always_runs(view, block)) {
            continue;
        }
        for (Node *node = block_first(graph, block); node != NULL; node = node_next(graph, node)) {
            if (match_test(view, node, counter)) {
                return true;
            }
        }
    }
    return false;
}

static bool find_linear(const LoopView *view, const Counter *counter, NodeId value, Linear *linear, uint32_t depth) {
    Graph *graph = view->graph;
    const Node *node = graph_node(graph, value);
    if (node == counter->phi || loop_is_invariant(view, value)) {
        *linear = node == counter->phi ? (Linear){1, value_long(graph, 0)}
                                       : (Linear){0, value_convert(graph, value, VALUE_LONG)};
        return true;
    }
    bool is_sum = node->op == OP_ADD || node->op == OP_SUBTRACT;
    bool is_product =
        (node->op == OP_MULTIPLY || node->op == OP_SHIFT_LEFT) && graph_input(graph, node, 1)->op == OP_CONSTANT;
    if ((!is_sum && !is_product) || depth == 0 || !find_linear(view, counter, node->inputs[0], linear, depth - 1)) {
        return false;
    }
    Linear right = {0};
    if (is_product) {
        int64_t factor = graph_input(graph, node, 1)->bits;
        factor = node->op == OP_SHIFT_LEFT ? (int64_t)1 << (factor & 31) : factor;
        *linear = (Linear){linear->scale * factor, value_with_constant(graph, OP_MULTIPLY, linear->offset, factor)};
    } else if (find_linear(view, counter, node->inputs[1], &right, depth - 1)) {
        linear->scale += node->op == OP_ADD ? right.scale : -right.scale;
        linear->offset = value_binary(graph, node->op, linear->offset, right.offset);
    } else {
        return false;
    }
    return linear->scale != 0 && linear->scale >= -MAX_SCALE && linear->scale <= MAX_SCALE;
}

bool loop_find_linear(const LoopView *view, const Counter *counter, NodeId value, Linear *linear) {
    return graph_node(view->graph, value)->type == VALUE_INT &&
           find_linear(view, counter, value, linear, MAX_LINEAR_DEPTH);
}

NodeId linear_at(Graph *graph, Linear linear, NodeId counter) {
    return value_binary(graph, OP_ADD, value_with_constant(graph, OP_MULTIPLY, counter, linear.scale), linear.offset);
}

// The value that fails the test is at most a stride beyond the bound. With an offset along the stride, the test of
// the first value could wrap too.
Comparison counter_cannot_wrap(Graph *graph, const Counter *counter) {
    bool rises = counter->stride > 0;
    int64_t ahead = rises ? MAX(counter->test_offset, 0) : MIN(counter->test_offset, 0);
    int64_t last_safe = (rises ? INT32_MAX : INT32_MIN) - ahead - counter->stride;
    NodeId furthest = counter->goes_on.right;
    int64_t safe_limit = last_safe - counter->slack;
    if (ahead != 0) {
        NodeId limit_at_first = value_add_saturating(graph, counter->phi->inputs[0], -counter->slack);
        furthest = value_binary(graph, rises ? OP_MAX : OP_MIN, furthest, limit_at_first);
        // A sum that has saturated must not pass.
        safe_limit = rises ? MIN(safe_limit, INT32_MAX - 1) : MAX(safe_limit, INT32_MIN + 1);
    }
    return (Comparison){rises ? TEST_LESS_EQUAL : TEST_GREATER_EQUAL, furthest,
                        value_int(graph, (int32_t)MIN(MAX(safe_limit, INT32_MIN), INT32_MAX))};
}

Comparison counter_admits(const Counter *counter, NodeId value) {
    return (Comparison){counter->stride > 0 ? TEST_LESS_EQUAL : TEST_GREATER_EQUAL, value, counter->bound};
}
