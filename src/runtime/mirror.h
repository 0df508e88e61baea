// A class's java.lang.Class object, which also holds its static fields.
#ifndef CORTADO_RUNTIME_MIRROR_H
#define CORTADO_RUNTIME_MIRROR_H

#include "object/class.h"

// Makes the offsets of the class's static fields final, and leaves it to the caller to note the mirror in
// the class's state. May collect; null means an exception is pending.
Ref mirror_create(Thread *self, Class *class);

#endif
