#include "runtime/strings.h"

#include "gc/barrier.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"

#include <string.h>

enum { CODER_LATIN1 = 0, CODER_UTF16 = 1 };

// Its characters are for the caller to fill.
static Ref string_new(Thread *self, size_t length, unsigned coder) {
    HANDLE_SCOPE(self);
    Handle value =
        handle_new(self, array_new_primitive(self, TYPE_BYTE, (int32_t)MIN(length << coder, (size_t)INT32_MAX)));
    Ref string = handle_get(value) == REF_NULL ? REF_NULL : object_new(self, well_known.string);
    if (string != REF_NULL) {
        object_store_ref(self, string, well_known_offsets.string_value, handle_get(value));
        OBJECT_FIELD(uint8_t, string, well_known_offsets.string_coder) = (uint8_t)coder;
    }
    return string;
}

Ref string_from_utf16(Thread *self, const uint16_t *units, int32_t length) {
    uint16_t all_bits = 0;
    for (int32_t i = 0; i < length; i++) {
        all_bits |= units[i];
    }
    Ref string = string_new(self, (size_t)length, all_bits > UINT8_MAX ? CODER_UTF16 : CODER_LATIN1);
    if (string == REF_NULL) {
        return REF_NULL;
    }
    uint8_t *elements = array_elements(string_value(string));
    if (all_bits > UINT8_MAX) {
        memcpy(elements, units, (size_t)length * sizeof(uint16_t));
        return string;
    }
    for (int32_t i = 0; i < length; i++) {
        elements[i] = (uint8_t)units[i];
    }
    return string;
}

static bool is_continuation(const uint8_t *byte, const uint8_t *end) {
    return byte < end && (*byte & 0xc0) == 0x80;
}

static const uint8_t *decode_unit(const uint8_t *next, const uint8_t *end, uint16_t *unit) {
    if ((next[0] & 0xe0) == 0xc0 && is_continuation(next + 1, end)) {
        *unit = (uint16_t)((next[0] & 0x1f) << 6 | (next[1] & 0x3f));
        return next + 2;
    }
    if ((next[0] & 0xf0) == 0xe0 && is_continuation(next + 1, end) && is_continuation(next + 2, end)) {
        *unit = (uint16_t)((next[0] & 0x0f) << 12 | (next[1] & 0x3f) << 6 | (next[2] & 0x3f));
        return next + 3;
    }
    *unit = next[0];
    return next + 1;
}

static Ref string_from_multibyte(Thread *self, const uint8_t *bytes, size_t length) {
    SCOPED_ARENA(arena);
    uint16_t *units = arena_allocate(&arena, length * sizeof(uint16_t));
    size_t count = 0;
    for (const uint8_t *next = bytes; next < bytes + length; count++) {
        next = decode_unit(next, bytes + length, &units[count]);
    }
    return string_from_utf16(self, units, (int32_t)MIN(count, (size_t)INT32_MAX));
}

bool utf8_is_ascii(const char *bytes, size_t length) {
    uint8_t all_bits = 0;
    for (size_t i = 0; i < length; i++) {
        all_bits |= (uint8_t)bytes[i];
    }
    return all_bits <= INT8_MAX;
}

Ref string_from_utf8(Thread *self, const char *bytes, size_t length) {
    if (!utf8_is_ascii(bytes, length)) {
        return string_from_multibyte(self, (const uint8_t *)bytes, length);
    }
    Ref string = string_new(self, length, CODER_LATIN1);
    if (string != REF_NULL) {
        memcpy(array_elements(string_value(string)), bytes, length);
    }
    return string;
}

Ref string_from(Thread *self, const char *text) {
    return string_from_utf8(self, text, strlen(text));
}

static unsigned encoded_length(uint16_t unit) {
    return LIKELY((uint16_t)(unit - 1) < 0x7f) ? 1 : unit < 0x800 ? 2 : 3;
}

// Loops over so many characters, a constant, get vector instructions.
enum { RUN_LENGTH = 16 };

// Whether each of a run of Latin-1 characters is its own encoding, which NUL is not.
static bool run_is_plain(const uint8_t *characters) {
    uint8_t all_bits = 0;
    for (int32_t i = 0; i < RUN_LENGTH; i++) {
        all_bits |= characters[i] | (uint8_t)(characters[i] - 1);
    }
    return all_bits <= INT8_MAX;
}

// The characters from `start` that whole plain runs cover, among `count`.
static int32_t plain_prefix_length(Ref string, int32_t start, int32_t count) {
    const uint8_t *characters = (const uint8_t *)array_elements(string_value(string)) + start;
    int32_t length = 0;
    while (string_is_latin1(string) && length <= count - RUN_LENGTH && run_is_plain(characters + length)) {
        length += RUN_LENGTH;
    }
    return length;
}

size_t string_utf8_length(Ref string, int32_t start, int32_t count) {
    const void *elements = array_elements(string_value(string));
    bool is_latin1 = string_is_latin1(string);
    int32_t plain = plain_prefix_length(string, start, count);
    size_t length = (size_t)plain;
    for (int32_t i = start + plain; i < start + count; i++) {
        length += encoded_length(is_latin1 ? ((const uint8_t *)elements)[i] : ((const uint16_t *)elements)[i]);
    }
    return length;
}

static char *encode_unit(char *next, uint16_t unit) {
    unsigned length = encoded_length(unit);
    if (length == 1) {
        *next++ = (char)unit;
        return next;
    }
    if (length == 2) {
        *next++ = (char)(0xc0 | unit >> 6);
    } else {
        *next++ = (char)(0xe0 | unit >> 12);
        *next++ = (char)(0x80 | (unit >> 6 & 0x3f));
    }
    *next++ = (char)(0x80 | (unit & 0x3f));
    return next;
}

void string_write_utf8(Ref string, int32_t start, int32_t count, char *bytes) {
    // Read once: for all the compiler knows, each byte written could change them.
    const void *elements = array_elements(string_value(string));
    bool is_latin1 = string_is_latin1(string);
    int32_t plain = plain_prefix_length(string, start, count);
    memcpy(bytes, (const uint8_t *)elements + start, (size_t)plain);
    bytes += plain;
    for (int32_t i = start + plain; i < start + count; i++) {
        bytes = encode_unit(bytes, is_latin1 ? ((const uint8_t *)elements)[i] : ((const uint16_t *)elements)[i]);
    }
    *bytes = '\0';
}

char *string_to_utf8(Arena *arena, Ref string) {
    int32_t length = string_length(string);
    char *bytes = arena_allocate(arena, string_utf8_length(string, 0, length) + 1);
    string_write_utf8(string, 0, length, bytes);
    return bytes;
}

const Symbol *string_to_symbol(Ref string) {
    SCOPED_ARENA(arena);
    return symbol_from(string_to_utf8(&arena, string));
}
