// Reports breakpoints, steps, watched fields, and the entries, exits and exceptions of methods.
#ifndef CORTADO_JDK_AGENTS_DEBUGGING_H
#define CORTADO_JDK_AGENTS_DEBUGGING_H

#include "object/handle.h"
#include "object/method.h"

// For AgentEvents.
void debugging_on_instruction(Thread *self, Value *top);
void debugging_on_unwinding(Thread *self, int32_t handler_bci);

#endif
