// Native half of CriticalSections.java.
#include <jni.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

static atomic_bool is_inside;
static atomic_bool may_leave;

JNIEXPORT void JNICALL Java_CriticalSections_incrementLater(JNIEnv *env, jclass class, jintArray array) {
    jint *elements = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    is_inside = true;
    while (!may_leave) {
        usleep(100);
    }
    elements[0]++;
    // JNI_ABORT would discard a copy.
    (*env)->ReleasePrimitiveArrayCritical(env, array, elements, JNI_ABORT);
}

JNIEXPORT jboolean JNICALL Java_CriticalSections_isInside(JNIEnv *env, jclass class) {
    return is_inside;
}

JNIEXPORT void JNICALL Java_CriticalSections_leave(JNIEnv *env, jclass class) {
    may_leave = true;
}
