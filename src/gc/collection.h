// Chooses and runs the collections of a pause.
#ifndef CORTADO_GC_COLLECTION_H
#define CORTADO_GC_COLLECTION_H

#include "thread/thread.h"

// Collects, with more effort each time, until `attempt` succeeds. That runs before the other threads
// resume, so they cannot take the room. False if the heap is exhausted.
bool collection_make_room(Thread *self, bool is_for_large, bool (*attempt)(void *context), void *context);
// For -XX:StressGCInterval: moves the young objects, and now and then all.
void collection_for_stress(Thread *self);
// For a program that has stopped allocating. Returns whether another such collection could free more.
bool collection_for_idleness(Thread *self, bool is_first);
// How many collections there have been.
uint32_t collection_count(void);

#endif
