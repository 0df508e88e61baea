// Strings, as UTF-16 and as modified UTF-8.
#include "runtime/strings.h"

#include "gc/pinning.h"
#include "jdk/jni/parts.h"

#include <stdlib.h>

static jstring new_string(JNIEnv *env, const jchar *units, jsize length) {
    JNI_ENTRY(self, env);
    if (length < 0) {
        exception_raise(self, EXCEPTION_NEGATIVE_ARRAY_SIZE, "%d", length);
        return NULL;
    }
    return jni_local(self, string_from_utf16(self, units, length));
}

static jstring new_string_utf(JNIEnv *env, const char *bytes) {
    JNI_ENTRY(self, env);
    return bytes == NULL ? NULL : jni_local(self, string_from(self, bytes));
}

static jsize get_string_length(JNIEnv *env, jstring string) {
    VM_ENTRY(self, env);
    return string_length(jni_ref(string));
}

static jsize get_string_utf_length(JNIEnv *env, jstring handle) {
    VM_ENTRY(self, env);
    Ref string = jni_ref(handle);
    size_t length = string_utf8_length(string, 0, string_length(string));
    return (jsize)MIN(length, INT32_MAX - 1);
}

static void widen(const uint8_t *restrict bytes, jsize count, jchar *restrict units) {
    enum { RUN_LENGTH = 16 }; // A loop of constant length gets vector instructions.
    for (; count >= RUN_LENGTH; count -= RUN_LENGTH, bytes += RUN_LENGTH, units += RUN_LENGTH) {
        for (jsize i = 0; i < RUN_LENGTH; i++) {
            units[i] = bytes[i];
        }
    }
    for (jsize i = 0; i < count; i++) {
        units[i] = bytes[i];
    }
}

static void write_units(Ref string, jsize start, jsize count, jchar *units) {
    const void *elements = array_elements(string_value(string));
    if (string_is_latin1(string)) {
        widen((const uint8_t *)elements + start, count, units);
    } else if (count > 0) {
        __builtin_memcpy(units, (const jchar *)elements + start, (size_t)count * sizeof(jchar));
    }
}

// A terminated copy on the C heap, or null if there is no room.
static jchar *copy_units(Ref string) {
    jsize length = string_length(string);
    jchar *units = malloc(((size_t)length + 1) * sizeof(jchar));
    if (units != NULL) {
        write_units(string, 0, length, units);
        units[length] = 0;
    }
    return units;
}

static const jchar *get_string_chars(JNIEnv *env, jstring string, jboolean *is_copy) {
    VM_ENTRY(self, env);
    jni_report_copy(is_copy, true);
    return copy_units(jni_ref(string));
}

static void release_string_chars(JNIEnv *env, jstring string, const jchar *units) {
    (void)env;
    (void)string;
    free((void *)units);
}

static const char *get_string_utf_chars(JNIEnv *env, jstring handle, jboolean *is_copy) {
    VM_ENTRY(self, env);
    Ref string = jni_ref(handle);
    jsize length = string_length(string);
    char *bytes = malloc(string_utf8_length(string, 0, length) + 1);
    if (bytes != NULL) {
        string_write_utf8(string, 0, length, bytes);
    }
    jni_report_copy(is_copy, true);
    return bytes;
}

static void release_string_utf_chars(JNIEnv *env, jstring string, const char *bytes) {
    (void)env;
    (void)string;
    free((void *)bytes);
}

static bool check_region(Thread *self, Ref string, jsize start, jsize count) {
    if (start < 0 || count < 0 || start > string_length(string) - count) {
        exception_raise_plain(self, EXCEPTION_STRING_INDEX);
        return false;
    }
    return true;
}

static void get_string_region(JNIEnv *env, jstring handle, jsize start, jsize count, jchar *buffer) {
    VM_ENTRY(self, env);
    Ref string = jni_ref(handle);
    if (check_region(self, string, start, count)) {
        write_units(string, start, count, buffer);
    }
}

static void get_string_utf_region(JNIEnv *env, jstring handle, jsize start, jsize count, char *buffer) {
    VM_ENTRY(self, env);
    Ref string = jni_ref(handle);
    if (check_region(self, string, start, count) && buffer != NULL) {
        string_write_utf8(string, start, count, buffer);
    }
}

static const jchar *get_string_critical(JNIEnv *env, jstring handle, jboolean *is_copy) {
    VM_ENTRY(self, env);
    Ref string = jni_ref(handle);
    jni_report_copy(is_copy, string_is_latin1(string));
    if (string_is_latin1(string)) {
        return copy_units(string);
    }
    heap_pin(self, string_value(string));
    return array_elements(string_value(string));
}

static void release_string_critical(JNIEnv *env, jstring handle, const jchar *units) {
    VM_ENTRY(self, env);
    Ref string = jni_ref(handle);
    if (string_is_latin1(string)) {
        free((void *)units);
    } else {
        heap_unpin(self, string_value(string));
    }
}

void jni_add_string_functions(JniTable *table) {
    table->NewString = new_string;
    table->NewStringUTF = new_string_utf;
    table->GetStringLength = get_string_length;
    table->GetStringUTFLength = get_string_utf_length;
    table->GetStringChars = get_string_chars;
    table->ReleaseStringChars = release_string_chars;
    table->GetStringUTFChars = get_string_utf_chars;
    table->ReleaseStringUTFChars = release_string_utf_chars;
    table->GetStringRegion = get_string_region;
    table->GetStringUTFRegion = get_string_utf_region;
    table->GetStringCritical = get_string_critical;
    table->ReleaseStringCritical = release_string_critical;
}
