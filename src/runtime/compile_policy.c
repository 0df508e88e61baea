// Every decision follows from the counts since the method's code was last invalidated, so it does
// not matter which engine reports, or when. Threads race here without a lock: the worst that can
// come of it is a compilation a little early or late.
#include "runtime/compile_policy.h"

#include "base/flags.h"
#include "object/intrinsics.h"
#include "runtime/agent_events.h"
#include "runtime/compiled_code.h"
#include "runtime/names.h"
#include "runtime/profile.h"

#include <stdio.h>

enum {
    // Iterations that count as much as one call.
    LOOPS_PER_CALL = 12,
    // The interpreter is left in mid-loop after this many iterations for each call of the warm threshold.
    OSR_LOOPS_PER_CALL = 50,
    // Between reminders while code is being compiled.
    REMINDER_CALLS = 500,
    REMINDER_LOOPS = 1000,
    // A trap costs far less than a compilation, so code survives a few. The allowance doubles with
    // each invalidation and the wait for new code with every second, which makes any method settle.
    TRAPS_ALLOWED = 8,
    MAX_DOUBLINGS = 12,
    INVALIDATIONS_BEFORE_CAUTION = 10,
};

typedef struct {
    int64_t calls;
    int64_t loops;
} Counts;

static const CompileService *service;

void compile_policy_use_service(const CompileService *new_service) {
    service = new_service;
}

static const SavedCodeService *saved_code;

void compile_policy_use_saved_code(const SavedCodeService *new_service) {
    saved_code = new_service;
}

const SavedCodeService *compile_policy_saved_code(void) {
    return saved_code;
}

static _Atomic bool is_code_forbidden;

bool compile_policy_forbids_code(const Method *method) {
    return is_code_forbidden || method_has_compile_flag(method, COMPILE_WATCHED);
}

void compile_policy_forbid_code(Thread *self, bool is_forbidden) {
    if (!atomic_exchange(&is_code_forbidden, is_forbidden) && is_forbidden) {
        dependencies_mark_unheld();
        dependencies_deoptimize_marked(self);
    }
}

// A count can lose an update to a race, and so fall behind its mark.
static int64_t count_since(uint32_t count, uint32_t *mark) {
    if ((int32_t)(count - *mark) < 0) {
        *mark = count;
    }
    return count - *mark;
}

static Counts recent_counts(MethodProfile *profile) {
    return (Counts){count_since(profile_call_count(profile), &profile->history.earlier_calls),
                    count_since(profile_loop_count(profile), &profile->history.earlier_loops)};
}

static int32_t as_budget(int64_t steps) {
    return (int32_t)MIN(MAX(steps, 0), INT32_MAX / 4);
}

static unsigned doublings(const MethodProfile *profile) {
    return MIN(profile->history.invalidations, MAX_DOUBLINGS);
}

static int64_t warm_threshold(const MethodProfile *profile) {
    if (flags.compile_everything) {
        return ((int64_t)1 << doublings(profile)) - 1;
    }
    return (int64_t)as_budget(flags.warm_threshold) << (MAX(doublings(profile), 1) - 1) / 2;
}

static bool may_become_hot(const Method *method) {
    return flags.tiered_stop_at_level > 3 && !method_has_compile_flag(method, COMPILE_NEVER_HOT);
}

// Object.<init> is called only to register a finalizer, which is not in its bytecode.
static bool is_interpreted_for_good(const Method *method) {
    return service == NULL || !flags.use_compiler || flags.tiered_stop_at_level <= 0 ||
           method->intrinsic == INTRINSIC_OBJECT_INIT || method_has_compile_flag(method, COMPILE_NEVER);
}

static const CompiledCode *current_code(const Method *method) {
    return atomic_load(&method_state(method)->code);
}

static unsigned queued_flag(int32_t osr_bci) {
    return osr_bci == NOT_OSR ? COMPILE_QUEUED : COMPILE_OSR_QUEUED;
}

static void clear_flag(const Method *method, unsigned flag) {
    atomic_fetch_and(&method_state(method)->compile_flags, (uint8_t)~flag);
}

static void submit(Method *method, int32_t osr_bci, bool wants_hot, bool only_loads) {
    CompileHistory *history = &profile_of(method)->history;
    if ((atomic_fetch_or(&method_state(method)->compile_flags, queued_flag(osr_bci)) & queued_flag(osr_bci)) != 0) {
        history->urgency += history->urgency < UINT16_MAX;
        return;
    }
    CompileRequest wanted = {.method = method,
                             .osr_bci = osr_bci,
                             .level = wants_hot && may_become_hot(method) ? LEVEL_HOT : LEVEL_WARM,
                             .profiles = !wants_hot && may_become_hot(method),
                             .is_cautious = history->invalidations >= INVALIDATIONS_BEFORE_CAUTION,
                             .only_loads = only_loads};
    if (!service->submit(&wanted)) {
        clear_flag(method, queued_flag(osr_bci));
    }
}

static void request(Method *method, int32_t osr_bci, bool wants_hot) {
    submit(method, osr_bci, wants_hot, false);
}

static SavedCodeStatus saved_status(const Method *method, int32_t osr_bci, int64_t steps) {
    return saved_code == NULL ? SAVED_CODE_NONE : saved_code->status(method, osr_bci, steps);
}

// Installs saved code if it can. Returns how many more steps may pass before the next attempt: saved code
// waits for the classes that it names, and each wait is twice as long as the last.
static int64_t try_saved_code(Thread *self, Method *method, int32_t osr_bci, int64_t steps) {
    SavedCodeStatus status = saved_status(method, osr_bci, steps);
    // The first call resolves what the code needs.
    if (status == SAVED_CODE_WORTH_TRYING && steps > 1) {
        saved_code->load(self, method, osr_bci, steps);
    }
    return status == SAVED_CODE_NONE ? INT32_MAX : steps;
}

static void wait_if_blocking(Thread *self, const Method *method) {
    if (flags.compile_everything || !flags.background_compilation) {
        service->wait(self, method, COMPILE_QUEUED | COMPILE_OSR_QUEUED);
    }
}

// Code that was hot before has its profile already, and the interpreter has just brought it up to date.
static void request_first_code(Method *method, const MethodProfile *profile) {
    if (current_code(method) == NULL) {
        request(method, NOT_OSR, profile->history.was_hot);
    }
}

bool compile_policy_on_call(Thread *self, Method *method) {
    MethodProfile *profile = profile_of(method);
    if (compile_policy_forbids_code(method) || is_interpreted_for_good(method)) {
        profile_grant_calls(profile, as_budget(compile_policy_forbids_code(method) ? REMINDER_CALLS : INT32_MAX));
        return false;
    }
    Counts counts = recent_counts(profile);
    int64_t patience = try_saved_code(self, method, NOT_OSR, counts.calls);
    int64_t missing = warm_threshold(profile) - counts.calls;
    if (missing > 0) {
        profile_grant_calls(profile, as_budget(MIN(missing, patience) - 1));
        return current_code(method) != NULL;
    }
    profile_grant_calls(profile, REMINDER_CALLS);
    request_first_code(method, profile);
    wait_if_blocking(self, method);
    return current_code(method) != NULL;
}

// A loop that has run this long is well sampled, so its code is hot at once.
static void request_loop_entry(Method *method, uint32_t header_bci) {
    if (!method_has_compile_flag(method, COMPILE_NEVER_OSR) && !agents_can_debug()) {
        request(method, (int32_t)header_bci, true);
    }
}

// Code for a loop knows nothing of what came before it, so a method that enters it again earns hot code of its own.
static void request_whole_method(Method *method, Counts counts) {
    const CompiledCode *code = current_code(method);
    if (counts.calls > 1 && (code == NULL || code->profiles)) {
        request(method, NOT_OSR, true);
    }
}

CompiledCode *compile_policy_on_loop(Thread *self, Method *method, uint32_t header_bci) {
    MethodProfile *profile = profile_of(method);
    if (compile_policy_forbids_code(method) || is_interpreted_for_good(method)) {
        profile_grant_loops(profile, as_budget(compile_policy_forbids_code(method) ? REMINDER_LOOPS : INT32_MAX));
        return NULL;
    }
    Counts counts = recent_counts(profile);
    int64_t threshold = MAX(warm_threshold(profile), 1);
    int64_t missing = threshold * LOOPS_PER_CALL - counts.loops;
    if (missing > 0) {
        profile_grant_loops(profile, as_budget(missing - 1));
        return NULL;
    }
    try_saved_code(self, method, (int32_t)header_bci, counts.loops);
    try_saved_code(self, method, NOT_OSR, counts.loops);
    // An odd number, lest it always run out on the same one of several nested loops.
    profile_grant_loops(profile, as_budget(MIN(REMINDER_LOOPS, threshold * LOOPS_PER_CALL)) | 1);
    if (compiled_code_find_osr(method, header_bci) == NULL) {
        // While the method is called often, its next call will do.
        bool is_called_often = counts.calls * threshold * LOOPS_PER_CALL > counts.loops && current_code(method) == NULL;
        if (counts.loops >= threshold * OSR_LOOPS_PER_CALL && !is_called_often) {
            request_loop_entry(method, header_bci);
        }
        if (profile_call_count(profile) > 1) {
            request_first_code(method, profile);
        }
        wait_if_blocking(self, method);
    } else {
        request_whole_method(method, counts);
    }
    return compiled_code_find_osr(method, header_bci);
}

static void grant_until_hot(MethodProfile *profile) {
    Counts counts = recent_counts(profile);
    int64_t threshold = as_budget(flags.hot_threshold);
    profile_grant_calls(profile, as_budget(threshold - counts.calls));
    profile_grant_loops(profile, as_budget(threshold * LOOPS_PER_CALL - counts.loops));
}

bool compile_policy_tick(Thread *self, Method *method, int32_t header_bci) {
    MethodProfile *profile = profile_of(method);
    Counts counts = recent_counts(profile);
    int64_t threshold = as_budget(flags.hot_threshold);
    if (counts.calls < threshold && counts.loops < threshold * LOOPS_PER_CALL) {
        grant_until_hot(profile);
        SavedCodeStatus status = saved_status(method, NOT_OSR, counts.calls + counts.loops);
        if (status != SAVED_CODE_NONE) {
            profile_grant_calls(profile, as_budget(MIN(counts.calls, threshold - counts.calls)));
        }
        if (status == SAVED_CODE_WORTH_TRYING) {
            submit(method, NOT_OSR, true, true);
        }
        return false;
    }
    if (header_bci == NOT_OSR) {
        profile_grant_calls(profile, REMINDER_CALLS);
    } else if (compiled_code_find_osr(method, (uint32_t)header_bci) != NULL) {
        profile_grant_loops(profile, 0);
        request_whole_method(method, counts);
        return true;
    } else {
        profile_grant_loops(profile, REMINDER_CALLS * LOOPS_PER_CALL);
    }
    const CompiledCode *code = current_code(method);
    if (code == NULL || code->profiles) {
        request(method, NOT_OSR, true);
    } else if (header_bci != NOT_OSR) {
        // This frame has outlasted its code by a whole budget.
        request_loop_entry(method, (uint32_t)header_bci);
    }
    if (!flags.background_compilation) {
        thread_poll_set(self, POLL_CONTROL);
    }
    return false;
}

void compile_policy_on_poll(Thread *self) {
    if (!flags.background_compilation && service != NULL) {
        service->wait(self, NULL, 0);
    }
}

static void start_counting_again(MethodProfile *profile) {
    CompileHistory *history = &profile->history;
    history->earlier_calls = profile_call_count(profile);
    history->earlier_loops = profile_loop_count(profile);
    history->traps = 0;
    history->invalidations += history->invalidations < UINT8_MAX;
    profile_grant_calls(profile, 0);
    profile_grant_loops(profile, 0);
}

static void note_refusal(const CompileRequest *request) {
    if (request->osr_bci != NOT_OSR) {
        method_set_compile_flag(request->method, COMPILE_NEVER_OSR);
    } else {
        method_set_compile_flag(request->method, request->level == LEVEL_HOT ? COMPILE_NEVER_HOT : COMPILE_NEVER);
    }
}

void compile_policy_on_done(const CompileRequest *request, CompileOutcome outcome) {
    MethodProfile *profile = profile_of(request->method);
    profile->history.urgency = 0;
    if (outcome == OUTCOME_REFUSED) {
        note_refusal(request);
    } else if (outcome == OUTCOME_NO_ROOM) {
        start_counting_again(profile); // Attempts then grow rarer.
    } else if (outcome == OUTCOME_INSTALLED && request->osr_bci != NOT_OSR) {
        profile_grant_loops(profile, 0);
    } else if (outcome == OUTCOME_INSTALLED && !request->profiles) {
        profile->history.was_hot = true;
        profile_grant_loops(profile, as_budget(MAX(warm_threshold(profile), 1) * OSR_LOOPS_PER_CALL));
    }
    clear_flag(request->method, queued_flag(request->osr_bci));
}

static void print_trap(const CompiledCode *code, const Method *method, uint32_t bci, TrapReason reason,
                       bool invalidates) {
#define AS_DESCRIPTION(name, description) description,
    static const char descriptions[][24] = {TRAP_REASONS(AS_DESCRIPTION)};
#undef AS_DESCRIPTION
    SCOPED_ARENA(arena);
    printf("%14u trap   %s::%s @ %u: %s%s\n", code->id, external_class_name(&arena, method_holder(method)),
           method_name(method), bci, descriptions[reason], invalidates ? ", code dropped" : "");
    (void)fflush(stdout);
}

bool compile_policy_on_trap(CompiledCode *code, Method *method, uint32_t bci, TrapReason reason) {
    if (reason == TRAP_PROMOTED || reason == TRAP_STRESS || (reason == TRAP_EXCEPTION && agents_can_debug())) {
        return false;
    }
    profile_record_failure(method, bci, reason);
    if (atomic_load(&code->status) != CODE_IN_USE) {
        return false;
    }
    MethodProfile *profile = profile_of(code->method);
    // A check that was moved out of a loop would fail again each time the loop is entered.
    bool is_lasting = reason == TRAP_LOOP_HOISTING || reason == TRAP_LOOP_LIMIT || reason == TRAP_LOOP_GUESS;
    bool invalidates = ++profile->history.traps >= TRAPS_ALLOWED << doublings(profile) || is_lasting;
    if (flags.print_compilation) {
        print_trap(code, method, bci, reason, invalidates);
    }
    return invalidates;
}

void compile_policy_on_invalidation(Method *method) {
    start_counting_again(profile_of(method));
}
