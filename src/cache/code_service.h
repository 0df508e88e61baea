// Answers the compile policy's questions about saved code, from the application's store and from the boot image's, and
// saves what the compiler makes.
#ifndef CORTADO_CACHE_CODE_SERVICE_H
#define CORTADO_CACHE_CODE_SERVICE_H

#include "base/common.h"

// Where the boot image's store may be. Both strings last.
typedef struct LibraryStore {
    const char *installed_path;
    const char *name_in_cache;
} LibraryStore;

// `key` is that of both stores.
void code_service_install(LibraryStore library, uint64_t key);

#endif
