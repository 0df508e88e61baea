// The two ways in which the class library and native code enter the VM.
#ifndef CORTADO_JDK_ENTRY_H
#define CORTADO_JDK_ENTRY_H

#include "object/handle.h"
#include "object/well_known.h"
#include "thread/transition.h"

#include <jni.h>

// 1. JNI and JVM_* functions are called in the native state.

typedef struct VmEntry {
    Thread *thread;
    Ref *handles_top;
} VmEntry;

static inline Thread *thread_of_env(JNIEnv *env) {
    return (Thread *)env;
}

static inline JNIEnv *thread_env(Thread *thread) {
    return (JNIEnv *)thread;
}

static inline VmEntry vm_enter(Thread *self) {
    thread_leave_native(self);
    return (VmEntry){self, self->handles.top};
}

static inline void vm_leave(VmEntry *entry) {
    entry->thread->handles.top = entry->handles_top;
    thread_enter_native(entry->thread);
}

// Declares the thread as `self`, active and in a handle scope until the function returns.
#define VM_ENTRY(self, env)                  \
    Thread *const self = thread_of_env(env); \
    VmEntry vm_entry __attribute__((cleanup(vm_leave), unused)) = vm_enter(self)

// A jobject is the address of a root slot, with this bit set for a weak global reference.
enum { JNI_WEAK_TAG = 1 };

// Keeps the object alive, should a collection be marking.
Handle jni_weak_handle(jobject weak);

static inline Handle jni_handle(jobject object) {
    if (UNLIKELY(((uintptr_t)object & JNI_WEAK_TAG) != 0)) {
        return jni_weak_handle(object);
    }
    return object == NULL ? handle_null() : (Handle){(Ref *)object};
}

static inline Ref jni_ref(jobject object) {
    return handle_get(jni_handle(object));
}

static inline Class *jni_class(jclass mirror) {
    return mirror_class(jni_ref(mirror));
}

// A new local reference; null for null.
jobject jni_local(Thread *self, Ref object);

// 2. The VM's own natives (VmNative in object/method.h) need no transition. They take precedence over
// whatever the library registers for the same method. The engines open no handle scope for them.

typedef struct VmNativeMethod {
    const char *name;
    const char *descriptor; // Null matches any.
    VmNative function;
} VmNativeMethod;

typedef struct VmNativeTable {
    const char *class_name;
    const VmNativeMethod *methods;
    const VmNativeMethod *methods_end;
} VmNativeTable;

// Offers an array of natives for a class of the boot loader. A class may have several such arrays.
// The linker gathers them between __start_vm_natives and __stop_vm_natives.
#define VM_NATIVES(class_name, methods)                                                                     \
    static const VmNativeTable methods##_table __attribute__((used, section("vm_natives"), aligned(8))) = { \
        class_name, methods, (methods) + COUNT_OF(methods)}

static inline Handle argument_handle(Value *arguments, uint32_t slot) {
    return (Handle){&arguments[slot].as_ref};
}

#endif
