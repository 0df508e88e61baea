// Writes both kinds of cache file, damages them as the input says, and reads them. What is read must be what was
// written. The input is a list of edits, each a position and a byte; a byte left over cuts the file short.
#include "cache/cache_file.h"
#include "cache/store_writer.h"
#include "fuzzer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

enum { KEY = 0x5eed, ENTRY_COUNT = 8, EDIT_SIZE = 3 };

static const char contents[ENTRY_COUNT * STORE_ALIGNMENT] = "Each entry has a longer start of this text than the last.";

static uint64_t entry_key(uint32_t number) {
    return number * 0x9e3779b97f4a7c15;
}

static void write_files(void) {
    StoreWriter writer = {.key = KEY, .installed_path = "./store"};
    for (uint32_t number = 1; number <= ENTRY_COUNT; number++) {
        store_writer_add(&writer, (StoreEntry){.key = entry_key(number), .size = number * STORE_ALIGNMENT}, contents);
    }
    store_writer_finish(&writer);
    VERIFY(cache_file_write("./image", KEY, false, &(struct iovec){(void *)contents, sizeof contents}, 1),
           "the image could not be written");
}

static int damaged_copy(Arena *arena, const char *path, const uint8_t *edits, size_t length) {
    int original = open(path, O_RDONLY);
    size_t size = (size_t)lseek(original, 0, SEEK_END);
    uint8_t *bytes = arena_allocate(arena, size);
    VERIFY(pread(original, bytes, size, 0) == (ssize_t)size, "the original could not be read");
    close(original);
    for (; length >= EDIT_SIZE; length -= EDIT_SIZE) {
        bytes[(size_t)(edits[0] << 8 | edits[1]) % size] = edits[2];
        edits += EDIT_SIZE;
    }
    return file_with(bytes, length == 0 ? size : size * edits[0] / UINT8_MAX);
}

static void read_store(Arena *arena, const char *path) {
    CodeStore store = {0};
    if (!code_store_open(&store, path, KEY, true)) {
        return;
    }
    for (uint32_t number = 1; number <= ENTRY_COUNT; number++) {
        const StoreEntry *entry = code_store_find(&store, entry_key(number));
        VERIFY(entry != NULL && entry->size == number * STORE_ALIGNMENT && code_store_next(&store, entry) == NULL,
               "a damaged table was used");
        const void *bytes = code_store_read(&store, entry, arena);
        VERIFY(bytes == NULL || memcmp(bytes, contents, entry->size) == 0, "a damaged entry was used");
    }
    close(store.descriptor);
    free((void *)store.entries);
    free(store.states);
}

static void read_image(Arena *arena UNUSED, const char *path) {
    CacheFile file;
    if (cache_file_open(path, KEY, true, &file)) {
        const void *bytes = cache_file_map(&file);
        VERIFY(file.size == sizeof contents && memcmp(bytes, contents, file.size) == 0, "a damaged image was used");
        munmap((void *)bytes, file.size);
    }
}

static void try_damaged(const char *path, void (*read_file)(Arena *, const char *), const uint8_t *edits,
                        size_t length) {
    SCOPED_ARENA(arena);
    int descriptor = damaged_copy(&arena, path, edits, length);
    read_file(&arena, arena_format(&arena, "/proc/self/fd/%d", descriptor));
    close(descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    static bool is_written;
    if (!is_written) {
        write_files();
        is_written = true;
    }
    try_damaged("./store", read_store, bytes, length);
    try_damaged("./image", read_image, bytes, length);
    return 0;
}
