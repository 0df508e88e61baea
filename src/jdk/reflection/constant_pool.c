// jdk.internal.reflect.ConstantPool, through which annotations are parsed. What it holds for the VM is the mirror.
#include "jdk/entry.h"
#include "jdk/reflection/members.h"
#include "jdk/values.h"
#include "runtime/exceptions.h"
#include "runtime/member_lookup.h"
#include "runtime/resolution.h"

#define TAG(tag) (1U << CONSTANT_##tag)
#define METHOD_TAGS (TAG(METHOD) | TAG(INTERFACE_METHOD))
#define MEMBER_TAGS (TAG(FIELD) | METHOD_TAGS)

static JdkClass pool_class = {.name = "jdk/internal/reflect/ConstantPool"};
static JdkField pool_owner = {.class = &pool_class, .name = "constantPoolOop"};

JNIEXPORT jobject JVM_GetClassConstantPool(JNIEnv *env, jclass mirror) {
    VM_ENTRY(self, env);
    if (jni_class(mirror)->file == 0) {
        return NULL;
    }
    Handle pool = handle_new(self, jdk_new(self, &pool_class));
    return fill_field(self, pool, &pool_owner, jni_ref(mirror)) ? jni_local(self, handle_get(pool)) : NULL;
}

// The pool's class, if the entry has one of the tags. Null means an exception is pending.
static Class *check_entry(Thread *self, jobject owner, jint index, uint32_t tags) {
    Class *class = jni_class(owner);
    if (index <= 0 || index >= class->constant_count) {
        exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "Constant pool index out of bounds");
        return NULL;
    }
    if ((tags >> constant_tag(class_pool(class), (uint32_t)index) & 1) == 0) {
        exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "Wrong type at constant pool index");
        return NULL;
    }
    return class;
}

JNIEXPORT jint JVM_ConstantPoolGetSize(JNIEnv *env, jobject pool UNUSED, jobject owner) {
    VM_ENTRY(self, env);
    return jni_class(owner)->constant_count;
}

JNIEXPORT jbyte JVM_ConstantPoolGetTagAt(JNIEnv *env, jobject pool UNUSED, jobject owner, jint index) {
    VM_ENTRY(self, env);
    const Class *class = check_entry(self, owner, index, UINT32_MAX);
    return (jbyte)(class == NULL ? CONSTANT_NONE : constant_tag(class_pool(class), (uint32_t)index));
}

static Value number_at(JNIEnv *env, jobject owner, jint index, uint32_t tag) {
    VM_ENTRY(self, env);
    Class *class = check_entry(self, owner, index, tag);
    Value number;
    return class != NULL && resolve_constant(self, class, (uint32_t)index, &number) ? number : value_from_long(0);
}

JNIEXPORT jint JVM_ConstantPoolGetIntAt(JNIEnv *env, jobject pool UNUSED, jobject owner, jint index) {
    return number_at(env, owner, index, TAG(INTEGER)).as_int;
}

JNIEXPORT jlong JVM_ConstantPoolGetLongAt(JNIEnv *env, jobject pool UNUSED, jobject owner, jint index) {
    return number_at(env, owner, index, TAG(LONG)).as_long;
}

JNIEXPORT jfloat JVM_ConstantPoolGetFloatAt(JNIEnv *env, jobject pool UNUSED, jobject owner, jint index) {
    return number_at(env, owner, index, TAG(FLOAT)).as_float;
}

JNIEXPORT jdouble JVM_ConstantPoolGetDoubleAt(JNIEnv *env, jobject pool UNUSED, jobject owner, jint index) {
    return number_at(env, owner, index, TAG(DOUBLE)).as_double;
}

JNIEXPORT jstring JVM_ConstantPoolGetUTF8At(JNIEnv *env, jobject pool UNUSED, jobject owner, jint index) {
    VM_ENTRY(self, env);
    const Class *class = check_entry(self, owner, index, TAG(UTF8));
    return class == NULL ? NULL : jni_local(self, string_from_constant(self, class, (uint32_t)index));
}

JNIEXPORT jstring JVM_ConstantPoolGetStringAt(JNIEnv *env, jobject pool UNUSED, jobject owner, jint index) {
    VM_ENTRY(self, env);
    const Class *class = check_entry(self, owner, index, TAG(STRING));
    return class == NULL
               ? NULL
               : jni_local(self, string_from_constant(self, class, constant_first(class_pool(class), (uint32_t)index)));
}

static jclass class_entry(JNIEnv *env, jobject owner, jint index, bool may_load) {
    VM_ENTRY(self, env);
    Class *class = check_entry(self, owner, index, TAG(CLASS));
    return class == NULL
               ? NULL
               : jni_local(self, mirror_or_null(resolve_class(may_load ? self : NULL, class, (uint32_t)index)));
}

JNIEXPORT jclass JVM_ConstantPoolGetClassAt(JNIEnv *env, jobject pool UNUSED, jobject owner, jint index) {
    return class_entry(env, owner, index, true);
}

JNIEXPORT jclass JVM_ConstantPoolGetClassAtIfLoaded(JNIEnv *env, jobject pool UNUSED, jobject owner, jint index) {
    return class_entry(env, owner, index, false);
}

static jobject member_entry(JNIEnv *env, jobject owner, jint index, uint32_t tags, bool may_load) {
    VM_ENTRY(self, env);
    Class *class = check_entry(self, owner, index, tags);
    if (class == NULL) {
        return NULL;
    }
    ConstantPool pool = class_pool(class);
    const Class *holder = resolve_class(may_load ? self : NULL, class, constant_first(pool, (uint32_t)index));
    if (holder == NULL) {
        return NULL;
    }
    const Symbol *name = class_symbol(class, constant_member_name(pool, (uint32_t)index));
    const Symbol *descriptor = class_symbol(class, constant_member_descriptor(pool, (uint32_t)index));
    const Field *field = tags == TAG(FIELD) ? class_lookup_field(holder, name, descriptor) : NULL;
    const Method *method = tags == TAG(FIELD) ? NULL : class_declared_method(holder, name, descriptor);
    if (field == NULL && method == NULL) {
        exception_raise(self, EXCEPTION_RUNTIME, "Unable to look up %s in target class",
                        tags == TAG(FIELD) ? "field" : "method");
        return NULL;
    }
    return jni_local(self, field != NULL ? reflect_field(self, field) : reflect_method(self, method));
}

JNIEXPORT jobject JVM_ConstantPoolGetMethodAt(JNIEnv *env, jobject pool UNUSED, jobject owner, jint index) {
    return member_entry(env, owner, index, METHOD_TAGS, true);
}

JNIEXPORT jobject JVM_ConstantPoolGetMethodAtIfLoaded(JNIEnv *env, jobject pool UNUSED, jobject owner, jint index) {
    return member_entry(env, owner, index, METHOD_TAGS, false);
}

JNIEXPORT jobject JVM_ConstantPoolGetFieldAt(JNIEnv *env, jobject pool UNUSED, jobject owner, jint index) {
    return member_entry(env, owner, index, TAG(FIELD), true);
}

JNIEXPORT jobject JVM_ConstantPoolGetFieldAtIfLoaded(JNIEnv *env, jobject pool UNUSED, jobject owner, jint index) {
    return member_entry(env, owner, index, TAG(FIELD), false);
}

JNIEXPORT jint JVM_ConstantPoolGetClassRefIndexAt(JNIEnv *env, jobject pool UNUSED, jobject owner, jint index) {
    VM_ENTRY(self, env);
    const Class *class = check_entry(self, owner, index, MEMBER_TAGS);
    return class == NULL ? 0 : constant_first(class_pool(class), (uint32_t)index);
}

JNIEXPORT jint JVM_ConstantPoolGetNameAndTypeRefIndexAt(JNIEnv *env, jobject pool UNUSED, jobject owner, jint index) {
    VM_ENTRY(self, env);
    const Class *class = check_entry(self, owner, index, MEMBER_TAGS | TAG(INVOKE_DYNAMIC));
    return class == NULL ? 0 : constant_second(class_pool(class), (uint32_t)index);
}

JNIEXPORT jobjectArray JVM_ConstantPoolGetMemberRefInfoAt(JNIEnv *env, jobject pool UNUSED, jobject owner, jint index) {
    VM_ENTRY(self, env);
    const Class *class = check_entry(self, owner, index, MEMBER_TAGS);
    if (class == NULL) {
        return NULL;
    }
    ConstantPool constants = class_pool(class);
    const char *texts[] = {class_referenced_name(class, constant_first(constants, (uint32_t)index))->text,
                           class_symbol(class, constant_member_name(constants, (uint32_t)index))->text,
                           class_symbol(class, constant_member_descriptor(constants, (uint32_t)index))->text};
    return jni_local(self, string_array_from(self, texts, COUNT_OF(texts)));
}

JNIEXPORT jobjectArray JVM_ConstantPoolGetNameAndTypeRefInfoAt(JNIEnv *env, jobject pool UNUSED, jobject owner,
                                                               jint index) {
    VM_ENTRY(self, env);
    const Class *class = check_entry(self, owner, index, TAG(NAME_AND_TYPE));
    if (class == NULL) {
        return NULL;
    }
    const char *texts[] = {class_symbol(class, constant_first(class_pool(class), (uint32_t)index))->text,
                           class_symbol(class, constant_second(class_pool(class), (uint32_t)index))->text};
    return jni_local(self, string_array_from(self, texts, COUNT_OF(texts)));
}
