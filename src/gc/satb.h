// The log of overwritten references, by which marking sees the heap as it was when it began.
#ifndef CORTADO_GC_SATB_H
#define CORTADO_GC_SATB_H

#include "object/object.h"
#include "thread/thread.h"

// In a pause: turns the pre-barrier of every thread on or off, and empties the log.
void satb_set_active(bool is_active);
bool satb_is_active(void);
// Hands over what the thread has logged. It is the caller, or is stopped.
void satb_flush(Thread *thread);
// Visits and forgets what has been handed over. Returns whether there was anything.
bool satb_drain(RootVisitor *visitor);

#endif
