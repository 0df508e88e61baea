#include "base/flags.h"
#include "gc/policy.h"
#include "gc/test_heap.h"
#include "os/clock.h"

enum { HEAP_MIB = 1024, NANOS_PER_REGION = 1000 * 1000 };

static int create_heap(void **state) {
    (void)state;
    test_heap_create(HEAP_MIB * MIB);
    return 0;
}

// Reports pauses that follow one another at once, and take so long for each region of eden.
static uint32_t eden_after(int64_t nanos_per_region, bool has_new_memory) {
    for (int i = 0; i < 200; i++) {
        uint32_t eden = policy_allocation_budget();
        YoungOutcome outcome = {.collected_words = {(uint64_t)eden * REGION_WORDS},
                                .processor_nanos = nanos_per_region * eden,
                                .has_new_memory = has_new_memory};
        policy_plan_evacuation(outcome.collected_words);
        policy_note_young(&outcome, eden, clock_monotonic_nanos() - outcome.processor_nanos);
        policy_end_pause();
    }
    return policy_allocation_budget();
}

static uint32_t eden_after_pauses(int64_t nanos_per_region) {
    return eden_after(nanos_per_region, false);
}

static void eden_grows_while_pauses_are_dear_and_within_the_goal(void **state) {
    (void)state;
    assert_int_equal(policy_allocation_budget(), 4);
    flags.max_pause_millis = 40;
    assert_in_range(eden_after_pauses(NANOS_PER_REGION), 20, 30);
    flags.max_pause_millis = 10;
    assert_in_range(eden_after_pauses(NANOS_PER_REGION), 5, 8);
    flags.max_pause_millis = 1000;
    assert_true(eden_after_pauses(NANOS_PER_REGION) > 50);
    assert_int_equal(eden_after_pauses(0), 4);
}

static void the_page_faults_of_short_pauses_do_not_grow_eden(void **state) {
    (void)state;
    flags.max_pause_millis = 1000;
    assert_int_equal(eden_after_pauses(0), 4);
    assert_int_equal(eden_after(NANOS_PER_REGION, true), 4);
}

static void the_goal_bounds_the_old_regions_of_a_mixed_collection(void **state) {
    (void)state;
    flags.max_pause_millis = 10;
    int64_t work = policy_old_budget().work;
    flags.max_pause_millis = 100;
    assert_in_range(policy_old_budget().work, 9 * work, 11 * work);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eden_grows_while_pauses_are_dear_and_within_the_goal),
        cmocka_unit_test(the_page_faults_of_short_pauses_do_not_grow_eden),
        cmocka_unit_test(the_goal_bounds_the_old_regions_of_a_mixed_collection),
    };
    return cmocka_run_group_tests(tests, create_heap, NULL);
}
