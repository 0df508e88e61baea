#include "jdk/options/implied_flags.h"

#include "jdk/options/log_option.h"
#include "jdk/options/options.h"
#include "jdk/options/properties.h"
#include "jdk/options/vm_flags.h"

#include <inttypes.h>

enum { DEFAULT_STACK_KIB = 1024 };

static bool was_turned_on(const char *name) {
    const VmFlag *flag = vm_flag_named(name);
    return flag->origin != FLAG_ORIGIN_DEFAULT && *(FlagBoolean *)flag->value;
}

// HotSpot's other collectors stand for the default one.
static void check_collectors(void) {
    static const char collectors[][16] = {"UseG1GC", "UseSerialGC",     "UseParallelGC",
                                          "UseZGC",  "UseShenandoahGC", "UseEpsilonGC"};
    unsigned chosen = 0;
    for (size_t i = 0; i < COUNT_OF(collectors); i++) {
        chosen += was_turned_on(collectors[i]);
    }
    if (chosen > 1) {
        exit_during_initialization("Multiple garbage collectors selected");
    }
}

static void convert_memory_fraction(void) {
    if (flags.max_ram_fraction != 0 && vm_flag_named("MaxRAMPercentage")->origin == FLAG_ORIGIN_DEFAULT) {
        flags.max_ram_percentage = 100.0 / (double)flags.max_ram_fraction;
    }
}

static void pass_to_library(const char *flag, const char *property) {
    const VmFlag *source = vm_flag_named(flag);
    if (source->origin != FLAG_ORIGIN_DEFAULT) {
        property_set(property, arena_format(&options.arena, "%" PRId64, *(FlagInteger *)source->value));
    }
}

void implied_flags_apply(void) {
    check_collectors();
    convert_memory_fraction();
    pass_to_library("MaxDirectMemorySize", "sun.nio.MaxDirectMemorySize");
    pass_to_library("AutoBoxCacheMax", "java.lang.Integer.IntegerCache.high");
    if (flags.thread_stack_kib == 0) {
        flags.thread_stack_kib = DEFAULT_STACK_KIB;
    }
    if (vm_flag_named("UseMembar")->origin != FLAG_ORIGIN_DEFAULT && flags.fence_mode == NULL) {
        flags.fence_mode = flags.use_membar ? "fence" : "asymmetric";
    }
    if (flags.tiered_stop_at_level == 0) {
        flags.use_compiler = false;
    }
    if ((flags.print_gc || flags.print_gc_details) && !log_option_apply(flags.print_gc_details ? "gc*" : "gc")) {
        exit_during_initialization("Could not log collections");
    }
}
