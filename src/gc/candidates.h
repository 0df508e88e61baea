// The old regions that mixed collections will evacuate, emptiest first. Only pauses change them.
#ifndef CORTADO_GC_CANDIDATES_H
#define CORTADO_GC_CANDIDATES_H

#include "gc/region.h"

// What one pause may spend on old regions.
typedef struct OldBudget {
    int64_t work;         // In the policy's unit: see policy_work.
    int64_t words;        // Room to copy into.
    uint32_t taken_count; // So far.
} OldBudget;

// After marking: starts to track the regions that are worth evacuating. Returns how many regions
// that will free.
uint32_t candidates_choose(void);
bool candidates_remain(void);
// The next, if it is within the budget, which it reduces. Otherwise NO_REGION.
uint32_t candidates_take(OldBudget *budget);
void candidates_drop_all(void);

#endif
