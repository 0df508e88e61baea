// Brings the first classes into being.
#ifndef CORTADO_RUNTIME_BOOTSTRAP_H
#define CORTADO_RUNTIME_BOOTSTRAP_H

#include "object/class.h"

// Loads Object, Class, String and the other classes that object/well_known.h always has, makes the
// primitive and array classes, and gives them all mirrors. It runs no Java code.
// Before it: the address space, the heap, this thread, `engine` and `jdk_hooks`. The hooks of
// SpecialClass fill well_known_offsets as their classes are defined.
void bootstrap_first_classes(Thread *self);

#endif
