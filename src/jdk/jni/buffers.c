// Direct byte buffers.
#include "jdk/jni/parts.h"
#include "jdk/lookup.h"

static JdkClass direct_buffer = {.name = "sun/nio/ch/DirectBuffer"};
static JdkClass direct_byte_buffer = {.name = "java/nio/DirectByteBuffer"};
static JdkMethod constructor = {.class = &direct_byte_buffer, .name = "<init>", .descriptor = "(JI)V"};
static JdkClass buffer_class = {.name = "java/nio/Buffer"};
static JdkField buffer_address = {.class = &buffer_class, .name = "address"};
static JdkField buffer_capacity = {.class = &buffer_class, .name = "capacity"};

static jobject new_direct_byte_buffer(JNIEnv *env, void *address, jlong capacity) {
    JNI_ENTRY(self, env);
    if (capacity > INT32_MAX) {
        exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "capacity %ld does not fit in an int", capacity);
        return NULL;
    }
    Handle buffer = handle_new(self, jdk_new(self, &direct_byte_buffer));
    if (!exception_is_pending(self)) {
        jdk_call(self, &constructor, buffer, (int64_t)(uintptr_t)address, (int)MAX(capacity, INT32_MIN));
    }
    return exception_is_pending(self) ? NULL : jni_local(self, handle_get(buffer));
}

static bool is_direct(Ref buffer) {
    const Class *direct = jdk_class_if_loaded(&direct_buffer);
    return direct != NULL && object_is_instance(buffer, direct);
}

static void *get_direct_buffer_address(JNIEnv *env, jobject handle) {
    VM_ENTRY(self, env);
    Ref buffer = jni_ref(handle);
    return is_direct(buffer) ? JDK_FIELD(void *, buffer, &buffer_address) : NULL;
}

static jlong get_direct_buffer_capacity(JNIEnv *env, jobject handle) {
    VM_ENTRY(self, env);
    Ref buffer = jni_ref(handle);
    return is_direct(buffer) ? JDK_FIELD(int32_t, buffer, &buffer_capacity) : -1;
}

void jni_add_buffer_functions(JniTable *table) {
    table->NewDirectByteBuffer = new_direct_byte_buffer;
    table->GetDirectBufferAddress = get_direct_buffer_address;
    table->GetDirectBufferCapacity = get_direct_buffer_capacity;
}
