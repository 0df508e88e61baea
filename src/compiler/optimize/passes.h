// The passes. Each takes an analysed graph without critical edges, leaves it so, and returns whether
// it changed anything. Inputs may name REPLACED nodes before and after.
#ifndef CORTADO_COMPILER_OPTIMIZE_PASSES_H
#define CORTADO_COMPILER_OPTIMIZE_PASSES_H

#include "compiler/graph/graph.h"

// Removes phis and reads that nothing needs, and leaves no REPLACED node reachable.
bool remove_dead_code(Graph *graph);
// Takes the barrier marks off stores that cannot need them.
bool remove_barriers(Graph *graph);

// Replaces the phis that have only one value.
bool remove_trivial_phis(Graph *graph);

#endif
