// JNI's global references, for an active thread of the VM. Objects may move.
#ifndef CORTADO_JDK_RECORDING_LASTING_ROOT_H
#define CORTADO_JDK_RECORDING_LASTING_ROOT_H

#include "jdk/entry.h"

static inline Ref *lasting_root_new(Thread *self, Handle object) {
    JNIEnv *env = thread_env(self);
    thread_enter_native(self);
    jobject root = (*env)->NewGlobalRef(env, (jobject)object.slot);
    thread_leave_native(self);
    return (Ref *)root;
}

static inline void lasting_root_free(Ref *root) {
    Thread *self = thread_current();
    JNIEnv *env = thread_env(self);
    thread_enter_native(self);
    (*env)->DeleteGlobalRef(env, (jobject)root);
    thread_leave_native(self);
}

#endif
