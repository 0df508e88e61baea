// Stops every thread at a point where its references can be found and moved.
//   S1. A thread touches the heap only while THREAD_ACTIVE, and checks its poll word on becoming so.
//   S2. Only a thread writes its own state.
//   S3. A thread that is not THREAD_ACTIVE has a walkable stack, so nobody waits for it.
#ifndef CORTADO_THREAD_SAFEPOINT_H
#define CORTADO_THREAD_SAFEPOINT_H

#include "base/text.h"
#include "thread/thread.h"

// Returns once all other threads are stopped, holding the thread list's lock. Does not nest.
// May collect while it waits its turn.
void safepoint_begin(Thread *self);
// Resumes them. Whatever the caller wrote is visible to each before it continues.
void safepoint_end(Thread *self);
// Whether the caller is between the two.
bool safepoint_is_held(const Thread *self);
// Serves any safepoint or handshake that is pending for this active thread. Objects may move.
void safepoint_poll(Thread *self);

// For the transitions: tells a coordinator that may be asleep that this thread is no longer active.
void safepoint_note_arrival(Thread *self);

// How -Xlog:safepoint names the stopped thread that arrived last, and says where it is.
void safepoint_set_describer(void (*describe)(Text *text, Thread *thread));

#endif
