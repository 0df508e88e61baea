#include "recorder/settings.h"

#include "os/futex.h"
#include "os/mutex.h"

#include <stdlib.h>
#include <string.h>

enum { UNTHROTTLED = 1 }; // As a period.

SettingInForce settings_in_force[EVENT_KIND_COUNT];
_Atomic uint32_t settings_version;

static Mutex active_lock;
static Settings *active;

static bool has_field(const SchemaType *type, const char *name) {
    for (uint32_t i = 0; i < type->field_count; i++) {
        if (strcmp(type->fields[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

Settings settings_default(void) {
    Settings settings = {.events[EVENT_ALLOCATION_SAMPLE].period = UNTHROTTLED};
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        settings.events[kind].has_stack_trace = has_field(event_types[kind], "stackTrace");
    }
    return settings;
}

static void combine(EventKind kind) {
    EventSetting sum = {.threshold = INT64_MAX};
    for (const Settings *settings = active; settings != NULL; settings = settings->next) {
        EventSetting setting = settings->events[kind];
        if (setting.is_enabled) {
            sum.is_enabled = true;
            sum.has_stack_trace |= setting.has_stack_trace;
            sum.threshold = MIN(sum.threshold, setting.threshold);
            sum.period =
                sum.period == 0 || (setting.period != 0 && setting.period < sum.period) ? setting.period : sum.period;
        }
    }
    settings_in_force[kind].has_stack_trace = sum.has_stack_trace;
    settings_in_force[kind].threshold = sum.threshold;
    settings_in_force[kind].period = sum.period;
    settings_in_force[kind].is_enabled = sum.is_enabled;
}

static void set_active(Settings *settings, bool is_active) {
    mutex_lock(&active_lock);
    Settings **link = &active;
    while (*link != NULL && *link != settings) {
        link = &(*link)->next;
    }
    if (*link == NULL && is_active) {
        settings->next = NULL;
        *link = settings;
    } else if (*link != NULL && !is_active) {
        *link = settings->next;
    }
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        combine(kind);
    }
    settings_version++;
    mutex_unlock(&active_lock);
    futex_wake_all(&settings_version);
}

void settings_activate(Settings *settings) {
    set_active(settings, true);
}

void settings_deactivate(Settings *settings) {
    set_active(settings, false);
}

typedef struct Unit {
    const char *name;
    int64_t size;
} Unit;

static const Unit time_units[] = {
    {"ns", 1},
    {"us", NANOS_PER_MICRO},
    {"ms", NANOS_PER_MILLI},
    {"s", NANOS_PER_SECOND},
    {"m", 60 * NANOS_PER_SECOND},
    {"h", 3600 * NANOS_PER_SECOND},
    {"d", 86400 * NANOS_PER_SECOND},
    {0},
};

// Returns what follows the digits and any spaces, or null. Small enough that two can be added.
static const char *parse_count(const char *text, int64_t *count) {
    char *end;
    *count = strtoll(text, &end, 10);
    return text[0] < '0' || text[0] > '9' || *count > INT64_MAX / 4 ? NULL : end + strspn(end, " ");
}

static bool scale(int64_t count, const char *unit, const Unit *units, int64_t *result) {
    for (; unit != NULL && units->name != NULL; units++) {
        if (strcasecmp(unit, units->name) == 0 && count <= INT64_MAX / 4 / units->size) {
            *result = count * units->size;
            return true;
        }
    }
    return false;
}

bool parse_timespan(const char *text, int64_t *nanos) {
    int64_t count;
    const char *unit = parse_count(strcmp(text, "0") == 0 ? "0s" : text, &count);
    return scale(count, unit, time_units, nanos);
}

bool parse_byte_count(const char *text, int64_t *bytes) {
    static const Unit units[] = {{"", 1},     {"k", KIB}, {"kb", KIB}, {"m", MIB},
                                 {"mb", MIB}, {"g", GIB}, {"gb", GIB}, {0}};
    int64_t count;
    const char *unit = parse_count(text, &count);
    return scale(count, unit, units, bytes);
}

static bool parse_boolean(const char *text, bool *value) {
    *value = strcmp(text, "true") == 0;
    return *value || strcmp(text, "false") == 0;
}

// "150/s"
static bool parse_throttle(const char *text, int64_t *period) {
    if (strcmp(text, "off") == 0) {
        *period = UNTHROTTLED;
        return true;
    }
    int64_t count;
    const char *rest = parse_count(text, &count);
    if (rest == NULL || *rest != '/' || !scale(1, rest + 1 + strspn(rest + 1, " "), time_units, period)) {
        return false;
    }
    *period = count == 0 ? 0 : MAX(*period / count, 1);
    return true;
}

// A period such as "everyChunk" never passes either: such an event is written as the recording begins.
static bool parse_time_or_never(const char *text, int64_t *nanos) {
    if (strcmp(text, "infinity") == 0 || strstr(text, "Chunk") != NULL) {
        *nanos = INT64_MAX / 4;
        return true;
    }
    return parse_timespan(text, nanos);
}

static bool apply(EventSetting *setting, const char *name, const char *value) {
    if (strcmp(name, "enabled") == 0) {
        return parse_boolean(value, &setting->is_enabled);
    }
    if (strcmp(name, "stackTrace") == 0) {
        return parse_boolean(value, &setting->has_stack_trace);
    }
    if (strcmp(name, "throttle") == 0) {
        return parse_throttle(value, &setting->period);
    }
    if (strcmp(name, "threshold") == 0) {
        return parse_time_or_never(value, &setting->threshold);
    }
    return strcmp(name, "period") != 0 || parse_time_or_never(value, &setting->period);
}

bool settings_change(Settings *settings, const char *event, const char *name, const char *value, Text *error) {
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        if (strcmp(event_types[kind]->name, event) == 0) {
            bool is_valid = apply(&settings->events[kind], name, value);
            if (!is_valid) {
                text_format(error, "'%s' is no value for %s#%s", value, event, name);
            }
            return is_valid;
        }
    }
    if (strncmp(event, "jdk.", strlen("jdk.")) != 0 && strchr(value, '\n') == NULL) {
        text_format(&settings->others, "%s#%s\n%s\n", event, name, value);
    }
    return true;
}
