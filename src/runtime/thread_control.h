// Sleeping, parking, and what one Java thread can do to another. The caller is active.
#ifndef CORTADO_RUNTIME_THREAD_CONTROL_H
#define CORTADO_RUNTIME_THREAD_CONTROL_H

#include "object/handle.h"
#include "thread/safepoint.h"

// Thread.sleep. False means an exception is pending.
MUST_CHECK bool thread_sleep(Thread *self, int64_t milliseconds);
// LockSupport.park, until a deadline (os/clock.h). Objects may move.
void thread_park(Thread *self, int64_t deadline, bool is_timed);
// Makes the thread look at its interrupt flag, which is set.
void thread_wake_interrupted(Thread *thread);
// Ends a wait that an interrupt has cut short: clears the flag and raises InterruptedException, or what
// Thread.stop has sent. The message may be null.
void thread_raise_interrupted(Thread *self, const char *message);

// These do nothing if `target` no longer runs the java.lang.Thread `object`. Objects may move.
// Stopping and suspending take effect before the target runs another loop iteration or call.
void thread_stop(Thread *self, Thread *target, Handle object, Handle throwable);
void thread_suspend(Thread *self, Thread *target, Handle object);
void thread_resume(Thread *self, Thread *target, Handle object);

// Returns once the caller is not suspended. Objects may move.
void thread_await_resumption(Thread *self);

static inline bool thread_control_is_pending(const Thread *self) {
    return (atomic_load_explicit(&self->poll, memory_order_relaxed) & POLL_CONTROL) != 0;
}

// For a poll in Java code that finds POLL_CONTROL: waits while the thread is suspended, and makes
// pending what Thread.stop has sent. Objects may move.
void thread_control_serve(Thread *self);

// The slow path of a poll in Java code. It may leave an exception pending, and objects may move.
static inline void thread_control_poll(Thread *self) {
    safepoint_poll(self);
    if (thread_control_is_pending(self)) {
        thread_control_serve(self);
    }
}

#endif
