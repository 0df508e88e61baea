// Resolution done ahead of time, for the classes of the image. A reference from one class of java.base to
// another resolves alike in every run, so all that is left to do is to load the class that it names.
#ifndef CORTADO_RUNTIME_PRELINKING_H
#define CORTADO_RUNTIME_PRELINKING_H

#include "object/class.h"

// For a class about to be written to the image: sets Class.prelinked from what can be resolved without
// loading anything.
void class_prelink(Class *class);

// The word that ClassState.resolved would get for the entry, or 0 if it must be resolved in the usual way.
static inline uint32_t prelinked_value(const Class *class, uint32_t index) {
    return class->prelinked == 0 ? 0 : ((const uint32_t *)meta_address(class->prelinked))[index];
}

// Resolves an entry that has such a value, by loading the class of entry `class_index`. Null as for resolve_class.
void *adopt_prelinked(Thread *self, Class *class, uint32_t index, uint32_t class_index);

#endif
