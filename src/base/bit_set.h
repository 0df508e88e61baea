// Sets of small numbers, in arrays of 64-bit words that the caller owns.
#ifndef CORTADO_BASE_BIT_SET_H
#define CORTADO_BASE_BIT_SET_H

#include "base/common.h"

static inline size_t bit_set_words(size_t bit_count) {
    return (bit_count + 63) / 64;
}

static inline bool bit_set_has(const uint64_t *set, size_t bit) {
    return (set[bit / 64] >> (bit % 64) & 1) != 0;
}

static inline void bit_set_add(uint64_t *set, size_t bit) {
    set[bit / 64] |= (uint64_t)1 << (bit % 64);
}

static inline void bit_set_remove(uint64_t *set, size_t bit) {
    set[bit / 64] &= ~((uint64_t)1 << (bit % 64));
}

static inline void bit_set_assign(uint64_t *set, size_t bit, bool is_member) {
    set[bit / 64] = (set[bit / 64] & ~((uint64_t)1 << (bit % 64))) | (uint64_t)is_member << (bit % 64);
}

// These two return whether `set` changed.
static inline bool bit_set_unite(uint64_t *set, const uint64_t *other, size_t words) {
    uint64_t gained = 0;
    for (size_t i = 0; i < words; i++) {
        gained |= other[i] & ~set[i];
        set[i] |= other[i];
    }
    return gained != 0;
}

static inline bool bit_set_intersect(uint64_t *set, const uint64_t *other, size_t words) {
    uint64_t lost = 0;
    for (size_t i = 0; i < words; i++) {
        lost |= set[i] & ~other[i];
        set[i] &= other[i];
    }
    return lost != 0;
}

// The least member from `from` on, or `bit_count` if there is none below that.
static inline size_t bit_set_next(const uint64_t *set, size_t from, size_t bit_count) {
    for (size_t bit = from; bit < bit_count; bit = align_down(bit, 64) + 64) {
        uint64_t rest = set[bit / 64] >> (bit % 64);
        if (rest != 0) {
            return MIN(bit + (size_t)__builtin_ctzl(rest), bit_count);
        }
    }
    return bit_count;
}

#endif
