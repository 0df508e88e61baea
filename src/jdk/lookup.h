// Names the class library's classes and members where they are used, and finds them on first use:
//     static JdkClass thread_group = {.name = "java/lang/ThreadGroup"};
//     static JdkField group_name = {.class = &thread_group, .name = "name"};
// A member that this JDK lacks ends the process with a message that names it.
#ifndef CORTADO_JDK_LOOKUP_H
#define CORTADO_JDK_LOOKUP_H

#include "object/field.h"
#include "object/handle.h"
#include "object/method.h"

typedef struct JdkClass {
    const char *name;
    _Atomic(Class *) class;
} JdkClass;

typedef struct JdkField {
    JdkClass *class;
    const char *name;
    _Atomic uint32_t offset;
} JdkField;

typedef struct JdkMethod {
    JdkClass *class;
    const char *name;
    const char *descriptor;
    _Atomic(Method *) method;
} JdkMethod;

// Loads and initialises it. Null means an exception is pending.
Class *jdk_class(Thread *self, JdkClass *class);
// Null if it is not loaded, in which case it has no instances. Reaches no safepoint.
Class *jdk_class_if_loaded(JdkClass *class);
// An instance on which no constructor has run. Null means an exception is pending.
Ref jdk_new(Thread *self, JdkClass *class);
// Calls as call_with_handles does, after initialising the class.
Value jdk_call(Thread *self, JdkMethod *method, ...);

// The field's class is loaded and declares it. These reach no safepoint.
uint32_t jdk_find_offset(JdkField *field);

static inline uint32_t jdk_offset(JdkField *field) {
    uint32_t offset = atomic_load_explicit(&field->offset, memory_order_relaxed);
    return LIKELY(offset != 0) ? offset : jdk_find_offset(field);
}

// For a static field, `object` is the class's mirror.
#define JDK_FIELD(type, object, field) OBJECT_FIELD(type, object, jdk_offset(field))

static inline Ref jdk_get(Ref object, JdkField *field) {
    return object_load_ref(object, jdk_offset(field));
}

// Do not allocate in the `value` argument: C may have read `object` first.
void jdk_set(Thread *self, Ref object, JdkField *field, Ref value);

#endif
