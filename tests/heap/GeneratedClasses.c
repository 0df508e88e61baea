#include <jni.h>
#include <malloc.h>

// C lets a function ignore the arguments that follow its last, so this one serves every signature.
static jint answer(JNIEnv *env, jclass class) {
    (void)env;
    (void)class;
    return 42;
}

JNIEXPORT jboolean JNICALL Java_GeneratedClasses_bind(JNIEnv *env, jclass self, jclass class, jstring name,
                                                      jstring descriptor) {
    (void)self;
    JNINativeMethod method = {(char *)(*env)->GetStringUTFChars(env, name, NULL),
                              (char *)(*env)->GetStringUTFChars(env, descriptor, NULL), (void *)answer};
    jboolean is_bound = (*env)->GetStaticMethodID(env, class, method.name, method.signature) != NULL &&
                        (*env)->RegisterNatives(env, class, &method, 1) == JNI_OK;
    (*env)->ReleaseStringUTFChars(env, name, method.name);
    (*env)->ReleaseStringUTFChars(env, descriptor, method.signature);
    return is_bound;
}

JNIEXPORT jlong JNICALL Java_GeneratedClasses_nativeBytes(JNIEnv *env, jclass self) {
    (void)env;
    (void)self;
    struct mallinfo2 usage = mallinfo2();
    return (jlong)(usage.uordblks + usage.hblkhd);
}
