// The exceptions that bytecodes raise, with HotSpot's messages. All engines call these.
#ifndef CORTADO_RUNTIME_FAILURES_H
#define CORTADO_RUNTIME_FAILURES_H

#include "object/method.h"

void raise_null_pointer(Thread *self);
void raise_division_by_zero(Thread *self);
void raise_array_index(Thread *self, int32_t index, int32_t length);
void raise_array_store(Thread *self, const Class *value_class);
void raise_class_cast(Thread *self, const Class *actual, const Class *wanted);
// The receiver of an invokeinterface, or of an invokespecial in an interface, lacks CallLink.required_type.
void raise_wrong_receiver(Thread *self, const Class *receiver, const Class *required, uint8_t opcode);
// An invokespecial through `class` selected an abstract method, or one of several defaults.
void raise_failed_special_selection(Thread *self, const Class *class, const Method *resolved, const Method *selected);
// An abstract method was called. `receiver` may be null.
void raise_abstract_method(Thread *self, const Method *method, const Class *receiver);

#endif
