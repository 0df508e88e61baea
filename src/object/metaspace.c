// Each kind of metadata has a zone, carved into chunks whose sizes are powers of two. An arena's
// chunks start small, as most loaders have one class, and double.
#include "object/metaspace.h"

#include "base/flags.h"
#include "os/memory.h"
#include "os/mutex.h"

#include <stdlib.h>
#include <string.h>

#define RUN_ZONE_START (1216 * MIB)
#define COMMIT_STEP (8 * MIB)
// Kept back in each zone for the classes that are loaded already.
#define ZONE_RESERVE (32 * MIB)

enum { SMALLEST_CHUNK = 256, LARGEST_SHARED_CHUNK = 64 * 1024, SIZE_CLASS_COUNT = 32 };

typedef struct MetaChunk MetaChunk;
struct MetaChunk {
    MetaChunk *next;
    MetaOffset start;
    uint8_t size_shift;
    uint8_t kind;
};

typedef struct MetaCleanup MetaCleanup;
struct MetaCleanup {
    MetaCleanup *next;
    void (*clean_up)(void *context);
    void *context;
};

typedef struct Zone {
    size_t start;
    size_t mapped_end; // Of the part that is the boot image's, or 0.
    size_t top;
    size_t committed;
    size_t end;
    MetaChunk *free_chunks[SIZE_CLASS_COUNT];
    size_t free_bytes; // In those.
} Zone;

static Mutex metaspace_lock;
static size_t used_bytes;
static Zone zones[META_KIND_COUNT] = {
    [META_RECORD] = {.start = META_FIRST_RUN_SIZE,
                     .top = META_FIRST_RUN_SIZE,
                     .committed = META_FIRST_RUN_SIZE,
                     .end = RECORD_ZONE_SIZE},
    [META_FIXED] = {.start = DATA_ZONE_START,
                    .top = DATA_ZONE_START,
                    .committed = DATA_ZONE_START,
                    .end = RUN_ZONE_START},
    [META_RUN] = {.start = RUN_ZONE_START, .top = RUN_ZONE_START, .committed = RUN_ZONE_START, .end = CARD_ZONE_START},
};

static bool commit_zone_up_to(MetaKind kind, size_t top) {
    Zone *zone = &zones[kind];
    if (top <= zone->committed) {
        return true;
    }
    size_t size = align_up(top, COMMIT_STEP) - zone->committed;
    char *start = meta_address((MetaOffset)zone->committed);
    if (top > zone->end || !memory_commit(start, size) ||
        (kind == META_RECORD && !memory_commit(start + STATE_DISTANCE, size))) {
        return false;
    }
    zone->committed += size;
    return true;
}

static void populate(MetaKind kind, size_t start, size_t size) {
    char *address = meta_address((MetaOffset)start);
    memory_populate(address, size);
    if (kind == META_RECORD) {
        memory_populate(address + STATE_DISTANCE, size);
    }
}

static MetaChunk *carve_chunk(MetaKind kind, unsigned size_shift) {
    Zone *zone = &zones[kind];
    size_t size = (size_t)1 << size_shift;
    // Linux maps a file in aligned pieces as large as the largest shared chunk, so in the boot image one arena's
    // chunks do not bring another's into memory.
    size_t start = align_up(zone->top, MIN(size, (size_t)LARGEST_SHARED_CHUNK));
    if (!commit_zone_up_to(kind, start + size)) {
        exit_with_error("Cortado: out of memory for class metadata (%zu MiB in use)", used_bytes / MIB);
    }
    zone->top = start + size;
    // Chunks of this size go to arenas that have filled several, and will fill this one too.
    if (size == LARGEST_SHARED_CHUNK) {
        populate(kind, start, size);
    }
    MetaChunk *chunk = allocate_zeroed(sizeof(MetaChunk));
    *chunk = (MetaChunk){.start = (MetaOffset)start, .size_shift = (uint8_t)size_shift, .kind = kind};
    return chunk;
}

static void put_free_chunk(MetaChunk *chunk) {
    Zone *zone = &zones[chunk->kind];
    chunk->next = zone->free_chunks[chunk->size_shift];
    zone->free_chunks[chunk->size_shift] = chunk;
    zone->free_bytes += (size_t)1 << chunk->size_shift;
}

// Chunks are never joined again, so one is split only when the zone is nearly used up. Null if none is free.
static MetaChunk *take_free_chunk(Zone *zone, unsigned size_shift) {
    bool may_split = zone->top + (2 * ZONE_RESERVE) > zone->end;
    unsigned shift = size_shift;
    while (may_split && shift + 1 < SIZE_CLASS_COUNT && zone->free_chunks[shift] == NULL) {
        shift++;
    }
    MetaChunk *chunk = zone->free_chunks[shift];
    if (chunk == NULL) {
        return NULL;
    }
    zone->free_chunks[shift] = chunk->next;
    zone->free_bytes -= (size_t)1 << shift;
    while (chunk->size_shift > size_shift) {
        chunk->size_shift--;
        MetaChunk *upper = allocate_zeroed(sizeof(MetaChunk));
        *upper = *chunk;
        upper->start += 1U << chunk->size_shift;
        put_free_chunk(upper);
    }
    return chunk;
}

// `size` is a power of two.
static MetaOffset add_chunk(MetaArena *arena, MetaKind kind, size_t size) {
    unsigned size_shift = (unsigned)__builtin_ctzl(size);
    MetaChunk *chunk = take_free_chunk(&zones[kind], size_shift);
    if (chunk == NULL) {
        chunk = carve_chunk(kind, size_shift);
    }
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->streams[kind].reserved_bytes += (uint32_t)size;
    used_bytes += size;
    return chunk->start;
}

static MetaOffset allocate_in_new_chunk(MetaArena *arena, MetaKind kind, size_t size) {
    size_t usual = MIN(MAX(arena->streams[kind].reserved_bytes, (size_t)SMALLEST_CHUNK), (size_t)LARGEST_SHARED_CHUNK);
    size_t chunk_size = round_up_to_power_of_two(MAX(size, usual));
    MetaOffset start = add_chunk(arena, kind, chunk_size);
    // Go on in whichever chunk has more room left.
    if (chunk_size - size > arena->streams[kind].end - arena->streams[kind].next) {
        arena->streams[kind].next = start + (MetaOffset)size;
        arena->streams[kind].end = start + (MetaOffset)chunk_size;
    }
    return start;
}

void *meta_allocate(MetaArena *arena, MetaKind kind, size_t size) {
    size = align_up(MAX(size, 1), 8);
    mutex_lock(&metaspace_lock);
    MetaOffset start = arena->streams[kind].next;
    if (size <= arena->streams[kind].end - start) {
        arena->streams[kind].next += (MetaOffset)size;
    } else {
        start = allocate_in_new_chunk(arena, kind, size);
    }
    mutex_unlock(&metaspace_lock);
    return meta_address(start);
}

bool metaspace_has_room(size_t size) {
    mutex_lock(&metaspace_lock);
    bool has_room = flags.max_metaspace_size == 0 || used_bytes + size <= flags.max_metaspace_size;
    for (MetaKind kind = 0; kind < META_KIND_COUNT; kind++) {
        // Free chunks may all be too small, so they can stand for only half of the reserve.
        size_t usable_free = MIN(zones[kind].free_bytes, ZONE_RESERVE / 2);
        has_room &= zones[kind].top + (2 * size) + ZONE_RESERVE <= zones[kind].end + usable_free;
    }
    mutex_unlock(&metaspace_lock);
    return has_room;
}

static void clear_memory(char *start, size_t size) {
    if (size >= OS_PAGE_SIZE) {
        memory_discard(start, size);
    } else {
        memset(start, 0, size);
    }
}

void meta_arena_on_release(MetaArena *arena, void (*clean_up)(void *context), void *context) {
    if (arena->is_lasting) {
        return;
    }
    MetaCleanup *cleanup = meta_allocate(arena, META_RUN, sizeof(MetaCleanup));
    mutex_lock(&metaspace_lock);
    *cleanup = (MetaCleanup){arena->cleanups, clean_up, context};
    arena->cleanups = cleanup;
    mutex_unlock(&metaspace_lock);
}

void meta_arena_release(MetaArena *arena) {
    for (const MetaCleanup *cleanup = arena->cleanups; cleanup != NULL; cleanup = cleanup->next) {
        cleanup->clean_up(cleanup->context);
    }
    mutex_lock(&metaspace_lock);
    while (arena->chunks != NULL) {
        MetaChunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        size_t size = (size_t)1 << chunk->size_shift;
        clear_memory(meta_address(chunk->start), size);
        if (chunk->kind == META_RECORD) {
            clear_memory((char *)meta_address(chunk->start) + STATE_DISTANCE, size);
        }
        put_free_chunk(chunk);
        used_bytes -= size;
    }
    *arena = (MetaArena){0};
    mutex_unlock(&metaspace_lock);
}

size_t metaspace_used_bytes(void) {
    mutex_lock(&metaspace_lock);
    size_t used = used_bytes;
    mutex_unlock(&metaspace_lock);
    return used;
}

void metaspace_count_outside(ptrdiff_t change) {
    mutex_lock(&metaspace_lock);
    used_bytes += (size_t)change;
    mutex_unlock(&metaspace_lock);
}

struct iovec metaspace_used_part(MetaKind kind) {
    const Zone *zone = &zones[kind];
    return (struct iovec){meta_address((MetaOffset)zone->start),
                          align_up(zone->top, LARGEST_SHARED_CHUNK) - zone->start};
}

bool metaspace_map(MetaKind kind, int descriptor, size_t position, size_t size) {
    Zone *zone = &zones[kind];
    VERIFY(zone->top == zone->start, "the boot image comes before any other metadata");
    char *start = meta_address((MetaOffset)zone->start);
    if (!memory_map_file(start, size, descriptor, position) ||
        (kind == META_RECORD && !memory_commit(start + STATE_DISTANCE, size))) {
        return false;
    }
    zone->mapped_end = zone->start + size;
    zone->top = zone->mapped_end;
    zone->committed = zone->mapped_end;
    return true;
}

bool metaspace_open_first_run(MetaArena *arena) {
    char *start = meta_address(STATE_DISTANCE);
    if (!memory_commit(start, META_FIRST_RUN_SIZE)) {
        return false;
    }
    arena->streams[META_RUN].next = STATE_DISTANCE;
    arena->streams[META_RUN].end = STATE_DISTANCE + META_FIRST_RUN_SIZE;
    arena->streams[META_RUN].reserved_bytes = META_FIRST_RUN_SIZE;
    return true;
}

void metaspace_populate_ahead(void) {
    enum { SIZE = 4 * OS_PAGE_SIZE };
    for (MetaKind kind = 0; kind < META_KIND_COUNT; kind++) {
        mutex_lock(&metaspace_lock);
        size_t top = align_up(zones[kind].top, OS_PAGE_SIZE);
        bool is_committed = commit_zone_up_to(kind, top + SIZE);
        mutex_unlock(&metaspace_lock);
        if (is_committed) {
            populate(kind, top, SIZE);
        }
    }
}

bool meta_is_mapped(const void *address) {
    MetaOffset offset = meta_offset(address);
    return offset < zones[offset < RECORD_ZONE_SIZE ? META_RECORD : META_FIXED].mapped_end;
}
