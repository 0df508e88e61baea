// One compilation, from a request to installed code.
#ifndef CORTADO_COMPILER_COMPILATION_H
#define CORTADO_COMPILER_COMPILATION_H

#include "base/arena.h"
#include "compiler/graph/graph.h"

// What a compiler thread keeps from one compilation to the next.
typedef struct {
    Graph graph; // Reserved.
    Arena arena;
} Workspace;

// `self` is active before and after. It is blocked while it reads no objects.
CompileOutcome compilation_run(Thread *self, Workspace *workspace, const CompileRequest *request);

// For -XX:+CITime; does nothing without it.
void compilation_print_times(void);

#endif
