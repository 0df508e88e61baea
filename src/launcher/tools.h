// The programs in bin/. All are copies of one executable, which tells them apart by its file name.
#ifndef CORTADO_LAUNCHER_TOOLS_H
#define CORTADO_LAUNCHER_TOOLS_H

enum {
    TOOL_ARGUMENT_FILES = 1 << 0, // The launcher expands @file; other tools do that themselves, or not at all.
    TOOL_WILDCARDS = 1 << 1,      // The launcher expands * in the tool's class path option.
    TOOL_ALL_MODULES = 1 << 2,    // The tool loads the user's plug-ins, which may need any module.
    TOOL_MAX_OPTIONS = 3,
};

typedef struct {
    const char *name;
    const char *main_class; // As module/class. NULL for java itself.
    unsigned traits;
    const char *options[TOOL_MAX_OPTIONS];
} Tool;

// Returns NULL if the JDK has no such program.
const Tool *tool_find(const char *name);

#endif
