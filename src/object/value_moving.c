// Every access starts and ends at a value's edge. They are volatile, or the compiler would turn the loops into memmove.
#include "object/value_moving.h"

typedef uint16_t Bytes2 __attribute__((aligned(1), may_alias));
typedef uint32_t Bytes4 __attribute__((aligned(1), may_alias));
typedef uint64_t Bytes8 __attribute__((aligned(1), may_alias));
typedef uint64_t Bytes16 __attribute__((vector_size(16), aligned(1), may_alias));

typedef struct Pair {
    Bytes16 low;
    Bytes16 high;
} Pair;

enum { PAIR_BYTES = 2 * sizeof(Bytes16), STEP_BYTES = 2 * PAIR_BYTES };

// For one to two times the type's size.
#define MOVE_BOTH_ENDS(type, to, from, size)                                  \
    do {                                                                      \
        type first = *(const volatile type *)(from);                          \
        type last = *(const volatile type *)((from) + (size) - sizeof(type)); \
        *(volatile type *)(to) = first;                                       \
        *(volatile type *)((to) + (size) - sizeof(type)) = last;              \
    } while (false)

static inline Pair load_pair(const char *from) {
    const volatile Bytes16 *vectors = (const volatile Bytes16 *)from;
    return (Pair){vectors[0], vectors[1]};
}

static inline void store_pair(char *to, Pair pair) {
    volatile Bytes16 *vectors = (volatile Bytes16 *)to;
    vectors[0] = pair.low;
    vectors[1] = pair.high;
}

// Reads all before it writes any, so the two places may overlap.
static inline void move_short(char *to, const char *from, size_t size) {
    if (size > PAIR_BYTES) {
        Pair first = load_pair(from);
        Pair last = load_pair(from + size - PAIR_BYTES);
        store_pair(to, first);
        store_pair(to + size - PAIR_BYTES, last);
    } else if (size >= sizeof(Bytes16)) {
        MOVE_BOTH_ENDS(Bytes16, to, from, size);
    } else if (size >= sizeof(Bytes8)) {
        MOVE_BOTH_ENDS(Bytes8, to, from, size);
    } else if (size >= sizeof(Bytes4)) {
        MOVE_BOTH_ENDS(Bytes4, to, from, size);
    } else if (size >= sizeof(Bytes2)) {
        MOVE_BOTH_ENDS(Bytes2, to, from, size);
    } else if (size != 0) {
        *to = *from;
    }
}

void values_move(void *target, const void *source, size_t size) {
    char *to = target;
    const char *from = source;
    if ((uintptr_t)to - (uintptr_t)from < size) {
        for (; size > STEP_BYTES; size -= STEP_BYTES) {
            move_short(to + size - STEP_BYTES, from + size - STEP_BYTES, STEP_BYTES);
        }
    } else {
        for (; size > STEP_BYTES; size -= STEP_BYTES, to += STEP_BYTES, from += STEP_BYTES) {
            move_short(to, from, STEP_BYTES);
        }
    }
    move_short(to, from, size);
}
