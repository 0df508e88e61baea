// System.arraycopy.
#ifndef CORTADO_RUNTIME_ARRAY_COPY_H
#define CORTADO_RUNTIME_ARRAY_COPY_H

#include "object/handle.h"

// Makes every check. A long copy polls, so the caller's Refs are stale afterwards.
// Returns false exactly when an exception is pending.
MUST_CHECK bool array_copy(Thread *self, Ref source, int32_t source_index, Ref target, int32_t target_index,
                           int32_t length);

// A leaf for generated code, with the barriers: reaches no safepoint and needs no last frame. Returns false
// if the copy is long or fails. Then call array_copy, which repeats whatever this has done.
bool array_copy_quickly(Thread *self, Ref source, int32_t source_index, Ref target, int32_t target_index,
                        int32_t length);

#endif
