#include "jdk/management/interface.h"

#include "base/counters.h"
#include "base/log.h"
#include "jdk/diagnostics/beans.h"
#include "jdk/java_thread.h"
#include "jdk/management/memory_beans.h"
#include "jdk/options/vm_flags.h"
#include "os/resources.h"
#include "runtime/exceptions.h"
#include "runtime/thread_status.h"

#include <unistd.h>

enum { INTERFACE_VERSION = 0x20030000 };

// Low-memory detection, compilation time, contention, both kinds of processor time, monitor and
// synchronizer usage, allocation per thread, and diagnostic commands.
enum { SUPPORTED_FEATURES = 0x1ff };

typedef enum Figure {
    FIGURE_CLASSES_LOADED = 1,
    FIGURE_CLASSES_UNLOADED,
    FIGURE_THREADS_STARTED,
    FIGURE_THREADS_LIVE,
    FIGURE_THREADS_PEAK,
    FIGURE_THREADS_DAEMON,
    FIGURE_START_TIME,
    FIGURE_COMPILATION_TIME,
    FIGURE_COLLECTION_TIME,
    FIGURE_COLLECTION_COUNT,
    FIGURE_UPTIME,
    FIGURE_FLAG_COUNT = 104,
    FIGURE_SAFEPOINT_COUNT,
    FIGURE_INTERNAL_THREADS = 109,
    FIGURE_PROCESS_ID = 201,
    FIGURE_MEMORY_SIZE,
    FIGURE_COLLECTION_EXTRAS = 401,
} Figure;

typedef enum Switch {
    SWITCH_VERBOSE_GC = 21,
    SWITCH_VERBOSE_CLASS,
    SWITCH_CONTENTION_TIME,
    SWITCH_CPU_TIME,
    SWITCH_ALLOCATION,
} Switch;

typedef enum Statistic {
    STATISTIC_PEAK_THREADS = 801,
    STATISTIC_CONTENTION_TIME = 803,
    STATISTIC_POOL_PEAK = 805,
} Statistic;

typedef struct ExtraAttribute {
    const char *name;
    char type;
    const char *description;
} ExtraAttribute;

static jint get_version(JNIEnv *env UNUSED) {
    return INTERFACE_VERSION;
}

static jint get_features(JNIEnv *env UNUSED, uint32_t *features) {
    *features = SUPPORTED_FEATURES;
    return JNI_OK;
}

// Worked out once, so that it stays the same if the wall clock is set.
static int64_t start_time_millis(void) {
    static _Atomic int64_t start;
    int64_t unknown = 0;
    atomic_compare_exchange_strong(&start, &unknown,
                                   clock_wall_nanos() / NANOS_PER_MILLI - uptime_millis_at(clock_monotonic_nanos()));
    return atomic_load(&start);
}

static int64_t collector_figure(Ref manager, Figure figure) {
    const CollectorStatistics *statistics = memory_manager_statistics(memory_manager_of(manager));
    if (statistics == NULL) {
        return -1;
    }
    return figure == FIGURE_COLLECTION_COUNT ? (int64_t)statistics->count : statistics->total_nanos / NANOS_PER_MILLI;
}

static int64_t flag_count(void) {
    size_t count;
    vm_flags_all(&count);
    return (int64_t)count;
}

// -1 for a figure that this VM does not keep.
static jlong get_figure(JNIEnv *env, jobject bean, Figure figure) {
    VM_ENTRY(self, env);
    switch (figure) {
    case FIGURE_CLASSES_LOADED:
        return (jlong)counter_value(COUNTER_CLASSES_LOADED);
    case FIGURE_CLASSES_UNLOADED:
        return (jlong)counter_value(COUNTER_CLASSES_UNLOADED);
    case FIGURE_THREADS_STARTED:
        return (jlong)java_thread_counts().started;
    case FIGURE_THREADS_LIVE:
        return java_thread_counts().live;
    case FIGURE_THREADS_PEAK:
        return java_thread_counts().peak;
    case FIGURE_THREADS_DAEMON:
        return java_thread_counts().daemons;
    case FIGURE_START_TIME:
        return start_time_millis();
    case FIGURE_COMPILATION_TIME:
        return (jlong)counter_value(COUNTER_COMPILE_MICROS) / (NANOS_PER_MILLI / NANOS_PER_MICRO);
    case FIGURE_COLLECTION_TIME:
    case FIGURE_COLLECTION_COUNT:
        return collector_figure(jni_ref(bean), figure);
    case FIGURE_UPTIME:
        return uptime_millis_at(clock_monotonic_nanos());
    case FIGURE_FLAG_COUNT:
        return flag_count();
    case FIGURE_SAFEPOINT_COUNT:
        return (jlong)counter_value(COUNTER_SAFEPOINTS);
    case FIGURE_INTERNAL_THREADS:
        return management_internal_thread_count(self);
    case FIGURE_PROCESS_ID:
        return getpid();
    case FIGURE_MEMORY_SIZE:
        return (jlong)resources_memory_size();
    case FIGURE_COLLECTION_EXTRAS:
        return 1;
    default:
        return -1;
    }
}

static jint get_figures(JNIEnv *env, jobject bean, const Figure *figures, jint count, jlong *results) {
    jint known = 0;
    for (jint i = 0; i < count; i++) {
        results[i] = get_figure(env, bean, figures[i]);
        known += results[i] != -1;
    }
    return known;
}

static _Atomic bool *thread_switch(Switch which) {
    switch (which) {
    case SWITCH_CONTENTION_TIME:
        return &thread_status_is_timed;
    case SWITCH_CPU_TIME:
        return &thread_cpu_time_is_enabled;
    default:
        return &thread_allocation_is_enabled;
    }
}

static jboolean get_switch(JNIEnv *env UNUSED, Switch which) {
    if (which == SWITCH_VERBOSE_GC || which == SWITCH_VERBOSE_CLASS) {
        return log_standard_output(stdout)->selected[which == SWITCH_VERBOSE_GC ? LOG_GC : LOG_CLASS_LOAD];
    }
    return atomic_load(thread_switch(which));
}

// Returns the previous setting.
static jboolean set_switch(JNIEnv *env, Switch which, jboolean is_on) {
    jboolean was_on = get_switch(env, which);
    if (which == SWITCH_VERBOSE_GC) {
        log_select(log_standard_output(stdout), LOG_GC, is_on);
    } else if (which == SWITCH_VERBOSE_CLASS) {
        log_select(log_standard_output(stdout), LOG_CLASS_LOAD, is_on);
        log_select(log_standard_output(stdout), LOG_CLASS_UNLOAD, is_on);
    } else {
        atomic_store(thread_switch(which), is_on);
    }
    return was_on;
}

static jboolean reset_statistic(JNIEnv *env, jvalue subject, Statistic statistic) {
    VM_ENTRY(self, env);
    switch (statistic) {
    case STATISTIC_PEAK_THREADS:
        java_thread_reset_peak();
        return true;
    case STATISTIC_CONTENTION_TIME:
        management_reset_contention_times(self, subject.j);
        return true;
    case STATISTIC_POOL_PEAK:
        memory_pool_reset_peak(memory_pool_of(jni_ref(subject.l)));
        return true;
    default:
        return false;
    }
}

static jobjectArray find_monitor_deadlocks(JNIEnv *env) {
    return management_deadlocks(env, true);
}

static jlong get_total_cpu_time(JNIEnv *env, jlong id) {
    return management_cpu_time(env, id, true);
}

// The library insists on at least one attribute beyond the standard ones.
static jint describe_collection_extras(JNIEnv *env UNUSED, jobject manager UNUSED, ExtraAttribute *attributes,
                                       jint count) {
    if (count < 1) {
        return 0;
    }
    attributes[0] = (ExtraAttribute){"GcThreadCount", 'I', "Number of GC threads"};
    return 1;
}

// The order is that of release 17.
static void *const functions[] = {
    NULL,
    NULL,
    get_version,
    get_features,
    management_thread_info,
    management_pools,
    management_managers,
    management_pool_usage,
    management_pool_peak,
    management_allocated_bytes,
    management_allocated_bytes_of_each,
    management_memory_usage,
    get_figure,
    get_switch,
    set_switch,
    get_figures,
    find_monitor_deadlocks,
    get_total_cpu_time,
    management_flag_names,
    management_get_flags,
    management_internal_thread_times,
    reset_statistic,
    management_set_sensor,
    management_set_threshold,
    management_pool_collection_usage,
    describe_collection_extras,
    management_last_collection,
    management_cpu_time,
    management_cpu_times,
    management_dump_heap,
    management_deadlocks,
    management_set_flag,
    management_total_allocated_bytes,
    management_dump_threads,
    management_enable_collection_notices,
    management_command_names,
    management_describe_commands,
    management_describe_arguments,
    management_run_command,
    management_enable_command_notices,
};

JNIEXPORT const void *JVM_GetManagement(jint version) {
    return version == INTERFACE_VERSION ? functions : NULL;
}
