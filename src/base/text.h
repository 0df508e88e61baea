// A string that grows, on the C heap. A zeroed Text is empty.
#ifndef CORTADO_BASE_TEXT_H
#define CORTADO_BASE_TEXT_H

#include "base/common.h"

#include <stdarg.h>

typedef struct Text {
    char *bytes;
    size_t length;
    size_t capacity;
} Text;

// Declares a text that is released on every way out of the block.
#define SCOPED_TEXT(name) Text name __attribute__((cleanup(text_release))) = {0}

void text_append_bytes(Text *text, const char *bytes, size_t length);
void text_append(Text *text, const char *string);
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_format_list(Text *text, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
void text_release(Text *text);

// NUL-terminated, and valid until the text changes.
static inline const char *text_string(const Text *text) {
    return text->bytes == NULL ? "" : text->bytes;
}

#endif
