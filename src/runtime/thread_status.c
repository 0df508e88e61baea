#include "runtime/thread_status.h"

#include "object/well_known.h"

enum { WAITING_FLAG = 0x080 };

_Atomic bool thread_status_is_timed;

static _Atomic int32_t *status_field(const Thread *thread) {
    return object_field(thread->java_thread, well_known_offsets.thread_status);
}

static _Atomic uint8_t *interrupted_field(const Thread *thread) {
    return object_field(thread->java_thread, well_known_offsets.thread_interrupted);
}

ThreadStatus thread_status(const Thread *thread) {
    return thread->java_thread == REF_NULL ? THREAD_STATUS_RUNNABLE : (ThreadStatus)atomic_load(status_field(thread));
}

static ThreadTimes *times_of(Thread *thread, ThreadStatus status) {
    if (status == THREAD_STATUS_BLOCKED) {
        return &thread->blocked;
    }
    return (status & WAITING_FLAG) != 0 ? &thread->waited : NULL;
}

int64_t thread_times_nanos(const ThreadTimes *times) {
    int64_t since = times->since;
    return times->nanos + (since == 0 ? 0 : clock_monotonic_nanos() - since);
}

void thread_status_set(Thread *thread, ThreadStatus status) {
    if (thread->java_thread == REF_NULL) {
        return;
    }
    ThreadTimes *ended = times_of(thread, thread_status(thread));
    if (ended != NULL && ended->since != 0) {
        ended->nanos = thread_times_nanos(ended);
        ended->since = 0;
    }
    ThreadTimes *begun = times_of(thread, status);
    if (begun != NULL) {
        begun->count++;
        begun->since = atomic_load(&thread_status_is_timed) ? clock_monotonic_nanos() : 0;
    }
    // Release, paired with Java's volatile read: whoever sees the status sees what led to it.
    atomic_store_explicit(status_field(thread), status, memory_order_release);
}

bool thread_is_interrupted(Thread *self) {
    return self->java_thread != REF_NULL && atomic_load(interrupted_field(self)) != 0;
}

void thread_set_interrupted(const Thread *thread, bool is_interrupted) {
    atomic_store(interrupted_field(thread), is_interrupted);
}
