#include "monitor/contention.h"

#include "base/counters.h"
#include "monitor/burst.h"
#include "monitor/knobs.h"
#include "monitor/spin.h"
#include "monitor/statistics.h"
#include "monitor/turns.h"
#include "os/futex.h"
#include "os/process_fence.h"
#include "os/resources.h"

// How many of the latest waiters an exit chooses from.
enum { RECENT_WAITERS = 8 };

void (*monitor_queued_hook)(Thread *thread);

static bool spin_for_monitor(Thread *self, Monitor *monitor, const void *guarded) {
    bool has_sleepers = waiter_queue_first(&monitor->entry_queue) != NULL;
    SpinTarget target = {&monitor->owner, self->lock_id, &monitor->spin, guarded, has_sleepers};
    SpinOutcome outcome = spin_attempt(self, &target);
    monitor_record_spin(monitor, outcome);
    return outcome == SPIN_WON;
}

void monitor_enqueue(Monitor *monitor, Waiter *waiter, int64_t now) {
    waiter->queued_at = now;
    waiter->thread->entering = monitor;
    atomic_store_explicit(&waiter->state, WAITER_QUEUED, memory_order_relaxed);
    waiter_queue_append(&monitor->entry_queue, waiter);
    if (waiter->next == waiter) {
        turn_schedule(monitor, waiter, now);
    }
    if (monitor_queued_hook != NULL) {
        monitor_queued_hook(waiter->thread);
    }
}

// The caller holds the queue lock. Returns whether the duty was not set before.
static bool renew_duty(Monitor *monitor) {
    atomic_store_explicit(&monitor->idle_exits, 0, memory_order_relaxed);
    bool is_new = atomic_load_explicit(&monitor->exit_duty, memory_order_relaxed) == 0;
    atomic_store_explicit(&monitor->exit_duty, 1, memory_order_relaxed);
    return is_new;
}

// The caller holds the queue lock.
static void stop_being_woken(Monitor *monitor, Waiter *waiter) {
    if (atomic_load_explicit(&monitor->woken, memory_order_relaxed) == waiter) {
        atomic_store_explicit(&monitor->woken, NULL, memory_order_relaxed);
        atomic_store_explicit(&monitor->has_follower, false, memory_order_relaxed);
    }
    atomic_store_explicit(&waiter->state, WAITER_QUEUED, memory_order_relaxed);
}

// Such an owner fences on its way in and out. So either the caller sees its release next, or it sees what the caller
// has stored and fenced.
static bool owner_is_blocked(const Monitor *monitor) {
    uint32_t owner = atomic_load(&monitor->owner);
    return owner != MONITOR_UNOWNED && owner != MONITOR_DEFLATED &&
           atomic_load(&thread_from_lock_id(owner)->state) == THREAD_BLOCKED;
}

// Makes sure that somebody will be woken.
static void prepare_to_sleep(Monitor *monitor, Waiter *waiter) {
    mutex_lock(&monitor->queue_lock);
    stop_being_woken(monitor, waiter);
    bool exits_were_unfenced =
        atomic_load_explicit(&monitor->woken, memory_order_relaxed) == NULL && renew_duty(monitor);
    // A full fence, paired with the one in monitor_finish_exit.
    mutex_unlock(&monitor->queue_lock);
    if (exits_were_unfenced && !owner_is_blocked(monitor)) {
        process_fence();
    }
}

// The caller holds the queue lock.
static void rouse(Monitor *monitor, Waiter *waiter) {
    waiter_stop_spinning(monitor, waiter);
    atomic_store_explicit(&waiter->state, WAITER_WOKEN, memory_order_release);
}

// The same, and exits leave the waking of others to it.
static void mark_woken(Monitor *monitor, Waiter *waiter) {
    atomic_store_explicit(&monitor->woken, waiter, memory_order_relaxed);
    rouse(monitor, waiter);
}

static void leave_queue(Monitor *monitor, Waiter *waiter) {
    mutex_lock(&monitor->queue_lock);
    bool was_first = waiter_queue_first(&monitor->entry_queue) == waiter;
    stop_being_woken(monitor, waiter);
    waiter_queue_remove(&monitor->entry_queue, waiter);
    const Waiter *first = waiter_queue_first(&monitor->entry_queue);
    if (first != NULL && atomic_load_explicit(&monitor->woken, memory_order_relaxed) == NULL) {
        if (waiter->follows) {
            // It has not slept, so it is no reason to fence the next burst's exits.
            atomic_store_explicit(&monitor->exit_duty, 1, memory_order_relaxed);
        } else {
            renew_duty(monitor);
        }
    }
    if (was_first) {
        turn_schedule(monitor, first, first == NULL ? 0 : clock_monotonic_nanos());
    }
    waiter->thread->entering = NULL;
    mutex_unlock(&monitor->queue_lock);
}

static bool is_woken(const Waiter *waiter) {
    // Acquire, paired with wake_one: a hand-off's store to the owner is visible.
    return atomic_load_explicit(&waiter->state, memory_order_acquire) == WAITER_WOKEN;
}

static bool owns_or_claims(const Thread *self, Monitor *monitor) {
    return atomic_load(&monitor->owner) == self->lock_id || monitor_try_claim(self, monitor);
}

// While contenders fill the processors, each thread that an exit woke would preempt one of them and go back to sleep.
// So one stays woken, and only looks in between naps.
static bool should_stand_by(Thread *self, const Monitor *monitor, const Waiter *waiter) {
    int64_t now = clock_monotonic_nanos();
    spin_note_processor(self);
    return turn_was_interrupted(self, monitor, now) && turn_is_busy(self, monitor, now) &&
           atomic_load(&monitor->woken) == waiter && atomic_load(&monitor->heir) != self->lock_id;
}

static void give_way(Thread *self, Monitor *monitor, const Waiter *waiter) {
    while (burst_nap(self, monitor) && should_stand_by(self, monitor, waiter)) {
    }
}

static void sleep_until_woken(Thread *self, Monitor *monitor, Waiter *waiter) {
    spin_note_processor(self);
    atomic_store_explicit(&waiter->processor, processor_number(), memory_order_relaxed);
    counter_add(COUNTER_MONITOR_SLEEPS, 1);
    monitor_record_sleep(monitor);
    while (!is_woken(waiter)) {
        parker_park(self, &self->wakeup, DEADLINE_NEVER);
    }
    spin_note_processor(self);
    if (atomic_load(&monitor->owner) != self->lock_id &&
        (should_stand_by(self, monitor, waiter) || burst_is_under_way(monitor))) {
        give_way(self, monitor, waiter);
    }
}

void monitor_acquire_queued(Thread *self, Monitor *monitor, Waiter *waiter) {
    while (!owns_or_claims(self, monitor) && !(is_woken(waiter) && spin_for_monitor(self, monitor, NULL))) {
        prepare_to_sleep(monitor, waiter);
        if (owns_or_claims(self, monitor)) {
            break;
        }
        sleep_until_woken(self, monitor, waiter);
    }
    leave_queue(monitor, waiter);
}

// How a contender goes about it.
typedef struct Approach {
    bool may_spin;
    bool ends_turn; // It wakes the first in the queue.
    bool gives_way; // It naps, unless another thread is woken.
} Approach;

static Approach choose_approach(Thread *self, Monitor *monitor) {
    int64_t now = clock_monotonic_nanos();
    spin_note_processor(self);
    // Under a blocked owner the heir would only go back to sleep.
    bool ends_turn = turn_is_over(self, monitor, now) && !owner_is_blocked(monitor);
    if (ends_turn || turn_was_interrupted(self, monitor, now)) {
        Approach approach = {.ends_turn = ends_turn, .gives_way = turn_is_busy(self, monitor, now)};
        turn_leave(self);
        return approach;
    }
    bool is_hindered = burst_is_hindered_by(self, monitor, now);
    return (Approach){.may_spin = !is_hindered, .gives_way = is_hindered};
}

// False if the monitor has been deflated. Otherwise `*woken` is the waiter that exits count on, if any. That is the
// caller's if it gives way and no other is woken, so that exits have nothing to do.
static bool join_queue(Monitor *monitor, Waiter *waiter, bool ends_turn, const Waiter **woken) {
    int64_t now = clock_monotonic_nanos();
    resources_review_processor_count(now);
    mutex_lock(&monitor->queue_lock);
    if (atomic_load(&monitor->owner) == MONITOR_DEFLATED) {
        mutex_unlock(&monitor->queue_lock);
        return false;
    }
    Waiter *heir = ends_turn ? waiter_queue_first(&monitor->entry_queue) : NULL;
    Thread *heirs_thread = NULL;
    if (heir != NULL) {
        heirs_thread = heir->thread;
        rouse(monitor, heir);
    }
    monitor_enqueue(monitor, waiter, now);
    Waiter *candidate = waiter->gives_way ? waiter : heir;
    if (candidate != NULL && atomic_load_explicit(&monitor->woken, memory_order_relaxed) == NULL) {
        mark_woken(monitor, candidate);
    }
    *woken = atomic_load_explicit(&monitor->woken, memory_order_relaxed);
    mutex_unlock(&monitor->queue_lock);
    if (heirs_thread != NULL) {
        parker_unpark(&heirs_thread->wakeup);
    }
    return true;
}

bool monitor_contend(Thread *self, Monitor *monitor, Ref object) {
    monitor_record_contention(self, monitor);
    Approach approach = choose_approach(self, monitor);
    if (approach.may_spin && spin_for_monitor(self, monitor, object_header(object))) {
        return true;
    }
    Waiter waiter = {.thread = self, .gives_way = approach.gives_way};
    const Waiter *woken;
    if (!join_queue(monitor, &waiter, approach.ends_turn, &woken)) {
        return false;
    }
    if (woken == &waiter) {
        give_way(self, monitor, &waiter);
    } else if (woken != NULL) {
        sleep_until_woken(self, monitor, &waiter);
    }
    monitor_acquire_queued(self, monitor, &waiter);
    return true;
}

// A woken thread needs it too, as it may be short of a processor. One that gives way by choice does not.
static bool queue_needs_care(Monitor *monitor) {
    return atomic_load(&monitor->entry_queue) != NULL && atomic_load(&monitor->napper) == NULL &&
           !atomic_load(&monitor->has_follower);
}

// Exits stay fenced until that has cost about as much as the process-wide fence of the next sleeper will.
static uint32_t idle_exit_limit(void) {
    return (uint32_t)knobs.duty_exits * resources_last_processor_count();
}

// Exits stop fencing only if they have come every BurstNanos, on average, for that long.
static void note_idle_exit(Monitor *monitor, int64_t watched_nanos) {
    uint32_t exits = atomic_load_explicit(&monitor->idle_exits, memory_order_relaxed) + 1;
    atomic_store_explicit(&monitor->idle_exits, exits, memory_order_relaxed);
    bool may_relax = watched_nanos <= (int64_t)exits * knobs.burst_nanos;
    if (may_relax && exits > idle_exit_limit() && process_fence_method() != PROCESS_FENCE_NONE &&
        mutex_try_lock(&monitor->queue_lock)) {
        if (atomic_load(&monitor->entry_queue) == NULL || atomic_load(&monitor->woken) != NULL) {
            atomic_store_explicit(&monitor->exit_duty, 0, memory_order_relaxed);
        }
        mutex_unlock(&monitor->queue_lock);
    }
}

// The latest has the warmest cache and, after notifyAll, the best chance that its condition holds. But a busy
// kernel wakes a thread where it slept, and if that is here it would stand behind the caller while a processor idles.
static Waiter *choose_recent_waiter(Waiter *first) {
    int32_t here = processor_number();
    Waiter *waiter = first->previous;
    for (int looked_at = 0; looked_at < RECENT_WAITERS; looked_at++, waiter = waiter->previous) {
        if (knobs.same_processor == 0 || atomic_load_explicit(&waiter->processor, memory_order_relaxed) != here) {
            return waiter;
        }
    }
    // The kernel is quickest to move the one that has not run for longest.
    return first;
}

// The caller holds the queue lock. Null if there is nobody to wake.
static Waiter *choose_waiter(Monitor *monitor, bool is_starving) {
    Waiter *first = waiter_queue_first(&monitor->entry_queue);
    Waiter *woken = atomic_load(&monitor->woken);
    if (first == NULL) {
        return NULL;
    }
    if (!is_starving) {
        return woken == NULL ? choose_recent_waiter(first) : NULL;
    }
    // Running threads give their processors up to a woken one only if they find the lock taken. If another
    // thread has slipped in, its exit tries the hand-off again.
    Waiter *heir = woken != NULL ? woken : first;
    return monitor_try_claim(heir->thread, monitor) ? heir : NULL;
}

static void wake_one(const Thread *self, Monitor *monitor, int64_t now, bool is_starving) {
    Thread *thread = NULL;
    mutex_lock(&monitor->queue_lock);
    Waiter *waiter = choose_waiter(monitor, is_starving);
    if (waiter != NULL) {
        thread = waiter->thread;
        if (waiter->is_spinning && !is_starving && self->waiting_on != monitor) {
            burst_appoint_follower(monitor, waiter);
        }
        mark_woken(monitor, waiter);
        atomic_store_explicit(&monitor->woken_at, now, memory_order_relaxed);
    }
    mutex_unlock(&monitor->queue_lock);
    if (thread != NULL) {
        if (is_starving) {
            counter_add(COUNTER_MONITOR_HANDOFFS, 1);
        }
        parker_unpark(&thread->wakeup);
    }
}

void monitor_finish_exit(Thread *self, Monitor *monitor) {
    // Storing the state again is a full fence, paired with prepare_to_sleep: that thread sees the monitor free, or we
    // see it queued.
    atomic_store(&self->state, THREAD_ACTIVE);
    // A successor is taking the owner's line just now, and even a look at it would hold that up.
    if (atomic_load(&monitor->spin.successor) != 0 && !turn_is_overdue(monitor, clock_monotonic_nanos())) {
        return;
    }
    if (!queue_needs_care(monitor)) {
        note_idle_exit(monitor, 0);
        return;
    }
    spin_note_processor(self);
    if (atomic_load(&monitor->owner) != MONITOR_UNOWNED) {
        return;
    }
    int64_t now = clock_monotonic_nanos();
    if (turn_is_overdue(monitor, now)) {
        wake_one(self, monitor, now, true);
    } else if (atomic_load(&monitor->woken) != NULL) {
        // Watching over a woken thread would cost a burst more than its critical sections do.
        note_idle_exit(monitor, now - atomic_load_explicit(&monitor->woken_at, memory_order_relaxed));
    } else if (atomic_load(&monitor->spin.successor) == 0) {
        wake_one(self, monitor, now, false);
    }
}
