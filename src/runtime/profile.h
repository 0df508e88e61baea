// What a method has done so far: how often it ran, which way it branched, which classes it met and
// which of the compiler's guesses failed. The template interpreter and warm code write it; the
// compiler reads it.
//   P1. Counts are updated without synchronisation, so they are estimates: readers must not trust
//       that they add up, and should read each one once.
//   P2. A profile lies in the metadata space and never moves, so code reaches it from the heap base.
//   P3. A recorded class may be any loaded class, even one that cannot occur at that instruction.
#ifndef CORTADO_RUNTIME_PROFILE_H
#define CORTADO_RUNTIME_PROFILE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Method Method;
typedef struct MetaArena MetaArena;

// Of if*, goto and goto_w.
typedef struct {
    uint32_t taken;
    uint32_t not_taken;
} BranchProfile;

enum { TYPE_PROFILE_ROWS = 2 };

// The receivers of invokevirtual and invokeinterface, or the operands of checkcast and instanceof.
typedef struct {
    uint32_t classes[TYPE_PROFILE_ROWS]; // MetaOffsets of the first classes seen; 0 is a free row
    uint32_t counts[TYPE_PROFILE_ROWS];
    uint32_t other_count; // of all classes without a row
} TypeProfile;

typedef struct FailedSpeculation FailedSpeculation;

// What runtime/compile_policy.c remembers of a method.
typedef struct CompileHistory {
    // The counts when its code was last invalidated.
    uint32_t earlier_calls;
    uint32_t earlier_loops;
    uint16_t traps; // Since then.
    uint8_t invalidations;
    bool was_hot;
    uint16_t urgency;       // How often it has asked for code that is still to come.
    uint16_t failed_checks; // Exceptions with a trace that its hot code has made for them, up to a limit.
    uint16_t stress_steps;  // Compiled code counts here under -XX:+StressDeoptimization.
} CompileHistory;

typedef struct MethodProfile {
    // Each call or backward branch takes one off its budget, and asks the compile policy what to do
    // when that leaves it negative.
    int32_t call_budget;
    int32_t loop_budget;
    uint32_t calls_granted; // all budgets so far, added up
    uint32_t loops_granted;
    // The method's bytecode with every instruction at its original index, as the template interpreter
    // rewrites it. Here the operand of a profiled instruction is the number of its site.
    uint8_t *code;
    FailedSpeculation *_Atomic failures;
    CompileHistory history;
} MethodProfile;

// The profile of a method that has bytecode, made if need be. Any thread may call it; it does not collect.
MethodProfile *profile_of(const Method *method);
// A blank one that nothing refers to yet.
MethodProfile *profile_create(const Method *method, MetaArena *arena);
// NULL for a method that has never run, unless the boot image has prepared it.
MethodProfile *profile_find(const Method *method);

uint32_t profile_call_count(const MethodProfile *profile);
uint32_t profile_loop_count(const MethodProfile *profile);
// Sets what is left of a budget, and keeps the count.
void profile_grant_calls(MethodProfile *profile, int32_t budget);
void profile_grant_loops(MethodProfile *profile, int32_t budget);

// The record of the instruction at `bci`, which must be of the right kind.
BranchProfile *profile_branch(const Method *method, uint32_t bci);
// Element 0 counts the default, and element 1 + n the nth case in the order of the class file.
uint32_t *profile_switch(const Method *method, uint32_t bci);
TypeProfile *profile_types(const Method *method, uint32_t bci);
// Of checkcast and instanceof: not 0 once the operand has been null.
uint32_t *profile_null_seen(const Method *method, uint32_t bci);
// Of any invoke. Calls that are counted in a TypeProfile are not counted here as well: the total is the sum.
// The interpreter counts here for every instruction that needs no dispatch on the receiver.
uint32_t *profile_direct_calls(const Method *method, uint32_t bci);

// `reason` is the compiler's, and less than 32.
void profile_record_failure(const Method *method, uint32_t bci, uint32_t reason);
// Bit `reason` is set for each speculation that has failed at `bci`.
uint32_t profile_failures(const Method *method, uint32_t bci);

#endif
