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
    _Atomic uint32_t word;
} Condition;

void mutex_lock(Mutex *mutex);
void mutex_unlock(Mutex *mutex);

// May return without cause.
void condition_wait(Condition *condition, Mutex *mutex);
void condition_broadcast(Condition *condition);

#endif
