// Allocating metadata cannot fail, so whatever lets a program choose the size asks here first.
#ifndef CORTADO_RUNTIME_METADATA_ROOM_H
#define CORTADO_RUNTIME_METADATA_ROOM_H

#include "thread/thread.h"

// Unloads classes if need be, so it may collect. False means that OutOfMemoryError is pending.
MUST_CHECK bool metadata_make_room(Thread *self, size_t size);

#endif
