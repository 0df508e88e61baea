// Where a full collection puts each live object. The new place follows from the count of live words before the object
// in its region. A table has that count for each word of the mark bitmap, so no header is changed and any thread can
// update any slot. No object goes to a higher region.
#ifndef CORTADO_GC_COMPACTION_PLAN_H
#define CORTADO_GC_COMPACTION_PLAN_H

#include "gc/mark_bitmap.h"

typedef struct RegionPlan {
    // Its first `split` live words go to `first`, and the others to `second`.
    Ref first;
    Ref second;
    uint32_t split;
    bool stays;
    _Atomic bool is_occupied; // It has objects that have yet to move.
    // What it will hold: objects up to new_top, or the start of a large object.
    Ref new_top;
    uint32_t new_large_words;
} RegionPlan;

extern RegionPlan *region_plans;
extern uint32_t *live_words_before;

// Reserves the table.
void compaction_plan_initialize(void);
// After marking. Gives TRAIT_MOVING to the regions whose objects move. Returns about how many regions will be in use.
uint32_t compaction_plan_make(bool moves_large);
void compaction_plan_release(void);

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

static inline Ref place_of_offset(const RegionPlan *plan, uint32_t offset) {
    return offset < plan->split ? plan->first + offset : plan->second + (offset - plan->split);
}

static inline Ref new_place(Ref object) {
    if ((traits_of(object) & TRAIT_MOVING) == 0) {
        return object;
    }
    return place_of_offset(&region_plans[region_index(object)], live_offset(object));
}

#endif
