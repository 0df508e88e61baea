#include "monitor/burst.h"

#include "base/counters.h"
#include "monitor/knobs.h"
#include "os/futex.h"
#include "os/resources.h"

// Times here are multiples of BurstNanos.
enum {
    // A thread contends for at least this long between naps. Threads that poll for each other's writes under
    // the lock look like rivals too, and this keeps their exchanges as quick as through wait and notify.
    REVIEW_PERIOD = 25,
    // A rival needs the lock again within this long of its last review.
    LONGEST_REVIEW_PERIOD = 250,
    // A pair that does better together loses by each watch, and by each chance of a wrong answer.
    REST_AFTER_VAIN_WATCH = 500,
    // A lock that is taken less often than this is not worth watching.
    SLOWEST_SHARED_PACE = 2,
    // Each glance takes the monitor's cache line from its owner, so they are this far apart.
    GLANCE_GAP = 5,
    // A thread that parks again within the first of these holds back for the second.
    QUICK_RETURN = 5,
    HOLD_BACK = 10,
    // So does one that passes a fair lock on this soon after it got it.
    QUICK_SECTION = 2,
    // A thread in a convoy watches the lock for the first of these, and leaves it by returns within the second.
    CONVOY_WATCH = 5,
    QUICK_CONVOY_RETURN = 3,
    // A follower glances at the monitor this often.
    FOLLOWER_GAP = 2,
};

enum {
    GLANCES = 2,
    LEAST_CONTENTIONS_PER_REVIEW = 3,
    // So that watching in vain costs a pair with longer sections no larger a share of its entries.
    LEAST_ENTRIES_PER_REVIEW = 64,
    // With fewer entries between a follower's glances, the notifier has work outside the lock to overlap with.
    LEAST_FOLLOWED_ENTRIES = 6,
    MOST_FOLLOWER_GLANCES = 25,
    // After following in vain, this many notified threads go straight for the lock.
    FOLLOWS_SKIPPED = 15,
    LEAST_CONVOY_PARKS = 4,
    MOST_STEADY_PARKS = 64,
};

static uint32_t acquisitions_of(const Monitor *monitor) {
    return atomic_load_explicit(&monitor->acquisitions, memory_order_relaxed);
}

static void pause_until(int64_t deadline) {
    while (clock_monotonic_nanos() < deadline) {
        processor_pause();
    }
}

static bool is_taken_every(const Monitor *monitor, int64_t nanos) {
    if (nanos == 0 || resources_last_processor_count() == 1) {
        return false;
    }
    int64_t gap = (int64_t)GLANCE_GAP * knobs.burst_nanos;
    uint32_t acquisitions = acquisitions_of(monitor);
    for (int glance = 0; glance < GLANCES; glance++) {
        pause_until(clock_monotonic_nanos() + gap);
        uint32_t before = acquisitions;
        acquisitions = acquisitions_of(monitor);
        if ((acquisitions - before) * nanos < gap) {
            return false;
        }
    }
    return true;
}

bool burst_is_under_way(const Monitor *monitor) {
    return is_taken_every(monitor, atomic_load_explicit(&monitor->burst_pace, memory_order_relaxed));
}

static void begin_review(Thread *self, const Monitor *monitor) {
    self->reviewed_monitor = monitor;
    self->reviewed_acquisitions = acquisitions_of(monitor);
    self->reviewed_at = clock_monotonic_nanos();
}

static void put_off_review(Thread *self, int64_t units) {
    self->reviewed_monitor = NULL;
    self->reviewed_at = clock_monotonic_nanos() + units * knobs.burst_nanos;
}

bool burst_is_hindered_by(Thread *self, Monitor *monitor, int64_t now) {
    if (++self->contentions % LEAST_CONTENTIONS_PER_REVIEW != 0) {
        return false;
    }
    int64_t unit = knobs.burst_nanos;
    int64_t elapsed = now - self->reviewed_at;
    if (elapsed < REVIEW_PERIOD * unit) {
        return false;
    }
    uint32_t entries = acquisitions_of(monitor) - self->reviewed_acquisitions;
    bool is_under_review = self->reviewed_monitor == monitor && elapsed < LONGEST_REVIEW_PERIOD * unit;
    if (is_under_review && entries < LEAST_ENTRIES_PER_REVIEW) {
        return false;
    }
    int64_t nanos_per_entry = elapsed / MAX(entries, 1);
    bool is_rival = is_under_review && nanos_per_entry < SLOWEST_SHARED_PACE * unit;
    int64_t pace = MIN(nanos_per_entry, unit);
    bool is_hindered = is_rival && is_taken_every(monitor, pace);
    if (is_under_review) {
        atomic_store_explicit(&monitor->burst_pace, is_hindered ? (uint32_t)pace : 0, memory_order_relaxed);
    }
    if (is_rival && !is_hindered) {
        put_off_review(self, REST_AFTER_VAIN_WATCH);
    } else {
        begin_review(self, monitor);
    }
    return is_hindered;
}

bool burst_nap(Thread *self, Monitor *monitor) {
    counter_add(COUNTER_MONITOR_NAPS, 1);
    // A permit may be left from the waking that made this thread the woken one, or from a hand-off.
    parker_try_take(&self->wakeup);
    if (atomic_load(&monitor->owner) == self->lock_id) {
        return false;
    }
    atomic_store(&monitor->napper, self);
    bool was_cut_short = parker_park(self, &self->wakeup, clock_deadline_after(knobs.nap_micros, NANOS_PER_MICRO));
    atomic_store(&monitor->napper, NULL);
    // Neither the nap nor the waking of the next thread says how well two threads share the lock.
    put_off_review(self, 0);
    return !was_cut_short;
}

static bool hold_back_if_within(int64_t since, int64_t units) {
    int64_t unit = knobs.burst_nanos;
    int64_t now = clock_monotonic_nanos();
    bool holds_back = now - since < units * unit && resources_last_processor_count() > 1;
    if (holds_back) {
        pause_until(now + HOLD_BACK * unit);
    }
    return holds_back;
}

void burst_before_park(Thread *self, ParkedLock lock) {
    if (lock != PARKED_FOR_BARGING_LOCK) {
        self->steady_parks = 0;
        return;
    }
    // Watching the lock brings a thread back sooner, which is no sign that its sections are short.
    bool is_quick = burst_is_in_convoy(self) ? clock_monotonic_nanos() - self->lock_permit_at <
                                                   (int64_t)QUICK_CONVOY_RETURN * knobs.burst_nanos
                                             : hold_back_if_within(self->lock_permit_at, QUICK_RETURN);
    // Only halved: a permit that a watch has left behind ends the next park at once, and so looks the same.
    self->steady_parks = is_quick ? self->steady_parks / 2 : MIN(self->steady_parks + 1, MOST_STEADY_PARKS);
}

bool burst_is_in_convoy(const Thread *self) {
    return self->steady_parks >= LEAST_CONVOY_PARKS && !self->permit.was_idle && resources_last_processor_count() > 1;
}

bool burst_watch_lock(Thread *self, const _Atomic uint32_t *state) {
    int64_t deadline = clock_monotonic_nanos() + (int64_t)CONVOY_WATCH * knobs.burst_nanos;
    // Relaxed: the caller goes on to take the lock in the usual way.
    while (atomic_load_explicit(state, memory_order_relaxed) != 0 && !parker_try_take(&self->permit)) {
        if (clock_monotonic_nanos() >= deadline) {
            self->steady_parks = 0;
            return false;
        }
        processor_pause();
    }
    processor_prefetch_to_write((const void *)state);
    return true;
}

void burst_after_park(Thread *self, ParkedLock lock) {
    if (lock != PARKED_FOR_NO_LOCK) {
        *(lock == PARKED_FOR_FAIR_LOCK ? &self->fair_permit_at : &self->lock_permit_at) = clock_monotonic_nanos();
    }
}

void burst_after_unpark(Thread *self) {
    if (self->fair_permit_at != 0) {
        hold_back_if_within(self->fair_permit_at, QUICK_SECTION);
        self->fair_permit_at = 0;
    }
}

void burst_appoint_follower(Monitor *monitor, Waiter *waiter) {
    uint8_t skips = atomic_load_explicit(&monitor->follows_to_skip, memory_order_relaxed);
    if (skips > 0) {
        atomic_store_explicit(&monitor->follows_to_skip, skips - 1, memory_order_relaxed);
    } else if (knobs.burst_nanos != 0) {
        waiter->follows = true;
        waiter->acquisitions = acquisitions_of(monitor);
        atomic_store_explicit(&waiter->gives_way, true, memory_order_relaxed);
        atomic_store_explicit(&monitor->has_follower, true, memory_order_relaxed);
    }
}

static bool burst_ends_within_a_gap(const Waiter *waiter) {
    int64_t deadline = DEADLINE_NEVER;
    // Relaxed: the lock itself orders what the burst wrote.
    while (atomic_load_explicit(&waiter->gives_way, memory_order_relaxed)) {
        int64_t now = clock_monotonic_nanos();
        if (now >= deadline) {
            return false;
        }
        deadline = MIN(deadline, now + (int64_t)FOLLOWER_GAP * knobs.burst_nanos);
        processor_pause();
    }
    return true;
}

void burst_follow(const Thread *self, Monitor *monitor, const Waiter *waiter) {
    uint32_t acquisitions = waiter->acquisitions;
    for (int glance = 0; glance < MOST_FOLLOWER_GLANCES && !thread_poll_is_pending(self); glance++) {
        if (burst_ends_within_a_gap(waiter)) {
            return;
        }
        uint32_t before = acquisitions;
        acquisitions = acquisitions_of(monitor);
        if (acquisitions - before < LEAST_FOLLOWED_ENTRIES) {
            if (glance == 0 && atomic_load_explicit(&waiter->gives_way, memory_order_relaxed)) {
                atomic_store_explicit(&monitor->follows_to_skip, FOLLOWS_SKIPPED, memory_order_relaxed);
            }
            return;
        }
    }
}

Thread *burst_end(Monitor *monitor) {
    Waiter *woken = atomic_load_explicit(&monitor->woken, memory_order_relaxed);
    if (woken != NULL) {
        atomic_store_explicit(&woken->gives_way, false, memory_order_relaxed);
    }
    return atomic_load_explicit(&monitor->napper, memory_order_relaxed);
}
