// Reference stores from C, with the barriers of the set in use. None reaches a safepoint.
#ifndef CORTADO_GC_BARRIER_H
#define CORTADO_GC_BARRIER_H

#include "object/object.h"
#include "thread/thread.h"

void object_store_ref(Thread *self, Ref object, size_t offset, Ref value);
// Checks neither the index nor the type.
void array_store_ref(Thread *self, Ref array, int32_t index, Ref value);
// For a reference read from a weak place, or about to be overwritten in a root that marking scans concurrently.
void barrier_keep_alive(Thread *self, Ref object);

#endif
