#include "jdk/boot/forerunner.h"

#include "cache/cache_io.h"
#include "cache/class_image.h"
#include "jdk/java_thread.h"
#include "jdk/options/properties.h"
#include "jdk/signals.h"
#include "os/futex.h"
#include "os/memory.h"

#include <dlfcn.h>
#include <locale.h>
#include <pwd.h>
#include <time.h>
#include <unistd.h>

#define PATIENCE_NANOS (4 * NANOS_PER_MILLI)
// What the smallest program uses of each heap.
#define FIRST_JAVA_HEAP_SIZE (384 * KIB)
#define FIRST_C_HEAP_SIZE (128 * KIB)
#define POPULATION_STEP (32 * KIB)

// The linker's names for the start of this library and the end of its code.
extern const char __ehdr_start[] __attribute__((visibility("hidden"))); // NOLINT(*-reserved-identifier,cert-dcl*)
extern const char __etext[] __attribute__((visibility("hidden")));      // NOLINT(*-reserved-identifier,cert-dcl*)

// Sequentially consistent: whoever sees a stage sees what boot did before it.
static _Atomic uint32_t reached_stage;

// False if the deadline comes first.
static bool await_stage(RunStage stage, int64_t deadline) {
    for (uint32_t reached; (reached = reached_stage) < stage;) {
        if (!futex_wait(&reached_stage, reached, deadline)) {
            return false;
        }
    }
    return true;
}

// A call keeps boot from changing any mapping, so each is short. It does nothing where there is no writable memory.
static void populate_from(const char *address, size_t size) {
    char *start = (char *)address - (uintptr_t)address % OS_PAGE_SIZE;
    for (size_t done = 0; done < size; done += POPULATION_STEP) {
        memory_populate(start + done, POPULATION_STEP);
    }
}

static void touch_own_code(void) {
    for (const char *next = __ehdr_start; next < __etext; next += CACHE_PIECE_SIZE) {
        (void)*(const volatile char *)next;
    }
}

static void load_java_library(void) {
    SCOPED_ARENA(arena);
    dlopen(arena_format(&arena, "%s/lib/libjava.so", jdk_home), RTLD_LAZY);
}

// The system properties need these. The C library keeps a locale's files for as long as it is in use.
static void read_locale_and_user(void) {
    (void)newlocale(LC_ALL_MASK, "", NULL);
    struct passwd user;
    struct passwd *found = NULL;
    char buffer[KIB];
    getpwuid_r(getuid(), &user, buffer, sizeof buffer, &found);
    tzset();
}

// Returns whether the VM is still running.
static bool run_ahead(void) {
    touch_own_code();
    await_stage(STAGE_MODULES_OPEN, DEADLINE_NEVER);
    load_java_library();
    await_stage(STAGE_IMAGE_MAPPED, DEADLINE_NEVER);
    class_image_touch();
    read_locale_and_user();
    // The home's name is among the first things that boot's thread allocated.
    populate_from(jdk_home, FIRST_C_HEAP_SIZE);
    populate_from(heap_base + NULL_GUARD_SIZE, FIRST_JAVA_HEAP_SIZE);
    metaspace_populate_ahead();
    await_stage(STAGE_CORE_LIBRARY_STARTED, DEADLINE_NEVER);
    do {
        // Ending now spares the process's exit the wait for this thread to wake.
        if (await_stage(STAGE_STOPPED, clock_deadline_after(PATIENCE_NANOS, 1))) {
            return false;
        }
    } while (!java_thread_start_deferred());
    return true;
}

void forerunner_announce(RunStage stage) {
    // Boot begins again if its options were refused.
    if (atomic_exchange(&reached_stage, stage) == STAGE_NONE) {
        signals_start_dispatcher(run_ahead);
    } else {
        futex_wake_one(&reached_stage);
    }
}
