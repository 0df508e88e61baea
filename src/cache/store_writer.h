// Writes a CodeStore. It collects the entries in an unnamed file, so that they take no memory and vanish if the
// process is killed.
#ifndef CORTADO_CACHE_STORE_WRITER_H
#define CORTADO_CACHE_STORE_WRITER_H

#include "cache/code_store.h"

// Starts with `key` and one of the two names set, and the rest zero.
typedef struct StoreWriter {
    uint64_t key;
    const char *installed_path;
    const char *name_in_cache; // Finding its path makes the folder, which a run with little to save should not pay for.
    const char *path;          // Null until the file is needed.
    int descriptor;
    bool has_failed;
    size_t flushed;
    Text buffer;
    VECTOR(StoreEntry) entries; // Of two for one key and rank, the later is the newer.
} StoreWriter;

void store_writer_add(StoreWriter *writer, StoreEntry entry, const void *bytes);
// Keeps the newest few entries of each key, and gives the file its name.
void store_writer_finish(StoreWriter *writer);

#endif
