#include "cache/warm_cache.h"

#include "base/counters.h"
#include "base/flags.h"
#include "base/log.h"
#include "cache/cache_folder.h"
#include "cache/code_store.h"
#include "cache/saved_profile.h"
#include "gc/barrier_shape.h"
#include "os/clock.h"
#include "runtime/compile_policy.h"
#include "runtime/loader.h"
#include "runtime/profile.h"
#include "x86/cpu.h"

#include <inttypes.h>
#include <string.h>

enum {
    // The library's code is there for every program, so a method must first show that this one needs it.
    LIBRARY_MIN_STEPS = 100,
    // Unless a run adds this many methods, and this share of what there is, the file is left alone.
    MIN_NEW_ENTRIES = 8,
    MIN_NEW_PERCENT = 1,
    MAX_CODE_AGE = 4,
    // A profile is wanted only when some code has to be replaced.
    MAX_PROFILE_AGE = 32,
    MIN_PROFILE_STEPS = 20,
    // Stands for the loop in the key of a profile's entry.
    PROFILE_PLACE = -2,
    MIN_RUN_NANOS = 20 * 1000 * 1000,
};

typedef enum EntryStatus { ENTRY_UNUSED, ENTRY_USED, ENTRY_STALE } EntryStatus;

// Threads race for these without a lock. The worst outcome is an attempt too many or too few.
typedef struct EntryState {
    AwaitedClass awaited;
    uint8_t status; // EntryStatus
} EntryState;

typedef struct Source {
    CodeStore store;
    EntryState *states;
    _Atomic bool is_open;
} Source;

enum { APPLICATION, LIBRARY, SOURCE_COUNT };

static Source sources[SOURCE_COUNT];
static uint64_t file_key;
static int64_t start_nanos;
static bool is_writing_library;

static Mutex writer_lock; // For what follows. Only active threads take it.
static const char *file_name;
static const char *output_path;
static StoreWriter writer;

// Any flag might shape generated code, except those that are sizes and those that start like these.
static bool may_shape_code(const FlagSpec *flag) {
    static const char *const harmless[] = {"Print",    "Dump",   "WarmCache", "BackgroundCompilation",
                                           "HeapDump", "ExitOn", "MaxRAM"};
    for (size_t i = 0; i < COUNT_OF(harmless); i++) {
        if (strncmp(flag->name, harmless[i], strlen(harmless[i])) == 0) {
            return false;
        }
    }
    return flag->type != FLAG_TYPE_Size;
}

static uint64_t add_flags(uint64_t key) {
    for (const FlagSpec *flag = flag_specs; flag < flag_specs + flag_spec_count; flag++) {
        bool is_text = flag->type == FLAG_TYPE_String || flag->type == FLAG_TYPE_Lines;
        if (!may_shape_code(flag)) {
            continue;
        }
        const char *text = is_text ? *(const char **)flag->value : NULL;
        size_t size = flag->type == FLAG_TYPE_Boolean ? sizeof(bool) : sizeof(int64_t);
        key =
            is_text ? hash_bytes_64(text, text == NULL ? 0 : strlen(text), key) : hash_bytes_64(flag->value, size, key);
    }
    return key;
}

static void open_source(Source *source, const char *path, bool is_installed) {
    if (path != NULL && code_store_open(&source->store, path, file_key, is_installed)) {
        source->states = allocate_zeroed(source->store.count * sizeof(EntryState));
        // Release, paired with the acquire in first_entry.
        atomic_store_explicit(&source->is_open, true, memory_order_release);
    }
}

static uint64_t entry_key(const Method *method, int32_t osr_bci) {
    const Class *holder = method_holder(method);
    int32_t place[] = {(int32_t)(method - class_method(holder, 0)), osr_bci};
    return hash_bytes_64(place, sizeof place, holder->key);
}

static uint8_t rank_of(const CompiledCode *code) {
    return code == NULL ? 0 : (uint8_t)(code->level * 2 - code->profiles);
}

static uint8_t current_rank(const Method *method, int32_t osr_bci) {
    return rank_of(osr_bci == NOT_OSR ? atomic_load(&method_state(method)->code)
                                      : compiled_code_find_osr(method, (uint32_t)osr_bci));
}

// The entries of one source that would improve on a method's code, and have not been used up.
typedef struct Candidates {
    Source *source;
    uint64_t key;
    uint8_t rank;
    uint32_t index;
} Candidates;

static Candidates first_entry(Source *source, const Method *method, int32_t osr_bci) {
    if (!atomic_load_explicit(&source->is_open, memory_order_acquire)) {
        return (Candidates){0};
    }
    uint64_t key = entry_key(method, osr_bci);
    uint32_t index = code_store_find(&source->store, key);
    return index == source->store.count ? (Candidates){0}
                                        : (Candidates){source, key, current_rank(method, osr_bci), index};
}

// Stops at the first one from here on.
static bool has_candidate(Candidates *candidates) {
    for (const Source *source = candidates->source; source != NULL && candidates->index < source->store.count;
         candidates->index++) {
        const StoreEntry *entry = &source->store.entries[candidates->index];
        if (entry->method != candidates->key || entry->rank <= candidates->rank) {
            return false;
        }
        if (source->states[candidates->index].status == ENTRY_UNUSED) {
            return true;
        }
    }
    return false;
}

static bool is_worth_trying(const Candidates *candidates) {
    AwaitedClass awaited = candidates->source->states[candidates->index].awaited;
    if (awaited.key == 0) {
        return true;
    }
    mutex_lock(&classes_lock);
    bool has_arrived = class_has_arrived(awaited);
    mutex_unlock(&classes_lock);
    return has_arrived;
}

static const Source *sources_end(int64_t steps) {
    return sources + (steps < LIBRARY_MIN_STEPS ? LIBRARY : SOURCE_COUNT);
}

static SavedCodeStatus saved_status(const Method *method, int32_t osr_bci, int64_t steps) {
    SavedCodeStatus status = SAVED_CODE_NONE;
    for (Source *source = sources; source < sources_end(steps); source++) {
        for (Candidates candidates = first_entry(source, method, osr_bci); has_candidate(&candidates);
             candidates.index++) {
            if (is_worth_trying(&candidates)) {
                return SAVED_CODE_WORTH_TRYING;
            }
            status = SAVED_CODE_WAITING;
        }
    }
    return status;
}

static bool try_entry(Thread *self, Method *method, const Candidates *candidates) {
    SCOPED_ARENA(arena);
    const CodeStore *store = &candidates->source->store;
    EntryState *state = &candidates->source->states[candidates->index];
    const void *saved = code_store_read(store, &store->entries[candidates->index], &arena);
    LoadOutcome outcome = saved == NULL ? LOAD_STALE : code_load(self, method, saved, &state->awaited);
    counter_add(outcome == LOAD_INSTALLED ? COUNTER_SAVED_CODE_USED : COUNTER_SAVED_CODE_REFUSED, 1);
    if (outcome != LOAD_TOO_EARLY) {
        state->status = outcome == LOAD_INSTALLED ? ENTRY_USED : ENTRY_STALE;
    }
    return outcome == LOAD_INSTALLED;
}

static bool load_saved(Thread *self, Method *method, int32_t osr_bci, int64_t steps) {
    bool is_installed = false;
    for (Source *source = sources; source < sources_end(steps); source++) {
        for (Candidates candidates = first_entry(source, method, osr_bci); has_candidate(&candidates);
             candidates.index++) {
            if (is_worth_trying(&candidates) && try_entry(self, method, &candidates)) {
                is_installed = true;
                break;
            }
        }
    }
    return is_installed;
}

// Null if no earlier run has saved one.
static const StoreEntry *find_profile(const Method *method) {
    const Source *source = &sources[APPLICATION];
    if (!atomic_load_explicit(&source->is_open, memory_order_acquire)) {
        return NULL;
    }
    uint32_t index = code_store_find(&source->store, entry_key(method, PROFILE_PLACE));
    return index == source->store.count ? NULL : &source->store.entries[index];
}

static EntryState *application_state(const StoreEntry *entry) {
    return &sources[APPLICATION].states[entry - sources[APPLICATION].store.entries];
}

static void recall_profile(const Method *method) {
    const StoreEntry *entry = find_profile(method);
    if (entry == NULL || application_state(entry)->status != ENTRY_UNUSED) {
        return;
    }
    SCOPED_ARENA(arena);
    application_state(entry)->status = ENTRY_STALE; // This run's own now replaces it.
    const void *saved = code_store_read(&sources[APPLICATION].store, entry, &arena);
    if (saved != NULL) {
        profile_recall(method, saved);
    }
}

static void save_profiles(Class *class, void *context) {
    Text *saved = context;
    for (uint32_t i = 0; i < class->method_count; i++) {
        const Method *method = class_method(class, i);
        const MethodProfile *profile = profile_find(method);
        if (profile == NULL || profile_call_count(profile) + profile_loop_count(profile) < MIN_PROFILE_STEPS ||
            (find_profile(method) != NULL && application_state(find_profile(method))->status == ENTRY_UNUSED)) {
            continue;
        }
        saved->length = 0;
        profile_save(method, saved);
        StoreEntry entry = {.method = entry_key(method, PROFILE_PLACE), .size = (uint32_t)saved->length};
        store_writer_add(&writer, output_path, entry, saved->bytes);
    }
}

// With writer_lock held. Null until the application is known, and if there is nowhere to write.
static const char *path_to_write(void) {
    if (file_name != NULL) {
        SCOPED_ARENA(arena);
        const char *path = cache_path_to_write(&arena, file_name);
        output_path = path == NULL ? NULL : duplicate_string(path);
        file_name = NULL;
    }
    return output_path;
}

static bool wants_code(void) {
    mutex_lock(&writer_lock);
    bool wants = path_to_write() != NULL && writer.descriptor >= 0;
    mutex_unlock(&writer_lock);
    return wants;
}

static void save_code(Evidence *evidence, PendingCode pending) {
    SCOPED_TEXT(saved);
    const CompiledCode *code = pending.code;
    // The library's code must suit every program, so none of it may rest on a profile.
    if (is_writing_library && (!code->profiles || !class_loader(method_holder(code->method))->is_builtin)) {
        return;
    }
    if (!code_save(evidence, pending, &saved)) {
        counter_add(COUNTER_CODE_NOT_SAVED, 1);
        return;
    }
    StoreEntry entry = {
        .method = entry_key(code->method, code->osr_bci), .size = (uint32_t)saved.length, .rank = rank_of(code)};
    mutex_lock(&writer_lock);
    store_writer_add(&writer, output_path, entry, saved.bytes);
    mutex_unlock(&writer_lock);
}

// Runs of one program tend to lay things out alike, which would hide a missing relocation.
static void shift_everything(void) {
    static MetaArena padding;
    uint32_t chance = hash_integer((uint64_t)start_nanos);
    for (MetaKind kind = 0; kind < META_KIND_COUNT; kind++) {
        meta_allocate(&padding, kind, (size_t)KIB << chance % 11);
        meta_allocate(&boot_loader.arena, kind, chance % KIB);
    }
    code_cache_allocate_stub("padding", chance % (8 * KIB) + 1);
}

void warm_cache_initialize(uint64_t image_key, const char *library_path, bool writes_library) {
    static const SavedCodeService service = {saved_status, load_saved, recall_profile, wants_code, save_code};
    uint32_t machine[] = {cpu_features(), barrier_set};
    file_key = add_flags(hash_bytes_64(machine, sizeof machine, image_key));
    start_nanos = clock_monotonic_nanos();
    if (flags.warm_cache_stress) {
        shift_everything();
    }
    is_writing_library = writes_library;
    if (writes_library) {
        output_path = duplicate_string(library_path);
    } else {
        open_source(&sources[LIBRARY], library_path, true);
    }
    compile_policy_use_saved_code(&service);
}

void warm_cache_name_application(const Class *class) {
    static atomic_flag is_named = ATOMIC_FLAG_INIT;
    if (file_key == 0 || !flags.use_warm_cache || is_writing_library || atomic_flag_test_and_set(&is_named)) {
        return;
    }
    SCOPED_ARENA(arena);
    const Symbol *name = symbol_at(class->name);
    const char *file = arena_format(&arena, "%016" PRIx64 ".code", hash_bytes_64(name->text, name->length, file_key));
    open_source(&sources[APPLICATION], cache_path_to_read(&arena, file), false);
    mutex_lock(&writer_lock);
    file_name = duplicate_string(file);
    mutex_unlock(&writer_lock);
}

// Code that this run had no use for may be what another input needs, so it is kept for a while.
static void carry_over(const Source *source) {
    SCOPED_ARENA(arena);
    for (uint32_t i = source->store.count; i-- > 0;) {
        StoreEntry entry = source->store.entries[i];
        entry.age = source->states[i].status == ENTRY_USED ? 1 : entry.age + 1;
        const void *bytes =
            source->states[i].status == ENTRY_STALE || entry.age > (entry.rank == 0 ? MAX_PROFILE_AGE : MAX_CODE_AGE)
                ? NULL
                : code_store_read(&source->store, &entry, &arena);
        if (bytes != NULL) {
            store_writer_add(&writer, output_path, entry, bytes);
        }
        arena_reset(&arena);
    }
}

void warm_cache_finish(void) {
    LOG(LOG_CACHE, "Installed %" PRIu64 " saved methods, and compiled %u that can be saved",
        counter_value(COUNTER_SAVED_CODE_USED), writer.entries.count);
    size_t enough = MAX((size_t)MIN_NEW_ENTRIES, (size_t)sources[APPLICATION].store.count * MIN_NEW_PERCENT / 100);
    if (writer.entries.count >= enough && clock_monotonic_nanos() - start_nanos >= MIN_RUN_NANOS) {
        SCOPED_TEXT(scratch);
        carry_over(&sources[APPLICATION]);
        if (!is_writing_library) {
            loaders_visit_classes(save_profiles, &scratch);
        }
        store_writer_finish(&writer, output_path, file_key, is_writing_library);
    }
}
