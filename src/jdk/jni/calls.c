// Calls from native code into Java. JNI spells each of them for every result type and three ways of passing arguments.
#include "runtime/calls.h"

#include "jdk/jni/parts.h"
#include "runtime/failures.h"

typedef enum CallKind {
    CALL_VIRTUAL,
    CALL_NONVIRTUAL,
    CALL_CONSTRUCTOR, // On a new instance of the class that stands in the receiver's place. That is the result.
} CallKind;

// The arguments are in `list` unless that is null.
typedef struct ArgumentSource {
    va_list *list;
    const jvalue *array;
} ArgumentSource;

static inline Value from_list(va_list *list, char type) {
    switch (type) {
    case 'Z':
        return value_from_int((jboolean)va_arg(*list, jint) != 0);
    case 'B':
        return value_from_int((jbyte)va_arg(*list, jint));
    case 'C':
        return value_from_int((jchar)va_arg(*list, jint));
    case 'S':
        return value_from_int((jshort)va_arg(*list, jint));
    case 'F':
        return (Value){.as_float = (jfloat)va_arg(*list, jdouble)};
    case 'D':
        return (Value){.as_double = va_arg(*list, jdouble)};
    default:
        return value_from_ref(jni_ref(va_arg(*list, jobject)));
    }
}

static inline Value from_array(const jvalue *value, char type) {
    switch (type) {
    case 'I':
    case 'F':
        return value_from_int(value->i);
    case 'J':
    case 'D':
        return value_from_long(value->j);
    case 'Z':
        return value_from_int(value->z != 0);
    case 'B':
        return value_from_int(value->b);
    case 'C':
        return value_from_int(value->c);
    case 'S':
        return value_from_int(value->s);
    default:
        return value_from_ref(jni_ref(value->l));
    }
}

static inline void read_arguments(const Method *method, ArgumentSource source, Value *slot) {
    const char *type = method_descriptor(method) + 1;
    for (char letter = *type; letter != ')'; letter = *type) {
        // The commonest take no jump. Either fills a word of a list, and the upper half of an int's slot is never read.
        if (LIKELY(source.list != NULL && (letter == 'I' || letter == 'J'))) {
            *slot = value_from_long(va_arg(*source.list, jlong));
            slot += letter == 'J' ? 2 : 1;
            type++;
            continue;
        }
        *slot = source.list != NULL ? from_list(source.list, letter) : from_array(source.array++, letter);
        slot += letter == 'J' || letter == 'D' ? 2 : 1;
        type = letter == 'L' || letter == '[' ? descriptor_skip(type) : type + 1;
    }
}

// A primitive result has the bits of the jvalue that holds it.
static jvalue call(JNIEnv *env, CallKind kind, jobject receiver, jmethodID id, ArgumentSource source) {
    JNI_ENTRY(self, env);
    Method *method = (Method *)id;
    if (UNLIKELY(kind == CALL_CONSTRUCTOR)) {
        receiver = jni_local(self, jni_allocate(self, jni_class(receiver)));
        if (receiver == NULL) {
            return (jvalue){.j = 0};
        }
    }

    Value arguments[method->argument_slots + 1];
    bool has_receiver = !method_is_static(method);
    if (has_receiver) {
        Ref object = jni_ref(receiver);
        if (object == REF_NULL) {
            raise_null_pointer(self);
            return (jvalue){.j = 0};
        }
        arguments[0] = value_from_ref(object);
    }
    read_arguments(method, source, arguments + has_receiver);
    if (kind == CALL_VIRTUAL && has_receiver) {
        method = method_select(method, object_class(arguments[0].as_ref));
    }

    Ref *top = self->local_references.top;
    handle_stack_push(&self->local_references, HANDLE_MARK_CALL);
    Value result = call_method(self, method, arguments);
    self->local_references.top = top;

    if (kind == CALL_CONSTRUCTOR) {
        return (jvalue){.l = exception_is_pending(self) ? NULL : receiver};
    }
    if (method->return_type == TYPE_REFERENCE) {
        return (jvalue){.l = jni_local(self, result.as_ref)};
    }
    return (jvalue){.j = result.as_long};
}

static jvalue call_with_list(JNIEnv *env, CallKind kind, jobject receiver, jmethodID method, va_list given) {
    va_list list;
    va_copy(list, given);
    jvalue result = call(env, kind, receiver, method, (ArgumentSource){.list = &list});
    va_end(list);
    return result;
}

// The three spellings of one call. The parameters from `receiver` to `method` are the macro's last arguments.
// clang-format off
#define DEFINE_CALL(name, kind, type, member, ...)                                                 \
    static type name(JNIEnv *env, __VA_ARGS__, ...) {                                              \
        va_list list;                                                                              \
        va_start(list, method);                                                                    \
        jvalue result = call(env, kind, receiver, method, (ArgumentSource){.list = &list});        \
        va_end(list);                                                                              \
        return (type)result.member;                                                                \
    }                                                                                              \
    static type name##_list(JNIEnv *env, __VA_ARGS__, va_list list) {                              \
        return (type)call_with_list(env, kind, receiver, method, list).member;                     \
    }                                                                                              \
    static type name##_array(JNIEnv *env, __VA_ARGS__, const jvalue *array) {                      \
        return (type)call(env, kind, receiver, method, (ArgumentSource){.array = array}).member;   \
    }

#define AS_CALLS(Name, type, member, java_type)                                                    \
    DEFINE_CALL(call_##type, CALL_VIRTUAL, type, member, jobject receiver, jmethodID method)       \
    DEFINE_CALL(call_nonvirtual_##type, CALL_NONVIRTUAL, type, member, jobject receiver,           \
                jclass class __attribute__((unused)), jmethodID method)

#define SET_CALL(entry, name) \
    table->entry = name; \
    table->entry##V = name##_list; \
    table->entry##A = name##_array;

// A static method has no receiver and needs no selection, so the virtual call serves for it.
#define AS_ENTRIES(Name, type, member, java_type) \
    SET_CALL(Call##Name##Method, call_##type) \
    SET_CALL(CallStatic##Name##Method, call_##type) \
    SET_CALL(CallNonvirtual##Name##Method, call_nonvirtual_##type)

JNI_RESULT_TYPES(AS_CALLS)
DEFINE_CALL(new_object, CALL_CONSTRUCTOR, jobject, l, jclass receiver, jmethodID method)

void jni_add_call_functions(JniTable *table) {
    JNI_RESULT_TYPES(AS_ENTRIES)
    SET_CALL(NewObject, new_object)
}
// clang-format on
