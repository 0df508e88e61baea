// A stream of 32-bit words, the form of what the caches keep outside the metaspace. Streams are read only
// from files that were found whole, so reading checks nothing.
#ifndef CORTADO_CACHE_SAVED_WORDS_H
#define CORTADO_CACHE_SAVED_WORDS_H

#include "base/text.h"
#include "object/symbol.h"

static inline void words_put(Text *stream, uint32_t word) {
    text_append_bytes(stream, (const char *)&word, sizeof word);
}

static inline void words_put_key(Text *stream, uint64_t key) {
    text_append_bytes(stream, (const char *)&key, sizeof key);
}

static inline void words_put_bytes(Text *stream, const void *bytes, size_t length) {
    words_put(stream, (uint32_t)length);
    text_append_bytes(stream, bytes, length);
    text_append_bytes(stream, "\0\0\0", align_up(length, sizeof(uint32_t)) - length);
}

// The symbol may be null.
static inline void words_put_symbol(Text *stream, const Symbol *symbol) {
    if (symbol == NULL) {
        words_put(stream, UINT32_MAX);
    } else {
        words_put_bytes(stream, symbol->text, symbol->length);
    }
}

typedef struct WordReader {
    const uint32_t *next;
} WordReader;

static inline uint32_t words_get(WordReader *reader) {
    return *reader->next++;
}

static inline uint64_t words_get_key(WordReader *reader) {
    uint64_t low = words_get(reader);
    return (uint64_t)words_get(reader) << 32 | low;
}

static inline const char *words_get_bytes(WordReader *reader, size_t *length) {
    *length = words_get(reader);
    const char *bytes = (const char *)reader->next;
    reader->next += align_up(*length, sizeof(uint32_t)) / sizeof(uint32_t);
    return bytes;
}

static inline const Symbol *words_get_symbol(WordReader *reader) {
    if (*reader->next == UINT32_MAX) {
        reader->next++;
        return NULL;
    }
    size_t length = 0;
    const char *text = words_get_bytes(reader, &length);
    return symbol_intern(text, length);
}

#endif
