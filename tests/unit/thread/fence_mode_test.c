// A mode lasts as long as its process, so each case runs in a child.
#include "base/counters.h"
#include "thread/fence_mode.h"
#include "thread/handshake.h"
#include "thread/test_threads.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PASSED, FAILED, UNAVAILABLE };

enum { CONVINCING_ROUNDS = 1000000 };
#define LITMUS_NANOS (400 * NANOS_PER_MILLI)
#define PATIENT_LITMUS_NANOS (10 * NANOS_PER_SECOND)

// In each round one thread leaves native code while the other requests it to stop. The outcome that the
// protocol forbids is that the first goes on, and the second believes it to be in native code.
static struct {
    _Alignas(64) _Atomic uint32_t begun;
    _Alignas(64) _Atomic uint32_t ready;
    _Alignas(64) _Atomic uint32_t ended;
    _Alignas(64) _Atomic uint32_t contested; // A store to this keeps the next one in the store buffer longer.
    _Alignas(64) _Atomic bool is_over;
} litmus;

static const char *litmus_mode;

static void await_round(_Atomic uint32_t *word, uint32_t round) {
    for (uint32_t spins = 1; *word != round && !litmus.is_over; spins++) {
        if (spins % 65536 == 0) {
            sched_yield();
        }
    }
}

static void note_served(Thread *target UNUSED, void *context UNUSED) {
}

static void leave_native_each_round(Thread *self, void *context UNUSED) {
    for (uint32_t round = 1; !litmus.is_over; round++) {
        thread_enter_native(self);
        litmus.ready = round;
        await_round(&litmus.begun, round);
        atomic_store_explicit(&litmus.contested, round, memory_order_relaxed);
        thread_leave_native(self);
        litmus.ended = round;
        await_round(&litmus.ready, 0);
    }
}

static bool sees_forbidden_outcome(Thread *target, uint32_t round, bool orders_natives) {
    await_round(&litmus.ready, round);
    litmus.contested = 0;
    litmus.begun = round;
    for (volatile uint32_t delay = round % 1024; delay > 0; delay--) {
    }
    thread_poll_set(target, POLL_HANDSHAKE);
    if (orders_natives) {
        fence_mode_order_natives();
    }
    bool is_believed_stopped = thread_is_stopped(target, true);
    await_round(&litmus.ended, round);
    // A thread that saw the request has served it, which clears the bit.
    bool is_forbidden = is_believed_stopped && (target->poll & POLL_HANDSHAKE) != 0;
    thread_poll_clear(target, POLL_HANDSHAKE);
    litmus.ready = 0;
    return is_forbidden;
}

static int run_litmus(const char *mode, bool orders_natives, int64_t nanos) {
    if (fence_mode_select(mode) != NULL) {
        return UNAVAILABLE;
    }
    test_attach();
    Worker worker;
    worker_start(&worker, leave_native_each_round, NULL);
    int64_t deadline = clock_deadline_after(nanos, 1);
    bool is_forbidden = false;
    uint32_t round = 0;
    while (!is_forbidden && clock_monotonic_nanos() < deadline) {
        is_forbidden = sees_forbidden_outcome(worker.record, ++round, orders_natives);
    }
    litmus.is_over = true;
    worker_join(&worker);
    if (is_forbidden) {
        return FAILED;
    }
    // On a busy machine the two threads may hardly ever run at the same time.
    return orders_natives || round >= CONVINCING_ROUNDS ? PASSED : UNAVAILABLE;
}

static int litmus_without_order(void) {
    return run_litmus("asymmetric", false, PATIENT_LITMUS_NANOS);
}

static int litmus_in_mode(void) {
    return run_litmus(litmus_mode, true, LITMUS_NANOS);
}

static void expect_in_child(int (*body)(void), int expected) {
    int result = test_in_child_process(body);
    if (result == UNAVAILABLE) {
        skip();
    }
    assert_int_equal(result, expected);
}

static void with_no_fence_a_thread_slips_through(void **state UNUSED) {
#ifdef __SANITIZE_THREAD__
    skip(); // The sanitizer's own code between the store and the load hides the store buffer.
#endif
    expect_in_child(litmus_without_order, FAILED);
}

static void in_this_mode_no_thread_slips_through(void **mode) {
    litmus_mode = *mode;
    expect_in_child(litmus_in_mode, PASSED);
}

static void stay_native(Thread *self, void *is_finished) {
    thread_enter_native(self);
    while (!*(_Atomic bool *)is_finished) {
        usleep(1000);
    }
    thread_leave_native(self);
}

static bool is_fenced(void) {
    return strcmp(fence_mode_current(), "fence") == 0;
}

static int switch_both_ways(void) {
    if (fence_mode_select("auto") != NULL || is_fenced()) {
        return FAILED;
    }
    Thread *self = test_attach();
    _Atomic bool is_finished = false;
    Worker worker;
    worker_start(&worker, stay_native, &is_finished);
    while (!is_fenced()) {
        handshake_one(self, worker.record, note_served, NULL);
    }
    bool has_bit = (worker.record->poll & POLL_FENCE) != 0;
    while (is_fenced()) {
        thread_enter_native(self);
        thread_leave_native(self);
    }
    bool has_lost_bit = (worker.record->poll & POLL_FENCE) == 0;
    is_finished = true;
    worker_join(&worker);
    return has_bit && has_lost_bit && counter_value(COUNTER_FENCE_MODE_CHANGES) == 2 ? PASSED : FAILED;
}

static void auto_moves_to_fences_and_back(void **state UNUSED) {
    expect_in_child(switch_both_ways, PASSED);
}

static bool deny_membarrier(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_membarrier, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(steps), steps}) == 0;
}

static int choose_without_membarrier(void) {
    if (!deny_membarrier()) {
        return UNAVAILABLE;
    }
    const char *refusal = fence_mode_select("membarrier");
    if (refusal == NULL || strstr(refusal, "membarrier") == NULL) {
        return FAILED;
    }
    return run_litmus("auto", true, LITMUS_NANOS) == PASSED && strcmp(fence_mode_current(), "membarrier") != 0 ? PASSED
                                                                                                               : FAILED;
}

static void where_membarrier_is_denied_it_is_refused_and_auto_does_without(void **state UNUSED) {
    expect_in_child(choose_without_membarrier, PASSED);
}

int main(void) {
    test_set_processors(-1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_fence_a_thread_slips_through),
        cmocka_unit_test_prestate(in_this_mode_no_thread_slips_through, "fence"),
        cmocka_unit_test_prestate(in_this_mode_no_thread_slips_through, "membarrier"),
        cmocka_unit_test_prestate(in_this_mode_no_thread_slips_through, "page"),
        cmocka_unit_test_prestate(in_this_mode_no_thread_slips_through, "auto"),
        cmocka_unit_test(auto_moves_to_fences_and_back),
        cmocka_unit_test(where_membarrier_is_denied_it_is_refused_and_auto_does_without),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
