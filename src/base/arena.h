// Memory for one job on one thread, freed all at once. A zeroed Arena is empty.
#ifndef CORTADO_BASE_ARENA_H
#define CORTADO_BASE_ARENA_H

#include "base/common.h"

typedef struct ArenaChunk ArenaChunk;

typedef struct Arena {
    char *next;
    char *end;
    ArenaChunk *chunks;
    size_t reserved_bytes; // For jobs that bound their memory.
} Arena;

// Declares an arena that is released on every way out of the block.
#define SCOPED_ARENA(name) Arena name __attribute__((cleanup(arena_release))) = {0}
// Zeroed room for `count` values.
#define ARENA_NEW(arena, type, count) ((type *)arena_allocate_zeroed(arena, sizeof(type) * (size_t)(count)))

void *arena_allocate_in_new_chunk(Arena *arena, size_t size) __attribute__((returns_nonnull));

// Uninitialised and aligned to 8 bytes.
static inline void *arena_allocate(Arena *arena, size_t size) {
    size = align_up(size, 8);
    if (UNLIKELY(size >= (size_t)(arena->end - arena->next))) {
        return arena_allocate_in_new_chunk(arena, size);
    }
    void *block = arena->next;
    arena->next += size;
    return block;
}

static inline void *arena_allocate_zeroed(Arena *arena, size_t size) {
    return __builtin_memset(arena_allocate(arena, size), 0, size);
}

// A NUL-terminated copy of `length` bytes.
char *arena_copy_string(Arena *arena, const char *bytes, size_t length);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
// Frees every block, but keeps the newest chunk for the next job.
void arena_reset(Arena *arena);
void arena_release(Arena *arena);

#endif
