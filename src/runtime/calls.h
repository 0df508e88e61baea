// Calls Java from C. The method's class must be initialised, or linked for an instance method, and no
// exception pending. On failure the exception is pending and the result is zero.
#ifndef CORTADO_RUNTIME_CALLS_H
#define CORTADO_RUNTIME_CALLS_H

#include "object/handle.h"
#include "object/method.h"

#include <stdarg.h>

// Runs exactly `method`. `arguments` are indexed by slot, the receiver first.
Value call_method(Thread *self, Method *method, const Value *arguments);
// Selects the method for the receiver, which is not null. The arguments follow the descriptor, the
// receiver first: a Handle for each reference, int64_t for long, double for float and double, int for the rest.
Value call_with_handles(Thread *self, Method *method, ...);
Value call_with_handle_list(Thread *self, Method *method, va_list arguments);

#endif
