// The native half of Demo.java.
#include <jni.h>

JNIEXPORT jint JNICALL Java_Demo_mix(JNIEnv *env, jclass class, jint value) {
    (void)env;
    (void)class;
    return (jint)((unsigned)value * 31 + 7);
}
