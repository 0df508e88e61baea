#include "jdk/agents/agents.h"
#include "jdk/agents/environment.h"
#include "jdk/java_thread.h"
#include "jdk/management/thread_snapshot.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"
#include "runtime/thread_control.h"
#include "runtime/thread_status.h"
#include "thread/thread_list.h"

#include <stdlib.h>

static JdkField thread_priority = {.class = &java_thread_class, .name = "priority"};
static JdkField thread_daemon = {.class = &java_thread_class, .name = "daemon"};
static JdkField thread_group = {.class = &java_thread_class, .name = "group"};
static JdkField thread_loader = {.class = &java_thread_class, .name = "contextClassLoader"};
static JdkClass group_class = {.name = "java/lang/ThreadGroup"};
static JdkField group_parent = {.class = &group_class, .name = "parent"};
static JdkField group_name = {.class = &group_class, .name = "name"};
static JdkField group_priority = {.class = &group_class, .name = "maxPriority"};
static JdkField group_daemon = {.class = &group_class, .name = "daemon"};
static JdkField group_children = {.class = &group_class, .name = "groups"};
static JdkField group_child_count = {.class = &group_class, .name = "ngroups"};

typedef struct AgentThread {
    jvmtiEnv *env;
    jvmtiStartFunction function;
    const void *argument;
} AgentThread;

static HashMap agent_threads; // Those that have yet to run, by jvmti_thread_key. Under agents_lock.

Ref jvmti_thread_object(const Thread *self, jthread object) {
    Ref thread = object == NULL ? self->java_thread : jni_ref(object);
    return object_is_instance(thread, well_known.thread) ? thread : REF_NULL;
}

jvmtiError jvmti_find_thread(Thread *self, jthread object, Thread **thread) {
    if (jvmti_thread_object(self, object) == REF_NULL) {
        return JVMTI_ERROR_INVALID_THREAD;
    }
    *thread = java_thread_record(jvmti_thread_object(self, object));
    return *thread == NULL ? JVMTI_ERROR_THREAD_NOT_ALIVE : JVMTI_ERROR_NONE;
}

static jvmtiError get_current(jvmtiEnv *env UNUSED, jthread *thread) {
    JVMTI_ENTRY_OR_RETURN(self);
    *thread = jni_local(self, self->java_thread);
    return JVMTI_ERROR_NONE;
}

// Those of one group, or with a null group, all.
static void list_threads(Thread *self, jthreadGroup group, jint *count, jthread **threads) {
    thread_list_lock(self);
    *threads = allocate_zeroed(thread_list_count() * sizeof(jthread));
    *count = 0;
    for (const Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
        if (java_thread_is_alive(thread) &&
            (group == NULL || jdk_get(thread->java_thread, &thread_group) == jni_ref(group))) {
            (*threads)[(*count)++] = jni_local(self, thread->java_thread);
        }
    }
    thread_list_unlock();
}

static jvmtiError get_all(jvmtiEnv *env UNUSED, jint *count, jthread **threads) {
    JVMTI_ENTRY_OR_RETURN(self);
    list_threads(self, NULL, count, threads);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_info(jvmtiEnv *env UNUSED, jthread object, jvmtiThreadInfo *info) {
    JVMTI_ENTRY_OR_RETURN(self);
    SCOPED_ARENA(arena);
    Ref thread = jvmti_thread_object(self, object);
    if (thread == REF_NULL) {
        return JVMTI_ERROR_INVALID_THREAD;
    }
    const char *name = java_thread_name(&arena, thread);
    jvmti_return_string(&info->name, name == NULL ? "" : name);
    info->priority = JDK_FIELD(jint, thread, &thread_priority);
    info->is_daemon = JDK_FIELD(jboolean, thread, &thread_daemon);
    info->thread_group = jni_local(self, jdk_get(thread, &thread_group));
    info->context_class_loader = jni_local(self, jdk_get(thread, &thread_loader));
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_state(jvmtiEnv *env UNUSED, jthread object, jint *state) {
    JVMTI_ENTRY_OR_RETURN(self);
    Ref thread = jvmti_thread_object(self, object);
    if (thread == REF_NULL) {
        return JVMTI_ERROR_INVALID_THREAD;
    }
    const Thread *record = java_thread_record(thread);
    *state = OBJECT_FIELD(jint, thread, well_known_offsets.thread_status);
    *state |= record != NULL && record->is_suspended ? JVMTI_THREAD_STATE_SUSPENDED : 0;
    *state |= record != NULL && record->state == THREAD_NATIVE ? JVMTI_THREAD_STATE_IN_NATIVE : 0;
    *state |= record != NULL && OBJECT_FIELD(bool, thread, well_known_offsets.thread_interrupted)
                  ? JVMTI_THREAD_STATE_INTERRUPTED
                  : 0;
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_suspended(jthread object, bool is_suspended) {
    JVMTI_ENTRY_OR_RETURN(self);
    Thread *thread = NULL;
    jvmtiError error = jvmti_find_thread(self, object, &thread);
    if (error != JVMTI_ERROR_NONE) {
        return error;
    }
    if (thread->is_suspended == is_suspended) {
        return is_suspended ? JVMTI_ERROR_THREAD_SUSPENDED : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
    }
    (is_suspended ? thread_suspend : thread_resume)(self, thread, handle_new(self, jvmti_thread_object(self, object)));
    return JVMTI_ERROR_NONE;
}

static jvmtiError suspend(jvmtiEnv *env UNUSED, jthread thread) {
    return set_suspended(thread, true);
}

static jvmtiError resume(jvmtiEnv *env UNUSED, jthread thread) {
    return set_suspended(thread, false);
}

static bool is_caller(jthread object) {
    VM_ENTRY(self, thread_env(thread_current()));
    return jvmti_thread_object(self, object) == self->java_thread;
}

// The caller, if it is among them, comes last.
static jvmtiError suspend_list(jvmtiEnv *env UNUSED, jint count, const jthread *threads, jvmtiError *results) {
    if (thread_current() == NULL) {
        return JVMTI_ERROR_UNATTACHED_THREAD;
    }
    jint own = -1;
    for (jint i = 0; i < count; i++) {
        if (is_caller(threads[i])) {
            own = i;
        } else {
            results[i] = set_suspended(threads[i], true);
        }
    }
    if (own >= 0) {
        results[own] = set_suspended(threads[own], true);
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError resume_list(jvmtiEnv *env UNUSED, jint count, const jthread *threads, jvmtiError *results) {
    for (jint i = 0; i < count; i++) {
        results[i] = set_suspended(threads[i], false);
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError stop(jvmtiEnv *env UNUSED, jthread object, jobject exception) {
    JVMTI_ENTRY_OR_RETURN(self);
    Thread *thread = NULL;
    jvmtiError error = jvmti_find_thread(self, object, &thread);
    if (error == JVMTI_ERROR_NONE) {
        thread_stop(self, thread, handle_new(self, jvmti_thread_object(self, object)),
                    handle_new(self, jni_ref(exception)));
    }
    return error;
}

static jvmtiError interrupt(jvmtiEnv *env UNUSED, jthread object) {
    JVMTI_ENTRY_OR_RETURN(self);
    Thread *thread = NULL;
    jvmtiError error = jvmti_find_thread(self, object, &thread);
    if (error == JVMTI_ERROR_NONE) {
        OBJECT_FIELD(volatile bool, jvmti_thread_object(self, object), well_known_offsets.thread_interrupted) = true;
        thread_wake_interrupted(thread);
    }
    return error;
}

static jvmtiError exchange_storage(jvmtiEnv *env, jthread object, const void *const *replacement, void **old) {
    JVMTI_ENTRY_OR_RETURN(self);
    Thread *thread = NULL;
    jvmtiError error = jvmti_find_thread(self, object, &thread);
    if (error == JVMTI_ERROR_NONE) {
        mutex_lock(&agents_lock);
        ThreadSettings *settings = environment_settings(environment_of(env), jvmti_thread_object(self, object));
        *old = (void *)settings->storage;
        settings->storage = replacement == NULL ? settings->storage : *replacement;
        mutex_unlock(&agents_lock);
    }
    return error;
}

static jvmtiError get_storage(jvmtiEnv *env, jthread thread, void **storage) {
    return exchange_storage(env, thread, NULL, storage);
}

static jvmtiError set_storage(jvmtiEnv *env, jthread thread, const void *storage) {
    void *old = NULL;
    return exchange_storage(env, thread, &storage, &old);
}

uint64_t jvmti_thread_key(Ref thread) {
    return thread == REF_NULL ? 1 : 2 + (uint64_t)java_thread_id(thread);
}

static jvmtiError run_agent_thread(jvmtiEnv *env, jthread object, jvmtiStartFunction function, const void *argument,
                                   jint priority) {
    JVMTI_ENTRY_OR_RETURN(self);
    if (object == NULL || jvmti_thread_object(self, object) == REF_NULL) {
        return JVMTI_ERROR_INVALID_THREAD;
    }
    Handle thread = handle_new(self, jni_ref(object));
    JDK_FIELD(jint, handle_get(thread), &thread_priority) = priority;
    JDK_FIELD(jboolean, handle_get(thread), &thread_daemon) = true;
    AgentThread *start = allocate_zeroed(sizeof(AgentThread));
    *start = (AgentThread){env, function, argument};
    mutex_lock(&agents_lock);
    hash_map_put(&agent_threads, jvmti_thread_key(handle_get(thread)), start);
    mutex_unlock(&agents_lock);
    bool is_started = java_thread_start(self, thread);
    exception_take(self);
    return is_started ? JVMTI_ERROR_NONE : JVMTI_ERROR_OUT_OF_MEMORY;
}

bool agents_run_own_thread(Thread *self) {
    if (first_environment == NULL) {
        return false;
    }
    mutex_lock(&agents_lock);
    AgentThread *start = hash_map_get(&agent_threads, jvmti_thread_key(self->java_thread));
    hash_map_remove(&agent_threads, jvmti_thread_key(self->java_thread));
    mutex_unlock(&agents_lock);
    if (start != NULL) {
        thread_enter_native(self);
        start->function(start->env, thread_env(self), (void *)start->argument);
        thread_leave_native(self);
        free(start);
    }
    return start != NULL;
}

static jvmtiError get_top_groups(jvmtiEnv *env UNUSED, jint *count, jthreadGroup **groups) {
    JVMTI_ENTRY_OR_RETURN(self);
    *count = 1;
    *groups = allocate_zeroed(sizeof(jthreadGroup));
    **groups = jni_local(self, java_thread_system_group());
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_group_info(jvmtiEnv *env UNUSED, jthreadGroup object, jvmtiThreadGroupInfo *info) {
    JVMTI_ENTRY_OR_RETURN(self);
    SCOPED_ARENA(arena);
    Ref group = jni_ref(object);
    if (!object_is_instance(group, jdk_class_if_loaded(&group_class))) {
        return JVMTI_ERROR_INVALID_THREAD_GROUP;
    }
    Ref name = jdk_get(group, &group_name);
    jvmti_return_string(&info->name, name == REF_NULL ? NULL : string_to_utf8(&arena, name));
    info->parent = jni_local(self, jdk_get(group, &group_parent));
    info->max_priority = JDK_FIELD(jint, group, &group_priority);
    info->is_daemon = JDK_FIELD(jboolean, group, &group_daemon);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_group_children(jvmtiEnv *env UNUSED, jthreadGroup group, jint *thread_count, jthread **threads,
                                     jint *group_count, jthreadGroup **groups) {
    JVMTI_ENTRY_OR_RETURN(self);
    if (!object_is_instance(jni_ref(group), jdk_class_if_loaded(&group_class))) {
        return JVMTI_ERROR_INVALID_THREAD_GROUP;
    }
    list_threads(self, group, thread_count, threads);
    // Without the group's lock, which a suspended thread may hold.
    Ref children = jdk_get(jni_ref(group), &group_children);
    jint most =
        children == REF_NULL ? 0 : MIN(array_length(children), JDK_FIELD(jint, jni_ref(group), &group_child_count));
    *groups = allocate_zeroed((size_t)most * sizeof(jthreadGroup));
    for (*group_count = 0; *group_count < most && array_load_ref(children, *group_count) != REF_NULL; ++*group_count) {
        (*groups)[*group_count] = jni_local(self, array_load_ref(children, *group_count));
    }
    return JVMTI_ERROR_NONE;
}

void jvmti_add_thread_functions(jvmtiInterface_1 *table) {
    table->GetCurrentThread = get_current;
    table->GetAllThreads = get_all;
    table->GetThreadInfo = get_info;
    table->GetThreadState = get_state;
    table->SuspendThread = suspend;
    table->ResumeThread = resume;
    table->SuspendThreadList = suspend_list;
    table->ResumeThreadList = resume_list;
    table->StopThread = stop;
    table->InterruptThread = interrupt;
    table->GetThreadLocalStorage = get_storage;
    table->SetThreadLocalStorage = set_storage;
    table->RunAgentThread = run_agent_thread;
    table->GetTopThreadGroups = get_top_groups;
    table->GetThreadGroupInfo = get_group_info;
    table->GetThreadGroupChildren = get_group_children;
}
