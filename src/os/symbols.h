// Names addresses in loaded programs and libraries, static functions included. For crash reports: it is
// slow, and never gives its memory back.
#ifndef CORTADO_OS_SYMBOLS_H
#define CORTADO_OS_SYMBOLS_H

#include "base/common.h"

// What is unknown is "?".
typedef struct CodeSymbol {
    const char *function;
    const char *file;
    size_t file_offset; // As addr2line takes it.
} CodeSymbol;

CodeSymbol symbols_find(const void *pc);

#endif
