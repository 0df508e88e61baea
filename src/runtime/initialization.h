// Class initialisation (JVMS 5.5).
#ifndef CORTADO_RUNTIME_INITIALIZATION_H
#define CORTADO_RUNTIME_INITIALIZATION_H

#include "object/class.h"

MUST_CHECK bool class_initialize_slowly(Thread *self, Class *class);

// Links the class if need be. May run Java code. False means an exception is pending. True does not
// imply class_is_initialized: this thread may be running the initialiser, and others must still wait.
MUST_CHECK static inline bool class_initialize(Thread *self, Class *class) {
    return class_is_initialized(class) || class_initialize_slowly(self, class);
}

#endif
