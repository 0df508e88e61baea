// Decides when a method is compiled, and at which level, from what its running code reports.
//
// Interpreted and warm code count calls and loop iterations down, in the method's profile. When a
// countdown turns negative they call in here, and the policy sets it again.
#ifndef CORTADO_RUNTIME_COMPILE_POLICY_H
#define CORTADO_RUNTIME_COMPILE_POLICY_H

#include "object/method.h"

typedef struct CompiledCode CompiledCode;
struct Evidence;
struct PendingCode;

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
    X(LOOP_GUESS,    "guessed index range") \
    X(UNSUPPORTED,   "left to the interpreter") \
    X(PROMOTED,      "promoted") \
    X(STRESS,        "stress")
// clang-format on

#define AS_ENUMERATOR(name, description) TRAP_##name,
typedef enum TrapReason { TRAP_REASONS(AS_ENUMERATOR) TRAP_REASON_COUNT } TrapReason;
#undef AS_ENUMERATOR

typedef enum CompileLevel { LEVEL_WARM = 1, LEVEL_HOT = 2 } CompileLevel;

enum { NOT_OSR = -1 };

// MethodState.compile_flags
enum {
    COMPILE_QUEUED = 0x1,
    COMPILE_OSR_QUEUED = 0x2,
    COMPILE_NEVER = 0x4,
    COMPILE_NEVER_OSR = 0x8,
    COMPILE_NEVER_HOT = 0x10,
    COMPILE_NEVER_INLINE = 0x20,
    COMPILE_REPLACED = 0x40, // Its class has been redefined: calls go to method_current_version.
    COMPILE_WATCHED = 0x80,  // A debugger needs it interpreted, for now.
};

typedef struct CompileRequest {
    Method *method;
    int32_t osr_bci; // Or NOT_OSR.
    CompileLevel level;
    bool profiles;
    bool is_cautious; // Its code has trapped so often that it should not rely on the profile.
    bool only_loads;  // It has not earned a compilation yet, but a cache may have better code.
} CompileRequest;

// The compiler, which is in a higher room. Without one, everything is interpreted.
typedef struct CompileService {
    // Reaches no safepoint. False if it cannot take the request now; else compile_policy_on_done follows.
    bool (*submit)(const CompileRequest *request);
    // Returns once the method has none of these flags or, if it is null, once no request is left. Objects may move.
    void (*wait)(Thread *self, const Method *method, unsigned queued_flags);
} CompileService;

void compile_policy_use_service(const CompileService *service);

typedef enum SavedCodeStatus { SAVED_CODE_NONE, SAVED_CODE_WAITING, SAVED_CODE_WORTH_TRYING } SavedCodeStatus;

// The caches of compiled code, which are in a higher room too. They offer only code that is better than
// what the method has. `steps` is how often it has been called, or its loops have run. Callers are active.
typedef struct SavedCodeService {
    SavedCodeStatus (*status)(const Method *method, int32_t osr_bci, int64_t steps);
    // Returns whether it has installed some. Unlike the others, this one may collect.
    bool (*load)(Thread *self, Method *method, int32_t osr_bci, int64_t steps);
    // Adds what earlier runs learnt to the method's profile, the first time that it is asked to.
    void (*recall_profile)(const Method *method);
    bool (*wants_code)(void);
    void (*save)(struct Evidence *evidence, struct PendingCode pending);
} SavedCodeService;

void compile_policy_use_saved_code(const SavedCodeService *service);
// Null if the caches are off.
const SavedCodeService *compile_policy_saved_code(void);

typedef enum CompileOutcome {
    OUTCOME_LOADED, // From a cache.
    OUTCOME_INSTALLED,
    OUTCOME_POSTPONED, // It may succeed next time.
    OUTCOME_NO_ROOM,   // The code cache is full of code that is in use.
    OUTCOME_REFUSED,   // It would fail again.
} CompileOutcome;

void compile_policy_on_done(const CompileRequest *request, CompileOutcome outcome);

static inline bool method_has_compile_flag(const Method *method, unsigned any_of_flags) {
    return (atomic_load(&method_state(method)->compile_flags) & any_of_flags) != 0;
}

static inline void method_set_compile_flag(const Method *method, unsigned flag) {
    atomic_fetch_or(&method_state(method)->compile_flags, (uint8_t)flag);
}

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
// Under -Xbatch a tick cannot wait for the code that it asks for, so it leaves that to the thread's next poll, which
// calls this. Objects may move.
void compile_policy_on_poll(Thread *self);

// `code` is deoptimising for `reason`, and its innermost frame is `method` at `bci`. Reaches no
// safepoint. Returns whether the code must be invalidated.
bool compile_policy_on_trap(CompiledCode *code, Method *method, uint32_t bci, TrapReason reason);
// The method's code has been invalidated, for any cause, and it is interpreted again.
void compile_policy_on_invalidation(Method *method);

// While a debugger must see every instruction, all frames are interpreted. May collect.
void compile_policy_forbid_code(Thread *self, bool is_forbidden);
// Whether that, or COMPILE_WATCHED, holds.
bool compile_policy_forbids_code(const Method *method);

#endif
