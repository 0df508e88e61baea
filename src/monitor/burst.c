#include "monitor/burst.h"

#include "base/counters.h"
#include "monitor/knobs.h"
#include "os/futex.h"
#include "os/resources.h"

enum {
    // Threads that poll for each other's writes under the lock look like rivals too. This many entries
    // between naps keep their exchanges as quick as they would be through wait and notify.
    CONTENTIONS_PER_REVIEW = 32,
    // How many times BurstNanos may lie between one contended entry of a rival and the next.
    RIVAL_SLACK = 8,
    // A burst is so many glances in a row, each after a gap in which it has had time for so many entries.
    GLANCES = 3,
    ENTRIES_PER_GLANCE = 4,
};

bool burst_has_rival(Thread *self) {
    if (++self->contentions % CONTENTIONS_PER_REVIEW != 0) {
        return false;
    }
    int64_t previous = self->contentions_reviewed_at;
    self->contentions_reviewed_at = clock_monotonic_nanos();
    return self->contentions_reviewed_at - previous < (int64_t)knobs.burst_nanos * RIVAL_SLACK * CONTENTIONS_PER_REVIEW;
}

bool burst_is_under_way(const Monitor *monitor) {
    if (resources_last_processor_count() == 1) {
        return false;
    }
    uint32_t acquisitions = atomic_load_explicit(&monitor->acquisitions, memory_order_relaxed);
    for (int glance = 0; glance < GLANCES; glance++) {
        int64_t end = clock_deadline_after(ENTRIES_PER_GLANCE, knobs.burst_nanos);
        while (clock_monotonic_nanos() < end) {
            processor_pause();
        }
        uint32_t before = acquisitions;
        acquisitions = atomic_load_explicit(&monitor->acquisitions, memory_order_relaxed);
        if (acquisitions - before < ENTRIES_PER_GLANCE) {
            return false;
        }
    }
    return true;
}

void burst_nap(Thread *self, Monitor *monitor) {
    counter_add(COUNTER_MONITOR_NAPS, 1);
    // A permit may be left from the waking that made this thread the woken one.
    parker_try_take(&self->wakeup);
    atomic_store(&monitor->napper, self);
    parker_park(self, &self->wakeup, clock_deadline_after(knobs.nap_micros, NANOS_PER_MICRO));
    atomic_store(&monitor->napper, NULL);
    // The time asleep says nothing about how much this thread wants the lock.
    self->contentions_reviewed_at = clock_monotonic_nanos();
}

void burst_end(Monitor *monitor) {
    Thread *napper = atomic_load_explicit(&monitor->napper, memory_order_relaxed);
    if (napper != NULL) {
        parker_unpark(&napper->wakeup);
    }
}
