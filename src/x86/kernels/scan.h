// The loop of all kernels that look for the first place at which something holds.
#ifndef CORTADO_X86_KERNELS_SCAN_H
#define CORTADO_X86_KERNELS_SCAN_H

#include "x86/kernels/partial_vectors.h"

// What a probe looks at, and for. Each uses some of it.
typedef struct {
    const uint8_t *first;
    const uint8_t *second;
    uint16_t first_wanted;
    uint16_t second_wanted;
} Scanned;

// Looks at a block or a vector from offset `at`, and returns a bit for each byte that is a hit.
typedef uint32_t Probe(Scanned scanned, ptrdiff_t at, size_t size);

// So many bytes are scanned with no branch, which strings of mixed lengths would mispredict.
enum { SHORT_SCAN_BYTES = 2 * BLOCK_BYTES };

// The hits among them. Probes end where the bytes end, so they may start up to BLOCK_BYTES before the bytes do: an
// array's header is as long as that.
ALWAYS_INLINE uint64_t scan_short(Scanned scanned, size_t size, Probe *probe) {
    uint64_t late = probe(scanned, (ptrdiff_t)size - BLOCK_BYTES, BLOCK_BYTES);
    uint64_t early = probe(scanned, (ptrdiff_t)MAX(size, BLOCK_BYTES) - SHORT_SCAN_BYTES, BLOCK_BYTES);
    return (late << BLOCK_BYTES | early) << size >> SHORT_SCAN_BYTES;
}

// The offset of the first hit, or `size`.
ALWAYS_INLINE size_t scan(Scanned scanned, size_t size, Probe *probe) {
    enum { STRIDE = 4 * VECTOR_BYTES };
    if (size <= SHORT_SCAN_BYTES) {
        uint64_t hits = scan_short(scanned, size, probe);
        return hits == 0 ? size : (size_t)__builtin_ctzl(hits);
    }
    ptrdiff_t at = 0;
    ptrdiff_t last = (ptrdiff_t)size - VECTOR_BYTES;
    for (; at < (ptrdiff_t)align_down(size, STRIDE); at += STRIDE) {
        if ((probe(scanned, at, VECTOR_BYTES) | probe(scanned, at + VECTOR_BYTES, VECTOR_BYTES) |
             probe(scanned, at + (2 * VECTOR_BYTES), VECTOR_BYTES) |
             probe(scanned, at + (3 * VECTOR_BYTES), VECTOR_BYTES)) != 0) {
            break;
        }
    }
    for (; at < last; at += VECTOR_BYTES) {
        uint32_t hits = probe(scanned, at, VECTOR_BYTES);
        if (hits != 0) {
            return at + __builtin_ctz(hits);
        }
    }
    return last + __builtin_ctzl(probe(scanned, last, VECTOR_BYTES) | 1UL << VECTOR_BYTES);
}

ALWAYS_INLINE uint32_t different_in_blocks(Block left, Block right) {
    return _mm_movemask_epi8(_mm_cmpeq_epi8(left, right)) ^ UINT16_MAX;
}

ALWAYS_INLINE uint32_t different_in_vectors(Vector left, Vector right) {
    return ~vector_signs(LANES(cmpeq_epi8)(left, right));
}

ALWAYS_INLINE uint32_t probe_difference(Scanned scanned, ptrdiff_t at, size_t size) {
    const uint8_t *first = scanned.first + at;
    const uint8_t *second = scanned.second + at;
    return size == BLOCK_BYTES ? different_in_blocks(block_load(first), block_load(second))
                               : different_in_vectors(vector_load(first), vector_load(second));
}

// The first is UTF-16, and the second Latin-1.
ALWAYS_INLINE uint32_t probe_mixed_difference(Scanned scanned, ptrdiff_t at, size_t size) {
    const uint8_t *first = scanned.first + at;
    const uint8_t *second = scanned.second + (at >> 1);
    return size == BLOCK_BYTES ? different_in_blocks(block_load(first), _mm_cvtepu8_epi16(_mm_loadu_si64(second)))
                               : different_in_vectors(vector_load(first), vector_load_latin1(second, size));
}

// The logarithm of a character's size, as in String.coder.
typedef enum { LATIN1, UTF16 } Coder;

// The index of the first of `count` characters that differs, or `count`. The first string is not the narrower.
ALWAYS_INLINE size_t first_difference(const uint8_t *first, Coder first_coder, const uint8_t *second,
                                      Coder second_coder, size_t count) {
    Probe *probe = first_coder == second_coder ? probe_difference : probe_mixed_difference;
    return scan((Scanned){.first = first, .second = second}, count << first_coder, probe) >> first_coder;
}

ALWAYS_INLINE bool are_equal(const uint8_t *first, Coder first_coder, const uint8_t *second, Coder second_coder,
                             size_t count) {
    Probe *probe = first_coder == second_coder ? probe_difference : probe_mixed_difference;
    Scanned scanned = {.first = first, .second = second};
    size_t size = count << first_coder;
    return size <= SHORT_SCAN_BYTES ? scan_short(scanned, size, probe) == 0 : scan(scanned, size, probe) == size;
}

ALWAYS_INLINE uint16_t character_at(const uint8_t *string, Coder coder, size_t index) {
    return coder == LATIN1 ? string[index] : ((const uint16_t *)string)[index];
}

#endif
