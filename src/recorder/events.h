// Turns what the VM tells its observer into events.
#ifndef CORTADO_RECORDER_EVENTS_H
#define CORTADO_RECORDER_EVENTS_H

#include "object/object.h"
#include "recorder/store.h"
#include "thread/observer.h"

extern const Observer events_observer;

// Adds an event that has no thread and no stack trace. The caller holds store_lock.
void event_add(EventKind kind, int64_t start, int64_t end, const Datum *data);
// Lets the JDK's room free RecordedThread.event_writer. The caller is active.
extern void (*event_writer_release)(Ref *writer);

#endif
