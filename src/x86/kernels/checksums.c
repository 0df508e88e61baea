// CRC-32, CRC-32C and Adler-32.
#include "x86/kernels/kernel.h"

#include "x86/kernels/vectors.h"

#define WITH_CLMUL __attribute__((target("sse4.2,pclmul")))

typedef uint32_t Checksum(uint32_t sum, const uint8_t *bytes, size_t size);

// CRC-32 by folding and Barrett's reduction, after Gopal and others, "Fast CRC Computation for Generic
// Polynomials Using PCLMULQDQ Instruction". All constants have their bits reflected, as the data has.
WITH_CLMUL static uint32_t reduce_word(uint32_t word) {
    const __m128i polynomial_and_inverse = _mm_set_epi64x(0x1db710641, 0x1f7011641);
    __m128i quotient = _mm_clmulepi64_si128(_mm_cvtsi32_si128((int32_t)word), polynomial_and_inverse, 0x00);
    quotient = _mm_and_si128(quotient, _mm_cvtsi32_si128(-1));
    return (uint32_t)_mm_extract_epi32(_mm_clmulepi64_si128(quotient, polynomial_and_inverse, 0x10), 1);
}

WITH_CLMUL static uint32_t reduce_bytes(uint32_t crc, const uint8_t *bytes, size_t size) {
    for (; size >= sizeof(uint32_t); size -= sizeof(uint32_t), bytes += sizeof(uint32_t)) {
        crc = reduce_word(crc ^ load_u32(bytes));
    }
    for (size_t i = 0; i < size; i++) {
        crc = (crc >> 8) ^ reduce_word((crc ^ bytes[i]) << 24);
    }
    return crc;
}

// Moves `early` forwards by the distance that `powers` stand for, onto `late`.
WITH_CLMUL static __m128i fold(__m128i early, __m128i powers, __m128i late) {
    return _mm_clmulepi64_si128(early, powers, 0x00) ^ _mm_clmulepi64_si128(early, powers, 0x11) ^ late;
}

WITH_CLMUL static uint32_t crc32(uint32_t sum, const uint8_t *bytes, size_t size) {
    enum { LANES = 4, STRIDE = LANES * VECTOR_BYTES };
    const __m128i by_stride = _mm_set_epi64x(0x1c6e41596, 0x154442bd4);
    const __m128i by_vector = _mm_set_epi64x(0x0ccaa009e, 0x1751997d0);
    if (size < VECTOR_BYTES) {
        return ~reduce_bytes(~sum, bytes, size);
    }
    __m128i folded = vector_load(bytes) ^ _mm_cvtsi32_si128((int32_t)~sum);
    size_t at = VECTOR_BYTES;
    if (size >= STRIDE) {
        __m128i lanes[LANES] = {folded, vector_load(bytes + 16), vector_load(bytes + 32), vector_load(bytes + 48)};
        for (at = STRIDE; at + STRIDE <= size; at += STRIDE) {
#pragma GCC unroll 4
            for (size_t lane = 0; lane < LANES; lane++) {
                lanes[lane] = fold(lanes[lane], by_stride, vector_load(bytes + at + (lane * VECTOR_BYTES)));
            }
        }
        folded = fold(fold(fold(lanes[0], by_vector, lanes[1]), by_vector, lanes[2]), by_vector, lanes[3]);
    }
    for (; at + VECTOR_BYTES <= size; at += VECTOR_BYTES) {
        folded = fold(folded, by_vector, vector_load(bytes + at));
    }
    return ~reduce_bytes(reduce_bytes(0, (const uint8_t *)&folded, VECTOR_BYTES), bytes + at, size - at);
}

// What a CRC-32C becomes after n zero bytes, given x^(8n - 33) modulo its polynomial.
WITH_CLMUL static uint64_t crc32c_advance(uint64_t crc, int32_t power) {
    __m128i product = _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)crc), _mm_cvtsi32_si128(power), 0x00);
    return _mm_crc32_u64(0, (uint64_t)_mm_cvtsi128_si64(product));
}

WITH_CLMUL static uint32_t crc32c(uint32_t sum, const uint8_t *bytes, size_t size) {
    // The instruction takes three cycles, so three stretches go side by side.
    enum { STRETCH = 256, TWO_STRETCHES = 2 * STRETCH, STRIDE = 3 * STRETCH };
    size_t at = 0;
    uint64_t wide = sum;
    for (; at + STRIDE <= size; at += STRIDE) {
        uint64_t second = 0;
        uint64_t third = 0;
        for (const uint8_t *word = bytes + at; word < bytes + at + STRETCH; word += sizeof(uint64_t)) {
            wide = _mm_crc32_u64(wide, load_u64(word));
            second = _mm_crc32_u64(second, load_u64(word + STRETCH));
            third = _mm_crc32_u64(third, load_u64(word + TWO_STRETCHES));
        }
        wide = crc32c_advance(wide, (int32_t)0xdd7e3b0c) ^ crc32c_advance(second, (int32_t)0xb9e02b86) ^ third;
    }
    for (; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        wide = _mm_crc32_u64(wide, load_u64(bytes + at));
    }
    for (sum = (uint32_t)wide; at < size; at++) {
        sum = _mm_crc32_u8(sum, bytes[at]);
    }
    return sum;
}

WITH_SSE4 static uint64_t add_lanes(__m128i lanes) {
    return (uint64_t)(uint32_t)_mm_extract_epi32(lanes, 0) + (uint32_t)_mm_extract_epi32(lanes, 1) +
           (uint32_t)_mm_extract_epi32(lanes, 2) + (uint32_t)_mm_extract_epi32(lanes, 3);
}

WITH_SSE4 static uint32_t adler32(uint32_t sum, const uint8_t *bytes, size_t size) {
    enum { MODULUS = 65521, RUN = 1024 * VECTOR_BYTES }; // No lane overflows in a run.
    const __m128i weights = _mm_set_epi8(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16);
    uint64_t low = sum & UINT16_MAX;
    uint64_t high = sum >> 16;
    while (size >= VECTOR_BYTES) {
        size_t run = align_down(MIN(size, RUN), VECTOR_BYTES);
        __m128i total = _mm_setzero_si128();
        __m128i earlier_totals = total;
        __m128i weighted = total;
        for (size_t at = 0; at < run; at += VECTOR_BYTES) {
            __m128i next = vector_load(bytes + at);
            earlier_totals = _mm_add_epi32(earlier_totals, total);
            total = _mm_add_epi32(total, _mm_sad_epu8(next, _mm_setzero_si128()));
            weighted = _mm_add_epi32(weighted, _mm_madd_epi16(_mm_maddubs_epi16(next, weights), _mm_set1_epi16(1)));
        }
        high = (high + (low * run) + (add_lanes(earlier_totals) * VECTOR_BYTES) + add_lanes(weighted)) % MODULUS;
        low = (low + add_lanes(total)) % MODULUS;
        bytes += run;
        size -= run;
    }
    for (size_t i = 0; i < size; i++) {
        low += bytes[i];
        high += low;
    }
    return (uint32_t)((high % MODULUS) << 16 | low % MODULUS);
}

// (sum, array, start, ...)
static KernelResult sum_array(Thread *self, const Value *arguments, int64_t size, Checksum *checksum) {
    uint32_t sum = (uint32_t)arguments[0].as_int;
    const uint8_t *bytes = kernel_bytes(arguments[1].as_ref, arguments[2].as_int, size);
    if (bytes == NULL) {
        return KERNEL_DECLINED;
    }
    KERNEL_WORK(self, size, arguments[1].as_ref, REF_NULL);
    return kernel_result(checksum(sum, bytes, size));
}

// (sum, address, start, ...)
static KernelResult sum_memory(Thread *self, const Value *arguments, int64_t size, Checksum *checksum) {
    if (size < 0 || arguments[1].as_long == 0) {
        return KERNEL_DECLINED;
    }
    KERNEL_WORK(self, size, REF_NULL, REF_NULL);
    return kernel_result(
        checksum(arguments[0].as_int, (const uint8_t *)arguments[1].as_long + arguments[3].as_int, size));
}

KernelResult kernel_crc32_array(Thread *self, const Value *arguments) {
    return sum_array(self, arguments, arguments[3].as_int, crc32);
}

KernelResult kernel_crc32_memory(Thread *self, const Value *arguments) {
    return sum_memory(self, arguments, arguments[4].as_int, crc32);
}

// These two are given an end instead of a size.
KernelResult kernel_crc32c_array(Thread *self, const Value *arguments) {
    return sum_array(self, arguments, (int64_t)arguments[3].as_int - arguments[2].as_int, crc32c);
}

KernelResult kernel_crc32c_memory(Thread *self, const Value *arguments) {
    return sum_memory(self, arguments, (int64_t)arguments[4].as_int - arguments[3].as_int, crc32c);
}

KernelResult kernel_adler32_array(Thread *self, const Value *arguments) {
    return sum_array(self, arguments, arguments[3].as_int, adler32);
}

KernelResult kernel_adler32_memory(Thread *self, const Value *arguments) {
    return sum_memory(self, arguments, arguments[4].as_int, adler32);
}
