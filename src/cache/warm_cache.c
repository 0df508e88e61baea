#include "cache/warm_cache.h"

#include "base/counters.h"
#include "base/flags.h"
#include "base/log.h"
#include "cache/application_store.h"
#include "cache/checked_classes.h"
#include "cache/code_key.h"
#include "cache/saved_profile.h"
#include "os/clock.h"
#include "runtime/code_cache.h"
#include "runtime/loader.h"

#include <inttypes.h>
#include <string.h>

// A run that is over sooner has little to gain.
#define MIN_RUN_NANOS (20 * NANOS_PER_MILLI)

static uint64_t file_key;
static int64_t start_nanos;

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

void warm_cache_initialize(uint64_t image_key, LibraryStore library) {
    file_key = hash_bytes_64(&image_key, sizeof image_key, code_key());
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

void warm_cache_name_application(const char *name) {
    static atomic_flag is_named = ATOMIC_FLAG_INIT;
    if (file_key == 0 || !flags.use_warm_cache || flags.dump_library_code || atomic_flag_test_and_set(&is_named)) {
        return;
    }
    SCOPED_ARENA(arena);
    application_store_open(arena_format(&arena, "%016" PRIx64 ".code", hash_bytes_64(name, strlen(name), file_key)),
                           file_key);
}

void warm_cache_finish(void) {
    if (file_key == 0) {
        return;
    }
    LOG(LOG_CACHE,
        "Installed %" PRIu64 " saved methods; %" PRIu64 " attempts found other classes or constants, or none yet",
        counter_value(COUNTER_SAVED_CODE_USED), counter_value(COUNTER_SAVED_CODE_REFUSED));
    if (!keys_can_be_trusted()) {
        LOG(LOG_CACHE, "Not using saved code or the warm cache: a security manager was installed");
        return;
    }
    if (!application_store_is_writable()) {
        return; // It has said why.
    }
    if (!application_store_has_grown() || clock_monotonic_nanos() - start_nanos < MIN_RUN_NANOS) {
        LOG(LOG_CACHE, "Not writing the warm cache: this run was short, or learnt little");
        return;
    }
    if (!flags.dump_library_code) {
        profiles_save_all();
    }
    application_store_write();
}
