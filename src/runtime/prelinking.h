// Resolution done ahead of time, for the classes of the image. A reference from one class of java.base to
// another resolves alike in every run, so all that is left to do is to load the class that it names.
#ifndef CORTADO_RUNTIME_PRELINKING_H
#define CORTADO_RUNTIME_PRELINKING_H

#include "base/hash_map.h"
#include "object/class.h"

// For a class about to be written to the image. Resolves what can be without loading anything, and packs the class.
// `links` lets classes share their CallLinks.
void class_prelink(Class *class, HashMap *links);

// The word that ClassState.resolved would get for the entry of a class or member, or 0 if it must be resolved in the
// usual way.
static inline uint32_t prelinked_value(const Class *class, uint32_t index) {
    uint32_t value = 0;
    if (class->is_packed) {
        __builtin_memcpy(&value, constant_body(class_pool(class), index) - 1 - sizeof value, sizeof value);
    }
    return value;
}

// Resolves an entry to that value, by loading the class of entry `class_index` from the image. Null, with nothing
// pending, if it must be resolved in the usual way.
void *adopt_prelinked(Thread *self, Class *class, uint32_t index, uint32_t class_index);

#endif
