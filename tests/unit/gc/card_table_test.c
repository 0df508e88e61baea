#include "base/counters.h"
#include "base/flags.h"
#include "gc/test_heap.h"

static int create_heap(void **state) {
    flags.use_parallel = true;
    flags.parallel_gc_threads = 2;
    flags.verify_heap = true;
    test_heap_create(20 * MIB);
    *state = thread_current();
    return 0;
}

static void stress_moves_old_objects_and_poisons_their_places(void **state) {
    Thread *self = *state;
    HANDLE_SCOPE(self);
    Handle node = handle_new(self, test_node(self, 1));
    heap_collect(self);
    Ref place = handle_get(node);
    flags.stress_gc_interval = 1;
    for (int i = 0; i < 100 && handle_get(node) == place; i++) {
        test_node(self, 0);
    }
    flags.stress_gc_interval = 0;
    assert_int_equal(node_id(handle_get(node)), 1);
    assert_int_not_equal(node_id(place), 1);
}

static void a_graph_stays_intact_in_a_tight_heap(void **state) {
    uint64_t full_before = counter_value(COUNTER_FULL_COLLECTIONS);
    assert_int_equal(test_churn(*state, 3, 100000), 0);
    assert_true(counter_value(COUNTER_FULL_COLLECTIONS) > full_before);
    assert_int_equal(counter_value(COUNTER_MARKING_CYCLES), 0);
}

static void evacuation_fails_in_place_when_survivors_do_not_fit(void **state) {
    Thread *self = *state;
    HANDLE_SCOPE(self);
    heap_collect(self);
    handle_new(self, test_bytes(self, 13 << 20));
    for (int i = 0; i < 8; i++) {
        test_collect_young(self);
    }
    uint64_t failures_before = counter_value(COUNTER_EVACUATION_FAILURES);
    Handle list = handle_new(self, REF_NULL);
    const uint32_t count = 5 * MIB / NODE_SIZE;
    for (uint32_t id = 1; id <= count; id++) {
        Ref node = test_node(self, id);
        node_set_link(self, node, id % 2, handle_get(list));
        handle_set(list, node);
    }
    assert_true(counter_value(COUNTER_EVACUATION_FAILURES) > failures_before);
    Ref node = handle_get(list);
    for (uint32_t id = count; id > 0; id--) {
        assert_int_equal(node_id(node), id);
        node = node_link(node, id % 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stress_moves_old_objects_and_poisons_their_places),
        cmocka_unit_test(a_graph_stays_intact_in_a_tight_heap),
        cmocka_unit_test(evacuation_fails_in_place_when_survivors_do_not_fit),
    };
    return cmocka_run_group_tests(tests, create_heap, NULL);
}
