#include "jdk/lookup.h"

#include "gc/barrier.h"
#include "runtime/allocation.h"
#include "runtime/calls.h"
#include "runtime/initialization.h"
#include "runtime/loading.h"
#include "runtime/member_lookup.h"

#include <string.h>

// Each cache is stored with release and loaded with acquire. Threads that race store the same value.

static _Noreturn void refuse_jdk(const JdkClass *class, const char *member) {
    exit_with_error("Cortado: this JDK has no %s.%s; install OpenJDK 17", class->name, member);
}

static Class *find_class(Thread *self, JdkClass *class) {
    Class *found = atomic_load_explicit(&class->class, memory_order_acquire);
    if (UNLIKELY(found == NULL) && (found = class_load_boot(self, class->name)) != NULL) {
        atomic_store_explicit(&class->class, found, memory_order_release);
    }
    return found;
}

Class *jdk_class(Thread *self, JdkClass *class) {
    Class *found = find_class(self, class);
    return found != NULL && class_initialize(self, found) ? found : NULL;
}

Class *jdk_class_if_loaded(JdkClass *class) {
    return find_class(NULL, class);
}

Ref jdk_new(Thread *self, JdkClass *class) {
    const Class *found = jdk_class(self, class);
    return found == NULL ? REF_NULL : object_new(self, found);
}

static Method *find_method(const Class *class, JdkMethod *method) {
    Method *found = atomic_load_explicit(&method->method, memory_order_acquire);
    if (UNLIKELY(found == NULL)) {
        found = class_lookup_method(class, symbol_from(method->name), symbol_from(method->descriptor));
        if (found == NULL) {
            refuse_jdk(method->class, method->name);
        }
        atomic_store_explicit(&method->method, found, memory_order_release);
    }
    return found;
}

Value jdk_call(Thread *self, JdkMethod *method, ...) {
    const Class *class = jdk_class(self, method->class);
    if (class == NULL) {
        return value_from_long(0);
    }
    va_list arguments;
    va_start(arguments, method);
    Value result = call_with_handle_list(self, find_method(class, method), arguments);
    va_end(arguments);
    return result;
}

uint32_t jdk_find_offset(JdkField *field) {
    const Class *class = jdk_class_if_loaded(field->class);
    VERIFY(class != NULL, "%s is not loaded", field->class->name);
    for (uint32_t i = 0; i < class->field_count; i++) {
        const Field *candidate = class_field(class, i);
        if (strcmp(field_name(candidate), field->name) == 0) {
            atomic_store_explicit(&field->offset, candidate->offset, memory_order_relaxed);
            return candidate->offset;
        }
    }
    refuse_jdk(field->class, field->name);
}

void jdk_set(Thread *self, Ref object, JdkField *field, Ref value) {
    object_store_ref(self, object, jdk_offset(field), value);
}
