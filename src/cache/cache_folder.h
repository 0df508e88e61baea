// The user's own folder of caches: -XX:WarmCacheDir, or else "cortado" in $XDG_CACHE_HOME or ~/.cache.
#ifndef CORTADO_CACHE_CACHE_FOLDER_H
#define CORTADO_CACHE_CACHE_FOLDER_H

#include "base/arena.h"

#include <sys/stat.h>

// Whether nobody but this user and root can write the file.
bool cache_is_private(const struct stat *status);
// The path of a file in the folder. Null if there is no folder that can be trusted.
const char *cache_path_to_read(Arena *arena, const char *name);
// Makes the folder if need be, and keeps it within its size. Null if it cannot be written.
const char *cache_path_to_write(Arena *arena, const char *name);

#endif
