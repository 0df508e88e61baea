// The table of functions through which libmanagement and libmanagement_ext ask about the VM.
// Its layout, and the numbers and structures here, are fixed by those libraries.
#ifndef CORTADO_JDK_MANAGEMENT_INTERFACE_H
#define CORTADO_JDK_MANAGEMENT_INTERFACE_H

#include "jdk/entry.h"

typedef enum ThresholdKind {
    THRESHOLD_USAGE_HIGH = 901,
    THRESHOLD_USAGE_LOW,
    THRESHOLD_COLLECTION_HIGH,
    THRESHOLD_COLLECTION_LOW,
} ThresholdKind;

// The caller supplies the two arrays of MemoryUsage, which have an element for each pool.
typedef struct LastCollection {
    jlong number; // 0 if there has been none.
    jlong start_millis;
    jlong end_millis;
    jobjectArray before;
    jobjectArray after;
    jint extra_capacity;
    jvalue *extras;
    jint extra_count;
} LastCollection;

typedef struct ManagedFlag {
    jstring name;
    jvalue value;
    jint type;
    jint origin;
    uint32_t properties;
    void *reserved[2];
} ManagedFlag;

// threads_bean.c. An id of 0 means the caller.
extern _Atomic bool thread_cpu_time_is_enabled;
extern _Atomic bool thread_allocation_is_enabled;
jint management_thread_info(JNIEnv *env, jlongArray ids, jint max_depth, jobjectArray infos);
jobjectArray management_dump_threads(JNIEnv *env, jlongArray ids, jboolean with_monitors, jboolean with_synchronizers,
                                     jint max_depth);
jobjectArray management_deadlocks(JNIEnv *env, jboolean monitors_only);
jlong management_cpu_time(JNIEnv *env, jlong id, jboolean with_system_time);
void management_cpu_times(JNIEnv *env, jlongArray ids, jlongArray times, jboolean with_system_time);
jlong management_allocated_bytes(JNIEnv *env, jlong id);
void management_allocated_bytes_of_each(JNIEnv *env, jlongArray ids, jlongArray sizes);
jlong management_total_allocated_bytes(JNIEnv *env);
jint management_internal_thread_times(JNIEnv *env, jobjectArray names, jlongArray times);
int64_t management_internal_thread_count(Thread *self);
// An id of 0 means every thread.
void management_reset_contention_times(Thread *self, int64_t id);

// memory_beans.c. A null bean asks for all.
jobjectArray management_pools(JNIEnv *env, jobject manager);
jobjectArray management_managers(JNIEnv *env, jobject pool);
jobject management_pool_usage(JNIEnv *env, jobject pool);
jobject management_pool_peak(JNIEnv *env, jobject pool);
jobject management_pool_collection_usage(JNIEnv *env, jobject pool);
jobject management_memory_usage(JNIEnv *env, jboolean of_heap);
void management_last_collection(JNIEnv *env, jobject manager, LastCollection *collection);

// memory_notifications.c
void management_set_sensor(JNIEnv *env, jobject pool, ThresholdKind kind, jobject sensor);
jlong management_set_threshold(JNIEnv *env, jobject pool, ThresholdKind kind, jlong threshold);
void management_enable_collection_notices(JNIEnv *env, jobject manager, jboolean is_enabled);

// flags_bean.c
jobjectArray management_flag_names(JNIEnv *env);
jint management_get_flags(JNIEnv *env, jobjectArray names, ManagedFlag *results, jint count);
void management_set_flag(JNIEnv *env, jstring name, jvalue value);

#endif
