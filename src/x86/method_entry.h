// Chooses the code that MethodState.entry points to until a method is compiled. Every method starts at
// one stub, which makes what the method needs when it is first called.
#ifndef CORTADO_X86_METHOD_ENTRY_H
#define CORTADO_X86_METHOD_ENTRY_H

#include "object/method.h"

// Also fills Engine.first_entry.
void method_entry_initialize(void);

// An entry jumps here, with its frame built and the arguments in their locals, when it cannot go on: a poll
// or a budget has run out, the method's lock is busy, or a native method is not bound as its wrapper expects.
extern const void *method_entry_slow_path;

// Takes the lock of the synchronized method whose new frame is the thread's last. Objects may move.
void method_entry_lock(Thread *self);

#endif
