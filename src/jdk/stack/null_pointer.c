// NullPointerException.getExtendedNPEMessage
#include "base/flags.h"
#include "jdk/entry.h"
#include "jdk/stack/stack_trace.h"
#include "runtime/null_pointer_message.h"
#include "runtime/strings.h"

JNIEXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv *env, jthrowable exception) {
    VM_ENTRY(self, env);
    TraceFrame origin = throwable_origin(jni_ref(exception));
    SCOPED_TEXT(message);
    if (!flags.show_code_details || origin.method == 0 ||
        !null_pointer_message(&message, method_at(origin.method), (uint32_t)origin.bci)) {
        return NULL;
    }
    return jni_local(self, string_from_utf8(self, message.bytes, message.length));
}
