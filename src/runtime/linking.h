// Verifies a class and prepares its tables and entry points (JVMS 5.4).
#ifndef CORTADO_RUNTIME_LINKING_H
#define CORTADO_RUNTIME_LINKING_H

#include "object/class.h"

// Links its supertypes first. May run Java code. False means an exception is pending.
MUST_CHECK bool class_link(Thread *self, Class *class);

#endif
