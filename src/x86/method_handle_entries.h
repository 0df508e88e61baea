// invokeBasic and linkTo*: each finds its target and jumps there, leaving the arguments where they are.
#ifndef CORTADO_X86_METHOD_HANDLE_ENTRIES_H
#define CORTADO_X86_METHOD_HANDLE_ENTRIES_H

#include "object/method.h"

const void *method_handle_entry_stub(const Method *method);

#endif
