// Java's view of monitors. Objects are not null. False means an exception is pending.
#ifndef CORTADO_RUNTIME_SYNCHRONIZATION_H
#define CORTADO_RUNTIME_SYNCHRONIZATION_H

#include "object/handle.h"

// May block, and objects may move.
void object_lock(Thread *self, Handle object);
// Returns false, with nothing raised, if the thread does not own the lock. Reaches no safepoint.
MUST_CHECK bool object_unlock(Thread *self, Ref object);
bool object_is_locked_by(const Thread *thread, Ref object);
MUST_CHECK bool object_wait(Thread *self, Handle object, int64_t milliseconds);
MUST_CHECK bool object_notify(Thread *self, Handle object, bool all);
// The same two for JNI, whose locks no frame remembers. A thread that ends releases those that it still holds.
void object_lock_for_jni(Thread *self, Handle object);
MUST_CHECK bool object_unlock_for_jni(Thread *self, Ref object);
// May reach a safepoint.
int32_t object_identity_hash(Thread *self, Handle object);

#endif
