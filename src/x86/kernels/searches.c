// Searches of strings for a character or for another string.
#include "x86/kernels/kernel.h"
#include "x86/kernels/scan.h"

// Most searches of a long text end near where they start, and then the text need not be pinned.
enum { NEARBY_CHARACTERS = 256 };

static const KernelResult NOT_FOUND = UINT32_MAX;

ALWAYS_INLINE bool is_short(uint32_t count, Coder coder) {
    return count <= (uint32_t)SHORT_SCAN_BYTES >> coder;
}

ALWAYS_INLINE uint32_t equal_characters(const uint8_t *text, Coder coder, uint16_t wanted, size_t size) {
    if (size == BLOCK_BYTES) {
        return _mm_movemask_epi8(coder == LATIN1 ? _mm_cmpeq_epi8(block_load(text), _mm_set1_epi8((char)wanted))
                                                 : _mm_cmpeq_epi16(block_load(text), _mm_set1_epi16((int16_t)wanted)));
    }
    return vector_signs(coder == LATIN1 ? LANES(cmpeq_epi8)(vector_load(text), LANES(set1_epi8)((char)wanted))
                                        : LANES(cmpeq_epi16)(vector_load(text), LANES(set1_epi16)((int16_t)wanted)));
}

ALWAYS_INLINE uint32_t probe_latin1(Scanned scanned, ptrdiff_t at, size_t size) {
    return equal_characters(scanned.first + at, LATIN1, scanned.first_wanted, size);
}

ALWAYS_INLINE uint32_t probe_utf16(Scanned scanned, ptrdiff_t at, size_t size) {
    return equal_characters(scanned.first + at, UTF16, scanned.first_wanted, size);
}

ALWAYS_INLINE KernelResult find_character(Ref array, Coder coder, uint16_t wanted, int32_t start, int32_t end) {
    if (start >= end) {
        return NOT_FOUND;
    }
    size_t count = (uint32_t)end - (uint32_t)start;
    const uint8_t *text = kernel_items(array, start, (int64_t)count, 1 << coder, 1 << coder);
    if (text == NULL) {
        return KERNEL_DECLINED;
    }
    size_t searched = kernel_is_too_long(count) ? NEARBY_CHARACTERS : count;
    Scanned scanned = {.first = text, .first_wanted = wanted};
    size_t at = scan(scanned, searched << coder, coder == LATIN1 ? probe_latin1 : probe_utf16) >> coder;
    if (at < searched) {
        return start + (int64_t)at;
    }
    return searched == count ? NOT_FOUND : KERNEL_TOO_LONG;
}

SPLIT_LEAF(find_latin1_character, (Ref text, int32_t wanted, int32_t start, int32_t end), (text, wanted, start, end),
           is_short((uint32_t)end - (uint32_t)start, LATIN1), find_character(text, LATIN1, (uint8_t)wanted, start, end))

SPLIT_LEAF(find_utf16_character, (Ref text, int32_t wanted, int32_t start, int32_t end), (text, wanted, start, end),
           is_short((uint32_t)end - (uint32_t)start, UTF16),
           wanted != (uint16_t)wanted ? NOT_FOUND : find_character(text, UTF16, wanted, start, end))

// A candidate is a place that has the pattern's first character, and its last at the right distance.
ALWAYS_INLINE uint32_t probe_latin1_ends(Scanned scanned, ptrdiff_t at, size_t size) {
    return probe_latin1(scanned, at, size) & equal_characters(scanned.second + at, LATIN1, scanned.second_wanted, size);
}

ALWAYS_INLINE uint32_t probe_utf16_ends(Scanned scanned, ptrdiff_t at, size_t size) {
    return probe_utf16(scanned, at, size) & equal_characters(scanned.second + at, UTF16, scanned.second_wanted, size);
}

// The pattern may start at characters [at, places) of the text.
ALWAYS_INLINE KernelResult find_among(const uint8_t *text, Coder coder, size_t at, size_t places,
                                      const uint8_t *pattern, Coder pattern_coder, size_t length) {
    uint16_t first = character_at(pattern, pattern_coder, 0);
    uint16_t last = character_at(pattern, pattern_coder, length - 1);
    for (size_t compared = length; !kernel_is_too_long(compared); compared += length + VECTOR_BYTES) {
        Scanned scanned = {text + (at << coder), text + ((at + length - 1) << coder), first, last};
        at += scan(scanned, (places - at) << coder, coder == LATIN1 ? probe_latin1_ends : probe_utf16_ends) >> coder;
        if (at == places) {
            return NOT_FOUND;
        }
        if (are_equal(text + (at << coder), coder, pattern, pattern_coder, length)) {
            return (KernelResult)at;
        }
        at++;
    }
    return KERNEL_TOO_LONG;
}

ALWAYS_INLINE KernelResult find_string(Ref text_array, Coder coder, int32_t text_length, Ref pattern_array,
                                       Coder pattern_coder, int32_t length, int32_t start) {
    const uint8_t *text = kernel_items(text_array, 0, text_length, 1 << coder, 1 << coder);
    const uint8_t *pattern = kernel_items(pattern_array, 0, length, 1 << pattern_coder, 1 << pattern_coder);
    if (text == NULL || pattern == NULL || length == 0 || start < 0) {
        return KERNEL_DECLINED;
    }
    int64_t places = (int64_t)text_length - length + 1;
    if (start >= places) {
        return NOT_FOUND;
    }
    int64_t searched = kernel_is_too_long(places - start) ? start + NEARBY_CHARACTERS : places;
    KernelResult found = find_among(text, coder, start, searched, pattern, pattern_coder, length);
    return found == NOT_FOUND && searched != places ? KERNEL_TOO_LONG : found;
}

// At most a block's worth of characters in the text's coder, from the block's first byte on. The rest is undefined.
ALWAYS_INLINE Block load_pattern(const uint8_t *pattern, Coder pattern_coder, uint32_t length, Coder coder) {
    size_t size = (size_t)length << pattern_coder;
    Block places = _mm_sub_epi8(_mm_setr_epi8(16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31),
                                _mm_set1_epi8((char)size));
    Block characters = _mm_shuffle_epi8(block_load(pattern + size - BLOCK_BYTES), places);
    return coder == pattern_coder ? characters : _mm_cvtepu8_epi16(characters);
}

// A bit for each character of the block from which the pattern matches, as far as the block goes.
ALWAYS_INLINE uint64_t matches_in_block(const uint8_t *text, Coder coder, Block pattern, int length) {
    Block bits = coder == LATIN1 ? _mm_cmpestrm(pattern, length, block_load(text), BLOCK_BYTES,
                                                _SIDD_UBYTE_OPS | _SIDD_CMP_EQUAL_ORDERED)
                                 : _mm_cmpestrm(pattern, length, block_load(text), BLOCK_BYTES / 2,
                                                _SIDD_UWORD_OPS | _SIDD_CMP_EQUAL_ORDERED);
    return (uint32_t)_mm_cvtsi128_si32(bits);
}

// Searches the text's last block, which may start in the array's header, and its first. It declines unless the text is
// short, the pattern fits in a block, and no match may lie across the two.
ALWAYS_INLINE KernelResult find_in_short(Ref text_array, Coder coder, uint32_t text_length, Ref pattern_array,
                                         Coder pattern_coder, uint32_t length, uint32_t start) {
    const uint32_t per_block = BLOCK_BYTES >> coder;
    if (UNLIKELY(!is_short(text_length, coder) || length - 1 >= per_block || start > text_length ||
                 text_array == REF_NULL || pattern_array == REF_NULL ||
                 text_length << coder > (uint32_t)array_length(text_array) ||
                 length << pattern_coder > (uint32_t)array_length(pattern_array))) {
        return KERNEL_DECLINED;
    }
    const uint8_t *text = array_elements(text_array);
    Block pattern = load_pattern(array_elements(pattern_array), pattern_coder, length, coder);
    uint64_t whole = (2U << (per_block - length)) - 1;
    uint64_t late = matches_in_block(text + (text_length << coder) - BLOCK_BYTES, coder, pattern, (int)length) & whole;
    uint64_t hits = late << text_length >> per_block;
    if (text_length > per_block) {
        uint64_t early = matches_in_block(text, coder, pattern, (int)length) & ((1U << (text_length - per_block)) - 1);
        if (UNLIKELY(early > whole)) {
            return KERNEL_DECLINED;
        }
        hits |= early;
    }
    hits &= UINT64_MAX << start;
    return hits == 0 ? NOT_FOUND : __builtin_ctzl(hits);
}

// The general search is a function of its own, so that the short one saves no registers.
#define SEARCH_LEAF(name, coder, pattern_coder)                                                                 \
    __attribute__((noinline)) static KernelResult name##_in_general(Ref text, int32_t text_length, Ref pattern, \
                                                                    int32_t length, int32_t start) {            \
        return find_string(text, coder, text_length, pattern, pattern_coder, length, start);                    \
    }                                                                                                           \
    static KernelResult name(Ref text, int32_t text_length, Ref pattern, int32_t length, int32_t start) {       \
        KernelResult found = find_in_short(text, coder, text_length, pattern, pattern_coder, length, start);    \
        return LIKELY(found != KERNEL_DECLINED) ? found                                                         \
                                                : name##_in_general(text, text_length, pattern, length, start); \
    }

SEARCH_LEAF(find_latin1, LATIN1, LATIN1)
SEARCH_LEAF(find_utf16, UTF16, UTF16)
SEARCH_LEAF(find_mixed, UTF16, LATIN1)

ALWAYS_INLINE uint32_t probe_negative(Scanned scanned, ptrdiff_t at, size_t size) {
    const uint8_t *bytes = scanned.first + at;
    return size == BLOCK_BYTES ? (uint32_t)_mm_movemask_epi8(block_load(bytes)) : vector_signs(vector_load(bytes));
}

ALWAYS_INLINE KernelResult find_negative(Ref array, int32_t start, int32_t count) {
    const uint8_t *bytes = kernel_bytes(array, start, count);
    if (bytes == NULL) {
        return KERNEL_DECLINED;
    }
    return kernel_is_too_long(count) ? KERNEL_TOO_LONG
                                     : scan((Scanned){.first = bytes}, count, probe_negative) != (size_t)count;
}

SPLIT_LEAF(has_negatives, (Ref array, int32_t start, int32_t count), (array, start, count), is_short(count, LATIN1),
           find_negative(array, start, count))

const Kernel VARIANT(search_kernels)[] = {
    {INTRINSIC_LATIN1_FIND_CHARACTER, LEAF(find_latin1_character), kernel_run_pinned, TYPE_VOID, 0},
    {INTRINSIC_UTF16_FIND_CHARACTER, LEAF(find_utf16_character), kernel_run_pinned, TYPE_VOID, 0},
    {INTRINSIC_LATIN1_FIND, LEAF(find_latin1), kernel_run_pinned, TYPE_VOID, 0},
    {INTRINSIC_UTF16_FIND, LEAF(find_utf16), kernel_run_pinned, TYPE_VOID, 0},
    {INTRINSIC_MIXED_FIND, LEAF(find_mixed), kernel_run_pinned, TYPE_VOID, 0},
    {INTRINSIC_HAS_NEGATIVES, LEAF(has_negatives), kernel_run_pinned, TYPE_VOID, 0},
    {0},
};
