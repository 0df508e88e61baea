// Copies of characters between Latin-1 and UTF-16. The latter is in a char array, or in a byte array as in a string.
#include "x86/kernels/kernel.h"
#include "x86/kernels/partial_vectors.h"

// How many of an array's elements make a UTF-16 character.
enum { IN_CHARS = 1, IN_BYTES = 2 };

enum { LATIN1_GREATEST = UINT8_MAX, ASCII_GREATEST = INT8_MAX };

typedef struct {
    uint8_t *narrow;
    uint16_t *wide;
    uint16_t greatest; // That may be made narrow. All its bits are set.
} Conversion;

// Converts `count` characters from index `at`, unless it returns false.
typedef bool Step(Conversion conversion, size_t at, size_t count);

// The last chunk overlaps the one before it.
ALWAYS_INLINE size_t take_steps(Conversion conversion, size_t count, Step *step, size_t chunk) {
    size_t at = 0;
    for (; at + chunk < count; at += chunk) {
        if (!step(conversion, at, chunk)) {
            return at;
        }
    }
    return step(conversion, count - chunk, chunk) ? count : at;
}

// For one to two chunks.
ALWAYS_INLINE size_t take_two_steps(Conversion conversion, size_t count, Step *step, size_t chunk) {
    return step(conversion, 0, chunk) && step(conversion, count - chunk, chunk) ? count : 0;
}

// Returns how many characters are done. It leaves the rest to be done one by one.
ALWAYS_INLINE size_t convert_chunks(Conversion conversion, size_t count, Step *step) {
    enum { SMALL_CHUNK = 4, MEDIUM_CHUNK = 8 };
    if (count > 2 * MEDIUM_CHUNK) {
        return count >= VECTOR_BYTES ? take_steps(conversion, count, step, VECTOR_BYTES)
                                     : take_steps(conversion, count, step, MEDIUM_CHUNK);
    }
    if (count >= MEDIUM_CHUNK) {
        return take_two_steps(conversion, count, step, MEDIUM_CHUNK);
    }
    return count >= SMALL_CHUNK ? take_two_steps(conversion, count, step, SMALL_CHUNK) : 0;
}

#define CONVERSION_LEAF(name, body)                                                                       \
    SPLIT_LEAF(name, (Ref source, int32_t source_start, Ref target, int32_t target_start, int32_t count), \
               (source, source_start, target, target_start, count), (uint32_t)count <= BLOCK_BYTES, body)

ALWAYS_INLINE bool widen_chunk(Conversion conversion, size_t at, size_t count) {
    size_t size = MIN(2 * count, VECTOR_BYTES);
#pragma GCC unroll 2
    for (size_t done = 0; done < count; done += size / 2) {
        vector_store_part(conversion.wide + at + done, vector_load_latin1(conversion.narrow + at + done, size), size);
    }
    return true;
}

ALWAYS_INLINE KernelResult inflate(Ref source, int32_t source_start, Ref target, int32_t target_start, int32_t count,
                                   int32_t elements) {
    Conversion conversion = {.narrow = kernel_bytes(source, source_start, count),
                             .wide = kernel_items(target, target_start, count, sizeof(uint16_t), elements)};
    if (conversion.narrow == NULL || conversion.wide == NULL || source == target) {
        return KERNEL_DECLINED;
    }
    if (kernel_is_too_long(count)) {
        return KERNEL_TOO_LONG;
    }
    for (size_t at = convert_chunks(conversion, count, widen_chunk); at < (size_t)count; at++) {
        conversion.wide[at] = conversion.narrow[at];
    }
    return 0;
}

CONVERSION_LEAF(inflate_to_chars, inflate(source, source_start, target, target_start, count, IN_CHARS))
CONVERSION_LEAF(inflate_to_bytes, inflate(source, source_start, target, target_start, count, IN_BYTES))

ALWAYS_INLINE bool narrow_chunk(Conversion conversion, size_t at, size_t count) {
    if (count < VECTOR_BYTES) {
        Block chars =
            count == sizeof(uint64_t) ? block_load(conversion.wide + at) : _mm_loadu_si64(conversion.wide + at);
        if (!_mm_testc_si128(_mm_set1_epi16((int16_t)conversion.greatest), chars)) {
            return false;
        }
        vector_store_part(conversion.narrow + at, vector_around_block(_mm_packus_epi16(chars, chars)), count);
        return true;
    }
    Vector early = vector_load(conversion.wide + at);
    Vector late = vector_load(conversion.wide + at + (VECTOR_BYTES / 2));
    if (!WHOLE(testc)(LANES(set1_epi16)((int16_t)conversion.greatest), early | late)) {
        return false;
    }
    vector_store(conversion.narrow + at, vector_order_packed(LANES(packus_epi16)(early, late)));
    return true;
}

// Copies characters until one is above `greatest`. The result is how many it copied.
ALWAYS_INLINE KernelResult narrow(Ref source, int32_t source_start, Ref target, int32_t target_start, int32_t count,
                                  int32_t elements, uint16_t greatest) {
    Conversion conversion = {kernel_bytes(target, target_start, count),
                             kernel_items(source, source_start, count, sizeof(uint16_t), elements), greatest};
    if (conversion.narrow == NULL || conversion.wide == NULL || source == target) {
        return KERNEL_DECLINED;
    }
    if (kernel_is_too_long(count)) {
        return KERNEL_TOO_LONG;
    }
    size_t at = convert_chunks(conversion, count, narrow_chunk);
    for (; at < (size_t)count && conversion.wide[at] <= greatest; at++) {
        conversion.narrow[at] = (uint8_t)conversion.wide[at];
    }
    return (KernelResult)at;
}

CONVERSION_LEAF(encode_chars, narrow(source, source_start, target, target_start, count, IN_CHARS, LATIN1_GREATEST))
CONVERSION_LEAF(encode_string, narrow(source, source_start, target, target_start, count, IN_BYTES, LATIN1_GREATEST))
CONVERSION_LEAF(encode_ascii, narrow(source, source_start, target, target_start, count, IN_CHARS, ASCII_GREATEST))

ALWAYS_INLINE KernelResult all_or_nothing(KernelResult copied, int32_t count) {
    return copied < 0 || copied == count ? copied : 0;
}

CONVERSION_LEAF(compress_chars,
                all_or_nothing(narrow(source, source_start, target, target_start, count, IN_CHARS, LATIN1_GREATEST),
                               count))
CONVERSION_LEAF(compress_bytes,
                all_or_nothing(narrow(source, source_start, target, target_start, count, IN_BYTES, LATIN1_GREATEST),
                               count))

static KernelResult get_chars(Ref source_array, int32_t start, int32_t end, Ref target_array, int32_t target_start) {
    int64_t count = (int64_t)end - start;
    const uint16_t *source = kernel_items(source_array, start, count, sizeof(uint16_t), IN_BYTES);
    uint16_t *target = kernel_items(target_array, target_start, count, sizeof(uint16_t), IN_CHARS);
    if (source == NULL || target == NULL) {
        return KERNEL_DECLINED;
    }
    if (kernel_is_too_long(count)) {
        return KERNEL_TOO_LONG;
    }
    move_bytes(target, source, count * sizeof(uint16_t));
    return 0;
}

const Kernel VARIANT(conversion_kernels)[] = {
    {INTRINSIC_INFLATE_TO_CHARS, LEAF(inflate_to_chars), kernel_run_pinned, TYPE_CHAR, 0},
    {INTRINSIC_INFLATE_TO_BYTES, LEAF(inflate_to_bytes), kernel_run_pinned, TYPE_BYTE, 0},
    {INTRINSIC_COMPRESS_CHARS, LEAF(compress_chars), kernel_run_pinned, TYPE_BYTE, 0},
    {INTRINSIC_COMPRESS_BYTES, LEAF(compress_bytes), kernel_run_pinned, TYPE_BYTE, 0},
    {INTRINSIC_ENCODE_LATIN1_CHARS, LEAF(encode_chars), kernel_run_pinned, TYPE_BYTE, 0},
    {INTRINSIC_ENCODE_LATIN1_STRING, LEAF(encode_string), kernel_run_pinned, TYPE_BYTE, 0},
    {INTRINSIC_ENCODE_ASCII, LEAF(encode_ascii), kernel_run_pinned, TYPE_BYTE, 0},
    {INTRINSIC_UTF16_GET_CHARS, LEAF(get_chars), kernel_run_pinned, TYPE_CHAR, 0},
    {0},
};
