// The natives of java.lang.Thread, those of Object and Unsafe that wait, and the raw monitors of libzip.
#include "base/flags.h"
#include "base/vector.h"
#include "gc/barrier.h"
#include "jdk/entry.h"
#include "jdk/java_thread.h"
#include "monitor/burst.h"
#include "os/os_thread.h"
#include "os/resources.h"
#include "runtime/allocation.h"
#include "runtime/failures.h"
#include "runtime/strings.h"
#include "runtime/synchronization.h"
#include "runtime/thread_control.h"
#include "thread/observer.h"
#include "thread/thread_list.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

static JdkField stillborn_field = {.class = &java_thread_class, .name = "stillborn"};

JNIEXPORT void JNICALL JVM_StartThread(JNIEnv *env, jobject thread) {
    VM_ENTRY(self, env);
    (void)!java_thread_start(self, jni_handle(thread));
}

JNIEXPORT jobject JNICALL JVM_CurrentThread(JNIEnv *env, jclass class) {
    (void)class;
    VM_ENTRY(self, env);
    return jni_local(self, self->java_thread);
}

// Early updates of 17 import this.
JNIEXPORT jboolean JNICALL JVM_IsThreadAlive(JNIEnv *env, jobject thread) {
    VM_ENTRY(self, env);
    return java_thread_record(jni_ref(thread)) != NULL;
}

JNIEXPORT void JNICALL JVM_Yield(JNIEnv *env, jclass class) {
    (void)env;
    (void)class;
    sched_yield();
}

JNIEXPORT void JNICALL JVM_Sleep(JNIEnv *env, jclass class, jlong milliseconds) {
    (void)class;
    VM_ENTRY(self, env);
    (void)!thread_sleep(self, milliseconds);
}

JNIEXPORT void JNICALL JVM_Interrupt(JNIEnv *env, jobject thread) {
    VM_ENTRY(self, env);
    Thread *target = java_thread_record(jni_ref(thread));
    if (target != NULL) {
        thread_wake_interrupted(target);
    }
}

static bool holds_lock(Thread *self, Ref object) {
    if (object == REF_NULL) {
        raise_null_pointer(self);
        return false;
    }
    return object_is_locked_by(self, object);
}

JNIEXPORT jboolean JNICALL JVM_HoldsLock(JNIEnv *env, jclass class, jobject object) {
    (void)class;
    VM_ENTRY(self, env);
    return holds_lock(self, jni_ref(object));
}

// Linux lets an ordinary process lower a priority but never raise it again, so all threads get the same.
JNIEXPORT void JNICALL JVM_SetThreadPriority(JNIEnv *env, jobject thread, jint priority) {
    (void)env;
    (void)thread;
    (void)priority;
}

JNIEXPORT void JNICALL JVM_SetNativeThreadName(JNIEnv *env, jobject thread, jstring name) {
    VM_ENTRY(self, env);
    // A thread that another program attached keeps the name that its creator gave it.
    if (jni_ref(thread) == self->java_thread && self->is_started_by_java) {
        SCOPED_ARENA(arena);
        os_thread_set_name(string_to_utf8(&arena, jni_ref(name)));
    }
}

JNIEXPORT void JNICALL JVM_StopThread(JNIEnv *env, jobject thread, jobject throwable) {
    VM_ENTRY(self, env);
    Thread *target = java_thread_record(jni_ref(thread));
    if (jni_ref(throwable) == REF_NULL) {
        raise_null_pointer(self);
    } else if (target == NULL) {
        JDK_FIELD(uint8_t, jni_ref(thread), &stillborn_field) = true;
    } else {
        thread_stop(self, target, jni_handle(thread), jni_handle(throwable));
    }
}

JNIEXPORT void JNICALL JVM_SuspendThread(JNIEnv *env, jobject thread) {
    VM_ENTRY(self, env);
    Thread *target = java_thread_record(jni_ref(thread));
    if (target != NULL) {
        thread_suspend(self, target, jni_handle(thread));
    }
}

JNIEXPORT void JNICALL JVM_ResumeThread(JNIEnv *env, jobject thread) {
    VM_ENTRY(self, env);
    Thread *target = java_thread_record(jni_ref(thread));
    if (target != NULL) {
        thread_resume(self, target, jni_handle(thread));
    }
}

JNIEXPORT jobjectArray JNICALL JVM_GetAllThreads(JNIEnv *env, jclass class) {
    (void)class;
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    VECTOR(Handle) threads = {0};
    thread_list_lock(self);
    for (const Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
        if (java_thread_is_alive(thread)) {
            VECTOR_PUSH(&arena, &threads, handle_new(self, thread->java_thread));
        }
    }
    thread_list_unlock();
    Ref array = array_new_of(self, well_known.thread, (int32_t)threads.count);
    for (uint32_t i = 0; array != REF_NULL && i < threads.count; i++) {
        array_store_ref(self, array, (int32_t)i, handle_get(threads.items[i]));
    }
    return jni_local(self, array);
}

JNIEXPORT jint JNICALL JVM_IHashCode(JNIEnv *env, jobject object) {
    VM_ENTRY(self, env);
    return jni_ref(object) == REF_NULL ? 0 : object_identity_hash(self, jni_handle(object));
}

JNIEXPORT jint JNICALL JVM_ActiveProcessorCount(void) {
    return (jint)resources_processor_count();
}

JNIEXPORT jboolean JNICALL JVM_IsUseContainerSupport(void) {
    return flags.use_container_support;
}

JNIEXPORT void *JNICALL JVM_RawMonitorCreate(void) {
    return allocate_zeroed(sizeof(Mutex));
}

JNIEXPORT void JNICALL JVM_RawMonitorDestroy(void *monitor) {
    free(monitor);
}

JNIEXPORT jint JNICALL JVM_RawMonitorEnter(void *monitor) {
    mutex_lock(monitor);
    return JNI_OK;
}

JNIEXPORT void JNICALL JVM_RawMonitorExit(void *monitor) {
    mutex_unlock(monitor);
}

static Value current_thread_native(Thread *self, Value *arguments) {
    (void)arguments;
    return value_from_ref(self->java_thread);
}

static Value holds_lock_native(Thread *self, Value *arguments) {
    return value_from_int(holds_lock(self, arguments[0].as_ref));
}

static const VmNativeMethod thread_methods[] = {
    {"currentThread", NULL, current_thread_native},
    {"holdsLock", NULL, holds_lock_native},
};
VM_NATIVES("java/lang/Thread", thread_methods);

static Value hash_code_native(Thread *self, Value *arguments) {
    return value_from_int(arguments[0].as_ref == REF_NULL ? 0
                                                          : object_identity_hash(self, argument_handle(arguments, 0)));
}

static Value wait_native(Thread *self, Value *arguments) {
    return value_from_int(object_wait(self, argument_handle(arguments, 0), arguments[1].as_long));
}

static Value notify_native(Thread *self, Value *arguments) {
    return value_from_int(object_notify(self, argument_handle(arguments, 0), false));
}

static Value notify_all_native(Thread *self, Value *arguments) {
    return value_from_int(object_notify(self, argument_handle(arguments, 0), true));
}

static const VmNativeMethod object_methods[] = {
    {"hashCode", NULL, hash_code_native},
    {"wait", "(J)V", wait_native},
    {"notify", NULL, notify_native},
    {"notifyAll", NULL, notify_all_native},
};
VM_NATIVES("java/lang/Object", object_methods);

static const VmNativeMethod system_methods[] = {
    {"identityHashCode", NULL, hash_code_native},
};
VM_NATIVES("java/lang/System", system_methods);

static ParkedLock kind_of_blocker(Ref blocker) {
    // By name, since looking for a class that is not loaded takes far longer.
    const char *kind = blocker == REF_NULL ? "" : class_name(object_class(blocker));
    if (strcmp(kind, "java/util/concurrent/locks/ReentrantLock$NonfairSync") == 0) {
        return PARKED_FOR_BARGING_LOCK;
    }
    return strcmp(kind, "java/util/concurrent/locks/ReentrantLock$FairSync") == 0 ? PARKED_FOR_FAIR_LOCK
                                                                                  : PARKED_FOR_NO_LOCK;
}

// `lock` is an AbstractQueuedSynchronizer. True if the caller should try for it again, as after any park.
static bool watch_if_alone_in_queue(Thread *self, Ref lock) {
    static JdkClass synchronizer = {.name = "java/util/concurrent/locks/AbstractQueuedSynchronizer"};
    static JdkClass node = {.name = "java/util/concurrent/locks/AbstractQueuedSynchronizer$Node"};
    static JdkField head = {.class = &synchronizer, .name = "head"};
    static JdkField tail = {.class = &synchronizer, .name = "tail"};
    static JdkField state = {.class = &synchronizer, .name = "state"};
    static JdkField previous = {.class = &node, .name = "prev"};
    Ref last = jdk_get(lock, &tail);
    return last != REF_NULL && jdk_get(last, &previous) == jdk_get(lock, &head) &&
           burst_watch_lock(self, object_field(lock, jdk_offset(&state)));
}

static void park_untimed(Thread *self) {
    static JdkField blocker_field = {.class = &java_thread_class, .name = "parkBlocker"};
    Ref blocker = jdk_get(self->java_thread, &blocker_field);
    ParkedLock lock = kind_of_blocker(blocker);
    burst_before_park(self, lock);
    if (!burst_is_in_convoy(self) || !watch_if_alone_in_queue(self, blocker)) {
        thread_park(self, DEADLINE_NEVER, false);
    }
    burst_after_park(self, lock);
}

// Unsafe.park(boolean isAbsolute, long time): milliseconds since 1970, or nanoseconds from now with 0 for ever.
static Value park_native(Thread *self, Value *arguments) {
    bool is_absolute = arguments[1].as_int != 0;
    int64_t time = arguments[2].as_long;
    int64_t remaining = is_absolute && time > 0 ? time - clock_wall_nanos() / NANOS_PER_MILLI : time;
    int64_t start = observer_time();
    if (!is_absolute && time == 0) {
        park_untimed(self);
    } else if (remaining > 0) {
        thread_park(self, clock_deadline_after(remaining, is_absolute ? NANOS_PER_MILLI : 1), true);
    } else {
        parker_try_take(&self->permit);
    }
    OBSERVE(parked, self, start, time, is_absolute);
    return value_from_int(0);
}

// If the thread ends meanwhile, the record's next user may return from a park without cause, as it is allowed to.
static Value unpark_native(Thread *self, Value *arguments) {
    Ref thread = arguments[1].as_ref;
    if (thread != REF_NULL && class_is_subtype(object_class(thread), well_known.thread)) {
        Thread *target = java_thread_record(thread);
        if (target != NULL) {
            parker_unpark(&target->permit);
            burst_after_unpark(self);
        }
    }
    return value_from_int(0);
}

static const VmNativeMethod unsafe_methods[] = {
    {"park", NULL, park_native},
    {"unpark", NULL, unpark_native},
};
VM_NATIVES("jdk/internal/misc/Unsafe", unsafe_methods);
