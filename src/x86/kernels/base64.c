// Base64, twelve bytes to sixteen characters at a time. The way of moving the bits is that of Mula and
// Lemire, "Faster Base64 Encoding and Decoding Using AVX2 Instructions".
#include "x86/kernels/kernel.h"

#include "x86/kernels/vectors.h"

enum { GROUP_BYTES = 3, GROUP_CHARACTERS = 4, GROUPS_PER_VECTOR = 4, VECTOR_PAYLOAD = GROUPS_PER_VECTOR * GROUP_BYTES };

// The characters for 62 and 63.
typedef struct {
    char plus;
    char slash;
} Alphabet;

static Alphabet alphabet_of(Value is_url) {
    return is_url.as_int != 0 ? (Alphabet){'-', '_'} : (Alphabet){'+', '/'};
}

static __m128i splat(int byte) {
    return _mm_set1_epi8((char)byte);
}

static __m128i in_range(__m128i bytes, int least, int greatest) {
    return _mm_cmpgt_epi8(bytes, splat(least - 1)) & _mm_cmplt_epi8(bytes, splat(greatest + 1));
}

WITH_SSE4 static __m128i encode_vector(__m128i bytes, Alphabet alphabet) {
    bytes = _mm_shuffle_epi8(bytes, _mm_set_epi8(10, 11, 9, 10, 7, 8, 6, 7, 4, 5, 3, 4, 1, 2, 0, 1));
    __m128i even = _mm_mulhi_epu16(bytes & _mm_set1_epi32(0x0fc0fc00), _mm_set1_epi32(0x04000040));
    __m128i odd = _mm_mullo_epi16(bytes & _mm_set1_epi32(0x003f03f0), _mm_set1_epi32(0x01000010));
    __m128i digits = even | odd;
    // Capitals become class 0, small letters 1, figures 2 to 11, and the last two 12 and 13.
    __m128i classes = _mm_sub_epi8(_mm_subs_epu8(digits, splat(51)), _mm_cmpgt_epi8(digits, splat(25)));
    const char figure = '0' - 52;
    __m128i shifts = _mm_setr_epi8('A', 'a' - 26, figure, figure, figure, figure, figure, figure, figure, figure,
                                   figure, figure, (char)(alphabet.plus - 62), (char)(alphabet.slash - 63), 0, 0);
    return _mm_add_epi8(digits, _mm_shuffle_epi8(shifts, classes));
}

// (encoder, source, start, end, target, its start, is URL)
WITH_SSE4 KernelResult kernel_base64_encode(Thread *self, const Value *arguments) {
    int64_t size = (int64_t)arguments[3].as_int - arguments[2].as_int;
    int64_t groups = size / GROUP_BYTES;
    const uint8_t *source = kernel_bytes(arguments[1].as_ref, arguments[2].as_int, size);
    uint8_t *target = kernel_bytes(arguments[4].as_ref, arguments[5].as_int, groups * GROUP_CHARACTERS);
    if (source == NULL || target == NULL || size % GROUP_BYTES != 0 || arguments[1].as_ref == arguments[4].as_ref) {
        return KERNEL_DECLINED;
    }
    Alphabet alphabet = alphabet_of(arguments[6]);
    KERNEL_WORK(self, size, arguments[1].as_ref, arguments[4].as_ref);
    for (; groups >= GROUPS_PER_VECTOR; groups -= GROUPS_PER_VECTOR) {
        // The load starts early, in the array or its header, so as not to run past the end.
        __m128i bytes =
            _mm_srli_si128(vector_load(source + VECTOR_PAYLOAD - VECTOR_BYTES), VECTOR_BYTES - VECTOR_PAYLOAD);
        vector_store(target, encode_vector(bytes, alphabet));
        source += VECTOR_PAYLOAD;
        target += VECTOR_BYTES;
    }
    __m128i rest = _mm_setzero_si128();
    memcpy(&rest, source, groups * GROUP_BYTES);
    rest = encode_vector(rest, alphabet);
    memcpy(target, &rest, groups * GROUP_CHARACTERS);
    return kernel_result(0);
}

// Returns how many groups come before the first character that is not in the alphabet.
WITH_SSE4 static inline int64_t decode_vector(__m128i text, Alphabet alphabet, __m128i *bytes) {
    __m128i capitals = in_range(text, 'A', 'Z');
    __m128i smalls = in_range(text, 'a', 'z');
    __m128i figures = in_range(text, '0', '9');
    __m128i pluses = _mm_cmpeq_epi8(text, splat(alphabet.plus));
    __m128i slashes = _mm_cmpeq_epi8(text, splat(alphabet.slash));
    __m128i shifts = (capitals & splat(-'A')) | (smalls & splat(26 - 'a')) | (figures & splat(52 - '0')) |
                     (pluses & splat(62 - alphabet.plus)) | (slashes & splat(63 - alphabet.slash));
    __m128i pairs = _mm_maddubs_epi16(_mm_add_epi8(text, shifts), _mm_set1_epi32(0x01400140));
    __m128i words = _mm_madd_epi16(pairs, _mm_set1_epi32(0x00011000));
    *bytes = _mm_shuffle_epi8(words, _mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1));
    return __builtin_ctz(~_mm_movemask_epi8(capitals | smalls | figures | pluses | slashes)) / GROUP_CHARACTERS;
}

// (decoder, source, start, end, target, its start, is URL, is MIME). Decodes whole groups while it can.
WITH_SSE4 KernelResult kernel_base64_decode(Thread *self, const Value *arguments) {
    int64_t size = (int64_t)arguments[3].as_int - arguments[2].as_int;
    const uint8_t *source = kernel_bytes(arguments[1].as_ref, arguments[2].as_int, size);
    uint8_t *target = kernel_bytes(arguments[4].as_ref, arguments[5].as_int, 0);
    if (source == NULL || target == NULL || arguments[1].as_ref == arguments[4].as_ref) {
        return KERNEL_DECLINED;
    }
    // The caller goes on by itself from wherever this stops.
    int64_t groups =
        MIN(size / GROUP_CHARACTERS, (array_length(arguments[4].as_ref) - arguments[5].as_int) / GROUP_BYTES);
    Alphabet alphabet = alphabet_of(arguments[6]);
    KERNEL_WORK(self, size, arguments[1].as_ref, arguments[4].as_ref);
    __m128i bytes;
    int64_t done = 0;
    while (done + GROUPS_PER_VECTOR <= groups &&
           decode_vector(vector_load(source + (done * GROUP_CHARACTERS)), alphabet, &bytes) == GROUPS_PER_VECTOR) {
        memcpy(target + (done * GROUP_BYTES), &bytes, VECTOR_PAYLOAD);
        done += GROUPS_PER_VECTOR;
    }
    __m128i rest = _mm_setzero_si128();
    memcpy(&rest, source + (done * GROUP_CHARACTERS), MIN(groups - done, GROUPS_PER_VECTOR) * GROUP_CHARACTERS);
    int64_t valid = decode_vector(rest, alphabet, &bytes);
    memcpy(target + (done * GROUP_BYTES), &bytes, valid * GROUP_BYTES);
    return kernel_result((done + valid) * GROUP_BYTES);
}
