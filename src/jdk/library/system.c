// Clocks, properties, interning, and facts about the process.
#include "jdk/diagnostics/attach.h"
#include "jdk/entry.h"
#include "jdk/options/properties.h"
#include "jdk/platform_strings.h"
#include "jdk/values.h"
#include "os/clock.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/string_table.h"
#include "runtime/strings.h"

#define MAX_ADJUSTMENT_SECONDS (INT64_C(1) << 32)

JNIEXPORT jlong JVM_NanoTime(JNIEnv *env UNUSED, jclass receiver UNUSED) {
    return clock_monotonic_nanos();
}

JNIEXPORT jlong JVM_CurrentTimeMillis(JNIEnv *env UNUSED, jclass receiver UNUSED) {
    return clock_wall_nanos() / NANOS_PER_MILLI;
}

// The nanoseconds since `base_seconds`, or -1 if that is too far from now.
JNIEXPORT jlong JVM_GetNanoTimeAdjustment(JNIEnv *env UNUSED, jclass receiver UNUSED, jlong base_seconds) {
    int64_t now = clock_wall_nanos();
    int64_t seconds = now / NANOS_PER_SECOND;
    if (base_seconds <= seconds - MAX_ADJUSTMENT_SECONDS || base_seconds >= seconds + MAX_ADJUSTMENT_SECONDS) {
        return -1;
    }
    return (seconds - base_seconds) * NANOS_PER_SECOND + now % NANOS_PER_SECOND;
}

static Value native_nano_time(Thread *self UNUSED, Value *arguments UNUSED) {
    return value_from_long(clock_monotonic_nanos());
}

static Value native_time_millis(Thread *self UNUSED, Value *arguments UNUSED) {
    return value_from_long(clock_wall_nanos() / NANOS_PER_MILLI);
}

static const VmNativeMethod system_natives[] = {
    {"nanoTime", NULL, native_nano_time},
    {"currentTimeMillis", NULL, native_time_millis},
};
VM_NATIVES("java/lang/System", system_natives);

JNIEXPORT jstring JVM_InternString(JNIEnv *env, jstring string) {
    VM_ENTRY(self, env);
    return string == NULL ? NULL : jni_local(self, string_intern(self, jni_ref(string)));
}

static Value native_intern(Thread *self, Value *arguments) {
    return value_from_ref(string_intern(self, arguments[0].as_ref));
}

static const VmNativeMethod string_natives[] = {{"intern", NULL, native_intern}};
VM_NATIVES("java/lang/String", string_natives);

static jobjectArray platform_strings(JNIEnv *env, const StringList *texts) {
    VM_ENTRY(self, env);
    Handle array = handle_new(self, array_new_of(self, well_known.string, (int32_t)texts->count));
    for (uint32_t i = 0; i < texts->count && handle_get(array) != REF_NULL; i++) {
        if (!fill_element(self, array, i, string_from_platform(self, texts->items[i]))) {
            return NULL;
        }
    }
    return jni_local(self, handle_get(array));
}

JNIEXPORT jobjectArray JVM_GetProperties(JNIEnv *env) {
    return platform_strings(env, &properties);
}

JNIEXPORT jobjectArray JVM_GetVmArguments(JNIEnv *env) {
    return platform_strings(env, &options.arguments);
}

static bool put_property(Thread *self, Handle table, const char *key, const char *value) {
    static JdkClass properties_class = {.name = "java/util/Properties"};
    static JdkMethod put = {.class = &properties_class,
                            .name = "put",
                            .descriptor = "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;"};
    HANDLE_SCOPE(self);
    Handle key_string = handle_new(self, string_from(self, key));
    Handle value_string = handle_new(self, exception_is_pending(self) ? REF_NULL : string_from_platform(self, value));
    if (!exception_is_pending(self)) {
        jdk_call(self, &put, table, key_string, value_string);
    }
    return !exception_is_pending(self);
}

// What a tool that attaches learns about how the VM was started.
JNIEXPORT jobject JVM_InitAgentProperties(JNIEnv *env, jobject table) {
    VM_ENTRY(self, env);
    SCOPED_TEXT(arguments);
    options_append_arguments(&arguments);
    const char *command = property_get("sun.java.command");
    bool is_filled = put_property(self, jni_handle(table), "sun.java.command", command == NULL ? "" : command) &&
                     put_property(self, jni_handle(table), "sun.jvm.flags", "") &&
                     put_property(self, jni_handle(table), "sun.jvm.args", text_string(&arguments));
    return is_filled ? table : NULL;
}

// Where tools look for a VM's files, whatever java.io.tmpdir says.
JNIEXPORT jstring JVM_GetTemporaryDirectory(JNIEnv *env) {
    VM_ENTRY(self, env);
    return jni_local(self, string_from(self, TOOLS_FOLDER));
}

// A path needs no change on this system.
JNIEXPORT char *JVM_NativePath(char *path) {
    return path;
}

// Whether a long can be compared and swapped.
JNIEXPORT jboolean JVM_SupportsCX8(void) {
    return true;
}
