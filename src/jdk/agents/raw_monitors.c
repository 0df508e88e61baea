// Agents call these in native code, or on threads that the VM does not know.
#include "jdk/agents/environment.h"
#include "runtime/thread_control.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

typedef struct RawMonitor {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
    _Atomic pthread_t owner; // Only the owner can find itself here.
    unsigned depth;
} RawMonitor;

static RawMonitor *if_owned(jrawMonitorID id) {
    RawMonitor *monitor = (RawMonitor *)id;
    return monitor->owner == pthread_self() ? monitor : NULL;
}

static jvmtiError create(jvmtiEnv *env UNUSED, const char *name UNUSED, jrawMonitorID *id) {
    RawMonitor *monitor = allocate_zeroed(sizeof(RawMonitor));
    pthread_mutex_init(&monitor->mutex, NULL);
    pthread_cond_init(&monitor->condition, NULL);
    *id = (jrawMonitorID)monitor;
    return JVMTI_ERROR_NONE;
}

static jvmtiError destroy(jvmtiEnv *env UNUSED, jrawMonitorID id) {
    if (((RawMonitor *)id)->owner != 0 && if_owned(id) == NULL) {
        return JVMTI_ERROR_NOT_MONITOR_OWNER;
    }
    free(id);
    return JVMTI_ERROR_NONE;
}

// With the mutex held. A thread that has been suspended meanwhile stops here, and without the monitor. But one that is
// in a callback of a heap walk must go on, since all others wait for it.
static void become_owner(RawMonitor *monitor) {
    Thread *self = thread_current();
    while (self != NULL && self->state == THREAD_NATIVE && self->is_suspended) {
        pthread_mutex_unlock(&monitor->mutex);
        thread_leave_native(self);
        thread_await_resumption(self);
        thread_enter_native(self);
        pthread_mutex_lock(&monitor->mutex);
    }
    monitor->owner = pthread_self();
}

static jvmtiError enter(jvmtiEnv *env UNUSED, jrawMonitorID id) {
    RawMonitor *monitor = (RawMonitor *)id;
    if (if_owned(id) == NULL) {
        pthread_mutex_lock(&monitor->mutex);
        become_owner(monitor);
    }
    monitor->depth++;
    return JVMTI_ERROR_NONE;
}

static jvmtiError leave(jvmtiEnv *env UNUSED, jrawMonitorID id) {
    RawMonitor *monitor = if_owned(id);
    if (monitor != NULL && --monitor->depth == 0) {
        monitor->owner = 0;
        pthread_mutex_unlock(&monitor->mutex);
    }
    return monitor == NULL ? JVMTI_ERROR_NOT_MONITOR_OWNER : JVMTI_ERROR_NONE;
}

static jvmtiError wait_for(jvmtiEnv *env UNUSED, jrawMonitorID id, jlong milliseconds) {
    RawMonitor *monitor = if_owned(id);
    if (monitor == NULL) {
        return JVMTI_ERROR_NOT_MONITOR_OWNER;
    }
    unsigned depth = monitor->depth;
    monitor->depth = 0;
    monitor->owner = 0;
    if (milliseconds > 0) {
        struct timespec deadline;
        clock_gettime(CLOCK_MONOTONIC, &deadline);
        long nanos = deadline.tv_nsec + milliseconds % 1000 * 1000000;
        deadline = (struct timespec){deadline.tv_sec + milliseconds / 1000 + nanos / 1000000000, nanos % 1000000000};
        pthread_cond_clockwait(&monitor->condition, &monitor->mutex, CLOCK_MONOTONIC, &deadline);
    } else {
        pthread_cond_wait(&monitor->condition,
                          &monitor->mutex); // NOLINT(*-wake-up-functions,cert-con*): the agent loops.
    }
    become_owner(monitor);
    monitor->depth = depth;
    return JVMTI_ERROR_NONE;
}

static jvmtiError wake(jrawMonitorID id, int (*signal)(pthread_cond_t *condition)) {
    if (if_owned(id) == NULL) {
        return JVMTI_ERROR_NOT_MONITOR_OWNER;
    }
    signal(&((RawMonitor *)id)->condition);
    return JVMTI_ERROR_NONE;
}

static jvmtiError notify(jvmtiEnv *env UNUSED, jrawMonitorID id) {
    return wake(id, pthread_cond_signal);
}

static jvmtiError notify_all(jvmtiEnv *env UNUSED, jrawMonitorID id) {
    return wake(id, pthread_cond_broadcast);
}

void jvmti_add_raw_monitor_functions(jvmtiInterface_1 *table) {
    table->CreateRawMonitor = create;
    table->DestroyRawMonitor = destroy;
    table->RawMonitorEnter = enter;
    table->RawMonitorExit = leave;
    table->RawMonitorWait = wait_for;
    table->RawMonitorNotify = notify;
    table->RawMonitorNotifyAll = notify_all;
}
