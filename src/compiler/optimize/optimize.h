// Takes a parsed graph to a finished one (graph.h). Reads no object and reaches no safepoint.
#ifndef CORTADO_COMPILER_OPTIMIZE_OPTIMIZE_H
#define CORTADO_COMPILER_OPTIMIZE_OPTIMIZE_H

#include "compiler/graph/graph.h"

// Ends the process if -XX:DisablePasses names a pass that cannot be left out.
void optimize_check_flags(void);
// With `dumps`, the graph is listed on stdout after each pass that changed it.
void optimize_graph(Graph *graph, bool dumps);

#endif
