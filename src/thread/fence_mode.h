// Who pays for the order between a thread's way back from native code and a request to stop it:
// each transition, with a fence, or each requester, with a process-wide one.
#ifndef CORTADO_THREAD_FENCE_MODE_H
#define CORTADO_THREAD_FENCE_MODE_H

#include "thread/thread.h"

// `name` is auto (also for null), fence, membarrier, page, or asymmetric for the first of those two that
// works. Call it before any record exists.
// Returns null, or the reason why that mode cannot be used.
MUST_CHECK const char *fence_mode_select(const char *name);
// "fence", "membarrier" or "page": what is in force now.
const char *fence_mode_current(void);

// For a requester that has set poll bits: afterwards, a thread that it sees in native code will see them.
void fence_mode_order_natives(void);
// For a thread that has found POLL_FENCE set. Lets `auto` notice that requests have become rare.
void fence_mode_note_fenced_transition(Thread *self);

#endif
