// Adler-32.
#include "x86/kernels/checksum.h"
#include "x86/kernels/vectors.h"

static inline uint64_t add_long_lanes(Vector lanes) {
    VectorParts parts = {lanes};
    Block sum = parts.blocks[0];
    for (size_t i = 1; i < VECTOR_BLOCKS; i++) {
        sum = _mm_add_epi64(sum, parts.blocks[i]);
    }
    return (uint64_t)_mm_cvtsi128_si64(_mm_add_epi64(sum, _mm_unpackhi_epi64(sum, sum)));
}

ALWAYS_INLINE uint32_t adler32(uint32_t sum, const uint8_t *bytes, size_t size) {
    enum { MODULUS = 65521, RUN = 64 * 1024 }; // No lane overflows in a run.
    static const int8_t COUNTDOWN[] = {32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17,
                                       16, 15, 14, 13, 12, 11, 10, 9,  8,  7,  6,  5,  4,  3,  2,  1};
    const Vector weights = vector_load(COUNTDOWN + sizeof(COUNTDOWN) - VECTOR_BYTES);
    const Vector zero = WHOLE(setzero)();
    uint64_t low = sum & UINT16_MAX;
    uint64_t high = sum >> 16;
    while (size >= VECTOR_BYTES) {
        size_t run = align_down(MIN(size, RUN), VECTOR_BYTES);
        Vector total = zero;
        Vector earlier_totals = zero;
        Vector weighted = zero;
        for (size_t at = 0; at < run; at += VECTOR_BYTES) {
            Vector next = vector_load(bytes + at);
            earlier_totals = LANES(add_epi64)(earlier_totals, total);
            total = LANES(add_epi64)(total, LANES(sad_epu8)(next, zero));
            Vector products = LANES(madd_epi16)(LANES(maddubs_epi16)(next, weights), LANES(set1_epi16)(1));
            weighted = LANES(add_epi32)(weighted, products);
        }
        weighted = LANES(srli_epi64)(LANES(add_epi32)(weighted, LANES(slli_epi64)(weighted, 32)), 32);
        Vector added = LANES(add_epi64)(weighted, LANES(slli_epi64)(earlier_totals, __builtin_ctz(VECTOR_BYTES)));
        high += (low * run) + add_long_lanes(added);
        low += add_long_lanes(total);
        bytes += run;
        size -= run;
        if (size >= VECTOR_BYTES) {
            high %= MODULUS;
            low %= MODULUS;
        }
    }
    for (size_t i = 0; i < size; i++) {
        low += bytes[i];
        high += low;
    }
    return (uint32_t)((high % MODULUS) << 16 | (uint32_t)low % MODULUS);
}

static KernelResult adler32_array(int32_t sum, Ref array, int32_t start, int32_t size) {
    return add_bytes(adler32, sum, kernel_bytes(array, start, size), size);
}

static KernelResult adler32_memory(int32_t sum, const uint8_t *address, int32_t start, int32_t size) {
    return add_bytes(adler32, sum, memory_bytes(address, start, size), size);
}

const Kernel VARIANT(adler32_kernels)[] = {
    {INTRINSIC_ADLER32_ARRAY, LEAF(adler32_array), kernel_run_pinned, TYPE_VOID, 0},
    {INTRINSIC_ADLER32_MEMORY, LEAF(adler32_memory), kernel_run_pinned, TYPE_VOID, 0},
    {0},
};
