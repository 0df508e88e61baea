#include "jdk/platform_strings.h"

#include "jdk/entry.h"
#include "jdk/jni/native_lookup.h"
#include "runtime/strings.h"

#include <string.h>

Ref string_from_platform(Thread *self, const char *text) {
    if (utf8_is_ascii(text, strlen(text))) {
        return string_from(self, text);
    }
    jstring (*decode)(JNIEnv *, const char *) = (typeof(decode))native_lookup_in_java_library("JNU_NewStringPlatform");
    Ref *locals_top = self->local_references.top;
    thread_enter_native(self);
    jstring string = decode(thread_env(self), text);
    thread_leave_native(self);
    self->local_references.top = locals_top;
    return jni_ref(string);
}

const char *string_to_platform(Thread *self, Arena *arena, Ref string) {
    const char *text = string_to_utf8(arena, string);
    if (utf8_is_ascii(text, strlen(text))) {
        return text;
    }
    const char *(*encode)(JNIEnv *, jstring, jboolean *) =
        (typeof(encode))native_lookup_in_java_library("JNU_GetStringPlatformChars");
    void (*release)(JNIEnv *, jstring, const char *) =
        (typeof(release))native_lookup_in_java_library("JNU_ReleaseStringPlatformChars");
    Ref *locals_top = self->local_references.top;
    jstring local = jni_local(self, string);
    thread_enter_native(self);
    const char *bytes = encode(thread_env(self), local, NULL);
    text = bytes == NULL ? NULL : arena_copy_string(arena, bytes, strlen(bytes));
    release(thread_env(self), local, bytes);
    thread_leave_native(self);
    self->local_references.top = locals_top;
    return text;
}
