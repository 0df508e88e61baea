#include "base/vector.h"

#include <string.h>

void *vector_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size) {
    size_t old_capacity = *capacity;
    size_t new_capacity = MAX(needed, MAX(old_capacity * 2, (size_t)4));
    VERIFY(new_capacity <= UINT32_MAX, "a vector of %zu items", new_capacity);
    *capacity = (uint32_t)new_capacity;
    if (arena == NULL) {
        return reallocate(items, new_capacity * item_size);
    }
    void *grown = arena_allocate(arena, new_capacity * item_size);
    if (old_capacity != 0) {
        memcpy(grown, items, old_capacity * item_size);
    }
    return grown;
}
