// The call from C into Java, through an entry frame.
#ifndef CORTADO_X86_JAVA_CALL_H
#define CORTADO_X86_JAVA_CALL_H

#include "object/method.h"

void java_call_initialize(void);
// Engine.call
Value java_call(Thread *self, Method *method, const Value *arguments);

#endif
