// An object's new place follows from the count of live words before it in its region. A table has
// that count for each word of the mark bitmap, so no header is changed and one pass both updates and moves.
#include "gc/compaction.h"

#include "gc/card_table.h"
#include "gc/marking.h"
#include "gc/object_walk.h"
#include "gc/roots.h"
#include "gc/scrubbing.h"
#include "gc/space.h"
#include "os/memory.h"

#include <stdlib.h>
#include <string.h>

enum { REGION_MARK_WORDS = REGION_WORDS / MARK_WORD_BITS };

typedef struct RegionPlan {
    // Its first `split` live words go to `first`, and the others to `second`.
    Ref first;
    Ref second;
    uint32_t split;
    bool stays;
    // What it will hold: objects up to new_top, or the start of a large object.
    Ref new_top;
    uint32_t new_large_words;
} RegionPlan;

typedef struct Cursor {
    uint32_t region;      // Being filled with small objects, or NO_REGION.
    uint32_t next_region; // No region from here on is a destination yet.
} Cursor;

static RegionPlan *plans;
static uint32_t *live_words_before;

// Without an instruction for it, the compiler's own count is a call.
static inline uint32_t count_bits(uint64_t bits) {
    uint64_t pairs = bits - ((bits >> 1) & 0x5555555555555555U);
    uint64_t nibbles = (pairs & 0x3333333333333333U) + ((pairs >> 2) & 0x3333333333333333U);
    return (uint32_t)((((nibbles + (nibbles >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U) >> 56);
}

static inline uint32_t live_offset(Ref object) {
    uint64_t below = ((uint64_t)1 << (object % MARK_WORD_BITS)) - 1;
    return live_words_before[object / MARK_WORD_BITS] + count_bits(mark_bitmap[object / MARK_WORD_BITS] & below);
}

static inline Ref new_place(Ref object) {
    if ((traits_of(object) & TRAIT_MOVING) == 0) {
        return object;
    }
    const RegionPlan *plan = &plans[region_index(object)];
    uint32_t offset = live_offset(object);
    return offset < plan->split ? plan->first + offset : plan->second + (offset - plan->split);
}

static inline void update_slot(void *context, Ref *slot) {
    (void)context;
    *slot = new_place(*slot);
}

static void visit_to_update(RootVisitor *visitor, Ref *slot) {
    update_slot(visitor, slot);
}

static void count_live_words(uint32_t index) {
    uint32_t count = 0;
    for (size_t word = (size_t)index * REGION_MARK_WORDS; word * MARK_WORD_BITS < regions[index].top; word++) {
        live_words_before[word] = count;
        count += count_bits(mark_bitmap[word]);
    }
}

// How many live words the longest prefix of the region's objects has that fits in `room`.
static uint32_t words_that_fit(uint32_t index, uint32_t room) {
    if (regions[index].live_words <= room) {
        return regions[index].live_words;
    }
    uint32_t fitted = 0;
    for (Ref object = region_bottom(index);;) {
        object = mark_bitmap_next(object, regions[index].top);
        uint32_t words = (uint32_t)object_words(object, object_class(object));
        if (fitted + words > room) {
            return fitted;
        }
        fitted += words;
        object += words;
    }
}

// The first of `count` adjacent regions that can be destinations. It is never above the region
// that is being planned, since that one does not stay and has not been handed out.
static uint32_t take_destinations(Cursor *cursor, uint32_t count) {
    uint32_t first = cursor->next_region;
    for (uint32_t index = first; index < first + count; index++) {
        if (plans[index].stays) {
            first = index + 1;
        }
    }
    cursor->next_region = first + count;
    return first;
}

static void plan_small(Cursor *cursor, uint32_t index) {
    RegionPlan *plan = &plans[index];
    uint32_t live = regions[index].live_words;
    if (cursor->region != NO_REGION) {
        plan->first = plans[cursor->region].new_top;
        plan->split = words_that_fit(index, region_end(cursor->region) - plan->first);
        plans[cursor->region].new_top += plan->split;
    }
    if (plan->split < live) {
        cursor->region = take_destinations(cursor, 1);
        plan->second = region_bottom(cursor->region);
        plans[cursor->region].new_top = plan->second + (live - plan->split);
    }
    bool is_in_place = plan->split == 0 && plan->second == region_bottom(index) && live == region_used_words(index);
    if (!is_in_place) {
        count_live_words(index);
        region_change_traits(index, TRAIT_MOVING, 0);
    }
}

static void plan_large(Cursor *cursor, uint32_t index) {
    uint32_t destination = take_destinations(cursor, region_large_span(index));
    plans[index].second = region_bottom(destination);
    plans[destination].new_large_words = regions[index].live_words;
    live_words_before[(size_t)index * REGION_MARK_WORDS] = 0;
    region_change_traits(index, TRAIT_MOVING, 0);
}

static bool must_stay(uint32_t index, bool moves_large) {
    if (!region_is_large(index)) {
        return region_type(index) == REGION_RESERVED || regions[index].pin_count != 0;
    }
    const Region *first = region_of(regions[index].large_start);
    return first->pin_count != 0 || (first->live_words != 0 && !moves_large);
}

static void plan_all(bool moves_large) {
    for (uint32_t index = 1; index < region_limit; index++) {
        plans[index].stays = must_stay(index, moves_large);
    }
    Cursor cursor = {NO_REGION, 1};
    for (uint32_t index = 1; index < region_limit; index++) {
        if (plans[index].stays || regions[index].live_words == 0) {
            continue;
        }
        if (region_type(index) == REGION_LARGE) {
            plan_large(&cursor, index);
        } else {
            plan_small(&cursor, index);
        }
    }
}

// Everything below has moved already, so whatever this overwrites is dead.
static void update_and_move(uint32_t index) {
    Ref top = regions[index].top;
    bool is_large = region_is_large(index);
    for (Ref object = mark_bitmap_next(region_bottom(index), top); object < top;) {
        const Class *class = object_class(object);
        size_t words = object_words(object, class);
        Ref end = object + (Ref)words;
        walk_object_within(object, class, object, end, update_slot, NULL);
        Ref place = new_place(object);
        if (place != object) {
            memmove(object_address(place), object_address(object), words * OBJECT_ALIGNMENT);
        }
        if (!is_large) {
            card_record_object(place, words);
        }
        object = mark_bitmap_next(end, top);
    }
}

static void keep_in_place(uint32_t index) {
    Region *region = &regions[index];
    region->mark_top = REF_NULL;
    if (region_is_large(index)) {
        region_set_type(index, region_type(index));
    } else if (region_type(index) != REGION_RESERVED) {
        region->scrub_top = region->top;
        region_scrub(index);
        region_set_type(index, REGION_OLD);
    }
}

static void release_sources(void) {
    uint32_t large_end = 0;
    for (uint32_t index = 1; index < region_limit; index++) {
        const RegionPlan *plan = &plans[index];
        if (plan->new_large_words != 0) {
            large_end = index + regions_for_words(plan->new_large_words);
        }
        if (plan->stays) {
            keep_in_place(index);
        } else if (region_type(index) != REGION_FREE) {
            if (plan->new_top == REF_NULL && index >= large_end) {
                region_poison(index);
            }
            region_release(index);
        }
    }
}

static void claim_destination(uint32_t index, RegionType type) {
    region_claim_at(index, type);
    regions[index].is_zero = false;
}

static void claim_destinations(void) {
    for (uint32_t index = 1; index < region_limit; index++) {
        const RegionPlan *plan = &plans[index];
        if (plan->new_top != REF_NULL) {
            claim_destination(index, REGION_OLD);
            regions[index].top = plan->new_top;
            old_space.region = index;
        } else if (plan->new_large_words != 0) {
            for (uint32_t i = 0; i < regions_for_words(plan->new_large_words); i++) {
                claim_destination(index + i, REGION_RESERVED);
            }
            regions_hold_large(index, plan->new_large_words);
        }
    }
}

void compaction_collect(bool moves_large) {
    const size_t table_bytes_per_region = REGION_MARK_WORDS * sizeof(*live_words_before);
    marking_begin();
    marking_finish();

    if (live_words_before == NULL) {
        live_words_before = regions_new_table(table_bytes_per_region);
    }
    plans = allocate_zeroed(region_limit * sizeof(*plans));
    plan_all(moves_large);
    RootVisitor updater = {visit_to_update};
    roots_visit_strong(&updater, ROOTS_ALL);
    heap_roots.visit_weak(&updater, ROOTS_ALL);
    for (uint32_t index = 1; index < region_limit; index++) {
        if (regions[index].live_words != 0) {
            update_and_move(index);
        }
    }

    old_space.region = NO_REGION;
    release_sources();
    claim_destinations();
    free(plans);
    memory_discard(live_words_before, region_limit * table_bytes_per_region);
    marking_reset();
}
