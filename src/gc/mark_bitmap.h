// A bit for each word of the heap. Marking sets an object's first bit when it finds the object, and,
// unless the object is large, the others when it scans it. So a run of clear bits is a run of garbage.
// One thread at a time writes it.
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

static inline void mark_bitmap_cover(Ref object, size_t words) {
    uint64_t *word = &mark_bitmap[object / MARK_WORD_BITS];
    uint64_t mask = ~(uint64_t)0 << (object % MARK_WORD_BITS);
    size_t end = (object % MARK_WORD_BITS) + words;
    for (; end > MARK_WORD_BITS; end -= MARK_WORD_BITS) {
        *word++ |= mask;
        mask = ~(uint64_t)0;
    }
    *word |= mask & (~(uint64_t)0 >> (MARK_WORD_BITS - end));
}

// Whether marking has yet to find the object. False for null.
static inline bool mark_is_missing(Ref object) {
    return object < region_of(object)->mark_top && !mark_bitmap_has(object);
}

// Makes the bitmap at its first use. It is clear.
void mark_bitmap_prepare(void);
// The first word from `from` that is not marked, or `limit`.
Ref mark_bitmap_next_clear(Ref from, Ref limit);
// Clears the whole of it, and gives its memory back.
void mark_bitmap_clear(void);

#endif
