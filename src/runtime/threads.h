// Joining and leaving the VM: a thread's record, handle stacks and place in the thread list.
// jdk/java_thread.h adds the java.lang.Thread.
#ifndef CORTADO_RUNTIME_THREADS_H
#define CORTADO_RUNTIME_THREADS_H

#include "thread/thread.h"

// Reads the fence mode and the monitors' knobs. Call it once, after the options and before any attach.
void threads_initialize(void);

// Gives the calling thread a record and makes it active. Null if there are too many threads.
Thread *threads_attach(void);
// The caller is active and holds no references. Its record is gone afterwards.
void threads_detach(Thread *self);

// Starts a thread of the VM's own, which has handles but no java.lang.Thread. `entry` starts active, and
// the thread ends when it returns. Reaches no safepoint. False if the system refuses.
MUST_CHECK bool threads_start_internal(const char *name, size_t stack_size, void (*entry)(Thread *self));

// What all threads have allocated, those that have ended included. Objects may move.
uint64_t threads_allocated_bytes(Thread *self);

// The steps of an attach, for a parent that lists its child before the child runs.
Thread *threads_new_record(void);
// The child's step: binds the listed record and makes the thread active.
void threads_begin(Thread *self);
void threads_free_record(Thread *thread);

#endif
