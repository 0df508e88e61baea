// Finds the files of the boot image: the classes, the code, and a boot layer for each choice of modules.
// They lie beside libjvm.so or, where those are missing or stale, in the user's cache.
#ifndef CORTADO_JDK_BOOT_BOOT_IMAGE_H
#define CORTADO_JDK_BOOT_BOOT_IMAGE_H

#include "base/arena.h"
#include "cache/cache_file.h"

#define BOOT_IMAGE_CLASSES "classes"

// After the address space is reserved and before any metadata is allocated.
void boot_image_open_classes(void);
// Once there is a compiler: starts the caches of compiled code.
void boot_image_open_code(void);

// Whether options leave the JDK's classes as they are in its own image.
bool boot_image_is_usable(void);
// Differs for each build of the VM and each lib/modules.
uint64_t boot_image_key(void);
MUST_CHECK bool boot_image_open_part(const char *name, CacheFile *file);
// Null if there is nowhere to write it. `is_installed` says that the path is beside libjvm.so.
const char *boot_image_path_to_write(Arena *arena, const char *name, bool *is_installed);

#endif
