// Calls native methods without generated code.
#ifndef CORTADO_INTERPRETER_NATIVE_CALL_H
#define CORTADO_INTERPRETER_NATIVE_CALL_H

#include "object/method.h"

// Binds the method if need be. `arguments` are the locals of its frame, the thread's youngest.
Value native_call(Thread *self, Method *method, Value *arguments);

#endif
