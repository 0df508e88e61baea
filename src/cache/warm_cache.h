// The warm cache: the code that earlier runs of an application compiled, and what this run adds to it.
// Beside it lies the code for the library's busiest methods that comes with the boot image.
#ifndef CORTADO_CACHE_WARM_CACHE_H
#define CORTADO_CACHE_WARM_CACHE_H

#include "cache/code_service.h"

// `image_key` stands for the VM's build and the JDK. With -XX:+DumpLibraryCode this run fills the boot image's store in
// place of an application's: the one in the user's cache if -XX:WarmCacheDir is given.
void warm_cache_initialize(uint64_t image_key, LibraryStore library);
// The internal name of the main class tells applications apart. Only the first call counts. Reaches no safepoint.
void warm_cache_name_application(const char *name);
// As the VM ends, with the world stopped.
void warm_cache_finish(void);

#endif
