// What is true of a loop's phis in every iteration.
#ifndef CORTADO_COMPILER_OPTIMIZE_INDUCTION_H
#define CORTADO_COMPILER_OPTIMIZE_INDUCTION_H

#include "compiler/graph/facts.h"

// Narrows the types and ranges of the header's phis. `facts` has been through the whole loop.
void induction_bound_phis(const Facts *facts, const Block *header);

#endif
