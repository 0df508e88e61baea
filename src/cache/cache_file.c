// Checking every byte at every start would cost more than a small program's whole run. So the writer notes
// when it finished, and sets the file's modification time back from that. Any later write or copy moves
// the change time, which nobody can set, and the checksum is then computed. A file beside libjvm.so is as
// trustworthy as that library, and is copied with it into packages and containers: its modification time is enough.
#include "cache/cache_file.h"

#include "base/arena.h"
#include "base/hash_map.h"
#include "base/log.h"
#include "cache/cache_folder.h"
#include "cache/cache_io.h"
#include "os/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// From the writer's last look at the clock to its renaming of the file.
#define SEALING_NANOS (20 * NANOS_PER_MILLI)
#define READ_BUFFER_SIZE (32 * KIB)

typedef struct CacheHeader {
    uint64_t key;
    uint64_t size;
    uint64_t checksum;
    int64_t written_nanos;
    uint64_t header_checksum;
} CacheHeader;

// The linker's name for this library's own ELF header.
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden"))); // NOLINT(*-reserved-identifier,cert-dcl*)

// One of the notes is the build ID, the linker's hash of the library.
uint64_t cache_key_of_build(void) {
    const char *base = (const char *)&__ehdr_start;
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(base + __ehdr_start.e_phoff);
    uint64_t key = 0;
    for (unsigned i = 0; i < __ehdr_start.e_phnum; i++) {
        if (segments[i].p_type == PT_NOTE) {
            key = hash_bytes_64(base + segments[i].p_vaddr, segments[i].p_memsz, key);
        }
    }
    return key;
}

static int64_t to_nanos(struct timespec time) {
    return time.tv_sec * NANOS_PER_SECOND + time.tv_nsec;
}

// In whole seconds, which are all that archives and the layers of containers keep.
static struct timespec sealed_time(const CacheHeader *header) {
    return (struct timespec){.tv_sec = header->written_nanos / NANOS_PER_SECOND - 1};
}

static uint64_t checksum_header(const CacheHeader *header) {
    return XXH3_64bits(header, offsetof(CacheHeader, header_checksum));
}

static bool is_sealed(const CacheHeader *header, const struct stat *status, bool is_installed) {
    return to_nanos(status->st_mtim) == to_nanos(sealed_time(header)) &&
           (is_installed || to_nanos(status->st_ctim) <= header->written_nanos + SEALING_NANOS);
}

static bool has_checksum(int descriptor, uint64_t checksum) {
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    char *buffer = reallocate(NULL, READ_BUFFER_SIZE);
    off_t position = CACHE_CONTENTS_OFFSET;
    for (ssize_t count; (count = pread(descriptor, buffer, READ_BUFFER_SIZE, position)) > 0; position += count) {
        XXH3_64bits_update(&state, buffer, (size_t)count);
    }
    free(buffer);
    return XXH3_64bits_digest(&state) == checksum;
}

// Null if the header is that of a file that can be used.
static const char *find_fault(int descriptor, const struct stat *status, uint64_t key, CacheHeader *header) {
    if (!cache_read_at(descriptor, header, sizeof *header, 0) || header->header_checksum != checksum_header(header) ||
        (uint64_t)status->st_size != CACHE_CONTENTS_OFFSET + header->size) {
        return "it is damaged";
    }
    return header->key == key ? NULL : "it is for another build, JDK or configuration";
}

bool cache_file_open(const char *path, uint64_t key, bool is_installed, CacheFile *file) {
    CacheHeader header = {0};
    struct stat status;
    int descriptor = cache_open_trusted(path, is_installed, &status);
    if (descriptor < 0) {
        return false;
    }
    const char *fault = find_fault(descriptor, &status, key, &header);
    if (fault == NULL && !is_sealed(&header, &status, is_installed)) {
        LOG(LOG_CACHE, "Checking all of %s: it has been written or copied since it was made", path);
        fault = has_checksum(descriptor, header.checksum) ? NULL : "it is damaged";
    }
    if (fault != NULL) {
        LOG(LOG_CACHE, "Not using %s: %s", path, fault);
        close(descriptor);
        return false;
    }
    LOG(LOG_CACHE, "Using %s", path);
    *file = (CacheFile){descriptor, header.size};
    return true;
}

const void *cache_file_map(const CacheFile *file) {
    void *contents = mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, file->descriptor, CACHE_CONTENTS_OFFSET);
    close(file->descriptor);
    return contents == MAP_FAILED ? NULL : contents;
}

static bool write_and_seal(int descriptor, uint64_t key, const struct iovec *parts, size_t part_count) {
    CacheHeader header = {.key = key};
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    for (size_t i = 0; i < part_count; i++) {
        if (!cache_write_at(descriptor, parts[i].iov_base, parts[i].iov_len, CACHE_CONTENTS_OFFSET + header.size)) {
            return false;
        }
        XXH3_64bits_update(&state, parts[i].iov_base, parts[i].iov_len);
        header.size += parts[i].iov_len;
    }
    header.checksum = XXH3_64bits_digest(&state);
    // The seal vouches for the contents, so after a power failure it must not be there without them.
    if (fdatasync(descriptor) != 0) {
        return false;
    }
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    header.written_nanos = to_nanos(now);
    header.header_checksum = checksum_header(&header);
    return cache_write_at(descriptor, (const char *)&header, sizeof header, 0) &&
           futimens(descriptor, (struct timespec[]){now, sealed_time(&header)}) == 0;
}

bool cache_file_write(const char *path, uint64_t key, bool is_installed, const struct iovec *parts, size_t part_count) {
    SCOPED_ARENA(arena);
    char *temporary = arena_format(&arena, "%s.XXXXXX", path);
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    bool is_written = descriptor >= 0 && (!is_installed || cache_make_public(descriptor)) &&
                      write_and_seal(descriptor, key, parts, part_count) && rename(temporary, path) == 0;
    LOG(LOG_CACHE, "%s %s%s%s", is_written ? "Wrote" : "Could not write", path, is_written ? "" : ": ",
        is_written ? "" : strerror(errno));
    if (descriptor >= 0) {
        close(descriptor);
        if (!is_written) {
            unlink(temporary);
        }
    }
    if (is_written && !is_installed) {
        cache_trim_folder();
    }
    return is_written;
}
