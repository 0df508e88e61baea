// Runs the shell commands of -XX:OnError and -XX:OnOutOfMemoryError.
#ifndef CORTADO_JDK_DIAGNOSTICS_USER_COMMANDS_H
#define CORTADO_JDK_DIAGNOSTICS_USER_COMMANDS_H

// Semicolons and newlines separate the commands, and %p in one is the process's id. Waits for each.
// It allocates nothing, so a crash report may call it.
void user_commands_run(const char *flag_name, const char *commands);

#endif
