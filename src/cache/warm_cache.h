// The warm cache: the code that earlier runs of an application compiled, and what this run adds to it.
// Beside it lies the code for the library's busiest methods that comes with the boot image.
#ifndef CORTADO_CACHE_WARM_CACHE_H
#define CORTADO_CACHE_WARM_CACHE_H

#include "object/class.h"

// `image_key` stands for the VM's build and the JDK. `library_path` is the boot image's store; this run
// reads it or, with `writes_library`, fills it in place of an application's.
void warm_cache_initialize(uint64_t image_key, const char *library_path, bool writes_library);
// The first class that the application loader defines tells applications apart. Reaches no safepoint.
void warm_cache_name_application(const Class *class);
// As the VM ends, with the world stopped.
void warm_cache_finish(void);

#endif
