#include <jni.h>
#include <stddef.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)

static jint answer(JNIEnv *env, jclass type) {
    return 42;
}

static jint other_answer(JNIEnv *env, jclass type) {
    return 43;
}

JNIEXPORT jint JNICALL Java_Misuse_rebound(JNIEnv *env, jclass type) {
    return 1;
}

JNIEXPORT void JNICALL Java_Misuse_rebind(JNIEnv *env, jclass type, jint choice) {
    JNINativeMethod method = {"rebound", "()I", choice == 1 ? answer : other_answer};
    if (choice == 0) {
        JNI(UnregisterNatives, type);
    } else {
        JNI(RegisterNatives, type, &method, 1);
    }
}

JNIEXPORT void JNICALL Java_Misuse_register(JNIEnv *env, jclass type, jstring name) {
    const char *text = JNI(GetStringUTFChars, name, NULL);
    JNINativeMethod method = {(char *)text, "()I", answer};
    JNI(RegisterNatives, type, &method, 1);
    JNI(ReleaseStringUTFChars, name, text);
}

JNIEXPORT jobject JNICALL Java_Misuse_member(JNIEnv *env, jclass type, jclass owner, jstring name, jstring descriptor,
                                             jboolean is_static) {
    const char *name_text = JNI(GetStringUTFChars, name, NULL);
    const char *descriptor_text = JNI(GetStringUTFChars, descriptor, NULL);
    jobject member = NULL;
    if (descriptor_text[0] == '(') {
        jmethodID id =
            (is_static ? (*env)->GetStaticMethodID : (*env)->GetMethodID)(env, owner, name_text, descriptor_text);
        member = id == NULL ? NULL : JNI(ToReflectedMethod, owner, id, is_static);
    } else {
        jfieldID id =
            (is_static ? (*env)->GetStaticFieldID : (*env)->GetFieldID)(env, owner, name_text, descriptor_text);
        member = id == NULL ? NULL : JNI(ToReflectedField, owner, id, is_static);
    }
    JNI(ReleaseStringUTFChars, name, name_text);
    JNI(ReleaseStringUTFChars, descriptor, descriptor_text);
    return member;
}

JNIEXPORT jclass JNICALL Java_Misuse_find(JNIEnv *env, jclass type, jstring name) {
    const char *text = name == NULL ? NULL : JNI(GetStringUTFChars, name, NULL);
    jclass found = JNI(FindClass, text);
    JNI(ReleaseStringUTFChars, name, text);
    return found;
}

JNIEXPORT jobject JNICALL Java_Misuse_allocate(JNIEnv *env, jclass type, jclass wanted) {
    return JNI(AllocObject, wanted);
}

JNIEXPORT jobject JNICALL Java_Misuse_store(JNIEnv *env, jclass type, jobjectArray array, jint index, jobject value) {
    JNI(SetObjectArrayElement, array, index, value);
    return value;
}

JNIEXPORT jintArray JNICALL Java_Misuse_region(JNIEnv *env, jclass type, jint length, jint start, jint count) {
    jint values[] = {1, 2, 3, 4};
    jintArray array = JNI(NewIntArray, length);
    if (array != NULL) {
        JNI(SetIntArrayRegion, array, start, count, values);
    }
    return array;
}

JNIEXPORT void JNICALL Java_Misuse_release(JNIEnv *env, jclass type, jintArray array) {
    jint *elements = JNI(GetIntArrayElements, array, NULL);
    elements[0] = 1;
    JNI(ReleaseIntArrayElements, array, elements, JNI_COMMIT);
    elements[1] = 2;
    JNI(ReleaseIntArrayElements, array, elements, JNI_ABORT);
}

JNIEXPORT jobject JNICALL Java_Misuse_describe(JNIEnv *env, jclass type, jobject receiver) {
    jmethodID method = JNI(GetMethodID, JNI(FindClass, "java/lang/Object"), "toString", "()Ljava/lang/String;");
    return JNI(CallObjectMethod, receiver, method);
}

JNIEXPORT void JNICALL Java_Misuse_callWhilePending(JNIEnv *env, jclass type) {
    JNI(ThrowNew, JNI(FindClass, "java/lang/IllegalStateException"), "still pending");
    JNI(CallStaticVoidMethod, type, JNI(GetStaticMethodID, type, "say", "(Ljava/lang/String;)V"),
        JNI(NewStringUTF, "called"));
}

JNIEXPORT jobject JNICALL Java_Misuse_leaveFrames(JNIEnv *env, jclass type, jobject argument) {
    jobject copy = JNI(NewLocalRef, argument);
    JNI(DeleteLocalRef, type);
    JNI(DeleteLocalRef, argument);
    JNI(PushLocalFrame, 1);
    JNI(PushLocalFrame, 1);
    return JNI(PopLocalFrame, copy);
}

// Keeps a sliding window of references, and returns the number of the slots that they ever took, in thousands.
JNIEXPORT jint JNICALL Java_Misuse_slide(JNIEnv *env, jclass type, jobject object, jint rounds) {
    enum { WINDOW = 700, BUCKETS = 1 << 20 };
    static char seen[BUCKETS];
    jobject window[WINDOW] = {0};
    jint slots = 0;
    for (jint i = 0; i < rounds; i++) {
        jobject next = JNI(NewLocalRef, object);
        if (window[i % WINDOW] != NULL && !JNI(IsSameObject, window[i % WINDOW], object)) {
            return -1;
        }
        JNI(DeleteLocalRef, window[i % WINDOW]);
        window[i % WINDOW] = next;
        char *bucket = &seen[(size_t)next / 4 % BUCKETS];
        slots += !*bucket;
        *bucket = 1;
    }
    return slots / 1000;
}
