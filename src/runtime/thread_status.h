// What a java.lang.Thread says about itself: Thread.threadStatus and Thread.interrupted.
// The caller is active. A thread with no such object is always runnable and never interrupted.
#ifndef CORTADO_RUNTIME_THREAD_STATUS_H
#define CORTADO_RUNTIME_THREAD_STATUS_H

#include "object/object.h"
#include "thread/thread.h"

// Sums of the JVM TI's thread state flags.
typedef enum ThreadStatus {
    THREAD_STATUS_NEW = 0,
    THREAD_STATUS_TERMINATED = 0x002,
    THREAD_STATUS_RUNNABLE = 0x005,
    THREAD_STATUS_SLEEPING = 0x0e1,
    THREAD_STATUS_WAITING = 0x191,
    THREAD_STATUS_TIMED_WAITING = 0x1a1,
    THREAD_STATUS_PARKED = 0x291,
    THREAD_STATUS_TIMED_PARKED = 0x2a1,
    THREAD_STATUS_BLOCKED = 0x401,
} ThreadStatus;

// Whether Thread.blocked and Thread.waited measure time as well as count.
extern _Atomic bool thread_status_is_timed;

ThreadStatus thread_status(const Thread *thread);
// The thread is the caller, or is asleep in a wait set from which the caller takes it.
void thread_status_set(Thread *thread, ThreadStatus status);
// The time so far, that of a state which still lasts included.
int64_t thread_times_nanos(const ThreadTimes *times);

bool thread_is_interrupted(Thread *self);
void thread_set_interrupted(const Thread *thread, bool is_interrupted);

#endif
