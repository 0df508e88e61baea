// Decides when a method is compiled, and at which level, from what its running code reports.
//
// Interpreted and warm code count calls and loop iterations down, in the method's profile. When a
// countdown turns negative they call in here, and the policy sets it again.
#ifndef CORTADO_RUNTIME_COMPILE_POLICY_H
#define CORTADO_RUNTIME_COMPILE_POLICY_H

#include "object/method.h"

typedef struct CompiledCode CompiledCode;

// Why compiled code went back to the interpreter of its own accord.
// clang-format off
#define TRAP_REASONS(X) \
    X(NULL_CHECK,    "null") \
    X(BOUNDS_CHECK,  "bounds") \
    X(CAST,          "cast") \
    X(ZERO_DIVISOR,  "zero divisor") \
    X(EXCEPTION,     "exception") \
    X(NEVER_RUN,     "never run") \
    X(UNRESOLVED,    "unresolved") \
    X(RECEIVER,      "receiver") \
    X(NULL_SEEN,     "unexpected null") \
    X(INTRINSIC,     "intrinsic") \
    X(LOOP_HOISTING, "hoisted check") \
    X(LOOP_LIMIT,    "loop limit") \
    X(UNSUPPORTED,   "left to the interpreter") \
    X(PROMOTED,      "promoted") \
    X(STRESS,        "stress")
// clang-format on

#define AS_ENUMERATOR(name, description) TRAP_##name,
typedef enum TrapReason { TRAP_REASONS(AS_ENUMERATOR) TRAP_REASON_COUNT } TrapReason;
#undef AS_ENUMERATOR

// From the interpreter, whose frame is walkable. Under -Xcomp and -Xbatch these wait for the code,
// so objects may move.
//
// The countdown of calls ran out on entry. Returns whether the method's entry is now compiled code,
// which the interpreter is free to ignore until the next call.
bool compile_policy_on_call(Thread *self, Method *method);
// The countdown of loops ran out on a jump back to `header_bci`. Returns code that takes the frame
// over there, with no safepoint in between, or null.
CompiledCode *compile_policy_on_loop(Thread *self, Method *method, uint32_t header_bci);

// From warm code (OP_TICK); `header_bci` is -1 for a call. Reaches no safepoint. Returns whether
// better code awaits the frame, which must then deoptimise for TRAP_PROMOTED.
bool compile_policy_tick(Thread *self, Method *method, int32_t header_bci);

// `code` is deoptimising for `reason`, and its innermost frame is `method` at `bci`. Reaches no
// safepoint. Returns whether the code must be invalidated.
bool compile_policy_on_trap(CompiledCode *code, Method *method, uint32_t bci, TrapReason reason);
// The method's code has been invalidated, for any cause, and it is interpreted again.
void compile_policy_on_invalidation(Method *method);

#endif
