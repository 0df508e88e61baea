// Threads that have a java.lang.Thread: how they begin and end.
// Boot's order: threads_initialize, threads_attach (runtime/threads.h), signals_initialize (jdk/signals.h),
// and java_thread_create_main once String, System and Class are initialised.
#ifndef CORTADO_JDK_JAVA_THREAD_H
#define CORTADO_JDK_JAVA_THREAD_H

#include "object/handle.h"

// Initialises ThreadGroup and Thread, and makes the groups "system" and "main" and the caller's thread object.
MUST_CHECK bool java_thread_create_main(Thread *self);

// AttachCurrentThread. `name` and `group` (a global reference) may be null. The thread is active
// afterwards. Null on failure.
Thread *java_thread_attach(const char *name, Ref *group, bool is_daemon);
// DetachCurrentThread, and the end of every Java thread: dispatches a pending exception as uncaught, runs
// Thread.exit, releases JNI monitors and wakes joiners. The caller is active; its record is gone afterwards.
void java_thread_detach(Thread *self);

// For DestroyJavaVM: returns when no thread but the caller is non-daemon. Objects may move.
void java_thread_await_non_daemons(Thread *self);

#endif
