#include "cache/code_service.h"

#include "base/counters.h"
#include "base/flags.h"
#include "cache/application_store.h"
#include "cache/cache_folder.h"
#include "cache/relearning.h"
#include "cache/saved_profile.h"
#include "runtime/class_keys.h"
#include "runtime/compile_policy.h"
#include "runtime/loader.h"

#include <pthread.h>

// The library's code is there for every program, so a method must first show that this one needs it.
enum { LIBRARY_MIN_STEPS = 100 };

static CodeStore library_store;
static LibraryStore library_names;
static uint64_t file_key;

static uint8_t rank_of(const CompiledCode *code) {
    return code == NULL ? 0 : (uint8_t)(code->level * 2 - code->profiles);
}

static bool is_hot(const StoreEntry *entry) {
    return entry->rank == LEVEL_HOT * 2;
}

static uint8_t current_rank(const Method *method, int32_t osr_bci) {
    return rank_of(osr_bci == NOT_OSR ? atomic_load(&method_state(method)->code)
                                      : compiled_code_find_osr(method, (uint32_t)osr_bci));
}

static bool is_worth_trying(const EntryState *state) {
    AwaitedClass awaited = state->awaited;
    if (awaited.key == 0) {
        return true;
    }
    mutex_lock(&classes_lock);
    bool has_arrived = class_has_arrived(awaited);
    mutex_unlock(&classes_lock);
    return has_arrived;
}

static bool try_entry(Thread *self, Method *method, const CodeStore *store, const StoreEntry *entry) {
    if (is_hot(entry) && !relearning_allows_reuse()) {
        return false;
    }
    SCOPED_ARENA(arena);
    EntryState *state = code_store_state(store, entry);
    const void *saved = code_store_read(store, entry, &arena);
    LoadOutcome outcome = saved == NULL ? LOAD_STALE : code_load(self, method, saved, &state->awaited);
    counter_add(outcome == LOAD_INSTALLED ? COUNTER_SAVED_CODE_USED : COUNTER_SAVED_CODE_REFUSED, 1);
    if (outcome != LOAD_TOO_EARLY) {
        state->status = outcome == LOAD_INSTALLED ? ENTRY_USED : ENTRY_STALE;
    }
    return outcome == LOAD_INSTALLED;
}

static void open_library_store(void) {
    SCOPED_ARENA(arena);
    if (!flags.dump_library_code && !code_store_open(&library_store, library_names.installed_path, file_key, true)) {
        code_store_open(&library_store, cache_path_to_read(&arena, library_names.name_in_cache), file_key, false);
    }
}

// The smallest programs never get this far.
static const CodeStore *opened_library_store(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library_store);
    return &library_store;
}

// Goes through the entries that would improve on the method's code, the best first. With a thread it tries
// each that is worth it, and SAVED_CODE_WORTH_TRYING then means that one is installed.
static SavedCodeStatus search(Thread *self, Method *method, int32_t osr_bci, int64_t steps) {
    SavedCodeStatus status = SAVED_CODE_NONE;
    uint64_t key = method_place_key(method, osr_bci);
    for (size_t i = 0; i < (steps < LIBRARY_MIN_STEPS ? 1 : 2); i++) {
        const CodeStore *store = i == 0 ? &application_store : opened_library_store();
        for (const StoreEntry *entry = code_store_find(store, key);
             entry != NULL && keys_can_be_trusted() && entry->rank > current_rank(method, osr_bci);
             entry = code_store_next(store, entry)) {
            if (code_store_state(store, entry)->status != ENTRY_UNUSED || (is_hot(entry) && relearning_has_begun())) {
                continue;
            }
            if (is_worth_trying(code_store_state(store, entry)) &&
                (self == NULL || try_entry(self, method, store, entry))) {
                return SAVED_CODE_WORTH_TRYING;
            }
            status = SAVED_CODE_WAITING;
        }
    }
    return status;
}

static SavedCodeStatus saved_status(const Method *method, int32_t osr_bci, int64_t steps) {
    return search(NULL, (Method *)method, osr_bci, steps);
}

static bool load_saved(Thread *self, Method *method, int32_t osr_bci, int64_t steps) {
    return search(self, method, osr_bci, steps) == SAVED_CODE_WORTH_TRYING;
}

static void save_code(Evidence *evidence, PendingCode pending) {
    SCOPED_TEXT(saved);
    const CompiledCode *code = pending.code;
    // The library's code must suit every program, so none of it may rest on a profile.
    if (flags.dump_library_code && (!code->profiles || !class_loader(method_holder(code->method))->is_builtin)) {
        return;
    }
    if (code_save(evidence, pending, &saved)) {
        application_store_add(method_place_key(code->method, code->osr_bci), rank_of(code), &saved);
    } else {
        counter_add(COUNTER_CODE_NOT_SAVED, 1);
    }
}

void code_service_install(LibraryStore library, uint64_t key) {
    static const SavedCodeService service = {saved_status, load_saved, profile_recall, application_store_is_writable,
                                             save_code};
    library_names = library;
    file_key = key;
    compile_policy_use_saved_code(&service);
}
