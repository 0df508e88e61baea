#include "cache/warm_cache.h"

#include "base/counters.h"
#include "base/flags.h"
#include "base/log.h"
#include "cache/application_store.h"
#include "cache/checked_classes.h"
#include "cache/saved_profile.h"
#include "gc/barrier_shape.h"
#include "os/clock.h"
#include "os/process_fence.h"
#include "runtime/agent_events.h"
#include "runtime/code_cache.h"
#include "runtime/loader.h"
#include "x86/cpu.h"

#include <inttypes.h>
#include <string.h>

// A run that is over sooner has little to gain.
#define MIN_RUN_NANOS (20 * NANOS_PER_MILLI)

static uint64_t file_key;
static int64_t start_nanos;

// Any flag might shape generated code, except sizes, percentages and those that start like these. The collector counts
// through its barrier set.
static bool may_shape_code(const FlagSpec *flag) {
    // clang-format off
    static const char harmless[][12] = {
        "Print", "Dump", "WarmCache", "Background", "CICompiler", "Unlock", "IgnoreUn", "Display", "HeapDump",
        "ExitOn", "CrashOn", "OnError", "OnOutOf", "ErrorFile", "CreateCore", "UsePerfData", "PerfDisable",
        "MaxDirect", "MaxFDLimit", "ActiveProc", "UseContain", "ReduceSig", "DisableAtt", "StartAttach",
        "UseG1GC", "UseSerialGC", "UseParallel", "MaxGCPause", "ParallelGC", "ConcGC", "SoftRef", "DisableExpl",
        "ExplicitGC", "AlwaysPre"};
    // clang-format on
    for (size_t i = 0; i < COUNT_OF(harmless); i++) {
        if (strncmp(flag->name, harmless[i], strlen(harmless[i])) == 0) {
            return false;
        }
    }
    return flag->type != FLAG_TYPE_Size && flag->type != FLAG_TYPE_Real;
}

static uint64_t add_flag(uint64_t key, const FlagSpec *flag) {
    if (flag->type == FLAG_TYPE_String || flag->type == FLAG_TYPE_Lines) {
        const char *text = *(const char **)flag->value;
        return hash_bytes_64(text, text == NULL ? 0 : strlen(text), key);
    }
    return hash_bytes_64(flag->value, flag->type == FLAG_TYPE_Boolean ? sizeof(bool) : sizeof(int64_t), key);
}

// Runs of one program tend to lay things out alike, which would hide a missing relocation.
static void shift_everything(void) {
    static MetaArena padding;
    uint32_t chance = hash_integer((uint64_t)start_nanos);
    for (MetaKind kind = 0; kind < META_KIND_COUNT; kind++) {
        meta_allocate(&padding, kind, KIB << chance % 11);
        meta_allocate(&boot_loader.arena, kind, chance % KIB);
    }
    code_cache_allocate_stub("padding", chance % (8 * KIB) + 1);
}

static uint64_t compute_file_key(uint64_t image_key) {
    uint32_t machine[] = {cpu_features(), barrier_set, process_fence_method() == PROCESS_FENCE_PAGE,
                          agents_can_debug()};
    uint64_t key = hash_bytes_64(machine, sizeof machine, image_key);
    for (const FlagSpec *flag = flag_specs; flag < flag_specs + flag_spec_count; flag++) {
        key = may_shape_code(flag) ? add_flag(key, flag) : key;
    }
    return key;
}

void warm_cache_initialize(uint64_t image_key, LibraryStore library) {
    file_key = compute_file_key(image_key);
    start_nanos = clock_monotonic_nanos();
    if (flags.warm_cache_stress) {
        shift_everything();
    }
    if (!flags.dump_library_code) {
        checked_classes_install();
    } else if (flags.warm_cache_folder == NULL) {
        application_store_redirect(library.installed_path, file_key);
    } else {
        application_store_open(library.name_in_cache, file_key);
    }
    if (!flags.use_warm_cache) {
        LOG(LOG_CACHE, "Not using the warm cache: -XX:-WarmCache");
    }
    code_service_install(library, file_key);
}

void warm_cache_name_application(const Class *class) {
    static atomic_flag is_named = ATOMIC_FLAG_INIT;
    if (file_key == 0 || !flags.use_warm_cache || flags.dump_library_code || atomic_flag_test_and_set(&is_named)) {
        return;
    }
    SCOPED_ARENA(arena);
    const Symbol *name = symbol_at(class->name);
    application_store_open(
        arena_format(&arena, "%016" PRIx64 ".code", hash_bytes_64(name->text, name->length, file_key)), file_key);
}

void warm_cache_finish(void) {
    LOG(LOG_CACHE, "Installed %" PRIu64 " saved methods", counter_value(COUNTER_SAVED_CODE_USED));
    if (!application_store_has_grown() || clock_monotonic_nanos() - start_nanos < MIN_RUN_NANOS) {
        LOG(LOG_CACHE, "Not writing the warm cache: this run was short, or learnt little");
        return;
    }
    if (!flags.dump_library_code) {
        profiles_save_all();
    }
    application_store_write();
}
