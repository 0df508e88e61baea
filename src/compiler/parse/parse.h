// Turns bytecode into a graph, inlining, folding and sharing values as it goes.
#ifndef CORTADO_COMPILER_PARSE_PARSE_H
#define CORTADO_COMPILER_PARSE_PARSE_H

#include "base/text.h"
#include "compiler/graph/graph.h"

typedef struct {
    bool is_cautious;   // See CompileRequest.
    Text *inlining_log; // NULL unless a line is wanted for each call.
} ParseOptions;

typedef struct {
    const char *reason; // NULL on success.
    Method *culprit;    // The method, perhaps an inlined one, that cannot be compiled.
} ParseFailure;

// Fills an empty graph whose method, entry, level, target and dependencies are set. `self` is active,
// and polls. The roots of constants go on its handle stack, for the caller to free.
ParseFailure parse_graph(Thread *self, Graph *graph, ParseOptions options);

#endif
