// The table of functions behind every JNIEnv.
#ifndef CORTADO_JDK_JNI_FUNCTIONS_H
#define CORTADO_JDK_JNI_FUNCTIONS_H

#include <jni.h>

// Fills the table and returns it. Called once, before any thread has a JNIEnv. GetJavaVM answers with `vm`.
const struct JNINativeInterface_ *jni_functions_create(JavaVM *vm);

JNIEXPORT jboolean JVM_IsSupportedJNIVersion(jint version);

#endif
