#include "cache/store_writer.h"

#include "base/log.h"
#include "cache/cache_folder.h"
#include "cache/cache_io.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ENTRY_SIZE = 16 << 20, VERSIONS_PER_RANK = 3 };
#define MAX_STORE_SIZE (256 * MIB)
// The list stays in memory until the run ends, and a program may generate classes without end.
enum { MAX_ENTRIES = 128 * 1024 };

static void give_up(StoreWriter *writer) {
    LOG(LOG_CACHE, "Could not write %s: %s", writer->path, strerror(errno));
    if (writer->descriptor >= 0) {
        close(writer->descriptor);
    }
    writer->has_failed = true;
}

static void open_file(StoreWriter *writer) {
    SCOPED_ARENA(arena);
    const char *path =
        writer->installed_path != NULL ? writer->installed_path : cache_path_to_write(&arena, writer->name_in_cache);
    if (path == NULL) {
        writer->has_failed = true;
        return;
    }
    writer->path = duplicate_string(path);
    const char *folder = arena_copy_string(&arena, path, (size_t)(strrchr(path, '/') - path));
    writer->descriptor = cache_keep_descriptor(open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (writer->descriptor < 0) {
        give_up(writer);
    }
}

static void flush(StoreWriter *writer) {
    if (writer->path == NULL && !writer->has_failed) {
        open_file(writer);
    }
    if (!writer->has_failed &&
        !cache_write_at(writer->descriptor, writer->buffer.bytes, writer->buffer.length, writer->flushed)) {
        give_up(writer);
    }
    writer->flushed += writer->buffer.length;
    writer->buffer.length = 0;
}

void store_writer_add(StoreWriter *writer, StoreEntry entry, const void *bytes) {
    size_t position = writer->flushed + writer->buffer.length;
    if (writer->has_failed || entry.size > MAX_ENTRY_SIZE || position > MAX_STORE_SIZE ||
        writer->entries.count == MAX_ENTRIES) {
        return;
    }
    ASSERT(entry.size % STORE_ALIGNMENT == 0, "entries keep one another aligned");
    entry.position = (uint32_t)(position / STORE_ALIGNMENT);
    entry.checksum = (uint32_t)hash_bytes_64(bytes, entry.size, entry.key);
    VECTOR_PUSH(NULL, &writer->entries, entry);
    text_append_bytes(&writer->buffer, bytes, entry.size);
    if (writer->buffer.length >= CACHE_PIECE_SIZE) {
        flush(writer);
    }
}

static int compare_entries(const void *first_entry, const void *second_entry) {
    const StoreEntry *first = first_entry;
    const StoreEntry *second = second_entry;
    if (first->key != second->key) {
        return first->key < second->key ? -1 : 1;
    }
    if (first->rank != second->rank || first->age != second->age) {
        return first->rank != second->rank ? second->rank - first->rank : first->age - second->age;
    }
    return (first->position < second->position) - (first->position > second->position);
}

static void sort_and_thin_out(StoreWriter *writer) {
    StoreEntry *entries = writer->entries.items;
    qsort(entries, writer->entries.count, sizeof(StoreEntry), compare_entries);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < writer->entries.count; i++) {
        const StoreEntry *rival = kept < VERSIONS_PER_RANK ? NULL : &entries[kept - VERSIONS_PER_RANK];
        if (rival == NULL || rival->key != entries[i].key || rival->rank != entries[i].rank) {
            entries[kept++] = entries[i];
        }
    }
    writer->entries.count = kept;
}

// A file can only be linked to a name that is free, so it gets one of its own first.
static bool give_name(int descriptor, const char *path) {
    SCOPED_ARENA(arena);
    const char *temporary = arena_format(&arena, "%s.%d", path, getpid());
    unlink(temporary);
    return linkat(AT_FDCWD, arena_format(&arena, "/proc/self/fd/%d", descriptor), AT_FDCWD, temporary,
                  AT_SYMLINK_FOLLOW) == 0 &&
           rename(temporary, path) == 0;
}

void store_writer_finish(StoreWriter *writer) {
    sort_and_thin_out(writer);
    size_t size = writer->entries.count * sizeof(StoreEntry);
    StoreTrailer trailer = {writer->entries.count, hash_bytes_64(writer->entries.items, size, writer->key)};
    text_append_bytes(&writer->buffer, (const char *)writer->entries.items, size);
    text_append_bytes(&writer->buffer, (const char *)&trailer, sizeof trailer);
    flush(writer);
    if (writer->has_failed) {
        return;
    }
    bool is_installed = writer->installed_path != NULL;
    if ((is_installed && !cache_make_public(writer->descriptor)) || !give_name(writer->descriptor, writer->path)) {
        give_up(writer);
        return;
    }
    LOG(LOG_CACHE, "Wrote %s", writer->path);
    if (!is_installed) {
        cache_trim_folder();
    }
}
