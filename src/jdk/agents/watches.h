// What debuggers watch: breakpoints, fields, returns, or every instruction. Only the interpreter reports these, so a
// method with a breakpoint has no compiled code, and while every instruction matters none has.
#ifndef CORTADO_JDK_AGENTS_WATCHES_H
#define CORTADO_JDK_AGENTS_WATCHES_H

#include "jdk/agents/environment.h"
#include "object/field.h"

// With agents_lock held: `enabled_events` has changed.
void watches_update(void);
// Afterwards, without it. May collect.
void watches_leave_compiled_code(Thread *self);
// A redefinition takes a class's breakpoints away.
void watches_clear_breakpoints(const Class *class);
// Makes the method's compiled frames go on in the interpreter. May collect.
void watches_deoptimize(Thread *self, const Method *method);
// `change` is 1 as one of the method's frames gets FRAME_REPORTS_POP.
void watches_count_returns(const Method *method, int change);

// The environment that has asked to hear of it, or null.
Environment *watches_breakpoint_asker(jmethodID id, uint32_t bci);
Environment *watches_field_asker(const Field *field, bool is_modified);

#endif
