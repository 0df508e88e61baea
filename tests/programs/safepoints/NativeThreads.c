#include <jni.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int blocked, released;

JNIEXPORT jintArray JNICALL Java_NativeThreads_blockUntilReleased(JNIEnv *env, jclass type, jintArray kept) {
    jint value;
    blocked++;
    while (!released) {
        usleep(1000);
    }
    (*env)->GetIntArrayRegion(env, kept, 1, 1, &value);
    value++;
    (*env)->SetIntArrayRegion(env, kept, 1, 1, &value);
    return kept;
}

JNIEXPORT jint JNICALL Java_NativeThreads_blockedCount(JNIEnv *env, jclass type) {
    return blocked;
}
JNIEXPORT void JNICALL Java_NativeThreads_release(JNIEnv *env, jclass type) {
    released = 1;
}
JNIEXPORT jobject JNICALL Java_NativeThreads_echo(JNIEnv *env, jclass type, jobject value) {
    return value;
}

JNIEXPORT void JNICALL Java_NativeThreads_addCritical(JNIEnv *env, jclass type, jintArray target, jintArray source) {
    jsize length = (*env)->GetArrayLength(env, target);
    jint *to = (*env)->GetPrimitiveArrayCritical(env, target, NULL);
    sched_yield(); /* let a collection be requested between the two nested sections */
    jint *from = (*env)->GetPrimitiveArrayCritical(env, source, NULL);
    for (jsize i = 0; i < length; i++) {
        to[i] += from[i];
    }
    (*env)->ReleasePrimitiveArrayCritical(env, source, from, JNI_ABORT);
    (*env)->ReleasePrimitiveArrayCritical(env, target, to, 0);
}
