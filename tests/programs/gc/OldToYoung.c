#include <jni.h>

JNIEXPORT void JNICALL Java_OldToYoung_setField(JNIEnv *env, jclass type, jobject holder, jobject value) {
    jfieldID field = (*env)->GetFieldID(env, (*env)->GetObjectClass(env, holder), "field", "Ljava/lang/Object;");
    (*env)->SetObjectField(env, holder, field, value);
}

JNIEXPORT void JNICALL Java_OldToYoung_setElement(JNIEnv *env, jclass type, jobjectArray array, jint index,
                                                  jobject value) {
    (*env)->SetObjectArrayElement(env, array, index, value);
}
