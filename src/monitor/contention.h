// Taking and releasing an inflated monitor: spinning, the entry queue, and who wakes whom.
//   C1. A thread stays in the entry queue until it owns the monitor, so it keeps its turn, and the
//       monitor cannot be deflated under it.
//   C2. While the queue is not empty, exit_duty is set or one of its threads is Monitor.woken.
//   C3. An exit stores the owner and loads exit_duty with no fence between. So a thread that sets the
//       duty without owning the monitor issues a process-wide fence before it looks at the owner,
//       unless it finds the owner blocked.
//   C4. An exit that finds the duty set fences. It may leave the waking to a new owner, a successor or
//       a woken thread: each of those owns the monitor next, or fences and tries again before it sleeps.
#ifndef CORTADO_MONITOR_CONTENTION_H
#define CORTADO_MONITOR_CONTENTION_H

#include "monitor/waiter.h"

static inline bool monitor_try_claim(const Thread *self, Monitor *monitor) {
    uint32_t expected = MONITOR_UNOWNED;
    return atomic_load(&monitor->owner) == MONITOR_UNOWNED &&
           atomic_compare_exchange_strong(&monitor->owner, &expected, self->lock_id);
}

// Giving the monitor up takes these two steps. The caller has dealt with its re-entries.
static inline void monitor_disown(Monitor *monitor) {
    uint32_t count = atomic_load_explicit(&monitor->acquisitions, memory_order_relaxed);
    atomic_store_explicit(&monitor->acquisitions, count + 1, memory_order_relaxed);
    // Release, paired with the next owner's compare-and-swap. See C3 for the missing fence.
    atomic_store_explicit(&monitor->owner, MONITOR_UNOWNED, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
}

static inline void monitor_do_exit_duty(Thread *self, Monitor *monitor) {
    if (UNLIKELY(atomic_load_explicit(&monitor->exit_duty, memory_order_relaxed) != 0)) {
        monitor_finish_exit(self, monitor);
    }
}

static inline void monitor_release(Thread *self, Monitor *monitor) {
    monitor_disown(monitor);
    monitor_do_exit_duty(self, monitor);
}

// Objects may move. False if the monitor has been deflated: the object's lock word then says so too.
MUST_CHECK bool monitor_contend(Thread *self, Monitor *monitor, Ref object);

// Appends to the entry queue. The caller holds the queue lock. Unless it owns the monitor and sets the
// exit duty, the waiter is its own and it goes on to monitor_acquire_queued.
void monitor_enqueue(Monitor *monitor, Waiter *waiter, int64_t now);
// Returns as the owner, with the waiter out of the queue. Objects may move.
void monitor_acquire_queued(Thread *self, Monitor *monitor, Waiter *waiter);

#endif
