/* Native half of JniCalls.java. */
#include <jni.h>

static jfieldID field;
static jmethodID step;

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) != JNI_OK) {
        return JNI_ERR;
    }
    jclass cls = (*env)->FindClass(env, "JniCalls");
    if (!cls || !(field = (*env)->GetFieldID(env, cls, "field", "I"))) {
        return JNI_ERR;
    }
    step = (*env)->GetStaticMethodID(env, cls, "step", "(JI)J");
    return step ? JNI_VERSION_1_8 : JNI_ERR;
}

JNIEXPORT void JNICALL Java_JniCalls_empty(JNIEnv *env, jclass cls) {
}

JNIEXPORT jlong JNICALL Java_JniCalls_primitives(JNIEnv *env, jclass cls, jint a, jlong b, jdouble c, jfloat d) {
    return b + a + (jlong)(c * d);
}

JNIEXPORT jint JNICALL Java_JniCalls_readField(JNIEnv *env, jclass cls, jobject object) {
    return (*env)->GetIntField(env, object, field);
}

JNIEXPORT jint JNICALL Java_JniCalls_sumCritical(JNIEnv *env, jclass cls, jintArray array, jint from, jint count) {
    jint *data = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    if (!data) {
        return 0;
    }
    jint sum = 0;
    for (jint i = 0; i < count; i++) {
        sum += data[from + i];
    }
    (*env)->ReleasePrimitiveArrayCritical(env, array, data, JNI_ABORT);
    return sum;
}

JNIEXPORT jlong JNICALL Java_JniCalls_callBack(JNIEnv *env, jclass cls, jint times) {
    jlong value = 1;
    for (jint i = 0; i < times; i++) {
        value = (*env)->CallStaticLongMethod(env, cls, step, value, i);
        if ((*env)->ExceptionCheck(env)) {
            break;
        }
    }
    return value;
}
