#include "gc/policy.h"

#include "base/flags.h"
#include "gc/workers.h"
#include "os/clock.h"
#include "thread/thread_list.h"

enum {
    LEAST_EDEN = 4,
    // Eden outgrows this in step with the old generation, or within -Xms. It may also double it once,
    // if its pauses take DIRE_EXCESS times their share.
    MODEST_EDEN = 48,
    DIRE_EXCESS = 3,
    AMPLE_EDEN = 32,
    // New memory costs a page fault and its clearing, so eden grows only to this fraction of what the
    // program has allocated. That keeps short programs small.
    ALLOCATION_PER_EDEN = 16,
    LEAST_OLD_HEADROOM = 16,
    // With fewer free regions, a survivor region for each age wastes too much.
    FREE_REGIONS_FOR_AGING = 16,
    // Fewer regions than this are not worth waking a thread for.
    LEAST_POPULATED = 4,
    // Scanning a card takes as long as copying this many words.
    CARD_WORK = 32,
    // An age whose objects are promoted at once is measured again after this many collections.
    AGE_PROBE_INTERVAL = 16,
    REFINEMENT_PROBE_INTERVAL = 32,
    // So many futile collections in a row are thrashing, and so are two or more that take this long.
    THRASHING_COLLECTIONS = 5,
    THRASHING_SECONDS = 3,
    LEAST_IDLE_SECONDS = 5,
    // Between these sizes, memory that is used again is likely to be in the processor's last cache.
    LEAST_REUSED = 8,
    MOST_REUSED = 24,
};

// Shares of the time that collecting a generation may take before it grows.
static const double young_time_target = 0.03;
static const double young_time_target_in_free_memory = 0.01;
static const double old_time_target = 0.03;
// A pause takes up to twice as long as usual if its helpers have no processor, or if its memory is new.
static const double usual_share_of_goal = 0.6;
// Copying an age again is futile if this much of it survives.
static const double futile_survival = 0.75;
// Waking a helper takes some tens of microseconds, and makes each copy dearer.
static const double least_parallel_nanos = 500e3;
static const double nanos_per_stack = 2e3;
// Zeroing a region that is in the cache saves several times this.
static const double pause_nanos_per_reused_region = 8e3;
static const size_t least_metadata_limit = 48 * MIB;

static uint32_t least_size;

static struct {
    double eden;
    double allocated; // Regions, since the start.
    uint32_t budget;
    uint32_t tenuring_age;
    uint32_t workers; // Of the latest pause.
    uint32_t collections_since_probe;
    int64_t end_nanos;
    int64_t end_processor_nanos;
    // Decaying averages.
    double pause_nanos;
    double busy_nanos;     // What a pause would take on an idle machine.
    double interval_nanos; // From the end of one pause to the end of the next.
    double interval_processor_nanos;
    double nanos_per_work;
    double copied_words;
    double cards;
    uint64_t unrefined_cards; // Of the latest pause that no refinement came before.
    uint32_t refined_pauses;  // Since that one.
    bool is_refined;          // The coming pause.
    bool is_early;            // It comes only so that the memory of large objects is used again.
    uint32_t refinement_delay;
} young;

static struct {
    uint32_t limit;
    uint32_t live;             // Regions, as of the last old collection.
    uint32_t size_after_pause; // Leaves out the large objects made since, most of which die young.
    uint32_t size_at_marking_start;
    uint32_t growth_during_marking;
    size_t metadata_limit;
    int64_t cost_nanos;
    int64_t end_nanos;
    uint32_t futile_collections;
    int64_t futile_nanos;
} old;

static double clamp(double value, double least, double most) {
    return MAX(least, MIN(value, most));
}

static void decay(double *average, double sample) {
    *average = *average == 0 ? sample : (*average + sample) / 2;
}

uint32_t policy_old_size(void) {
    return regions_count(REGION_OLD) + regions_count(REGION_LARGE) + regions_count(REGION_LARGE_REST);
}

static double pause_goal_nanos(void) {
    return (double)flags.max_pause_millis * NANOS_PER_MILLI * usual_share_of_goal;
}

static double largest_eden(void) {
    double most = regions_capacity() * 0.5;
    return MAX(flags.max_young_size == 0 ? most : MIN((double)flags.max_young_size / REGION_BYTES, most), 1);
}

static double initial_eden(void) {
    if (flags.young_size != 0) {
        return MAX((double)flags.young_size / REGION_BYTES, 1);
    }
    double eden = flags.pre_touch ? MAX(least_size / 4.0, LEAST_EDEN) : LEAST_EDEN;
    return clamp(MIN(eden, regions_capacity() / 3.0), 1, largest_eden());
}

// What the next pause is expected to copy into, each destination's unfilled region included.
static uint32_t copy_reserve(void) {
    return regions_for_words((size_t)(young.copied_words * 1.25)) + young.tenuring_age + 1;
}

void policy_initialize(uint32_t least_regions) {
    least_size = least_regions;
    young.eden = initial_eden();
    // What a program makes as it starts mostly stays, and each age needs regions of its own.
    young.tenuring_age = flags.young_size != 0 ? MAX_SURVIVOR_AGE : 1;
    young.nanos_per_work = 4;
    young.end_nanos = clock_monotonic_nanos();
    old.end_nanos = young.end_nanos;
    old.limit = MIN(MAX(2 * LEAST_OLD_HEADROOM, least_size / 2), regions_capacity() / 2);
    old.metadata_limit = least_metadata_limit;
    policy_end_pause();
}

uint32_t policy_least_regions(void) {
    return least_size;
}

int64_t policy_last_old_collection_nanos(void) {
    return old.end_nanos;
}

uint32_t policy_allocation_budget(void) {
    return young.budget;
}

bool policy_wants_to_reuse_large(uint32_t large_regions, uint32_t eden_regions) {
    young.is_early = large_regions >= MAX(LEAST_REUSED, eden_regions) && large_regions <= MOST_REUSED &&
                     large_regions * pause_nanos_per_reused_region >= young.pause_nanos && flags.young_size == 0;
    return young.is_early;
}

uint64_t policy_work(uint64_t copied_words, uint64_t scanned_cards) {
    return copied_words + (scanned_cards * CARD_WORK);
}

static double expected_young_nanos(void) {
    return (double)policy_work((uint64_t)young.copied_words, (uint64_t)young.cards) * young.nanos_per_work;
}

EvacuationPlan policy_plan_evacuation(const uint64_t *collected_words) {
    uint32_t available = workers_available();
    double nanos = expected_young_nanos() + ((double)collected_words[AGE_OLD] / 2 * young.nanos_per_work) +
                   (thread_list_count() * nanos_per_stack);
    uint32_t wanted = flags.stress_marking ? available : 1 + (uint32_t)MIN(nanos / least_parallel_nanos, available);
    bool is_roomy = regions_count(REGION_FREE) >= FREE_REGIONS_FOR_AGING;
    young.workers = MIN(wanted, available);
    return (EvacuationPlan){
        .tenuring_age = is_roomy ? young.tenuring_age : MIN(young.tenuring_age, 1),
        .survivor_regions = MIN((uint32_t)young.eden / 2 + MAX_SURVIVOR_AGE, regions_count(REGION_FREE) / 2),
        .worker_count = young.workers,
        .ages_large_objects = !young.is_early,
    };
}

OldBudget policy_old_budget(void) {
    double nanos = MAX(pause_goal_nanos() - expected_young_nanos(), pause_goal_nanos() / 4);
    int64_t spare_regions = (int64_t)regions_count(REGION_FREE) - copy_reserve();
    return (OldBudget){.work = (int64_t)MIN(nanos / young.nanos_per_work, (double)INT32_MAX),
                       .words = MAX(spare_regions, 1) * REGION_WORDS};
}

int64_t policy_soft_lifetime(void) {
    int64_t free_mib =
        (int64_t)(regions_capacity() - MIN(policy_old_size(), regions_capacity())) * (REGION_BYTES >> 20);
    return free_mib * (int64_t)clamp((double)flags.soft_reference_ms_per_mib, 0, INT32_MAX);
}

bool policy_wants_unloading(void) {
    return flags.class_unloading && metaspace_used_bytes() >= old.metadata_limit;
}

bool policy_wants_old_collection(void) {
    return old.size_after_pause >= old.limit || policy_wants_unloading();
}

// An idle program's old generation is collected, which must stay within its share of the time.
int64_t policy_idle_nanos(void) {
    return MAX(LEAST_IDLE_SECONDS * NANOS_PER_SECOND, (int64_t)((double)old.cost_nanos / old_time_target));
}

bool policy_is_short_of_space(void) {
    return regions_count(REGION_FREE) < MAX(2, regions_capacity() / 64);
}

bool policy_is_near_limit(void) {
    return regions_count(REGION_FREE) <= MAX(2, regions_capacity() / 8);
}

bool policy_is_thrashing(void) {
    return old.futile_collections >= THRASHING_COLLECTIONS ||
           (old.futile_collections > 1 && old.futile_nanos >= THRASHING_SECONDS * NANOS_PER_SECOND);
}

bool policy_give_up(void) {
    // The last resort follows another full collection at once, so it counts as futile unless it freed enough.
    bool is_thrashing = policy_is_thrashing();
    old.futile_collections = 0;
    return is_thrashing;
}

bool policy_wants_refinement(void) {
    double card_nanos = (double)policy_work(0, young.unrefined_cards) * young.nanos_per_work;
    bool is_worthwhile = card_nanos > pause_goal_nanos() / 4 && young.refinement_delay == 0 && workers_available() > 1;
    return barrier_set == BARRIER_SET_G1 && (is_worthwhile || flags.stress_marking);
}

uint32_t policy_regions_to_populate(void) {
    return young.copied_words >= LEAST_POPULATED * REGION_WORDS && workers_available() > 1
               ? regions_for_words((size_t)young.copied_words)
               : 0;
}

void policy_note_refinement(void) {
    young.is_refined = true;
}

// Refinement is wasted on cards that refer to young objects, or that are soon dirtied again. Only
// comparing pauses with and without it shows that.
static void adapt_refinement(uint64_t scanned_cards) {
    if (!young.is_refined) {
        young.unrefined_cards = scanned_cards;
        young.refined_pauses = 0;
        young.refinement_delay -= young.refinement_delay > 0 ? 1 : 0;
    } else if (scanned_cards > young.unrefined_cards * 2 / 3) {
        young.refinement_delay = REFINEMENT_PROBE_INTERVAL;
    } else if (++young.refined_pauses == REFINEMENT_PROBE_INTERVAL) {
        young.refinement_delay = 1;
    }
}

static void adapt_tenuring(const YoungOutcome *outcome) {
    if (++young.collections_since_probe >= AGE_PROBE_INTERVAL) {
        young.collections_since_probe = 0;
        young.tenuring_age = MIN(young.tenuring_age + 1, MAX_SURVIVOR_AGE);
    }
    for (uint32_t age = 1; age <= young.tenuring_age; age++) {
        double copied = (double)outcome->evacuation.copied_words[age];
        bool is_dear = copied > young.eden * REGION_WORDS / 16;
        if (is_dear && copied > futile_survival * (double)outcome->collected_words[age]) {
            young.tenuring_age = age - 1;
            young.collections_since_probe = 0;
        }
    }
}

static void adapt_eden(void) {
    double free_memory = least_size * 0.5;
    double target = young.eden < free_memory ? young_time_target_in_free_memory : young_time_target;
    // The first share is too large on a busy machine, and the second in a program that mostly sleeps.
    double share = MIN(young.pause_nanos / young.interval_nanos,
                       young.busy_nanos * young.workers / young.interval_processor_nanos);
    double excess = share / target;
    double modest = clamp(young.eden * (excess > DIRE_EXCESS ? 2 : 1), MODEST_EDEN, 2 * MODEST_EDEN);
    double most = MIN(MAX(MAX(modest, policy_old_size()), free_memory), largest_eden());
    // Stopping and waking threads costs time that no pause shows, so memory that is free anyway is put to use.
    double ample = MIN(free_memory / 4, AMPLE_EDEN);
    excess = young.eden < ample ? MAX(excess, 2) : excess;
    double factor = 1;
    if (excess > 1) {
        factor = MIN(clamp(excess, 1.125, 1.5), MAX(young.allocated / ALLOCATION_PER_EDEN / young.eden, 1));
    } else if (excess < 0.25) {
        factor = MAX(0.875, ample / young.eden);
    }
    // A pause that is long only because other processes have the processors is no reason for more pauses.
    factor = MIN(factor, MAX(pause_goal_nanos() / young.busy_nanos, 0.5));
    young.eden = clamp(young.eden * factor, MIN(LEAST_EDEN, most), most);
}

void policy_note_young(const YoungOutcome *outcome, uint32_t allocated_regions, int64_t start_nanos) {
    const EvacuationResult *result = &outcome->evacuation;
    uint64_t young_words = 0;
    for (uint32_t age = 0; age <= MAX_SURVIVOR_AGE; age++) {
        young_words += result->copied_words[age];
    }
    int64_t end_nanos = clock_monotonic_nanos();
    int64_t end_processor_nanos = clock_process_cpu_nanos();
    double nanos = (double)(end_nanos - start_nanos) + 1;
    double busy_nanos = (double)outcome->processor_nanos + 1;
    uint64_t work = policy_work(young_words + result->copied_words[AGE_OLD], result->scanned_cards);
    // A short pause is mostly roots, and says little about the cost of copying.
    if (work > REGION_WORDS) {
        decay(&young.nanos_per_work, busy_nanos / (double)work);
    } else if (outcome->has_new_memory && young.pause_nanos != 0) {
        // This one was mostly a page fault, as follows each growth of eden. That is no reason for it to grow again.
        nanos = MIN(nanos, young.pause_nanos);
        busy_nanos = MIN(busy_nanos, young.busy_nanos);
    }
    decay(&young.copied_words, (double)young_words);
    young.allocated += allocated_regions;
    bool is_mixed = outcome->collected_words[AGE_OLD] != 0;
    bool was_eden_full = 2 * allocated_regions >= young.budget && !young.is_early;
    if (!is_mixed) {
        decay(&young.cards, (double)result->scanned_cards);
        adapt_refinement(result->scanned_cards);
        decay(&young.pause_nanos, nanos);
        decay(&young.busy_nanos, busy_nanos);
        decay(&young.interval_nanos, (double)(end_nanos - young.end_nanos) + 1);
        decay(&young.interval_processor_nanos, (double)(end_processor_nanos - young.end_processor_nanos) + 1);
        if (was_eden_full && flags.young_size == 0) {
            adapt_eden();
        }
    }
    adapt_tenuring(outcome);
    young.is_refined = false;
    young.is_early = false;
    young.end_nanos = end_nanos;
    young.end_processor_nanos = end_processor_nanos;
}

// Leaves as much headroom as keeps collections of this cost within their share of the time.
static void set_old_limit(uint32_t size_before, uint32_t live, int64_t cost_nanos) {
    int64_t now = clock_monotonic_nanos();
    double growth = (double)size_before - old.live;
    double excess = (double)cost_nanos / (double)(now - old.end_nanos + 1) / old_time_target;
    double headroom = MAX(clamp(growth * excess, live / 4.0, MAX(live, 2 * LEAST_OLD_HEADROOM)), LEAST_OLD_HEADROOM);
    double limit = MAX(live + headroom, (least_size * 0.75) - young.eden);
    if (barrier_set == BARRIER_SET_G1) {
        // The next marking must end before the heap is full.
        double latest = (regions_capacity() * 0.9) - young.eden - copy_reserve() - (1.5 * old.growth_during_marking);
        limit = MIN(limit, MAX(latest, live + 1 + (regions_capacity() / 32.0)));
    }
    old.limit = (uint32_t)limit;
    old.live = live;
    old.cost_nanos = cost_nanos;
    old.end_nanos = now;
    old.metadata_limit = MAX(least_metadata_limit, metaspace_used_bytes() * 3 / 2);
}

void policy_note_marking_start(void) {
    old.size_at_marking_start = policy_old_size();
}

void policy_note_marking(int64_t cost_nanos, uint32_t size_before, uint32_t expected_gain) {
    old.growth_during_marking = size_before - MIN(old.size_at_marking_start, size_before);
    old.futile_collections = 0;
    set_old_limit(size_before, policy_old_size() - expected_gain, cost_nanos);
}

void policy_note_full(int64_t start_nanos, uint32_t size_before) {
    int64_t cost_nanos = clock_monotonic_nanos() - start_nanos;
    bool freed_little = regions_count(REGION_FREE) * 50 < regions_capacity();
    bool took_most_time = (start_nanos - old.end_nanos) * 10 < cost_nanos;
    old.futile_collections = freed_little && took_most_time ? old.futile_collections + 1 : 0;
    old.futile_nanos = cost_nanos + (old.futile_collections > 1 ? old.futile_nanos : 0);
    set_old_limit(size_before, policy_old_size(), cost_nanos);
    young.end_nanos = old.end_nanos;
}

void policy_note_idle(void) {
    young.eden = initial_eden();
    young.copied_words = 0;
    old.limit = MIN(old.limit, policy_old_size() + LEAST_OLD_HEADROOM);
}

void policy_end_pause(void) {
    old.size_after_pause = policy_old_size();
    uint32_t free_count = regions_count(REGION_FREE);
    uint32_t unreserved = free_count - MIN(copy_reserve(), free_count / 2);
    young.budget = MAX(MIN((uint32_t)young.eden, unreserved), 1);

    // Memory that is given back must be faulted in again, so a small surplus is kept.
    uint32_t used = regions_capacity() - free_count;
    uint32_t expected = MAX(MAX(used, old.limit) + young.budget + copy_reserve(), least_size) - used;
    if (regions_resident_free_count() > MIN(expected + (expected / 2), free_count) && flags.stress_gc_interval == 0) {
        regions_trim(MIN(expected, free_count));
    }
}
