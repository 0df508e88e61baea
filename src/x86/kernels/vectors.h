// Loads and stores that assume no alignment.
#ifndef CORTADO_X86_KERNELS_VECTORS_H
#define CORTADO_X86_KERNELS_VECTORS_H

#include <stdint.h>
#include <string.h>
#include <x86intrin.h>

enum { VECTOR_BYTES = sizeof(__m128i) };

static inline __m128i vector_load(const void *place) {
    return _mm_loadu_si128(place);
}

static inline void vector_store(void *place, __m128i value) {
    _mm_storeu_si128(place, value);
}

static inline uint32_t load_u32(const void *place) {
    uint32_t value = 0;
    memcpy(&value, place, sizeof(value));
    return value;
}

static inline uint64_t load_u64(const void *place) {
    uint64_t value = 0;
    memcpy(&value, place, sizeof(value));
    return value;
}

__attribute__((target("ssse3"))) static inline __m128i vector_reverse(__m128i bytes) {
    return _mm_shuffle_epi8(bytes, _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

// Reverses the bytes of each 32-bit word.
__attribute__((target("ssse3"))) static inline __m128i vector_swap_words(__m128i words) {
    return _mm_shuffle_epi8(words, _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3));
}

#endif
