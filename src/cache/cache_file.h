// The files of the caches. One is read only if it is whole and was written for exactly this key, which
// covers all that its contents depend on. A failure is never an error: -Xlog:cache gives its reason.
#ifndef CORTADO_CACHE_CACHE_FILE_H
#define CORTADO_CACHE_CACHE_FILE_H

#include "base/common.h"

#include <sys/uio.h>

// The contents start on the second page, so that they can be mapped.
enum { CACHE_CONTENTS_OFFSET = 4096 };

typedef struct CacheFile {
    int descriptor;
    size_t size; // Of the contents.
} CacheFile;

// A key that differs for each build of the VM.
uint64_t cache_key_of_build(void);

// `is_installed` is as for cache_open_trusted.
MUST_CHECK bool cache_file_open(const char *path, uint64_t key, bool is_installed, CacheFile *file);
// Maps the contents read-only, and closes the file. Null on failure.
const void *cache_file_map(const CacheFile *file);
// Replaces the file in one step, so that a reader sees the old one or the new.
bool cache_file_write(const char *path, uint64_t key, bool is_installed, const struct iovec *parts, size_t part_count);

#endif
