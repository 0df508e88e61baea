// Object.clone.
#ifndef CORTADO_RUNTIME_CLONING_H
#define CORTADO_RUNTIME_CLONING_H

#include "object/handle.h"

// May collect. Null exactly when an exception is pending.
Ref object_clone(Thread *self, Handle original);

#endif
