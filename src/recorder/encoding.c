#include "recorder/encoding.h"

#include <string.h>

enum { MAX_NUMBER_BYTES = 9 };

void put_byte(Text *out, uint8_t byte) {
    text_append_bytes(out, (const char *)&byte, 1);
}

void put_number(Text *out, uint64_t number) {
    uint8_t bytes[MAX_NUMBER_BYTES];
    size_t count = 0;
    for (; number >= 0x80 && count < MAX_NUMBER_BYTES - 1; number >>= 7) {
        bytes[count++] = (uint8_t)(number | 0x80);
    }
    bytes[count++] = (uint8_t)number;
    text_append_bytes(out, (const char *)bytes, count);
}

uint64_t take_number(const uint8_t **cursor) {
    uint64_t number = 0;
    for (unsigned i = 0;; i++) {
        uint64_t byte = *(*cursor)++;
        if (byte < 0x80 || i == MAX_NUMBER_BYTES - 1) {
            return number | byte << (7 * i);
        }
        number |= (byte & 0x7f) << (7 * i);
    }
}

void put_big_endian(Text *out, uint64_t number, unsigned size) {
    while (size-- > 0) {
        put_byte(out, (uint8_t)(number >> (8 * size)));
    }
}

static uint32_t take_code_point(const char **cursor) {
    const uint8_t *bytes = (const uint8_t *)(*cursor)++;
    unsigned followers = (bytes[0] >= 0xc0) + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t point = followers == 0 ? bytes[0] : bytes[0] & (0x3fU >> followers);
    for (unsigned i = 1; i <= followers; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return bytes[0];
        }
        point = point << 6 | (bytes[i] & 0x3fU);
    }
    *cursor += followers;
    return point;
}

void put_units(Text *out, const char *string, void (*put)(Text *out, uint64_t unit)) {
    while (*string != '\0') {
        uint32_t point = take_code_point(&string);
        if (point > 0xffff) {
            put(out, 0xd800 + ((point - 0x10000) >> 10 & 0x3ff));
            put(out, 0xdc00 + (point & 0x3ff));
        } else {
            put(out, point);
        }
    }
}

void put_string(Text *out, const char *string) {
    if (string == NULL) {
        put_byte(out, STRING_NULL);
        return;
    }
    // A reader takes STRING_UTF8 for the standard kind. For ASCII the two forms are equally long.
    SCOPED_TEXT(units);
    put_units(&units, string, put_number);
    size_t count = 0;
    for (size_t i = 0; i < units.length; i++) {
        count += (uint8_t)units.bytes[i] < 0x80;
    }
    put_byte(out, count == units.length ? STRING_UTF8 : STRING_UTF16);
    put_number(out, count);
    text_append_bytes(out, text_string(&units), units.length);
}

void put_record(Text *out, const Text *body) {
    size_t size_bytes = 1;
    while ((body->length + size_bytes) >> (7 * size_bytes) != 0) {
        size_bytes++;
    }
    put_number(out, body->length + size_bytes);
    text_append_bytes(out, body->bytes, body->length);
}
