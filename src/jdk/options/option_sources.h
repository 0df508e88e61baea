// Gathers options from the environment, the arguments and option files, in the order in which they apply.
#ifndef CORTADO_JDK_OPTIONS_OPTION_SOURCES_H
#define CORTADO_JDK_OPTIONS_OPTION_SOURCES_H

#include "jdk/options/options.h"
#include "jdk/options/vm_flags.h"

typedef struct Option {
    const char *text;
    void *extra; // Of the hooks that an embedding program passes.
    FlagOrigin origin;
} Option;

typedef VECTOR(Option) OptionList;

// The texts are copies in `arena`. On failure, says why on stderr.
MUST_CHECK bool option_sources_gather(Arena *arena, const JavaVMInitArgs *arguments, OptionList *list);

// Blanks separate words except inside quotes, and a comment runs from # to the end of its line.
// False if a quote is not closed.
MUST_CHECK bool words_split(Arena *arena, const char *text, bool has_comments, StringList *words);
// What follows `prefix` in `text`, or null if it starts otherwise.
const char *option_after(const char *text, const char *prefix);

#endif
