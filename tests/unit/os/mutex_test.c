#include "os/clock.h"
#include "os/mutex.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { THREADS = 4, ROUNDS = 2000, INCREMENTS = 50 };

static Mutex mutex;
static Condition turn_changed;
static uintptr_t turn;
static uint64_t total;

static void *take_turns(void *number) {
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < INCREMENTS; i++) {
            mutex_lock(&mutex);
            total++;
            mutex_unlock(&mutex);
        }
        mutex_lock(&mutex);
        while (turn % THREADS != (uintptr_t)number) {
            condition_wait(&turn_changed, &mutex);
        }
        turn++;
        condition_broadcast(&turn_changed);
        mutex_unlock(&mutex);
    }
    return NULL;
}

static void no_update_and_no_broadcast_is_lost(void **state UNUSED) {
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, take_turns, (void *)i), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    assert_int_equal(total, THREADS * ROUNDS * INCREMENTS);
    assert_int_equal(turn, THREADS * ROUNDS);
}

static void a_timed_wait_ends_at_its_deadline_with_the_mutex_held(void **state UNUSED) {
    int64_t deadline = clock_deadline_after(5, NANOS_PER_MILLI);
    mutex_lock(&mutex);
    while (condition_wait_until(&turn_changed, &mutex, deadline)) {
    }
    assert_true(clock_monotonic_nanos() >= deadline);
    assert_false(mutex_try_lock(&mutex));
    mutex_unlock(&mutex);
}

static void a_deadline_out_of_range_never_comes(void **state UNUSED) {
    assert_int_equal(clock_deadline_after(INT64_MAX, NANOS_PER_MILLI), DEADLINE_NEVER);
    assert_int_equal(clock_deadline_after(INT64_MAX, 1), DEADLINE_NEVER);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_update_and_no_broadcast_is_lost),
        cmocka_unit_test(a_timed_wait_ends_at_its_deadline_with_the_mutex_held),
        cmocka_unit_test(a_deadline_out_of_range_never_comes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
