// java.lang.String from C. What makes a string may collect, and null means an exception is pending.
// UTF-8 here is the modified kind; malformed bytes are read as Latin-1.
#ifndef CORTADO_RUNTIME_STRINGS_H
#define CORTADO_RUNTIME_STRINGS_H

#include "base/arena.h"
#include "object/handle.h"
#include "object/well_known.h"

static inline Ref string_value(Ref string) {
    return object_load_ref(string, well_known_offsets.string_value);
}

static inline bool string_is_latin1(Ref string) {
    return OBJECT_FIELD(int8_t, string, well_known_offsets.string_coder) == 0;
}

static inline int32_t string_length(Ref string) {
    return array_length(string_value(string)) >> !string_is_latin1(string);
}

static inline uint16_t string_char_at(Ref string, int32_t index) {
    const void *elements = array_elements(string_value(string));
    return string_is_latin1(string) ? ((const uint8_t *)elements)[index] : ((const uint16_t *)elements)[index];
}

Ref string_from_utf8(Thread *self, const char *bytes, size_t length);
Ref string_from(Thread *self, const char *text);
// `units` must not be in the heap.
Ref string_from_utf16(Thread *self, const uint16_t *units, int32_t length);

// The bytes that `count` characters from `start` take, and the bytes themselves, with a terminator.
size_t string_utf8_length(Ref string, int32_t start, int32_t count);
void string_write_utf8(Ref string, int32_t start, int32_t count, char *bytes);
char *string_to_utf8(Arena *arena, Ref string);
const Symbol *string_to_symbol(Ref string); // With a hold.

bool utf8_is_ascii(const char *bytes, size_t length);

#endif
