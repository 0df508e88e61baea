#include "runtime/exceptions.h"

#include "base/text.h"
#include "gc/barrier.h"
#include "gc/heap.h"
#include "runtime/allocation.h"
#include "runtime/calls.h"
#include "runtime/class_roots.h"
#include "runtime/initialization.h"
#include "runtime/jdk_hooks.h"
#include "runtime/loading.h"
#include "runtime/names.h"
#include "runtime/strings.h"

#include <string.h>

#define AS_NAME(kind, name) name,
static const char *const class_names[] = {EXCEPTION_KINDS(AS_NAME)};
#undef AS_NAME

static _Atomic(Class *) classes[EXCEPTION_KIND_COUNT];

// For when not even the error can be allocated. It has no stack trace, and threads share it.
static Ref spare_out_of_memory_error;

// Set while this thread makes an error without running Java code, so that a second failure ends there.
static _Thread_local bool is_making_error;

static _Noreturn void fail_to_start(const char *class_name, const char *message) {
    SCOPED_ARENA(arena);
    exit_with_error("Error occurred during initialization of VM\n%s%s%s", external_name(&arena, class_name),
                    message == NULL ? "" : ": ", message == NULL ? "" : message);
}

Class *exception_class(Thread *self, ExceptionKind kind) {
    // Acquire, paired with the release below.
    Class *class = atomic_load_explicit(&classes[kind], memory_order_acquire);
    if (class == NULL && (class = class_load_boot(self, class_names[kind])) != NULL) {
        atomic_store_explicit(&classes[kind], class, memory_order_release);
    }
    return class;
}

bool exception_is_kind(const Thread *self, ExceptionKind kind) {
    const Class *class = exception_is_pending(self) ? exception_class(NULL, kind) : NULL;
    return class != NULL && object_is_instance(self->pending_exception, class);
}

// Leaves the new exception pending, or whatever kept it from being made. Returns whether it was made.
static bool construct(Thread *self, Class *class, const char *descriptor, Handle argument) {
    HANDLE_SCOPE(self);
    Handle exception = handle_new(self, object_instantiate(self, class));
    if (handle_get(exception) == REF_NULL) {
        return false;
    }
    Method *constructor = class_declared_method(class, symbol_from("<init>"), symbol_from(descriptor));
    if (constructor == NULL) {
        SCOPED_ARENA(arena);
        exception_raise(self, EXCEPTION_NO_SUCH_METHOD, "%s: method '%s' not found", external_class_name(&arena, class),
                        external_signature(&arena, NULL, "<init>", descriptor));
        return false;
    }
    call_with_handles(self, constructor, exception, argument);
    if (exception_is_pending(self)) {
        return false;
    }
    exception_throw(self, handle_get(exception));
    return true;
}

static bool construct_with_message(Thread *self, Class *class, const char *message) {
    if (message == NULL) {
        return construct(self, class, "()V", handle_null());
    }
    HANDLE_SCOPE(self);
    Handle text = handle_new(self, string_from(self, message));
    return handle_get(text) != REF_NULL && construct(self, class, "(Ljava/lang/String;)V", text);
}

void exception_raise_class(Thread *self, Class *class, const char *message) {
    if (self != NULL) {
        exception_take(self);
        construct_with_message(self, class, message);
    }
}

// Clears the pending exception. Null means another is pending.
static Class *class_to_raise(Thread *self, ExceptionKind kind, const char *message) {
    if (well_known.system == NULL || !class_is_initialized(well_known.system)) {
        fail_to_start(class_names[kind], message);
    }
    exception_take(self);
    return exception_class(self, kind);
}

static bool raise_kind(Thread *self, ExceptionKind kind, const char *message) {
    Class *class = self == NULL ? NULL : class_to_raise(self, kind, message);
    return class != NULL && construct_with_message(self, class, message);
}

void exception_raise(Thread *self, ExceptionKind kind, const char *format, ...) {
    SCOPED_TEXT(message);
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&message, format, arguments);
    va_end(arguments);
    raise_kind(self, kind, text_string(&message));
}

void exception_raise_plain(Thread *self, ExceptionKind kind) {
    raise_kind(self, kind, NULL);
}

void exception_wrap(Thread *self, ExceptionKind kind, const char *message) {
    HANDLE_SCOPE(self);
    Handle cause = handle_new(self, self->pending_exception);
    if (message == NULL) {
        Class *class = class_to_raise(self, kind, NULL);
        if (class != NULL) {
            construct(self, class, "(Ljava/lang/Throwable;)V", cause);
        }
    } else if (raise_kind(self, kind, message) && handle_get(cause) != REF_NULL) {
        object_store_ref(self, self->pending_exception, well_known_offsets.throwable_cause, handle_get(cause));
    }
}

void exception_wrap_unless_error(Thread *self, ExceptionKind kind) {
    if (exception_is_pending(self) && !object_is_instance(self->pending_exception, well_known.error)) {
        exception_wrap(self, kind, NULL);
    }
}

static bool set_message(Thread *self, Handle error, const char *message) {
    Ref text = string_from(self, message);
    object_store_ref(self, handle_get(error), well_known_offsets.throwable_message, text);
    return text != REF_NULL;
}

// No constructor runs, which the library allows for: it reads the null fields as "no cause, and none to come".
static void raise_without_java(Thread *self, ExceptionKind kind, const char *message) {
    if (self == NULL) {
        return;
    }
    if (spare_out_of_memory_error == REF_NULL) {
        fail_to_start(class_names[kind], message);
    }
    if (is_making_error) {
        exception_throw(self, spare_out_of_memory_error);
        return;
    }
    HANDLE_SCOPE(self);
    is_making_error = true;
    exception_take(self);
    Handle error = handle_new(self, object_new(self, exception_class(NULL, kind)));
    if (handle_get(error) != REF_NULL && (message == NULL || set_message(self, error, message))) {
        // The error is worth more than its trace, should there be no room for that.
        jdk_hooks.fill_stack_trace(self, error);
        exception_throw(self, handle_get(error));
    }
    is_making_error = false;
}

void exception_raise_stack_overflow(Thread *self) {
    raise_without_java(self, EXCEPTION_STACK_OVERFLOW, NULL);
}

void exception_raise_out_of_memory(Thread *self, const char *message) {
    if (self != NULL) {
        jdk_hooks.report_out_of_memory(self, message);
    }
    raise_without_java(self, EXCEPTION_OUT_OF_MEMORY, message);
}

static bool initialize_kind(Thread *self, ExceptionKind kind) {
    Class *class = exception_class(self, kind);
    return class != NULL && class_initialize(self, class);
}

bool exceptions_prepare(Thread *self) {
    if (!initialize_kind(self, EXCEPTION_STACK_OVERFLOW) || !initialize_kind(self, EXCEPTION_OUT_OF_MEMORY)) {
        return false;
    }
    HANDLE_SCOPE(self);
    Handle spare = handle_new(self, object_new(self, exception_class(NULL, EXCEPTION_OUT_OF_MEMORY)));
    if (!set_message(self, spare, "Java heap space")) {
        return false;
    }
    spare_out_of_memory_error = handle_get(spare);
    global_root_add(&spare_out_of_memory_error);
    return true;
}
