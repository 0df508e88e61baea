// A list of folders and jar files in which the boot loader looks for classes.
#ifndef CORTADO_JDK_BOOT_SEARCH_PATH_H
#define CORTADO_JDK_BOOT_SEARCH_PATH_H

#include "runtime/jdk_hooks.h"

typedef struct SearchPath SearchPath;

// `paths` are separated by colons. One that cannot be read is left out. Null if none is left.
SearchPath *search_path_open(const char *paths);
// Adds `more` to the end of `*path`, while other threads may be reading it. One caller at a time.
void search_path_append(_Atomic(SearchPath *) *path, SearchPath *more);
// `file` is like "java/lang/Object.class". The source found lives for ever. Reaches no safepoint.
MUST_CHECK bool search_path_read(const SearchPath *path, Arena *arena, const char *file, ClassBytes *found);

#endif
