#include "jdk/agents/watches.h"

#include "classfile/bytecodes.h"
#include "jdk/agents/events.h"
#include "jdk/agents/method_ids.h"
#include "jdk/jni/global_references.h"
#include "runtime/agent_events.h"
#include "runtime/class_unloading.h"
#include "runtime/compile_policy.h"
#include "runtime/dependencies.h"
#include "runtime/redefinition.h"
#include "x86/templates/watch.h"

#include <stdlib.h>

// A breakpoint, or a watch on a field.
typedef struct Watch {
    Environment *asker;
    Ref *mirror; // A global reference. The class must stay, or another could come to have these addresses.
    // Of a breakpoint. The method is of the version that was the newest when it was set.
    const Method *method;
    uint32_t bci;
} Watch;

// What follows is under agents_lock.
static HashMap breakpoints;    // By jmethodID and bci.
static HashMap access_watches; // By field.
static HashMap modification_watches;
static HashMap interpreted_methods; // How many reasons each has to be.
static _Atomic bool watches_everything;

void watches_update(void) {
    EventSet every_instruction =
        event_bit(JVMTI_EVENT_SINGLE_STEP) | event_bit(JVMTI_EVENT_METHOD_ENTRY) | event_bit(JVMTI_EVENT_METHOD_EXIT);
    if (!agents_can_debug()) {
        return;
    }
    bool everything =
        (enabled_events & every_instruction) != 0 || access_watches.count + modification_watches.count != 0;
    interpreter_watch_everything((int)everything - (int)watches_everything);
    watches_everything = everything;
}

void watches_leave_compiled_code(Thread *self) {
    compile_policy_forbid_code(self, watches_everything);
}

// With agents_lock held. Its code, and all code that has inlined it, must be discarded after a `change` of 1.
static void keep_interpreted(const Method *method, int change) {
    intptr_t count = (intptr_t)hash_map_get(&interpreted_methods, (uintptr_t)method) + change;
    if (count > 0) {
        hash_map_put(&interpreted_methods, (uintptr_t)method, (void *)count);
        method_set_compile_flag(method, COMPILE_WATCHED);
    } else {
        hash_map_remove(&interpreted_methods, (uintptr_t)method);
        atomic_fetch_and(&method_state(method)->compile_flags, (uint8_t)~COMPILE_WATCHED);
    }
}

static void discard_watched_code(Thread *self) {
    dependencies_mark_unheld();
    dependencies_deoptimize_marked(self);
}

void watches_deoptimize(Thread *self, const Method *method) {
    mutex_lock(&agents_lock);
    keep_interpreted(method, 1);
    mutex_unlock(&agents_lock);
    discard_watched_code(self);
    mutex_lock(&agents_lock);
    keep_interpreted(method, -1);
    mutex_unlock(&agents_lock);
}

void watches_count_returns(const Method *method, int change) {
    const uint8_t *bytecode = method_bytecode(method);
    mutex_lock(&agents_lock);
    for (uint32_t bci = 0; bci < method->code_length; bci += bytecode_length(bytecode, bci)) {
        if (bytecode_has(bytecode[bci], BYTECODE_RETURNS)) {
            interpreter_watch_instruction(method, bci, change);
        }
    }
    mutex_unlock(&agents_lock);
}

static uint64_t place_key(jmethodID id, uint32_t bci) {
    return (uint64_t)meta_offset(id) << 32 | bci;
}

// Frames that began before a redefinition stop too, if their code has the same shape.
static void watch_breakpoint(const Watch *breakpoint, int change) {
    keep_interpreted(breakpoint->method, change);
    for (const Method *method = breakpoint->method; method != NULL; method = method_previous_version(method)) {
        if (methods_have_same_shape(method, breakpoint->method)) {
            interpreter_watch_instruction(method, breakpoint->bci, change);
        }
    }
}

// These two need agents_lock.
static jvmtiError add_watch(HashMap *watches, uint64_t key, const Class *class, Watch wanted) {
    if (hash_map_get(watches, key) != NULL) {
        return JVMTI_ERROR_DUPLICATE;
    }
    wanted.mirror = global_reference_new(class_mirror(class));
    if (wanted.mirror == NULL) {
        return JVMTI_ERROR_OUT_OF_MEMORY;
    }
    Watch *watch = allocate_zeroed(sizeof(Watch));
    *watch = wanted;
    hash_map_put(watches, key, watch);
    if (watch->method != NULL) {
        watch_breakpoint(watch, 1);
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError remove_watch(HashMap *watches, uint64_t key) {
    Watch *watch = hash_map_get(watches, key);
    if (watch == NULL) {
        return JVMTI_ERROR_NOT_FOUND;
    }
    hash_map_remove(watches, key);
    if (watch->method != NULL) {
        watch_breakpoint(watch, -1);
    }
    global_reference_free(watch->mirror);
    free(watch);
    return JVMTI_ERROR_NONE;
}

void watches_clear_breakpoints(const Class *class) {
    SCOPED_ARENA(arena);
    VECTOR(uint64_t) keys = {0};
    mutex_lock(&agents_lock);
    for (uint32_t i = 0; i < breakpoints.capacity; i++) {
        const Watch *breakpoint = breakpoints.entries[i].value;
        if (breakpoint != NULL && *breakpoint->mirror == class_mirror(class)) {
            VECTOR_PUSH(&arena, &keys, breakpoints.entries[i].key);
        }
    }
    for (uint32_t i = 0; i < keys.count; i++) {
        remove_watch(&breakpoints, keys.items[i]);
    }
    mutex_unlock(&agents_lock);
}

static jvmtiError change_breakpoint(jvmtiEnv *env, jmethodID id, jlocation location, bool adds) {
    JVMTI_ENTRY_OR_RETURN(self);
    if (!environment_of(env)->capabilities.can_generate_breakpoint_events) {
        return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
    }
    if (!method_id_is_valid(id) || method_id_is_obsolete(id)) {
        return JVMTI_ERROR_INVALID_METHODID;
    }
    const Method *method = method_id_code(id);
    if (location < 0 || location >= method->code_length) {
        return JVMTI_ERROR_INVALID_LOCATION;
    }
    Watch breakpoint = {.asker = environment_of(env), .method = method, .bci = (uint32_t)location};
    uint64_t key = place_key(id, breakpoint.bci);
    class_keep_alive(self, method_holder((const Method *)id));
    mutex_lock(&agents_lock);
    jvmtiError error = adds ? add_watch(&breakpoints, key, method_holder((const Method *)id), breakpoint)
                            : remove_watch(&breakpoints, key);
    mutex_unlock(&agents_lock);
    discard_watched_code(self);
    return error;
}

static jvmtiError set_breakpoint(jvmtiEnv *env, jmethodID method, jlocation location) {
    return change_breakpoint(env, method, location, true);
}

static jvmtiError clear_breakpoint(jvmtiEnv *env, jmethodID method, jlocation location) {
    return change_breakpoint(env, method, location, false);
}

static jvmtiError change_watch(jvmtiEnv *env, HashMap *watches, jfieldID field, bool adds) {
    JVMTI_ENTRY_OR_RETURN(self);
    if (field == NULL) {
        return JVMTI_ERROR_INVALID_FIELDID;
    }
    mutex_lock(&agents_lock);
    jvmtiError error = adds ? add_watch(watches, (uintptr_t)field, field_holder((const Field *)field),
                                        (Watch){.asker = environment_of(env)})
                            : remove_watch(watches, (uintptr_t)field);
    watches_update();
    mutex_unlock(&agents_lock);
    watches_leave_compiled_code(self);
    return error;
}

static jvmtiError set_access_watch(jvmtiEnv *env, jclass mirror UNUSED, jfieldID field) {
    return change_watch(env, &access_watches, field, true);
}

static jvmtiError clear_access_watch(jvmtiEnv *env, jclass mirror UNUSED, jfieldID field) {
    return change_watch(env, &access_watches, field, false);
}

static jvmtiError set_modification_watch(jvmtiEnv *env, jclass mirror UNUSED, jfieldID field) {
    return change_watch(env, &modification_watches, field, true);
}

static jvmtiError clear_modification_watch(jvmtiEnv *env, jclass mirror UNUSED, jfieldID field) {
    return change_watch(env, &modification_watches, field, false);
}

void jvmti_add_watch_functions(jvmtiInterface_1 *table) {
    table->SetBreakpoint = set_breakpoint;
    table->ClearBreakpoint = clear_breakpoint;
    table->SetFieldAccessWatch = set_access_watch;
    table->ClearFieldAccessWatch = clear_access_watch;
    table->SetFieldModificationWatch = set_modification_watch;
    table->ClearFieldModificationWatch = clear_modification_watch;
}

static Environment *find_asker(const HashMap *watches, uint64_t key) {
    mutex_lock(&agents_lock);
    const Watch *watch = hash_map_get(watches, key);
    Environment *environment = watch == NULL ? NULL : watch->asker;
    mutex_unlock(&agents_lock);
    return environment;
}

Environment *watches_breakpoint_asker(jmethodID id, uint32_t bci) {
    return method_id_is_obsolete(id) ? NULL : find_asker(&breakpoints, place_key(id, bci));
}

Environment *watches_field_asker(const Field *field, bool is_modified) {
    return find_asker(is_modified ? &modification_watches : &access_watches, (uintptr_t)field);
}
