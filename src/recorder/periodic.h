// The events that give the state of things, or what has changed since the last of their kind.
#ifndef CORTADO_RECORDER_PERIODIC_H
#define CORTADO_RECORDER_PERIODIC_H

#include "recorder/schema.h"
#include "thread/thread.h"

// Does nothing unless the kind is one of them, and wanted. Only EVENT_SPIN_OUTCOMES needs `self`, the active caller,
// and then objects may move.
void periodic_emit(Thread *self, EventKind kind);

#endif
