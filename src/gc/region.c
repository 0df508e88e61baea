#include "gc/region.h"

#include "base/flags.h"
#include "gc/card_table.h"
#include "os/memory.h"

#include <string.h>

enum {
    COMMIT_STEP = 32,
    // Under stress, this many regions are used in turn before a freed one is used again.
    STRESS_ROTATION = 48,
    // As a class word or a Ref it leads to unmapped memory.
    POISON_BYTE = 0xfb,
};

Mutex region_lock;
Region *regions;
_Atomic uint8_t *region_traits;
_Atomic uint32_t region_limit;

static struct {
    uint32_t capacity;
    uint32_t committed_limit;
    uint32_t lowest_free; // No region below it is free.
    uint32_t rotation;
    _Atomic uint32_t resident_free;
    _Atomic uint32_t counts[REGION_TYPE_COUNT];
} table;

void *regions_new_table(size_t bytes_per_region) {
    size_t size = align_up((table.capacity + 2) * bytes_per_region, OS_PAGE_SIZE);
    void *memory = memory_reserve(size, OS_PAGE_SIZE);
    if (memory == NULL || !memory_commit(memory, size)) {
        exit_with_error("Could not reserve %zu KiB for the heap's tables", size / KIB);
    }
    return memory;
}

void regions_initialize(uint32_t capacity) {
    table.capacity = capacity;
    table.committed_limit = 1;
    table.lowest_free = 1;
    table.counts[REGION_FREE] = capacity;
    region_limit = 1;
    regions = regions_new_table(sizeof(Region));
    region_traits = regions_new_table(sizeof(*region_traits));
}

uint32_t regions_capacity(void) {
    return table.capacity;
}

uint32_t regions_count(RegionType type) {
    return table.counts[type];
}

uint32_t regions_resident_free_count(void) {
    return table.resident_free;
}

static bool commit_up_to(uint32_t limit) {
    uint32_t first = table.committed_limit;
    if (limit <= first) {
        return true;
    }
    uint32_t end = MIN((uint32_t)align_up(limit, COMMIT_STEP), table.capacity + 1);
    void *start = object_address(region_bottom(first));
    size_t size = (size_t)(end - first) * REGION_BYTES;
    if (!memory_commit(start, size)) {
        return false;
    }
    // Faults on small pages cost a program that allocates more than its collections do.
    memory_prefer_huge_pages(start, size);
    table.committed_limit = end;
    return true;
}

static bool extend_to(uint32_t limit) {
    if (!commit_up_to(limit)) {
        return false;
    }
    while (region_limit < limit) {
        regions[region_limit].is_zero = true;
        region_limit++;
    }
    return true;
}

static uint32_t find_free_run(uint32_t from, uint32_t count) {
    uint32_t first = from;
    for (uint32_t index = from; index <= table.capacity; index++) {
        if (region_type(index) != REGION_FREE) {
            first = index + 1;
        } else if (index + 1 - first == count) {
            return first;
        }
    }
    return NO_REGION;
}

// Keeps the poison in a freed region for some collections, so that a stale reference still meets it.
static uint32_t find_free_in_rotation(void) {
    uint32_t used = table.capacity - regions_count(REGION_FREE);
    uint32_t index = find_free_run(MAX(table.rotation, table.lowest_free), 1);
    if (index == NO_REGION || index > used + MIN(STRESS_ROTATION, table.capacity / 4)) {
        index = find_free_run(table.lowest_free, 1);
    }
    table.rotation = index + 1;
    return index;
}

// Taking the lowest keeps reusing the same memory, and leaves long runs free for large objects.
uint32_t regions_claim(uint32_t count, RegionType type) {
    if (count > regions_count(REGION_FREE)) {
        return NO_REGION;
    }
    while (region_type(table.lowest_free) != REGION_FREE) {
        table.lowest_free++;
    }
    bool rotates = flags.stress_gc_interval != 0 && count == 1;
    uint32_t first = rotates ? find_free_in_rotation() : find_free_run(table.lowest_free, count);
    if (first == NO_REGION || !extend_to(first + count)) {
        return NO_REGION;
    }
    for (uint32_t index = first; index < first + count; index++) {
        region_claim_at(index, type);
    }
    return first;
}

void region_claim_at(uint32_t index, RegionType type) {
    ASSERT(region_type(index) == REGION_FREE, "region %u is in use", index);
    if (!regions[index].is_zero) {
        table.resident_free--;
    }
    regions[index].top = region_bottom(index);
    region_set_type(index, type);
}

void region_set_type(uint32_t index, RegionType type) {
    bool is_nursery = type == REGION_EDEN || type == REGION_SURVIVOR;
    table.counts[region_type(index)]--;
    table.counts[type]++;
    atomic_store_explicit(&region_traits[index], is_nursery ? TRAIT_NURSERY : 0, memory_order_relaxed);
    if (type != REGION_FREE && type != REGION_RESERVED) {
        card_tables_fill_region(index, is_nursery ? CARD_YOUNG : CARD_CLEAN);
    }
    // Release, paired with the acquire in region_type.
    atomic_store_explicit(&regions[index].type, type, memory_order_release);
}

void regions_hold_large(uint32_t first, size_t words) {
    Ref start = region_bottom(first);
    Ref end = start + (Ref)words;
    for (uint32_t index = first; region_bottom(index) < end; index++) {
        regions[index].top = MIN(end, region_end(index));
        regions[index].large_start = start;
        region_set_type(index, index == first ? REGION_LARGE : REGION_LARGE_REST);
    }
}

uint32_t region_large_span(uint32_t first) {
    uint32_t end = first + 1;
    while (region_type(end) == REGION_LARGE_REST) {
        end++;
    }
    return end - first;
}

static void release_one(uint32_t index) {
    Region *region = &regions[index];
    remembered_set_release(&region->remembered);
    region_set_type(index, REGION_FREE);
    *region = (Region){0};
    table.resident_free++;
}

void region_release(uint32_t index) {
    uint32_t count = region_type(index) == REGION_LARGE ? region_large_span(index) : 1;
    for (uint32_t i = 0; i < count; i++) {
        release_one(index + i);
    }
    table.lowest_free = MIN(table.lowest_free, index);
}

void region_poison(uint32_t index) {
    if (flags.stress_gc_interval != 0) {
        memset(object_address(region_bottom(index)), POISON_BYTE, (size_t)region_used_words(index) * OBJECT_ALIGNMENT);
    }
}

RegionRange regions_next_untouched(uint32_t count) {
    RegionRange range = {0};
    uint32_t left = table.resident_free >= count ? 0 : count;
    for (uint32_t index = table.lowest_free; index <= table.capacity && left != 0; index++) {
        if (range.count != 0 && index - range.first >= count) {
            break;
        }
        left -= region_type(index) == REGION_FREE ? 1 : 0;
        if (region_type(index) == REGION_FREE && (index >= region_limit || regions[index].is_zero)) {
            range.first = range.count == 0 ? index : range.first;
            range.count = index + 1 - range.first;
        }
    }
    return commit_up_to(range.first + range.count) ? range : (RegionRange){0};
}

// A region that is still zero may have been populated, so those are discarded too.
static uint32_t discard_free_run(uint32_t first) {
    uint32_t end = first;
    for (; end < table.committed_limit && region_type(end) == REGION_FREE; end++) {
        if (end < region_limit && !regions[end].is_zero) {
            regions[end].is_zero = true;
            table.resident_free--;
        }
    }
    memory_discard(object_address(region_bottom(first)), (size_t)(end - first) * REGION_BYTES);
    return end;
}

void regions_trim(uint32_t kept) {
    uint32_t passed = 0;
    for (uint32_t index = table.lowest_free; index < table.committed_limit; index++) {
        if (region_type(index) == REGION_FREE && passed++ >= kept) {
            index = discard_free_run(index);
        }
    }
}
