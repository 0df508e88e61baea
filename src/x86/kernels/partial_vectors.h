// For kernels whose inputs are often shorter than a vector. These have no widest variant.
#ifndef CORTADO_X86_KERNELS_PARTIAL_VECTORS_H
#define CORTADO_X86_KERNELS_PARTIAL_VECTORS_H

#include "x86/kernels/vectors.h"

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

#endif
