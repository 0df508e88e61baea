// ThreadMXBean.
#include "gc/barrier.h"
#include "gc/statistics.h"
#include "jdk/java_thread.h"
#include "jdk/management/interface.h"
#include "jdk/management/thread_snapshot.h"
#include "jdk/values.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"
#include "runtime/threads.h"
#include "thread/safepoint.h"
#include "thread/thread_list.h"

#include <string.h>

enum { STATE_SUSPENDED = 0x100000, STATE_NATIVE = 0x400000 };

_Atomic bool thread_cpu_time_is_enabled = true;
_Atomic bool thread_allocation_is_enabled = true;

static JdkClass info_class = {.name = "java/lang/management/ThreadInfo"};
static JdkMethod info_constructor = {.class = &info_class,
                                     .name = "<init>",
                                     .descriptor = "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ"
                                                   "[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I"
                                                   "[Ljava/lang/Object;)V"};

static Handle array_from_handles(Thread *self, Class *component, const HandleList *objects) {
    Ref array = exception_is_pending(self) ? REF_NULL : array_new_of(self, component, (int32_t)objects->count);
    for (uint32_t i = 0; array != REF_NULL && i < objects->count; i++) {
        array_store_ref(self, array, (int32_t)i, handle_get(objects->items[i]));
    }
    return handle_new(self, array);
}

// Makes the parallel arrays of held monitors and of their frames' depths.
static Handle describe_monitors(Thread *self, const ThreadSnapshot *snapshot, Handle depths) {
    SCOPED_ARENA(arena);
    HandleList objects = {0};
    int32_t *held_depths = ARENA_NEW(&arena, int32_t, snapshot->locks.count);
    for (uint32_t i = 0; i < snapshot->locks.count; i++) {
        if (snapshot->locks.items[i].is_held) {
            held_depths[objects.count] = snapshot->locks.items[i].depth;
            VECTOR_PUSH(&arena, &objects, snapshot->locks.items[i].object);
        }
    }
    handle_set(depths, array_new_primitive(self, TYPE_INT, (int32_t)objects.count));
    if (handle_get(depths) != REF_NULL) {
        memcpy(array_elements(handle_get(depths)), held_depths, objects.count * sizeof(int32_t));
    }
    return array_from_handles(self, well_known.object, &objects);
}

static int64_t reported_millis(int64_t nanos) {
    return atomic_load(&thread_status_is_timed) ? nanos / NANOS_PER_MILLI : -1;
}

// Null for a thread that was not found, or with an exception pending.
static Ref new_thread_info(Thread *self, const ThreadSnapshot *snapshot) {
    if (handle_get(snapshot->thread) == REF_NULL) {
        return REF_NULL;
    }
    HANDLE_SCOPE(self);
    Handle trace = handle_new(self, stack_trace_elements(self, &snapshot->trace));
    if (handle_get(trace) == REF_NULL) {
        return REF_NULL;
    }
    Handle depths = handle_new(self, REF_NULL);
    Handle monitors = describe_monitors(self, snapshot, depths);
    Handle synchronizers = array_from_handles(self, well_known.object, &snapshot->synchronizers);
    Handle info = handle_new(self, exception_is_pending(self) ? REF_NULL : jdk_new(self, &info_class));
    if (handle_get(info) == REF_NULL) {
        return REF_NULL;
    }
    int state = (int)snapshot->status | (snapshot->is_suspended ? STATE_SUSPENDED : 0) |
                (snapshot->is_native ? STATE_NATIVE : 0);
    jdk_call(self, &info_constructor, info, snapshot->thread, state, snapshot->blocker, snapshot->blocker_owner,
             snapshot->blocked_count, reported_millis(snapshot->blocked_nanos), snapshot->waited_count,
             reported_millis(snapshot->waited_nanos), trace, monitors, depths, synchronizers);
    return handle_get(info);
}

static void fill_infos(Thread *self, Handle infos, const SnapshotList *snapshots) {
    for (uint32_t i = 0; i < snapshots->count; i++) {
        if (!fill_element(self, infos, i, new_thread_info(self, &snapshots->items[i]))) {
            return;
        }
    }
}

static uint32_t length_of(jarray array) {
    return array == NULL ? 0 : (uint32_t)array_length(jni_ref(array));
}

// Null for null.
static const int64_t *copy_ids(Arena *arena, jlongArray ids) {
    size_t size = length_of(ids) * sizeof(int64_t);
    return ids == NULL ? NULL : memcpy(arena_allocate(arena, size), array_elements(jni_ref(ids)), size);
}

// A depth of -1 asks for the whole stack, and so does the same number unsigned.
jint management_thread_info(JNIEnv *env, jlongArray ids, jint max_depth, jobjectArray infos) {
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    SnapshotRequest request = {
        .ids = copy_ids(&arena, ids), .id_count = length_of(ids), .max_depth = (uint32_t)max_depth};
    SnapshotList snapshots = thread_snapshots_take(self, &arena, &request);
    fill_infos(self, jni_handle(infos), &snapshots);
    return exception_is_pending(self) ? JNI_ERR : JNI_OK;
}

jobjectArray management_dump_threads(JNIEnv *env, jlongArray ids, jboolean with_monitors, jboolean with_synchronizers,
                                     jint max_depth) {
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    Class *class = jdk_class(self, &info_class);
    if (class == NULL) {
        return NULL;
    }
    SnapshotRequest request = {copy_ids(&arena, ids), length_of(ids), (uint32_t)max_depth, with_monitors,
                               with_synchronizers};
    SnapshotList snapshots = thread_snapshots_take(self, &arena, &request);
    Handle infos = handle_new(self, array_new_of(self, class, (int32_t)snapshots.count));
    if (handle_get(infos) != REF_NULL) {
        fill_infos(self, infos, &snapshots);
    }
    return jni_local(self, handle_get(infos));
}

jobjectArray management_deadlocks(JNIEnv *env, jboolean monitors_only) {
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    SnapshotList snapshots = thread_snapshots_take(self, &arena, &(SnapshotRequest){0});
    DeadlockList deadlocks = thread_snapshots_find_deadlocks(&arena, &snapshots, monitors_only);
    HandleList threads = {0};
    for (uint32_t i = 0; i < deadlocks.count; i++) {
        for (uint32_t j = 0; j < deadlocks.items[i].count; j++) {
            VECTOR_PUSH(&arena, &threads, deadlocks.items[i].items[j]->thread);
        }
    }
    return threads.count == 0 ? NULL
                              : jni_local(self, handle_get(array_from_handles(self, well_known.thread, &threads)));
}

typedef int64_t ThreadMeasure(const Thread *thread);

static int64_t measure_cpu(const Thread *thread, bool user_only) {
    return thread->kernel_id == 0 ? 0 : clock_thread_cpu_nanos(thread->kernel_id, user_only);
}

static int64_t measure_total_cpu(const Thread *thread) {
    return measure_cpu(thread, false);
}

static int64_t measure_user_cpu(const Thread *thread) {
    return measure_cpu(thread, true);
}

static int64_t measure_allocation(const Thread *thread) {
    return (int64_t)heap_allocated_bytes(thread);
}

static int64_t measure_one(JNIEnv *env, int64_t id, ThreadMeasure *measure) {
    VM_ENTRY(self, env);
    if (id == 0) {
        return measure(self);
    }
    SCOPED_ARENA(arena);
    thread_list_lock(self);
    const Thread *thread = threads_with_ids(&arena, &id, 1)[0];
    int64_t result = thread == NULL ? -1 : measure(thread);
    thread_list_unlock();
    return result;
}

static void measure_each(JNIEnv *env, jlongArray ids, jlongArray results, ThreadMeasure *measure) {
    VM_ENTRY(self, env);
    uint32_t count = MIN(length_of(ids), length_of(results));
    if (count == 0) {
        return;
    }
    SCOPED_ARENA(arena);
    thread_list_lock(self);
    Thread **threads = threads_with_ids(&arena, array_elements(jni_ref(ids)), count);
    int64_t *elements = array_elements(jni_ref(results));
    for (uint32_t i = 0; i < count; i++) {
        elements[i] = threads[i] == NULL ? -1 : measure(threads[i]);
    }
    thread_list_unlock();
}

jlong management_cpu_time(JNIEnv *env, jlong id, jboolean with_system_time) {
    return measure_one(env, id, with_system_time ? measure_total_cpu : measure_user_cpu);
}

void management_cpu_times(JNIEnv *env, jlongArray ids, jlongArray times, jboolean with_system_time) {
    measure_each(env, ids, times, with_system_time ? measure_total_cpu : measure_user_cpu);
}

jlong management_allocated_bytes(JNIEnv *env, jlong id) {
    return measure_one(env, id, measure_allocation);
}

void management_allocated_bytes_of_each(JNIEnv *env, jlongArray ids, jlongArray sizes) {
    measure_each(env, ids, sizes, measure_allocation);
}

jlong management_total_allocated_bytes(JNIEnv *env) {
    VM_ENTRY(self, env);
    return (jlong)threads_allocated_bytes(self);
}

int64_t management_internal_thread_count(Thread *self) {
    int64_t count = 0;
    thread_list_lock(self);
    for (const Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
        count += thread->name != NULL;
    }
    thread_list_unlock();
    return count;
}

jint management_internal_thread_times(JNIEnv *env, jobjectArray names, jlongArray times) {
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    VECTOR(const char *) found = {0};
    uint32_t capacity = MIN(length_of(names), length_of(times));
    thread_list_lock(self);
    for (const Thread *thread = thread_list_first(); thread != NULL && found.count < capacity; thread = thread->next) {
        if (thread->name != NULL) {
            ((int64_t *)array_elements(jni_ref(times)))[found.count] = measure_total_cpu(thread);
            VECTOR_PUSH(&arena, &found, thread->name);
        }
    }
    thread_list_unlock();
    for (uint32_t i = 0; i < found.count; i++) {
        if (!fill_element(self, jni_handle(names), i, string_from(self, found.items[i]))) {
            return 0;
        }
    }
    return (jint)found.count;
}

void management_reset_contention_times(Thread *self, int64_t id) {
    safepoint_begin(self);
    for (Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
        if (java_thread_is_alive(thread) && (id == 0 || java_thread_id(thread->java_thread) == id)) {
            thread->blocked = (ThreadTimes){.count = thread->blocked.count};
            thread->waited = (ThreadTimes){.count = thread->waited.count};
        }
    }
    safepoint_end(self);
}
