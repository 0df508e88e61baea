// jdk.internal.misc.CDS. There is no archive of objects, so the library builds everything itself.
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

// The class's archive fields stay null, which it takes to mean that nothing was saved.
JNIEXPORT void JVM_InitializeFromArchive(void) {
}

// The library calls the rest only after one of the answers above was true, or for a tool that asks for an archive.
static void refuse(JNIEnv *env) {
    VM_ENTRY(self, env);
    exception_raise(self, EXCEPTION_UNSUPPORTED_OPERATION, "Cortado has no class data archive");
}

JNIEXPORT void JVM_DefineArchivedModules(JNIEnv *env) {
    refuse(env);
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
