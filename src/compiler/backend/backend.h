// Takes a finished graph to machine code: schedules its floating nodes, has the processor's room
// select instructions, allocates registers, lays the blocks out and has them emitted.
#ifndef CORTADO_COMPILER_BACKEND_BACKEND_H
#define CORTADO_COMPILER_BACKEND_BACKEND_H

#include "compiler/graph/graph.h"
#include "runtime/compiled_code.h"

typedef struct Machine Machine;

typedef enum BackendResult {
    BACKEND_DONE,
    BACKEND_TOO_LARGE,  // The method is beyond a limit, and will be again.
    BACKEND_CACHE_FULL, // Try compiled_code_reclaim.
} BackendResult;

// The processor's room calls this at start-up, before any compilation.
void backend_use_machine(const Machine *machine);
const Target *backend_target(void);

// Reads no object and reaches no safepoint, so the thread need not be active. Several may compile
// at once. On success, `result` awaits compiled_code_install, and lives in the graph's arena.
// With `prints`, the instructions are listed on stdout.
MUST_CHECK BackendResult backend_compile(Graph *graph, bool prints, PendingCode *result);

#endif
