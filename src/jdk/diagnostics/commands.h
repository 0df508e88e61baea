// The diagnostic commands that jcmd sends.
#ifndef CORTADO_JDK_DIAGNOSTICS_COMMANDS_H
#define CORTADO_JDK_DIAGNOSTICS_COMMANDS_H

#include "base/text.h"
#include "thread/thread.h"

typedef struct CommandArguments {
    const char **words; // Those after the command's name.
    uint32_t count;
} CommandArguments;

// Appends the answer to `out`. False means an exception is pending.
typedef bool CommandFunction(Thread *self, CommandArguments arguments, Text *out);

typedef struct Command {
    const char *name;
    const char *usage;
    const char *description;
    CommandFunction *run;
    uint32_t max_words; // Besides the options that start with a hyphen.
} Command;

extern const Command commands[];
extern const size_t command_count;

// Null means an exception is pending.
const Command *command_find(Thread *self, const char *name);
// Runs the command with that name.
MUST_CHECK bool command_run(Thread *self, const char *name, CommandArguments arguments, Text *out);
// Runs each line of `script`: a name, then words with blanks between, which quotes protect.
MUST_CHECK bool command_run_script(Thread *self, const char *script, Text *out);
// False if the flag cannot be given that value. `out` then says why.
bool command_set_flag(const char *name, const char *value, Text *out);
// Calls a method of jdk.internal.vm.VMSupport that returns a byte[], and appends that.
MUST_CHECK bool command_append_properties(Thread *self, const char *method, Text *out);

#endif
