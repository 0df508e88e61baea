// Bounds of INT values.
#ifndef CORTADO_COMPILER_GRAPH_RANGES_H
#define CORTADO_COMPILER_GRAPH_RANGES_H

#include "base/common.h"
#include "compiler/graph/graph.h"

#define RANGE_ANY ((IntRange){INT32_MIN, INT32_MAX})

// Any int, if the bounds do not fit in one.
static inline IntRange range_between(int64_t low, int64_t high) {
    return low < INT32_MIN || high > INT32_MAX ? RANGE_ANY : (IntRange){(int32_t)low, (int32_t)high};
}

static inline IntRange range_join(IntRange first, IntRange second) {
    return (IntRange){MIN(first.low, second.low), MAX(first.high, second.high)};
}

static inline bool range_is_within(IntRange range, IntRange bounds) {
    return range.low >= bounds.low && range.high <= bounds.high;
}

IntRange range_of_storage(Storage storage);
// Of a binary operation on INTs.
IntRange range_of_operation(Operation op, IntRange left, IntRange right);
// Of a floating INT node.
IntRange range_from_inputs(const Graph *graph, const Node *node);

#endif
