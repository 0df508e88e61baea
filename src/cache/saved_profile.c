// The words are the counts of calls and loops, and then for each instruction that has any: its counts, its
// rows of types with a key for each class, and the speculations that failed there.
#include "cache/saved_profile.h"

#include "cache/application_store.h"
#include "cache/relearning.h"
#include "cache/saved_words.h"
#include "classfile/bytecodes.h"
#include "runtime/class_keys.h"
#include "runtime/loader.h"
#include "runtime/profile.h"

enum { MIN_STEPS = 20, PROFILE_PLACE = -2 };

typedef struct SiteCounts {
    uint32_t *counts;
    uint32_t count;
    TypeProfile *types; // May be null.
} SiteCounts;

static SiteCounts counts_at(const Method *method, uint32_t bci) {
    const uint8_t *code = method_bytecode(method);
    switch (code[bci]) {
    case BC_IFEQ ... BC_GOTO:
    case BC_IFNULL:
    case BC_IFNONNULL:
        return (SiteCounts){&profile_branch(method, bci)->taken, sizeof(BranchProfile) / sizeof(uint32_t), NULL};
    case BC_TABLESWITCH:
    case BC_LOOKUPSWITCH:
        return (SiteCounts){profile_switch(method, bci), bytecode_switch(code, bci).count + 1, NULL};
    case BC_INVOKEVIRTUAL:
    case BC_INVOKEINTERFACE:
        return (SiteCounts){profile_direct_calls(method, bci), 1, profile_types(method, bci)};
    case BC_INVOKESPECIAL:
    case BC_INVOKESTATIC:
    case BC_INVOKEDYNAMIC:
        return (SiteCounts){profile_direct_calls(method, bci), 1, NULL};
    case BC_CHECKCAST:
    case BC_INSTANCEOF:
        return (SiteCounts){profile_null_seen(method, bci), 1, profile_types(method, bci)};
    default:
        return (SiteCounts){0};
    }
}

static void save_types(const TypeProfile *types, Text *saved) {
    words_put(saved, types->other_count);
    for (unsigned row = 0; row < TYPE_PROFILE_ROWS; row++) {
        const Class *class = meta_address_or_null(types->classes[row]);
        words_put(saved, class == NULL ? 0 : types->counts[row]);
        if (class != NULL && types->counts[row] != 0) {
            words_put_key(saved, class->key);
        }
    }
}

static void write_profile(const Method *method, Text *saved) {
    const MethodProfile *profile = profile_find(method);
    words_put(saved, profile_call_count(profile));
    words_put(saved, profile_loop_count(profile));
    for (uint32_t bci = 0; bci < method->code_length; bci += bytecode_length(method_bytecode(method), bci)) {
        SiteCounts site = counts_at(method, bci);
        text_append_bytes(saved, site.count == 0 ? "" : (const char *)site.counts, site.count * sizeof(uint32_t));
        if (site.types != NULL) {
            save_types(site.types, saved);
        }
    }
    for (uint32_t bci = 0; profile->failures != NULL && bci < method->code_length; bci++) {
        if (profile_failures(method, bci) != 0) {
            words_put(saved, profile_failures(method, bci));
            words_put(saved, bci);
        }
    }
    words_put(saved, 0);
}

// What has happened at all must never look as if it had not.
static uint32_t get_halved(WordReader *reader) {
    uint32_t count = MIN(words_get(reader), (uint32_t)INT32_MAX / 4);
    return (count + 1) / 2;
}

static void add_type(TypeProfile *types, const Class *class, uint32_t count) {
    for (unsigned row = 0; row < TYPE_PROFILE_ROWS; row++) {
        if (types->classes[row] == 0 || types->classes[row] == meta_offset(class)) {
            types->classes[row] = meta_offset(class);
            types->counts[row] += count;
            return;
        }
    }
    types->other_count += count;
}

static void recall_types(TypeProfile *types, WordReader *reader) {
    types->other_count += get_halved(reader);
    for (unsigned row = 0; row < TYPE_PROFILE_ROWS; row++) {
        uint32_t count = get_halved(reader);
        if (count == 0) {
            continue;
        }
        uint64_t key = words_get_key(reader);
        mutex_lock(&classes_lock);
        const Class *class = class_with_key(key);
        mutex_unlock(&classes_lock);
        if (class != NULL) {
            add_type(types, class, count);
        }
    }
}

static void read_profile(const Method *method, const void *saved) {
    WordReader reader = {saved};
    MethodProfile *profile = profile_of(method);
    // The policy goes by what has happened in this run.
    uint32_t calls = get_halved(&reader);
    uint32_t loops = get_halved(&reader);
    profile->calls_granted += calls;
    profile->history.earlier_calls += calls;
    profile->loops_granted += loops;
    profile->history.earlier_loops += loops;
    for (uint32_t bci = 0; bci < method->code_length; bci += bytecode_length(method_bytecode(method), bci)) {
        SiteCounts site = counts_at(method, bci);
        for (uint32_t i = 0; i < site.count; i++) {
            site.counts[i] += get_halved(&reader);
        }
        if (site.types != NULL) {
            recall_types(site.types, &reader);
        }
    }
    for (uint32_t reasons; (reasons = words_get(&reader)) != 0;) {
        uint32_t bci = words_get(&reader);
        for (; reasons != 0; reasons &= reasons - 1) {
            profile_record_failure(method, bci, (uint32_t)__builtin_ctz(reasons));
        }
    }
}

static const StoreEntry *find_saved(const Method *method) {
    return application_store_find(method_place_key(method, PROFILE_PLACE));
}

// Null unless an earlier run has saved one that this run has not taken in.
static const StoreEntry *find_unread(const Method *method) {
    const StoreEntry *entry = find_saved(method);
    return entry != NULL && code_store_state(&application_store, entry)->status == ENTRY_UNUSED ? entry : NULL;
}

void profile_recall(const Method *method) {
    const StoreEntry *entry = find_unread(method);
    if (entry == NULL || !relearning_allows_reuse()) {
        return;
    }
    SCOPED_ARENA(arena);
    code_store_state(&application_store, entry)->status = ENTRY_STALE; // This run's own now replaces it.
    const void *saved = code_store_read(&application_store, entry, &arena);
    if (saved != NULL) {
        read_profile(method, saved);
    }
}

// Like every count, these may lose to a thread that races.
void profile_forget(const Method *method) {
    MethodProfile *profile = profile_of(method);
    for (uint32_t bci = 0; bci < method->code_length; bci += bytecode_length(method_bytecode(method), bci)) {
        SiteCounts site = counts_at(method, bci);
        for (uint32_t i = 0; i < site.count; i++) {
            site.counts[i] = 0;
        }
        if (site.types != NULL) {
            *site.types = (TypeProfile){0};
        }
    }
    profile->failures = NULL;
    profile->history = (CompileHistory){0};
    profile->call_budget = 0;
    profile->loop_budget = 0;
    profile->calls_granted = 0;
    profile->loops_granted = 0;
}

static void forget_recalled_of(Class *class, void *unused UNUSED) {
    for (uint32_t i = 0; i < class->method_count; i++) {
        const Method *method = class_method(class, i);
        const StoreEntry *entry = profile_find(method) == NULL ? NULL : find_saved(method);
        if (entry != NULL && find_unread(method) == NULL) {
            profile_forget(method);
        }
    }
}

void profiles_forget_recalled(void) {
    loaders_visit_classes(forget_recalled_of, NULL);
}

static void save_profiles_of(Class *class, void *scratch) {
    Text *saved = scratch;
    for (uint32_t i = 0; i < class->method_count; i++) {
        const Method *method = class_method(class, i);
        const MethodProfile *profile = profile_find(method);
        if (profile != NULL && profile_call_count(profile) + profile_loop_count(profile) >= MIN_STEPS &&
            (find_unread(method) == NULL || relearning_has_begun())) {
            saved->length = 0;
            write_profile(method, saved);
            application_store_add(method_place_key(method, PROFILE_PLACE), 0, saved);
        }
    }
}

void profiles_save_all(void) {
    SCOPED_TEXT(scratch);
    loaders_visit_classes(save_profiles_of, &scratch);
}
