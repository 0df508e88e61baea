// How every cache opens, reads and writes its files.
#ifndef CORTADO_CACHE_CACHE_IO_H
#define CORTADO_CACHE_CACHE_IO_H

#include "base/common.h"

#include <sys/stat.h>

// Linux maps a file in aligned pieces of this size, or in the larger ones in which it was written.
enum { CACHE_PIECE_SIZE = 64 * 1024 };

// Whether nobody but this user and root can write the file or folder.
bool cache_is_private(const struct stat *status);
// Opens a private file, or returns -1. `is_installed` says that it lies beside libjvm.so, and deserves the same trust
// whoever owns it.
int cache_open_trusted(const char *path, bool is_installed, struct stat *status);
// Moves a descriptor that is to stay open off the standard streams' numbers, which a program may have closed.
int cache_keep_descriptor(int descriptor);
MUST_CHECK bool cache_read_at(int descriptor, void *bytes, size_t length, size_t position);
MUST_CHECK bool cache_write_at(int descriptor, const char *bytes, size_t length, size_t position);
// Lets all users read an installed file.
MUST_CHECK bool cache_make_public(int descriptor);

#endif
