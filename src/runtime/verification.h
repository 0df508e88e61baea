// Connects the verifiers to loaded classes.
#ifndef CORTADO_RUNTIME_VERIFICATION_H
#define CORTADO_RUNTIME_VERIFICATION_H

#include "object/class.h"

// For a class without CLASS_TRUSTED whose supertypes are linked. May load classes, and may run on two
// threads at once. False means an exception is pending.
MUST_CHECK bool verification_check(Thread *self, Class *class);

#endif
