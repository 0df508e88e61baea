// The locks that a frame with the layout of runtime/frame.h holds. These functions do everything; an
// engine's own fast paths may push and pop the frame's slots while lock_count stays within max_locks.
// Only bytecode that locks in a loop goes beyond that, and the rest are then kept with the thread.
#ifndef CORTADO_RUNTIME_FRAME_LOCKS_H
#define CORTADO_RUNTIME_FRAME_LOCKS_H

#include "runtime/frame.h"

// monitorenter and monitorexit on an object that is not null, and the entry to a synchronized method.
// The frame is the thread's last_frame. False means an exception is pending.
MUST_CHECK bool frame_lock(Thread *self, void *fp, Ref object);
MUST_CHECK bool frame_unlock(Thread *self, void *fp, Ref object);
// For a return instruction: releases a synchronized method's lock. If the frame's locks are not balanced
// it raises IllegalMonitorStateException, at that instruction. It reaches a safepoint only then.
MUST_CHECK bool frame_unlock_for_return(Thread *self, void *fp);
// Releases every lock, and returns whether they were balanced. Raises nothing and reaches no safepoint.
bool frame_unlock_all(Thread *self, void *fp);

// Oldest first.
void frame_visit_lock_slots(const Thread *thread, const void *fp, RootVisitor *visitor);

#endif
