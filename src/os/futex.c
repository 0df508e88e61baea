#include "os/futex.h"

#include "base/counters.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// Keeps errno: a native method's caller may still want it when a transition sleeps.
static int futex(_Atomic uint32_t *word, int operation, uint32_t value, const struct timespec *time) {
    counter_add(COUNTER_FUTEX_CALLS, 1);
    int saved_errno = errno;
    long result = syscall(SYS_futex, word, operation, value, time, NULL, FUTEX_BITSET_MATCH_ANY);
    int error = result < 0 ? errno : 0;
    errno = saved_errno;
    return error;
}

bool futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline) {
    if (deadline <= 0) {
        return false;
    }
    struct timespec time = {deadline / NANOS_PER_SECOND, deadline % NANOS_PER_SECOND};
    return futex(word, FUTEX_WAIT_BITSET_PRIVATE, expected, deadline == DEADLINE_NEVER ? NULL : &time) != ETIMEDOUT;
}

void futex_wake_one(_Atomic uint32_t *word) {
    futex(word, FUTEX_WAKE_PRIVATE, 1, NULL);
}

void futex_wake_all(_Atomic uint32_t *word) {
    futex(word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL);
}
