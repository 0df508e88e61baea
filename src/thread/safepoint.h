// Stops every Java thread at a point where its references can be found and moved.
#ifndef CORTADO_THREAD_SAFEPOINT_H
#define CORTADO_THREAD_SAFEPOINT_H

#include "thread/thread.h"

// Returns once all other threads are stopped. Does not nest. May collect while it waits its turn.
void safepoint_begin(Thread *self);
void safepoint_end(Thread *self);
// Serves any safepoint or handshake that is pending for this active thread. Objects may move.
void safepoint_poll(Thread *self);

#endif
