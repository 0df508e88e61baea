// Creates a VM, uses it, and destroys it, printing what each step of the invocation API answers.
#include <jni.h>
#include <stdio.h>

static jint create(JavaVM **vm, JNIEnv **env, char *option) {
    JavaVMOption options[] = {{.optionString = "-Danswer=42"}, {.optionString = option}};
    JavaVMInitArgs arguments = {.version = JNI_VERSION_10, .nOptions = 2, .options = options};
    return JNI_CreateJavaVM(vm, (void **)env, &arguments);
}

static jsize count_vms(void) {
    JavaVM *found;
    jsize count = -1;
    JNI_GetCreatedJavaVMs(&found, 1, &count);
    return count;
}

static void print_answer(JNIEnv *env) {
    jclass integer = (*env)->FindClass(env, "java/lang/Integer");
    jmethodID lookup = (*env)->GetStaticMethodID(env, integer, "getInteger", "(Ljava/lang/String;)Ljava/lang/Integer;");
    jobject answer = (*env)->CallStaticObjectMethod(env, integer, lookup, (*env)->NewStringUTF(env, "answer"));
    printf("answer %d\n", (*env)->CallIntMethod(env, answer, (*env)->GetMethodID(env, integer, "intValue", "()I")));
}

int main(void) {
    JavaVM *vm;
    JNIEnv *env;
    printf("before %d\n", count_vms());
    printf("wrong option %d\n", create(&vm, &env, "-Xnothing"));
    printf("created %d\n", create(&vm, &env, "-Xmx32m"));
    printf("running %d\n", count_vms());
    print_answer(env);
    printf("second %d\n", create(&(JavaVM *){NULL}, &(JNIEnv *){NULL}, "-Xmx32m"));
    printf("unknown version %d\n", (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10 + 1));
    printf("detached %d\n", (*vm)->DetachCurrentThread(vm));
    printf("outside %d\n", (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10));
    printf("attached %d\n", (*vm)->AttachCurrentThread(vm, (void **)&env, NULL));
    print_answer(env);
    printf("destroyed %d\n", (*vm)->DestroyJavaVM(vm));
    printf("after %d\n", count_vms());
    return 0;
}
