#include "monitor/wait.h"

#include "monitor/burst.h"
#include "monitor/contention.h"
#include "monitor/spin.h"
#include "monitor/table.h"
#include "monitor/turns.h"
#include "object/well_known.h"
#include "os/futex.h"
#include "os/resources.h"

// What a notifier writes of the thread that it notifies, and that thread writes again as it returns. Each line leads to
// the next, so they would cross between the processors one after another. These addresses are only ever prefetched.
typedef struct WaiterLines {
    const Monitor *monitor;
    const Waiter *waiter;
    const Thread *thread;
    const void *java_status;
} WaiterLines;

static _Thread_local WaiterLines last_notified;

static WaiterLines lines_of(const Monitor *monitor, const Waiter *waiter) {
    const Thread *thread = waiter->thread;
    return (WaiterLines){monitor, waiter, thread, object_field(thread->java_thread, well_known_offsets.thread_status)};
}

static void prefetch_lines(const WaiterLines *lines) {
    processor_prefetch_to_write(lines->waiter);
    __builtin_prefetch(&lines->thread->java_thread);
    processor_prefetch_to_write(&lines->thread->entering);
    processor_prefetch_to_write(&lines->thread->waited.since);
    processor_prefetch_to_write(lines->java_status);
}

static WaiterState state_of(const Waiter *waiter) {
    // Acquire, paired with the release by which an exit wakes it.
    return atomic_load_explicit(&waiter->state, memory_order_acquire);
}

// The caller holds the queue lock.
static void move_to_entry_queue(Monitor *monitor, Waiter *waiter, int64_t now) {
    waiter_queue_remove(&monitor->wait_set, waiter);
    monitor_enqueue(monitor, waiter, now);
}

// The waiter is the caller's.
static void stop_spinning(Monitor *monitor, Waiter *waiter) {
    if (state_of(waiter) != WAITER_WOKEN) {
        mutex_lock(&monitor->queue_lock);
        waiter_stop_spinning(monitor, waiter);
        mutex_unlock(&monitor->queue_lock);
    }
}

// Returns whether the caller may spin for its wake-up.
static bool release_into_wait_set(Thread *self, Monitor *monitor, Waiter *waiter) {
    bool may_spin = spin_may_earn_permit(&self->wakeup);
    turn_leave(self);
    mutex_lock(&monitor->queue_lock);
    waiter_queue_append(&monitor->wait_set, waiter);
    bool is_relieved = atomic_load_explicit(&monitor->woken, memory_order_relaxed) != NULL;
    const Waiter *first = waiter_queue_first(&monitor->entry_queue);
    bool next_owner_is_counted = !is_relieved && first != NULL && first->previous->is_spinning;
    // The next owner needs a processor too.
    may_spin =
        may_spin && monitor->spinning_waiters + (next_owner_is_counted ? 0U : 1U) < resources_last_processor_count();
    waiter->is_spinning = may_spin;
    monitor->spinning_waiters += may_spin;
    monitor_disown(monitor);
    Thread *napper = burst_end(monitor);
    mutex_unlock(&monitor->queue_lock);
    if (napper != NULL) {
        parker_unpark(&napper->wakeup);
    }
    // By C4 a woken thread will do, and touching the monitor again would take its line from that one.
    if (!is_relieved) {
        monitor_do_exit_duty(self, monitor);
    }
    return may_spin;
}

static bool is_waiting(Thread *self, const Waiter *waiter, bool (*is_cancelled)(Thread *self)) {
    // A notification alone wakes nobody: the thread waits on until an exit chooses it.
    return state_of(waiter) != WAITER_WOKEN && !is_cancelled(self);
}

// Returns false if a notification came first.
static bool give_up_waiting(Monitor *monitor, Waiter *waiter) {
    if (state_of(waiter) != WAITER_IN_WAIT_SET) {
        return false;
    }
    mutex_lock(&monitor->queue_lock);
    bool is_unnotified = state_of(waiter) == WAITER_IN_WAIT_SET;
    if (is_unnotified) {
        move_to_entry_queue(monitor, waiter, clock_monotonic_nanos());
    }
    mutex_unlock(&monitor->queue_lock);
    return is_unnotified;
}

// Returns whether a permit came meanwhile.
static bool spin_while_waiting(Thread *self, Monitor *monitor, Waiter *waiter, bool (*is_cancelled)(Thread *self)) {
    WaiterLines own = lines_of(monitor, waiter);
    bool had_permit = false;
    while (is_waiting(self, waiter, is_cancelled) && spin_for_permit(self, &self->wakeup)) {
        had_permit = true;
        prefetch_lines(&own);
        processor_prefetch_to_write(&self->handles);
    }
    stop_spinning(monitor, waiter);
    return had_permit;
}

bool monitor_wait(Thread *self, Handle object, int64_t deadline, bool (*is_cancelled)(Thread *self)) {
    Monitor *monitor = monitor_inflate_held(self, object);
    Waiter waiter = {.thread = self, .state = WAITER_IN_WAIT_SET};
    self->waiting_on = monitor;
    uint32_t reentries = monitor->reentries;
    monitor->reentries = 0;
    bool came_quickly =
        release_into_wait_set(self, monitor, &waiter) && spin_while_waiting(self, monitor, &waiter, is_cancelled);
    while (is_waiting(self, &waiter, is_cancelled) && sleep_for_permit(self, &self->wakeup, deadline)) {
    }
    bool is_notified = !give_up_waiting(monitor, &waiter);
    if (state_of(&waiter) == WAITER_WOKEN && waiter.follows) {
        burst_follow(self, monitor, &waiter);
    }

    // All three lines are in the last owner's cache, and can travel at once.
    processor_prefetch_to_write(monitor);
    processor_prefetch_to_write(&monitor->spin);
    processor_prefetch_to_write(object_header(handle_get(object)));
    // Threads that hand work to and fro notify the same one again.
    if (came_quickly && last_notified.monitor == monitor) {
        prefetch_lines(&last_notified);
    }
    monitor_acquire_queued(self, monitor, &waiter);
    monitor->reentries = reentries;
    self->waiting_on = NULL;
    return is_notified;
}

// Exits wake the latest in the entry queue, so those that are still spinning go last. The caller holds the queue lock.
static void notify_all(Monitor *monitor, int64_t now) {
    WaiterQueue spinning = NULL;
    for (Waiter *waiter; (waiter = waiter_queue_first(&monitor->wait_set)) != NULL;) {
        waiter_queue_remove(&monitor->wait_set, waiter);
        if (waiter->is_spinning) {
            waiter_queue_append(&spinning, waiter);
        } else {
            monitor_enqueue(monitor, waiter, now);
        }
    }
    for (Waiter *waiter; (waiter = waiter_queue_first(&spinning)) != NULL;) {
        waiter_queue_remove(&spinning, waiter);
        monitor_enqueue(monitor, waiter, now);
    }
}

void monitor_notify(Ref object, bool all) {
    uint32_t word = lock_word_load(object);
    if (lock_word_tag(word) != LOCK_TAG_INFLATED) {
        return;
    }
    // Only an owner adds to the wait set, so if it looks empty it is.
    Monitor *monitor = monitor_of_word(word);
    if (waiter_queue_first(&monitor->wait_set) == NULL) {
        return;
    }
    int64_t now = clock_monotonic_nanos();
    mutex_lock(&monitor->queue_lock);
    Waiter *first = waiter_queue_first(&monitor->wait_set);
    if (first != NULL) {
        last_notified = lines_of(monitor, first);
    }
    if (all) {
        notify_all(monitor, now);
    } else if (first != NULL) {
        move_to_entry_queue(monitor, first, now);
    }
    // The next exit is our own, so this needs no fence.
    atomic_store_explicit(&monitor->exit_duty, 1, memory_order_relaxed);
    mutex_unlock(&monitor->queue_lock);
}
