#include "monitor/wait.h"

#include "monitor/burst.h"
#include "monitor/contention.h"
#include "monitor/spin.h"
#include "monitor/table.h"
#include "os/resources.h"

static WaiterState state_of(const Waiter *waiter) {
    // Acquire, paired with the release by which an exit wakes it.
    return atomic_load_explicit(&waiter->state, memory_order_acquire);
}

// The caller holds the queue lock.
static void move_to_entry_queue(Monitor *monitor, Waiter *waiter, int64_t now) {
    waiter_queue_remove(&monitor->wait_set, waiter);
    monitor_enqueue(monitor, waiter, now);
}

// A notification alone wakes nobody: the thread sleeps on until an exit chooses it.
static void sleep_until_woken(Thread *self, const Waiter *waiter, int64_t deadline, bool (*is_cancelled)(Thread *),
                              bool may_spin) {
    bool is_in_time = true;
    while (is_in_time && state_of(waiter) != WAITER_WOKEN && !is_cancelled(self)) {
        is_in_time =
            may_spin ? spin_then_park(self, &self->wakeup, deadline) : parker_park(self, &self->wakeup, deadline);
    }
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

bool monitor_wait(Thread *self, Handle object, int64_t deadline, bool (*is_cancelled)(Thread *self)) {
    Monitor *monitor = monitor_inflate_held(self, object);
    Waiter waiter = {.thread = self, .state = WAITER_IN_WAIT_SET};
    self->waiting_on = monitor;
    mutex_lock(&monitor->queue_lock);
    waiter_queue_append(&monitor->wait_set, &waiter);
    // All that are here already go first, and a spinner would keep one of them from a processor.
    bool may_spin = ++monitor->waiter_count <= resources_last_processor_count();
    mutex_unlock(&monitor->queue_lock);
    uint32_t reentries = monitor->reentries;
    monitor->reentries = 0;
    monitor_release(self, monitor);
    burst_end(monitor);

    sleep_until_woken(self, &waiter, deadline, is_cancelled, may_spin);
    bool is_notified = !give_up_waiting(monitor, &waiter);

    monitor_acquire_queued(self, monitor, &waiter);
    monitor->reentries = reentries;
    self->waiting_on = NULL;
    return is_notified;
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
    for (Waiter *waiter = waiter_queue_first(&monitor->wait_set); waiter != NULL;
         waiter = all ? waiter_queue_first(&monitor->wait_set) : NULL) {
        move_to_entry_queue(monitor, waiter, now);
    }
    // The next exit is our own, so this needs no fence.
    atomic_store_explicit(&monitor->exit_duty, 1, memory_order_relaxed);
    mutex_unlock(&monitor->queue_lock);
}
