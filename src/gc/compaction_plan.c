#include "gc/compaction_plan.h"

#include "gc/card_table.h"
#include "gc/object_walk.h"
#include "os/memory.h"

#include <stdlib.h>

enum {
    REGION_MARK_WORDS = REGION_WORDS / MARK_WORD_BITS,
    TABLE_BYTES_PER_REGION = REGION_MARK_WORDS * sizeof(uint32_t)
};

_Static_assert((int)MARK_WORD_BITS == CARD_WORDS, "a word of the bitmap stands for a card");

typedef struct Cursor {
    uint32_t region;      // Being filled with small objects, or NO_REGION.
    uint32_t next_region; // No region from here on is a destination yet.
} Cursor;

RegionPlan *region_plans;
uint32_t *live_words_before;

void compaction_plan_initialize(void) {
    live_words_before = regions_new_table(TABLE_BYTES_PER_REGION);
}

static void count_live_words(uint32_t index) {
    uint32_t count = 0;
    for (size_t word = (size_t)index * REGION_MARK_WORDS; word * MARK_WORD_BITS < regions[index].top; word++) {
        live_words_before[word] = count;
        count += count_bits(mark_bitmap[word]);
    }
}

// The start of an object or a hole with at most `offset` live words before it, and as near to that as is quickly found.
static Ref boundary_before(uint32_t index, uint32_t offset) {
    if (region_type(index) != REGION_OLD) {
        return region_bottom(index);
    }
    uint32_t card = card_of_object(regions[index].top - 1);
    while (live_words_before[card] > offset) {
        card--;
    }
    return card_tables.first_objects[card];
}

// How many live words the longest prefix of the region's objects has that fits in `room`.
static uint32_t words_that_fit(uint32_t index, uint32_t room) {
    if (regions[index].live_words <= room) {
        return regions[index].live_words;
    }
    Ref object = boundary_before(index, room);
    for (uint32_t fitted = live_offset(object);;) {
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
        if (region_plans[index].stays) {
            first = index + 1;
        }
    }
    cursor->next_region = first + count;
    return first;
}

static void plan_small(Cursor *cursor, uint32_t index) {
    RegionPlan *plan = &region_plans[index];
    uint32_t live = regions[index].live_words;
    count_live_words(index);
    if (cursor->region != NO_REGION) {
        plan->first = region_plans[cursor->region].new_top;
        plan->split = words_that_fit(index, region_end(cursor->region) - plan->first);
        region_plans[cursor->region].new_top += plan->split;
    }
    if (plan->split < live) {
        cursor->region = take_destinations(cursor, 1);
        plan->second = region_bottom(cursor->region);
        region_plans[cursor->region].new_top = plan->second + (live - plan->split);
    }
    bool is_in_place = plan->split == 0 && plan->second == region_bottom(index) && live == region_used_words(index);
    if (!is_in_place) {
        plan->is_occupied = true;
        region_change_traits(index, TRAIT_MOVING, 0);
    }
}

static void plan_large(Cursor *cursor, uint32_t index) {
    uint32_t span = region_large_span(index);
    uint32_t destination = take_destinations(cursor, span);
    for (uint32_t i = 0; i < span; i++) {
        region_plans[index + i].is_occupied = true;
    }
    region_plans[index].second = region_bottom(destination);
    region_plans[destination].new_large_words = regions[index].live_words;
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

uint32_t compaction_plan_make(bool moves_large) {
    region_plans = allocate_zeroed(region_limit * sizeof(RegionPlan));
    for (uint32_t index = 1; index < region_limit; index++) {
        region_plans[index].stays = must_stay(index, moves_large);
    }
    Cursor cursor = {NO_REGION, 1};
    for (uint32_t index = 1; index < region_limit; index++) {
        if (region_plans[index].stays || regions[index].live_words == 0) {
            continue;
        }
        if (region_type(index) == REGION_LARGE) {
            plan_large(&cursor, index);
        } else {
            plan_small(&cursor, index);
        }
    }
    return cursor.next_region - 1 + regions_count(REGION_LARGE_REST);
}

void compaction_plan_release(void) {
    free(region_plans);
    memory_discard(live_words_before, (size_t)region_limit * TABLE_BYTES_PER_REGION);
}
