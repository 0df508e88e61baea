// Tells listeners about collections, and about pools that pass a threshold. Thresholds are checked when
// they are set and after each collection. The thread that does it starts when somebody first listens.
#include "base/vector.h"
#include "gc/workers.h"
#include "jdk/boxing.h"
#include "jdk/java_thread.h"
#include "jdk/management/interface.h"
#include "jdk/management/memory_beans.h"
#include "jdk/values.h"
#include "os/os_thread.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/roots.h"
#include "runtime/strings.h"

#include <stdlib.h>

#define THREAD_NAME "Notification Thread"
// Past this, notices are dropped: a listener that never returns must not exhaust memory.
enum { MAX_BACKLOG = 4096 };

typedef struct Alarm {
    Ref sensor;
    _Atomic int64_t threshold; // 0 is none.
    bool is_on;
} Alarm;

typedef struct Notice {
    Collector collector;
    CollectorStatistics statistics;
} Notice;

typedef VECTOR(Notice) NoticeList;

static JdkClass sensor_class = {.name = "sun/management/Sensor"};
static JdkMethod sensor_trigger = {
    .class = &sensor_class, .name = "trigger", .descriptor = "(ILjava/lang/management/MemoryUsage;)V"};
static JdkMethod sensor_clear = {.class = &sensor_class, .name = "clear", .descriptor = "()V"};
static JdkClass collector_class = {.name = "com/sun/management/internal/GarbageCollectorExtImpl"};
static JdkMethod get_builder = {.class = &collector_class,
                                .name = "getGcInfoBuilder",
                                .descriptor = "()Lcom/sun/management/internal/GcInfoBuilder;"};
static JdkMethod send_notification = {
    .class = &collector_class,
    .name = "createGCNotification",
    .descriptor = "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V"};
static JdkClass info_class = {.name = "com/sun/management/GcInfo"};
static JdkMethod info_constructor = {.class = &info_class,
                                     .name = "<init>",
                                     .descriptor = "(Lcom/sun/management/internal/GcInfoBuilder;JJJ"
                                                   "[Ljava/lang/management/MemoryUsage;"
                                                   "[Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V"};
static JdkClass usage_class = {.name = "java/lang/management/MemoryUsage"};

static Alarm usage_alarms[POOL_COUNT];
static Alarm collection_alarms[POOL_COUNT];
static _Atomic bool has_listeners[COLLECTOR_COUNT];

static Mutex work_lock; // Guards the next three.
static Condition work_arrived;
static NoticeList backlog;
static bool has_work;

static void visit_sensors(RootVisitor *visitor, RootScope scope UNUSED) {
    for (MemoryPool pool = 0; pool < POOL_COUNT; pool++) {
        visitor->visit(visitor, &usage_alarms[pool].sensor);
        visitor->visit(visitor, &collection_alarms[pool].sensor);
    }
}

static void post_work(const Notice *notice) {
    mutex_lock(&work_lock);
    if (notice != NULL && backlog.count < MAX_BACKLOG) {
        VECTOR_PUSH(NULL, &backlog, *notice);
    }
    has_work = true;
    condition_broadcast(&work_arrived);
    mutex_unlock(&work_lock);
}

static void note_collection(Collector collector) {
    post_work(&(Notice){collector, *collector_statistics(collector)});
}

static NoticeList await_work(Thread *self) {
    thread_enter_blocked(self);
    mutex_lock(&work_lock);
    while (!has_work) {
        condition_wait(&work_arrived, &work_lock);
    }
    NoticeList notices = backlog;
    backlog = (NoticeList){0};
    has_work = false;
    mutex_unlock(&work_lock);
    thread_leave_blocked(self);
    return notices;
}

// A usage alarm sounds when its threshold is crossed; a collection alarm, whenever it is exceeded.
static void check_alarm(Thread *self, Alarm *alarm, MemoryPool pool, HeapUsage usage, bool sounds_again) {
    int64_t threshold = atomic_load(&alarm->threshold);
    bool was_on = alarm->is_on;
    alarm->is_on = alarm->sensor != REF_NULL && threshold > 0 && (int64_t)usage.used >= threshold;
    HANDLE_SCOPE(self);
    if (alarm->is_on && (!was_on || sounds_again)) {
        Handle figures = handle_new(self, memory_usage_new(self, pool, usage));
        if (handle_get(figures) != REF_NULL) {
            jdk_call(self, &sensor_trigger, (Handle){&alarm->sensor}, 1, figures);
        }
    } else if (was_on && !alarm->is_on) {
        jdk_call(self, &sensor_clear, (Handle){&alarm->sensor});
    }
    exception_take(self);
}

// This and the next two make nothing once an exception is pending.
static Handle new_usages(Thread *self, const HeapUsage *heap_usages) {
    Class *class = exception_is_pending(self) ? NULL : jdk_class(self, &usage_class);
    Handle array = handle_new(self, class == NULL ? REF_NULL : array_new_of(self, class, POOL_COUNT));
    return handle_get(array) != REF_NULL && memory_usages_fill(self, array, heap_usages) ? array : handle_null();
}

static Handle new_string(Thread *self, const char *text) {
    return handle_new(self, exception_is_pending(self) ? REF_NULL : string_from(self, text));
}

static Handle new_extras(Thread *self) {
    Handle extras = handle_new(self, exception_is_pending(self) ? REF_NULL : array_new_of(self, well_known.object, 1));
    Value thread_count = value_from_int((int32_t)workers_available());
    return handle_get(extras) != REF_NULL && fill_element(self, extras, 0, box_value(self, TYPE_INT, thread_count))
               ? extras
               : handle_null();
}

static void announce(Thread *self, const Notice *notice) {
    HANDLE_SCOPE(self);
    const CollectorStatistics *statistics = &notice->statistics;
    Handle bean = memory_manager_bean((MemoryManager)notice->collector);
    Handle builder = handle_new(self, jdk_call(self, &get_builder, bean).as_ref);
    Handle before = new_usages(self, statistics->before);
    Handle after = new_usages(self, statistics->after);
    Handle name = new_string(self, memory_manager_name((MemoryManager)notice->collector));
    Handle action = new_string(self, notice->collector == COLLECTOR_YOUNG ? "end of minor GC" : "end of major GC");
    Handle cause = new_string(self, statistics->cause);
    Handle extras = new_extras(self);
    Handle info = handle_new(self, exception_is_pending(self) ? REF_NULL : jdk_new(self, &info_class));
    if (!exception_is_pending(self)) {
        jdk_call(self, &info_constructor, info, builder, (int64_t)statistics->count,
                 uptime_millis_at(statistics->start_nanos), uptime_millis_at(statistics->end_nanos), before, after,
                 extras);
    }
    if (!exception_is_pending(self)) {
        jdk_call(self, &send_notification, bean, clock_wall_nanos() / NANOS_PER_MILLI, name, action, cause, info);
    }
    exception_take(self);
}

static void deliver(Thread *self, const Notice *notice) {
    for (HeapPool pool = 0; pool < HEAP_POOL_COUNT; pool++) {
        // What a young collection leaves in the old generation says little about what is alive there.
        if (pool != HEAP_POOL_OLD || notice->collector == COLLECTOR_FULL) {
            check_alarm(self, &collection_alarms[pool], (MemoryPool)pool, notice->statistics.after[pool], true);
        }
    }
    if (atomic_load(&has_listeners[notice->collector])) {
        announce(self, notice);
    }
}

static void *run_notifier(void *argument UNUSED) {
    os_thread_set_name(THREAD_NAME);
    Thread *self = java_thread_attach_service(THREAD_NAME);
    while (self != NULL) {
        NoticeList notices = await_work(self);
        for (uint32_t i = 0; i < notices.count; i++) {
            deliver(self, &notices.items[i]);
        }
        free(notices.items);
        for (MemoryPool pool = 0; pool < POOL_COUNT; pool++) {
            check_alarm(self, &usage_alarms[pool], pool, memory_pool_usage(pool), false);
        }
    }
    return NULL;
}

static void start_notifier(Thread *self) {
    static RootSource source = {.visit_strong = visit_sensors};
    static atomic_flag is_started = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&is_started)) {
        return;
    }
    roots_add_source(&source);
    statistics_set_listener(note_collection);
    if (os_thread_start(run_notifier, NULL, thread_stack_size_for(MIB)) != 0) {
        exception_raise(self, EXCEPTION_OUT_OF_MEMORY, "unable to create the thread that sends notifications");
    }
}

// Null if the bean is no pool. The low thresholds always equal the high ones.
static Alarm *find_alarm(jobject pool, ThresholdKind kind) {
    MemoryPool which = memory_pool_of(jni_ref(pool));
    if (which == POOL_COUNT) {
        return NULL;
    }
    return kind <= THRESHOLD_USAGE_LOW ? &usage_alarms[which] : &collection_alarms[which];
}

void management_set_sensor(JNIEnv *env, jobject pool, ThresholdKind kind, jobject sensor) {
    VM_ENTRY(self, env);
    Alarm *alarm = find_alarm(pool, kind);
    if (alarm != NULL) {
        alarm->sensor = jni_ref(sensor);
        start_notifier(self);
    }
}

jlong management_set_threshold(JNIEnv *env, jobject pool, ThresholdKind kind, jlong threshold) {
    VM_ENTRY(self, env);
    Alarm *alarm = find_alarm(pool, kind);
    if (alarm == NULL) {
        return -1;
    }
    int64_t previous = atomic_exchange(&alarm->threshold, threshold);
    post_work(NULL);
    return previous;
}

void management_enable_collection_notices(JNIEnv *env, jobject manager, jboolean is_enabled) {
    VM_ENTRY(self, env);
    MemoryManager which = memory_manager_of(jni_ref(manager));
    if (which < MANAGER_METASPACE) {
        atomic_store(&has_listeners[which], is_enabled);
        start_notifier(self);
    }
}
