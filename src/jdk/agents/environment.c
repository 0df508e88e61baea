// Makes environments, and has the functions that concern nothing else.
#include "jdk/agents/environment.h"

#include "jdk/agents/agents.h"
#include "jdk/agents/events.h"
#include "jdk/agents/tags.h"
#include "jdk/options/properties.h"
#include "os/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

_Atomic jvmtiPhase jvmti_phase = JVMTI_PHASE_ONLOAD;
_Atomic(Environment *) first_environment;
Mutex agents_lock;

static jvmtiInterface_1 functions;

ThreadSettings *environment_settings(Environment *environment, Ref thread) {
    ThreadSettings *settings = hash_map_get(&environment->threads, jvmti_thread_key(thread));
    if (settings == NULL) {
        settings = allocate_zeroed(sizeof(ThreadSettings));
        hash_map_put(&environment->threads, jvmti_thread_key(thread), settings);
    }
    return settings;
}

void jvmti_return_text(char **result, const char *bytes, size_t length) {
    if (result != NULL) {
        *result = bytes == NULL ? NULL : memcpy(allocate_zeroed(length + 1), bytes, length);
    }
}

void jvmti_return_string(char **result, const char *text) {
    jvmti_return_text(result, text, text == NULL ? 0 : strlen(text));
}

static jvmtiError allocate(jvmtiEnv *env UNUSED, jlong size, unsigned char **result) {
    if (size < 0) {
        return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    }
    *result = size == 0 ? NULL : malloc((size_t)size);
    return size == 0 || *result != NULL ? JVMTI_ERROR_NONE : JVMTI_ERROR_OUT_OF_MEMORY;
}

static jvmtiError deallocate(jvmtiEnv *env UNUSED, unsigned char *memory) {
    free(memory);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_version(jvmtiEnv *env UNUSED, jint *version) {
    *version = JVMTI_VERSION;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_phase(jvmtiEnv *env UNUSED, jvmtiPhase *phase) {
    *phase = jvmti_phase;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_time(jvmtiEnv *env UNUSED, jlong *nanos) {
    *nanos = clock_monotonic_nanos();
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_location_format(jvmtiEnv *env UNUSED, jvmtiJlocationFormat *format) {
    *format = JVMTI_JLOCATION_JVMBCI;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_error_name(jvmtiEnv *env UNUSED, jvmtiError error, char **name) {
#define ERROR_NAME(suffix) [JVMTI_ERROR_##suffix] = "JVMTI_ERROR_" #suffix
    // Those that this VM returns.
    static const char *const names[JVMTI_ERROR_MAX + 1] = {
        ERROR_NAME(NONE),
        ERROR_NAME(INVALID_THREAD),
        ERROR_NAME(INVALID_THREAD_GROUP),
        ERROR_NAME(THREAD_NOT_SUSPENDED),
        ERROR_NAME(THREAD_SUSPENDED),
        ERROR_NAME(THREAD_NOT_ALIVE),
        ERROR_NAME(INVALID_OBJECT),
        ERROR_NAME(INVALID_CLASS),
        ERROR_NAME(CLASS_NOT_PREPARED),
        ERROR_NAME(INVALID_METHODID),
        ERROR_NAME(INVALID_LOCATION),
        ERROR_NAME(INVALID_FIELDID),
        ERROR_NAME(NO_MORE_FRAMES),
        ERROR_NAME(OPAQUE_FRAME),
        ERROR_NAME(TYPE_MISMATCH),
        ERROR_NAME(INVALID_SLOT),
        ERROR_NAME(DUPLICATE),
        ERROR_NAME(NOT_FOUND),
        ERROR_NAME(NOT_MONITOR_OWNER),
        ERROR_NAME(INVALID_CLASS_FORMAT),
        ERROR_NAME(FAILS_VERIFICATION),
        ERROR_NAME(UNSUPPORTED_REDEFINITION_METHOD_ADDED),
        ERROR_NAME(UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED),
        ERROR_NAME(UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED),
        ERROR_NAME(UNSUPPORTED_REDEFINITION_METHOD_DELETED),
        ERROR_NAME(UNSUPPORTED_VERSION),
        ERROR_NAME(NAMES_DONT_MATCH),
        ERROR_NAME(UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED),
        ERROR_NAME(UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED),
        ERROR_NAME(UNMODIFIABLE_CLASS),
        ERROR_NAME(NOT_AVAILABLE),
        ERROR_NAME(MUST_POSSESS_CAPABILITY),
        ERROR_NAME(ABSENT_INFORMATION),
        ERROR_NAME(INVALID_EVENT_TYPE),
        ERROR_NAME(ILLEGAL_ARGUMENT),
        ERROR_NAME(NATIVE_METHOD),
        ERROR_NAME(CLASS_LOADER_UNSUPPORTED),
        ERROR_NAME(NULL_POINTER),
        ERROR_NAME(OUT_OF_MEMORY),
        ERROR_NAME(WRONG_PHASE),
        ERROR_NAME(UNATTACHED_THREAD)};
#undef ERROR_NAME
    if ((unsigned)error > JVMTI_ERROR_MAX || names[error] == NULL) {
        return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    }
    jvmti_return_string(name, names[error]);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_storage(jvmtiEnv *env, void **storage) {
    *storage = (void *)environment_of(env)->storage;
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_storage(jvmtiEnv *env, const void *storage) {
    environment_of(env)->storage = storage;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_property(jvmtiEnv *env UNUSED, const char *key, char **value) {
    jvmti_return_string(value, property_get(key));
    return *value == NULL ? JVMTI_ERROR_NOT_AVAILABLE : JVMTI_ERROR_NONE;
}

static jvmtiError set_property(jvmtiEnv *env UNUSED, const char *key, const char *value) {
    if (jvmti_phase != JVMTI_PHASE_ONLOAD) {
        return JVMTI_ERROR_WRONG_PHASE;
    }
    if (value != NULL) {
        property_set(duplicate_string(key), duplicate_string(value));
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_extension_functions(jvmtiEnv *env UNUSED, jint *count, jvmtiExtensionFunctionInfo **list) {
    *count = 0;
    *list = NULL;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_extension_events(jvmtiEnv *env UNUSED, jint *count, jvmtiExtensionEventInfo **list) {
    *count = 0;
    *list = NULL;
    return JVMTI_ERROR_NONE;
}

static jvmtiError dispose(jvmtiEnv *env) {
    events_disable_all(environment_of(env));
    environment_of(env)->capabilities = (jvmtiCapabilities){0};
    if (thread_current() != NULL) {
        VM_ENTRY(self, thread_env(thread_current()));
        mutex_lock(&agents_lock);
        tags_discard(environment_of(env));
        mutex_unlock(&agents_lock);
        events_take_effect(self);
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError not_available(void) {
    return JVMTI_ERROR_NOT_AVAILABLE;
}

static void fill_table(void) {
    jvmtiError (**slots)(void) = (jvmtiError(**)(void)) & functions;
    for (size_t i = 0; i < sizeof functions / sizeof *slots; i++) {
        slots[i] = not_available;
    }
    functions.Allocate = allocate;
    functions.Deallocate = deallocate;
    functions.GetVersionNumber = get_version;
    functions.GetPhase = get_phase;
    functions.GetTime = get_time;
    functions.GetJLocationFormat = get_location_format;
    functions.GetErrorName = get_error_name;
    functions.GetEnvironmentLocalStorage = get_storage;
    functions.SetEnvironmentLocalStorage = set_storage;
    functions.GetSystemProperty = get_property;
    functions.SetSystemProperty = set_property;
    functions.GetExtensionFunctions = get_extension_functions;
    functions.GetExtensionEvents = get_extension_events;
    functions.DisposeEnvironment = dispose;
    jvmti_add_capability_functions(&functions);
    jvmti_add_event_functions(&functions);
    jvmti_add_raw_monitor_functions(&functions);
    jvmti_add_tag_functions(&functions);
    jvmti_add_heap_functions(&functions);
    jvmti_add_thread_functions(&functions);
    jvmti_add_frame_functions(&functions);
    jvmti_add_monitor_functions(&functions);
    jvmti_add_class_functions(&functions);
    jvmti_add_member_functions(&functions);
    jvmti_add_loader_functions(&functions);
    jvmti_add_transformation_functions(&functions);
    jvmti_add_watch_functions(&functions);
}

bool jvmti_is_asked_for(jint version) {
    return (version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI;
}

jint jvmti_create_environment(void **result, jint version) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if ((version & JVMTI_VERSION_MASK_MAJOR) > (JVMTI_VERSION & JVMTI_VERSION_MASK_MAJOR)) {
        return JNI_EVERSION;
    }
    pthread_once(&once, fill_table);
    if (jvmti_phase != JVMTI_PHASE_ONLOAD) {
        events_install();
    }
    Environment *environment = allocate_zeroed(sizeof(Environment));
    environment->functions = &functions;
    mutex_lock(&agents_lock);
    _Atomic(Environment *) *end = &first_environment;
    while (*end != NULL) {
        end = &(*end)->next;
    }
    *end = environment;
    mutex_unlock(&agents_lock);
    *result = environment;
    return JNI_OK;
}
