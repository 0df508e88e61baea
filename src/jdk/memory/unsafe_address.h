// How Unsafe names a place: an offset into an object, or an absolute address with a null base.
#ifndef CORTADO_JDK_MEMORY_UNSAFE_ADDRESS_H
#define CORTADO_JDK_MEMORY_UNSAFE_ADDRESS_H

#include "object/object.h"

// Valid until the next safepoint.
static inline void *unsafe_address(Ref base, int64_t offset) {
    return base == REF_NULL ? (void *)(uintptr_t)offset : object_field(base, (size_t)offset);
}

#endif
