#include "jdk/agents/events.h"

#include "jdk/agents/changed_locals.h"
#include "jdk/agents/debugging.h"
#include "jdk/agents/tags.h"
#include "jdk/agents/watches.h"
#include "runtime/agent_events.h"
#include "runtime/definition.h"
#include "runtime/exceptions.h"
#include "runtime/redefinition.h"
#include "runtime/thread_control.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_EVENT_ARGUMENTS = 8 };

// Every callback takes integers and pointers alone, so in this ABI one call serves them all.
typedef void Callback(jvmtiEnv *, JNIEnv *, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                      uintptr_t);

_Atomic EventSet enabled_events;

static const jvmtiEvent supported_events[] = {JVMTI_EVENT_VM_START,
                                              JVMTI_EVENT_VM_INIT,
                                              JVMTI_EVENT_VM_DEATH,
                                              JVMTI_EVENT_THREAD_START,
                                              JVMTI_EVENT_THREAD_END,
                                              JVMTI_EVENT_CLASS_LOAD,
                                              JVMTI_EVENT_CLASS_PREPARE,
                                              JVMTI_EVENT_CLASS_FILE_LOAD_HOOK,
                                              JVMTI_EVENT_EXCEPTION,
                                              JVMTI_EVENT_EXCEPTION_CATCH,
                                              JVMTI_EVENT_SINGLE_STEP,
                                              JVMTI_EVENT_FRAME_POP,
                                              JVMTI_EVENT_BREAKPOINT,
                                              JVMTI_EVENT_FIELD_ACCESS,
                                              JVMTI_EVENT_FIELD_MODIFICATION,
                                              JVMTI_EVENT_METHOD_ENTRY,
                                              JVMTI_EVENT_METHOD_EXIT,
                                              JVMTI_EVENT_MONITOR_CONTENDED_ENTER,
                                              JVMTI_EVENT_MONITOR_CONTENDED_ENTERED,
                                              JVMTI_EVENT_MONITOR_WAIT,
                                              JVMTI_EVENT_MONITOR_WAITED,
                                              JVMTI_EVENT_OBJECT_FREE,
                                              JVMTI_EVENT_GARBAGE_COLLECTION_START,
                                              JVMTI_EVENT_GARBAGE_COLLECTION_FINISH};

static bool is_sent_in_this_phase(jvmtiEvent event) {
    EventSet early = event_bit(JVMTI_EVENT_VM_START) | event_bit(JVMTI_EVENT_THREAD_START) |
                     event_bit(JVMTI_EVENT_THREAD_END) | event_bit(JVMTI_EVENT_CLASS_LOAD) |
                     event_bit(JVMTI_EVENT_CLASS_PREPARE) | event_bit(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK);
    jvmtiPhase phase = jvmti_phase;
    return phase == JVMTI_PHASE_LIVE || (phase == JVMTI_PHASE_START && (early & event_bit(event)) != 0);
}

void *event_callback(Environment *environment, const Thread *thread, jvmtiEvent event) {
    mutex_lock(&agents_lock);
    const ThreadSettings *settings = hash_map_get(&environment->threads, jvmti_thread_key(thread->java_thread));
    bool is_wanted = ((environment->events | (settings == NULL ? 0 : settings->events)) & event_bit(event)) != 0;
    void *callback = ((void **)&environment->callbacks)[event - JVMTI_MIN_EVENT_TYPE_VAL];
    mutex_unlock(&agents_lock);
    return is_wanted && is_sent_in_this_phase(event) ? callback : NULL;
}

void event_post_to(Environment *environment, Thread *self, jvmtiEvent event, const EventArgument *arguments,
                   size_t count) {
    Callback *callback = (Callback *)event_callback(environment, self, event);
    if (callback == NULL) {
        return;
    }
    HANDLE_SCOPE(self);
    Handle pending = handle_new(self, exception_take(self));
    Ref *locals_top = self->local_references.top;
    handle_stack_push(&self->local_references, HANDLE_MARK_CALL);
    uintptr_t words[MAX_EVENT_ARGUMENTS] = {0};
    for (size_t i = 0; i < count; i++) {
        Handle object = arguments[i].object;
        words[i] = object.slot == NULL ? arguments[i].word : (uintptr_t)jni_local(self, handle_get(object));
    }
    thread_enter_native(self);
    callback((jvmtiEnv *)environment, thread_env(self), words[0], words[1], words[2], words[3], words[4], words[5],
             words[6], words[7]);
    thread_leave_native(self);
    self->local_references.top = locals_top;
    thread_await_resumption(self);
    exception_throw(self, handle_get(pending));
}

void event_post(Thread *self, jvmtiEvent event, const EventArgument *arguments, size_t count) {
    for (Environment *environment = first_environment; environment != NULL && event_is_enabled(event);
         environment = environment->next) {
        event_post_to(environment, self, event, arguments, count);
    }
}

static void post_class_event(Thread *self, jvmtiEvent event, Class *class) {
    if (event_is_enabled(event) && class_identity(class) == class) {
        HANDLE_SCOPE(self);
        EventArgument arguments[] = {thread_argument(self), object_argument(handle_new(self, class_mirror(class)))};
        event_post(self, event, arguments, COUNT_OF(arguments));
    }
}

static void post_class_load(Thread *self, Class *class) {
    post_class_event(self, JVMTI_EVENT_CLASS_LOAD, class);
}

static void post_class_prepare(Thread *self, Class *class) {
    post_class_event(self, JVMTI_EVENT_CLASS_PREPARE, class);
}

static void post_monitor_event(Thread *self, MonitorEvent kind, Handle object, int64_t detail) {
    static const jvmtiEvent events[] = {[MONITOR_EVENT_ENTERING] = JVMTI_EVENT_MONITOR_CONTENDED_ENTER,
                                        [MONITOR_EVENT_ENTERED] = JVMTI_EVENT_MONITOR_CONTENDED_ENTERED,
                                        [MONITOR_EVENT_WAITING] = JVMTI_EVENT_MONITOR_WAIT,
                                        [MONITOR_EVENT_WAITED] = JVMTI_EVENT_MONITOR_WAITED};
    EventArgument arguments[] = {thread_argument(self), object_argument(object), word_argument((uintptr_t)detail)};
    event_post(self, events[kind], arguments, COUNT_OF(arguments));
}

static void install_once(void) {
    static AgentEvents events = {.class_loaded = post_class_load,
                                 .class_linked = post_class_prepare,
                                 .monitor = post_monitor_event,
                                 .take_changed_local = changed_local_take,
                                 .instruction = debugging_on_instruction,
                                 .unwinding = debugging_on_unwinding};
    events.watches_instructions = some_agent_debugs();
    agent_events = &events;
    transformation_install();
}

void events_install(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_once);
}

// With agents_lock held.
static void update_enabled_events(void) {
    EventSet all = 0;
    for (const Environment *environment = first_environment; environment != NULL; environment = environment->next) {
        all |= environment->events;
        for (uint32_t i = 0; i < environment->threads.capacity; i++) {
            const ThreadSettings *settings = environment->threads.entries[i].value;
            all |= settings == NULL ? 0 : settings->events;
        }
    }
    enabled_events = all;
    if (event_is_enabled(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK)) {
        class_revival_end();
    }
    watches_update();
}

void events_take_effect(Thread *self) {
    if (first_environment == NULL) {
        return;
    }
    mutex_lock(&agents_lock);
    update_enabled_events();
    mutex_unlock(&agents_lock);
    watches_leave_compiled_code(self);
    tags_start_reporting();
}

void events_forget_thread(const Thread *self) {
    if (first_environment == NULL) {
        return;
    }
    uint64_t key = jvmti_thread_key(self->java_thread);
    bool had_events = false;
    mutex_lock(&agents_lock);
    for (Environment *environment = first_environment; environment != NULL; environment = environment->next) {
        ThreadSettings *settings = hash_map_get(&environment->threads, key);
        had_events |= settings != NULL && settings->events != 0;
        free(settings);
        hash_map_remove(&environment->threads, key);
    }
    if (had_events) {
        update_enabled_events();
    }
    mutex_unlock(&agents_lock);
}

void events_disable_all(Environment *environment) {
    mutex_lock(&agents_lock);
    environment->callbacks = (jvmtiEventCallbacks){0};
    environment->events = 0;
    for (uint32_t i = 0; i < environment->threads.capacity; i++) {
        free(environment->threads.entries[i].value);
    }
    hash_map_release(&environment->threads);
    update_enabled_events();
    mutex_unlock(&agents_lock);
}

// A null thread stands for all.
static void change_mode(Environment *environment, Ref thread, jvmtiEventMode mode, jvmtiEvent event) {
    mutex_lock(&agents_lock);
    EventSet *events = thread == REF_NULL ? &environment->events : &environment_settings(environment, thread)->events;
    *events = mode == JVMTI_ENABLE ? *events | event_bit(event) : *events & ~event_bit(event);
    mutex_unlock(&agents_lock);
}

static bool is_supported(jvmtiEvent event) {
    for (size_t i = 0; i < COUNT_OF(supported_events); i++) {
        if (supported_events[i] == event) {
            return true;
        }
    }
    return false;
}

static jvmtiError change_mode_while_running(Environment *environment, jvmtiEventMode mode, jvmtiEvent event,
                                            jthread object) {
    JVMTI_ENTRY_OR_RETURN(self);
    Thread *thread = NULL;
    jvmtiError error = object == NULL ? JVMTI_ERROR_NONE : jvmti_find_thread(self, object, &thread);
    if (error == JVMTI_ERROR_NONE) {
        change_mode(environment, jni_ref(object), mode, event);
        events_take_effect(self);
    }
    return error;
}

static jvmtiError set_mode(jvmtiEnv *env, jvmtiEventMode mode, jvmtiEvent event, jthread thread, ...) {
    if (event < JVMTI_MIN_EVENT_TYPE_VAL || event > JVMTI_MAX_EVENT_TYPE_VAL) {
        return JVMTI_ERROR_INVALID_EVENT_TYPE;
    }
    if (mode != JVMTI_ENABLE && mode != JVMTI_DISABLE) {
        return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    }
    if (!is_supported(event)) {
        return mode == JVMTI_ENABLE ? JVMTI_ERROR_NOT_AVAILABLE : JVMTI_ERROR_NONE;
    }
    if (jvmti_phase != JVMTI_PHASE_ONLOAD) {
        return change_mode_while_running(environment_of(env), mode, event, thread);
    }
    change_mode(environment_of(env), REF_NULL, mode, event); // It takes effect when the VM starts.
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_callbacks(jvmtiEnv *env, const jvmtiEventCallbacks *callbacks, jint size) {
    if (size < 0) {
        return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    }
    jvmtiEventCallbacks copy = {0};
    if (callbacks != NULL) {
        memcpy(&copy, callbacks, MIN((size_t)size, sizeof copy));
    }
    mutex_lock(&agents_lock);
    environment_of(env)->callbacks = copy;
    mutex_unlock(&agents_lock);
    return JVMTI_ERROR_NONE;
}

void jvmti_add_event_functions(jvmtiInterface_1 *table) {
    table->SetEventNotificationMode = set_mode;
    table->SetEventCallbacks = set_callbacks;
}
