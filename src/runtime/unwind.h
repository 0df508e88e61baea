// Delivers the pending exception. These may load the classes that handlers name, so they may run Java
// code, and another exception may be pending afterwards. It is left pending for the engine to take.
#ifndef CORTADO_RUNTIME_UNWIND_H
#define CORTADO_RUNTIME_UNWIND_H

#include "object/method.h"

enum { UNWIND_NO_HANDLER = -1 };

// The bci of the handler in `method` that catches it when it is thrown at `bci`.
int32_t unwind_find_handler(Thread *self, const Method *method, uint32_t bci);
// The same for the thread's last_frame, which has the layout of runtime/frame.h and whose operand stack
// need not be intact. If there is no handler the frame's locks are released, and the engine pops it.
// FRAME_STACK_IS_DEAD is clear afterwards.
int32_t unwind_frame(Thread *self, void *fp);

#endif
