// What System.loadLibrary needs. The dynamic linker runs in the native state, so that it delays no safepoint.
#include "jdk/entry.h"
#include "jdk/jni/functions.h"
#include "runtime/exceptions.h"

#include <dlfcn.h>

JNIEXPORT void *JVM_LoadLibrary(const char *path, jboolean throw_on_failure) {
    void *library = dlopen(path, RTLD_LAZY);
    if (library == NULL && throw_on_failure) {
        const char *reason = dlerror();
        VM_ENTRY(self, thread_env(thread_current()));
        exception_raise(self, EXCEPTION_UNSATISFIED_LINK, "%s: %s", path, reason);
    }
    return library;
}

JNIEXPORT void JVM_UnloadLibrary(void *library) {
    dlclose(library);
}

JNIEXPORT void *JVM_FindLibraryEntry(void *library, const char *name) {
    return dlsym(library, name);
}

JNIEXPORT jboolean JVM_IsSupportedJNIVersion(jint version) {
    switch (version) {
    case JNI_VERSION_1_1:
    case JNI_VERSION_1_2:
    case JNI_VERSION_1_4:
    case JNI_VERSION_1_6:
    case JNI_VERSION_1_8:
    case JNI_VERSION_9:
    case JNI_VERSION_10:
        return JNI_TRUE;
    default:
        return JNI_FALSE;
    }
}
