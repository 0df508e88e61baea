// jdk.internal.misc.CDS. Of all that the library can archive, only the boot layer is kept: jdk/boot/saved_layer.c.
#include "jdk/entry.h"
#include "runtime/exceptions.h"

JNIEXPORT jboolean JVM_IsSharingEnabled(void) {
    return false;
}

JNIEXPORT jboolean JVM_IsCDSDumpingEnabled(void) {
    return false;
}

JNIEXPORT jboolean JVM_IsDumpingClassList(void) {
    return false;
}

// 0 has the library choose its own seed.
JNIEXPORT jlong JVM_GetRandomSeedForDumping(void) {
    return 0;
}

// The library calls the rest only after one of the answers above was true, or for a tool that asks for an archive.
static void refuse(JNIEnv *env) {
    VM_ENTRY(self, env);
    exception_raise(self, EXCEPTION_UNSUPPORTED_OPERATION, "Cortado has no class data archive");
}

JNIEXPORT void JVM_DumpClassListToFile(JNIEnv *env) {
    refuse(env);
}

JNIEXPORT void JVM_DumpDynamicArchive(JNIEnv *env) {
    refuse(env);
}

JNIEXPORT void JVM_LogLambdaFormInvoker(JNIEnv *env) {
    refuse(env);
}

JNIEXPORT void JVM_RegisterLambdaProxyClassForArchiving(JNIEnv *env) {
    refuse(env);
}

JNIEXPORT jclass JVM_LookupLambdaProxyClassFromArchive(JNIEnv *env) {
    refuse(env);
    return NULL;
}
