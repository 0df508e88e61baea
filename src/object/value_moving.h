// Copies fields or elements that other threads, or the collector, may be reading or writing.
#ifndef CORTADO_OBJECT_VALUE_MOVING_H
#define CORTADO_OBJECT_VALUE_MOVING_H

#include "base/common.h"

// memmove for aligned values of up to 8 bytes, each of which moves whole (JLS 17.6 and 17.7). memmove itself does not
// promise that: it may use `rep movsb`, of which only each byte is atomic. On some processors that is also
// ten times as slow when source and target are not aligned alike.
void values_move(void *target, const void *source, size_t size);

#endif
