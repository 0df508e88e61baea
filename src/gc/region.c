#include "gc/region.h"

#include "base/bit_set.h"
#include "base/flags.h"
#include "gc/card_table.h"
#include "os/memory.h"

#include <string.h>

enum {
    COMMIT_STEP = 32,
    // A short program never gets this far, and so has only the pages that it touches.
    FIRST_HUGE_REGION = 4,
    // Under stress, this many regions are used in turn before a freed one is used again.
    STRESS_ROTATION = 48,
    // As a class word or a Ref it leads to unmapped memory.
    POISON_BYTE = 0xfb,
    // Less than half of a region is ever unused, so this many for each of the limit's are enough.
    REACH_PER_CAPACITY = 2,
    LEAST_RETURNED_BYTES = REGION_BYTES / 64,
};

Mutex region_lock;
Region *regions;
_Atomic uint8_t *region_traits;
_Atomic uint32_t region_limit;

static struct {
    uint32_t capacity;
    uint32_t reach;
    uint32_t committed_limit;
    uint32_t rotation;
    bool has_returned_tails;
    uint64_t *free_set; // Of those below region_limit.
    _Atomic uint32_t resident_free;
    _Atomic uint32_t used_count;
    _Atomic uint32_t counts[REGION_TYPE_COUNT];
    _Atomic size_t returned_bytes;
    size_t used_words[REGION_TYPE_COUNT];
} table;

void *regions_new_table(size_t bytes_per_region) {
    // The extra entries are for region 0, and for reading a word of bytes at the end.
    size_t size = align_up((table.reach + 1 + sizeof(uint64_t)) * bytes_per_region, OS_PAGE_SIZE);
    void *memory = memory_reserve(size, OS_PAGE_SIZE);
    if (memory == NULL || !memory_commit(memory, size)) {
        exit_with_error("Could not reserve %zu KiB for the heap's tables", size / KIB);
    }
    return memory;
}

void regions_initialize(uint32_t capacity) {
    table.capacity = capacity;
    uint64_t affordable = MAX(address_space_beside_zones() / 2 / REGION_BYTES, capacity);
    table.reach = (uint32_t)MIN(MIN(REACH_PER_CAPACITY * capacity, MAX_REGIONS), affordable);
    if (!address_space_reserve(NULL_GUARD_SIZE + ((size_t)table.reach * REGION_BYTES))) {
        exit_with_error("Could not reserve enough space for %zuKB object heap", (size_t)capacity * REGION_BYTES / KIB);
    }
    table.committed_limit = 1;
    table.free_set = allocate_zeroed(bit_set_words(table.reach + 1) * sizeof(*table.free_set));
    region_limit = 1;
    regions = regions_new_table(sizeof(Region));
    region_traits = regions_new_table(sizeof(*region_traits));
}

uint32_t regions_capacity(void) {
    return table.capacity;
}

uint32_t regions_reach(void) {
    return table.reach;
}

// How many regions may be in use.
static uint32_t allowance(void) {
    return MIN(table.capacity + (uint32_t)(table.returned_bytes / REGION_BYTES), table.reach);
}

uint32_t regions_count(RegionType type) {
    if (type != REGION_FREE) {
        return table.counts[type];
    }
    uint32_t allowed = allowance();
    return allowed - MIN(table.used_count, allowed);
}

size_t regions_used_words(RegionType type) {
    return table.used_words[type];
}

uint32_t regions_find_in(const uint8_t *bytes, uint8_t mask, uint32_t from) {
    uint32_t limit = region_limit;
    for (uint32_t index = from; index < limit; index += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, bytes + index, sizeof word);
        word &= mask * (UINT64_MAX / UINT8_MAX);
        if (word != 0) {
            // In the largest heap, the last word of one card summary reaches into the other.
            uint32_t found = index + ((uint32_t)__builtin_ctzl(word) / 8);
            return found < limit ? found : NO_REGION;
        }
    }
    return NO_REGION;
}

uint32_t regions_resident_free_count(void) {
    return table.resident_free;
}

static bool commit_up_to(uint32_t limit) {
    uint32_t first = table.committed_limit;
    if (limit <= first) {
        return true;
    }
    uint32_t end = MIN((uint32_t)align_up(limit, COMMIT_STEP), table.reach + 1);
    void *start = object_address(region_bottom(first));
    size_t size = (size_t)(end - first) * REGION_BYTES;
    if (!memory_commit(start, size)) {
        return false;
    }
    if (table.has_returned_tails) {
        memory_avoid_huge_pages(start, size);
    } else if (end > FIRST_HUGE_REGION) {
        // Faults on small pages cost a program that allocates more than its collections do.
        first = MAX(first, FIRST_HUGE_REGION);
        memory_prefer_huge_pages(object_address(region_bottom(first)), (size_t)(end - first) * REGION_BYTES);
    }
    table.committed_limit = end;
    return true;
}

static bool extend_to(uint32_t limit) {
    if (!commit_up_to(limit)) {
        return false;
    }
    while (region_limit < limit) {
        regions[region_limit].is_zero = true;
        bit_set_add(table.free_set, region_limit);
        region_limit++;
    }
    return true;
}

// Every region from region_limit on is free.
static uint32_t next_free(uint32_t from) {
    return from >= region_limit ? from : (uint32_t)bit_set_next(table.free_set, from, region_limit);
}

static uint32_t find_free_run(uint32_t from, uint32_t count) {
    uint32_t first = next_free(from);
    for (uint32_t index = first + 1; index < MIN(first + count, region_limit); index++) {
        if (!bit_set_has(table.free_set, index)) {
            index = next_free(index);
            first = index;
        }
    }
    return first + count <= MAX(allowance() + 1, region_limit) ? first : NO_REGION;
}

// Keeps the poison in a freed region for some collections, so that a stale reference still meets it.
static uint32_t find_free_in_rotation(void) {
    uint32_t index = find_free_run(table.rotation, 1);
    if (index == NO_REGION || index > table.used_count + MIN(STRESS_ROTATION, table.capacity / 4)) {
        index = find_free_run(1, 1);
    }
    table.rotation = index + 1;
    return index;
}

// Taking the lowest keeps reusing the same memory, and leaves long runs free for large objects.
uint32_t regions_claim(uint32_t count, RegionType type) {
    if (count > regions_count(REGION_FREE)) {
        return NO_REGION;
    }
    bool rotates = flags.stress_gc_interval != 0 && count == 1;
    uint32_t first = rotates ? find_free_in_rotation() : find_free_run(1, count);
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
    bit_set_remove(table.free_set, index);
    table.used_count++;
    regions[index].top = region_bottom(index);
    region_set_type(index, type);
}

void region_set_top(uint32_t index, Ref top) {
    table.used_words[region_type(index)] += (size_t)top - regions[index].top;
    regions[index].top = top;
}

void region_set_type(uint32_t index, RegionType type) {
    bool is_nursery = type == REGION_EDEN || type == REGION_SURVIVOR;
    table.counts[region_type(index)]--;
    table.counts[type]++;
    table.used_words[region_type(index)] -= region_used_words(index);
    table.used_words[type] += region_used_words(index);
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
        region_set_top(index, MIN(end, region_end(index)));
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
    table.returned_bytes -= region->returned_bytes;
    *region = (Region){0};
    bit_set_add(table.free_set, index);
    table.used_count--;
    table.resident_free++;
}

void region_release(uint32_t index) {
    uint32_t count = region_type(index) == REGION_LARGE ? region_large_span(index) : 1;
    for (uint32_t i = 0; i < count; i++) {
        release_one(index + i);
    }
}

void region_poison(uint32_t index) {
    if (flags.stress_gc_interval != 0) {
        memset(object_address(region_bottom(index)), POISON_BYTE, (size_t)region_used_words(index) * OBJECT_ALIGNMENT);
    }
}

RegionRange regions_next_untouched(uint32_t count) {
    RegionRange range = {0};
    uint32_t left = table.resident_free >= count ? 0 : count;
    for (uint32_t index = next_free(1); index <= table.capacity && left != 0; index = next_free(index + 1)) {
        if (range.count != 0 && index - range.first >= count) {
            break;
        }
        left--;
        if (index >= region_limit || regions[index].is_zero) {
            range.first = range.count == 0 ? index : range.first;
            range.count = index + 1 - range.first;
        }
    }
    return commit_up_to(range.first + range.count) ? range : (RegionRange){0};
}

void regions_touch(uint32_t count) {
    if (!commit_up_to(1 + count)) {
        exit_with_error("Could not commit %u MiB for the heap", count);
    }
    // Not memory_populate, which an old kernel refuses.
    volatile char *start = object_address(region_bottom(1));
    for (size_t offset = 0; offset < (size_t)count * REGION_BYTES; offset += OS_PAGE_SIZE) {
        start[offset] = 0;
    }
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
    for (uint32_t index = next_free(1); index < table.committed_limit; index = next_free(index + 1)) {
        if (passed++ >= kept) {
            index = discard_free_run(index);
        }
    }
}

static void return_tail(uint32_t index) {
    size_t size = align_down((size_t)(region_end(index) - regions[index].top) * OBJECT_ALIGNMENT, OS_PAGE_SIZE);
    if (size < LEAST_RETURNED_BYTES) {
        return;
    }
    if (!table.has_returned_tails) {
        // The kernel would fill the tails again to make huge pages.
        table.has_returned_tails = true;
        memory_avoid_huge_pages(object_address(region_bottom(1)), (size_t)(table.committed_limit - 1) * REGION_BYTES);
    }
    memory_discard((char *)object_address(region_end(index)) - size, size);
    regions[index].returned_bytes = (uint32_t)size;
    table.returned_bytes += size;
}

void regions_return_tails(uint32_t open_region) {
    for (uint32_t index = 1; index < region_limit; index++) {
        if (region_has_cards(index) && index != open_region && regions[index].returned_bytes == 0) {
            return_tail(index);
        }
    }
}
