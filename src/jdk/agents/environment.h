// A JVM TI environment, and what the files that fill its function table share.
#ifndef CORTADO_JDK_AGENTS_ENVIRONMENT_H
#define CORTADO_JDK_AGENTS_ENVIRONMENT_H

#include "base/hash_map.h"
#include "base/vector.h"
#include "jdk/entry.h"

#include <jvmti.h>

typedef uint64_t EventSet;

static inline EventSet event_bit(jvmtiEvent event) {
    return (EventSet)1 << (event - JVMTI_MIN_EVENT_TYPE_VAL);
}

// What one environment has set for one thread.
typedef struct ThreadSettings {
    EventSet events;
    const void *storage;
} ThreadSettings;

// Environments are never freed, and their list only grows at its end, so it is read without the lock.
typedef struct Environment {
    const jvmtiInterface_1 *functions; // First, so that an Environment is its own jvmtiEnv.
    _Atomic(struct Environment *) next;
    jvmtiCapabilities capabilities;
    const void *storage;
    // The rest is under agents_lock.
    jvmtiEventCallbacks callbacks;
    EventSet events; // For all threads.
    HashMap threads; // ThreadSettings, by jvmti_thread_key.
    struct Tags *tags;
} Environment;

extern _Atomic jvmtiPhase jvmti_phase;
extern _Atomic(Environment *) first_environment;
// An active thread reaches no safepoint while it holds this.
extern Mutex agents_lock;

static inline Environment *environment_of(jvmtiEnv *env) {
    return (Environment *)env;
}

// Stands for a java.lang.Thread, or for null, in a map. Unlike a record's address it never comes to mean another.
uint64_t jvmti_thread_key(Ref thread);
// With agents_lock held.
ThreadSettings *environment_settings(Environment *environment, Ref thread);

// Like VM_ENTRY, but returns an error from the function if the caller is not a thread of the VM.
#define JVMTI_ENTRY_OR_RETURN(self)                                                                         \
    if (thread_current() == NULL) {                                                                         \
        return jvmti_phase == JVMTI_PHASE_ONLOAD ? JVMTI_ERROR_WRONG_PHASE : JVMTI_ERROR_UNATTACHED_THREAD; \
    }                                                                                                       \
    VM_ENTRY(self, thread_env(thread_current()))

// The object that a jthread stands for, null for the caller. Null unless it is a thread.
Ref jvmti_thread_object(const Thread *self, jthread object);
// Its record. The thread may end at any moment, and the record then pass to another.
jvmtiError jvmti_find_thread(Thread *self, jthread object, Thread **thread);
// Null unless the object is a class.
Class *jvmti_find_class(jclass mirror);

// Results are on the C heap, for Deallocate. Each does nothing if `result` is null.
void jvmti_return_text(char **result, const char *bytes, size_t length);
void jvmti_return_string(char **result, const char *text);

// Each fills its part of the table.
void jvmti_add_capability_functions(jvmtiInterface_1 *table);
void jvmti_add_event_functions(jvmtiInterface_1 *table);
void jvmti_add_raw_monitor_functions(jvmtiInterface_1 *table);
void jvmti_add_tag_functions(jvmtiInterface_1 *table);
void jvmti_add_heap_functions(jvmtiInterface_1 *table);
void jvmti_add_thread_functions(jvmtiInterface_1 *table);
void jvmti_add_frame_functions(jvmtiInterface_1 *table);
void jvmti_add_monitor_functions(jvmtiInterface_1 *table);
void jvmti_add_class_functions(jvmtiInterface_1 *table);
void jvmti_add_member_functions(jvmtiInterface_1 *table);
void jvmti_add_loader_functions(jvmtiInterface_1 *table);
void jvmti_add_transformation_functions(jvmtiInterface_1 *table);
void jvmti_add_watch_functions(jvmtiInterface_1 *table);

#endif
