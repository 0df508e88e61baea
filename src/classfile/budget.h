// The work of analysing a method is a product of its sizes, which a short class file can make astronomical. So an
// analysis counts its steps, each of which handles a word, and a method that needs too many is refused.
#ifndef CORTADO_CLASSFILE_BUDGET_H
#define CORTADO_CLASSFILE_BUDGET_H

#include "base/common.h"

enum { BUDGET_STEPS = 1 << 29, BUDGET_STEPS_PER_BYTE = 2 };

// A zeroed one is unspent.
typedef struct Budget {
    uint64_t spent;
} Budget;

static inline bool budget_holds(const Budget *budget) {
    return budget->spent <= BUDGET_STEPS;
}

// Returns whether it still holds.
static inline bool budget_spend(Budget *budget, uint64_t steps) {
    budget->spent += steps;
    return budget_holds(budget);
}

#endif
