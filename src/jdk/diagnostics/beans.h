// The management interface's functions for heap dumps and for DiagnosticCommandMBean.
#ifndef CORTADO_JDK_DIAGNOSTICS_BEANS_H
#define CORTADO_JDK_DIAGNOSTICS_BEANS_H

#include <jni.h>

typedef struct CommandDescription CommandDescription;
typedef struct ArgumentDescription ArgumentDescription;

jint management_dump_heap(JNIEnv *env, jstring path, jboolean only_live);
jobjectArray management_command_names(JNIEnv *env);
void management_describe_commands(JNIEnv *env, jobjectArray names, CommandDescription *descriptions);
void management_describe_arguments(JNIEnv *env, jstring name, ArgumentDescription *description);
jstring management_run_command(JNIEnv *env, jstring line);
void management_enable_command_notices(JNIEnv *env, jboolean is_enabled);

#endif
