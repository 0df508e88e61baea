// The heap, as the rooms above see it.
#ifndef CORTADO_GC_HEAP_H
#define CORTADO_GC_HEAP_H

#include "object/class.h"
#include "thread/thread.h"

// Zeroed but for the class word. May collect. Null if the heap is exhausted: nothing is raised.
// The caller sets an array's length, or a mirror's size, before the next safepoint.
Ref heap_allocate(Thread *self, const Class *class, size_t size);
// Whether a young collection may move the object. False for null.
bool heap_is_young(Ref object);
// A full collection.
void heap_collect(Thread *self);

#endif
