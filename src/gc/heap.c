#include "gc/heap.h"

#include "base/flags.h"
#include "base/log.h"
#include "gc/allocation.h"
#include "gc/card_table.h"
#include "gc/compaction_plan.h"
#include "gc/mark_bitmap.h"
#include "gc/pinning.h"
#include "gc/policy.h"
#include "gc/satb.h"
#include "os/resources.h"

#include <malloc.h>
#include <stdlib.h>

static const size_t least_heap_size = 2 * MIB;
static const size_t most_heap_size = (size_t)MAX_REGIONS * REGION_BYTES;

// A quarter of a small machine or container would be too little, so up to this size it is MinRAMPercentage.
static const size_t small_default_size = 126 * MIB;

// Its regions reach twice as far as its size, and as much again is left for the rest of the process.
enum { ADDRESS_SPACE_PER_DEFAULT_HEAP = 4 };

static double memory_size(void) {
    return (double)(flags.max_ram != 0 ? flags.max_ram : resources_memory_size());
}

static size_t default_max_size(void) {
    if (!(flags.max_ram_percentage > 0 && flags.max_ram_percentage <= 100)) {
        exit_with_error("MaxRAMPercentage must be above 0 and at most 100");
    }
    double memory = memory_size();
    size_t small_size = (size_t)(memory * flags.min_ram_percentage / 100);
    size_t size = (size_t)(memory * flags.max_ram_percentage / 100);
    size = MAX(size, MIN(small_size, small_default_size));
    size = MIN(size, address_space_beside_zones() / ADDRESS_SPACE_PER_DEFAULT_HEAP);
    size = MAX(size, MAX(flags.initial_heap_size, flags.young_size));
    return MIN(MAX(size, least_heap_size), most_heap_size);
}

static void choose_sizes(void) {
    if (MAX(flags.max_heap_size, flags.initial_heap_size) > most_heap_size) {
        exit_with_error("The heap can be at most %zum, since a reference has 32 bits", most_heap_size / MIB);
    }
    if (flags.max_heap_size == 0) {
        flags.max_heap_size = default_max_size();
    }
    if (flags.max_heap_size < least_heap_size) {
        exit_during_initialization("Too small maximum heap");
    }
    if (flags.initial_heap_size == 0 && flags.initial_ram_percentage > 0) {
        size_t share = (size_t)(memory_size() * flags.initial_ram_percentage / 100);
        flags.initial_heap_size = MIN(share, flags.max_heap_size);
    }
    if (flags.initial_heap_size > flags.max_heap_size) {
        exit_during_initialization("Initial heap size set to a larger value than the maximum heap size");
    }
    flags.max_heap_size = align_up(flags.max_heap_size, REGION_BYTES);
    flags.initial_heap_size = align_up(flags.initial_heap_size, REGION_BYTES);
    flags.young_size = MIN(flags.young_size, flags.max_heap_size);
}

static void choose_barrier_set(void) {
    flags.use_g1 = flags.use_g1 && !flags.use_serial && !flags.use_parallel;
    flags.use_serial = !flags.use_g1 && !flags.use_parallel;
    barrier_set = flags.use_g1 ? BARRIER_SET_G1 : BARRIER_SET_CARD_TABLE;
    const char *card_table_name = flags.use_serial ? "Serial" : "Parallel";
    LOG(LOG_GC, "Using %s", flags.use_g1 ? "G1" : card_table_name);
}

void heap_initialize(void) {
    if (flags.max_pause_millis < 1) {
        exit_with_error("MaxGCPauseMillis must be at least 1");
    }
    if (flags.stress_gc_interval < 0) {
        exit_with_error("StressGCInterval must not be negative");
    }
    // Each further arena of malloc reserves 64 MiB, and a few threads would take all that a limit leaves.
    if (resources_address_space_size() != UINT64_MAX) {
        mallopt(M_ARENA_MAX, 1);
    }
    choose_sizes();
    choose_barrier_set();
    regions_initialize((uint32_t)(flags.max_heap_size / REGION_BYTES));
    card_tables_initialize();
    // By the first collection, the program may have used up the address space.
    mark_bitmap_initialize();
    compaction_plan_initialize();
    policy_initialize((uint32_t)(flags.initial_heap_size / REGION_BYTES));
    if (flags.pre_touch) {
        regions_touch(policy_least_regions());
    }
}

void heap_attach_thread(Thread *self) {
    mutex_lock(&region_lock);
    self->card_table = card_tables.active;
    mutex_unlock(&region_lock);
    self->satb_active = satb_is_active();
}

void heap_detach_thread(Thread *self) {
    mutex_lock(&region_lock);
    allocation_retire_buffer(self);
    mutex_unlock(&region_lock);
    pin_count_now(self);
    satb_flush(self);
    free(self->satb_buffer);
    self->satb_buffer = NULL;
    self->satb_index = 0;
}

bool heap_is_young(Ref object) {
    return (traits_of(object) & TRAITS_YOUNG) != 0;
}
