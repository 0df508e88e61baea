#include "base/counters.h"
#include "base/flags.h"
#include "gc/marking.h"
#include "gc/marking_cycle.h"
#include "gc/pause.h"
#include "gc/refinement.h"
#include "gc/region.h"
#include "gc/satb.h"
#include "gc/test_heap.h"
#include "thread/safepoint.h"

static int create_heap(void **state) {
    flags.parallel_gc_threads = 3;
    flags.young_size = 3 * MIB;
    test_heap_create(48 * MIB);
    *state = thread_current();
    return 0;
}

// Once marking has read the roots, moves the only reference to a node from the heap into a root.
static bool hidden_node_is_marked(Thread *self, bool has_barrier) {
    HANDLE_SCOPE(self);
    Handle holder = handle_new(self, test_node(self, 1));
    test_weak_slot = test_node(self, 2);
    node_set_link(self, handle_get(holder), 0, test_weak_slot);
    heap_collect(self);

    safepoint_begin(self);
    marking_begin();
    satb_set_active(has_barrier);
    handle_new(self, node_link(handle_get(holder), 0));
    node_set_link(self, handle_get(holder), 0, REF_NULL);
    satb_flush(self);
    satb_drain(marking_visitor());
    satb_set_active(false);
    marking_finish();
    safepoint_end(self);
    region_of(handle_get(holder))->scrub_top = region_of(handle_get(holder))->top;
    assert_int_equal(test_verification_fails(self), !has_barrier);
    region_of(handle_get(holder))->scrub_top = REF_NULL;
    marking_reset();
    return test_weak_slot != REF_NULL;
}

static void the_verifier_sees_marking_lose_an_object_only_without_the_pre_barrier(void **state) {
    assert_false(hidden_node_is_marked(*state, false));
    assert_true(hidden_node_is_marked(*state, true));
    heap_collect(*state);
}

// As compiled code does with a constant, once marking has read the roots.
static void marking_keeps_what_a_thread_has_since_taken_from_a_weak_root(void **state) {
    Thread *self = *state;
    {
        HANDLE_SCOPE(self);
        test_weak_slot = handle_get(handle_new(self, test_node(self, 1)));
        heap_collect(self);
    }
    HANDLE_SCOPE(self);
    pause_begin(self);
    marking_cycle_start(0);
    pause_end(self);
    Handle taken = handle_new(self, test_weak_slot);
    while (marking_cycle_step(self)) {
    }
    assert_int_equal(test_weak_slot, handle_get(taken));
    assert_int_equal(node_id(handle_get(taken)), 1);
}

static void a_search_of_a_summary_ignores_what_follows_the_last_region(void **state) {
    (void)state;
    uint8_t *summary = regions_new_table(1);
    uint32_t last = region_limit - 1;
    summary[last + 1] = 1;
    assert_int_equal(regions_find_in(summary, UINT8_MAX, last), NO_REGION);
    summary[last] = 1;
    assert_int_equal(regions_find_in(summary, UINT8_MAX, last), last);
}

static void the_verifier_reports_a_card_that_a_remembered_set_lacks(void **state) {
    Thread *self = *state;
    HANDLE_SCOPE(self);
    Handle holder = handle_new(self, test_references(self, REGION_WORDS * 3 / 2));
    Ref node = test_node(self, 1);
    array_store_ref(self, handle_get(holder), 0, node);
    heap_collect(self);
    uint32_t tracked = region_index(array_load_ref(handle_get(holder), 0));
    region_change_traits(tracked, TRAIT_TRACKED, 0);
    assert_true(test_verification_fails(self));
    RememberedCards found = {0};
    refinement_rebuild_region(region_index(handle_get(holder)), &found);
    remembered_sets_add(&found);
    assert_false(test_verification_fails(self));
    remembered_set_drop(tracked);
}

static void a_graph_stays_intact_under_marking_refinement_and_mixed_collections(void **state) {
    uint64_t cycles_before = counter_value(COUNTER_MARKING_CYCLES);
    flags.stress_marking = true;
    flags.verify_heap = true;
    assert_int_equal(test_churn(*state, 3, 120000), 0);
    assert_true(counter_value(COUNTER_MARKING_CYCLES) >= cycles_before + 2);
    assert_true(counter_value(COUNTER_MIXED_COLLECTIONS) >= 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_verifier_sees_marking_lose_an_object_only_without_the_pre_barrier),
        cmocka_unit_test(marking_keeps_what_a_thread_has_since_taken_from_a_weak_root),
        cmocka_unit_test(a_search_of_a_summary_ignores_what_follows_the_last_region),
        cmocka_unit_test(the_verifier_reports_a_card_that_a_remembered_set_lacks),
        cmocka_unit_test(a_graph_stays_intact_under_marking_refinement_and_mixed_collections),
    };
    return cmocka_run_group_tests(tests, create_heap, NULL);
}
