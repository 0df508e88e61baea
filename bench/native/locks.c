// Cortado's monitor beside pthread_mutex_t and nsync. Threads work as long outside the lock as inside it.
// Usage: locks [SYNC_KNOBS]
#include "base/counters.h"
#include "base/flags.h"
#include "monitor/monitor.h"
#include "thread/fence_mode.h"
#include "thread/test_threads.h"

#include <math.h>
#include <nsync_mu.h>
#include <stdio.h>

#define RUN_MICROS 150000

typedef enum LockKind { MONITOR, PTHREAD, PTHREAD_ADAPTIVE, NSYNC, LOCK_KIND_COUNT } LockKind;

// Each lock shares a cache line with what it guards, as an object's header does.
static struct {
    _Alignas(64) ObjectHeader null_object;
    union {
        ObjectHeader object;
        pthread_mutex_t mutex;
        nsync_mu mu;
    };
    uint64_t state;
    uint64_t entries;
} shared;

static struct {
    _Alignas(64) LockKind kind;
    int steps;
    _Atomic bool is_over;
} run;

static Ref object = 1;

static void lock(Thread *self) {
    if (run.kind == MONITOR) {
        if (!monitor_try_enter(self, object)) {
            monitor_enter(self, (Handle){&object});
        }
    } else if (run.kind == NSYNC) {
        nsync_mu_lock(&shared.mu);
    } else {
        pthread_mutex_lock(&shared.mutex);
    }
}

static void unlock(Thread *self) {
    if (run.kind == MONITOR) {
        monitor_exit(self, object);
    } else if (run.kind == NSYNC) {
        nsync_mu_unlock(&shared.mu);
    } else {
        pthread_mutex_unlock(&shared.mutex);
    }
}

// About 2 ns a step.
static uint64_t work(uint64_t value) {
    for (int step = 0; step < run.steps; step++) {
        value = (value ^ value >> 29) * 0x9e3779b97f4a7c15U + 1;
    }
    return value;
}

static void compete(Thread *self, void *context UNUSED) {
    volatile uint64_t own = 0;
    while (!atomic_load_explicit(&run.is_over, memory_order_relaxed)) {
        lock(self);
        shared.state = work(shared.state + own);
        shared.entries++;
        unlock(self);
        own = work(own);
        if (thread_poll_is_pending(self)) {
            safepoint_poll(self);
        }
    }
}

static void reset_lock(LockKind kind) {
    shared.mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (kind == PTHREAD_ADAPTIVE) {
        shared.mutex = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    } else if (kind == NSYNC) {
        nsync_mu_init(&shared.mu);
    } else if (kind == MONITOR) {
        shared.object = (ObjectHeader){0};
    }
}

static double nanos_per_entry(LockKind kind, int threads, int steps) {
    Worker workers[64];
    reset_lock(kind);
    shared.entries = 0;
    run.kind = kind;
    run.steps = steps;
    run.is_over = false;
    int64_t start = clock_monotonic_nanos();
    for (int i = 0; i < threads; i++) {
        worker_start(&workers[i], compete, NULL);
    }
    test_sleep_micros(RUN_MICROS);
    run.is_over = true;
    for (int i = 0; i < threads; i++) {
        worker_join(&workers[i]);
    }
    return (double)(clock_monotonic_nanos() - start) / (double)shared.entries;
}

// Adds the logarithm of each lock's time to its sum.
static void print_row(int threads, int steps, double *log_sums) {
    uint64_t futex_calls = counter_value(COUNTER_FUTEX_CALLS);
    uint64_t fences = counter_value(COUNTER_PROCESS_FENCES);
    double thousands_of_entries = 0;
    printf("%5d %7d", steps, threads);
    for (LockKind kind = 0; kind < LOCK_KIND_COUNT; kind++) {
        double nanos = nanos_per_entry(kind, threads, steps);
        if (kind == MONITOR) {
            thousands_of_entries = (double)shared.entries / 1000;
            futex_calls = counter_value(COUNTER_FUTEX_CALLS) - futex_calls;
            fences = counter_value(COUNTER_PROCESS_FENCES) - fences;
        }
        log_sums[kind] += log(nanos);
        printf(" %9.1f", nanos);
    }
    printf(" %9.3f %9.3f\n", (double)futex_calls / thousands_of_entries, (double)fences / thousands_of_entries);
}

int main(int argument_count, char **arguments) {
    static const int lengths[] = {10, 100, 500, 5000};
    static const int thread_counts[] = {1, 2, 4, 16, 64};
    flags.sync_knobs = argument_count > 1 ? arguments[1] : NULL;
    heap_base = (char *)&shared;
    VERIFY(fence_mode_select(NULL) == NULL, "auto always finds a mode");
    monitors_initialize();
    test_attach();
    printf("Nanoseconds per entry, then the monitor's futex calls and process-wide fences per 1000 entries\n");
    printf("steps threads   monitor   pthread  adaptive     nsync   futexes    fences\n");
    double log_sums[LOCK_KIND_COUNT] = {0};
    double rows = 0;
    for (size_t length = 0; length < COUNT_OF(lengths); length++) {
        for (size_t count = 0; count < COUNT_OF(thread_counts); count++) {
            print_row(thread_counts[count], lengths[length], log_sums);
            rows++;
        }
    }
    printf("%-13s", "mean");
    for (LockKind kind = 0; kind < LOCK_KIND_COUNT; kind++) {
        printf(" %9.1f", exp(log_sums[kind] / rows));
    }
    printf("\n");
    return 0;
}
