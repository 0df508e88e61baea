// Checks that a graph is well formed: -XX:+VerifyGraphs, and always in a debug build.
#ifndef CORTADO_COMPILER_GRAPH_VERIFY_H
#define CORTADO_COMPILER_GRAPH_VERIFY_H

#include "compiler/graph/graph.h"

typedef struct {
    const char *problem; // NULL if there is none.
    NodeId node;
} GraphFault;

// The graph has been analysed.
GraphFault graph_verify(Graph *graph);

#endif
