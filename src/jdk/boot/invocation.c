// The invocation API: how a launcher, or any C program, creates the VM and joins threads to it.
#include "base/flags.h"
#include "jdk/agents/agents.h"
#include "jdk/boot/boot.h"
#include "jdk/boot/shutdown.h"
#include "jdk/entry.h"
#include "jdk/java_thread.h"
#include "jdk/jni/functions.h"

// A process can have one VM, once.
typedef enum VmState { VM_ABSENT, VM_STARTING, VM_RUNNING, VM_DESTROYED } VmState;

// The start of JDK 1.1's arguments, in which the launcher asks for the default stack size.
typedef struct FirstInitArguments {
    jint version;
    char **properties;
    jint check_source;
    jint native_stack_size;
    jint java_stack_size;
} FirstInitArguments;

static _Atomic VmState vm_state;

static jint attach(void **env, const JavaVMAttachArgs *arguments, bool is_daemon) {
    if (vm_state != VM_RUNNING) {
        return JNI_ERR;
    }
    Thread *self = thread_current();
    if (self == NULL) {
        bool is_described = arguments != NULL && JVM_IsSupportedJNIVersion(arguments->version);
        jobject group = is_described ? arguments->group : NULL;
        self = java_thread_attach(is_described ? arguments->name : NULL,
                                  (Ref *)((uintptr_t)group & ~(uintptr_t)JNI_WEAK_TAG), is_daemon);
        if (self == NULL) {
            return JNI_ERR;
        }
        thread_enter_native(self);
    }
    *env = thread_env(self);
    return JNI_OK;
}

static jint attach_current_thread(JavaVM *vm UNUSED, void **env, void *arguments) {
    return attach(env, arguments, false);
}

static jint attach_current_thread_as_daemon(JavaVM *vm UNUSED, void **env, void *arguments) {
    return attach(env, arguments, true);
}

// Makes the thread active, unless Java code is among its callers.
static bool enter_from_top(Thread *self) {
    if (self->last_frame.fp != NULL) {
        return false;
    }
    thread_leave_native(self);
    return true;
}

static jint detach_current_thread(JavaVM *vm UNUSED) {
    Thread *self = thread_current();
    if (self == NULL || vm_state == VM_DESTROYED) {
        return JNI_OK;
    }
    if (!enter_from_top(self)) {
        return JNI_ERR;
    }
    java_thread_detach(self);
    return JNI_OK;
}

static jint destroy_java_vm(JavaVM *vm UNUSED) {
    void *env;
    JavaVMAttachArgs arguments = {.version = JNI_VERSION_10, .name = "DestroyJavaVM"};
    if (attach(&env, &arguments, false) != JNI_OK || !enter_from_top(thread_of_env(env))) {
        return JNI_ERR;
    }
    shutdown_vm(thread_of_env(env));
    vm_state = VM_DESTROYED;
    return JNI_OK;
}

static jint get_env(JavaVM *vm UNUSED, void **env, jint version) {
    Thread *self = thread_current();
    *env = NULL;
    if (jvmti_is_asked_for(version)) {
        return jvmti_create_environment(env, version);
    }
    if (self == NULL) {
        return JNI_EDETACHED;
    }
    if (!JVM_IsSupportedJNIVersion(version)) {
        return JNI_EVERSION;
    }
    *env = thread_env(self);
    return JNI_OK;
}

static const struct JNIInvokeInterface_ invocation_functions = {
    .DestroyJavaVM = destroy_java_vm,
    .AttachCurrentThread = attach_current_thread,
    .DetachCurrentThread = detach_current_thread,
    .GetEnv = get_env,
    .AttachCurrentThreadAsDaemon = attach_current_thread_as_daemon,
};

static JavaVM java_vm = &invocation_functions;

JNIEXPORT jint JNI_GetDefaultJavaVMInitArgs(void *arguments) {
    FirstInitArguments *first = arguments;
    if (first->version == JNI_VERSION_1_1) {
        first->version = JNI_VERSION_1_2;
        first->java_stack_size = (jint)(flags.thread_stack_kib * KIB);
        return JNI_ERR;
    }
    return JVM_IsSupportedJNIVersion(first->version) ? JNI_OK : JNI_ERR;
}

JNIEXPORT jint JNI_CreateJavaVM(JavaVM **vm, void **env, void *arguments) {
    const JavaVMInitArgs *settings = arguments;
    *vm = NULL;
    *env = NULL;
    if (settings->version == JNI_VERSION_1_1 || !JVM_IsSupportedJNIVersion(settings->version)) {
        return JNI_EVERSION;
    }
    VmState state = VM_ABSENT;
    if (!atomic_compare_exchange_strong(&vm_state, &state, VM_STARTING)) {
        return state == VM_DESTROYED ? JNI_ERR : JNI_EEXIST;
    }
    jint status = boot_vm(&java_vm, settings);
    if (status != JNI_OK) {
        vm_state = VM_ABSENT;
        return status;
    }
    Thread *self = thread_current();
    thread_enter_native(self);
    vm_state = VM_RUNNING;
    *vm = &java_vm;
    *env = thread_env(self);
    return JNI_OK;
}

JNIEXPORT jint JNI_GetCreatedJavaVMs(JavaVM **vms, jsize capacity, jsize *count) {
    bool exists = vm_state == VM_RUNNING;
    if (exists && capacity > 0) {
        vms[0] = &java_vm;
    }
    if (count != NULL) {
        *count = exists;
    }
    return JNI_OK;
}
