// What the files that make up the JNI function table share. A jmethodID is a Method, and a jfieldID a Field.
#ifndef CORTADO_JDK_JNI_PARTS_H
#define CORTADO_JDK_JNI_PARTS_H

#include "jdk/entry.h"
#include "runtime/exceptions.h"
#include "thread/safepoint.h"

typedef struct JNINativeInterface_ JniTable;

void jni_add_array_functions(JniTable *table);
void jni_add_buffer_functions(JniTable *table);
void jni_add_call_functions(JniTable *table);
void jni_add_class_functions(JniTable *table);
void jni_add_exception_functions(JniTable *table);
void jni_add_field_functions(JniTable *table);
void jni_add_global_reference_functions(JniTable *table);
void jni_add_local_reference_functions(JniTable *table);
void jni_add_member_functions(JniTable *table);
void jni_add_object_functions(JniTable *table);
void jni_add_string_functions(JniTable *table);

// JNI has most functions once for each of these: the word in the name, the C type, the member of jvalue, the JavaType.
// clang-format off
#define JNI_PRIMITIVE_TYPES(X) \
    X(Boolean, jboolean, z, TYPE_BOOLEAN) \
    X(Byte,    jbyte,    b, TYPE_BYTE) \
    X(Char,    jchar,    c, TYPE_CHAR) \
    X(Short,   jshort,   s, TYPE_SHORT) \
    X(Int,     jint,     i, TYPE_INT) \
    X(Long,    jlong,    j, TYPE_LONG) \
    X(Float,   jfloat,   f, TYPE_FLOAT) \
    X(Double,  jdouble,  d, TYPE_DOUBLE)
#define JNI_RESULT_TYPES(X) JNI_PRIMITIVE_TYPES(X) X(Object, jobject, l, TYPE_REFERENCE) X(Void, void, j, TYPE_VOID)
// clang-format on

typedef struct JniEntry {
    VmEntry vm;
    Ref *earlier_exception; // Null if there was none.
} JniEntry;

static inline JniEntry jni_enter(Thread *self) {
    JniEntry entry = {vm_enter(self), NULL};
    if (UNLIKELY(exception_is_pending(self))) {
        entry.earlier_exception = handle_new(self, exception_take(self)).slot;
    }
    return entry;
}

static inline void jni_leave(JniEntry *entry) {
    if (UNLIKELY(entry->earlier_exception != NULL) && !exception_is_pending(entry->vm.thread)) {
        exception_throw(entry->vm.thread, *entry->earlier_exception);
    }
    vm_leave(&entry->vm);
}

// VM_ENTRY for a function that may allocate or run Java code. The specification forbids calling one with an exception
// pending, but libraries do, so that exception is set aside and comes back unless the function raises another.
#define JNI_ENTRY(self, env)                 \
    Thread *const self = thread_of_env(env); \
    JniEntry jni_entry __attribute__((cleanup(jni_leave), unused)) = jni_enter(self)

// Whether the reference is the address of a root, so that a fast path can load it with no call.
static inline bool jni_is_strong(jobject object) {
    return object != NULL && ((uintptr_t)object & JNI_WEAK_TAG) == 0;
}

static inline void jni_report_copy(jboolean *is_copy, bool copied) {
    if (UNLIKELY(is_copy != NULL)) {
        *is_copy = copied;
    }
}

// An instance on which no constructor has run. Null means an exception is pending.
Ref jni_allocate(Thread *self, Class *class);

bool jni_is_global_reference(jobject object);
jobjectRefType jni_reference_kind(Thread *self, jobject object);
void jni_delete_local(Thread *self, Ref *slot);

// Identifiers point there, and so does a static native method's class: at the root in the class's state.
static inline bool jni_is_in_metadata(const void *address) {
    return (uintptr_t)address - (uintptr_t)meta_address(0) < CARD_ZONE_START;
}

// Libraries rely on FindClass accepting a descriptor for a name.
static inline bool jni_name_is_descriptor(const char *name, size_t length) {
    return length > 2 && name[0] == 'L' && name[length - 1] == ';';
}

#endif
