// -XX:CompileCommand=COMMAND,CLASS::METHOD. Either name may start or end with *, and a class may be
// spelt with dots or slashes. Blanks may stand for the comma, and a descriptor after the name is ignored.
#ifndef CORTADO_COMPILER_COMMANDS_H
#define CORTADO_COMPILER_COMMANDS_H

#include "object/method.h"

typedef enum {
    COMMAND_EXCLUDE,
    COMMAND_COMPILE_ONLY,
    COMMAND_INLINE,
    COMMAND_DONT_INLINE,
    COMMAND_PRINT,
    COMMAND_DUMP,
    COMMAND_COUNT,
} Command;

// Reads lines of commands, which may be NULL. Says so on stderr if one is malformed, and goes on.
void commands_read(const char *lines);
bool commands_match(Command command, const Method *method);
// By `exclude` and `compileonly`.
bool commands_allow_compiling(const Method *method);
// Whether there is any `print` or `dump`.
bool commands_ask_for_listings(void);

#endif
