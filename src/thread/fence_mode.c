#include "thread/fence_mode.h"

#include "base/counters.h"
#include "os/process_fence.h"
#include "os/resources.h"
#include "thread/observer.h"

#include <string.h>

// `auto` moves to fences above 10,000 requests a second, and back below a quarter of that.
#define WINDOW_NANOS (10 * NANOS_PER_MILLI)
enum { FREQUENT_REQUESTS = 100, RARE_REQUESTS = FREQUENT_REQUESTS / 4 };
// Transitions can be counted only while they fence. If that proves the dearer way, `auto` leaves it for a while.
#define RETRY_NANOS (200 * NANOS_PER_MILLI)
enum {
    TRANSITIONS_PER_REVIEW = 4096,
    CONVINCING_TRANSITIONS = 16 * TRANSITIONS_PER_REVIEW,
    // A process-wide fence costs about as much as this many ordinary ones for each processor.
    PROCESS_FENCE_COST = 500,
};

static bool is_automatic;
// True only while every record has POLL_FENCE, and every thread has seen it.
static _Atomic bool transitions_are_fenced;

static Mutex review_lock; // Guards the window and changes of mode.
static int64_t window_start;
static int64_t retry_time;
static _Atomic uint32_t window_requests;
static _Atomic uint32_t window_transitions;

static void note_change(void) {
    counter_add(COUNTER_FENCE_MODE_CHANGES, 1);
    OBSERVE(fence_mode_changed, fence_mode_current());
}

static void enter_fenced_mode(void) {
    thread_records_set_fence_bit(true);
    // A transition that missed the bit has stored its state by the time this returns.
    process_fence();
    atomic_store(&transitions_are_fenced, true);
    note_change();
}

static void leave_fenced_mode(void) {
    // A requester that still read true had set its bit in the poll word before we clear ours there, so a
    // transition sees one bit or the other.
    atomic_store(&transitions_are_fenced, false);
    thread_records_set_fence_bit(false);
    note_change();
}

static void start_window(int64_t now) {
    window_start = now;
    atomic_store(&window_requests, 0);
    atomic_store(&window_transitions, 0);
}

static void review_mode(void) {
    if (!mutex_try_lock(&review_lock)) {
        return;
    }
    int64_t now = clock_monotonic_nanos();
    int64_t elapsed = now - window_start;
    int64_t requests = atomic_load(&window_requests);
    int64_t transitions = atomic_load(&window_transitions);
    bool is_fenced = atomic_load(&transitions_are_fenced);
    if (is_fenced && transitions >= CONVINCING_TRANSITIONS &&
        transitions > requests * PROCESS_FENCE_COST * resources_last_processor_count()) {
        leave_fenced_mode();
        retry_time = now + RETRY_NANOS;
    } else if (elapsed >= WINDOW_NANOS) {
        if (is_fenced && requests * WINDOW_NANOS / elapsed < RARE_REQUESTS) {
            leave_fenced_mode();
        }
        start_window(now);
    } else if (!is_fenced && requests >= FREQUENT_REQUESTS && now >= retry_time) {
        enter_fenced_mode();
        start_window(now);
    }
    mutex_unlock(&review_lock);
}

void fence_mode_order_natives(void) {
    if (!atomic_load(&transitions_are_fenced)) {
        process_fence();
    }
    if (is_automatic) {
        atomic_fetch_add(&window_requests, 1);
        review_mode();
    }
}

void fence_mode_note_fenced_transition(Thread *self) {
    if (is_automatic && ++self->fenced_transitions % TRANSITIONS_PER_REVIEW == 0) {
        atomic_fetch_add(&window_transitions, TRANSITIONS_PER_REVIEW);
        review_mode();
    }
}

static bool select_any_process_fence(void) {
    return process_fence_select(PROCESS_FENCE_MEMBARRIER) == NULL || process_fence_select(PROCESS_FENCE_PAGE) == NULL;
}

const char *fence_mode_select(const char *name) {
    const char *refusal = NULL;
    bool is_fenced = false;
    is_automatic = false;
    if (name == NULL || strcmp(name, "auto") == 0) {
        is_automatic = select_any_process_fence();
        is_fenced = !is_automatic;
    } else if (strcmp(name, "asymmetric") == 0) {
        refusal = select_any_process_fence() ? NULL : "neither membarrier nor the serialization page works here";
    } else if (strcmp(name, "fence") == 0) {
        // Monitors still want a process-wide fence.
        select_any_process_fence();
        is_fenced = true;
    } else if (strcmp(name, "membarrier") == 0) {
        refusal = process_fence_select(PROCESS_FENCE_MEMBARRIER);
    } else if (strcmp(name, "page") == 0) {
        refusal = process_fence_select(PROCESS_FENCE_PAGE);
    } else {
        refusal = "the modes are auto, fence, asymmetric, membarrier and page";
    }
    thread_records_set_fence_bit(is_fenced);
    atomic_store(&transitions_are_fenced, is_fenced);
    return refusal;
}

const char *fence_mode_current(void) {
    if (atomic_load(&transitions_are_fenced)) {
        return "fence";
    }
    return process_fence_method() == PROCESS_FENCE_PAGE ? "page" : "membarrier";
}
