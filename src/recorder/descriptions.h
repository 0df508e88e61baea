// The constants that describe the VM's things. The caller is active and holds store_lock. Null gives null.
#ifndef CORTADO_RECORDER_DESCRIPTIONS_H
#define CORTADO_RECORDER_DESCRIPTIONS_H

#include "recorder/stack.h"
#include "recorder/store.h"

Constant *describe_class(const Class *class);
Constant *describe_method(const Method *method);
// Keeps stack_depth frames. Null if it has none.
Constant *describe_stack(const Stack *stack);
// A java.lang.Thread, a thread of the VM's own, or both in one.
Constant *describe_thread(const Thread *thread, Ref java_thread);

// -1 if it is unknown.
int32_t line_number_at(const Method *method, uint32_t bci);
// Whether it is plumbing that stack traces leave out.
bool is_hidden_frame(const Method *method);

#endif
