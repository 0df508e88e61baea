// The printf family that the JDK's native libraries take from the VM.
#include "base/common.h"

#include <jni.h>
#include <stdio.h>

// Unlike vsnprintf, it returns -1 if the text does not fit.
JNIEXPORT __attribute__((format(printf, 3, 0))) int jio_vsnprintf(char *buffer, size_t size, const char *format,
                                                                  va_list arguments) {
    if ((intptr_t)size <= 0) {
        return -1;
    }
    int length = vsnprintf(buffer, size, format, arguments);
    return (size_t)length >= size ? -1 : length;
}

JNIEXPORT PRINTF_LIKE(3) int jio_snprintf(char *buffer, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vsnprintf(buffer, size, format, arguments);
    va_end(arguments);
    return length;
}

JNIEXPORT __attribute__((format(printf, 2, 0))) int jio_vfprintf(FILE *stream, const char *format, va_list arguments) {
    return vfprintf(stream, format, arguments);
}

JNIEXPORT PRINTF_LIKE(2) int jio_fprintf(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vfprintf(stream, format, arguments);
    va_end(arguments);
    return length;
}
