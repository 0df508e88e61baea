#include "gc/marking_cycle.h"

#include "base/counters.h"
#include "base/log.h"
#include "gc/candidates.h"
#include "gc/marking.h"
#include "gc/pause.h"
#include "gc/policy.h"
#include "gc/references.h"
#include "gc/refinement.h"
#include "gc/roots.h"
#include "gc/satb.h"
#include "gc/scrubbing.h"
#include "gc/space.h"
#include "gc/workers.h"
#include "os/clock.h"
#include "os/futex.h"
#include "thread/handshake.h"
#include "thread/thread_list.h"
#include "thread/transition.h"

// A step that wakes helpers must be long enough to repay that.
enum { SHARED_SCRUB_REGIONS = 4 };

// The background thread is active while it changes this, so a pause sees it between steps.
static struct {
    _Atomic CyclePhase phase;
    uint32_t id;
    bool has_flushed_threads;
    int64_t start_nanos;
} cycle;

static _Atomic uint32_t ended_count;

static struct {
    _Atomic uint32_t next_region;
    const Thread *poller;
    uint32_t regions_each; // Of the current step.
    RememberedCards found[MAX_WORKERS];
} scrub;

CyclePhase marking_cycle_phase(void) {
    return cycle.phase;
}

void marking_cycle_start(uint32_t id) {
    cycle.phase = CYCLE_MARKING;
    cycle.id = id;
    cycle.has_flushed_threads = false;
    cycle.start_nanos = clock_monotonic_nanos();
    policy_note_marking_start();
    marking_begin();
    satb_set_active(true);
    LOG(LOG_GC, "GC(%u) Concurrent Mark Cycle", id);
}

static void end_cycle(void) {
    marking_reset();
    cycle.phase = CYCLE_IDLE;
    ended_count++;
    futex_wake_all(&ended_count);
    LOG(LOG_GC, "GC(%u) Concurrent Mark Cycle %s", cycle.id, pause_format_duration(cycle.start_nanos).text);
}

void marking_cycle_await(Thread *self) {
    uint32_t ended = ended_count;
    while (cycle.phase != CYCLE_IDLE && ended_count == ended) {
        thread_enter_blocked(self);
        futex_wait(&ended_count, ended, DEADLINE_NEVER);
        thread_leave_blocked(self);
    }
}

static bool is_wholly_dead(uint32_t index) {
    const Region *region = &regions[index];
    RegionType type = region_type(index);
    return (type == REGION_OLD || type == REGION_LARGE) && region->live_words == 0 && region->pin_count == 0 &&
           region->mark_top == region->top;
}

static void release_dead_regions(void) {
    for (uint32_t index = 1; index < region_limit; index++) {
        if (is_wholly_dead(index)) {
            old_space.region = old_space.region == index ? NO_REGION : old_space.region;
            region_poison(index);
            region_release(index);
        }
    }
}

static void flush_thread(Thread *target, void *context) {
    (void)context;
    satb_flush(target);
}

static void complete_marking(void) {
    for (Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
        satb_flush(thread);
    }
    // Compiled code holds its constants weakly, and a frame or a request to compile that is newer than the snapshot
    // needs all those of its code.
    roots_visit_strong(marking_visitor(), ROOTS_STRONG);
    satb_drain(marking_visitor());
    satb_set_active(false);
    marking_finish();

    uint32_t size_before = policy_old_size();
    release_dead_regions();
    uint32_t expected_gain = candidates_choose();
    for (uint32_t index = 1; index < region_limit; index++) {
        regions[index].scrub_top = region_type(index) == REGION_OLD ? regions[index].mark_top : REF_NULL;
        regions[index].mark_top = REF_NULL;
    }
    policy_note_marking(clock_monotonic_nanos() - cycle.start_nanos, size_before, expected_gain);
    cycle.phase = CYCLE_SCRUBBING;
    scrub.next_region = 1;
}

static void remark(Thread *self) {
    pause_begin(self);
    // A full collection may have come first.
    if (cycle.phase == CYCLE_MARKING) {
        PauseReport report = pause_report_begin(cycle.id);
        complete_marking();
        pause_report_end(&report, "Remark", NULL);
    }
    pause_end(self);
}

static void mark_step(Thread *self) {
    bool had_log = satb_drain(marking_visitor());
    if (marking_step(self) || had_log) {
        return;
    }
    // An entry in a buffer that is not full may lead to much, which is better traced before the pause.
    if (!cycle.has_flushed_threads) {
        cycle.has_flushed_threads = true;
        handshake_all(self, flush_thread, NULL);
    } else {
        remark(self);
    }
}

static void scrub_regions(uint32_t number) {
    uint32_t done = 0;
    do {
        uint32_t index = scrub.next_region++;
        if (index >= region_limit) {
            return;
        }
        // Threads claim regions meanwhile, but no such region has anything to scrub.
        if (region_type(index) == REGION_OLD) {
            region_scrub(index);
        }
        if (candidates_remain()) {
            refinement_rebuild_region(index, &scrub.found[number]);
        }
    } while (++done < scrub.regions_each && !thread_poll_is_pending(scrub.poller));
}

static void scrub_step(const Thread *self) {
    uint32_t count = workers_available_concurrently();
    scrub.poller = self;
    scrub.regions_each = count == 1 ? 1 : SHARED_SCRUB_REGIONS;
    workers_run(count, scrub_regions);
    for (uint32_t number = 0; number < count; number++) {
        remembered_sets_add(&scrub.found[number]);
    }
    if (scrub.next_region >= region_limit) {
        counter_add(COUNTER_MARKING_CYCLES, 1);
        end_cycle();
    }
}

bool marking_cycle_step(Thread *self) {
    switch (marking_cycle_phase()) {
    case CYCLE_MARKING:
        mark_step(self);
        return true;
    case CYCLE_SCRUBBING:
        scrub_step(self);
        return true;
    default:
        return false;
    }
}

void marking_cycle_abort(void) {
    candidates_drop_all();
    if (cycle.phase == CYCLE_IDLE) {
        return;
    }
    satb_set_active(false);
    for (uint32_t index = 1; index < region_limit; index++) {
        regions[index].scrub_top = REF_NULL;
    }
    end_cycle();
}
