// Loads the supertypes that a class file names (JVMS 5.3.5, steps 3 and 4).
#ifndef CORTADO_RUNTIME_SUPERTYPES_H
#define CORTADO_RUNTIME_SUPERTYPES_H

#include "runtime/definition.h"
#include "runtime/loader.h"

typedef struct Supertypes {
    Class *super; // Null for Object.
    Class **interfaces;
    uint16_t interface_count;
} Supertypes;

// May run Java code. False means an exception is pending.
MUST_CHECK bool supertypes_load(Thread *self, Arena *arena, const Definition *definition, const Symbol *name,
                                const ClassFile *file, Supertypes *supertypes);
// The longest chain of them.
uint16_t supertypes_depth(const Supertypes *supertypes);

#endif
