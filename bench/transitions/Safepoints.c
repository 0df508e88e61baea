/* Native half of Safepoints.java: keeps threads in native code until they are let go. */
#include <errno.h>
#include <jni.h>
#include <semaphore.h>

static sem_t gate;

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
    return sem_init(&gate, 0, 0) == 0 ? JNI_VERSION_1_8 : JNI_ERR;
}

JNIEXPORT void JNICALL Java_Safepoints_block(JNIEnv *env, jclass cls) {
    while (sem_wait(&gate) != 0 && errno == EINTR) {
    }
}

JNIEXPORT void JNICALL Java_Safepoints_unblock(JNIEnv *env, jclass cls, jint threads) {
    while (threads-- > 0) {
        sem_post(&gate);
    }
}

JNIEXPORT jint JNICALL Java_Safepoints_identity(JNIEnv *env, jclass cls, jint value) {
    return value;
}
