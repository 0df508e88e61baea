// Numbers in as few bytes as they need: seven bits a byte, lowest first, the top bit set in all but the last.
#ifndef CORTADO_BASE_VARINT_H
#define CORTADO_BASE_VARINT_H

#include "base/common.h"

enum { VARINT_MAX_BYTES = 10 };

// Returns the byte after those written.
static inline uint8_t *varint_write(uint8_t *cursor, uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
        *cursor++ = (uint8_t)(value | 0x80);
    }
    *cursor++ = (uint8_t)value;
    return cursor;
}

// Takes five bytes whatever the value, so that another can be written over it.
static inline uint8_t *varint_write_padded(uint8_t *cursor, uint32_t value) {
    for (unsigned shift = 0; shift < 28; shift += 7) {
        *cursor++ = (uint8_t)(value >> shift | 0x80);
    }
    *cursor++ = (uint8_t)(value >> 28);
    return cursor;
}

static inline uint64_t varint_read(const uint8_t **cursor) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*cursor)++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
}

static inline uint32_t varint_read_32(const uint8_t **cursor) {
    return (uint32_t)varint_read(cursor);
}

static inline void varint_skip(const uint8_t **cursor, uint32_t count) {
    while (count > 0) {
        count -= *(*cursor)++ < 0x80;
    }
}

// Maps numbers near zero, of either sign, to small ones.
static inline uint64_t varint_from_signed(int64_t value) {
    return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t varint_to_signed(uint64_t value) {
    return (int64_t)(value >> 1 ^ (0 - (value & 1)));
}

#endif
