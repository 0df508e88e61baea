// Builds a class's metadata from its checked file and its loaded supertypes.
#ifndef CORTADO_RUNTIME_CLASS_BUILDER_H
#define CORTADO_RUNTIME_CLASS_BUILDER_H

#include "runtime/definition.h"
#include "runtime/supertypes.h"

// Nobody can find the result yet, and it has no mirror. Reaches no safepoint. `special` may be null.
Class *class_build(const Definition *definition, const Symbol *name, const ClassFile *file,
                   const Supertypes *supertypes, const SpecialClass *special);
// About how much metadata that takes.
size_t class_expected_size(const ClassFile *file, const Class *super);
// Only its name, modifiers and package, in `scratch`: enough for access checks and messages.
Class *class_outline(MetaArena *scratch, const Definition *definition, const Symbol *name, const ClassFile *file,
                     const Class *super);
// Gives a class, which knows its constant pool, the state that it starts a run with.
void class_create_state(Class *class, Loader *loader, MetaArena *arena);

#endif
