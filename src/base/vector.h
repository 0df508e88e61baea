// A growable array of any type. A zeroed one is empty.
//     VECTOR(Method *) methods = {0};
//     VECTOR_PUSH(arena, &methods, method);
// With a null arena the items are on the C heap, and the owner frees `items`.
#ifndef CORTADO_BASE_VECTOR_H
#define CORTADO_BASE_VECTOR_H

#include "base/arena.h"

#define VECTOR(type)       \
    struct {               \
        type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }

// Returns where the items are now that `*capacity` is at least `needed`.
void *vector_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size);

// NOLINTBEGIN(bugprone-sizeof-expression): the items may well be pointers.
#define VECTOR_RESERVE(arena, vector, needed) \
    (LIKELY((needed) <= (vector)->capacity)   \
         ? (void)0                            \
         : (void)((vector)->items =           \
                      vector_grow(arena, (vector)->items, &(vector)->capacity, needed, sizeof(*(vector)->items))))
// NOLINTEND(bugprone-sizeof-expression)

// The item must not be computed by code that changes this vector.
#define VECTOR_PUSH(arena, vector, ...) \
    (VECTOR_RESERVE(arena, vector, (vector)->count + 1), (void)((vector)->items[(vector)->count++] = (__VA_ARGS__)))
#define VECTOR_POP(vector) ((vector)->items[--(vector)->count])

#endif
