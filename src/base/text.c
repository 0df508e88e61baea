#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Makes room for `length` more bytes and a terminator, and returns where they go.
static char *extend(Text *text, size_t length) {
    size_t needed = text->length + length + 1;
    if (needed > text->capacity) {
        text->capacity = needed * 2;
        text->bytes = reallocate(text->bytes, text->capacity);
    }
    char *end = text->bytes + text->length;
    text->length += length;
    end[length] = '\0';
    return end;
}

void text_append_bytes(Text *text, const char *bytes, size_t length) {
    memcpy(extend(text, length), bytes, length);
}

void text_append(Text *text, const char *string) {
    text_append_bytes(text, string, strlen(string));
}

void text_format_list(Text *text, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    vsnprintf(extend(text, length), length + 1, format, arguments);
}

void text_format(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, format, arguments);
    va_end(arguments);
}

void text_release(Text *text) {
    free(text->bytes);
    *text = (Text){0};
}
