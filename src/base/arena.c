#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The first chunk fits the C library's per-thread cache; the largest stays under its mmap threshold.
enum { SMALLEST_CHUNK = 1000, LARGEST_CHUNK = 120 * 1024 };

struct ArenaChunk {
    ArenaChunk *older;
    char bytes[];
};

void *arena_allocate_in_new_chunk(Arena *arena, size_t size) {
    size_t usual = MIN(MAX(arena->reserved_bytes * 2, (size_t)SMALLEST_CHUNK), (size_t)LARGEST_CHUNK);
    size_t capacity = MAX(size, usual);
    ArenaChunk *chunk = reallocate(NULL, sizeof(ArenaChunk) + capacity);
    chunk->older = arena->chunks;
    arena->chunks = chunk;
    arena->reserved_bytes += capacity;
    arena->next = chunk->bytes + size;
    arena->end = chunk->bytes + capacity;
    return chunk->bytes;
}

char *arena_copy_string(Arena *arena, const char *bytes, size_t length) {
    char *copy = arena_allocate(arena, length + 1);
    memcpy(copy, bytes, length);
    copy[length] = '\0';
    return copy;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_allocate(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

static void free_chunks(ArenaChunk *chunk) {
    while (chunk != NULL) {
        ArenaChunk *older = chunk->older;
        free(chunk);
        chunk = older;
    }
}

void arena_reset(Arena *arena) {
    if (arena->chunks == NULL) {
        return;
    }
    free_chunks(arena->chunks->older);
    arena->chunks->older = NULL;
    arena->next = arena->chunks->bytes;
    arena->reserved_bytes = (size_t)(arena->end - arena->next);
}

void arena_release(Arena *arena) {
    free_chunks(arena->chunks);
    *arena = (Arena){0};
}
