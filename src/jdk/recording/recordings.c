#include "jdk/recording/recordings.h"

#include "base/flags.h"
#include "jdk/boot/boot_class_path.h"
#include "jdk/java_thread.h"
#include "jdk/options/option_sources.h"
#include "jdk/options/properties.h"
#include "jdk/recording/event_classes.h"
#include "recorder/host.h"
#include "recorder/output.h"
#include "recorder/recording.h"
#include "recorder/report.h"
#include "recorder/settings.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"

#include <pthread.h>
#include <string.h>

#define METADATA_PATH "/jdk.jfr/jdk/jfr/internal/types/metadata.bin"

static const char *name_in(Arena *arena, Ref object, JdkField *field) {
    Ref name = jdk_get(object, field);
    return arena == NULL || name == REF_NULL ? NULL : string_to_utf8(arena, name);
}

static ThreadFacts describe_java_thread(Arena *arena, Ref thread) {
    static JdkField id = {.class = &java_thread_class, .name = "tid"};
    static JdkField group = {.class = &java_thread_class, .name = "group"};
    static JdkField blocker = {.class = &java_thread_class, .name = "parkBlocker"};
    return (ThreadFacts){arena == NULL ? NULL : java_thread_name(arena, thread), JDK_FIELD(int64_t, thread, &id),
                         jdk_get(thread, &group), jdk_get(thread, &blocker)};
}

static const char *describe_group(Arena *arena, Ref group, Ref *parent) {
    static JdkClass group_class = {.name = "java/lang/ThreadGroup"};
    static JdkField parent_field = {.class = &group_class, .name = "parent"};
    static JdkField name = {.class = &group_class, .name = "name"};
    *parent = jdk_get(group, &parent_field);
    return name_in(arena, group, &name);
}

static const char *loader_name(Arena *arena, Ref loader) {
    static JdkClass loader_class = {.name = "java/lang/ClassLoader"};
    static JdkField name = {.class = &loader_class, .name = "name"};
    return name_in(arena, loader, &name);
}

static void prepare_once(void) {
    SCOPED_ARENA(arena);
    ClassBytes metadata;
    if (!boot_class_path_read_resource(&arena, METADATA_PATH, &metadata) ||
        !schema_load(metadata.bytes, metadata.length)) {
        exit_with_error("Cortado: this JDK has no usable %s; install OpenJDK 17", METADATA_PATH);
    }
    SCOPED_TEXT(arguments);
    options_append_arguments(&arguments);
    recorder_host = (RecorderHost){
        .describe_thread = describe_java_thread,
        .describe_group = describe_group,
        .loader_name = loader_name,
        .settings_folder = duplicate_string(arena_format(&arena, "%s/lib/jfr", jdk_home)),
        .vm_name = VM_NAME,
        .vm_version = VM_VERSION,
        .vm_arguments = duplicate_string(text_string(&arguments)),
        .command = property_get("sun.java.command"),
    };
}

void recordings_prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_once);
}

// Splits at commas outside quotes, and drops the quotes.
static Words split_options(Arena *arena, const char *line) {
    StringList words = {0};
    char *next = arena_allocate(arena, strlen(line) + 1);
    while (*line != '\0') {
        char *word = next;
        for (char quote = 0; *line != '\0' && (quote != 0 || *line != ','); line++) {
            if (quote == 0 ? *line == '"' || (*line == '\'' && next != word && next[-1] == '=') : *line == quote) {
                quote = (char)(quote == 0 ? *line : 0);
            } else {
                *next++ = *line;
            }
        }
        line += *line == ',';
        *next++ = '\0';
        if (word[0] != '\0') {
            VECTOR_PUSH(arena, &words, word);
        }
    }
    return (Words){words.items, words.count};
}

// HotSpot's other options size and place buffers that this recorder does not have.
static void apply_recorder_option(const char *word) {
    const char *depth = option_after(word, "stackdepth=");
    const char *chunk_size = option_after(word, "maxchunksize=");
    int64_t number = 0;
    if (depth == NULL && chunk_size == NULL) {
        return;
    }
    if (!parse_byte_count(depth != NULL ? depth : chunk_size, &number) || number == 0) {
        exit_with_error("-XX:FlightRecorderOptions: '%s' needs a positive number", word);
    }
    if (depth != NULL) {
        stack_depth = (uint32_t)MIN(number, STACK_MAX_DEPTH);
    } else {
        output_chunk_limit = (uint64_t)number;
    }
}

void recordings_start_from_options(Thread *self) {
    SCOPED_ARENA(arena);
    Words words = split_options(&arena, flags.recorder_options == NULL ? "" : flags.recorder_options);
    for (uint32_t i = 0; i < words.count; i++) {
        apply_recorder_option(words.items[i]);
    }
    if (flags.report_path == NULL && flags.start_recording == NULL) {
        return;
    }
    recordings_prepare();
    SCOPED_TEXT(error);
    if (flags.report_path != NULL && !report_start(self, flags.report_path, &error)) {
        exit_with_error("-XX:Report: %s", text_string(&error));
    }
    for (char *lines = flags.start_recording == NULL ? NULL : arena_format(&arena, "%s", flags.start_recording);
         lines != NULL;) {
        SCOPED_TEXT(answer);
        if (!recording_start(self, split_options(&arena, strsep(&lines, "\n")), &answer)) {
            exit_with_error("-XX:StartFlightRecording: %s", text_string(&answer));
        }
    }
    event_classes_follow_recordings(self);
}

static bool run(Thread *self, bool (*command)(Thread *, Words, Text *), CommandArguments arguments, Text *out) {
    recordings_prepare();
    SCOPED_TEXT(answer);
    if (!command(self, (Words){arguments.words, arguments.count}, &answer)) {
        exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "%s", text_string(&answer));
        return false;
    }
    text_append(out, text_string(&answer));
    event_classes_follow_recordings(self);
    return true;
}

bool recordings_run_start(Thread *self, CommandArguments arguments, Text *out) {
    return run(self, recording_start, arguments, out);
}

bool recordings_run_dump(Thread *self, CommandArguments arguments, Text *out) {
    return run(self, recording_dump, arguments, out);
}

bool recordings_run_stop(Thread *self, CommandArguments arguments, Text *out) {
    return run(self, recording_stop, arguments, out);
}

bool recordings_run_check(Thread *self, CommandArguments arguments, Text *out) {
    return run(self, recording_check, arguments, out);
}
