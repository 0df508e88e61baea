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
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define PATIENCE_NANOS (5 * NANOS_PER_MILLI)
// What the smallest program uses of each heap.
#define FIRST_JAVA_HEAP_SIZE (384 * KIB)
#define FIRST_C_HEAP_SIZE (224 * KIB)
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

// The system properties need these, and the locale.
static void read_user_and_zone(void) {
    struct passwd user;
    struct passwd *found = NULL;
    char buffer[KIB];
    getpwuid_r(getuid(), &user, buffer, sizeof buffer, &found);
    tzset();
}

// Changing a mapping holds up another thread that does so, and boot does much of that until the image is mapped.
static void run_ahead(void) {
    touch_own_code();
    await_stage(STAGE_MODULES_OPEN, DEADLINE_NEVER);
    read_user_and_zone();
    await_stage(STAGE_IMAGE_MAPPED, DEADLINE_NEVER);
    class_image_populate();
    load_java_library();
    // The C library keeps a locale's files for as long as it is in use.
    (void)newlocale(LC_ALL_MASK, "", NULL);
    // The home's name is among the first things that boot's thread allocated.
    populate_from(jdk_home, FIRST_C_HEAP_SIZE);
    populate_from(heap_base + NULL_GUARD_SIZE, FIRST_JAVA_HEAP_SIZE);
    metaspace_populate_ahead();
}

// Returns whether the VM is still running.
static bool accompany_boot(void) {
    run_ahead();
    do {
        // Ending now spares the process's exit the wait for this thread to wake.
        if (await_stage(STAGE_STOPPED, clock_deadline_after(PATIENCE_NANOS, 1))) {
            return false;
        }
    } while (reached_stage < STAGE_CORE_LIBRARY_STARTED || !java_thread_start_deferred());
    return true;
}

// A thread's arena of malloc grows by a page at a time, with a system call for each, but keeps the room that it has
// had. A larger block than these would be mapped apart.
static void stretch_c_heap(void) {
    void *volatile blocks[] = {malloc(FIRST_C_HEAP_SIZE / 2), malloc(FIRST_C_HEAP_SIZE / 2)};
    free(blocks[1]);
    free(blocks[0]);
}

void forerunner_announce(RunStage stage) {
    // Boot begins again if its options were refused.
    if (atomic_exchange(&reached_stage, stage) == STAGE_NONE) {
        stretch_c_heap();
        signals_start_dispatcher(accompany_boot);
    } else if (stage != STAGE_CORE_LIBRARY_STARTED) {
        futex_wake_one(&reached_stage);
    }
}
