// Threads that help with a pause. They start when first needed, and are not known to safepoints.
#ifndef CORTADO_GC_WORKERS_H
#define CORTADO_GC_WORKERS_H

#include "base/common.h"

// How many threads, the caller included, may share a pause.
uint32_t workers_available(void);
// Calls `work` with 0, and with each number below `count` on a helper that arrives before that call
// returns. So the pause never waits for a helper that has no processor. Returns when all have.
void workers_run(uint32_t count, void (*work)(uint32_t number));

#endif
