// A fence that one thread pays for on behalf of all: when it returns, every other thread has passed a
// point before which all its memory accesses are visible and after which it sees the caller's.
#ifndef CORTADO_OS_PROCESS_FENCE_H
#define CORTADO_OS_PROCESS_FENCE_H

#include "base/common.h"

#include <stdatomic.h>

typedef enum ProcessFenceMethod {
    PROCESS_FENCE_NONE,
    PROCESS_FENCE_MEMBARRIER,
    PROCESS_FENCE_PAGE, // Takes write access from the serialization page and gives it back.
} ProcessFenceMethod;

// Chooses the method, before other threads depend on it. Returns null, or the reason why it cannot be used.
MUST_CHECK const char *process_fence_select(ProcessFenceMethod method);
ProcessFenceMethod process_fence_method(void);
// The method is not PROCESS_FENCE_NONE.
void process_fence(void);

// The line of the serialization page for the thread with this number. Null if the page is not in use.
_Atomic uint32_t *process_fence_page_line(uint32_t number);
// For the fault handler: whether the address is on that page. If so, returns once the store can be retried.
bool process_fence_absorb_fault(const void *address);

#endif
