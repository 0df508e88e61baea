// What the options ask for besides flags. It is filled before the VM starts and never changes afterwards.
#ifndef CORTADO_JDK_OPTIONS_OPTIONS_H
#define CORTADO_JDK_OPTIONS_OPTIONS_H

#include "base/text.h"
#include "base/vector.h"

#include <jni.h>

typedef VECTOR(const char *) StringList;

// One -ea or -da with an argument.
typedef struct AssertionRule {
    const char *name; // With dots; empty for the unnamed package.
    bool is_package;
    bool is_enabled;
} AssertionRule;

typedef struct ModulePatch {
    const char *module;
    const char *path;
} ModulePatch;

typedef struct AgentOption {
    const char *library;
    const char *options; // May be null.
    bool is_path;
} AgentOption;

typedef struct Options {
    Arena arena;
    StringList arguments;                  // As RuntimeMXBean.getInputArguments reports them.
    VECTOR(AssertionRule) assertion_rules; // In the order given.
    bool ignores_unrecognized;
    bool user_assertions;
    bool system_assertions;
    VECTOR(ModulePatch) patches;
    VECTOR(AgentOption) agents;
    const char *boot_path_append;   // Null if there is none.
    const char *gc_log_path;        // Of -Xloggc, or null.
    void (*exit_hook)(jint status); // An embedding program's, or null.
} Options;

extern Options options;

// Reads JAVA_TOOL_OPTIONS, the arguments and _JAVA_OPTIONS. Returns a JNI status, having explained a failure.
jint options_read(const JavaVMInitArgs *arguments);

// For -Xbootclasspath/a, and for an agent that is loading. Keeps `path`.
void options_append_boot_path(const char *path);

// Appends the arguments with spaces between.
void options_append_arguments(Text *out);

// Both print a line on stderr. An error returns false.
bool options_error(const char *format, ...) PRINTF_LIKE(1);
void options_warning(const char *format, ...) PRINTF_LIKE(1);

#endif
