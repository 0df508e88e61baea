#include "jdk/options/option_table.h"

#include "jdk/options/flag_option.h"
#include "jdk/options/log_option.h"
#include "jdk/options/properties.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Does with `value`, which follows the option's name, what the option asks. `detail` is from the table.
typedef bool OptionHandler(const Option *option, const char *value, const char *detail);

// Whether only a module option may set this property.
static bool is_reserved_property(const char *key) {
    static const char reserved[][24] = {"addexports", "addreads",     "addopens",
                                        "patch",      "addmods",      "limitmods",
                                        "path",       "upgrade.path", "enable.native.access"};
    const char *rest = option_after(key, "jdk.module.");
    for (size_t i = 0; rest != NULL && i < COUNT_OF(reserved); i++) {
        const char *end = option_after(rest, reserved[i]);
        if (end != NULL && (*end == '\0' || *end == '.')) {
            return true;
        }
    }
    return false;
}

static bool add_numbered_property(const Option *option UNUSED, const char *value, const char *prefix) {
    property_add_numbered(prefix, value);
    return true;
}

static bool define_property(const Option *option, const char *definition, const char *detail UNUSED) {
    size_t length = strcspn(definition, "=");
    const char *key = arena_copy_string(&options.arena, definition, length);
    const char *value = definition + length + (definition[length] == '=');
    if (is_reserved_property(key)) {
        options_warning("Ignoring system property options whose names match the '-Djdk.module.*'. names that are "
                        "reserved for internal use.");
        return true;
    }
    if (strcmp(key, "java.ext.dirs") == 0 && value[0] != '\0') {
        return options_error("%s is not supported.  Use -classpath instead.", option->text);
    }
    if (strcmp(key, "java.endorsed.dirs") == 0 && value[0] != '\0') {
        return options_error("%s is not supported. Endorsed standards and standalone APIs\nin modular form will be "
                             "supported via the concept of upgradeable modules.",
                             option->text);
    }
    if (strcmp(key, "sun.boot.library.path") == 0) {
        value = arena_format(&options.arena, "%s:%s", property_get(key), value);
    }
    flags.management_server |= option_after(key, "com.sun.management") != NULL;
    property_set(key, value);
    return true;
}

static bool set_property(const Option *option UNUSED, const char *value, const char *key) {
    property_set(key, value);
    return true;
}

static bool patch_module(const Option *option, const char *value, const char *prefix) {
    const char *equals = strchr(value, '=');
    if (equals == NULL) {
        return options_error("Missing '=' in --patch-module specification");
    }
    ModulePatch patch = {arena_copy_string(&options.arena, value, (size_t)(equals - value)), equals + 1};
    for (uint32_t i = 0; i < options.patches.count && strcmp(patch.module, "java.base") == 0; i++) {
        if (strcmp(options.patches.items[i].module, patch.module) == 0) {
            exit_during_initialization("Cannot specify java.base more than once to --patch-module");
        }
    }
    VECTOR_PUSH(&options.arena, &options.patches, patch);
    return add_numbered_property(option, value, prefix);
}

static bool append_boot_path(const Option *option UNUSED, const char *path, const char *detail UNUSED) {
    options_append_boot_path(path);
    return true;
}

static bool set_user_assertions(const Option *option, const char *name, const char *detail UNUSED) {
    bool is_enabled = option->text[1] == 'e';
    if (strchr(option->text, ':') == NULL) {
        options.user_assertions = is_enabled;
        return true;
    }
    size_t length = strlen(name);
    bool is_package = length >= 3 && strcmp(name + length - 3, "...") == 0;
    const char *plain_name = arena_copy_string(&options.arena, name, is_package ? length - 3 : length);
    VECTOR_PUSH(&options.arena, &options.assertion_rules, (AssertionRule){plain_name, is_package, is_enabled});
    return true;
}

static bool set_system_assertions(const Option *option, const char *value UNUSED, const char *detail UNUSED) {
    options.system_assertions = option->text[1] == 'e';
    return true;
}

static bool set_flag(const Option *option, const char *setting, const char *detail UNUSED) {
    return flag_option_apply(setting, option->origin, options.ignores_unrecognized);
}

static bool set_renamed_flag(const Option *option, const char *value, const char *new_name) {
    return flag_option_apply(arena_format(&options.arena, "%s=%s", new_name, value), option->origin, false);
}

// An option that is short for some -XX: settings, which `settings` lists with spaces between.
static bool set_flags(const Option *option, const char *value UNUSED, const char *settings) {
    char *rest = arena_copy_string(&options.arena, settings, strlen(settings));
    bool is_valid = true;
    while (is_valid && rest != NULL) {
        is_valid = flag_option_apply(strsep(&rest, " "), option->origin, false);
    }
    return is_valid;
}

static bool skip_verification(const Option *option, const char *value, const char *settings) {
    options_warning("Options -Xverify:none and -noverify were deprecated in JDK 13 and will likely be removed in a "
                    "future release.");
    return set_flags(option, value, settings);
}

static bool set_max_heap(const Option *option, const char *value, const char *flag) {
    return (vm_flag_set(vm_flag_named(flag), value, option->origin) && flags.max_heap_size != 0) ||
           options_error("Invalid maximum heap size: %s", option->text);
}

static bool set_initial_heap(const Option *option, const char *value, const char *flag) {
    return vm_flag_set(vm_flag_named(flag), value, option->origin) ||
           options_error("Invalid initial heap size: %s", option->text);
}

static bool set_young_size(const Option *option, const char *value, const char *flag) {
    return vm_flag_set(vm_flag_named(flag), value, option->origin) ||
           options_error("Invalid initial young generation size: %s", option->text);
}

static bool set_stack_size(const Option *option, const char *value, const char *flag) {
    uint64_t size;
    if (!size_parse(value, &size)) {
        return options_error("Invalid thread stack size: %s", option->text);
    }
    if (size > GIB) {
        return options_error(
            "Invalid thread stack size: %s\nThe specified size exceeds the maximum representable size.", option->text);
    }
    return vm_flag_set(vm_flag_named(flag), arena_format(&options.arena, "%zu", align_up(size, KIB) / KIB),
                       option->origin);
}

static bool configure_log(const Option *option, const char *value, const char *fixed_part) {
    return log_option_apply(arena_format(&options.arena, "%s%s", fixed_part, value)) ||
           options_error("Invalid -Xlog option '%s', see error log for details.", option->text);
}

static bool set_gc_log(const Option *option UNUSED, const char *path, const char *detail UNUSED) {
    options.gc_log_path = path;
    return true;
}

static bool set_exit_hook(const Option *option, const char *value UNUSED, const char *detail UNUSED) {
    options.exit_hook = (void (*)(jint))option->extra;
    return true;
}

static bool print_version(const Option *option UNUSED, const char *value UNUSED, const char *detail UNUSED) {
    puts(VM_NAME " (" VM_VERSION ") for linux-amd64");
    exit(0);
}

static bool print_initial_flags(const Option *option UNUSED, const char *value UNUSED, const char *detail UNUSED) {
    SCOPED_TEXT(table);
    vm_flags_append_table(&table);
    fputs(text_string(&table), stdout);
    exit(0);
}

static bool ignore(const Option *option UNUSED, const char *value UNUSED, const char *detail UNUSED) {
    return true;
}

static bool ignore_removed(const Option *option, const char *value UNUSED, const char *release) {
    options_warning("Ignoring option %s; support was removed in %s", option->text, release);
    return true;
}

static bool refuse(const Option *option UNUSED, const char *value UNUSED, const char *reason) {
    return options_error("%s", reason);
}

static bool add_native_agent(const Option *option, const char *value, const char *separator) {
    size_t length = strcspn(value, separator);
    AgentOption agent = {.library = arena_copy_string(&options.arena, value, length),
                         .options = value[length] == '\0' ? NULL : value + length + 1,
                         .is_path = option_after(option->text, "-agentpath:") != NULL};
    VECTOR_PUSH(&options.arena, &options.agents, agent);
    return agent.is_path || strcmp(agent.library, "instrument") != 0 ||
           add_numbered_property(option, "java.instrument", "jdk.module.addmods.");
}

static bool add_java_agent(const Option *option, const char *value, const char *detail UNUSED) {
    return add_native_agent(option, arena_format(&options.arena, "instrument=%s", value), "=");
}

static bool refuse_unknown(const Option *option, const char *value UNUSED, const char *kind) {
    return options.ignores_unrecognized || options_error("Unrecognized %s option: %s", kind, option->text);
}

typedef struct OptionRow {
    const char *spelling; // With a final '*' if a value follows. The first row that matches counts.
    OptionHandler *handler;
    const char *detail;
} OptionRow;

static const OptionRow option_rows[] = {
    {"-D*", define_property, NULL},
    {"-XX:Flags=*", ignore, NULL},
    {"-XX:+PrintFlagsInitial", print_initial_flags, NULL},
    {"-XX:MaxHeapSize=*", set_max_heap, "MaxHeapSize"},
    {"-XX:+AssertOnSuspendWaitFailure", ignore_removed, "17.0"},
    {"-XX:+TraceSuspendWaitFailures", ignore_removed, "17.0"},
    {"-XX:SuspendRetryCount=*", ignore_removed, "17.0"},
    {"-XX:SuspendRetryDelay=*", ignore_removed, "17.0"},
    {"-XX:+CreateMinidumpOnCrash", set_flags, "+CreateCoredumpOnCrash"},
    {"-XX:-CreateMinidumpOnCrash", set_flags, "-CreateCoredumpOnCrash"},
    {"-XX:DefaultMaxRAMFraction=*", set_renamed_flag, "MaxRAMFraction"},
    {"-XX:StartFlightRecording", set_flags, "StartFlightRecording=dumponexit=false"},
    {"-XX:StartFlightRecording:*", set_renamed_flag, "StartFlightRecording"},
    {"-XX:FlightRecorderOptions:*", set_renamed_flag, "FlightRecorderOptions"},
    {"-XX:*", set_flag, NULL},
    {"-Xmx*", set_max_heap, "MaxHeapSize"},
    {"-Xms*", set_initial_heap, "InitialHeapSize"},
    {"-Xmn*", set_young_size, "NewSize"},
    {"-Xss*", set_stack_size, "ThreadStackSize"},
    {"-Xint", set_flags, "-UseCompiler -CompileEverything"},
    {"-Xmixed", set_flags, "+UseCompiler -CompileEverything"},
    {"-Xcomp", set_flags, "+UseCompiler +CompileEverything"},
    {"-Xbatch", set_flags, "-BackgroundCompilation"},
    {"-Xrs", set_flags, "+ReduceSignalUsage"},
    {"-Xnoclassgc", set_flags, "-ClassUnloading"},
    {"-Xcheck:jni", set_flags, "+CheckJNICalls"},
    {"-Xcheck:*", refuse_unknown, "check"},
    {"--enable-preview", set_flags, "+EnablePreview"},
    {"-Xverify", set_flags, "+BytecodeVerificationLocal +BytecodeVerificationRemote"},
    {"-Xverify:all", set_flags, "+BytecodeVerificationLocal +BytecodeVerificationRemote"},
    {"-Xfuture", set_flags, "+BytecodeVerificationLocal +BytecodeVerificationRemote"},
    {"-Xverify:remote", set_flags, "-BytecodeVerificationLocal +BytecodeVerificationRemote"},
    {"-Xverify:none", skip_verification, "-BytecodeVerificationLocal -BytecodeVerificationRemote"},
    {"-Xverify:*", refuse_unknown, "verification"},
    {"-ea", set_user_assertions, NULL},
    {"-ea:*", set_user_assertions, NULL},
    {"-enableassertions", set_user_assertions, NULL},
    {"-enableassertions:*", set_user_assertions, NULL},
    {"-da", set_user_assertions, NULL},
    {"-da:*", set_user_assertions, NULL},
    {"-disableassertions", set_user_assertions, NULL},
    {"-disableassertions:*", set_user_assertions, NULL},
    {"-esa", set_system_assertions, NULL},
    {"-enablesystemassertions", set_system_assertions, NULL},
    {"-dsa", set_system_assertions, NULL},
    {"-disablesystemassertions", set_system_assertions, NULL},
    {"--module-path=*", set_property, "jdk.module.path"},
    {"--upgrade-module-path=*", set_property, "jdk.module.upgrade.path"},
    {"--limit-modules=*", set_property, "jdk.module.limitmods"},
    {"--add-modules=*", add_numbered_property, "jdk.module.addmods."},
    {"--add-reads=*", add_numbered_property, "jdk.module.addreads."},
    {"--add-exports=*", add_numbered_property, "jdk.module.addexports."},
    {"--add-opens=*", add_numbered_property, "jdk.module.addopens."},
    {"--enable-native-access=*", add_numbered_property, "jdk.module.enable.native.access."},
    {"--patch-module=*", patch_module, "jdk.module.patch."},
    {"--illegal-access=*", ignore_removed, "17.0"},
    {"-Xbootclasspath/a:*", append_boot_path, NULL},
    {"-Xbootclasspath/p:*", refuse, "-Xbootclasspath/p is no longer a supported option."},
    {"-Xbootclasspath:*", refuse, "-Xbootclasspath is no longer a supported option."},
    {"-Xlog", configure_log, ""},
    {"-Xlog:*", configure_log, ""},
    {"-Xloggc:*", set_gc_log, NULL},
    {"-verbose", configure_log, "class+load,class+unload"},
    {"-verbose:class", configure_log, "class+load,class+unload"},
    {"-verbose:gc", configure_log, "gc"},
    {"-verbose:*", ignore, NULL},
    {"-Xshare:off", set_flags, "-UseSharedSpaces"},
    {"-Xshare:auto", set_flags, "+UseSharedSpaces"},
    {"-Xshare:on", set_flags, "+UseSharedSpaces"},
    {"-Xshare:dump", set_flags, "+DumpSharedSpaces"},
    {"-Xinternalversion", print_version, NULL},
    {"-Xdebug", ignore, NULL},
    {"-Xnoagent", ignore, NULL},
    {"-Xminf*", ignore, NULL},
    {"-Xmaxf*", ignore, NULL},
    {"-Xmaxjitcodesize*", ignore, NULL},
    {"-Xprof", ignore_removed, "10.0"},
    {"-javaagent:*", add_java_agent, NULL},
    {"-agentlib:*", add_native_agent, "="},
    {"-agentpath:*", add_native_agent, "="},
    {"-Xrun*", add_native_agent, ":"},
    {"exit", set_exit_hook, NULL},
    {"abort", ignore, NULL},
    {"vfprintf", ignore, NULL},
};

jint option_table_apply(const Option *option) {
    for (const OptionRow *row = option_rows; row < option_rows + COUNT_OF(option_rows); row++) {
        size_t length = strcspn(row->spelling, "*");
        if (strncmp(option->text, row->spelling, length) == 0 &&
            (row->spelling[length] == '*' || option->text[length] == '\0')) {
            return row->handler(option, option->text + length, row->detail) ? JNI_OK : JNI_EINVAL;
        }
    }
    return options.ignores_unrecognized || options_error("Unrecognized option: %s", option->text) ? JNI_OK : JNI_ERR;
}
