#include "gc/candidates.h"

#include "base/flags.h"
#include "gc/policy.h"
#include "gc/space.h"

#include <stdlib.h>

enum {
    MAX_LIVE_PERCENT = 80,
    // With less to gain, as a share of the old generation, remembered sets are not worth building.
    LEAST_GAIN_PERCENT = 5,
    // Whatever the pause goal says, the candidates are gone after this many collections.
    MAX_MIXED_COLLECTIONS = 24,
};

static VECTOR(uint32_t) candidates; // The next is last.
static uint32_t least_per_pause;

static bool is_worth_evacuating(uint32_t index) {
    const Region *region = &regions[index];
    if (region_type(index) != REGION_OLD || index == old_space.region || region->mark_top != region->top) {
        return false;
    }
    return flags.stress_marking || region->live_words <= (size_t)REGION_WORDS * MAX_LIVE_PERCENT / 100;
}

static int compare_fullest_first(const void *left, const void *right) {
    return (int)regions[*(const uint32_t *)right].live_words - (int)regions[*(const uint32_t *)left].live_words;
}

uint32_t candidates_choose(void) {
    size_t gained_words = 0;
    for (uint32_t index = 1; index < region_limit; index++) {
        if (is_worth_evacuating(index)) {
            VECTOR_PUSH(NULL, &candidates, index);
            gained_words += REGION_WORDS - regions[index].live_words;
        }
    }
    uint32_t gain = (uint32_t)(gained_words / REGION_WORDS);
    bool is_too_little = gain <= regions_count(REGION_OLD) * LEAST_GAIN_PERCENT / 100 && !flags.stress_marking;
    if (candidates.count == 0 || is_too_little) {
        candidates.count = 0;
        return 0;
    }
    qsort(candidates.items, candidates.count, sizeof(*candidates.items), compare_fullest_first);
    for (uint32_t i = 0; i < candidates.count; i++) {
        region_change_traits(candidates.items[i], TRAIT_TRACKED, 0);
    }
    least_per_pause = (candidates.count + MAX_MIXED_COLLECTIONS - 1) / MAX_MIXED_COLLECTIONS;
    return gain;
}

bool candidates_remain(void) {
    return candidates.count != 0;
}

static bool can_be_evacuated(uint32_t index) {
    return (traits_of(region_bottom(index)) & TRAIT_TRACKED) != 0 && regions[index].pin_count == 0;
}

uint32_t candidates_take(OldBudget *budget) {
    while (candidates.count != 0 && !can_be_evacuated(candidates.items[candidates.count - 1])) {
        remembered_set_drop(VECTOR_POP(&candidates));
    }
    if (candidates.count == 0) {
        return NO_REGION;
    }
    const Region *region = &regions[candidates.items[candidates.count - 1]];
    budget->work -= (int64_t)policy_work(region->live_words, region->remembered.count);
    budget->words -= region->live_words;
    if (budget->words < 0 || (budget->work < 0 && budget->taken_count >= least_per_pause)) {
        return NO_REGION;
    }
    budget->taken_count++;
    return VECTOR_POP(&candidates);
}

void candidates_drop_all(void) {
    while (candidates.count != 0) {
        remembered_set_drop(VECTOR_POP(&candidates));
    }
}
