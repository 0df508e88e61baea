// The agent and the native methods of Traced.
#include <jvmti.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static jvmtiEnv *agent;
static atomic_int collections;
static jmethodID remembered;

static void print_if_traced(jmethodID method, const char *event) {
    char *name = NULL;
    (*agent)->GetMethodName(agent, method, &name, NULL, NULL);
    if (strncmp(name, "traced", strlen("traced")) == 0) {
        printf("%s %s\n", event, name);
    }
    (*agent)->Deallocate(agent, (unsigned char *)name);
}

static void on_entry(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method) {
    print_if_traced(method, "entering");
}

static void on_breakpoint(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method, jlocation location) {
    print_if_traced(method, "breakpoint in");
}

static void on_collection(jvmtiEnv *env) {
    collections++;
}

JNIEXPORT jint Agent_OnLoad(JavaVM *vm, char *scenario, void *reserved) {
    static const jvmtiEventCallbacks callbacks = {
        .MethodEntry = on_entry, .Breakpoint = on_breakpoint, .GarbageCollectionFinish = on_collection};
    setvbuf(stdout, NULL, _IOLBF, 0);
    (*vm)->GetEnv(vm, (void **)&agent, JVMTI_VERSION_1_2);
    (*agent)->AddCapabilities(agent, &(jvmtiCapabilities){.can_generate_method_entry_events = 1,
                                                          .can_generate_breakpoint_events = 1,
                                                          .can_generate_garbage_collection_events = 1,
                                                          .can_access_local_variables = 1,
                                                          .can_tag_objects = 1,
                                                          .can_suspend = 1});
    (*agent)->SetEventCallbacks(agent, &callbacks, sizeof callbacks);
    (*agent)->SetEventNotificationMode(agent, JVMTI_ENABLE, JVMTI_EVENT_BREAKPOINT, NULL);
    if (strcmp(scenario, "early") == 0) {
        (*agent)->SetEventNotificationMode(agent, JVMTI_ENABLE, JVMTI_EVENT_METHOD_ENTRY, NULL);
        (*agent)->SetEventNotificationMode(agent, JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, NULL);
    }
    return JNI_OK;
}

JNIEXPORT jboolean Java_Traced_hasSeenCollection(JNIEnv *jni, jclass self) {
    return collections > 0;
}

JNIEXPORT jint Java_Traced_dispose(JNIEnv *jni, jclass self) {
    return (*agent)->DisposeEnvironment(agent);
}

JNIEXPORT jint Java_Traced_setBreakpoint(JNIEnv *jni, jclass self, jobject method) {
    remembered = (*jni)->FromReflectedMethod(jni, method);
    return (*agent)->SetBreakpoint(agent, remembered, 0);
}

JNIEXPORT jint Java_Traced_clearBreakpoint(JNIEnv *jni, jclass self) {
    return (*agent)->ClearBreakpoint(agent, remembered, 0);
}

JNIEXPORT jint Java_Traced_askForName(JNIEnv *jni, jclass self) {
    return (*agent)->GetMethodName(agent, remembered, NULL, NULL, NULL);
}

JNIEXPORT jint Java_Traced_askForTrace(JNIEnv *jni, jclass self, jint depth, jint limit) {
    jvmtiFrameInfo frames[2];
    jint count = 0;
    jvmtiError error = (*agent)->GetStackTrace(agent, NULL, depth, limit, frames, &count);
    return error == JVMTI_ERROR_NONE ? count : -(jint)error;
}

JNIEXPORT jint Java_Traced_setFirstLocal(JNIEnv *jni, jclass self, jthread thread, jint depth, jint value) {
    return (*agent)->SetLocalInt(agent, thread, depth, 0, value);
}

JNIEXPORT jint Java_Traced_suspendAndResume(JNIEnv *jni, jclass self, jthread thread) {
    jvmtiError error = (*agent)->SuspendThread(agent, thread);
    usleep(100);
    return error != JVMTI_ERROR_NONE ? error : (*agent)->ResumeThread(agent, thread);
}

static jint on_object(jlong class_tag, jlong size, jlong *tag, jint length, void *monitor) {
    (*agent)->RawMonitorEnter(agent, monitor);
    return (*agent)->RawMonitorExit(agent, monitor);
}

JNIEXPORT jint Java_Traced_walkHeap(JNIEnv *jni, jclass self) {
    jrawMonitorID monitor = NULL;
    (*agent)->CreateRawMonitor(agent, "walk", &monitor);
    jvmtiError error = (*agent)->IterateThroughHeap(
        agent, 0, NULL, &(jvmtiHeapCallbacks){.heap_iteration_callback = on_object}, monitor);
    (*agent)->DestroyRawMonitor(agent, monitor);
    return error;
}
