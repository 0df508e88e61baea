// Method.invoke and Constructor.newInstance, until the library generates an accessor class for the member.
#include "jdk/boxing.h"
#include "jdk/entry.h"
#include "jdk/reflection/conversion.h"
#include "jdk/reflection/members.h"
#include "runtime/allocation.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/initialization.h"
#include "runtime/stack_room.h"

static bool unpack_arguments(Thread *self, Ref types, Ref arguments, Value *slots) {
    int32_t count = arguments == REF_NULL ? 0 : array_length(arguments);
    if (count != array_length(types)) {
        exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "wrong number of arguments");
        return false;
    }
    for (int32_t i = 0; i < count; i++) {
        const Class *type = mirror_class(array_load_ref(types, i));
        if (!convert_object(self, array_load_ref(arguments, i), type, slots)) {
            return false;
        }
        slots += class_is_primitive(type) ? type_slot_count(type->element_type) : 1;
    }
    return true;
}

// Calls `method`, which is or overrides what `member` reflects. `receiver` is null if it is static.
static Ref call_member(Thread *self, Ref member, Method *method, Ref receiver, Ref arguments) {
    Value slots[method->argument_slots + 1];
    slots[0] = value_from_ref(receiver);
    if (!unpack_arguments(self, reflected_parameter_types(member), arguments, slots + !method_is_static(method))) {
        return REF_NULL;
    }
    Value result = call_method(self, method, slots);
    if (exception_is_pending(self)) {
        exception_wrap(self, EXCEPTION_INVOCATION_TARGET, NULL);
        return REF_NULL;
    }
    return box_value(self, method->return_type, result);
}

JNIEXPORT jobject JVM_InvokeMethod(JNIEnv *env, jobject member, jobject object, jobjectArray arguments) {
    VM_ENTRY(self, env);
    Method *method = reflected_method(jni_ref(member));
    if (!stack_has_room(self) || !class_initialize(self, method_holder(method))) {
        return NULL;
    }
    Ref receiver = REF_NULL;
    if (!method_is_static(method)) {
        receiver = jni_ref(object);
        if (receiver == REF_NULL) {
            exception_raise_plain(self, EXCEPTION_NULL_POINTER);
            return NULL;
        }
        if (!object_is_instance(receiver, method_holder(method))) {
            exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "object is not an instance of declaring class");
            return NULL;
        }
        method = method_select(method, object_class(receiver));
    }
    return jni_local(self, call_member(self, jni_ref(member), method, receiver, jni_ref(arguments)));
}

JNIEXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv *env, jobject member, jobjectArray arguments) {
    VM_ENTRY(self, env);
    Method *constructor = reflected_method(jni_ref(member));
    Handle object = handle_new(self, object_instantiate(self, method_holder(constructor)));
    if (handle_get(object) == REF_NULL) {
        return NULL;
    }
    call_member(self, jni_ref(member), constructor, handle_get(object), jni_ref(arguments));
    return exception_is_pending(self) ? NULL : jni_local(self, handle_get(object));
}
