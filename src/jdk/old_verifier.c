// Runs libverify, and answers the questions that it asks about classes.
#include "jdk/old_verifier.h"

#include "jdk/entry.h"
#include "jdk/options/properties.h"
#include "object/field.h"
#include "runtime/access.h"
#include "runtime/exceptions.h"
#include "runtime/initialization.h"
#include "runtime/verification.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

enum { OUTCOME_UNSAFE, OUTCOME_SAFE, OUTCOME_OUT_OF_MEMORY, OUTCOME_MALFORMED };
enum { MESSAGE_SIZE = 256, NOT_DECLARED = -1 };

typedef struct WideHandler {
    jint start;
    jint end;
    jint target;
    jint class_index;
} WideHandler;

// Null if the library cannot be loaded.
static jboolean (*verify_class)(JNIEnv *env, jclass mirror, char *message, jint message_size, jint major_version);

static void load_library(void) {
    SCOPED_ARENA(arena);
    void *library = dlopen(arena_format(&arena, "%s/lib/libverify.so", property_get("java.home")), RTLD_LAZY);
    verify_class = library == NULL ? NULL : dlsym(library, "VerifyClassForMajorVersion");
}

bool old_verifier_check(Thread *self, Class *class) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    char message[MESSAGE_SIZE] = "Could not link verifier";
    HandleStack local_references = self->local_references;
    jclass mirror = jni_local(self, class_mirror(class));
    thread_enter_native(self);
    pthread_once(&once, load_library);
    int outcome = verify_class == NULL
                      ? OUTCOME_UNSAFE
                      : verify_class(thread_env(self), mirror, message, sizeof message, class->major_version);
    thread_leave_native(self);
    self->local_references = local_references;
    if (outcome != OUTCOME_SAFE && !exception_is_pending(self)) {
        static const ExceptionKind errors[] = {[OUTCOME_UNSAFE] = EXCEPTION_VERIFY,
                                               [OUTCOME_OUT_OF_MEMORY] = EXCEPTION_OUT_OF_MEMORY,
                                               [OUTCOME_MALFORMED] = EXCEPTION_CLASS_FORMAT};
        exception_raise(self, errors[outcome], "%s", message);
    }
    return !exception_is_pending(self);
}

static Class *class_of(JNIEnv *env, jclass mirror) {
    VM_ENTRY(self, env);
    return jni_class(mirror);
}

static const Method *method_of(JNIEnv *env, jclass mirror, jint index) {
    return class_method(class_of(env, mirror), (uint32_t)index);
}

// A hidden class has another name than its file gives it.
static const char *referenced_name(const Class *class, uint32_t index) {
    return index == class->this_index ? class_name(class) : class_referenced_name(class, index)->text;
}

static const Symbol *member_name(const Class *class, jint index) {
    return class_symbol(class, constant_member_name(class_pool(class), (uint32_t)index));
}

static const Symbol *member_descriptor(const Class *class, jint index) {
    return class_symbol(class, constant_member_descriptor(class_pool(class), (uint32_t)index));
}

JNIEXPORT jclass JVM_FindClassFromClass(JNIEnv *env, const char *name, jboolean initializes, jclass mirror) {
    VM_ENTRY(self, env);
    Class *user = jni_class(mirror);
    SCOPED_SYMBOL(symbol, symbol_from(name));
    Class *class = strcmp(name, class_name(user)) == 0 ? user : verification_load(self, user, symbol);
    if (class == NULL || (initializes && !class_initialize(self, class))) {
        return NULL;
    }
    return jni_local(self, class_mirror(class));
}

// Every name given out here is a symbol, which lasts as long as its class.
JNIEXPORT void JVM_ReleaseUTF(const char *name UNUSED) {
}

JNIEXPORT const char *JVM_GetClassNameUTF(JNIEnv *env, jclass mirror) {
    return class_name(class_of(env, mirror));
}

JNIEXPORT jint JVM_GetClassCPEntriesCount(JNIEnv *env, jclass mirror) {
    return class_of(env, mirror)->constant_count;
}

JNIEXPORT void JVM_GetClassCPTypes(JNIEnv *env, jclass mirror, unsigned char *tags) {
    ConstantPool pool = class_pool(class_of(env, mirror));
    for (uint32_t index = 0; index < pool.count; index++) {
        tags[index] = (unsigned char)constant_tag(pool, index);
    }
}

JNIEXPORT jint JVM_GetClassFieldsCount(JNIEnv *env, jclass mirror) {
    return (jint)class_of(env, mirror)->field_count;
}

JNIEXPORT jint JVM_GetClassMethodsCount(JNIEnv *env, jclass mirror) {
    return class_of(env, mirror)->method_count;
}

JNIEXPORT jint JVM_GetFieldIxModifiers(JNIEnv *env, jclass mirror, jint index) {
    return class_field(class_of(env, mirror), (uint32_t)index)->access;
}

JNIEXPORT jint JVM_GetMethodIxModifiers(JNIEnv *env, jclass mirror, jint index) {
    return method_of(env, mirror, index)->access;
}

JNIEXPORT jint JVM_GetMethodIxLocalsCount(JNIEnv *env, jclass mirror, jint index) {
    return method_of(env, mirror, index)->max_locals;
}

JNIEXPORT jint JVM_GetMethodIxArgsSize(JNIEnv *env, jclass mirror, jint index) {
    return method_of(env, mirror, index)->argument_slots;
}

JNIEXPORT jint JVM_GetMethodIxMaxStack(JNIEnv *env, jclass mirror, jint index) {
    return method_of(env, mirror, index)->max_stack;
}

JNIEXPORT jint JVM_GetMethodIxByteCodeLength(JNIEnv *env, jclass mirror, jint index) {
    return method_of(env, mirror, index)->code_length;
}

JNIEXPORT const char *JVM_GetMethodIxNameUTF(JNIEnv *env, jclass mirror, jint index) {
    return method_name(method_of(env, mirror, index));
}

JNIEXPORT const char *JVM_GetMethodIxSignatureUTF(JNIEnv *env, jclass mirror, jint index) {
    return method_descriptor(method_of(env, mirror, index));
}

JNIEXPORT jboolean JVM_IsConstructorIx(JNIEnv *env, jclass mirror, jint index) {
    return (method_of(env, mirror, index)->flags & METHOD_CONSTRUCTOR) != 0;
}

JNIEXPORT jboolean JVM_IsVMGeneratedMethodIx(JNIEnv *env, jclass mirror, jint index) {
    return method_of(env, mirror, index)->attributes == 0;
}

JNIEXPORT void JVM_GetMethodIxByteCode(JNIEnv *env, jclass mirror, jint index, unsigned char *bytecode) {
    const Method *method = method_of(env, mirror, index);
    memcpy(bytecode, method_bytecode(method), method->code_length);
}

JNIEXPORT jint JVM_GetMethodIxExceptionTableLength(JNIEnv *env, jclass mirror, jint index) {
    const Method *method = method_of(env, mirror, index);
    return method->bytecode == 0 ? 0 : method_code(method).handler_count;
}

JNIEXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv *env, jclass mirror, jint index, jint row,
                                                  WideHandler *entry) {
    Code code = method_code(method_of(env, mirror, index));
    Handler handler = code_handler(&code, (uint32_t)row);
    *entry = (WideHandler){handler.start, handler.end, handler.target, handler.class_index};
}

JNIEXPORT jint JVM_GetMethodIxExceptionsCount(JNIEnv *env, jclass mirror, jint index) {
    Attribute thrown = method_attribute(method_of(env, mirror, index), "Exceptions");
    return thrown.body == NULL ? 0 : read_u16(thrown.body);
}

JNIEXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv *env, jclass mirror, jint index, unsigned short *classes) {
    Attribute thrown = method_attribute(method_of(env, mirror, index), "Exceptions");
    for (uint32_t offset = 2; offset < thrown.length; offset += 2) {
        *classes++ = read_u16(thrown.body + offset);
    }
}

JNIEXPORT const char *JVM_GetCPClassNameUTF(JNIEnv *env, jclass mirror, jint index) {
    return referenced_name(class_of(env, mirror), (uint32_t)index);
}

JNIEXPORT const char *JVM_GetCPMethodClassNameUTF(JNIEnv *env, jclass mirror, jint index) {
    const Class *class = class_of(env, mirror);
    return referenced_name(class, constant_first(class_pool(class), (uint32_t)index));
}

JNIEXPORT const char *JVM_GetCPFieldClassNameUTF(JNIEnv *env, jclass mirror, jint index) {
    return JVM_GetCPMethodClassNameUTF(env, mirror, index);
}

JNIEXPORT const char *JVM_GetCPMethodNameUTF(JNIEnv *env, jclass mirror, jint index) {
    return member_name(class_of(env, mirror), index)->text;
}

JNIEXPORT const char *JVM_GetCPMethodSignatureUTF(JNIEnv *env, jclass mirror, jint index) {
    return member_descriptor(class_of(env, mirror), index)->text;
}

JNIEXPORT const char *JVM_GetCPFieldSignatureUTF(JNIEnv *env, jclass mirror, jint index) {
    return member_descriptor(class_of(env, mirror), index)->text;
}

JNIEXPORT jint JVM_GetCPFieldModifiers(JNIEnv *env, jclass mirror, jint index, jclass holder) {
    const Class *class = class_of(env, mirror);
    const Field *field =
        class_declared_field(class_of(env, holder), member_name(class, index), member_descriptor(class, index));
    return field == NULL ? NOT_DECLARED : field->access;
}

JNIEXPORT jint JVM_GetCPMethodModifiers(JNIEnv *env, jclass mirror, jint index, jclass holder) {
    const Class *class = class_of(env, mirror);
    const Method *method =
        class_declared_method(class_of(env, holder), member_name(class, index), member_descriptor(class, index));
    return method == NULL ? NOT_DECLARED : method->access;
}

JNIEXPORT jboolean JVM_IsSameClassPackage(JNIEnv *env, jclass mirror, jclass other) {
    return class_same_package(class_of(env, mirror), class_of(env, other));
}
