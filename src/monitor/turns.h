// When a thread that contends for a monitor must sleep rather than spin, so that another does not starve.
//
// Handing the lock to a sleeper idles it while that one wakes, and then again while the others do. It is cheaper to
// hand over a processor: a contender wakes the first in the entry queue and sleeps in its place, while the lock goes on
// being used from the other processors. An exit hands the lock over only if no contender has done that in time.
#ifndef CORTADO_MONITOR_TURNS_H
#define CORTADO_MONITOR_TURNS_H

#include "monitor/waiter.h"

// For a new first in the entry queue, which is null if there is none. The caller holds the queue lock.
void turn_schedule(Monitor *monitor, const Waiter *first, int64_t now);

static inline bool turn_is_overdue(const Monitor *monitor, int64_t now) {
    return now >= atomic_load_explicit(&monitor->handoff_time, memory_order_relaxed);
}

// Whether the caller should wake the first in the entry queue, and sleep. It has noted its processor.
bool turn_is_over(const Thread *self, const Monitor *monitor, int64_t now);

// A thread that the kernel preempts on its way to a lock is in no queue, and would wait for whole time slices. So each
// processor remembers who last contended there. This returns true if that thread did so lately, for the same monitor,
// and is waiting to run again. Otherwise the caller, which has noted its processor, is remembered in its place.
bool turn_was_interrupted(const Thread *self, const Monitor *monitor, int64_t now);
// The caller is about to sleep, so nobody need make room for it.
void turn_leave(const Thread *self);

// Whether the entry queue is stuck behind a contender on the caller's processor that keeps coming back. A nap then
// adds little to anybody's wait, and is unlikely to leave the lock idle.
bool turn_is_busy(const Thread *self, const Monitor *monitor, int64_t now);

#endif
