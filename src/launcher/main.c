// bin/java and its siblings. The JDK's libjli reads the command line and loads lib/server/libjvm.so from the home that
// this executable lies in.
#include "launcher/home.h"
#include "launcher/jli.h"
#include "launcher/tools.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Returns the arguments that make the tool what it is. Those for the VM start with -J.
static JliList *built_in_arguments(const Tool *tool) {
    JliList *arguments = JLI_List_new(TOOL_MAX_OPTIONS + 4);
    if (tool->main_class == NULL) {
        return arguments;
    }
    for (int i = 0; i < TOOL_MAX_OPTIONS && tool->options[i] != NULL; i++) {
        JLI_List_add(arguments, (char *)tool->options[i]);
    }
    if (tool->traits & TOOL_ALL_MODULES) {
        JLI_List_add(arguments, "-J--add-modules=ALL-DEFAULT");
    }
    JLI_List_add(arguments, "-J-Xms8m");
    JLI_List_add(arguments, "-m");
    JLI_List_add(arguments, (char *)tool->main_class);
    return arguments;
}

// Returns the command line with JDK_JAVA_OPTIONS and @files expanded.
static JliList *expanded_arguments(const Tool *tool, int argc, char **argv) {
    JLI_InitArgProcessing(tool->main_class != NULL, !(tool->traits & TOOL_ARGUMENT_FILES));
    JliList *arguments = JLI_List_new((size_t)argc + 1);
    JLI_List_add(arguments, argv[0]);
    JLI_AddArgsFromEnvVar(arguments, "JDK_JAVA_OPTIONS");
    for (int i = 1; i < argc; i++) {
        JliList *expansion = JLI_PreprocessArg(argv[i], JNI_TRUE);
        if (expansion == NULL) {
            JLI_List_add(arguments, argv[i]);
            continue;
        }
        for (size_t j = 0; j < expansion->size; j++) {
            JLI_List_add(arguments, expansion->elements[j]);
        }
    }
    return arguments;
}

// Linux doubles a process's table of descriptors from 64 on. Once there is a second thread, it waits several
// milliseconds each time for readers of the old one, and every jar of a class path stays open.
static void grow_descriptor_table(void) {
    enum { LAST_WITHIN_USUAL_LIMIT = 1023 };
    int descriptor = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, LAST_WITHIN_USUAL_LIMIT);
    if (descriptor >= 0) {
        close(descriptor);
    }
}

int main(int argc, char **argv) {
    char executable[PATH_MAX] = {0};
    if (readlink("/proc/self/exe", executable, sizeof executable - 1) < 0) {
        perror("Error: cannot read /proc/self/exe");
        return 1;
    }
    const Tool *tool = tool_find(basename(executable));
    if (tool == NULL) {
        fprintf(stderr, "Error: %s is not named after a tool of the JDK\n", executable);
        return 1;
    }

    home_refresh(executable);
    grow_descriptor_table();
    JliList *built_in = built_in_arguments(tool);
    JliList *arguments = expanded_arguments(tool, argc, argv);
    int count = (int)arguments->size;
    JLI_List_add(arguments, NULL);
    bool is_tool = built_in->size > 0;
    return JLI_Launch(count, arguments->elements, (int)built_in->size,
                      is_tool ? (const char *const *)built_in->elements : NULL, 0, NULL, "17", "0.0", tool->name,
                      "openjdk", is_tool, (tool->traits & TOOL_WILDCARDS) != 0, JNI_FALSE, 0);
}
