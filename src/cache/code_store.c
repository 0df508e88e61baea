#include "cache/code_store.h"

#include "base/log.h"
#include "cache/cache_io.h"

#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { USE_RESOLUTION_SECONDS = 1 };

static bool read_table(CodeStore *store, int descriptor, size_t file_size, uint64_t key) {
    StoreTrailer trailer;
    if (file_size < sizeof trailer ||
        !cache_read_at(descriptor, &trailer, sizeof trailer, file_size - sizeof trailer) ||
        trailer.count > (file_size - sizeof trailer) / sizeof(StoreEntry)) {
        return false;
    }
    size_t size = trailer.count * sizeof(StoreEntry);
    StoreEntry *entries = reallocate(NULL, size);
    if (!cache_read_at(descriptor, entries, size, file_size - sizeof trailer - size) ||
        hash_bytes_64(entries, size, key) != trailer.checksum) {
        free(entries);
        return false;
    }
    store->descriptor = descriptor;
    store->entries = entries;
    store->states = allocate_zeroed(trailer.count * sizeof(EntryState));
    // Release, paired with the acquire in code_store_find.
    atomic_store_explicit(&store->count, (uint32_t)trailer.count, memory_order_release);
    return true;
}

bool code_store_open(CodeStore *store, const char *path, uint64_t key, bool is_installed) {
    struct stat status;
    int descriptor = path == NULL ? -1 : cache_open_trusted(path, is_installed, &status);
    if (descriptor < 0) {
        return false;
    }
    if (!read_table(store, descriptor, (size_t)status.st_size, key)) {
        LOG(LOG_CACHE, "Not using %s: it is damaged, or for another build, JDK or configuration", path);
        close(descriptor);
        return false;
    }
    LOG(LOG_CACHE, "Using %s", path);
    // The folder drops what was used least recently, and a file system need not note when it is read.
    if (!is_installed && status.st_atime + USE_RESOLUTION_SECONDS <= time(NULL)) {
        futimens(descriptor, (struct timespec[]){{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}});
    }
    return true;
}

const StoreEntry *code_store_find(const CodeStore *store, uint64_t key) {
    // Acquire, paired with the release in read_table.
    uint32_t count = atomic_load_explicit(&store->count, memory_order_acquire);
    // Keys are evenly spread, so a guess lands within a short walk of the place.
    uint32_t index = (uint32_t)((key >> 32) * count >> 32);
    while (index > 0 && store->entries[index - 1].key >= key) {
        index--;
    }
    while (index < count && store->entries[index].key < key) {
        index++;
    }
    return index < count && store->entries[index].key == key ? &store->entries[index] : NULL;
}

const StoreEntry *code_store_next(const CodeStore *store, const StoreEntry *entry) {
    return entry + 1 < store->entries + store->count && entry[1].key == entry->key ? entry + 1 : NULL;
}

const void *code_store_read(const CodeStore *store, const StoreEntry *entry, Arena *arena) {
    void *bytes = arena_allocate(arena, entry->size);
    bool is_whole = cache_read_at(store->descriptor, bytes, entry->size, (size_t)entry->position * STORE_ALIGNMENT) &&
                    (uint32_t)hash_bytes_64(bytes, entry->size, entry->key) == entry->checksum;
    return is_whole ? bytes : NULL;
}
