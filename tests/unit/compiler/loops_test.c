#include "compiler/optimize/passes.h"
#include "sketch.h"

static NodeId counter_of(const Sketch *sketch, const SketchLoop *loop) {
    return graph_id(&sketch->graph, loop->counter);
}

static void nested_loops_are_contiguous_and_multiply_frequencies(void **state) {
    Sketch *sketch = *state;
    Graph *graph = &sketch->graph;
    NodeId limit = sketch_parameter(sketch, VALUE_INT);
    SketchLoop outer = sketch_begin_loop(sketch, value_int(graph, 0), limit);
    SketchLoop inner = sketch_begin_loop(sketch, value_int(graph, 0), limit);
    sketch_end_loop(sketch, &inner);
    sketch_end_loop(sketch, &outer);
    sketch_return(sketch, NO_NODE);
    assert_int_equal(graph->loop_count, 2);
    assert_ptr_equal(inner.header->loop->parent, outer.header->loop);
    assert_true(loop_contains(outer.header->loop, inner.exit) && !loop_contains(outer.header->loop, outer.exit));
    assert_in_range((uint64_t)inner.header->frequency, 9800, 10000);
}

static void an_index_below_the_length_needs_no_check(void **state) {
    Sketch *sketch = *state;
    Graph *graph = &sketch->graph;
    NodeId length = sketch_length(sketch, sketch_parameter(sketch, VALUE_REF));
    SketchLoop loop = sketch_begin_loop(sketch, value_int(graph, 0), length);
    sketch_guard(sketch, (Comparison){TEST_BELOW, counter_of(sketch, &loop), length});
    sketch_end_loop(sketch, &loop);
    sketch_return(sketch, NO_NODE);
    sketch_run(sketch, simplify);
    assert_int_equal(loop.counter->range.low, 0);
    sketch_run(sketch, simplify);
    assert_int_equal(sketch_count(sketch, OP_GUARD, 0), 0);
}

static void a_linear_index_is_checked_before_the_loop(void **state) {
    Sketch *sketch = *state;
    Graph *graph = &sketch->graph;
    NodeId limit = sketch_parameter(sketch, VALUE_INT);
    NodeId length = sketch_length(sketch, sketch_parameter(sketch, VALUE_REF));
    SketchLoop loop = sketch_begin_loop(sketch, value_int(graph, 0), limit);
    NodeId counter = counter_of(sketch, &loop);
    sketch_guard(sketch,
                 (Comparison){TEST_BELOW,
                              value_binary(graph, OP_ADD, value_with_constant(graph, OP_MULTIPLY, counter, 3), limit),
                              length});
    const Node *not_linear =
        sketch_guard(sketch, (Comparison){TEST_BELOW, value_binary(graph, OP_MULTIPLY, counter, counter), length});
    sketch_end_loop(sketch, &loop);
    sketch_return(sketch, NO_NODE);
    assert_true(sketch_run(sketch, hoist_range_checks));
    assert_int_equal(sketch_count(sketch, OP_GUARD, 1), 1);
    assert_int_equal(block_loop_depth(not_linear->block), 1);
    assert_true(sketch_count(sketch, OP_GUARD, 0) > 2);
}

static void a_load_leaves_the_loop_with_its_guard_unless_it_is_written(void **state) {
    Sketch *sketch = *state;
    Graph *graph = &sketch->graph;
    NodeId object = sketch_parameter(sketch, VALUE_REF);
    NodeId other = sketch_parameter(sketch, VALUE_REF);
    SketchLoop loop = sketch_begin_loop(sketch, value_int(graph, 0), sketch_parameter(sketch, VALUE_INT));
    const Node *guard = sketch_guard(sketch, (Comparison){TEST_NOT_EQUAL, object, value_null(graph)});
    const Node *steady = sketch_field(sketch, object, 0, NO_NODE);
    const Node *written = sketch_field(sketch, object, 1, NO_NODE);
    sketch_field(sketch, other, 1, counter_of(sketch, &loop));
    sketch_end_loop(sketch, &loop);
    sketch_return(sketch, NO_NODE);
    assert_true(sketch_run(sketch, hoist_invariants));
    assert_true(guard->block == graph->entry && guard->test.reason == TRAP_LOOP_HOISTING);
    assert_int_equal(graph_node(graph, guard->state)->inputs[1], value_int(graph, 0));
    assert_ptr_equal(steady->block, graph->entry);
    assert_int_equal(block_loop_depth(written->block), 1);
}

static void a_field_that_the_loop_itself_writes_is_loaded_once(void **state) {
    Sketch *sketch = *state;
    Graph *graph = &sketch->graph;
    NodeId object = sketch_parameter(sketch, VALUE_REF);
    SketchLoop loop = sketch_begin_loop(sketch, value_int(graph, 0), sketch_parameter(sketch, VALUE_INT));
    sketch_guard(sketch, (Comparison){TEST_NOT_EQUAL, object, value_null(graph)});
    NodeId old = graph_id(graph, sketch_field(sketch, object, 0, NO_NODE));
    NodeId sum = value_binary(graph, OP_ADD, old, counter_of(sketch, &loop));
    sketch_field(sketch, object, 0, sum);
    sketch_end_loop(sketch, &loop);
    sketch_return(sketch, NO_NODE);
    assert_true(sketch_run(sketch, hoist_invariants));
    const Node *phi = graph_node(graph, graph_resolve(graph, old));
    assert_true(phi->op == OP_PHI && phi->block == loop.header && phi->inputs[1] == sum);
    assert_int_equal(sketch_count(sketch, OP_LOAD, 0), 1);
    assert_int_equal(sketch_count(sketch, OP_LOAD, 1), 0);
    assert_int_equal(sketch_count(sketch, OP_STORE, 1), 1);
}

static void a_load_stays_below_the_branch_that_protects_it(void **state) {
    Sketch *sketch = *state;
    Graph *graph = &sketch->graph;
    NodeId object = sketch_parameter(sketch, VALUE_REF);
    SketchLoop loop = sketch_begin_loop(sketch, value_int(graph, 0), sketch_parameter(sketch, VALUE_INT));
    Block *is_null = sketch_branch(sketch, (Comparison){TEST_NOT_EQUAL, object, value_null(graph)}, 0.9F);
    sketch_field(sketch, object, 0, NO_NODE);
    sketch_join(sketch, is_null);
    sketch_end_loop(sketch, &loop);
    sketch_return(sketch, NO_NODE);
    assert_false(sketch_run(sketch, hoist_invariants));
}

static void a_constant_joins_the_address_only_if_the_rest_is_not_negative(void **state) {
    Sketch *sketch = *state;
    Graph *graph = &sketch->graph;
    NodeId array = sketch_parameter(sketch, VALUE_REF);
    NodeId any = sketch_parameter(sketch, VALUE_INT);
    const Node *kept = sketch_element(sketch, array, value_with_constant(graph, OP_ADD, any, 2), NO_NODE);
    const Node *folded =
        sketch_element(sketch, array, value_with_constant(graph, OP_ADD, sketch_length(sketch, array), -1), NO_NODE);
    sketch_return(sketch, NO_NODE);
    sketch_run(sketch, fold_addresses);
    assert_int_equal(kept->access.offset, ARRAY_ELEMENTS_OFFSET);
    assert_int_equal(folded->access.offset, ARRAY_ELEMENTS_OFFSET - 4);
}

static void a_masked_index_is_checked_once_for_all_that_the_mask_allows(void **state) {
    Sketch *sketch = *state;
    Graph *graph = &sketch->graph;
    NodeId array = sketch_parameter(sketch, VALUE_REF);
    NodeId length = sketch_length(sketch, array);
    SketchLoop loop = sketch_begin_loop(sketch, value_int(graph, 0), sketch_parameter(sketch, VALUE_INT));
    NodeId any = graph_id(graph, sketch_field(sketch, array, 0, NO_NODE));
    sketch_guard(sketch, (Comparison){TEST_BELOW, value_with_constant(graph, OP_AND, any, UINT8_MAX), length});
    sketch_end_loop(sketch, &loop);
    sketch_return(sketch, NO_NODE);

    assert_true(sketch_run(sketch, hoist_range_checks));
    const Node *guard = graph_node(graph, block_last(graph, graph->entry)->previous);
    assert_int_equal(sketch_count(sketch, OP_GUARD, 1), 0);
    assert_true(guard->test.reason == TRAP_LOOP_GUESS && guard->inputs[0] == value_int(graph, UINT8_MAX));
}

static void a_count_until_equal_stays_below_its_limit(void **state) {
    Sketch *sketch = *state;
    Graph *graph = &sketch->graph;
    NodeId limit = sketch_parameter(sketch, VALUE_INT);
    SketchLoop loop = sketch_begin_loop(sketch, value_int(graph, 0), limit);
    Node *test = block_last(graph, loop.header);
    test->test.condition = TEST_NOT_EQUAL;
    sketch_end_loop(sketch, &loop);
    sketch_return(sketch, NO_NODE);

    assert_true(sketch_run(sketch, bound_counters));
    assert_int_equal(test->test.condition, TEST_LESS);
    const Node *guard = graph_node(graph, block_last(graph, graph->entry)->previous);
    assert_true(guard->test.condition == TEST_LESS_EQUAL && guard->inputs[1] == limit);
}

static void a_loop_that_only_counts_is_removed(void **state) {
    Sketch *sketch = *state;
    Graph *graph = &sketch->graph;
    SketchLoop loop = sketch_begin_loop(sketch, value_int(graph, 0), sketch_parameter(sketch, VALUE_INT));
    sketch_end_loop(sketch, &loop);
    sketch_return(sketch, NO_NODE);

    assert_true(sketch_run(sketch, remove_idle_loops));
    sketch_run(sketch, simplify);
    assert_int_equal(graph->loop_count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(nested_loops_are_contiguous_and_multiply_frequencies),
        SKETCH_TEST(an_index_below_the_length_needs_no_check),
        SKETCH_TEST(a_linear_index_is_checked_before_the_loop),
        SKETCH_TEST(a_load_leaves_the_loop_with_its_guard_unless_it_is_written),
        SKETCH_TEST(a_field_that_the_loop_itself_writes_is_loaded_once),
        SKETCH_TEST(a_load_stays_below_the_branch_that_protects_it),
        SKETCH_TEST(a_constant_joins_the_address_only_if_the_rest_is_not_negative),
        SKETCH_TEST(a_masked_index_is_checked_once_for_all_that_the_mask_allows),
        SKETCH_TEST(a_count_until_equal_stays_below_its_limit),
        SKETCH_TEST(a_loop_that_only_counts_is_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
