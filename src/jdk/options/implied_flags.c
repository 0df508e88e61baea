#include "jdk/options/implied_flags.h"

#include "base/user_files.h"
#include "jdk/options/log_option.h"
#include "jdk/options/options.h"
#include "jdk/options/properties.h"
#include "jdk/options/vm_flags.h"

#include <inttypes.h>
#include <string.h>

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

static void convert_fraction(uint64_t fraction, const char *percentage_flag) {
    if (fraction != 0 && vm_flag_named(percentage_flag)->origin == FLAG_ORIGIN_DEFAULT) {
        *(FlagReal *)vm_flag_named(percentage_flag)->value = 100.0 / (double)fraction;
    }
}

// As on HotSpot, a missing file is no error.
static void read_compile_commands(const char *path) {
    SCOPED_TEXT(contents);
    const char *text = user_file_read(path, &contents);
    if (text == NULL) {
        options_warning("Could not read the CompileCommandFile %s", path);
        return;
    }
    flags.compile_commands =
        arena_format(&options.arena, "%s\n%s", text, flags.compile_commands == NULL ? "" : flags.compile_commands);
}

static void pass_to_library(const char *flag, const char *property) {
    const VmFlag *source = vm_flag_named(flag);
    if (source->origin != FLAG_ORIGIN_DEFAULT) {
        property_set(property, arena_format(&options.arena, "%" PRId64, *(FlagInteger *)source->value));
    }
}

// It reads a HotSpot process's own data structures, and would fail obscurely on ours.
static void refuse_serviceability_agent(void) {
    const char *module = property_get("jdk.module.main");
    if (module != NULL && strcmp(module, "jdk.hotspot.agent") == 0) {
        exit_with_error(VM_NAME " has no serviceability agent: use jcmd, jstack or jmap. For a HotSpot process, run "
                                "%s/jdk/bin/jhsdb.",
                        jdk_home);
    }
}

// -Xloggc takes the lines of the two flags off stdout, wherever it stands.
static void start_old_style_gc_log(void) {
    const char *path = options.gc_log_path;
    const char *tags = flags.print_gc_details ? "gc*" : "gc";
    bool is_wanted = path != NULL || flags.print_gc || flags.print_gc_details;
    if (is_wanted &&
        !log_option_apply(path == NULL ? tags : arena_format(&options.arena, "%s:file=\"%s\"", tags, path))) {
        exit_during_initialization("Could not log collections");
    }
}

void implied_flags_apply(void) {
    refuse_serviceability_agent();
    check_collectors();
    convert_fraction(flags.max_ram_fraction, "MaxRAMPercentage");
    convert_fraction(flags.min_ram_fraction, "MinRAMPercentage");
    convert_fraction(flags.initial_ram_fraction, "InitialRAMPercentage");
    if (flags.compile_command_file != NULL) {
        read_compile_commands(flags.compile_command_file);
    }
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
    start_old_style_gc_log();
}
