// Lets a kernel be written once for both variants: narrow, with SSE4.2's vectors of 16 bytes, and wide, with AVX2's
// of 32. A Block has 16 bytes in both. No load or store assumes an alignment.
#ifndef CORTADO_X86_KERNELS_VECTORS_H
#define CORTADO_X86_KERNELS_VECTORS_H

#include "base/common.h"
#include "x86/cpu.h"

#include <immintrin.h>
#include <string.h>

typedef __m128i Block;

// LANES(add_epi32) and WHOLE(loadu) are the intrinsics of those names for a Vector.
#ifdef __AVX2__
typedef __m256i Vector;
#define VARIANT(name) name##_wide
#define LANES(operation) _mm256_##operation
#define WHOLE(operation) _mm256_##operation##_si256
#define NEEDS_AES (1 << CPU_AES | 1 << CPU_WIDE_AES)
#define NEEDS_CLMUL (1 << CPU_CLMUL | 1 << CPU_WIDE_CLMUL)
#define vector_multiply_without_carries _mm256_clmulepi64_epi128
#define vector_aes(operation) _mm256_##operation##_epi128
// The block first, and then zeros, or anything, or the block again.
#define vector_from_block _mm256_zextsi128_si256
#define vector_around_block _mm256_castsi128_si256
#define vector_repeat_block _mm256_broadcastsi128_si256
#define vector_first_block _mm256_castsi256_si128
// As many of the two as fit.
#define vector_from_blocks _mm256_setr_m128i
// Mends the order of what a packing instruction has done to each block apart.
#define vector_order_packed(packed) _mm256_permute4x64_epi64(packed, _MM_SHUFFLE(3, 1, 2, 0))
#else
typedef __m128i Vector;
#define VARIANT(name) name##_narrow
#define LANES(operation) _mm_##operation
#define WHOLE(operation) _mm_##operation##_si128
#define NEEDS_AES (1 << CPU_AES)
#define NEEDS_CLMUL (1 << CPU_CLMUL)
#define vector_multiply_without_carries _mm_clmulepi64_si128
#define vector_aes(operation) _mm_##operation##_si128
#define vector_from_block
#define vector_around_block
#define vector_repeat_block
#define vector_first_block
#define vector_from_blocks(first, second) (first)
#define vector_order_packed
#endif

enum { BLOCK_BYTES = sizeof(Block), VECTOR_BYTES = sizeof(Vector), VECTOR_BLOCKS = VECTOR_BYTES / BLOCK_BYTES };

// For looking at a vector's parts.
typedef union {
    Vector vector;
    Block blocks[VECTOR_BLOCKS];
} VectorParts;

static inline Block block_load(const void *place) {
    return _mm_loadu_si128(place);
}

static inline void block_store(void *place, Block value) {
    _mm_storeu_si128(place, value);
}

static inline Vector vector_load(const void *place) {
    return WHOLE(loadu)(place);
}

static inline void vector_store(void *place, Vector value) {
    WHOLE(storeu)(place, value);
}

// `size` is a constant power of two, from 4 to VECTOR_BYTES. Any further bytes of the result are undefined.
ALWAYS_INLINE Vector vector_load_part(const void *place, size_t size) {
    if (size == VECTOR_BYTES) {
        return vector_load(place);
    }
    return vector_around_block(size == BLOCK_BYTES        ? block_load(place)
                               : size == sizeof(uint64_t) ? _mm_loadu_si64(place)
                                                          : _mm_loadu_si32(place));
}

ALWAYS_INLINE void vector_store_part(void *place, Vector value, size_t size) {
    if (size == VECTOR_BYTES) {
        vector_store(place, value);
    } else {
        Block first = vector_first_block(value);
        memcpy(place, &first, size);
    }
}

// `size` bytes of UTF-16, from half as many of Latin-1.
ALWAYS_INLINE Vector vector_load_latin1(const void *place, size_t size) {
    Block bytes = vector_first_block(vector_load_part(place, size / 2));
    return size == VECTOR_BYTES ? LANES(cvtepu8_epi16)(bytes) : vector_around_block(_mm_cvtepu8_epi16(bytes));
}

// A bit for each byte, the first lowest.
static inline uint32_t vector_signs(Vector bytes) {
    return (uint32_t)LANES(movemask_epi8)(bytes);
}

// For one to two times `part` bytes.
ALWAYS_INLINE void move_both_ends(uint8_t *target, const uint8_t *source, size_t size, size_t part) {
    Vector first = vector_load_part(source, part);
    Vector last = vector_load_part(source + size - part, part);
    vector_store_part(target, first, part);
    vector_store_part(target + size - part, last, part);
}

// In blocks.c.
void VARIANT(move_many_bytes)(uint8_t *target, const uint8_t *source, size_t size);

// memmove, without a call for a few bytes.
ALWAYS_INLINE void move_bytes(void *target, const void *source, size_t size) {
    if (size > 2 * VECTOR_BYTES || size < sizeof(uint32_t)) {
        VARIANT(move_many_bytes)(target, source, size);
    } else if (size > 2 * BLOCK_BYTES) {
        move_both_ends(target, source, size, VECTOR_BYTES);
    } else if (size >= BLOCK_BYTES) {
        move_both_ends(target, source, size, BLOCK_BYTES);
    } else if (size >= sizeof(uint64_t)) {
        move_both_ends(target, source, size, sizeof(uint64_t));
    } else {
        move_both_ends(target, source, size, sizeof(uint32_t));
    }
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

static inline uint32_t rotate_left_u32(uint32_t word, unsigned count) {
    return word << count | word >> (-count % 32);
}

static inline uint64_t rotate_left_u64(uint64_t word, unsigned count) {
    return word << count | word >> (-count % 64);
}

// The shuffle that reverses a block's bytes.
static inline Block block_reversal(void) {
    return _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

static inline Block block_reverse(Block bytes) {
    return _mm_shuffle_epi8(bytes, block_reversal());
}

static inline Vector vector_reverse_blocks(Vector bytes) {
    return LANES(shuffle_epi8)(bytes, vector_repeat_block(block_reversal()));
}

// Reverses the bytes of each 32-bit word.
static inline Block block_swap_words(Block words) {
    return _mm_shuffle_epi8(words, _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3));
}

#endif
