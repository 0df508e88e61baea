#include "recorder/report.h"

#include "base/hash_map.h"
#include "base/vector.h"
#include "gc/statistics.h"
#include "monitor/statistics.h"
#include "recorder/descriptions.h"
#include "recorder/encoding.h"
#include "recorder/host.h"
#include "recorder/output.h"
#include "recorder/recorder.h"
#include "recorder/settings.h"
#include "runtime/names.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define SAMPLE_PERIOD (5 * NANOS_PER_MILLI)
#define DATA_MARK "/*DATA*/"
enum { MAX_NODES = 200000, MAX_PAUSES = 8192, MAX_MONITORS = 100 };

// The page around the data, from report_page.S.
extern const char report_page[] __attribute__((visibility("hidden")));

// A node of the tree of calls. The first is the root, and its children are threads.
typedef struct CallNode {
    uint32_t parent;
    uint32_t name;
    uint32_t samples[2]; // That ended here: in Java code, and in native code.
} CallNode;

static _Atomic bool is_wanted;
static FILE *file;
static char *file_name;

static Mutex lock; // For what follows.
static Text names; // As the items of a JSON array.
static uint32_t name_count;
static HashMap name_numbers; // By their hash, plus one.
static VECTOR(CallNode) nodes;
static HashMap children; // By parent and name.
static VECTOR(ReportedPause) pauses;
static uint32_t pauses_per_entry = 1;
static uint64_t pause_count;
static int64_t paused_nanos;

bool report_is_wanted(void) {
    return is_wanted;
}

// Nothing that the HTML parser could act on is left as it is.
static void put_json_unit(Text *out, uint64_t unit) {
    if (unit >= ' ' && unit <= '~' && strchr("\"\\<>&", (int)unit) == NULL) {
        put_byte(out, (uint8_t)unit);
    } else {
        text_format(out, "\\u%04x", (unsigned)unit);
    }
}

// With a comma after it.
static void put_json_string(Text *out, const char *string) {
    put_byte(out, '"');
    put_units(out, string == NULL ? "" : string, put_json_unit);
    text_append(out, "\",");
}

static uint64_t hash_text(const char *text, uint64_t seed) {
    return hash_bytes_64(text, strlen(text), seed) | 1;
}

// The child of that name: a method's, or else `text`. Once the tree is full, the parent stands for new children.
static uint32_t descend(uint32_t parent, const Method *method, const char *text) {
    uint64_t key = method == NULL ? hash_text(text, 0)
                                  : hash_text(method_name(method), hash_text(class_name(method_holder(method)), 0));
    uintptr_t name = (uintptr_t)hash_map_get(&name_numbers, key);
    uintptr_t child = name == 0 ? 0 : (uintptr_t)hash_map_get(&children, (uint64_t)parent << 32 | name);
    if (child != 0 || nodes.count == MAX_NODES) {
        return child != 0 ? (uint32_t)child : parent;
    }
    if (name == 0) {
        SCOPED_ARENA(arena);
        name = ++name_count;
        hash_map_put(&name_numbers, key, (void *)name);
        put_json_string(&names, method == NULL
                                    ? text
                                    : arena_format(&arena, "%s.%s", external_class_name(&arena, method_holder(method)),
                                                   method_name(method)));
    }
    hash_map_put(&children, (uint64_t)parent << 32 | name, (void *)(uintptr_t)nodes.count);
    VECTOR_PUSH(NULL, &nodes, (CallNode){.parent = parent, .name = (uint32_t)name - 1});
    return nodes.count - 1;
}

void report_add_sample(const Thread *thread, const Stack *stack, bool is_native) {
    if (!is_wanted || thread->java_thread == REF_NULL) {
        return;
    }
    SCOPED_ARENA(arena);
    const char *thread_name = recorder_host.describe_thread(&arena, thread->java_thread).name;
    mutex_lock(&lock);
    uint32_t node = descend(0, NULL, thread_name == NULL ? "" : thread_name);
    if (stack->is_truncated) {
        node = descend(node, NULL, "(older frames)");
    }
    for (uint32_t i = stack->count; i-- > 0;) {
        const Method *method = method_at(stack->frames[i].method);
        node = is_hidden_frame(method) ? node : descend(node, method, "");
    }
    nodes.items[node].samples[is_native]++;
    mutex_unlock(&lock);
}

static void keep_longer(ReportedPause *kept, const ReportedPause *other) {
    if (other->end - other->start > kept->end - kept->start) {
        *kept = *other;
    }
}

// When there are too many, each entry becomes the longest of twice as many pauses.
void report_add_pause(const ReportedPause *pause) {
    if (!is_wanted) {
        return;
    }
    mutex_lock(&lock);
    paused_nanos += pause->end - pause->start;
    if (pause_count++ % pauses_per_entry != 0) {
        keep_longer(&pauses.items[pauses.count - 1], pause);
    } else {
        if (pauses.count == MAX_PAUSES) {
            pauses.count /= 2;
            pauses_per_entry *= 2;
            for (size_t i = 0; i < pauses.count; i++) {
                pauses.items[i] = pauses.items[2 * i];
                keep_longer(&pauses.items[i], &pauses.items[(2 * i) + 1]);
            }
        }
        VECTOR_PUSH(NULL, &pauses, *pause);
    }
    mutex_unlock(&lock);
}

static void put_calls(Text *out) {
    text_format(out, "names:[%s],\ncalls:[", text_string(&names));
    for (const CallNode *node = nodes.items; node < nodes.items + nodes.count; node++) {
        text_format(out, "[%u,%u,%u,%u],", node->parent, node->name, node->samples[0], node->samples[1]);
    }
    text_append(out, "],\n");
}

static void put_pauses(Text *out) {
    HeapUsage usage = heap_usage();
    text_format(out, "usedAtExit:%zu,committedAtExit:%zu,pauseCount:%" PRIu64 ",pausedNanos:%" PRId64 ",\npauses:[",
                usage.used, usage.committed, pause_count, paused_nanos);
    for (const ReportedPause *pause = pauses.items; pause < pauses.items + pauses.count; pause++) {
        put_byte(out, '[');
        put_json_string(out, pause->kind);
        text_format(out, "%" PRIu64 ",%" PRId64 ",%zu,%zu,%zu],", ticks_at(pause->start), pause->end - pause->start,
                    pause->used_before, pause->used_after, pause->committed);
    }
    text_append(out, "],\n");
}

static void put_monitor(const MonitorSummary *summary, void *context) {
    Text *out = context;
    put_byte(out, '[');
    put_json_string(out, summary->description);
    text_format(out, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",[", summary->acquisitions, summary->contentions,
                summary->sleeps);
    for (int outcome = 0; outcome < SPIN_COUNTED_OUTCOMES; outcome++) {
        text_format(out, "%" PRIu64 ",", summary->outcomes[outcome]);
    }
    text_append(out, "]],");
}

static void put_data(Text *out) {
    text_append(out, "command:");
    put_json_string(out, recorder_host.command);
    text_format(out, "nanos:%" PRIu64 ",samplePeriod:%" PRId64 ",\n", ticks_at(clock_monotonic_nanos()),
                (int64_t)settings_in_force[EVENT_EXECUTION_SAMPLE].period);
    put_calls(out);
    put_pauses(out);
    text_append(out, "outcomes:[");
    for (int outcome = 0; outcome < SPIN_COUNTED_OUTCOMES; outcome++) {
        put_json_string(out, spin_outcome_names[outcome]);
    }
    text_append(out, "],\nmonitors:[");
    monitor_statistics_visit(MAX_MONITORS, put_monitor, out);
    text_append(out, "],");
}

void report_write(void) {
    if (!is_wanted) {
        return;
    }
    const char *mark = strstr(report_page, DATA_MARK);
    SCOPED_TEXT(page);
    text_append_bytes(&page, report_page, (size_t)(mark - report_page));
    put_data(&page);
    text_append(&page, mark + strlen(DATA_MARK));
    bool is_written = fwrite(page.bytes, 1, page.length, file) == page.length;
    if (fclose(file) != 0 || !is_written) {
        (void)fprintf(stderr, "Cortado: could not write the report %s: %s\n", file_name, strerror(errno));
    }
    is_wanted = false;
}

bool report_start(Thread *self, const char *path, Text *error) {
    static Settings settings = {.events = {[EVENT_EXECUTION_SAMPLE] = {.is_enabled = true, .period = SAMPLE_PERIOD},
                                           [EVENT_NATIVE_SAMPLE] = {.is_enabled = true, .period = SAMPLE_PERIOD}}};
    file = fopen(path, "we");
    if (file == NULL) {
        text_format(error, "Could not write the report %s: %s", path, strerror(errno));
        return false;
    }
    file_name = duplicate_string(path);
    VECTOR_PUSH(NULL, &nodes, (CallNode){0});
    is_wanted = true;
    settings_activate(&settings);
    return recorder_activate(self, error);
}
