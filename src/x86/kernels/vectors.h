// Lets a kernel be written once for all variants: narrow, with SSE4.2's vectors of 16 bytes, wide, with AVX2's of 32,
// and widest, with AVX-512's of 64. A Block has 16 bytes in each. No load or store assumes an alignment.
#ifndef CORTADO_X86_KERNELS_VECTORS_H
#define CORTADO_X86_KERNELS_VECTORS_H

#include "base/common.h"
#include "x86/cpu.h"

#include <immintrin.h>
#include <string.h>

typedef __m128i Block;

// LANES(add_epi32) and WHOLE(loadu) are the intrinsics of those names for a Vector.
#if defined(__AVX512F__)
typedef __m512i Vector;
#define VARIANT(name) name##_widest
#define LANES(operation) _mm512_##operation
#define WHOLE(operation) _mm512_##operation##_si512
#define NEEDS_AES (1 << CPU_AES | 1 << CPU_WIDE_AES)
#define NEEDS_CLMUL (1 << CPU_CLMUL | 1 << CPU_WIDE_CLMUL)
#define vector_multiply_without_carries _mm512_clmulepi64_epi128
#define vector_aes(operation) _mm512_##operation##_epi128
// The block first, and then zeros, or anything, or the block again.
#define vector_from_block _mm512_zextsi128_si512
#define vector_around_block _mm512_castsi128_si512
#define vector_repeat_block _mm512_broadcast_i32x4
#define vector_first_block _mm512_castsi512_si128
// The block, and then as much of the vector as fits.
#define vector_prepend_block(block, vector) _mm512_alignr_epi64(vector, vector_repeat_block(block), 6)
#elif defined(__AVX2__)
typedef __m256i Vector;
#define VARIANT(name) name##_wide
#define LANES(operation) _mm256_##operation
#define WHOLE(operation) _mm256_##operation##_si256
#define NEEDS_AES (1 << CPU_AES | 1 << CPU_WIDE_AES)
#define NEEDS_CLMUL (1 << CPU_CLMUL | 1 << CPU_WIDE_CLMUL)
#define vector_multiply_without_carries _mm256_clmulepi64_epi128
#define vector_aes(operation) _mm256_##operation##_epi128
#define vector_from_block _mm256_zextsi128_si256
#define vector_around_block _mm256_castsi128_si256
#define vector_repeat_block _mm256_broadcastsi128_si256
#define vector_first_block _mm256_castsi256_si128
#define vector_prepend_block(block, vector) _mm256_setr_m128i(block, vector_first_block(vector))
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
#define vector_prepend_block(block, vector) (block)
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

// Word n of the result is the one that `places` has at n.
static inline Vector vector_gather_words(Vector words, const int32_t *places) {
#if defined(__AVX512F__)
    return _mm512_permutexvar_epi32(vector_load(places), words);
#elif defined(__AVX2__)
    return _mm256_permutevar8x32_epi32(words, vector_load(places));
#else
    return _mm_shuffle_epi8(words, _mm_add_epi32(_mm_mullo_epi32(vector_load(places), _mm_set1_epi32(0x04040404)),
                                                 _mm_set1_epi32(0x03020100)));
#endif
}

// A bit for each byte that is zero, the first lowest.
static inline uint64_t vector_zeros(Vector bytes) {
#ifdef __AVX512F__
    return _mm512_testn_epi8_mask(bytes, bytes);
#else
    return (uint32_t)LANES(movemask_epi8)(LANES(cmpeq_epi8)(bytes, WHOLE(setzero)()));
#endif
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
