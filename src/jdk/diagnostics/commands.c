#include "jdk/diagnostics/commands.h"

#include "base/log.h"
#include "gc/heap.h"
#include "jdk/agents/agents.h"
#include "jdk/diagnostics/gzip_stream.h"
#include "jdk/diagnostics/heap_dump.h"
#include "jdk/diagnostics/heap_summary.h"
#include "jdk/diagnostics/management_agent.h"
#include "jdk/jni/native_lookup.h"
#include "jdk/lookup.h"
#include "jdk/management/thread_dump.h"
#include "jdk/options/option_sources.h"
#include "jdk/options/properties.h"
#include "jdk/options/vm_flags.h"
#include "jdk/recording/recordings.h"
#include "monitor/statistics.h"
#include "os/clock.h"
#include "runtime/exceptions.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

// Null if it is absent, and "true" if it has no value.
static const char *option_value(CommandArguments arguments, const char *name) {
    for (uint32_t i = 0; i < arguments.count; i++) {
        const char *rest = option_after(arguments.words[i], name);
        if (rest != NULL && (*rest == '\0' || *rest == '=')) {
            return *rest == '\0' ? "true" : rest + 1;
        }
    }
    return NULL;
}

static bool has_option(CommandArguments arguments, const char *name) {
    const char *value = option_value(arguments, name);
    return value != NULL && strcasecmp(value, "true") == 0;
}

// The first word that is no option. Null means an exception is pending.
static const char *required_word(Thread *self, CommandArguments arguments, const char *name) {
    for (uint32_t i = 0; i < arguments.count; i++) {
        if (arguments.words[i][0] != '-') {
            return arguments.words[i];
        }
    }
    exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "The argument '%s' is mandatory.", name);
    return NULL;
}

static bool print_threads(Thread *self, CommandArguments arguments, Text *out) {
    thread_dump_append(self, has_option(arguments, "-l"), out);
    return true;
}

static bool collect(Thread *self, CommandArguments arguments UNUSED, Text *out UNUSED) {
    heap_collect(self);
    return true;
}

static bool run_finalizers(Thread *self, CommandArguments arguments UNUSED, Text *out UNUSED) {
    static JdkClass system = {.name = "java/lang/System"};
    static JdkMethod run = {.class = &system, .name = "runFinalization", .descriptor = "()V"};
    jdk_call(self, &run);
    return !exception_is_pending(self);
}

static bool print_heap(Thread *self UNUSED, CommandArguments arguments UNUSED, Text *out) {
    heap_summary_append_usage(out);
    return true;
}

static bool print_histogram(Thread *self, CommandArguments arguments UNUSED, Text *out) {
    heap_summary_append_histogram(self, out);
    return true;
}

static bool dump_heap(Thread *self, CommandArguments arguments, Text *out) {
    const char *path = required_word(self, arguments, "filename");
    if (path == NULL) {
        return false;
    }
    const char *compression = option_value(arguments, "-gz");
    uint64_t level = 0;
    if (compression != NULL && (!size_parse(compression, &level) || level == 0 || level > GZIP_MAX_LEVEL)) {
        text_format(out, "Compression level out of range (1-%d): %s\n", GZIP_MAX_LEVEL, compression);
        return true;
    }
    if (has_option(arguments, "-overwrite")) {
        unlink(path);
    }
    text_format(out, "Dumping heap to %s ...\n", path);
    heap_dump(self, path, (int)level, out);
    return true;
}

static bool print_finalizable(Thread *self, CommandArguments arguments UNUSED, Text *out) {
    return heap_summary_append_finalizable(self, out);
}

static bool print_loaders(Thread *self UNUSED, CommandArguments arguments UNUSED, Text *out) {
    heap_summary_append_loaders(out);
    return true;
}

// A jar is a Java agent, and anything else a library.
static bool load_agent(Thread *self, CommandArguments arguments, Text *out) {
    const char *path = required_word(self, arguments, "library path");
    if (path == NULL) {
        return false;
    }
    SCOPED_ARENA(arena);
    const char *settings = arguments.count > 1 ? arguments.words[1] : NULL;
    const char *extension = strrchr(path, '.');
    if (extension != NULL && strcmp(extension, ".jar") == 0) {
        agents_load_now(self, "instrument", false,
                        settings == NULL ? path : arena_format(&arena, "%s=%s", path, settings), out);
    } else {
        agents_load_now(self, path, true, settings, out);
    }
    return true;
}

static bool print_flags(Thread *self UNUSED, CommandArguments arguments, Text *out) {
    if (has_option(arguments, "-all")) {
        vm_flags_append_table(out);
    } else {
        vm_flags_append_changed(out);
    }
    return true;
}

bool command_set_flag(const char *name, const char *value, Text *out) {
    VmFlag *flag = vm_flag_find(name, strlen(name));
    if (flag != NULL && flag->type == FLAG_TYPE_Boolean && (strcmp(value, "0") == 0 || strcmp(value, "1") == 0)) {
        value = value[0] == '1' ? "true" : "false";
    }
    if (flag == NULL) {
        text_format(out, "flag %s does not exist\n", name);
    } else if (flag->kind != FLAG_KIND_MANAGEABLE) {
        text_format(out, "flag '%s' cannot be changed\n", name);
    } else if (!vm_flag_set(flag, value, FLAG_ORIGIN_ATTACH)) {
        text_format(out, "'%s' is not a value of flag %s\n", value, name);
    } else {
        return true;
    }
    return false;
}

static bool set_flag(Thread *self, CommandArguments arguments, Text *out) {
    const char *name = required_word(self, arguments, "flag name");
    if (name != NULL) {
        command_set_flag(name, arguments.count > 1 ? arguments.words[1] : "", out);
    }
    return name != NULL;
}

bool command_append_properties(Thread *self, const char *method, Text *out) {
    static JdkClass support = {.name = "jdk/internal/vm/VMSupport"};
    Ref bytes = jdk_call(self, &(JdkMethod){.class = &support, .name = method, .descriptor = "()[B"}).as_ref;
    if (bytes != REF_NULL) {
        text_append_bytes(out, array_elements(bytes), (size_t)array_length(bytes));
    }
    return !exception_is_pending(self);
}

static bool print_properties(Thread *self, CommandArguments arguments UNUSED, Text *out) {
    return command_append_properties(self, "serializePropertiesToByteArray", out);
}

static bool print_command_line(Thread *self UNUSED, CommandArguments arguments UNUSED, Text *out) {
    const char *command = property_get("sun.java.command");
    const char *launcher = property_get("sun.java.launcher");
    text_append(out, "VM Arguments:\njvm_args: ");
    options_append_arguments(out);
    text_format(out, "\njava_command: %s\njava_class_path (initial): %s\nLauncher Type: %s\n",
                command == NULL ? "<unknown>" : command, property_get("java.class.path"),
                launcher == NULL ? "generic" : launcher);
    return true;
}

static bool print_version(Thread *self UNUSED, CommandArguments arguments UNUSED, Text *out) {
    text_append(out, VM_NAME " version " VM_VERSION "\nJDK 17\n");
    return true;
}

static bool print_uptime(Thread *self UNUSED, CommandArguments arguments, Text *out) {
    if (has_option(arguments, "-date")) {
        log_append_date(out);
        text_append(out, ": ");
    }
    int64_t millis = (clock_monotonic_nanos() - log_start_nanos()) / NANOS_PER_MILLI;
    text_format(out, "%" PRId64 ".%03" PRId64 " s\n", millis / 1000, millis % 1000);
    return true;
}

static bool print_monitors(Thread *self UNUSED, CommandArguments arguments UNUSED, Text *out) {
    if (flags.print_monitor_statistics) {
        monitor_statistics_report(out, UINT32_MAX);
    } else {
        text_append(out, "No records are kept: start the VM with -XX:+PrintMonitorStatistics.\n");
    }
    return true;
}

static bool start_local_agent(Thread *self, CommandArguments arguments UNUSED, Text *out UNUSED) {
    return management_agent_call(self, "startLocalManagementAgent", NULL);
}

// The agent takes its settings with commas between, each under its full name.
static bool start_remote_agent(Thread *self, CommandArguments arguments, Text *out UNUSED) {
    SCOPED_TEXT(settings);
    for (uint32_t i = 0; i < arguments.count; i++) {
        text_format(&settings, "%scom.sun.management.%s", i == 0 ? "" : ",", arguments.words[i]);
    }
    return management_agent_call(self, "startRemoteManagementAgent", text_string(&settings));
}

static bool stop_remote_agent(Thread *self, CommandArguments arguments UNUSED, Text *out UNUSED) {
    return management_agent_call(self, "stopRemoteManagementAgent", NULL);
}

static bool print_natives(Thread *self UNUSED, CommandArguments arguments UNUSED, Text *out) {
    native_lookup_append_own(out);
    return true;
}

const Command *command_find(Thread *self, const char *name) {
    for (size_t i = 0; i < command_count; i++) {
        if (strcmp(commands[i].name, name) == 0) {
            return &commands[i];
        }
    }
    exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "Unknown diagnostic command");
    return NULL;
}

static bool print_help(Thread *self, CommandArguments arguments, Text *out) {
    if (arguments.count != 0 && arguments.words[0][0] != '-') {
        const Command *command = command_find(self, arguments.words[0]);
        if (command != NULL) {
            text_format(out, "%s\n%s\n\nSyntax: %s %s\n", command->name, command->description, command->name,
                        command->usage);
        }
        return command != NULL;
    }
    text_append(out, "The following commands are available:\n");
    for (size_t i = 0; i < command_count; i++) {
        text_format(out, "%s\n", commands[i].name);
    }
    text_append(out, "\nFor more information about a specific command use 'help <command>'.\n");
    return true;
}

#define ANY_NUMBER UINT32_MAX

const Command commands[] = {
    {"GC.class_histogram", "[-all] [-parallel=N]", "Count the live objects of each class.", print_histogram, 0},
    {"GC.finalizer_info", "", "Count the objects that await their finalizers.", print_finalizable, 0},
    {"GC.heap_dump", "[-all] [-gz=LEVEL] [-overwrite] <filename>", "Write the live objects to a new HPROF file.",
     dump_heap, 1},
    {"GC.heap_info", "", "Print the sizes of the heap's generations.", print_heap, 0},
    {"GC.run", "", "Collect the whole heap.", collect, 0},
    {"GC.run_finalization", "", "Run the pending finalizers.", run_finalizers, 0},
    {"JFR.check", "[name=NAME]", "List the flight recordings.", recordings_run_check, ANY_NUMBER},
    {"JFR.dump", "[name=NAME] [filename=FILE]", "Copy a flight recording to a file.", recordings_run_dump, ANY_NUMBER},
    {"JFR.start", "[key=value ...]", "Start a flight recording, as -XX:StartFlightRecording does.",
     recordings_run_start, ANY_NUMBER},
    {"JFR.stop", "[name=NAME] [filename=FILE]", "End a flight recording.", recordings_run_stop, ANY_NUMBER},
    {"JVMTI.agent_load", "<library path> [options]", "Load a native agent, or a Java agent's jar.", load_agent, 2},
    {"ManagementAgent.start", "[jmxremote.port=N ...]", "Start the remote JMX agent.", start_remote_agent, ANY_NUMBER},
    {"ManagementAgent.start_local", "", "Start the JMX agent for tools on this machine.", start_local_agent, 0},
    {"ManagementAgent.stop", "", "Stop the remote JMX agent.", stop_remote_agent, 0},
    {"Thread.print", "[-e] [-l]", "Print each thread's stack and locks, and any deadlocks.", print_threads, 0},
    {"VM.classloader_stats", "", "Count the classes of each class loader.", print_loaders, 0},
    {"VM.command_line", "", "Print the options and the command that started the VM.", print_command_line, 0},
    {"VM.flags", "[-all]", "Print the flags that were set, or all flags.", print_flags, 0},
    {"VM.monitors", "", "Print how contended monitors have been acquired.", print_monitors, 0},
    {"VM.natives", "", "List the native methods that the VM supplies.", print_natives, 0},
    {"VM.set_flag", "<flag name> <value>", "Change a manageable flag.", set_flag, 2},
    {"VM.system_properties", "", "Print the system properties.", print_properties, 0},
    {"VM.uptime", "[-date]", "Print the time since the VM started.", print_uptime, 0},
    {"VM.version", "", "Print the VM's version.", print_version, 0},
    {"help", "[-all] [command]", "List the commands, or describe one.", print_help, 1},
};

const size_t command_count = COUNT_OF(commands);

static bool is_option(const char *word) {
    return word[0] == '-' && isalpha((unsigned char)word[1]);
}

static bool usage_shows(const Command *command, const char *option) {
    SCOPED_ARENA(arena);
    int length = (int)strcspn(option, "=");
    return strstr(command->usage, arena_format(&arena, "[%.*s]", length, option)) != NULL ||
           strstr(command->usage, arena_format(&arena, "[%.*s=", length, option)) != NULL;
}

static bool check_arguments(Thread *self, const Command *command, CommandArguments arguments) {
    if (arguments.count != 0 && command->usage[0] == '\0') {
        exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT,
                        "The argument list of this diagnostic command should be empty.");
        return false;
    }
    uint32_t word_count = 0;
    for (uint32_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.words[i];
        if (is_option(word) ? !usage_shows(command, word) : ++word_count > command->max_words) {
            exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "Unknown argument '%s' in diagnostic command.", word);
            return false;
        }
    }
    return true;
}

bool command_run(Thread *self, const char *name, CommandArguments arguments, Text *out) {
    const Command *command = command_find(self, name);
    return command != NULL && check_arguments(self, command, arguments) && command->run(self, arguments, out);
}

bool command_run_script(Thread *self, const char *script, Text *out) {
    SCOPED_ARENA(arena);
    for (char *rest = arena_copy_string(&arena, script, strlen(script)); rest != NULL;) {
        StringList words = {0};
        if (!words_split(&arena, strsep(&rest, "\n"), true, &words)) {
            exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "Format error in diagnostic command arguments");
            return false;
        }
        if (words.count != 0 &&
            !command_run(self, words.items[0], (CommandArguments){words.items + 1, words.count - 1}, out)) {
            return false;
        }
    }
    return true;
}
