// Takes a parsed graph to a finished one (graph.h). Reads no object and reaches no safepoint.
#ifndef CORTADO_COMPILER_OPTIMIZE_OPTIMIZE_H
#define CORTADO_COMPILER_OPTIMIZE_OPTIMIZE_H

#include "compiler/graph/graph.h"

// With `dumps`, the graph is listed on stdout after each pass that changed it.
void optimize_graph(Graph *graph, bool dumps);

#endif
