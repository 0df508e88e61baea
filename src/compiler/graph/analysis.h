// Finds the shape of a graph's control flow, which must be reducible.
#ifndef CORTADO_COMPILER_GRAPH_ANALYSIS_H
#define CORTADO_COMPILER_GRAPH_ANALYSIS_H

#include "compiler/graph/graph.h"

// A loop that is left by guards alone would otherwise seem to run for ever.
#define MAX_TRIP_COUNT 10000.0F

// Drops the edges from unreachable blocks, and sets the order, the dominators, the loops and the
// frequencies (G1 of graph.h). Call it again after any change to the edges.
void graph_analyze(Graph *graph);

// How likely the block is to leave by successor number `index`.
float block_successor_probability(const Graph *graph, const Block *block, uint32_t index);

#endif
