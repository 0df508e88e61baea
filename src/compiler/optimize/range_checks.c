// A test of something linear in a loop's counter against an invariant holds in every iteration if it
// holds in the first and the last. Those two are tested before the loop, if it runs at all.
#include "base/vector.h"
#include "compiler/graph/analysis.h"
#include "compiler/graph/folding.h"
#include "compiler/optimize/loop_view.h"
#include "compiler/optimize/passes.h"

// With fewer trips than this, the tests before the loop cost more than they save.
#define MIN_TRIP_COUNT 4.0F

typedef struct {
    LoopView view;
    Counter counter;
    NodeId last; // The counter's last value that passes its test.
    VECTOR(Comparison) conditions;
} Predicates;

static NodeId last_value(Graph *graph, const Counter *counter) {
    NodeId span = counter->stride > 0 ? value_binary(graph, OP_SUBTRACT, counter->bound, counter->first)
                                      : value_binary(graph, OP_SUBTRACT, counter->first, counter->bound);
    NodeId excess = fold_division(graph, OP_REMAINDER, span, counter->stride, true);
    return value_binary(graph, counter->stride > 0 ? OP_SUBTRACT : OP_ADD, counter->bound, excess);
}

static void require(Predicates *predicates, Comparison condition) {
    VECTOR_PUSH(predicates->view.graph->arena, &predicates->conditions, condition);
}

// `test` has what varies on the left.
static bool require_at_both_ends(Predicates *predicates, Comparison test) {
    Graph *graph = predicates->view.graph;
    Linear linear;
    bool is_unsigned = test.condition == TEST_BELOW || test.condition == TEST_BELOW_EQUAL;
    bool is_ordering = test.condition >= TEST_LESS && test.condition <= TEST_LESS_EQUAL;
    if (!(is_ordering || (is_unsigned && graph_node(graph, test.right)->range.low >= 0)) ||
        !loop_is_invariant(&predicates->view, test.right) ||
        !loop_find_linear(&predicates->view, &predicates->counter, test.left, &linear) || linear.scale == 0) {
        return false;
    }
    NodeId ends[] = {predicates->counter.first, predicates->last};
    for (uint32_t i = 0; i < COUNT_OF(ends); i++) {
        NodeId value =
            value_binary(graph, OP_ADD, value_with_constant(graph, OP_MULTIPLY, ends[i], linear.scale), linear.offset);
        require(predicates, (Comparison){test.condition, value, value_convert(graph, test.right, VALUE_LONG)});
        if (!is_unsigned) {
            require(predicates, (Comparison){TEST_EQUAL, value,
                                             value_convert(graph, value_convert(graph, value, VALUE_INT), VALUE_LONG)});
        }
    }
    return true;
}

static void collect_from(Predicates *predicates, Node *first) {
    Graph *graph = predicates->view.graph;
    for (Node *node = first; node != NULL; node = node_next(graph, node)) {
        if (node->op != OP_GUARD || graph_input(graph, node, 0)->type != VALUE_INT) {
            continue;
        }
        Comparison test = node_comparison(node);
        if (require_at_both_ends(predicates, test) ||
            require_at_both_ends(predicates,
                                 (Comparison){test_condition_mirror(test.condition), test.right, test.left})) {
            block_remove(graph, node);
        }
    }
}

static void append_guard(Graph *graph, Block *block, Comparison condition, NodeId state) {
    Node *guard = graph_add_test(graph, OP_GUARD, condition);
    guard->test.reason = TRAP_LOOP_LIMIT;
    guard->state = state;
    block_append(graph, block, guard);
}

static void insert_guards(Predicates *predicates) {
    Graph *graph = predicates->view.graph;
    NodeId state = loop_entry_state(&predicates->view);
    Block *before = loop_preheader(&predicates->view);
    Block *after = block_split_before(graph, block_last(graph, before));
    Block *sides[] = {graph_add_block(graph), graph_add_block(graph)};
    Node *enters = graph_add_test(graph, OP_IF, counter_admits(&predicates->counter, predicates->counter.first));
    enters->test.probability = 0.99F;
    // Only then does the test below say whether the loop runs.
    append_guard(graph, before, counter_cannot_wrap(graph, &predicates->counter), state);
    block_append(graph, before, enters);
    for (uint32_t i = 0; i < predicates->conditions.count; i++) {
        append_guard(graph, sides[0], predicates->conditions.items[i], state);
    }
    for (uint32_t i = 0; i < COUNT_OF(sides); i++) {
        graph_connect(graph, before, sides[i]);
        block_append_goto(graph, sides[i], after);
    }
}

static bool hoist_from_loop(Graph *graph, const Loop *loop) {
    Predicates predicates = {.view = loop_view(graph, loop)};
    const LoopView *view = &predicates.view;
    Counter counter;
    if (loop->header->frequency < MIN_TRIP_COUNT * loop_preheader(view)->frequency ||
        !loop_may_guard(view, TRAP_LOOP_LIMIT) || !loop_find_counter(view, &counter)) {
        return false;
    }
    predicates.counter = counter;
    predicates.last = last_value(graph, &predicates.counter);
    const Node *test = predicates.counter.test;
    collect_from(&predicates, node_next(graph, test));
    for (uint32_t i = test->block->index + 1; i < loop->end; i++) {
        if (loop_always_runs(view, graph->order[i])) {
            collect_from(&predicates, block_first(graph, graph->order[i]));
        }
    }
    if (predicates.conditions.count == 0) {
        return false;
    }
    insert_guards(&predicates);
    return true;
}

// Outer loops go first, so that none has new blocks in it when its turn comes.
bool hoist_range_checks(Graph *graph) {
    graph_clear_marks(graph);
    bool changed = false;
    for (uint32_t i = 0; i < graph->loop_count && !graph->is_cautious; i++) {
        changed |= hoist_from_loop(graph, graph->loops[i]);
    }
    if (changed) {
        graph_analyze(graph);
    }
    return changed;
}
