// CRC-32 and CRC-32C.
#include "x86/kernels/checksum.h"
#include "x86/kernels/vectors.h"

// The CRC-32 of each byte, which is the sum of those of its bits.
#define WITH_BIT_0(crc) (crc), (crc) ^ 0x77073096
#define WITH_BIT_1(crc) WITH_BIT_0(crc), WITH_BIT_0((crc) ^ 0xee0e612c)
#define WITH_BIT_2(crc) WITH_BIT_1(crc), WITH_BIT_1((crc) ^ 0x076dc419)
#define WITH_BIT_3(crc) WITH_BIT_2(crc), WITH_BIT_2((crc) ^ 0x0edb8832)
#define WITH_BIT_4(crc) WITH_BIT_3(crc), WITH_BIT_3((crc) ^ 0x1db71064)
#define WITH_BIT_5(crc) WITH_BIT_4(crc), WITH_BIT_4((crc) ^ 0x3b6e20c8)
#define WITH_BIT_6(crc) WITH_BIT_5(crc), WITH_BIT_5((crc) ^ 0x76dc4190)
static const uint32_t CRC32_OF_BYTE[256] = {WITH_BIT_6(0), WITH_BIT_6(0xedb88320)};

static inline uint32_t add_byte(uint32_t crc, uint8_t byte) {
    return (crc >> 8) ^ CRC32_OF_BYTE[(uint8_t)crc ^ byte];
}

static KernelResult crc32_byte(int32_t sum, int32_t byte) {
    return ~add_byte(~(uint32_t)sum, (uint8_t)byte);
}

// CRC-32 by folding and Barrett's reduction, after Gopal and others, "Fast CRC Computation for Generic
// Polynomials Using PCLMULQDQ Instruction". All constants have their bits reflected, as the data has.
// These move data forwards: x to the distance in bits, less and plus 32.
#define BY_BLOCK _mm_set_epi64x(0x0ccaa009e, 0x1751997d0)
#define BY_FOUR_BLOCKS _mm_set_epi64x(0x1c6e41596, 0x154442bd4)
#define BY_EIGHT_BLOCKS _mm_set_epi64x(0x14a7fe880, 0x1e88ef372)
#define BY_SIXTEEN_BLOCKS _mm_set_epi64x(0x1322d1430, 0x11542778a)

static inline Block fold_block(Block early, Block late) {
    return _mm_clmulepi64_si128(early, BY_BLOCK, 0x00) ^ _mm_clmulepi64_si128(early, BY_BLOCK, 0x11) ^ late;
}

static inline uint32_t reduce_block(Block block) {
    const Block by_word = _mm_cvtsi64_si128(0x163cd6124);
    const Block polynomial_and_inverse = _mm_set_epi64x(0x1db710641, 0x1f7011641);
    const Block first_word = _mm_cvtsi32_si128(-1);
    block = _mm_clmulepi64_si128(block, BY_BLOCK, 0x10) ^ _mm_srli_si128(block, sizeof(uint64_t));
    block = _mm_clmulepi64_si128(block & first_word, by_word, 0x00) ^ _mm_srli_si128(block, sizeof(uint32_t));
    Block quotient = _mm_clmulepi64_si128(block & first_word, polynomial_and_inverse, 0x00) & first_word;
    return (uint32_t)_mm_extract_epi32(block ^ _mm_clmulepi64_si128(quotient, polynomial_and_inverse, 0x10), 1);
}

enum { FOLDED_VECTORS = 4, FOLDED_BYTES = FOLDED_VECTORS * VECTOR_BYTES };

// `size` is a positive multiple of FOLDED_BYTES.
__attribute__((noinline)) static Block fold_vectors(Block start, const uint8_t *bytes, size_t size) {
    const Vector powers = vector_repeat_block(VECTOR_BLOCKS == 1   ? BY_FOUR_BLOCKS
                                              : VECTOR_BLOCKS == 2 ? BY_EIGHT_BLOCKS
                                                                   : BY_SIXTEEN_BLOCKS);
    VectorParts lanes[FOLDED_VECTORS];
    memcpy(lanes, bytes, sizeof(lanes));
    lanes[0].vector ^= vector_from_block(start);
    for (size_t at = FOLDED_BYTES; at < size; at += FOLDED_BYTES) {
#pragma GCC unroll 4
        for (size_t lane = 0; lane < FOLDED_VECTORS; lane++) {
            lanes[lane].vector = vector_multiply_without_carries(lanes[lane].vector, powers, 0x00) ^
                                 vector_multiply_without_carries(lanes[lane].vector, powers, 0x11) ^
                                 vector_load(bytes + at + (lane * VECTOR_BYTES));
        }
    }
    Block folded = lanes[0].blocks[0];
#pragma GCC unroll 16
    for (size_t i = 1; i < FOLDED_BYTES / BLOCK_BYTES; i++) {
        folded = fold_block(folded, lanes[i / VECTOR_BLOCKS].blocks[i % VECTOR_BLOCKS]);
    }
    return folded;
}

ALWAYS_INLINE uint32_t crc32(uint32_t sum, const uint8_t *bytes, size_t size) {
    uint32_t crc = ~sum;
    size_t at = 0;
    if (size >= BLOCK_BYTES) {
        Block start = _mm_cvtsi32_si128((int32_t)crc);
        at = size >= FOLDED_BYTES ? align_down(size, FOLDED_BYTES) : BLOCK_BYTES;
        Block folded = size >= FOLDED_BYTES ? fold_vectors(start, bytes, at) : _mm_xor_si128(start, block_load(bytes));
        for (; at + BLOCK_BYTES <= size; at += BLOCK_BYTES) {
            folded = fold_block(folded, block_load(bytes + at));
        }
        crc = reduce_block(folded);
    }
    for (; at < size; at++) {
        crc = add_byte(crc, bytes[at]);
    }
    return ~crc;
}

// Given x^(8n - 33) modulo CRC-32C's polynomial, a word whose CRC is what `crc` becomes after n zero bytes.
static inline Block crc32c_advance(uint64_t crc, uint32_t power) {
    return _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)crc), _mm_cvtsi32_si128((int32_t)power), 0x00);
}

enum { STRETCH = 256, THREE_STRETCHES = 3 * STRETCH };

// The instruction takes three cycles, so three stretches go side by side, and none waits for those before it.
static uint64_t crc32c_stretches(uint64_t crc, const uint8_t *bytes, size_t size) {
    for (const uint8_t *start = bytes; start < bytes + size; start += THREE_STRETCHES) {
        uint64_t first = 0;
        uint64_t second = 0;
        uint64_t third = 0;
#pragma GCC unroll 4
        for (const uint8_t *word = start; word < start + STRETCH; word += sizeof(uint64_t)) {
            first = _mm_crc32_u64(first, load_u64(word));
            second = _mm_crc32_u64(second, load_u64(word + STRETCH));
            third = _mm_crc32_u64(third, load_u64(word + (2 * STRETCH)));
        }
        Block advanced =
            crc32c_advance(crc, 0xd7a4825c) ^ crc32c_advance(first, 0xdd7e3b0c) ^ crc32c_advance(second, 0xb9e02b86);
        crc = _mm_crc32_u64(0, (uint64_t)_mm_cvtsi128_si64(advanced)) ^ third;
    }
    return crc;
}

ALWAYS_INLINE uint32_t crc32c(uint32_t sum, const uint8_t *bytes, size_t size) {
    size_t at = 0;
    uint64_t wide = sum;
    if (UNLIKELY(size >= THREE_STRETCHES)) {
        at = size - (size % THREE_STRETCHES);
        wide = crc32c_stretches(wide, bytes, at);
    }
    for (; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        wide = _mm_crc32_u64(wide, load_u64(bytes + at));
    }
    for (sum = (uint32_t)wide; at < size; at++) {
        sum = _mm_crc32_u8(sum, bytes[at]);
    }
    return sum;
}

static KernelResult crc32_array(int32_t sum, Ref array, int32_t start, int32_t size) {
    return add_bytes(crc32, sum, kernel_bytes(array, start, size), size);
}

static KernelResult crc32_memory(int32_t sum, const uint8_t *address, int32_t start, int32_t size) {
    return add_bytes(crc32, sum, memory_bytes(address, start, size), size);
}

static KernelResult crc32c_array(int32_t sum, Ref array, int32_t start, int32_t end) {
    int64_t size = (int64_t)end - start;
    return add_bytes(crc32c, sum, kernel_bytes(array, start, size), size);
}

static KernelResult crc32c_memory(int32_t sum, const uint8_t *address, int32_t start, int32_t end) {
    int64_t size = (int64_t)end - start;
    return add_bytes(crc32c, sum, memory_bytes(address, start, size), size);
}

const Kernel VARIANT(crc_kernels)[] = {
    {INTRINSIC_CRC32_BYTE, LEAF(crc32_byte), NULL, TYPE_VOID, 0},
    {INTRINSIC_CRC32_ARRAY, LEAF(crc32_array), kernel_run_pinned, TYPE_VOID, NEEDS_CLMUL},
    {INTRINSIC_CRC32_MEMORY, LEAF(crc32_memory), kernel_run_pinned, TYPE_VOID, NEEDS_CLMUL},
    {INTRINSIC_CRC32C_ARRAY, LEAF(crc32c_array), kernel_run_pinned, TYPE_VOID, 1 << CPU_CLMUL},
    {INTRINSIC_CRC32C_MEMORY, LEAF(crc32c_memory), kernel_run_pinned, TYPE_VOID, 1 << CPU_CLMUL},
    {0},
};
