// Who is calling: what caller-sensitive methods and access control read from the current thread's stack.
#ifndef CORTADO_JDK_STACK_CALLERS_H
#define CORTADO_JDK_STACK_CALLERS_H

#include "object/class.h"

// The class of the youngest frame that is not reflection's or a method handle's, after skipping
// `depth` such frames. Null if there is none. Reaches no safepoint.
Class *caller_class(Thread *self, unsigned depth);

#endif
