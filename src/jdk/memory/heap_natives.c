// The natives of Runtime, System, Object and java.lang.ref that concern the heap.
#include "base/flags.h"
#include "gc/heap.h"
#include "gc/references.h"
#include "gc/statistics.h"
#include "jdk/entry.h"
#include "os/clock.h"
#include "runtime/array_copy.h"
#include "runtime/cloning.h"

JNIEXPORT void JNICALL JVM_GC(void) {
    if (!flags.disable_explicit_gc) {
        VM_ENTRY(self, thread_env(thread_current()));
        heap_collect(self);
    }
}

JNIEXPORT jlong JNICALL JVM_MaxMemory(void) {
    return (jlong)heap_max_bytes();
}

JNIEXPORT jlong JNICALL JVM_TotalMemory(void) {
    VM_ENTRY(self, thread_env(thread_current()));
    return (jlong)heap_usage().committed;
}

JNIEXPORT jlong JNICALL JVM_FreeMemory(void) {
    VM_ENTRY(self, thread_env(thread_current()));
    HeapUsage usage = heap_usage();
    return (jlong)(usage.committed - MIN(usage.used, usage.committed));
}

// Milliseconds since the whole heap was last traced. RMI calls System.gc when that is too long.
JNIEXPORT jlong JNICALL JVM_MaxObjectInspectionAge(void) {
    VM_ENTRY(self, thread_env(thread_current()));
    return (clock_monotonic_nanos() - heap_last_trace_nanos()) / NANOS_PER_MILLI;
}

JNIEXPORT void JNICALL JVM_ArrayCopy(JNIEnv *env, jclass system, jobject source, jint source_index, jobject target,
                                     jint target_index, jint length) {
    (void)system;
    VM_ENTRY(self, env);
    bool is_copied = array_copy(self, jni_ref(source), source_index, jni_ref(target), target_index, length);
    (void)is_copied;
}

JNIEXPORT jobject JNICALL JVM_Clone(JNIEnv *env, jobject original) {
    VM_ENTRY(self, env);
    return jni_local(self, object_clone(self, handle_new(self, jni_ref(original))));
}

JNIEXPORT jboolean JNICALL JVM_HasReferencePendingList(JNIEnv *env) {
    VM_ENTRY(self, env);
    return references_are_pending();
}

JNIEXPORT jobject JNICALL JVM_GetAndClearReferencePendingList(JNIEnv *env) {
    VM_ENTRY(self, env);
    return jni_local(self, references_take_pending());
}

JNIEXPORT void JNICALL JVM_WaitForReferencePendingList(JNIEnv *env) {
    VM_ENTRY(self, env);
    references_await_pending(self);
}

// Neither of these two has a barrier, since neither may keep the referent alive.
static bool refers_to(Ref reference, Ref object) {
    return object_load_ref(reference, well_known_offsets.reference_referent) == object;
}

static void clear_reference(Ref reference) {
    OBJECT_FIELD(Ref, reference, well_known_offsets.reference_referent) = REF_NULL;
}

JNIEXPORT jboolean JNICALL JVM_ReferenceRefersTo(JNIEnv *env, jobject reference, jobject object) {
    VM_ENTRY(self, env);
    return refers_to(jni_ref(reference), jni_ref(object));
}

JNIEXPORT jboolean JNICALL JVM_PhantomReferenceRefersTo(JNIEnv *env, jobject reference, jobject object) {
    return JVM_ReferenceRefersTo(env, reference, object);
}

JNIEXPORT void JNICALL JVM_ReferenceClear(JNIEnv *env, jobject reference) {
    VM_ENTRY(self, env);
    clear_reference(jni_ref(reference));
}

// The frequent ones are the VM's own natives too, which spares them the transitions.

static Value array_copy_native(Thread *self, Value *arguments) {
    bool is_copied = array_copy(self, arguments[0].as_ref, arguments[1].as_int, arguments[2].as_ref,
                                arguments[3].as_int, arguments[4].as_int);
    return value_from_int(is_copied);
}

static Value clone_native(Thread *self, Value *arguments) {
    return value_from_ref(object_clone(self, argument_handle(arguments, 0)));
}

static Value refers_to_native(Thread *self, Value *arguments) {
    (void)self;
    return value_from_int(refers_to(arguments[0].as_ref, arguments[1].as_ref));
}

static Value clear_native(Thread *self, Value *arguments) {
    (void)self;
    clear_reference(arguments[0].as_ref);
    return (Value){0};
}

static const VmNativeMethod system_methods[] = {{"arraycopy", NULL, array_copy_native}};
VM_NATIVES("java/lang/System", system_methods);

static const VmNativeMethod object_methods[] = {{"clone", NULL, clone_native}};
VM_NATIVES("java/lang/Object", object_methods);

static const VmNativeMethod reference_methods[] = {
    {"refersTo0", NULL, refers_to_native},
    {"clear0", NULL, clear_native},
};
VM_NATIVES("java/lang/ref/Reference", reference_methods);

static const VmNativeMethod phantom_reference_methods[] = {{"refersTo0", NULL, refers_to_native}};
VM_NATIVES("java/lang/ref/PhantomReference", phantom_reference_methods);
