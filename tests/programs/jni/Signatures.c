#include <jni.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

JNIEXPORT jstring JNICALL Java_Signatures_mixed(JNIEnv *env, jclass type, jbyte a, jdouble b, jchar c, jfloat d,
                                                jshort e, jlong f, jboolean g, jobject h, jfloat i, jint j, jdouble k,
                                                jdouble l, jfloat m, jdouble n, jfloat o, jdouble p, jfloat q,
                                                jobject r, jbyte s, jlong t, jchar u, jshort v) {
    char text[300];
    snprintf(text, sizeof text, "%d %g %d %g %d %ld %d %d %g %d %g %g %g %g %g %g %g %d %d %ld %d %d", a, b, c, d, e, f,
             g, h == NULL, i, j, k, l, m, n, o, p, q, (*env)->GetStringLength(env, r), s, t, u, v);
    return (*env)->NewStringUTF(env, text);
}

static jdouble call_with_list(JNIEnv *env, jobject self, jmethodID method, ...) {
    va_list list;
    va_start(list, method);
    jdouble result = (*env)->CallDoubleMethodV(env, self, method, list);
    va_end(list);
    return result;
}

JNIEXPORT jdouble JNICALL Java_Signatures_callBack(JNIEnv *env, jobject self, jint style, jlong seed) {
    jmethodID method =
        (*env)->GetMethodID(env, (*env)->GetObjectClass(env, self), "target", "(BFCDSJZLjava/lang/Object;FFDDFDFI)D");
    jvalue values[] = {{.b = -1}, {.f = 2},    {.c = 0xfffe}, {.d = 4},  {.s = -5}, {.j = seed << 33},
                       {.z = 1},  {.l = self}, {.f = 9},      {.f = 10}, {.d = 11}, {.d = 12},
                       {.f = 13}, {.d = 14},   {.f = 15},     {.i = -16}};
#define ARGUMENTS -1, 2.0, 0xfffe, 4.0, -5, seed << 33, 1, self, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0, -16
    if (style == 0) {
        return (*env)->CallDoubleMethod(env, self, method, ARGUMENTS);
    }
    if (style == 1) {
        return call_with_list(env, self, method, ARGUMENTS);
    }
    return (*env)->CallDoubleMethodA(env, self, method, values);
}

/* The C ABI leaves the upper bits of a narrow result undefined, so the VM has to extend it. */
JNIEXPORT jbyte JNICALL Java_Signatures_toByte(JNIEnv *env, jclass type, jint value) {
    return (jbyte)value;
}
JNIEXPORT jchar JNICALL Java_Signatures_toChar(JNIEnv *env, jclass type, jint value) {
    return (jchar)value;
}
JNIEXPORT jshort JNICALL Java_Signatures_toShort(JNIEnv *env, jclass type, jint value) {
    return (jshort)value;
}
JNIEXPORT jboolean JNICALL Java_Signatures_toBoolean(JNIEnv *env, jclass type, jint value) {
    return (jboolean)value;
}
JNIEXPORT jfloat JNICALL Java_Signatures_half(JNIEnv *env, jclass type, jfloat value) {
    return value / 2;
}

JNIEXPORT jint JNICALL Java_Signatures_overloaded___3I(JNIEnv *env, jclass type, jintArray values) {
    return (*env)->GetArrayLength(env, values);
}
JNIEXPORT jint JNICALL Java_Signatures_overloaded__Ljava_lang_String_2J(JNIEnv *env, jclass type, jstring text,
                                                                        jlong value) {
    return (*env)->GetStringLength(env, text) + value;
}
JNIEXPORT jint JNICALL Java_Signatures_under_1score_000e9(JNIEnv *env, jclass type) {
    return 233;
}

/* An odd number of stack arguments must still leave the stack aligned to 16 bytes. */
JNIEXPORT jboolean JNICALL Java_Signatures_isAligned(JNIEnv *env, jclass type, jint a, jint b, jint c, jint d, jint e) {
    return (uintptr_t)__builtin_frame_address(0) % 16 == 0;
}
