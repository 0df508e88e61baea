// The user's own folder of caches: -XX:WarmCacheDir, or else "cortado" in $XDG_CACHE_HOME or ~/.cache.
#ifndef CORTADO_CACHE_CACHE_FOLDER_H
#define CORTADO_CACHE_CACHE_FOLDER_H

#include "base/arena.h"

// The path of a file in the folder. Null if there is no folder that can be trusted.
const char *cache_path_to_read(Arena *arena, const char *name);
// Makes the folder if need be. Null if it cannot be written.
const char *cache_path_to_write(Arena *arena, const char *name);
// Brings the folder back within its size, after something has been written.
void cache_trim_folder(void);

#endif
