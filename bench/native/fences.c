// What a fence mode costs: per transition, per safepoint, and to a loop of native calls while another
// thread takes handshakes with it. Usage: fences MODE
#include "os/resources.h"
#include "thread/fence_mode.h"
#include "thread/handshake.h"
#include "thread/test_threads.h"

#include <stdio.h>

#define RUN_NANOS (300 * NANOS_PER_MILLI)

static _Atomic bool is_over;

static void call_natives(Thread *self, void *nanos_per_call) {
    int64_t start = clock_monotonic_nanos();
    int64_t calls = 0;
    for (; !atomic_load_explicit(&is_over, memory_order_relaxed); calls++) {
        thread_enter_native(self);
        thread_leave_native(self);
    }
    *(double *)nanos_per_call = (double)(clock_monotonic_nanos() - start) / (double)calls;
}

static void compute_in_native_code(Thread *self, void *context UNUSED) {
    thread_enter_native(self);
    while (!is_over) {
    }
    thread_leave_native(self);
}

static void sleep_in_native_code(Thread *self, void *context UNUSED) {
    thread_enter_native(self);
    while (!is_over) {
        nanosleep(&(struct timespec){.tv_nsec = 10 * NANOS_PER_MILLI}, NULL);
    }
    thread_leave_native(self);
}

static void do_nothing(Thread *target UNUSED, void *context UNUSED) {
}

static double nanos_per_safepoint(Thread *self) {
    Worker worker;
    is_over = false;
    worker_start(&worker, compute_in_native_code, NULL);
    AWAIT(worker.record->state == THREAD_NATIVE);
    int64_t start = clock_monotonic_nanos();
    int64_t safepoints = 0;
    for (; clock_monotonic_nanos() - start < RUN_NANOS; safepoints++) {
        safepoint_begin(self);
        safepoint_end(self);
    }
    is_over = true;
    worker_join(&worker);
    return (double)RUN_NANOS / (double)safepoints;
}

// The target stays in native code, so each handshake must order the natives, and disturbs the caller of natives.
static double nanos_per_call(Thread *self, int64_t handshakes_per_second) {
    Worker caller;
    Worker target;
    double nanos;
    is_over = false;
    worker_start(&target, sleep_in_native_code, NULL);
    worker_start(&caller, call_natives, &nanos);
    int64_t next = clock_monotonic_nanos();
    for (int64_t end = next + RUN_NANOS, now = next; now < end; now = clock_monotonic_nanos()) {
        if (now >= next) {
            handshake_one(self, target.record, do_nothing, NULL);
            next += NANOS_PER_SECOND / handshakes_per_second;
        }
    }
    is_over = true;
    worker_join(&caller);
    worker_join(&target);
    return nanos;
}

int main(int argument_count, char **arguments) {
    static const int rates[] = {1, 1000, 10000, 50000, 100000, 200000, 400000};
    const char *refusal = fence_mode_select(argument_count > 1 ? arguments[1] : NULL);
    if (refusal != NULL) {
        exit_with_error("%s", refusal);
    }
    resources_processor_count();
    Thread *self = test_attach();
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        printf("%6d handshakes a second: %6.2f ns per call\n", rates[i], nanos_per_call(self, rates[i]));
    }
    printf("%.0f ns per safepoint with a thread busy in native code\n", nanos_per_safepoint(self));
    return 0;
}
