// Arrays. Get<Type>ArrayElements copies, as libraries expect, and a critical section pins the array instead.
#include "gc/barrier.h"
#include "gc/pinning.h"
#include "jdk/jni/parts.h"
#include "object/value_moving.h"
#include "runtime/allocation.h"
#include "runtime/failures.h"
#include "runtime/names.h"

#include <stdlib.h>

// A longer copy would delay a safepoint.
#define MAX_ACTIVE_COPY (64 * KIB)

static size_t elements_size(Ref array, size_t count) {
    return count << object_class(array)->element_shift;
}

// Copies into or out of the array's elements. Other objects may move.
static void copy_elements(Thread *self, Ref array, void *to, const void *from, size_t size) {
    if (LIKELY(size <= MAX_ACTIVE_COPY)) {
        values_move(to, from, size);
        return;
    }
    heap_pin(self, array);
    thread_enter_native(self);
    values_move(to, from, size);
    thread_leave_native(self);
    heap_unpin(self, array);
}

static __attribute__((noinline)) jsize get_array_length_slowly(JNIEnv *env, jarray array) {
    VM_ENTRY(self, env);
    return array_length(jni_ref(array));
}

static jsize get_array_length(JNIEnv *env, jarray array) {
    if (LIKELY(jni_is_strong(array))) {
        uint32_t sequence = safepoint_begin_peek();
        jsize length = array_length(*(Ref *)array);
        if (LIKELY(safepoint_end_peek(sequence))) {
            return length;
        }
    }
    return get_array_length_slowly(env, array);
}

static jobjectArray new_object_array(JNIEnv *env, jsize length, jclass component, jobject initial) {
    JNI_ENTRY(self, env);
    Handle array = handle_new(self, array_new_of(self, jni_class(component), length));
    Handle element = handle_new(self, jni_ref(initial));
    for (jsize i = 0; i < length && handle_get(array) != REF_NULL && handle_get(element) != REF_NULL; i++) {
        array_store_ref(self, handle_get(array), i, handle_get(element));
        if (UNLIKELY(thread_poll_is_pending(self))) {
            safepoint_poll(self);
        }
    }
    return jni_local(self, handle_get(array));
}

static bool check_index(Thread *self, Ref array, jsize index) {
    if ((uint32_t)index >= (uint32_t)array_length(array)) {
        raise_array_index(self, index, array_length(array));
        return false;
    }
    return true;
}

static jobject get_object_array_element(JNIEnv *env, jobjectArray handle, jsize index) {
    VM_ENTRY(self, env);
    Ref array = jni_ref(handle);
    return check_index(self, array, index) ? jni_local(self, array_load_ref(array, index)) : NULL;
}

static void raise_wrong_element(Thread *self, const Class *array, jsize index, const Class *element) {
    SCOPED_ARENA(arena);
    const char *brackets = "";
    for (int i = 1; i < array->dimensions; i++) {
        brackets = arena_format(&arena, "%s[]", brackets);
    }
    exception_raise(self, EXCEPTION_ARRAY_STORE, "type mismatch: can not store %s to %s[%d]%s",
                    external_class_name(&arena, element), external_class_name(&arena, class_innermost_element(array)),
                    index, brackets);
}

static void set_object_array_element(JNIEnv *env, jobjectArray handle, jsize index, jobject value) {
    VM_ENTRY(self, env);
    Ref array = jni_ref(handle);
    Ref element = jni_ref(value);
    if (!check_index(self, array, index)) {
        return;
    }
    if (element != REF_NULL && !object_is_instance(element, class_component(object_class(array)))) {
        raise_wrong_element(self, object_class(array), index, object_class(element));
        return;
    }
    array_store_ref(self, array, index, element);
}

static jarray new_primitive_array(JNIEnv *env, JavaType type, jsize length) {
    JNI_ENTRY(self, env);
    return jni_local(self, array_new_primitive(self, type, length));
}

static void *get_elements(JNIEnv *env, jarray handle, jboolean *is_copy) {
    VM_ENTRY(self, env);
    Ref array = jni_ref(handle);
    size_t size = elements_size(array, (size_t)array_length(array));
    void *elements = malloc(MAX(size, 1));
    if (elements != NULL) {
        copy_elements(self, array, elements, array_elements(array), size);
        jni_report_copy(is_copy, true);
    }
    return elements;
}

static void release_elements(JNIEnv *env, jarray handle, void *elements, jint mode) {
    if (mode != JNI_ABORT) {
        VM_ENTRY(self, env);
        Ref array = jni_ref(handle);
        copy_elements(self, array, array_elements(array), elements, elements_size(array, (size_t)array_length(array)));
    }
    if (mode != JNI_COMMIT) {
        free(elements);
    }
}

// The address of the region, or null if an exception is pending.
static inline char *find_region(Thread *self, Ref array, jsize start, jsize count, size_t element_size) {
    if (UNLIKELY(count < 0)) {
        exception_raise(self, EXCEPTION_ARRAY_INDEX, "Length %d is negative", count);
        return NULL;
    }
    if (UNLIKELY(start < 0 || start > array_length(array) - count)) {
        exception_raise(self, EXCEPTION_ARRAY_INDEX, "Array region %d..%ld out of bounds for length %d", start,
                        (long)start + count, array_length(array));
        return NULL;
    }
    return (char *)array_elements(array) + (size_t)start * element_size;
}

static void get_region(JNIEnv *env, jarray handle, jsize start, jsize count, void *buffer, size_t element_size) {
    VM_ENTRY(self, env);
    Ref array = jni_ref(handle);
    const char *region = find_region(self, array, start, count, element_size);
    if (region != NULL && count > 0) {
        copy_elements(self, array, buffer, region, (size_t)count * element_size);
    }
}

static void set_region(JNIEnv *env, jarray handle, jsize start, jsize count, const void *buffer, size_t element_size) {
    VM_ENTRY(self, env);
    Ref array = jni_ref(handle);
    char *region = find_region(self, array, start, count, element_size);
    if (region != NULL && count > 0) {
        copy_elements(self, array, region, buffer, (size_t)count * element_size);
    }
}

static __attribute__((noinline)) void *get_critical_slowly(JNIEnv *env, jarray handle) {
    VM_ENTRY(self, env);
    Ref array = jni_ref(handle);
    heap_pin(self, array);
    return array_elements(array);
}

// The usual ways through this and the release call nothing, so they need no frames.
static void *get_critical(JNIEnv *env, jarray handle, jboolean *is_copy) {
    Thread *self = thread_of_env(env);
    jni_report_copy(is_copy, false);
    if (UNLIKELY(!jni_is_strong(handle) || !thread_try_leave_native(self) || !heap_try_pin(self, *(Ref *)handle))) {
        thread_enter_native(self);
        return get_critical_slowly(env, handle);
    }
    void *elements = array_elements(*(Ref *)handle);
    thread_enter_native(self);
    return elements;
}

static __attribute__((noinline)) void release_critical_slowly(JNIEnv *env, jarray handle) {
    VM_ENTRY(self, env);
    heap_unpin(self, jni_ref(handle));
}

// Nothing was copied, so every mode ends the section. Callers do not always pass back the address that they were given.
static void release_critical(JNIEnv *env, jarray handle, void *elements UNUSED, jint mode UNUSED) {
    Thread *self = thread_of_env(env);
    bool is_released = jni_is_strong(handle) && thread_try_leave_native(self) && heap_try_unpin(self, *(Ref *)handle);
    thread_enter_native(self);
    if (UNLIKELY(!is_released)) {
        release_critical_slowly(env, handle);
    }
}

#define AS_FUNCTIONS(Name, type, member, java_type)                                                            \
    static jarray new_##type##_array(JNIEnv *env, jsize length) {                                              \
        return new_primitive_array(env, java_type, length);                                                    \
    }                                                                                                          \
    static type *get_##type##_elements(JNIEnv *env, jarray array, jboolean *is_copy) {                         \
        return get_elements(env, array, is_copy);                                                              \
    }                                                                                                          \
    static void release_##type##_elements(JNIEnv *env, jarray array, type *elements, jint mode) {              \
        release_elements(env, array, elements, mode);                                                          \
    }                                                                                                          \
    static void get_##type##_region(JNIEnv *env, jarray array, jsize start, jsize count, type *buffer) {       \
        get_region(env, array, start, count, buffer, sizeof(type));                                            \
    }                                                                                                          \
    static void set_##type##_region(JNIEnv *env, jarray array, jsize start, jsize count, const type *buffer) { \
        set_region(env, array, start, count, buffer, sizeof(type));                                            \
    }
JNI_PRIMITIVE_TYPES(AS_FUNCTIONS)

#define AS_ENTRIES(Name, type, member, java_type)                    \
    table->New##Name##Array = new_##type##_array;                    \
    table->Get##Name##ArrayElements = get_##type##_elements;         \
    table->Release##Name##ArrayElements = release_##type##_elements; \
    table->Get##Name##ArrayRegion = get_##type##_region;             \
    table->Set##Name##ArrayRegion = set_##type##_region;

void jni_add_array_functions(JniTable *table) {
    JNI_PRIMITIVE_TYPES(AS_ENTRIES)
    table->GetArrayLength = get_array_length;
    table->NewObjectArray = new_object_array;
    table->GetObjectArrayElement = get_object_array_element;
    table->SetObjectArrayElement = set_object_array_element;
    table->GetPrimitiveArrayCritical = get_critical;
    table->ReleasePrimitiveArrayCritical = release_critical;
}
