// Kernels that compare, search, hash and convert strings and arrays. A UTF-16 string is a byte array.
#include "x86/kernels/kernel.h"

#include "runtime/frame.h"
#include "x86/kernels/vectors.h"

enum { CHARS_PER_VECTOR = VECTOR_BYTES / sizeof(uint16_t) };

// Of a char array, or of a byte array that holds UTF-16.
static uint16_t *characters(Ref array, int64_t start, int64_t count) {
    if (array == REF_NULL) {
        return NULL;
    }
    return kernel_items(array, start, count, sizeof(uint16_t), object_class(array)->element_shift == 0 ? 2 : 1);
}

// The index of the first byte that differs, or `size`.
static inline size_t first_difference(const uint8_t *left, const uint8_t *right, size_t size) {
    enum { STRETCH = 512 }; // The C library has wider vectors, but does not say where the difference is.
    size_t at = 0;
    while (at + STRETCH <= size && memcmp(left + at, right + at, STRETCH) == 0) {
        at += STRETCH;
    }
    for (; at + VECTOR_BYTES <= size; at += VECTOR_BYTES) {
        uint16_t different = ~_mm_movemask_epi8(_mm_cmpeq_epi8(vector_load(left + at), vector_load(right + at)));
        if (different != 0) {
            return at + __builtin_ctz(different);
        }
    }
    if (at + sizeof(uint64_t) <= size && load_u64(left + at) == load_u64(right + at)) {
        at += sizeof(uint64_t);
    }
    while (at < size && left[at] == right[at]) {
        at++;
    }
    return at;
}

// The same for the start of two arrays. An object is padded to whole words, which may be read.
static inline size_t first_difference_in_arrays(Thread *self, Ref left, Ref right, size_t size) {
    KERNEL_WORK(self, size, left, right);
    const uint8_t *left_bytes = array_elements(left);
    const uint8_t *right_bytes = array_elements(right);
    size_t at = align_down(size, VECTOR_BYTES);
    size_t found = first_difference(left_bytes, right_bytes, at);
    if (found < at) {
        return found;
    }
    for (; at < size; at += sizeof(uint64_t)) {
        uint64_t different = load_u64(left_bytes + at) ^ load_u64(right_bytes + at);
        if (different != 0) {
            return MIN(size, at + (__builtin_ctzl(different) / 8));
        }
    }
    return size;
}

KernelResult kernel_equal_strings(Thread *self, const Value *arguments) {
    Ref left = arguments[0].as_ref;
    Ref right = arguments[1].as_ref;
    if (left == REF_NULL || right == REF_NULL) {
        return KERNEL_DECLINED;
    }
    size_t size = array_length(left);
    return kernel_result(array_length(right) == array_length(left) &&
                         first_difference_in_arrays(self, left, right, size) == size);
}

static inline KernelResult compare_strings(Thread *self, const Value *arguments, unsigned shift) {
    if (arguments[0].as_ref == REF_NULL || arguments[1].as_ref == REF_NULL) {
        return KERNEL_DECLINED;
    }
    int32_t left_length = array_length(arguments[0].as_ref) >> shift;
    int32_t right_length = array_length(arguments[1].as_ref) >> shift;
    size_t common = MIN(left_length, right_length);
    size_t at = first_difference_in_arrays(self, arguments[0].as_ref, arguments[1].as_ref, common << shift) >> shift;
    if (at == common) {
        return kernel_result(left_length - right_length);
    }
    const void *left = array_elements(arguments[0].as_ref);
    const void *right = array_elements(arguments[1].as_ref);
    return kernel_result(shift == 0 ? ((const uint8_t *)left)[at] - ((const uint8_t *)right)[at]
                                    : ((const uint16_t *)left)[at] - ((const uint16_t *)right)[at]);
}

KernelResult kernel_compare_latin1(Thread *self, const Value *arguments) {
    return compare_strings(self, arguments, 0);
}

KernelResult kernel_compare_utf16(Thread *self, const Value *arguments) {
    return compare_strings(self, arguments, 1);
}

// Each of eight lanes hashes every eighth character; their powers of 31 combine them at the end.
WITH_SSE4 static inline KernelResult hash_string(Thread *self, Ref string, unsigned shift) {
    enum { P2 = 31 * 31, P3 = P2 * 31, P4 = P3 * 31 };
    if (string == REF_NULL) {
        return KERNEL_DECLINED;
    }
    size_t length = (size_t)array_length(string) >> shift;
    KERNEL_WORK(self, length, string, REF_NULL);
    const uint8_t *bytes = array_elements(string);
    const __m128i stride = _mm_set1_epi32((int32_t)((uint32_t)P4 * P4));
    __m128i early = _mm_setzero_si128();
    __m128i late = early;
    size_t at = 0;
    for (; at + CHARS_PER_VECTOR <= length; at += CHARS_PER_VECTOR) {
        __m128i chars = shift == 0 ? _mm_cvtepu8_epi16(_mm_loadu_si64(bytes + at)) : vector_load(bytes + (2 * at));
        early = _mm_add_epi32(_mm_mullo_epi32(early, stride), _mm_cvtepu16_epi32(chars));
        late = _mm_add_epi32(_mm_mullo_epi32(late, stride), _mm_unpackhi_epi16(chars, _mm_setzero_si128()));
    }
    __m128i lanes = _mm_add_epi32(_mm_mullo_epi32(early, _mm_set1_epi32(P4)), late);
    lanes = _mm_mullo_epi32(lanes, _mm_set_epi32(1, 31, P2, P3));
    lanes = _mm_hadd_epi32(lanes, lanes);
    uint32_t hash = at == 0 ? 0 : (uint32_t)_mm_cvtsi128_si32(_mm_hadd_epi32(lanes, lanes));
    for (; at < length; at++) {
        hash = (31 * hash) + (shift == 0 ? bytes[at] : ((const uint16_t *)bytes)[at]);
    }
    return kernel_result(hash);
}

WITH_SSE4 KernelResult kernel_hash_latin1(Thread *self, const Value *arguments) {
    return hash_string(self, arguments[0].as_ref, 0);
}

WITH_SSE4 KernelResult kernel_hash_utf16(Thread *self, const Value *arguments) {
    return hash_string(self, arguments[0].as_ref, 1);
}

// Looks at sixteen places at once for the pattern's first and last bytes. `places` is how many it may start at,
// and `allowed` has a bit for those of the sixteen at which a character starts.
static int64_t find_pattern(const uint8_t *text, size_t places, const uint8_t *pattern, size_t size, unsigned allowed) {
    const __m128i first = _mm_set1_epi8((char)pattern[0]);
    const __m128i last = _mm_set1_epi8((char)pattern[size - 1]);
    for (size_t at = 0; at < places; at += VECTOR_BYTES) {
        // The last look starts early, in the array or its header, so as not to run past the end.
        size_t early = VECTOR_BYTES - MIN(places - at, VECTOR_BYTES);
        __m128i starts = _mm_cmpeq_epi8(vector_load(text + at - early), first);
        __m128i ends = _mm_cmpeq_epi8(vector_load(text + at - early + size - 1), last);
        for (unsigned hits = ((unsigned)_mm_movemask_epi8(starts & ends) >> early) & allowed; hits != 0;
             hits &= hits - 1) {
            if (size <= 2 || first_difference(text + at + __builtin_ctz(hits), pattern, size) == size) {
                return (int64_t)at + __builtin_ctz(hits);
            }
        }
    }
    return -1;
}

// (text, its length, pattern, its length, where to start), in characters of `width` bytes.
static inline KernelResult find_string(Thread *self, const Value *arguments, int64_t width) {
    int64_t length = arguments[1].as_int * width;
    int64_t size = arguments[3].as_int * width;
    int64_t start = arguments[4].as_int * width;
    const uint8_t *text = kernel_bytes(arguments[0].as_ref, 0, length);
    const uint8_t *pattern = kernel_bytes(arguments[2].as_ref, 0, size);
    if (text == NULL || pattern == NULL || size == 0 || start < 0) {
        return KERNEL_DECLINED;
    }
    int64_t places = length - size + 1 - start;
    if (places <= 0) {
        return kernel_result(-1);
    }
    KERNEL_WORK(self, (size_t)places * size, arguments[0].as_ref, arguments[2].as_ref);
    int64_t found = find_pattern(text + start, places, pattern, size, width == 1 ? 0xffff : 0x5555);
    return kernel_result(found < 0 ? -1 : (start + found) / width);
}

KernelResult kernel_find_latin1(Thread *self, const Value *arguments) {
    return find_string(self, arguments, sizeof(uint8_t));
}

KernelResult kernel_find_utf16(Thread *self, const Value *arguments) {
    return find_string(self, arguments, sizeof(uint16_t));
}

// (text, character, start, end)
KernelResult kernel_find_latin1_character(Thread *self, const Value *arguments) {
    int32_t start = arguments[2].as_int;
    int64_t count = MAX((int64_t)arguments[3].as_int - start, 0);
    const uint8_t *text = kernel_bytes(arguments[0].as_ref, start, count);
    if (text == NULL) {
        return count == 0 ? kernel_result(-1) : KERNEL_DECLINED;
    }
    uint8_t wanted = (uint8_t)arguments[1].as_int;
    KERNEL_WORK(self, count, arguments[0].as_ref, REF_NULL);
    const uint8_t *found = memchr(text, wanted, count);
    return kernel_result(found == NULL ? -1 : start + (found - text));
}

KernelResult kernel_find_utf16_character(Thread *self, const Value *arguments) {
    int32_t wanted = arguments[1].as_int;
    int32_t start = arguments[2].as_int;
    int64_t count = (int64_t)arguments[3].as_int - start;
    const uint16_t *text = characters(arguments[0].as_ref, start, count);
    if (text == NULL || wanted != (uint16_t)wanted) {
        return KERNEL_DECLINED;
    }
    KERNEL_WORK(self, count, arguments[0].as_ref, REF_NULL);
    int64_t at = 0;
    while (at + CHARS_PER_VECTOR <= count &&
           _mm_movemask_epi8(_mm_cmpeq_epi16(vector_load(text + at), _mm_set1_epi16((int16_t)wanted))) == 0) {
        at += CHARS_PER_VECTOR;
    }
    while (at < count && text[at] != wanted) {
        at++;
    }
    return kernel_result(at == count ? -1 : start + at);
}

// (source, its start, target, its start, count), as for all the conversions.
WITH_SSE4 KernelResult kernel_inflate(Thread *self, const Value *arguments) {
    int32_t count = arguments[4].as_int;
    const uint8_t *source = kernel_bytes(arguments[0].as_ref, arguments[1].as_int, count);
    uint16_t *target = characters(arguments[2].as_ref, arguments[3].as_int, count);
    if (source == NULL || target == NULL || arguments[0].as_ref == arguments[2].as_ref) {
        return KERNEL_DECLINED;
    }
    KERNEL_WORK(self, count, arguments[0].as_ref, arguments[2].as_ref);
    int64_t at = 0;
    for (; at + CHARS_PER_VECTOR <= count; at += CHARS_PER_VECTOR) {
        vector_store(target + at, _mm_cvtepu8_epi16(_mm_loadu_si64(source + at)));
    }
    for (; at < count; at++) {
        target[at] = source[at];
    }
    return kernel_result(0);
}

// Copies characters until one is above `greatest`, whose bits are all set. The result is how many it copied.
WITH_SSE4 static KernelResult narrow(Thread *self, const Value *arguments, uint16_t greatest) {
    int32_t count = arguments[4].as_int;
    const uint16_t *source = characters(arguments[0].as_ref, arguments[1].as_int, count);
    uint8_t *target = kernel_bytes(arguments[2].as_ref, arguments[3].as_int, count);
    if (source == NULL || target == NULL || arguments[0].as_ref == arguments[2].as_ref) {
        return KERNEL_DECLINED;
    }
    KERNEL_WORK(self, count, arguments[0].as_ref, arguments[2].as_ref);
    int64_t at = 0;
    for (; at + CHARS_PER_VECTOR <= count; at += CHARS_PER_VECTOR) {
        __m128i chars = vector_load(source + at);
        if (!_mm_testc_si128(_mm_set1_epi16((int16_t)greatest), chars)) {
            break;
        }
        _mm_storeu_si64(target + at, _mm_packus_epi16(chars, chars));
    }
    for (; at < count && source[at] <= greatest; at++) {
        target[at] = (uint8_t)source[at];
    }
    return kernel_result(at);
}

KernelResult kernel_compress(Thread *self, const Value *arguments) {
    int32_t count = arguments[4].as_int;
    KernelResult copied = narrow(self, arguments, UINT8_MAX);
    return copied.is_done && copied.value != count ? kernel_result(0) : copied;
}

KernelResult kernel_encode_latin1(Thread *self, const Value *arguments) {
    return narrow(self, arguments, UINT8_MAX);
}

KernelResult kernel_encode_ascii(Thread *self, const Value *arguments) {
    return narrow(self, arguments, INT8_MAX);
}

// (source, start, end, target, its start)
KernelResult kernel_copy_utf16(Thread *self, const Value *arguments) {
    int64_t count = (int64_t)arguments[2].as_int - arguments[1].as_int;
    const uint16_t *source = characters(arguments[0].as_ref, arguments[1].as_int, count);
    uint16_t *target = characters(arguments[3].as_ref, arguments[4].as_int, count);
    if (source == NULL || target == NULL) {
        return KERNEL_DECLINED;
    }
    KERNEL_WORK(self, count, arguments[0].as_ref, arguments[3].as_ref);
    memcpy(target, source, count * sizeof(uint16_t));
    return kernel_result(0);
}

// (bytes, start, count)
KernelResult kernel_has_negatives(Thread *self, const Value *arguments) {
    int32_t count = arguments[2].as_int;
    const uint8_t *bytes = kernel_bytes(arguments[0].as_ref, arguments[1].as_int, count);
    if (bytes == NULL) {
        return KERNEL_DECLINED;
    }
    // The last vector may overlap the one before it, or the array's header.
    KERNEL_WORK(self, count, arguments[0].as_ref, REF_NULL);
    int64_t at = 0;
    for (; at + VECTOR_BYTES < count; at += VECTOR_BYTES) {
        if (_mm_movemask_epi8(vector_load(bytes + at)) != 0) {
            return kernel_result(true);
        }
    }
    unsigned signs = _mm_movemask_epi8(vector_load(bytes + count - VECTOR_BYTES));
    return kernel_result(signs >> (VECTOR_BYTES - (count - at)) != 0);
}

static const uint8_t *unsafe_address(Ref base, int64_t offset) {
    return base == REF_NULL ? (const uint8_t *)offset : object_field(base, offset);
}

// (object, offset, object, offset, count, log2 of an element's size). The complement of 0 says that none is left over.
KernelResult kernel_mismatch(Thread *self, const Value *arguments) {
    Ref left = arguments[0].as_ref;
    Ref right = arguments[3].as_ref;
    int32_t shift = arguments[7].as_int;
    size_t size = (size_t)MAX(arguments[6].as_int, 0) << shift;
    const uint8_t *left_bytes = unsafe_address(left, arguments[1].as_long);
    const uint8_t *right_bytes = unsafe_address(right, arguments[4].as_long);
    KERNEL_WORK(self, size, left, right);
    size_t at = first_difference(left_bytes, right_bytes, size);
    return kernel_result(at == size ? ~0 : (int64_t)(at >> shift));
}

// Every store starts at an element, so the last may overlap the one before it.
static void fill_bytes(uint8_t *bytes, size_t size, uint64_t element, unsigned shift) {
    enum { WORTH_A_CALL = 256 };
    static const uint64_t REPEATERS[] = {0x0101010101010101, 0x0001000100010001, 0x0000000100000001, 1};
    uint64_t word = (element & (UINT64_MAX >> (64 - (8 << shift)))) * REPEATERS[shift];
    if (size < VECTOR_BYTES) {
        for (size_t at = 0; at < size; at++) {
            bytes[at] = (uint8_t)__rorq(word, (int)(8 * at % 64));
        }
    } else if (size >= WORTH_A_CALL && word == (word & UINT8_MAX) * REPEATERS[0]) {
        memset(bytes, (uint8_t)word, size);
    } else {
#pragma GCC unroll 2
        for (size_t at = 0; at < size - VECTOR_BYTES; at += VECTOR_BYTES) {
            vector_store(bytes + at, _mm_set1_epi64x((int64_t)word));
        }
        vector_store(bytes + size - VECTOR_BYTES, _mm_set1_epi64x((int64_t)word));
    }
}

// (array, value) or (array, start, end, value)
KernelResult kernel_fill(Thread *self, const Value *arguments) {
    Ref array = arguments[0].as_ref;
    if (array == REF_NULL) {
        return KERNEL_DECLINED;
    }
    bool has_range = frame_method(self->last_frame.fp)->argument_slots > 3;
    int32_t start = has_range ? arguments[1].as_int : 0;
    int64_t count = has_range ? (int64_t)arguments[2].as_int - start : array_length(array);
    uint64_t value = (uint64_t)arguments[has_range ? 3 : 1].as_long;
    unsigned shift = object_class(array)->element_shift;
    uint8_t *bytes = kernel_items(array, start, count, (size_t)1 << shift, 1);
    if (bytes == NULL) {
        return KERNEL_DECLINED;
    }
    KERNEL_WORK(self, (size_t)count << shift, array, REF_NULL);
    fill_bytes(bytes, (size_t)count << shift, value, shift);
    return kernel_result(0);
}
