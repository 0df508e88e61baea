#include <jni.h>

JNIEXPORT void JNICALL Java_OverwrittenWhileMarking_clearField(JNIEnv *env, jclass self, jobject holder) {
    (void)self;
    jfieldID field = (*env)->GetFieldID(env, (*env)->GetObjectClass(env, holder), "field", "Ljava/lang/Object;");
    (*env)->SetObjectField(env, holder, field, NULL);
}

JNIEXPORT void JNICALL Java_OverwrittenWhileMarking_clearElement(JNIEnv *env, jclass self, jobjectArray array) {
    (void)self;
    (*env)->SetObjectArrayElement(env, array, 0, NULL);
}

static jweak watched;

JNIEXPORT void JNICALL Java_OverwrittenWhileMarking_watch(JNIEnv *env, jclass self, jobject object) {
    (void)self;
    (*env)->DeleteWeakGlobalRef(env, watched);
    watched = (*env)->NewWeakGlobalRef(env, object);
}

JNIEXPORT jobject JNICALL Java_OverwrittenWhileMarking_watched(JNIEnv *env, jclass self) {
    (void)self;
    return (*env)->NewLocalRef(env, watched);
}
