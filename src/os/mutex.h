// Locks of the VM's own, on futexes. Zeroed ones are ready for use.
// Waiting here does not tell the safepoint protocol, so an active thread never reaches a safepoint
// while it holds a Mutex, and waits on a Condition only while blocked (thread/transition.h).
#ifndef CORTADO_OS_MUTEX_H
#define CORTADO_OS_MUTEX_H

#include "base/common.h"

#include <stdatomic.h>

typedef struct Mutex {
    _Atomic uint32_t word;
} Mutex;

typedef struct Condition {
    _Atomic uint32_t sequence;
    _Atomic uint32_t waiters;
} Condition;

void mutex_lock(Mutex *mutex);
MUST_CHECK bool mutex_try_lock(Mutex *mutex);
void mutex_unlock(Mutex *mutex);

// May return without cause.
void condition_wait(Condition *condition, Mutex *mutex);
// False once the deadline (os/clock.h) has passed.
bool condition_wait_until(Condition *condition, Mutex *mutex, int64_t deadline);
// Makes a system call only if a thread waits. Change what it waits for under the mutex.
void condition_broadcast(Condition *condition);

#endif
