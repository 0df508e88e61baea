#include "runtime/profile.h"

#include "base/flags.h"
#include "classfile/bytecodes.h"
#include "runtime/profile_sites.h"

#include <stdlib.h>

// Site numbers cannot overflow: no instruction takes more than two units for three bytes of code.
_Static_assert(sizeof(CallSite) <= 2 * (size_t)SITE_UNIT && sizeof(ClassSite) <= 2 * (size_t)SITE_UNIT, "see above");

struct FailedSpeculation {
    FailedSpeculation *next;
    uint32_t bci;
    _Atomic uint32_t reasons;
};

// An instruction whose operand the copy replaces.
typedef struct {
    uint16_t bci;
    uint16_t number;
} Numbered;

typedef struct {
    uint32_t size; // Of the code and its sites.
    uint32_t constant_count;
    uint32_t numbered_count;
} ProfileLayout;

bool profile_is_wanted(void) {
    return flags.use_compiler && flags.tiered_stop_at_level > 0;
}

static size_t site_size(const uint8_t *code, uint32_t bci, bool counts) {
    switch (code[bci]) {
    case BC_IFEQ ... BC_GOTO:
    case BC_IFNULL:
    case BC_IFNONNULL:
        return counts ? sizeof(BranchSite) : 0;
    case BC_TABLESWITCH:
    case BC_LOOKUPSWITCH:
        return sizeof(SwitchSite) + (counts ? (bytecode_switch(code, bci).count + 1) * sizeof(uint32_t) : 0);
    case BC_INVOKEVIRTUAL:
    case BC_INVOKEINTERFACE:
    case BC_CHECKCAST:
    case BC_INSTANCEOF:
        return counts ? MAX(sizeof(CallSite), sizeof(ClassSite)) : SITE_UNIT;
    case BC_GOTO_W:
    case BC_INVOKESPECIAL:
    case BC_INVOKESTATIC:
    case BC_INVOKEDYNAMIC:
    case BC_NEW:
    case BC_ANEWARRAY:
    case BC_GETSTATIC:
    case BC_PUTSTATIC:
    case BC_LDC_W:
    case BC_LDC2_W:
        return SITE_UNIT;
    default:
        return 0;
    }
}

static ProfileLayout number_sites(const Method *method, Numbered *numbered) {
    const uint8_t *code = method_bytecode(method);
    bool counts = profile_is_wanted();
    // Instructions that load the same constant share it, so its number fits their one byte. 0 is none yet.
    uint8_t constant_ordinals[UINT8_MAX + 1] = {0};
    ProfileLayout layout = {.size = (uint32_t)align_up(method->code_length, SITE_UNIT)};
    for (uint32_t bci = 0; bci < method->code_length; bci += bytecode_length(code, bci)) {
        size_t size = site_size(code, bci, counts);
        if (size != 0) {
            numbered[layout.numbered_count++] = (Numbered){(uint16_t)bci, (uint16_t)(layout.size / SITE_UNIT)};
            layout.size += (uint32_t)align_up(size, SITE_UNIT);
        } else if (code[bci] == BC_LDC) {
            uint8_t *ordinal = &constant_ordinals[code[bci + 1]];
            if (*ordinal == 0) {
                *ordinal = (uint8_t)++layout.constant_count;
            }
            numbered[layout.numbered_count++] = (Numbered){(uint16_t)bci, *ordinal - 1};
        }
    }
    return layout;
}

static MethodProfile *create_profile(const Method *method) {
    // An instruction with a number has at least two bytes.
    Numbered few[256];
    size_t most = method->code_length / 2;
    Numbered *numbered = most <= COUNT_OF(few) ? few : reallocate(NULL, most * sizeof(Numbered));
    ProfileLayout layout = number_sites(method, numbered);
    size_t code_start = align_up(layout.constant_count * sizeof(uint32_t), sizeof(Value)) + sizeof(CodeHeader);
    uint8_t *block = meta_allocate(class_state(method_holder(method))->arena, META_RUN, code_start + layout.size);
    uint8_t *code = memcpy(block + code_start, method_bytecode(method), method->code_length);
    for (const Numbered *next = numbered; next < numbered + layout.numbered_count; next++) {
        code[next->bci + 1] = (uint8_t)next->number;
        if (code[next->bci] != BC_LDC) {
            code[next->bci + 2] = (uint8_t)(next->number >> 8);
        }
    }
    if (numbered != few) {
        free(numbered);
    }
    code_header(code)->profile.code = code;
    return &code_header(code)->profile;
}

MethodProfile *profile_find(const Method *method) {
    // Acquire, paired with the release in profile_of.
    return meta_address_or_null(atomic_load_explicit(&method_state(method)->profile, memory_order_acquire));
}

MethodProfile *profile_of(const Method *method) {
    if (profile_find(method) == NULL) {
        // The loser of a race leaves its copy unused. Release, paired with the acquire in profile_find.
        MetaOffset none = 0;
        MetaOffset created = meta_offset(create_profile(method));
        atomic_compare_exchange_strong_explicit(&method_state(method)->profile, &none, created, memory_order_release,
                                                memory_order_relaxed);
    }
    return profile_find(method);
}

uint32_t profile_call_count(const MethodProfile *profile) {
    return profile->calls_granted - (uint32_t)profile->call_budget;
}

uint32_t profile_loop_count(const MethodProfile *profile) {
    return profile->loops_granted - (uint32_t)profile->loop_budget;
}

void profile_grant_calls(MethodProfile *profile, int32_t budget) {
    profile->calls_granted = profile_call_count(profile) + (uint32_t)budget;
    profile->call_budget = budget;
}

void profile_grant_loops(MethodProfile *profile, int32_t budget) {
    profile->loops_granted = profile_loop_count(profile) + (uint32_t)budget;
    profile->loop_budget = budget;
}

static void *site_at(const Method *method, uint32_t bci) {
    ASSERT(profile_is_wanted(), "sites have no counts without a compiler");
    ASSERT(site_size(method_bytecode(method), bci, true) != 0, "the instruction has no site");
    return code_site(profile_of(method)->code, bci);
}

BranchProfile *profile_branch(const Method *method, uint32_t bci) {
    return &((BranchSite *)site_at(method, bci))->counts;
}

uint32_t *profile_switch(const Method *method, uint32_t bci) {
    return ((SwitchSite *)site_at(method, bci))->counts;
}

TypeProfile *profile_types(const Method *method, uint32_t bci) {
    void *site = site_at(method, bci);
    bool is_call = bytecode_has(method_bytecode(method)[bci], BYTECODE_INVOKES);
    return is_call ? &((CallSite *)site)->receivers : &((ClassSite *)site)->operands;
}

uint32_t *profile_null_seen(const Method *method, uint32_t bci) {
    return &((ClassSite *)site_at(method, bci))->null_seen;
}

uint32_t *profile_direct_calls(const Method *method, uint32_t bci) {
    return &((CallSite *)site_at(method, bci))->direct_calls;
}

void profile_record_failure(const Method *method, uint32_t bci, uint32_t reason) {
    MethodProfile *profile = profile_of(method);
    for (FailedSpeculation *failure = profile->failures; failure != NULL; failure = failure->next) {
        if (failure->bci == bci) {
            failure->reasons |= 1U << reason;
            return;
        }
    }
    // Racing threads may each add a record for one instruction; profile_failures reads them all.
    FailedSpeculation *added = meta_allocate(class_state(method_holder(method))->arena, META_RUN, sizeof(*added));
    *added = (FailedSpeculation){profile->failures, bci, 1U << reason};
    while (!atomic_compare_exchange_weak(&profile->failures, &added->next, added)) {
    }
}

uint32_t profile_failures(const Method *method, uint32_t bci) {
    const MethodProfile *profile = profile_find(method);
    uint32_t reasons = 0;
    for (const FailedSpeculation *failure = profile ? profile->failures : NULL; failure; failure = failure->next) {
        reasons |= failure->bci == bci ? failure->reasons : 0;
    }
    return reasons;
}
