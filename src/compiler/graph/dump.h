// Lists a graph for people to read: -XX:CompileCommand=dump,...
#ifndef CORTADO_COMPILER_GRAPH_DUMP_H
#define CORTADO_COMPILER_GRAPH_DUMP_H

#include "base/text.h"
#include "compiler/graph/graph.h"

// The graph has been analysed. A floating node is listed before its first use. Uses the nodes' marks.
void graph_dump(Graph *graph, Text *text);

#endif
