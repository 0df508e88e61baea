// A bit for each word of the heap. Marking sets an object's first bit when it finds the object, and,
// unless the object is large, the others when it scans it. So a run of clear bits is a run of garbage.
// While several threads mark, it is "shared", and they write it with atomic instructions.
#ifndef CORTADO_GC_MARK_BITMAP_H
#define CORTADO_GC_MARK_BITMAP_H

#include "base/bit_set.h"
#include "gc/region.h"

enum { MARK_WORD_BITS = 64 };

extern uint64_t *mark_bitmap;

static inline bool mark_bitmap_has(Ref object) {
    return bit_set_has(mark_bitmap, object);
}

// The first marked word from `from`, or `limit`.
static inline Ref mark_bitmap_next(Ref from, Ref limit) {
    return (Ref)bit_set_next(mark_bitmap, from, limit);
}

// Relaxed, here and below: a bit only says who scans an object, and the marks are read after all have stopped.
// Returns whether this call set the bit, which the caller has just seen clear.
static inline bool mark_bitmap_claim(Ref object, bool is_shared) {
    if (!is_shared) {
        bit_set_add(mark_bitmap, object);
        return true;
    }
    uint64_t bit = (uint64_t)1 << (object % MARK_WORD_BITS);
    _Atomic uint64_t *word = (_Atomic uint64_t *)&mark_bitmap[object / MARK_WORD_BITS];
    return (atomic_fetch_or_explicit(word, bit, memory_order_relaxed) & bit) == 0;
}

static inline void mark_bitmap_unite(uint64_t *word, uint64_t bits, bool is_shared) {
    if (is_shared && bits != UINT64_MAX) {
        atomic_fetch_or_explicit((_Atomic uint64_t *)word, bits, memory_order_relaxed);
    } else {
        *word |= bits;
    }
}

static inline void mark_bitmap_cover(Ref object, size_t words, bool is_shared) {
    uint64_t *word = &mark_bitmap[object / MARK_WORD_BITS];
    uint64_t mask = UINT64_MAX << (object % MARK_WORD_BITS);
    size_t end = (object % MARK_WORD_BITS) + words;
    for (; end > MARK_WORD_BITS; end -= MARK_WORD_BITS) {
        mark_bitmap_unite(word++, mask, is_shared);
        mask = UINT64_MAX;
    }
    mark_bitmap_unite(word, mask & (UINT64_MAX >> (MARK_WORD_BITS - end)), is_shared);
}

// Whether marking has yet to find the object. False for null.
static inline bool mark_is_missing(Ref object) {
    return object < region_of(object)->mark_top && !mark_bitmap_has(object);
}

void mark_bitmap_initialize(void);
// The first word from `from` that is not marked, or `limit`.
Ref mark_bitmap_next_clear(Ref from, Ref limit);
// Clears the whole of it, and gives its memory back.
void mark_bitmap_clear(void);

#endif
