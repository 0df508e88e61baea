// What the runtime tells agents. Each function may run Java code, and leaves the pending exception as it was.
#ifndef CORTADO_RUNTIME_AGENT_EVENTS_H
#define CORTADO_RUNTIME_AGENT_EVENTS_H

#include "object/method.h"

typedef struct AgentEvents {
    void (*class_loaded)(Thread *self, Class *class);
    void (*class_linked)(Thread *self, Class *class);
    // The rest are about the thread's last_frame, which is interpreted.
    // It is about to run a watched instruction. `top` is the top of its operand stack.
    void (*instruction)(Thread *self, Value *top);
    // The pending exception has reached it, and goes on at `handler_bci` or, if that is negative, in its caller.
    void (*unwinding)(Thread *self, int32_t handler_bci);
    bool watches_instructions; // Decided before the interpreter is generated.
} AgentEvents;

// Null until an agent is loaded.
extern _Atomic(const AgentEvents *) agent_events;

#endif
