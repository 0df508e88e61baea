// The natives of jdk.jfr.internal.JVM by which the library runs its recordings. Most have a receiver in slot 0.
#include "base/counters.h"
#include "gc/barrier.h"
#include "jdk/entry.h"
#include "jdk/platform_strings.h"
#include "jdk/recording/event_classes.h"
#include "jdk/recording/event_writing.h"
#include "jdk/recording/recordings.h"
#include "recorder/library_output.h"
#include "recorder/metadata.h"
#include "recorder/output.h"
#include "recorder/periodic.h"
#include "recorder/recorder.h"
#include "recorder/settings.h"
#include "runtime/exceptions.h"
#include "runtime/initialization.h"
#include "runtime/loader.h"
#include "runtime/names.h"
#include "runtime/strings.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

// The library changes them under a lock of its own.
static Settings settings;
static _Atomic bool is_recording;

static Value do_nothing(Thread *self UNUSED, Value *arguments UNUSED) {
    return value_from_long(0);
}

static Value say_yes(Thread *self UNUSED, Value *arguments UNUSED) {
    return value_from_int(true);
}

static Value prepare(Thread *self UNUSED, Value *arguments UNUSED) {
    recordings_prepare();
    return value_from_int(0);
}

static Value create(Thread *self, Value *arguments UNUSED) {
    SCOPED_TEXT(error);
    if (!recorder_activate(self, &error)) {
        exception_raise(self, EXCEPTION_ILLEGAL_STATE, "%s", text_string(&error));
        return value_from_int(false);
    }
    event_classes_start_registering(self);
    return value_from_int(true);
}

static Value with_outputs(Thread *self, void (*action)(void)) {
    outputs_lock(self);
    action();
    outputs_unlock(self);
    return value_from_int(0);
}

static Value begin_recording(Thread *self, Value *arguments UNUSED) {
    is_recording = true;
    return with_outputs(self, library_output_begin);
}

static Value end_recording(Thread *self, Value *arguments UNUSED) {
    is_recording = false;
    return with_outputs(self, library_output_end);
}

static Value ask_if_recording(Thread *self UNUSED, Value *arguments UNUSED) {
    return value_from_int(is_recording);
}

static Value mark_final(Thread *self, Value *arguments UNUSED) {
    return with_outputs(self, library_output_mark_final);
}

static Value flush(Thread *self, Value *arguments UNUSED) {
    return with_outputs(self, outputs_write_round);
}

static Value set_output(Thread *self, Value *arguments) {
    SCOPED_ARENA(arena);
    const char *path = arguments[1].as_ref == REF_NULL ? NULL : string_to_platform(self, &arena, arguments[1].as_ref);
    outputs_lock(self);
    library_output_switch(path);
    outputs_unlock(self);
    return value_from_int(0);
}

static Value ask_if_full(Thread *self, Value *arguments UNUSED) {
    outputs_lock(self);
    bool is_full = library_output_is_full();
    outputs_unlock(self);
    return value_from_int(is_full);
}

static Value chunk_start(Thread *self, Value *arguments UNUSED) {
    outputs_lock(self);
    int64_t start = library_output_start();
    outputs_unlock(self);
    return value_from_long(start);
}

static Value store_metadata(Thread *self, Value *arguments) {
    Text metadata = {0};
    metadata_extend(&metadata, array_elements(arguments[1].as_ref), (size_t)array_length(arguments[1].as_ref));
    outputs_lock(self);
    outputs_set_metadata(metadata);
    outputs_unlock(self);
    return value_from_int(0);
}

// EVENT_KIND_COUNT if the VM writes no such event.
static EventKind kind_in(const Value *arguments) {
    EventKind kind = 0;
    while (kind < EVENT_KIND_COUNT && event_types[kind]->id != (uint64_t)arguments[1].as_long) {
        kind++;
    }
    return kind;
}

static EventSetting *setting_in(const Value *arguments) {
    static EventSetting ignored;
    EventKind kind = kind_in(arguments);
    return kind == EVENT_KIND_COUNT ? &ignored : &settings.events[kind];
}

static Value apply_settings(const Value *arguments) {
    if (kind_in(arguments) != EVENT_KIND_COUNT) {
        settings_activate(&settings);
    }
    return value_from_int(true);
}

static Value set_enabled(Thread *self UNUSED, Value *arguments) {
    setting_in(arguments)->is_enabled = arguments[3].as_int != 0;
    return apply_settings(arguments);
}

static Value set_stack_trace(Thread *self UNUSED, Value *arguments) {
    setting_in(arguments)->has_stack_trace = arguments[3].as_int != 0;
    return apply_settings(arguments);
}

static Value set_threshold(Thread *self UNUSED, Value *arguments) {
    setting_in(arguments)->threshold = arguments[3].as_long;
    return apply_settings(arguments);
}

static int64_t nanos_from_millis(int64_t millis) {
    return MIN(MAX(millis, 0), INT64_MAX / 4 / NANOS_PER_MILLI) * NANOS_PER_MILLI;
}

static Value set_sampling_period(Thread *self UNUSED, Value *arguments) {
    *setting_in(arguments) =
        (EventSetting){arguments[3].as_long > 0, .period = nanos_from_millis(arguments[3].as_long)};
    return apply_settings(arguments);
}

// So many events in so many milliseconds. A negative count means no limit.
static Value set_throttle(Thread *self UNUSED, Value *arguments) {
    int64_t count = arguments[3].as_long;
    setting_in(arguments)->period = count == 0 ? 0 : MAX(nanos_from_millis(arguments[5].as_long) / count, 1);
    return apply_settings(arguments);
}

static Value emit_periodic(Thread *self, Value *arguments) {
    EventKind kind = kind_in(arguments);
    if (kind != EVENT_KIND_COUNT) {
        periodic_emit(self, kind);
    }
    return value_from_int(kind != EVENT_KIND_COUNT);
}

static Value identify_name(Thread *self UNUSED, Value *arguments) {
    SCOPED_SYMBOL(name, string_to_symbol(arguments[1].as_ref));
    const SchemaType *type = schema_find(name->text, name->length);
    return value_from_long(type == NULL ? -1 : (int64_t)type->id);
}

static Value identify_type(Thread *self UNUSED, Value *arguments) {
    SCOPED_ARENA(arena);
    const Class *class = mirror_class(arguments[1].as_ref);
    const char *name = external_class_name(&arena, class);
    const SchemaType *type = class_loader(class) == &boot_loader ? schema_find(name, strlen(name)) : NULL;
    return value_from_long(type != NULL ? (int64_t)type->id : event_classes_id(class));
}

static Value list_event_classes(Thread *self, Value *arguments UNUSED) {
    return value_from_ref(event_classes_list(self));
}

static Value count_unloaded(Thread *self UNUSED, Value *arguments UNUSED) {
    // Any class may have been an event class. The library only looks for a change.
    return value_from_long((int64_t)counter_value(COUNTER_CLASSES_UNLOADED));
}

static Value get_handler(Thread *self, Value *arguments) {
    event_classes_start_registering(self);
    Class *class = mirror_class(arguments[1].as_ref);
    const Field *field = event_classes_handler_field(class);
    // Initialising it registers it. The caller holds the library's locks, so it must not wait for another thread's.
    if (field != NULL && class_status(class) < CLASS_INITIALIZING && !class_initialize(self, class)) {
        return value_from_ref(REF_NULL);
    }
    event_classes_catch_up(self, class);
    return value_from_ref(field == NULL ? REF_NULL : object_load_ref(arguments[1].as_ref, field->offset));
}

// A class without the field can be registered, but its events go nowhere.
static Value set_handler(Thread *self, Value *arguments) {
    const Field *field = event_classes_handler_field(mirror_class(arguments[1].as_ref));
    if (field != NULL) {
        event_writing_note_new_type();
        object_store_ref(self, arguments[1].as_ref, field->offset, arguments[2].as_ref);
    }
    return value_from_int(true);
}

static Value process_id(Thread *self, Value *arguments UNUSED) {
    SCOPED_ARENA(arena);
    return value_from_ref(string_from(self, arena_format(&arena, "%d", getpid())));
}

static Value ticks_per_second(Thread *self UNUSED, Value *arguments UNUSED) {
    return value_from_long(NANOS_PER_SECOND);
}

static Value ticks_per_nanosecond(Thread *self UNUSED, Value *arguments UNUSED) {
    return (Value){.as_double = 1};
}

// The library cannot go on with its recordings. The program can.
static Value complain(Thread *self UNUSED, Value *arguments) {
    SCOPED_ARENA(arena);
    (void)fprintf(stderr, "Cortado: flight recorder: %s\n", string_to_utf8(&arena, arguments[1].as_ref));
    return value_from_int(0);
}

static const VmNativeMethod control_natives[] = {
    {"registerNatives", NULL, prepare},
    {"isAvailable", NULL, say_yes},
    {"createJFR", NULL, create},
    {"destroyJFR", NULL, say_yes},
    {"beginRecording", NULL, begin_recording},
    {"endRecording", NULL, end_recording},
    {"isRecording", NULL, ask_if_recording},
    {"markChunkFinal", NULL, mark_final},
    {"flush", "()V", flush},
    {"setOutput", NULL, set_output},
    {"shouldRotateDisk", NULL, ask_if_full},
    {"getChunkStartNanos", NULL, chunk_start},
    {"storeMetadataDescriptor", NULL, store_metadata},
    {"setEnabled", NULL, set_enabled},
    {"setStackTraceEnabled", NULL, set_stack_trace},
    {"setThreshold", NULL, set_threshold},
    {"setMethodSamplingPeriod", NULL, set_sampling_period},
    {"setThrottle", NULL, set_throttle},
    {"emitEvent", NULL, emit_periodic},
    {"getTypeId", "(Ljava/lang/String;)J", identify_name},
    {"getTypeId", "(Ljava/lang/Class;)J", identify_type},
    {"getAllEventClasses", NULL, list_event_classes},
    {"getUnloadedEventClassCount", NULL, count_unloaded},
    {"getHandler", NULL, get_handler},
    {"setHandler", NULL, set_handler},
    {"getPid", NULL, process_id},
    {"getTicksFrequency", NULL, ticks_per_second},
    {"getTimeConversionFactor", NULL, ticks_per_nanosecond},
    {"abort", NULL, complain},
    // Event classes were instrumented as they were loaded, and the JDK's other classes never are.
    {"getAllowedToDoEventRetransforms", NULL, do_nothing},
    {"retransformClasses", NULL, do_nothing},
    {"setForceInstrumentation", NULL, do_nothing},
    // The library hands over its defaults, which -XX:FlightRecorderOptions has settled or this recorder has no use for.
    {"setFileNotification", NULL, do_nothing},
    {"setStackDepth", NULL, do_nothing},
    {"setSampleThreads", NULL, do_nothing},
    {"setCompressedIntegers", NULL, do_nothing},
    {"setMemorySize", NULL, do_nothing},
    {"setThreadBufferSize", NULL, do_nothing},
    {"setGlobalBufferCount", NULL, do_nothing},
    {"setGlobalBufferSize", NULL, do_nothing},
    {"setRepositoryLocation", NULL, do_nothing},
    // There is no profiler of leaks.
    {"setCutoff", NULL, say_yes},
    {"emitOldObjectSamples", NULL, do_nothing},
    // Nor a log of the library's.
    {"subscribeLogLevel", NULL, do_nothing},
    {"log", NULL, do_nothing},
    {"logEvent", NULL, do_nothing},
    {"uncaughtException", NULL, do_nothing},
    {"emitDataLoss", NULL, do_nothing},
};
VM_NATIVES("jdk/jfr/internal/JVM", control_natives);
