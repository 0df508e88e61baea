// Loads and checks the supertypes that a class file names (JVMS 5.3.5, steps 3 and 4).
#ifndef CORTADO_RUNTIME_SUPERTYPES_H
#define CORTADO_RUNTIME_SUPERTYPES_H

#include "runtime/loader.h"

typedef struct Supertypes {
    Class *super; // Null for Object.
    Class **interfaces;
    uint16_t interface_count;
} Supertypes;

// May run Java code. False means an exception is pending.
MUST_CHECK bool supertypes_load(Thread *self, Arena *arena, Loader *loader, const Symbol *name, const ClassFile *file,
                                Supertypes *supertypes);
// For the class built on them: may it extend and implement them, and override what it does?
MUST_CHECK bool supertypes_check(Thread *self, const Class *class);

#endif
