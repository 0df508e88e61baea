// Turns bytecode into a graph, inlining, folding and sharing values as it goes.
#ifndef CORTADO_COMPILER_PARSE_PARSE_H
#define CORTADO_COMPILER_PARSE_PARSE_H

#include "base/text.h"
#include "compiler/graph/graph.h"

typedef struct {
    const char *reason; // NULL on success.
    Method *culprit;    // The method, perhaps an inlined one, that cannot be compiled.
} ParseFailure;

// Fills an empty graph whose method, entry, level, target and dependencies are set. `self` is active,
// and polls. The roots of constants go on its handle stack, for the caller to free.
// `inlining_log`, unless it is NULL, gets a line for each call.
ParseFailure parse_graph(Thread *self, Graph *graph, Text *inlining_log);

#endif
