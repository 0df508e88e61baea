// Says what a NullPointerException's instruction could not do, and what was null, in HotSpot's words.
#ifndef CORTADO_RUNTIME_NULL_POINTER_MESSAGE_H
#define CORTADO_RUNTIME_NULL_POINTER_MESSAGE_H

#include "base/text.h"
#include "object/method.h"

// Appends the message. False if the VM cannot have raised the exception there, so that it has none.
bool null_pointer_message(Text *message, const Method *method, uint32_t bci);

#endif
