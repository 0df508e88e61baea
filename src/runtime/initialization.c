#include "runtime/initialization.h"

#include "base/log.h"
#include "gc/barrier.h"
#include "object/value_access.h"
#include "runtime/calls.h"
#include "runtime/class_links.h"
#include "runtime/class_roots.h"
#include "runtime/engine.h"
#include "runtime/exceptions.h"
#include "runtime/jdk_hooks.h"
#include "runtime/linking.h"
#include "runtime/names.h"
#include "runtime/resolution.h"
#include "runtime/stack_room.h"
#include "runtime/strings.h"
#include "thread/transition.h"

// Guards each change of status from CLASS_LINKED on. Waits are rare, so all classes share it.
static Mutex status_lock;
static Condition status_changed;

static void set_status(Class *class, ClassStatus status, Thread *initializing_thread) {
    atomic_store_explicit(&class_state(class)->initializing_thread, initializing_thread, memory_order_relaxed);
    // Release, paired with class_status: a thread that sees the class initialised sees its static fields.
    atomic_store_explicit(&class_state(class)->status, status, memory_order_release);
}

static void wait_while_initializing(Thread *self, const Class *class) {
    thread_enter_blocked(self);
    mutex_lock(&status_lock);
    while (class_status(class) == CLASS_INITIALIZING) {
        condition_wait(&status_changed, &status_lock);
    }
    mutex_unlock(&status_lock);
    thread_leave_blocked(self);
}

// Returns CLASS_LINKED if this thread is now to initialise the class, and otherwise how that ended.
static ClassStatus claim(Thread *self, Class *class) {
    mutex_lock(&status_lock);
    ClassStatus status = class_status(class);
    if (status == CLASS_LINKED) {
        set_status(class, CLASS_INITIALIZING, self);
    }
    mutex_unlock(&status_lock);
    if (status != CLASS_INITIALIZING) {
        return status;
    }
    wait_while_initializing(self, class);
    return class_status(class);
}

static void finish(Thread *self, Class *class, ClassStatus status) {
    mutex_lock(&status_lock);
    set_status(class, status, NULL);
    condition_broadcast(&status_changed);
    mutex_unlock(&status_lock);
    if (jdk_hooks.initialization_ended != NULL) {
        jdk_hooks.initialization_ended(self, class);
    }
}

static bool set_constant_fields(Thread *self, Class *class) {
    for (uint32_t i = 0; class->has_constant_fields && i < class->field_count; i++) {
        const Field *field = class_field(class, i);
        Value value;
        if (field->constant_value == 0 || !field_is_static(field)) {
            continue;
        }
        if (!resolve_constant(self, class, field->constant_value, &value)) {
            return false;
        }
        if (field->type == TYPE_REFERENCE) {
            object_store_ref(self, class_mirror(class), field->offset, value.as_ref);
        } else {
            value_store(field->type, object_field(class_mirror(class), field->offset), value);
        }
    }
    return true;
}

// In depth, each after its own superinterfaces. `visited` keeps a lattice from taking exponential time.
static bool initialize_interfaces_with_defaults(Thread *self, const Class *class, HashMap *visited) {
    for (uint32_t i = 0; i < class->interface_count; i++) {
        Class *interface = class_interface(class, i);
        if (interface->interface_count != 0 && hash_map_get(visited, meta_offset(interface)) == NULL) {
            hash_map_put(visited, meta_offset(interface), interface);
            if (!stack_has_reserve(self) || !initialize_interfaces_with_defaults(self, interface, visited)) {
                return false;
            }
        }
        if ((interface->flags & CLASS_DECLARES_DEFAULTS) != 0 && !class_initialize(self, interface)) {
            return false;
        }
    }
    return true;
}

static bool initialize_supertypes(Thread *self, const Class *class) {
    if (class_is_interface(class) || class->super == 0) {
        return true;
    }
    HashMap visited = {0};
    bool initialized =
        class_initialize(self, class_super(class)) && initialize_interfaces_with_defaults(self, class, &visited);
    hash_map_release(&visited);
    return initialized;
}

static bool run_initializer(Thread *self, Class *class) {
    LOG(LOG_CLASS_INIT, "Initializing '%s'", class_name(class));
    if (jdk_hooks.initializing_class != NULL && !jdk_hooks.initializing_class(self, class)) {
        return false;
    }
    if (class->initializer != 0) {
        call_method(self, method_at(class->initializer), NULL);
    }
    return !exception_is_pending(self);
}

static Method *throwable_method(const char *name, const char *descriptor) {
    return class_declared_method(well_known.throwable, symbol_from(name), symbol_from(descriptor));
}

// An error that tells later users what went wrong, where and on which thread. Unlike the exception
// itself, it keeps no class alive. Null if it cannot be made.
static Ref summarize_failure(Thread *self, Handle thrown) {
    SCOPED_ARENA(arena);
    HANDLE_SCOPE(self);
    Method *get_name =
        class_declared_method(well_known.thread, symbol_from("getName"), symbol_from("()Ljava/lang/String;"));
    Ref thread_name = call_with_handles(self, get_name, handle_new(self, self->java_thread)).as_ref;
    if (thread_name == REF_NULL) {
        return REF_NULL;
    }
    Ref message = object_load_ref(handle_get(thrown), well_known_offsets.throwable_message);
    exception_raise(self, EXCEPTION_IN_INITIALIZER, "Exception %s%s%s [in thread \"%s\"]",
                    external_class_name(&arena, object_class(handle_get(thrown))), message == REF_NULL ? "" : ": ",
                    message == REF_NULL ? "" : string_to_utf8(&arena, message), string_to_utf8(&arena, thread_name));
    if (!exception_is_kind(self, EXCEPTION_IN_INITIALIZER)) {
        return REF_NULL;
    }
    Handle summary = handle_new(self, exception_take(self));
    Method *get_trace = throwable_method("getStackTrace", "()[Ljava/lang/StackTraceElement;");
    Handle trace = handle_new(self, call_with_handles(self, get_trace, thrown).as_ref);
    if (handle_get(trace) != REF_NULL) {
        call_with_handles(self, throwable_method("setStackTrace", "([Ljava/lang/StackTraceElement;)V"), summary, trace);
    }
    return handle_get(summary);
}

static void fail(Thread *self, Class *class) {
    HANDLE_SCOPE(self);
    Handle thrown = handle_new(self, exception_take(self));
    Ref summary = self->java_thread == REF_NULL ? REF_NULL : summarize_failure(self, thrown);
    mutex_lock(&links_lock);
    class_links(class)->initialization_error = summary;
    class_root_added(self, class, summary);
    mutex_unlock(&links_lock);
    finish(self, class, CLASS_ERRONEOUS);
    exception_throw(self, handle_get(thrown));
    exception_wrap_unless_error(self, EXCEPTION_IN_INITIALIZER);
}

static void raise_earlier_failure(Thread *self, const Class *class) {
    SCOPED_ARENA(arena);
    const char *message = arena_format(&arena, "Could not initialize class %s", external_class_name(&arena, class));
    exception_throw(self, class_state(class)->links->initialization_error);
    exception_wrap(self, EXCEPTION_NO_CLASS_DEFINITION, message);
}

bool class_initialize_slowly(Thread *self, Class *class) {
    // Relaxed: only this thread can have stored itself.
    if (atomic_load_explicit(&class_state(class)->initializing_thread, memory_order_relaxed) == self) {
        return true;
    }
    HANDLE_SCOPE(self);
    handle_new(self, class_mirror(class));
    // An overflow once the class is claimed would leave it unusable for good.
    if (!class_link(self, class) || !stack_has_room(self)) {
        return false;
    }
    ClassStatus status = claim(self, class);
    if (status == CLASS_ERRONEOUS) {
        raise_earlier_failure(self, class);
    }
    if (status != CLASS_LINKED) {
        return status == CLASS_INITIALIZED;
    }
    if (!set_constant_fields(self, class) || !initialize_supertypes(self, class) || !run_initializer(self, class)) {
        fail(self, class);
        return false;
    }
    finish(self, class, CLASS_INITIALIZED);
    if (class->waiting_sites != 0 && engine.class_initialized != NULL) {
        engine.class_initialized(class);
    }
    return true;
}
