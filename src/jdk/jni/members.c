// The identifiers of methods and fields, their reflective objects, and the registration of native methods.
#include "jdk/reflection/members.h"
#include "classfile/syntax.h"
#include "jdk/jni/native_lookup.h"
#include "jdk/jni/parts.h"
#include "runtime/initialization.h"
#include "runtime/member_lookup.h"
#include "runtime/names.h"

#include <string.h>

// Null if no class has a member with such a name or descriptor.
static const Symbol *existing_symbol(const char *text) {
    return symbol_find(text, strlen(text));
}

static Method *lookup_method(const Class *class, const char *name, const char *descriptor,
                             Method *(*search)(const Class *, const Symbol *, const Symbol *)) {
    SCOPED_SYMBOL(name_symbol, existing_symbol(name));
    SCOPED_SYMBOL(descriptor_symbol, existing_symbol(descriptor));
    if (name_symbol == NULL || descriptor_symbol == NULL || class_is_primitive(class)) {
        return NULL;
    }
    return search(class, name_symbol, descriptor_symbol);
}

static jmethodID method_id(JNIEnv *env, jclass mirror, const char *given_name, const char *descriptor, bool is_static) {
    JNI_ENTRY(self, env);
    Class *class = jni_class(mirror);
    if (!class_initialize(self, class)) {
        return NULL;
    }
    const char *name = given_name == NULL ? "<init>" : given_name;
    Method *method =
        lookup_method(class, name, descriptor, name[0] == '<' ? class_declared_method : class_lookup_method);
    if (method == NULL || method_is_static(method) != is_static) {
        bool is_named = !class_is_array(class);
        exception_raise(self, EXCEPTION_NO_SUCH_METHOD, "%s%s%s%s.%s%s", is_static ? "static " : "",
                        is_named ? "L" : "", class_name(class), is_named ? ";" : "", name, descriptor);
        return NULL;
    }
    return (jmethodID)method;
}

static jmethodID get_method_id(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
    return method_id(env, class, name, descriptor, false);
}

static jmethodID get_static_method_id(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
    return method_id(env, class, name, descriptor, true);
}

// Unlike resolution, this passes over a field of the wrong kind that hides one of the right kind.
static Field *lookup_field(const Class *class, const char *name, const char *descriptor, bool is_static) {
    SCOPED_SYMBOL(name_symbol, existing_symbol(name));
    SCOPED_SYMBOL(descriptor_symbol, existing_symbol(descriptor));
    if (name_symbol == NULL || descriptor_symbol == NULL) {
        return NULL;
    }
    for (; class != NULL; class = class_super(class)) {
        Field *field = class_lookup_field(class, name_symbol, descriptor_symbol);
        if (field == NULL || field_is_static(field) == is_static) {
            return field;
        }
    }
    return NULL;
}

static jfieldID field_id(JNIEnv *env, jclass mirror, const char *name, const char *descriptor, bool is_static) {
    JNI_ENTRY(self, env);
    Class *class = jni_class(mirror);
    if (!class_initialize(self, class)) {
        return NULL;
    }
    Field *field = lookup_field(class, name, descriptor, is_static);
    if (field == NULL && is_static) {
        exception_raise(self, EXCEPTION_NO_SUCH_FIELD, "%s", name);
    } else if (field == NULL) {
        SCOPED_ARENA(arena);
        exception_raise(self, EXCEPTION_NO_SUCH_FIELD, "%s.%s %s", external_class_name(&arena, class), name,
                        descriptor);
    }
    return (jfieldID)field;
}

static jfieldID get_field_id(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
    return field_id(env, class, name, descriptor, false);
}

static jfieldID get_static_field_id(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
    return field_id(env, class, name, descriptor, true);
}

static jmethodID from_reflected_method(JNIEnv *env, jobject reflected) {
    JNI_ENTRY(self, env);
    Method *method = reflected_method(jni_ref(reflected));
    return class_initialize(self, method_holder(method)) ? (jmethodID)method : NULL;
}

static jfieldID from_reflected_field(JNIEnv *env, jobject reflected) {
    JNI_ENTRY(self, env);
    Field *field = reflected_field(jni_ref(reflected));
    return class_initialize(self, field_holder(field)) ? (jfieldID)field : NULL;
}

static jobject to_reflected_method(JNIEnv *env, jclass class, jmethodID method, jboolean is_static) {
    (void)class;
    (void)is_static;
    JNI_ENTRY(self, env);
    return jni_local(self, reflect_method(self, (const Method *)method));
}

static jobject to_reflected_field(JNIEnv *env, jclass class, jfieldID field, jboolean is_static) {
    (void)class;
    (void)is_static;
    JNI_ENTRY(self, env);
    return jni_local(self, reflect_field(self, (const Field *)field));
}

static void raise_not_registered(Thread *self, const Class *class, const JNINativeMethod *native, const char *reason) {
    SCOPED_ARENA(arena);
    Utf8 descriptor = {native->signature, (uint32_t)strlen(native->signature)};
    const char *method = syntax_check(SYNTAX_METHOD_DESCRIPTOR, descriptor, class->major_version) == SYNTAX_VALID
                             ? external_signature(&arena, class, native->name, native->signature)
                             : arena_format(&arena, "%s%s", native->name, native->signature);
    exception_raise(self, EXCEPTION_NO_SUCH_METHOD, "Method '%s' %s", method, reason);
}

static jint register_natives(JNIEnv *env, jclass mirror, const JNINativeMethod *natives, jint count) {
    JNI_ENTRY(self, env);
    const Class *class = jni_class(mirror);
    for (const JNINativeMethod *native = natives; native < natives + count; native++) {
        Method *method = lookup_method(class, native->name, native->signature, class_lookup_in_superclasses);
        if (method == NULL || !method_is_native(method)) {
            raise_not_registered(self, class, native,
                                 method == NULL ? "name or signature does not match" : "is not declared as native");
            return JNI_ERR;
        }
        native_register(method, native->fnPtr);
    }
    return JNI_OK;
}

static jint unregister_natives(JNIEnv *env, jclass mirror) {
    VM_ENTRY(self, env);
    const Class *class = jni_class(mirror);
    for (uint32_t i = 0; i < class->method_count; i++) {
        if (method_is_native(class_method(class, i))) {
            native_register(class_method(class, i), NULL);
        }
    }
    return JNI_OK;
}

void jni_add_member_functions(JniTable *table) {
    table->GetMethodID = get_method_id;
    table->GetStaticMethodID = get_static_method_id;
    table->GetFieldID = get_field_id;
    table->GetStaticFieldID = get_static_field_id;
    table->FromReflectedMethod = from_reflected_method;
    table->FromReflectedField = from_reflected_field;
    table->ToReflectedMethod = to_reflected_method;
    table->ToReflectedField = to_reflected_field;
    table->RegisterNatives = register_natives;
    table->UnregisterNatives = unregister_natives;
}
