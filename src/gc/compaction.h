// The full collection: marks, then slides every live object towards the bottom of the heap, in order.
// It needs no free region. Afterwards everything is old and every card is clean.
#ifndef CORTADO_GC_COMPACTION_H
#define CORTADO_GC_COMPACTION_H

#include "base/common.h"

// In a pause, with no marking under way. Large objects stay where they are unless `moves_large`.
void compaction_collect(bool moves_large);

#endif
