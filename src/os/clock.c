#include "os/clock.h"

#include <time.h>

static int64_t read_clock(clockid_t clock) {
    struct timespec time;
    if (clock_gettime(clock, &time) != 0) {
        return -1;
    }
    return time.tv_sec * NANOS_PER_SECOND + time.tv_nsec;
}

int64_t clock_monotonic_nanos(void) {
    return read_clock(CLOCK_MONOTONIC);
}

int64_t clock_wall_nanos(void) {
    return read_clock(CLOCK_REALTIME);
}

int64_t clock_deadline_after(int64_t count, int64_t unit_nanos) {
    int64_t deadline;
    if (__builtin_mul_overflow(count, unit_nanos, &deadline) ||
        __builtin_add_overflow(deadline, clock_monotonic_nanos(), &deadline)) {
        return DEADLINE_NEVER;
    }
    return deadline;
}

int64_t clock_process_cpu_nanos(void) {
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

int64_t clock_thread_cpu_nanos(int32_t kernel_id, bool user_only) {
    // The kernel's encoding of a thread's clock. pthread_getcpuclockid gives only the total, and
    // must not be asked about a thread that may have ended.
    enum { USER_TIME = 1, TOTAL_TIME = 2, PER_THREAD = 4, ID_SHIFT = 3 };
    uint32_t clock = ~(uint32_t)kernel_id << ID_SHIFT | PER_THREAD | (user_only ? USER_TIME : TOTAL_TIME);
    return read_clock((clockid_t)clock);
}
