#include "classfile/syntax.h"

#include "classfile/class_file.h"

#include <string.h>

static bool is_continuation(const uint8_t *at, const uint8_t *end) {
    return at < end && (*at & 0xc0) == 0x80;
}

// The length of the character at `at`, or 0 if it is malformed.
static unsigned character_length(const uint8_t *at, const uint8_t *end, bool allows_overlong) {
    if (*at < 0x80) {
        return *at != 0;
    }
    if ((*at & 0xe0) == 0xc0 && is_continuation(at + 1, end)) {
        unsigned value = (*at & 0x1fU) << 6 | (at[1] & 0x3fU);
        return allows_overlong || value == 0 || value >= 0x80 ? 2 : 0;
    }
    if ((*at & 0xf0) == 0xe0 && is_continuation(at + 1, end) && is_continuation(at + 2, end)) {
        unsigned value = (*at & 0xfU) << 12 | (at[1] & 0x3fU) << 6;
        return allows_overlong || value >= 0x800 ? 3 : 0;
    }
    return 0;
}

// Whether all eight bytes are from 1 to 127.
static bool is_plain_word(const uint8_t *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return ((word | (word - 0x0101010101010101U)) & 0x8080808080808080U) == 0;
}

bool syntax_is_modified_utf8(Utf8 text, unsigned major_version) {
    const uint8_t *at = (const uint8_t *)text.bytes;
    const uint8_t *end = at + text.length;
    while (end - at > 8 && is_plain_word(at)) {
        at += 8;
    }
    if (text.length >= 8 && end - at <= 8 && is_plain_word(end - 8)) {
        return true;
    }
    while (at < end) {
        unsigned length = character_length(at, end, major_version < VERSION_JAVA_1_4);
        if (length == 0) {
            return false;
        }
        at += length;
    }
    return true;
}

// Before Java 5, names were identifiers. Every character outside ASCII is taken for a letter.
static bool is_identifier(const char *start, const char *end, bool is_class) {
    for (const char *at = start; at < end; at++) {
        uint8_t letter = (uint8_t)*at;
        bool is_letter = (uint8_t)((letter | 0x20) - 'a') < 26 || letter == '_' || letter == '$' || letter >= 0x80;
        bool is_digit = letter >= '0' && letter <= '9' && at != start;
        bool is_separator = is_class && letter == '/' && (at == start || at[-1] != '/');
        if (!is_letter && !is_digit && !is_separator) {
            return false;
        }
    }
    return start < end;
}

static bool is_name(Syntax syntax, const char *start, const char *end, unsigned major_version) {
    enum { CLASS = 1 << SYNTAX_CLASS_NAME, FIELD = 1 << SYNTAX_FIELD_NAME, METHOD = 1 << SYNTAX_METHOD_NAME };
    static const uint8_t forbidden_in[256] = {
        ['.'] = CLASS | FIELD | METHOD,
        [';'] = CLASS | FIELD | METHOD,
        ['['] = CLASS | FIELD | METHOD,
        ['/'] = FIELD | METHOD,
        ['<'] = METHOD,
        ['>'] = METHOD,
    };
    if (major_version < VERSION_JAVA_5) {
        return is_identifier(start, end, syntax == SYNTAX_CLASS_NAME);
    }
    unsigned forbidden = 0;
    bool has_empty_part = false;
    bool is_part_start = true;
    for (const char *at = start; at < end; at++) {
        forbidden |= forbidden_in[(uint8_t)*at];
        has_empty_part |= is_part_start & (*at == '/');
        is_part_start = *at == '/';
    }
    return (forbidden >> syntax & 1) == 0 && !has_empty_part && !is_part_start;
}

// Moves `*cursor` past one field descriptor.
static SyntaxVerdict skip_type(const char **cursor, const char *end, unsigned major_version) {
    const char *at = *cursor;
    while (at < end && *at == '[') {
        at++;
    }
    if (at - *cursor > ARRAY_MAX_DIMENSIONS) {
        return SYNTAX_TOO_MANY_DIMENSIONS;
    }
    if (at == end || *at < 'A' || *at == 'V' || type_from_letter(*at) == 0) {
        return SYNTAX_INVALID;
    }
    const char *last = *at == 'L' ? memchr(at, ';', (size_t)(end - at)) : at;
    if (last == NULL) {
        return SYNTAX_INVALID;
    }
    if (*at == 'L' && !is_name(SYNTAX_CLASS_NAME, at + 1, last, major_version)) {
        return major_version < VERSION_JAVA_5 ? SYNTAX_INVALID : SYNTAX_BAD_CLASS_IN_DESCRIPTOR;
    }
    *cursor = last + 1;
    return SYNTAX_VALID;
}

static SyntaxVerdict check_field_descriptor(const char *at, const char *end, unsigned major_version) {
    SyntaxVerdict verdict = skip_type(&at, end, major_version);
    return verdict == SYNTAX_VALID && at != end ? SYNTAX_INVALID : verdict;
}

static SyntaxVerdict check_method_descriptor(const char *at, const char *end, unsigned major_version) {
    if (at == end || *at++ != '(') {
        return SYNTAX_INVALID;
    }
    while (at == end || *at != ')') {
        SyntaxVerdict verdict = skip_type(&at, end, major_version);
        if (verdict != SYNTAX_VALID) {
            return verdict;
        }
    }
    return end - at == 2 && at[1] == 'V' ? SYNTAX_VALID : check_field_descriptor(at + 1, end, major_version);
}

SyntaxVerdict syntax_check(Syntax syntax, Utf8 text, unsigned major_version) {
    const char *end = text.bytes + text.length;
    if (text.length == 0) {
        return SYNTAX_INVALID;
    }
    if (syntax == SYNTAX_METHOD_DESCRIPTOR) {
        return check_method_descriptor(text.bytes, end, major_version);
    }
    if (syntax == SYNTAX_FIELD_DESCRIPTOR || (syntax == SYNTAX_CLASS_NAME && text.bytes[0] == '[')) {
        return check_field_descriptor(text.bytes, end, major_version);
    }
    if (syntax == SYNTAX_METHOD_NAME && (utf8_is(text, "<init>") || utf8_is(text, "<clinit>"))) {
        return SYNTAX_VALID;
    }
    return is_name(syntax, text.bytes, end, major_version) ? SYNTAX_VALID : SYNTAX_INVALID;
}
