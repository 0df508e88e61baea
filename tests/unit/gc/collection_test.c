#include "base/counters.h"
#include "base/flags.h"
#include "gc/card_table.h"
#include "gc/pinning.h"
#include "gc/references.h"
#include "gc/region.h"
#include "gc/statistics.h"
#include "gc/test_heap.h"
#include "thread/thread_list.h"

enum { HEAP_MIB = 32 };

static int create_heap(void **state) {
    flags.verify_heap = true;
    flags.young_size = 8 * MIB;
    flags.parallel_gc_threads = 4;
    test_heap_create(HEAP_MIB * MIB);
    *state = thread_current();
    return 0;
}

static int empty_heap(void **state) {
    references_take_pending();
    heap_collect(*state);
    return 0;
}

static void a_survivor_moves_keeps_its_lock_word_and_is_promoted(void **state) {
    Thread *self = *state;
    HANDLE_SCOPE(self);
    Handle node = handle_new(self, test_node(self, 7));
    object_header(handle_get(node))->lock_word = 0x12345679;
    for (int age = 0; age <= MAX_SURVIVOR_AGE; age++) {
        Ref before = handle_get(node);
        assert_true(heap_is_young(before));
        test_collect_young(self);
        assert_int_not_equal(handle_get(node), before);
    }
    assert_false(heap_is_young(handle_get(node)));
    assert_int_equal(node_id(handle_get(node)), 7);
    assert_int_equal(object_header(handle_get(node))->lock_word, 0x12345679);
}

static void a_card_keeps_a_young_object_alive_and_the_verifier_reports_its_absence(void **state) {
    Thread *self = *state;
    HANDLE_SCOPE(self);
    Handle holder = handle_new(self, test_node(self, 1));
    heap_collect(self);
    Ref young = test_node(self, 2);
    OBJECT_FIELD(Ref, handle_get(holder), NODE_LINKS) = young;
    assert_true(test_verification_fails(self));
    node_set_link(self, handle_get(holder), 0, young);
    assert_false(test_verification_fails(self));
    for (int i = 0; i < 6; i++) {
        test_collect_young(self);
        assert_int_equal(node_id(node_link(handle_get(holder), 0)), 2);
    }
}

static void the_verifier_reports_a_missing_summary(void **state) {
    Thread *self = *state;
    HANDLE_SCOPE(self);
    Handle holder = handle_new(self, test_node(self, 1));
    heap_collect(self);
    Ref young = test_node(self, 2);
    node_set_link(self, handle_get(holder), 0, young);
    uint8_t *summary = card_summary_of(&card_tables.active[card_of_object(handle_get(holder))]);
    *summary = 0;
    assert_true(test_verification_fails(self));
    *summary = 1;
    assert_false(test_verification_fails(self));
}

// Large arrays share the work out at once, and the gaps make every region wait for a lower one.
static void helpers_mark_and_compact_a_heap_with_gaps(void **state) {
    enum { COUNT = 400000 };
    Thread *self = *state;
    HANDLE_SCOPE(self);
    Handle table = handle_new(self, test_references(self, COUNT));
    for (int32_t i = 0; i < COUNT; i++) {
        Ref node = test_node(self, (uint32_t)i + 1);
        array_store_ref(self, handle_get(table), i, node);
    }
    for (int32_t i = 0; i < COUNT; i++) {
        Ref target = array_load_ref(handle_get(table), (int32_t)(((int64_t)i * 7919) % COUNT) | 1);
        node_set_link(self, array_load_ref(handle_get(table), i), 0, target);
    }
    for (int32_t step = 4096; step >= 2; step /= 2) {
        for (int32_t i = 0; i < COUNT; i += step) {
            array_store_ref(self, handle_get(table), i, REF_NULL);
        }
        heap_collect(self);
    }
    assert_int_equal(regions_used_words(REGION_OLD) * OBJECT_ALIGNMENT, COUNT / 2 * NODE_SIZE);
    for (int32_t i = 1; i < COUNT; i += 2) {
        Ref node = array_load_ref(handle_get(table), i);
        assert_true(node_id(node) == (uint32_t)i + 1 && node_is_intact(node));
    }
}

static void the_objects_of_two_threads_are_copied_to_different_lines(void **state) {
    Thread *self = *state;
    HANDLE_SCOPE(self);
    Handle own = handle_new(self, test_node(self, 1));
    Thread *other = thread_record_new();
    handle_stack_create(&other->handles);
    Handle others = handle_new(other, test_node(self, 2));
    thread_list_lock(self);
    thread_list_add(other);
    thread_list_unlock();
    test_collect_young(self);
    assert_int_not_equal(handle_get(own) / (64 / OBJECT_ALIGNMENT), handle_get(others) / (64 / OBJECT_ALIGNMENT));
    thread_list_lock(self);
    thread_list_remove(other);
    thread_list_unlock();
    handle_stack_destroy(&other->handles);
    thread_record_free(other);
}

static void a_pinned_object_stays_through_young_and_full_collections(void **state) {
    Thread *self = *state;
    HANDLE_SCOPE(self);
    test_bytes(self, 5000);
    Handle node = handle_new(self, test_node(self, 1));
    Ref child = test_node(self, 2);
    Ref place = handle_get(node);
    node_set_link(self, place, 0, child);
    heap_pin(self, place);
    test_collect_young(self);
    assert_int_equal(handle_get(node), place);
    heap_collect(self);
    assert_int_equal(handle_get(node), place);
    heap_unpin(self, place);
    heap_collect(self);
    assert_int_not_equal(handle_get(node), place);
    assert_true(node_is_intact(handle_get(node)));
}

static void young_collections_free_large_objects(void **state) {
    Thread *self = *state;
    HANDLE_SCOPE(self);
    Handle holder = handle_new(self, test_references(self, 1));
    heap_collect(self);
    uint64_t full_before = counter_value(COUNTER_FULL_COLLECTIONS);
    for (int32_t i = 0; i < 10 * HEAP_MIB; i++) {
        Ref large = i % 2 == 0 ? test_bytes(self, 2 << 20) : test_references(self, 200000 + i);
        array_store_ref(self, handle_get(holder), 0, large);
    }
    assert_int_equal(array_length(array_load_ref(handle_get(holder), 0)), 200000 + (10 * HEAP_MIB) - 1);
    assert_int_equal(counter_value(COUNTER_FULL_COLLECTIONS), full_before);
    assert_int_equal(counter_value(COUNTER_MARKING_CYCLES), 0);
}

static void live_data_can_fill_the_heap_and_is_intact_afterwards(void **state) {
    Thread *self = *state;
    HANDLE_SCOPE(self);
    Handle list = handle_new(self, REF_NULL);
    uint32_t count = 0;
    for (Ref node = test_node(self, 1); node != REF_NULL; node = test_node(self, count + 1)) {
        node_set_link(self, node, 0, handle_get(list));
        handle_set(list, node);
        count++;
    }
    assert_true((size_t)count * NODE_SIZE > (HEAP_MIB - 1) * MIB);
    for (Ref node = handle_get(list); node != REF_NULL; node = node_link(node, 0)) {
        assert_int_equal(node_id(node), count--);
    }
    assert_int_equal(count, 0);
    handle_set(list, REF_NULL);
    assert_int_not_equal(test_bytes(self, (HEAP_MIB - 1) << 20), REF_NULL);
}

static void the_last_resort_moves_large_objects_together(void **state) {
    Thread *self = *state;
    HANDLE_SCOPE(self);
    Handle all = handle_new(self, test_references(self, HEAP_MIB));
    for (int32_t i = 0; i < HEAP_MIB - 4; i++) {
        Ref large = test_bytes(self, 900000 + i);
        array_store_ref(self, handle_get(all), i, large);
    }
    for (int32_t i = 0; i < HEAP_MIB; i += 2) {
        array_store_ref(self, handle_get(all), i, REF_NULL);
    }
    assert_int_not_equal(test_bytes(self, (HEAP_MIB / 2) << 20), REF_NULL);
    for (int32_t i = 1; i < HEAP_MIB - 4; i += 2) {
        assert_int_equal(array_length(array_load_ref(handle_get(all), i)), 900000 + i);
    }
}

static void check_order_of_strengths(Thread *self, void (*collect)(Thread *self)) {
    HANDLE_SCOPE(self);
    Handle node = handle_new(self, test_node(self, 5));
    Handle weak = handle_new(self, test_reference(self, CLASS_WEAK_REFERENCE, node));
    Handle final = handle_new(self, test_reference(self, CLASS_FINAL_REFERENCE, node));
    Handle phantom = handle_new(self, test_reference(self, CLASS_PHANTOM_REFERENCE, node));
    test_weak_slot = handle_get(node);
    collect(self);
    assert_int_equal(test_referent(handle_get(weak)), handle_get(node));
    assert_false(references_are_pending());

    handle_set(node, REF_NULL);
    collect(self);
    assert_int_equal(test_referent(handle_get(weak)), REF_NULL);
    assert_int_equal(node_id(test_referent(handle_get(final))), 5);
    assert_int_equal(test_referent(handle_get(phantom)), test_referent(handle_get(final)));
    assert_int_equal(test_weak_slot, test_referent(handle_get(final)));
    assert_int_equal(references_take_pending(), handle_get(final));

    handle_set(final, REF_NULL);
    collect(self);
    assert_int_equal(test_referent(handle_get(phantom)), REF_NULL);
    assert_int_equal(test_weak_slot, REF_NULL);
    assert_int_equal(references_take_pending(), handle_get(phantom));
}

static void references_are_settled_in_order_of_strength(void **state) {
    check_order_of_strengths(*state, test_collect_young);
    check_order_of_strengths(*state, heap_collect);
}

static void a_soft_reference_is_cleared_only_when_memory_runs_out(void **state) {
    Thread *self = *state;
    HANDLE_SCOPE(self);
    Handle bytes = handle_new(self, test_bytes(self, (HEAP_MIB / 2) << 20));
    Handle soft = handle_new(self, test_reference(self, CLASS_SOFT_REFERENCE, bytes));
    handle_set(bytes, REF_NULL);
    test_collect_young(self);
    heap_collect(self);
    assert_int_not_equal(test_referent(handle_get(soft)), REF_NULL);
    assert_int_not_equal(test_bytes(self, (HEAP_MIB / 2) << 20), REF_NULL);
    assert_int_equal(test_referent(handle_get(soft)), REF_NULL);
}

static void count_object(Ref object, void *context) {
    *(size_t *)context += object_size(object);
}

static void iteration_and_statistics_see_exactly_the_live_objects(void **state) {
    Thread *self = *state;
    HANDLE_SCOPE(self);
    uint64_t allocated_before = heap_allocated_bytes(self);
    for (uint32_t id = 1; id <= 100; id++) {
        handle_new(self, test_node(self, id));
        test_node(self, 0);
    }
    assert_int_equal(heap_allocated_bytes(self) - allocated_before, 200 * NODE_SIZE);
    size_t bytes = 0;
    heap_iterate(self, count_object, &bytes);
    assert_int_equal(bytes, 100 * NODE_SIZE);
    assert_int_equal(heap_usage().used, bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_survivor_moves_keeps_its_lock_word_and_is_promoted, empty_heap),
        cmocka_unit_test_setup(a_card_keeps_a_young_object_alive_and_the_verifier_reports_its_absence, empty_heap),
        cmocka_unit_test_setup(the_verifier_reports_a_missing_summary, empty_heap),
        cmocka_unit_test_setup(helpers_mark_and_compact_a_heap_with_gaps, empty_heap),
        cmocka_unit_test_setup(the_objects_of_two_threads_are_copied_to_different_lines, empty_heap),
        cmocka_unit_test_setup(a_pinned_object_stays_through_young_and_full_collections, empty_heap),
        cmocka_unit_test_setup(young_collections_free_large_objects, empty_heap),
        cmocka_unit_test_setup(references_are_settled_in_order_of_strength, empty_heap),
        cmocka_unit_test_setup(iteration_and_statistics_see_exactly_the_live_objects, empty_heap),
        cmocka_unit_test_setup(a_soft_reference_is_cleared_only_when_memory_runs_out, empty_heap),
        cmocka_unit_test_setup(the_last_resort_moves_large_objects_together, empty_heap),
        cmocka_unit_test_setup(live_data_can_fill_the_heap_and_is_intact_afterwards, empty_heap),
    };
    return cmocka_run_group_tests(tests, create_heap, NULL);
}
