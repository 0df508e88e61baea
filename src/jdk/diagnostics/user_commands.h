// Runs the shell commands of -XX:OnError and -XX:OnOutOfMemoryError.
#ifndef CORTADO_JDK_DIAGNOSTICS_USER_COMMANDS_H
#define CORTADO_JDK_DIAGNOSTICS_USER_COMMANDS_H

#include "base/common.h"

enum { MAX_EXPANDED_SIZE = 4096 };

// Copies a command or a path with %p replaced by the process's id, and %% by %. False if it is too long.
MUST_CHECK bool user_pattern_expand(const char *pattern, const char *end, char command[MAX_EXPANDED_SIZE]);
// Semicolons and newlines separate the commands, which are such patterns. Waits for each.
// It allocates nothing, so a crash report may call it.
void user_commands_run(const char *flag_name, const char *commands);

#endif
