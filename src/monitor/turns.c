#include "monitor/turns.h"

#include "monitor/knobs.h"

enum {
    // However many threads starve, hand-offs come no more often than MaxWaitMicros divided by this. One at every exit
    // would make a convoy.
    HANDOFFS_PER_MAX_WAIT = 2,
    // A turn ends before the hand-off is due, by MaxWaitMicros divided by this.
    HEAD_STARTS_PER_MAX_WAIT = 8,
    // A queue is stuck once its first has waited for MaxWaitMicros divided by this.
    LONG_WAITS_PER_MAX_WAIT = 4,
    LEAST_BUSY_RETURNS = 4,
    // Processors beyond so many share them.
    SEAT_COUNT = 256,
};

// Who last contended on a processor. It is only a hint: records are never freed, and the monitor is only compared.
typedef struct Seat {
    _Alignas(64) _Atomic(const Thread *) thread;
    _Atomic(const Monitor *) monitor;
    _Atomic int64_t taken_at;
    _Atomic uint32_t returns; // How often that thread has contended again, with no other between.
} Seat;

static Seat seats[SEAT_COUNT];

static int64_t max_wait_nanos(void) {
    return knobs.max_wait_micros * NANOS_PER_MICRO;
}

static int32_t last_processor_of(const Thread *thread) {
    return atomic_load_explicit(&thread->last_processor, memory_order_relaxed);
}

static Seat *seat_of(const Thread *thread) {
    return &seats[last_processor_of(thread) % SEAT_COUNT];
}

void turn_schedule(Monitor *monitor, const Waiter *first, int64_t now) {
    // Release, paired with turn_is_over: the record is there to be looked at.
    atomic_store_explicit(&monitor->heir, first == NULL ? 0 : first->thread->lock_id, memory_order_release);
    if (first != NULL) {
        int64_t max_wait = max_wait_nanos();
        int64_t time = MAX(first->queued_at + max_wait, now + max_wait / HANDOFFS_PER_MAX_WAIT);
        atomic_store_explicit(&monitor->handoff_time, max_wait == 0 ? DEADLINE_NEVER : time, memory_order_relaxed);
    }
}

bool turn_is_over(const Thread *self, const Monitor *monitor, int64_t now) {
    uint32_t heir = atomic_load_explicit(&monitor->heir, memory_order_acquire);
    if (heir == 0 || !turn_is_overdue(monitor, now + max_wait_nanos() / HEAD_STARTS_PER_MAX_WAIT)) {
        return false;
    }
    // A busy kernel wakes a thread where it slept, so at first only the contender there makes room for it. Later all
    // do, or one of them would take the lock ahead of each hand-off.
    return last_processor_of(thread_from_lock_id(heir)) == last_processor_of(self) || turn_is_overdue(monitor, now);
}

// The caller is running on its processor, so another active thread that was last seen there is not.
static bool is_displaced_by(const Thread *thread, const Thread *self) {
    return thread != self && atomic_load_explicit(&thread->state, memory_order_relaxed) == THREAD_ACTIVE &&
           last_processor_of(thread) == last_processor_of(self);
}

static bool is_in_use_for(const Seat *seat, const Monitor *monitor, int64_t now) {
    // Acquire, paired with turn_was_interrupted: the seat has a thread.
    return atomic_load_explicit(&seat->monitor, memory_order_acquire) == monitor &&
           now - atomic_load_explicit(&seat->taken_at, memory_order_relaxed) < max_wait_nanos();
}

bool turn_was_interrupted(const Thread *self, const Monitor *monitor, int64_t now) {
    Seat *seat = seat_of(self);
    // Acquire, paired with the store below: the record is there to be looked at.
    const Thread *last = is_in_use_for(seat, monitor, now) ? atomic_load(&seat->thread) : NULL;
    if (last != NULL && knobs.same_processor != 0 && is_displaced_by(last, self)) {
        return true;
    }
    uint32_t returns = last == self ? atomic_load_explicit(&seat->returns, memory_order_relaxed) + 1 : 0;
    atomic_store_explicit(&seat->returns, returns, memory_order_relaxed);
    atomic_store_explicit(&seat->taken_at, now, memory_order_relaxed);
    atomic_store_explicit(&seat->thread, self, memory_order_release);
    atomic_store_explicit(&seat->monitor, monitor, memory_order_release);
    return false;
}

void turn_leave(const Thread *self) {
    Seat *seat = seat_of(self);
    if (atomic_load_explicit(&seat->thread, memory_order_relaxed) == self) {
        atomic_store_explicit(&seat->monitor, NULL, memory_order_relaxed);
    }
}

bool turn_is_busy(const Thread *self, const Monitor *monitor, int64_t now) {
    const Seat *seat = seat_of(self);
    return is_in_use_for(seat, monitor, now) &&
           atomic_load_explicit(&seat->returns, memory_order_relaxed) >= LEAST_BUSY_RETURNS &&
           atomic_load_explicit(&monitor->heir, memory_order_relaxed) != 0 &&
           turn_is_overdue(monitor, now + max_wait_nanos() - max_wait_nanos() / LONG_WAITS_PER_MAX_WAIT);
}
