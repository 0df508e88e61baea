// The entry points of the JDK's libjli.so, for which the JDK ships no header.
#ifndef CORTADO_LAUNCHER_JLI_H
#define CORTADO_LAUNCHER_JLI_H

#include <jni.h>
#include <stddef.h>

typedef struct {
    char **elements;
    size_t size;
    size_t capacity;
} JliList;

JliList *JLI_List_new(size_t capacity);
void JLI_List_add(JliList *list, char *element);

void JLI_InitArgProcessing(jboolean is_tool, jboolean disable_argument_files);
jboolean JLI_AddArgsFromEnvVar(JliList *arguments, const char *variable);
// Returns what the argument expands to, or NULL if it stands for itself.
JliList *JLI_PreprocessArg(const char *argument, jboolean expand_source_option);

int JLI_Launch(int argc, char **argv, int tool_argc, const char *const *tool_argv, int class_path_count,
               const char **class_path, const char *full_version, const char *dot_version, const char *program_name,
               const char *launcher_name, jboolean is_tool, jboolean expand_wildcards, jboolean windowed,
               jint ergonomics);

#endif
