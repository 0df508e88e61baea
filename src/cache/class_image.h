// The class image: the fixed metadata of the boot loader's common classes, and their symbols, as it lay in
// the metaspace of the process that wrote it. Mapping it loads nothing. A class is taken from it when it is
// first asked for, and gets a fresh state.
#ifndef CORTADO_CACHE_CLASS_IMAGE_H
#define CORTADO_CACHE_CLASS_IMAGE_H

#include "cache/cache_file.h"
#include "object/class.h"

// Before any metadata is allocated. Closes the file.
MUST_CHECK bool class_image_map(const CacheFile *file);
// Null if no image is mapped or it lacks the class.
Class *class_image_find(const Symbol *name);
// Links every class of the boot loader and writes them all. No image may be mapped. The first `boot_bytes`
// of records are those that every start loads.
MUST_CHECK bool class_image_write(Thread *self, size_t boot_bytes, const char *path, uint64_t key, bool is_installed);

#endif
