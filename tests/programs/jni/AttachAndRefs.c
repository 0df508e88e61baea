#include <jni.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define EXPECT(condition) \
    do {                  \
        if (!(condition)) \
            errors++;     \
    } while (0)

enum { THREADS = 4, ROUNDS = 25 };
static JavaVM *vm;
static jclass owner;
static jobject shared_lock, strong;
static jweak weak;
static atomic_int errors;

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *loaded_by, void *reserved) {
    JNIEnv *env;
    vm = loaded_by;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10);
    owner = JNI(NewGlobalRef, JNI(FindClass, "AttachAndRefs"));
    return JNI_VERSION_10;
}

static void *attach_repeatedly(void *argument) {
    int id = (intptr_t)argument;
    char name[16];
    snprintf(name, sizeof name, "native-%d", id);
    JavaVMAttachArgs options = {JNI_VERSION_1_8, name, NULL};
    for (int round = 1; round <= ROUNDS; round++) {
        JNIEnv *env, *again;
        EXPECT((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) == JNI_EDETACHED);
        EXPECT((id % 2 ? (*vm)->AttachCurrentThreadAsDaemon : (*vm)->AttachCurrentThread)(vm, (void **)&env,
                                                                                          &options) == JNI_OK);
        EXPECT((*vm)->AttachCurrentThread(vm, (void **)&again, NULL) == JNI_OK && again == env);
        jclass found = JNI(FindClass, "AttachAndRefs"); /* without Java frames, through the system class loader */
        JNI(CallStaticVoidMethod, found, JNI(GetStaticMethodID, found, "fromNative", "(I)V"), round);
        EXPECT(!JNI(ExceptionCheck) && JNI(IsSameObject, found, owner));
        EXPECT(JNI(MonitorEnter, shared_lock) == JNI_OK);
        EXPECT((*vm)->DetachCurrentThread(vm) == JNI_OK);
    }
    return NULL;
}

JNIEXPORT jint JNICALL Java_AttachAndRefs_runThreads(JNIEnv *env, jclass type, jobject lock) {
    pthread_t threads[THREADS];
    JavaVM *current;
    EXPECT(JNI(GetJavaVM, &current) == JNI_OK && current == vm);
    shared_lock = JNI(NewGlobalRef, lock);
    EXPECT(JNI(GetObjectRefType, shared_lock) == JNIGlobalRefType && JNI(GetObjectRefType, lock) == JNILocalRefType);
    EXPECT(JNI(GetObjectRefType, JNI(NewWeakGlobalRef, lock)) == JNIWeakGlobalRefType);
    for (intptr_t i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, attach_repeatedly, (void *)i);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    return errors;
}

/* Keeps thousands of small locals alive while several heaps' worth of large ones are deleted or popped. */
JNIEXPORT jlong JNICALL Java_AttachAndRefs_manyLocals(JNIEnv *env, jclass type, jint count) {
    jmethodID make = JNI(GetStaticMethodID, type, "make", "(II)[I");
    jobject *locals = calloc(count, sizeof *locals);
    jlong sum = 0;
    JNI(EnsureLocalCapacity, count + 10);
    for (int i = 0; i < count; i++) {
        JNI(DeleteLocalRef, JNI(NewByteArray, 20000));
        JNI(PushLocalFrame, 4);
        JNI(NewByteArray, 20000);
        locals[i] = JNI(PopLocalFrame, JNI(CallStaticObjectMethod, type, make, i, 2));
    }
    for (int i = 0; i < count; i++) {
        jint value;
        JNI(GetIntArrayRegion, locals[i], 0, 1, &value);
        sum += (jlong)value * i;
    }
    free(locals);
    return sum;
}

JNIEXPORT void JNICALL Java_AttachAndRefs_hold(JNIEnv *env, jclass type, jobject strongly, jobject weakly) {
    strong = JNI(NewGlobalRef, strongly);
    weak = JNI(NewWeakGlobalRef, weakly);
}

JNIEXPORT jobject JNICALL Java_AttachAndRefs_held(JNIEnv *env, jclass type, jboolean weakly) {
    return weakly ? JNI(NewLocalRef, weak) : strong;
}

JNIEXPORT void JNICALL Java_AttachAndRefs_dropStrong(JNIEnv *env, jclass type) {
    JNI(DeleteGlobalRef, strong);
    strong = NULL;
}
