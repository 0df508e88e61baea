#include "base/counters.h"
#include "base/flags.h"
#include "monitor/burst.h"
#include "monitor/contention.h"
#include "monitor/knobs.h"
#include "monitor/spin.h"
#include "monitor/statistics.h"
#include "monitor/table.h"
#include "monitor/turns.h"
#include "monitor/wait.h"
#include "os/futex.h"
#include "os/resources.h"
#include "thread/fence_mode.h"
#include "thread/test_threads.h"

#include <sched.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { OBJECT_COUNT = 1 << 18, THIN_DEPTH = LOCK_THIN_REENTRY_MASK / LOCK_THIN_REENTRY + 1 };

// The heap is an array of headers that never move.
static _Alignas(OBJECT_ALIGNMENT) ObjectHeader objects[OBJECT_COUNT];
static Ref object_count = 1;
static Ref lock_ref;
static const Handle lock = {&lock_ref};

static _Atomic uint32_t faults;
static _Atomic bool is_finished;
static _Atomic bool is_cancelled;
static uint64_t guarded; // By the lock.

static void set_knobs(const char *settings) {
    SCOPED_TEXT(error);
    assert_true(knobs_parse(settings, &error));
}

static int fresh_lock(void **state UNUSED) {
    lock_ref = object_count++;
    faults = 0;
    is_finished = false;
    is_cancelled = false;
    guarded = 0;
    flags.stress_inflation = false;
    set_knobs(NULL);
    test_set_processors(-1);
    return 0;
}

static uint32_t tag(void) {
    return lock_word_tag(lock_word_load(lock_ref));
}

static Monitor *monitor(void) {
    return monitor_of_word(lock_word_load(lock_ref));
}

static void unlock(Thread *self) {
    faults += !monitor_exit(self, lock_ref);
}

static bool wait_is_cancelled(Thread *self UNUSED) {
    return is_cancelled;
}

static void await_sleep(const Worker *worker) {
    AWAIT(worker->record->wakeup.word == PARKER_SLEEPING);
}

// The caller stays active.
static void await_sleep_busily(const Worker *worker) {
    while (worker->record->wakeup.word != PARKER_SLEEPING) {
        usleep(20);
    }
}

static void enter_once(Thread *self, void *context UNUSED) {
    monitor_enter(self, lock);
    guarded++;
    unlock(self);
}

static void an_uncontended_lock_stays_thin_until_its_count_is_full(void **state UNUSED) {
    Thread *self = thread_current();
    for (int depth = 1; depth <= THIN_DEPTH + 5; depth++) {
        monitor_enter(self, lock);
        assert_int_equal(tag(), depth <= THIN_DEPTH ? LOCK_TAG_THIN : LOCK_TAG_INFLATED);
    }
    for (int depth = 1; depth <= THIN_DEPTH + 5; depth++) {
        assert_ptr_equal(monitor_owner(lock_ref), self);
        assert_true(monitor_exit(self, lock_ref));
    }
    assert_null(monitor_owner(lock_ref));
    assert_false(monitor_exit(self, lock_ref));
}

static void a_hash_survives_inflation_and_deflation(void **state UNUSED) {
    Thread *self = thread_current();
    uint32_t hash = monitor_hash(self, lock);
    enter_once(self, NULL);
    assert_int_equal(tag(), LOCK_TAG_INFLATED);
    assert_int_equal(monitor_peek_hash(lock_ref), hash);
    monitor_table_deflate(self);
    assert_int_equal(lock_word_load(lock_ref), lock_word_make(hash, LOCK_TAG_HASHED));
}

static void hash_and_try_to_exit(Thread *self, void *hash) {
    *(uint32_t *)hash = monitor_hash(self, lock);
    faults += monitor_exit(self, lock_ref);
}

static void hashing_another_threads_thin_lock_inflates_it_with_its_count(void **state UNUSED) {
    Thread *self = thread_current();
    monitor_enter(self, lock);
    monitor_enter(self, lock);
    uint32_t hash = 0;
    workers_run(1, hash_and_try_to_exit, &hash);
    assert_int_equal(monitor_peek_hash(lock_ref), hash);
    assert_int_equal(monitor()->reentries, 1);
    monitor_exit_all(self);
    assert_null(monitor_owner(lock_ref));
    assert_int_equal(faults, 0);
}

static void a_lock_is_inflated_for_its_contender_though_the_owner_polls_only_after_leaving(void **state UNUSED) {
    Thread *self = thread_current();
    test_set_processors(1);
    monitor_enter(self, lock);
    Worker worker;
    worker_start(&worker, enter_once, NULL);
    while (!thread_poll_is_pending(self)) {
        usleep(20);
    }
    unlock(self);
    worker_join(&worker);
    assert_int_equal(tag(), LOCK_TAG_INFLATED);
    assert_null(monitor_owner(lock_ref));
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is RootVisitor's.
static void kill_lock(RootVisitor *visitor UNUSED, Ref *slot) {
    if (*slot == lock_ref) {
        *slot = REF_NULL;
    }
}

static void a_dead_objects_monitor_is_freed(void **state UNUSED) {
    Thread *self = thread_current();
    monitor_hash(self, lock);
    enter_once(self, NULL);
    uint32_t before = monitor_table_count();
    monitors_visit_weak(&(RootVisitor){kill_lock});
    assert_int_equal(monitor_table_count(), before - 1);
}

static void lock_all_hashed(Thread *self, void *context UNUSED) {
    for (Ref object = OBJECT_COUNT / 2; object < OBJECT_COUNT; object++) {
        uint32_t hash = monitor_hash(self, (Handle){&object});
        monitor_enter(self, (Handle){&object});
        faults += !monitor_exit(self, object) || monitor_hash(self, (Handle){&object}) != hash;
        safepoint_poll(self);
    }
}

static void the_table_stays_small_however_many_objects_are_inflated(void **state UNUSED) {
    for (int round = 0; round < 4; round++) {
        workers_run(3, lock_all_hashed, NULL);
    }
    assert_int_equal(faults, 0);
    assert_true(monitor_table_extent() < OBJECT_COUNT / 8);
}

enum { INCREMENTS = 10000 };

static void increment_repeatedly(Thread *self, void *context UNUSED) {
    for (int i = 0; i < INCREMENTS; i++) {
        monitor_enter(self, lock);
        uint64_t before = guarded;
        if (i % 1024 == 0) {
            sched_yield();
        }
        safepoint_poll(self);
        guarded = before + 1;
        unlock(self);
    }
}

static void deflate_until_finished(Thread *self, void *context UNUSED) {
    while (!is_finished) {
        monitor_table_deflate(self);
        safepoint_begin(self);
        safepoint_end(self);
        test_sleep_micros(50);
    }
}

// Runs the workers while another thread deflates monitors and holds safepoints.
static void run_disturbed(uint32_t count, WorkerBody *body) {
    Worker deflater;
    worker_start(&deflater, deflate_until_finished, NULL);
    workers_run(count, body, NULL);
    is_finished = true;
    worker_join(&deflater);
    assert_int_equal(faults, 0);
}

static void the_lock_excludes_and_loses_no_wake_up(void **settings) {
    set_knobs(*settings);
    flags.stress_inflation = true;
    test_set_processors(4);
    run_disturbed(6, increment_repeatedly);
    assert_int_equal(guarded, 6 * INCREMENTS);
}

enum { PLAYERS = 3, TURNS = 2000 };
static _Atomic uint32_t players;

static void play_turns(Thread *self, void *context UNUSED) {
    uint32_t player = players++ % PLAYERS;
    for (int turn = 0; turn < TURNS; turn++) {
        monitor_enter(self, lock);
        monitor_enter(self, lock);
        while (guarded % PLAYERS != player) {
            int64_t deadline = player == 0 ? clock_deadline_after(20, NANOS_PER_MICRO) : DEADLINE_NEVER;
            monitor_wait(self, lock, deadline, wait_is_cancelled);
        }
        guarded++;
        monitor_notify(lock_ref, true);
        unlock(self);
        unlock(self);
    }
}

static void no_notification_is_lost(void **settings) {
    set_knobs(*settings);
    flags.stress_inflation = true;
    run_disturbed(PLAYERS, play_turns);
    assert_int_equal(guarded, PLAYERS * TURNS);
}

static void wait_once(Thread *self, void *order) {
    monitor_enter(self, lock);
    bool is_notified = monitor_wait(self, lock, DEADLINE_NEVER, wait_is_cancelled);
    *(uint64_t *)order = is_notified ? ++guarded : 0;
    unlock(self);
}

static void notify_takes_the_longest_waiter_even_if_it_is_then_cancelled(void **state UNUSED) {
    Thread *self = thread_current();
    Worker workers[3];
    uint64_t orders[3];
    for (int i = 0; i < 3; i++) {
        worker_start(&workers[i], wait_once, &orders[i]);
        await_sleep(&workers[i]);
    }
    monitor_enter(self, lock);
    monitor_notify(lock_ref, false);
    is_cancelled = true;
    for (int i = 0; i < 3; i++) {
        parker_unpark(&workers[i].record->wakeup);
    }
    unlock(self);
    for (int i = 0; i < 3; i++) {
        worker_join(&workers[i]);
        assert_int_equal(orders[i], i == 0);
    }
}

static void exits_fence_only_while_sleepers_are_frequent(void **state UNUSED) {
    Thread *self = thread_current();
    set_knobs("DutyExits=10");
    test_set_processors(2);
    monitor_hash(self, lock);
    uint64_t fences = counter_value(COUNTER_PROCESS_FENCES);
    for (int round = 0; round < 5; round++) {
        monitor_enter(self, lock);
        assert_int_equal(monitor()->exit_duty, round > 0);
        Worker worker;
        worker_start(&worker, enter_once, NULL);
        await_sleep_busily(&worker);
        unlock(self);
        worker_join(&worker);
    }
    assert_int_equal(counter_value(COUNTER_PROCESS_FENCES), fences + 1);
    for (int exits = 0; exits <= 20; exits++) {
        enter_once(self, NULL);
    }
    assert_int_equal(monitor()->exit_duty, 0);
}

static void enter_when_owner_blocks(Thread *self, void *owner) {
    AWAIT(((const Thread *)owner)->state == THREAD_BLOCKED);
    enter_once(self, NULL);
}

static void a_blocked_owner_spares_a_sleeper_the_process_wide_fence(void **state UNUSED) {
    Thread *self = thread_current();
    monitor_hash(self, lock);
    monitor_enter(self, lock);
    uint64_t fences = counter_value(COUNTER_PROCESS_FENCES);
    Worker worker;
    worker_start(&worker, enter_when_owner_blocks, self);
    thread_enter_blocked(self);
    await_sleep_busily(&worker);
    thread_leave_blocked(self);
    unlock(self);
    worker_join(&worker);
    assert_int_equal(counter_value(COUNTER_PROCESS_FENCES), fences);
}

static void an_exit_wakes_a_thread_that_slept_on_another_processor(void **state UNUSED) {
    Thread *self = thread_current();
    set_knobs("MaxWaitMicros=0");
    monitor_hash(self, lock);
    monitor_enter(self, lock);
    Worker workers[3];
    for (size_t i = 0; i < COUNT_OF(workers); i++) {
        worker_start(&workers[i], enter_once, NULL);
        await_sleep(&workers[i]);
    }
    // Nobody can wake in a safepoint, so the queue stays as the exit leaves it.
    safepoint_begin(self);
    cpu_set_t allowed = test_stay_on_this_processor();
    Waiter *first = monitor()->entry_queue;
    first->processor = first->previous->processor = processor_number();
    first->next->processor = processor_number() + 1;
    unlock(self);
    faults += monitor()->woken != first->next;
    sched_setaffinity(0, sizeof allowed, &allowed);
    safepoint_end(self);
    for (size_t i = 0; i < COUNT_OF(workers); i++) {
        worker_join(&workers[i]);
    }
    assert_int_equal(faults, 0);
}

static void enter_and_hold(Thread *self, void *context UNUSED) {
    monitor_enter(self, lock);
    AWAIT(is_finished);
    unlock(self);
}

static void a_starving_thread_is_handed_the_lock(void **state UNUSED) {
    Thread *self = thread_current();
    set_knobs("MaxWaitMicros=1000");
    monitor_enter(self, lock);
    Worker worker;
    worker_start(&worker, enter_and_hold, NULL);
    await_sleep(&worker);
    test_sleep_micros(2000);
    // Nobody can wake in a safepoint, so only a hand-off can change the owner.
    safepoint_begin(self);
    unlock(self);
    const Thread *next_owner = monitor_owner(lock_ref);
    safepoint_end(self);
    is_finished = true;
    worker_join(&worker);
    assert_ptr_equal(next_owner, worker.record);
}

static void a_turn_ends_first_on_the_heirs_processor_and_then_on_all(void **state UNUSED) {
    set_knobs("MaxWaitMicros=8000");
    Thread *heir = thread_record_new();
    const Thread near = {.last_processor = 1};
    const Thread far = {.last_processor = 2};
    heir->last_processor = 1;
    Monitor busy = {0};
    turn_schedule(&busy, &(Waiter){.thread = heir}, 0);
    assert_false(turn_is_over(&near, &busy, 6 * NANOS_PER_MILLI));
    assert_true(turn_is_over(&near, &busy, 7 * NANOS_PER_MILLI));
    assert_false(turn_is_over(&far, &busy, 7 * NANOS_PER_MILLI));
    assert_true(turn_is_over(&far, &busy, 8 * NANOS_PER_MILLI));
    // The next in the queue has waited as long, but its predecessor gets a turn of its own.
    turn_schedule(&busy, &(Waiter){.thread = heir}, 8 * NANOS_PER_MILLI);
    assert_false(turn_is_over(&near, &busy, 10 * NANOS_PER_MILLI));
    assert_true(turn_is_over(&near, &busy, 11 * NANOS_PER_MILLI));
    turn_schedule(&busy, NULL, 0);
    assert_false(turn_is_over(&near, &busy, NANOS_PER_SECOND));
    thread_record_free(heir);
}

// Whatever the owner does.
#define HOUR_OF_SPINNING "SpinBase=200000000:StepNanos=20000:OState=0"

static void a_contender_whose_turn_is_over_wakes_the_first_in_the_queue_and_sleeps(void **state UNUSED) {
    Thread *self = thread_current();
    test_set_processors(2);
    set_knobs(HOUR_OF_SPINNING ":MaxWaitMicros=1");
    monitor_hash(self, lock);
    monitor_enter(self, lock);
    Waiter first = {.thread = thread_record_new()};
    monitor_enqueue(monitor(), &first, 0);
    Worker worker;
    worker_start(&worker, enter_once, NULL);
    await_sleep_busily(&worker);
    assert_int_equal(first.state, WAITER_WOKEN);
    assert_true(parker_try_take(&first.thread->wakeup));
    // Act for it: it is handed the lock, leaves the queue and passes the lock on.
    unlock(self);
    monitor_acquire_queued(first.thread, monitor(), &first);
    monitor()->owner = self->lock_id;
    unlock(self);
    worker_join(&worker);
    thread_record_free(first.thread);
}

static void only_a_recent_contender_that_waits_for_this_processor_was_interrupted(void **state UNUSED) {
    static Thread earlier = {.last_processor = 200, .state = THREAD_ACTIVE};
    static const Thread later = {.last_processor = 200};
    static const Monitor busy;
    static const Monitor other;
    static const struct {
        const Monitor *monitor;
        int64_t now;
        ThreadState state;
        int32_t processor;
        bool was_interrupted;
    } cases[] = {
        {&busy, 1, THREAD_ACTIVE, 200, true},   {&other, 1, THREAD_ACTIVE, 200, false},
        {&busy, 1, THREAD_BLOCKED, 200, false}, {&busy, NANOS_PER_SECOND, THREAD_ACTIVE, 200, false},
        {&busy, 1, THREAD_ACTIVE, 201, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        earlier.last_processor = 200;
        turn_was_interrupted(&earlier, &(Monitor){0}, 0);
        assert_false(turn_was_interrupted(&earlier, &busy, 0));
        earlier.state = cases[i].state;
        earlier.last_processor = cases[i].processor;
        assert_int_equal(turn_was_interrupted(&later, cases[i].monitor, cases[i].now), cases[i].was_interrupted);
    }
}

static void a_turn_is_busy_while_a_regular_contender_keeps_the_queue_waiting(void **state UNUSED) {
    static const Thread regular = {.last_processor = 210};
    static Monitor busy;
    int64_t now = NANOS_PER_MILLI / 2;
    turn_schedule(&busy, &(Waiter){.thread = thread_current()}, 0);
    for (int contentions = 0; contentions < 5; contentions++) {
        assert_false(turn_is_busy(&regular, &busy, now));
        assert_false(turn_was_interrupted(&regular, &busy, now));
    }
    assert_true(turn_is_busy(&regular, &busy, now));
    assert_false(turn_is_busy(&regular, &busy, now + NANOS_PER_MILLI));
    turn_schedule(&busy, &(Waiter){.thread = thread_current(), .queued_at = now}, now);
    assert_false(turn_is_busy(&regular, &busy, now));
    assert_true(turn_is_busy(&regular, &busy, now + NANOS_PER_MILLI / 2));
    turn_leave(&regular);
    assert_false(turn_is_busy(&regular, &busy, now + NANOS_PER_MILLI / 2));
}

static void a_contender_gives_a_preempted_one_its_processor_back(void **state UNUSED) {
    Thread *self = thread_current();
    test_set_processors(2);
    set_knobs(HOUR_OF_SPINNING ":MaxWaitMicros=250000000");
    monitor_hash(self, lock);
    monitor_enter(self, lock);
    cpu_set_t allowed = test_stay_on_this_processor();
    spin_note_processor(self);
    assert_false(turn_was_interrupted(self, monitor(), clock_monotonic_nanos()));
    Worker worker;
    worker_start(&worker, enter_once, NULL);
    await_sleep_busily(&worker);
    sched_setaffinity(0, sizeof allowed, &allowed);
    unlock(self);
    worker_join(&worker);
    assert_int_equal(guarded, 1);
}

static void enter_until_somebody_naps(Thread *self, void *naps_before) {
    while (counter_value(COUNTER_MONITOR_NAPS) < *(uint64_t *)naps_before + 3) {
        enter_once(self, NULL);
        safepoint_poll(self);
    }
}

static void of_two_threads_that_always_want_the_lock_one_naps(void **state UNUSED) {
    if (resources_processor_count() == 1) {
        skip();
    }
    set_knobs("BurstNanos=10000");
    uint64_t naps = counter_value(COUNTER_MONITOR_NAPS);
    workers_run(2, enter_until_somebody_naps, &naps);
    assert_int_equal(faults, 0);
    monitor()->burst_pace = (uint32_t)knobs.burst_nanos;
    assert_false(burst_is_under_way(monitor()));
}

static void enter_until_finished(Thread *self, void *context UNUSED) {
    while (!is_finished) {
        enter_once(self, NULL);
        safepoint_poll(self);
    }
}

static void a_thread_that_seldom_contends_never_gives_way(void **state UNUSED) {
    Thread *self = thread_current();
    monitor_hash(self, lock);
    enter_once(self, NULL);
    Worker worker;
    worker_start(&worker, enter_until_finished, NULL);
    for (int contentions = 0; contentions < 100; contentions++) {
        test_sleep_micros(100);
        faults += burst_is_hindered_by(self, monitor(), clock_monotonic_nanos());
    }
    is_finished = true;
    worker_join(&worker);
    assert_int_equal(faults, 0);
}

static void a_thread_that_has_watched_in_vain_rests_from_it(void **state UNUSED) {
    Thread *self = thread_current();
    test_set_processors(2);
    Monitor quiet = {.acquisitions = 100};
    int64_t now = clock_monotonic_nanos();
    self->contentions = 2;
    self->reviewed_monitor = &quiet;
    self->reviewed_acquisitions = 0;
    self->reviewed_at = now - 20 * NANOS_PER_MICRO;
    assert_false(burst_is_hindered_by(self, &quiet, now));
    assert_null(self->reviewed_monitor);
    assert_true(self->reviewed_at >= now + 200 * NANOS_PER_MICRO);
}

static void a_thread_holds_back_from_a_parking_lock_whose_sections_are_short(void **state UNUSED) {
    Thread *self = thread_current();
    test_set_processors(2);
    int64_t recently = DEADLINE_NEVER / 2; // However slowly the test runs.
    int64_t start = clock_monotonic_nanos();
    self->lock_permit_at = recently;
    burst_before_park(self, PARKED_FOR_BARGING_LOCK);
    int64_t between = clock_monotonic_nanos();
    self->fair_permit_at = recently;
    burst_after_unpark(self);
    assert_true(between - start >= (int64_t)10 * knobs.burst_nanos);
    assert_true(clock_monotonic_nanos() - between >= (int64_t)10 * knobs.burst_nanos);
    assert_int_equal(self->fair_permit_at, 0);
    burst_after_park(self, PARKED_FOR_FAIR_LOCK);
    assert_true(self->fair_permit_at > between && self->lock_permit_at == recently);
}

static void a_thread_that_keeps_parking_for_longer_sections_watches_the_lock(void **state UNUSED) {
    Thread *self = thread_current();
    test_set_processors(2);
    self->lock_permit_at = 0;
    burst_before_park(self, PARKED_FOR_NO_LOCK);
    for (int parks = 0; parks < 4; parks++) {
        assert_false(burst_is_in_convoy(self));
        burst_before_park(self, PARKED_FOR_BARGING_LOCK);
    }
    _Atomic uint32_t holds = 0;
    assert_true(burst_watch_lock(self, &holds));
    holds = 1;
    parker_unpark(&self->permit);
    assert_true(burst_watch_lock(self, &holds));
    assert_true(burst_is_in_convoy(self));
    assert_false(burst_watch_lock(self, &holds));
    assert_false(burst_is_in_convoy(self));
}

static void nap_once(Thread *self, void *context UNUSED) {
    burst_nap(self, monitor());
}

static void waiting_on_the_monitor_ends_a_nap(void **state UNUSED) {
    Thread *self = thread_current();
    set_knobs("NapMicros=250000000");
    monitor_enter(self, lock);
    monitor_inflate_held(self, lock);
    Worker worker;
    worker_start(&worker, nap_once, NULL);
    await_sleep(&worker);
    assert_false(monitor_wait(self, lock, clock_deadline_after(1, NANOS_PER_MILLI), wait_is_cancelled));
    worker_join(&worker);
    unlock(self);
}

#define ENDLESS_SPINS "SpinBase=200000000:SameProcessor=0"

static _Atomic bool is_held_in_spin;

static void hold_until_finished(Thread *self UNUSED, const SpinTarget *target UNUSED, uint32_t probes UNUSED) {
    is_held_in_spin = true;
    while (!is_finished) {
        usleep(20);
    }
}

// With two processors the first spins, until the test is finished, and the second sleeps.
static void start_two_waiters(Worker *workers, uint64_t *orders) {
    test_set_processors(2);
    is_held_in_spin = false;
    monitor_set_spin_callback(hold_until_finished);
    worker_start(&workers[0], wait_once, &orders[0]);
    AWAIT(is_held_in_spin);
    worker_start(&workers[1], wait_once, &orders[1]);
    await_sleep(&workers[1]);
    assert_int_equal(monitor()->spinning_waiters, 1);
}

static void a_spinning_waiter_is_woken_first_and_follows_its_notifier_until_that_waits(void **state UNUSED) {
    Thread *self = thread_current();
    set_knobs(ENDLESS_SPINS ":MaxWaitMicros=0");
    Worker workers[2];
    uint64_t orders[2];
    start_two_waiters(workers, orders);
    monitor_enter(self, lock);
    monitor_notify(lock_ref, true);
    unlock(self);
    const Waiter *woken = monitor()->woken;
    faults += woken->thread != workers[0].record || !woken->gives_way || !monitor()->has_follower;

    monitor_enter(self, lock);
    is_cancelled = true;
    monitor_wait(self, lock, DEADLINE_NEVER, wait_is_cancelled);
    faults += woken->gives_way;
    unlock(self);
    is_finished = true;
    worker_join(&workers[0]);
    worker_join(&workers[1]);
    monitor_set_spin_callback(NULL);
    assert_int_equal(faults, 0);
    assert_int_equal(orders[0], 1);
}

static void following_in_vain_makes_the_next_waiters_go_straight_for_the_lock(void **state UNUSED) {
    Monitor quiet = {0};
    Waiter first = {0};
    burst_appoint_follower(&quiet, &first);
    assert_true(first.follows);
    burst_follow(thread_current(), &quiet, &first);
    int skipped = 0;
    for (Waiter next = {0}; burst_appoint_follower(&quiet, &next), !next.follows;) {
        skipped++;
    }
    assert_in_range(skipped, 1, UINT8_MAX);
}

enum { QUIET_HAND_OVERS = 200 };

// Ends once the lock has gone to and fro that often with no system call in the whole process.
static void hand_over_until_quiet(Thread *self, void *context UNUSED) {
    static uint64_t futex_calls;
    static uint64_t quiet_since;
    uint32_t player = players++ % 2;
    monitor_enter(self, lock);
    while (!is_finished) {
        if (guarded % 2 != player) {
            monitor_wait(self, lock, DEADLINE_NEVER, wait_is_cancelled);
            continue;
        }
        if (guarded++ == 0 || counter_value(COUNTER_FUTEX_CALLS) != futex_calls) {
            futex_calls = counter_value(COUNTER_FUTEX_CALLS);
            quiet_since = guarded;
        }
        is_finished = guarded - quiet_since == QUIET_HAND_OVERS;
        monitor_notify(lock_ref, false);
    }
    unlock(self);
}

static void two_running_threads_hand_over_with_no_system_call(void **state UNUSED) {
    if (resources_processor_count() == 1) {
        skip();
    }
    set_knobs(ENDLESS_SPINS ":SpinLimit=200000000");
    workers_run(2, hand_over_until_quiet, NULL);
    assert_true(guarded > QUIET_HAND_OVERS);
}

// The owner is active, as far as anyone can tell, but gets no processor.
static void hold_while_descheduled(Thread *self, Worker *workers, int count) {
    monitor_hash(self, lock);
    monitor_enter(self, lock);
    for (int i = 0; i < count; i++) {
        worker_start(&workers[i], enter_once, NULL);
    }
    for (int i = 0; i < count; i++) {
        while (workers[i].record->wakeup.word != PARKER_SLEEPING) {
            faults += monitor()->spin.spinners >= (uint16_t)flags.active_processors;
            usleep(20);
        }
    }
}

static void spinners_for_a_descheduled_owner_are_few_give_up_and_learn(void **state UNUSED) {
    Thread *self = thread_current();
    test_set_processors(3);
    set_knobs("SameProcessor=0");
    Worker workers[12];
    hold_while_descheduled(self, workers, COUNT_OF(workers));
    assert_true(monitor()->spin.duration < (uint32_t)knobs.spin_limit);
    unlock(self);
    for (size_t i = 0; i < COUNT_OF(workers); i++) {
        worker_join(&workers[i]);
    }
    assert_int_equal(guarded, COUNT_OF(workers));
    assert_int_equal(faults, 0);
}

static void a_safepoint_does_not_wait_for_a_spin_to_end(void **state UNUSED) {
    Thread *self = thread_current();
    test_set_processors(2);
    set_knobs(HOUR_OF_SPINNING ":SameProcessor=0");
    monitor_hash(self, lock);
    monitor_enter(self, lock);
    Worker worker;
    worker_start(&worker, enter_once, NULL);
    AWAIT(monitor()->spin.spinners == 1);
    safepoint_begin(self);
    assert_int_equal(monitor()->spin.spinners, 0);
    safepoint_end(self);
    unlock(self);
    worker_join(&worker);
}

// All on one processor, where a spinner of high priority keeps the owner from running.
static void increment_at_some_priority(Thread *self, void *context UNUSED) {
    setpriority(PRIO_PROCESS, (id_t)gettid(), players++ % 2 == 0 ? 5 : 0);
    increment_repeatedly(self, NULL);
}

static void a_spinner_does_not_keep_an_owner_of_lower_priority_from_running(void **state UNUSED) {
    test_set_processors(4);
    cpu_set_t allowed = test_stay_on_this_processor();
    int64_t start = clock_process_cpu_nanos();
    workers_run(4, increment_at_some_priority, NULL);
    sched_setaffinity(0, sizeof allowed, &allowed);
    assert_int_equal(guarded, 4 * INCREMENTS);
    // A whole spin for each entry would take this long.
    assert_true(clock_process_cpu_nanos() - start < (int64_t)4 * INCREMENTS * knobs.spin_limit * knobs.step_nanos / 2);
}

static void describe_entry(Text *text, Thread *self UNUSED, Ref object UNUSED) {
    text_append(text, "the test's lock");
}

static void statistics_say_what_happened_at_a_contended_monitor(void **state UNUSED) {
    Thread *self = thread_current();
    test_set_processors(2);
    set_knobs("SameProcessor=0");
    monitor_statistics_start(describe_entry);
    Worker worker;
    hold_while_descheduled(self, &worker, 1);
    unlock(self);
    worker_join(&worker);
    SCOPED_TEXT(report);
    monitor_statistics_report(&report, 1);
    assert_non_null(strstr(report.bytes, "the test's lock\n    acquisitions 2, contended 1, sleeps 1,"));
    assert_non_null(strstr(report.bytes, "budget spent 1\n"));
}

#define NO_SPINNING "PreSpin=-1:SpinLimit=0:ProbeInterval=0"

int main(void) {
    heap_base = (char *)objects;
    VERIFY(fence_mode_select("asymmetric") == NULL, "this machine has no process-wide fence");
    monitors_initialize();
    test_attach();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(an_uncontended_lock_stays_thin_until_its_count_is_full, fresh_lock),
        cmocka_unit_test_setup(a_hash_survives_inflation_and_deflation, fresh_lock),
        cmocka_unit_test_setup(hashing_another_threads_thin_lock_inflates_it_with_its_count, fresh_lock),
        cmocka_unit_test_setup(a_lock_is_inflated_for_its_contender_though_the_owner_polls_only_after_leaving,
                               fresh_lock),
        cmocka_unit_test_setup(a_dead_objects_monitor_is_freed, fresh_lock),
        cmocka_unit_test_setup(the_table_stays_small_however_many_objects_are_inflated, fresh_lock),
        cmocka_unit_test_setup(notify_takes_the_longest_waiter_even_if_it_is_then_cancelled, fresh_lock),
        cmocka_unit_test_setup(exits_fence_only_while_sleepers_are_frequent, fresh_lock),
        cmocka_unit_test_setup(a_blocked_owner_spares_a_sleeper_the_process_wide_fence, fresh_lock),
        cmocka_unit_test_setup(an_exit_wakes_a_thread_that_slept_on_another_processor, fresh_lock),
        cmocka_unit_test_setup(a_spinning_waiter_is_woken_first_and_follows_its_notifier_until_that_waits, fresh_lock),
        cmocka_unit_test_setup(following_in_vain_makes_the_next_waiters_go_straight_for_the_lock, fresh_lock),
        cmocka_unit_test_setup(two_running_threads_hand_over_with_no_system_call, fresh_lock),
        cmocka_unit_test_setup(a_starving_thread_is_handed_the_lock, fresh_lock),
        cmocka_unit_test_setup(a_turn_ends_first_on_the_heirs_processor_and_then_on_all, fresh_lock),
        cmocka_unit_test_setup(a_contender_whose_turn_is_over_wakes_the_first_in_the_queue_and_sleeps, fresh_lock),
        cmocka_unit_test_setup(only_a_recent_contender_that_waits_for_this_processor_was_interrupted, fresh_lock),
        cmocka_unit_test_setup(a_turn_is_busy_while_a_regular_contender_keeps_the_queue_waiting, fresh_lock),
        cmocka_unit_test_setup(a_contender_gives_a_preempted_one_its_processor_back, fresh_lock),
        cmocka_unit_test_setup(of_two_threads_that_always_want_the_lock_one_naps, fresh_lock),
        cmocka_unit_test_setup(a_thread_that_seldom_contends_never_gives_way, fresh_lock),
        cmocka_unit_test_setup(a_thread_holds_back_from_a_parking_lock_whose_sections_are_short, fresh_lock),
        cmocka_unit_test_setup(a_thread_that_keeps_parking_for_longer_sections_watches_the_lock, fresh_lock),
        cmocka_unit_test_setup(a_thread_that_has_watched_in_vain_rests_from_it, fresh_lock),
        cmocka_unit_test_setup(waiting_on_the_monitor_ends_a_nap, fresh_lock),
        cmocka_unit_test_setup(spinners_for_a_descheduled_owner_are_few_give_up_and_learn, fresh_lock),
        cmocka_unit_test_setup(a_safepoint_does_not_wait_for_a_spin_to_end, fresh_lock),
        cmocka_unit_test_setup(a_spinner_does_not_keep_an_owner_of_lower_priority_from_running, fresh_lock),
        cmocka_unit_test_prestate_setup_teardown(the_lock_excludes_and_loses_no_wake_up, fresh_lock, NULL, ""),
        cmocka_unit_test_prestate_setup_teardown(the_lock_excludes_and_loses_no_wake_up, fresh_lock, NULL,
                                                 KNOBS_OF_JDK_8),
        cmocka_unit_test_prestate_setup_teardown(the_lock_excludes_and_loses_no_wake_up, fresh_lock, NULL,
                                                 NO_SPINNING ":DutyExits=0"),
        cmocka_unit_test_prestate_setup_teardown(the_lock_excludes_and_loses_no_wake_up, fresh_lock, NULL,
                                                 "MaxWaitMicros=1"),
        cmocka_unit_test_prestate_setup_teardown(no_notification_is_lost, fresh_lock, NULL, ""),
        cmocka_unit_test_prestate_setup_teardown(no_notification_is_lost, fresh_lock, NULL, KNOBS_OF_JDK_8),
        cmocka_unit_test_prestate_setup_teardown(no_notification_is_lost, fresh_lock, NULL, NO_SPINNING ":DutyExits=0"),
        cmocka_unit_test_prestate_setup_teardown(no_notification_is_lost, fresh_lock, NULL, "MaxWaitMicros=1"),
        cmocka_unit_test_setup(statistics_say_what_happened_at_a_contended_monitor, fresh_lock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
