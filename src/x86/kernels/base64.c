// Base64, twelve bytes to sixteen characters in each block. The way of moving the bits is that of Mula and
// Lemire, "Faster Base64 Encoding and Decoding Using AVX2 Instructions".
#include "x86/kernels/kernel.h"
#include "x86/kernels/vectors.h"

enum { GROUP_BYTES = 3, GROUP_CHARACTERS = 4, BLOCK_GROUPS = 4, BLOCK_PAYLOAD = BLOCK_GROUPS * GROUP_BYTES };

enum { VECTOR_GROUPS = VECTOR_BLOCKS * BLOCK_GROUPS, VECTOR_PAYLOAD = VECTOR_BLOCKS * BLOCK_PAYLOAD };

typedef int8_t Bytes __attribute__((vector_size(VECTOR_BYTES)));

// The two alphabets differ in the characters for 62 and 63.
typedef struct {
    // What turns a digit into its character. Capitals are class 0, small letters 1, figures 2 to 11, and the last two
    // 12 and 13.
    int8_t shift_of_class[BLOCK_BYTES];
    // For each column of ASCII's table, a bit for each row in which it has a character of the alphabet.
    uint8_t rows_of_column[BLOCK_BYTES];
    // What turns a character into its digit. The last shares its row with others, so it counts as 8 rows further down.
    int8_t shift_of_row[BLOCK_BYTES];
    int8_t last;
} Alphabet;

enum { FIGURE = '0' - 52, SMALL = 'a' - 26 };

// clang-format off
static const Alphabet BASIC_ALPHABET = {
    {'A', SMALL, FIGURE, FIGURE, FIGURE, FIGURE, FIGURE, FIGURE, FIGURE, FIGURE, FIGURE, FIGURE, '+' - 62, '/' - 63},
    {0xa8, 0xf8, 0xf8, 0xf8, 0xf8, 0xf8, 0xf8, 0xf8, 0xf8, 0xf8, 0xf0, 0x54, 0x50, 0x50, 0x50, 0x54},
    {[2] = 62 - '+', -FIGURE, -'A', -'A', -SMALL, -SMALL, [10] = 63 - '/'},
    '/',
};
static const Alphabet URL_ALPHABET = {
    {'A', SMALL, FIGURE, FIGURE, FIGURE, FIGURE, FIGURE, FIGURE, FIGURE, FIGURE, FIGURE, FIGURE, '-' - 62, '_' - 63},
    {0xa8, 0xf8, 0xf8, 0xf8, 0xf8, 0xf8, 0xf8, 0xf8, 0xf8, 0xf8, 0xf0, 0x50, 0x50, 0x54, 0x50, 0x70},
    {[2] = 62 - '-', -FIGURE, -'A', -'A', -SMALL, -SMALL, [13] = 63 - '_'},
    '_',
};
// clang-format on

// A copy, so that its tables stay in registers while bytes are stored.
ALWAYS_INLINE Alphabet alphabet_of(Value is_url) {
    return *(is_url.as_int != 0 ? &URL_ALPHABET : &BASIC_ALPHABET);
}

// Zero for a place whose top bit is set. Of the others, the lowest four bits count.
ALWAYS_INLINE Vector look_up(const void *table, Vector places) {
    return LANES(shuffle_epi8)(vector_repeat_block(block_load(table)), places);
}

ALWAYS_INLINE Vector reorder_blocks(Vector bytes, Block order) {
    return LANES(shuffle_epi8)(bytes, vector_repeat_block(order));
}

// Encodes the last twelve bytes of each block.
ALWAYS_INLINE Vector encode_blocks(Vector blocks, const Alphabet *alphabet) {
    Vector bytes = reorder_blocks(blocks, _mm_set_epi8(14, 15, 13, 14, 11, 12, 10, 11, 8, 9, 7, 8, 5, 6, 4, 5));
    Vector even = LANES(mulhi_epu16)(bytes & LANES(set1_epi32)(0x0fc0fc00), LANES(set1_epi32)(0x04000040));
    Vector odd = LANES(mullo_epi16)(bytes & LANES(set1_epi32)(0x003f03f0), LANES(set1_epi32)(0x01000010));
    Vector digits = even | odd;
    Bytes classes = (Bytes)LANES(subs_epu8)(digits, LANES(set1_epi8)(51)) - ((Bytes)digits > 25);
    return LANES(add_epi8)(digits, look_up(alphabet->shift_of_class, (Vector)classes));
}

// Of the twelve bytes before `end`. The load starts early, in the array or its header, so as not to run past its end.
ALWAYS_INLINE Block encode_block(const uint8_t *end, const Alphabet *alphabet) {
    return vector_first_block(encode_blocks(vector_from_block(block_load(end - BLOCK_BYTES)), alphabet));
}

// There are too few for a call to pay.
ALWAYS_INLINE void copy_groups(uint8_t *target, const uint8_t *source, int64_t count, size_t size) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < BLOCK_GROUPS; i++) {
        if (i < count) {
            memcpy(target + (i * size), source + (i * size), size);
        }
    }
}

// (encoder, source, start, end, target, its start, is URL)
static KernelResult encode(Thread *self, const Value *arguments, LeafFunction *leaf UNUSED) {
    int64_t size = (int64_t)arguments[3].as_int - arguments[2].as_int;
    int64_t groups = size / GROUP_BYTES;
    const uint8_t *source = kernel_bytes(arguments[1].as_ref, arguments[2].as_int, size);
    uint8_t *target = kernel_bytes(arguments[4].as_ref, arguments[5].as_int, groups * GROUP_CHARACTERS);
    if (source == NULL || target == NULL || size % GROUP_BYTES != 0 || arguments[1].as_ref == arguments[4].as_ref) {
        return KERNEL_DECLINED;
    }
    Alphabet alphabet = alphabet_of(arguments[6]);
    KERNEL_WORK(self, size, arguments[1].as_ref, arguments[4].as_ref);
    for (; groups * GROUP_BYTES >= VECTOR_BYTES; groups -= VECTOR_GROUPS) {
        static const int32_t SPREAD[] = {0, 0, 1, 2, 3, 3, 4, 5, 6, 6, 7, 8, 9, 9, 10, 11};
        vector_store(target, encode_blocks(vector_gather_words(vector_load(source), SPREAD), &alphabet));
        source += VECTOR_PAYLOAD;
        target += VECTOR_BYTES;
    }
    for (; groups >= BLOCK_GROUPS; groups -= BLOCK_GROUPS) {
        source += BLOCK_PAYLOAD;
        block_store(target, encode_block(source, &alphabet));
        target += BLOCK_BYTES;
    }
    Block last = encode_block(source + (groups * GROUP_BYTES), &alphabet);
    copy_groups(target, (const uint8_t *)&last + ((BLOCK_GROUPS - groups) * GROUP_CHARACTERS), groups,
                GROUP_CHARACTERS);
    return 0;
}

// Decodes into the first twelve bytes of each block. Returns a bit for each character that is not in the alphabet.
ALWAYS_INLINE uint64_t decode_blocks(Vector text, const Alphabet *alphabet, Vector *bytes) {
    static const uint8_t BIT_OF_ROW[BLOCK_BYTES] = {0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40, 0x80};
    Vector rows = LANES(srli_epi16)(text, 4) & LANES(set1_epi8)(0x0f);
    Bytes moved_rows = (Bytes)rows + (((Bytes)text == alphabet->last) & 8);
    Vector digits = LANES(add_epi8)(text, look_up(alphabet->shift_of_row, (Vector)moved_rows));
    Vector pairs = LANES(maddubs_epi16)(digits, LANES(set1_epi32)(0x01400140));
    Vector words = LANES(madd_epi16)(pairs, LANES(set1_epi32)(0x00011000));
    *bytes = reorder_blocks(words, _mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1));
    return vector_zeros(look_up(alphabet->rows_of_column, text) & look_up(BIT_OF_ROW, rows));
}

ALWAYS_INLINE uint16_t decode_block(const uint8_t *text, const Alphabet *alphabet, Block *bytes) {
    Vector decoded;
    uint64_t strangers = decode_blocks(vector_from_block(block_load(text)), alphabet, &decoded);
    *bytes = vector_first_block(decoded);
    return (uint16_t)strangers;
}

// Returns how many of the groups it has decoded. A whole vector is stored only where the next will cover its excess.
ALWAYS_INLINE int64_t decode_vectors(const uint8_t *source, uint8_t *target, int64_t groups, const Alphabet *alphabet) {
    static const int32_t PACK[] = {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0};
    Vector bytes;
    if (groups < VECTOR_GROUPS || decode_blocks(vector_load(source), alphabet, &bytes) != 0) {
        return 0;
    }
    for (int64_t done = VECTOR_GROUPS;; done += VECTOR_GROUPS) {
        Vector packed = vector_gather_words(bytes, PACK);
        source += VECTOR_BYTES;
        if (done + VECTOR_GROUPS > groups || decode_blocks(vector_load(source), alphabet, &bytes) != 0) {
            VectorParts last = {packed};
            memcpy(target, &last, VECTOR_PAYLOAD);
            return done;
        }
        vector_store(target, packed);
        target += VECTOR_PAYLOAD;
    }
}

// (decoder, source, start, end, target, its start, is URL, is MIME). Decodes whole groups while it can.
static KernelResult decode(Thread *self, const Value *arguments, LeafFunction *leaf UNUSED) {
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
    Block bytes;
    int64_t done = decode_vectors(source, target, groups, &alphabet);
    while (done + BLOCK_GROUPS <= groups && decode_block(source + (done * GROUP_CHARACTERS), &alphabet, &bytes) == 0) {
        memcpy(target + (done * GROUP_BYTES), &bytes, BLOCK_PAYLOAD);
        done += BLOCK_GROUPS;
    }
    // The last block ends with the last group, and may start early as above.
    int64_t early = BLOCK_GROUPS - MIN(groups - done, BLOCK_GROUPS);
    uint32_t strangers =
        decode_block(source + ((done - early) * GROUP_CHARACTERS), &alphabet, &bytes) | 1U << BLOCK_BYTES;
    int64_t valid = __builtin_ctz(strangers >> (early * GROUP_CHARACTERS)) / GROUP_CHARACTERS;
    copy_groups(target + (done * GROUP_BYTES), (const uint8_t *)&bytes + (early * GROUP_BYTES), valid, GROUP_BYTES);
    return (done + valid) * GROUP_BYTES;
}

const Kernel VARIANT(base64_kernels)[] = {
    {INTRINSIC_BASE64_ENCODE, NULL, encode, TYPE_VOID, 0},
    {INTRINSIC_BASE64_DECODE, NULL, decode, TYPE_VOID, 0},
    {0},
};
