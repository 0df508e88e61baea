#include "recorder/settings.h"

#include "base/arena.h"
#include "os/futex.h"
#include "os/mutex.h"
#include "recorder/host.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILE_BYTES (4 * MIB)
#define BLANKS " \t\r\n"

SettingInForce settings_in_force[EVENT_KIND_COUNT];
_Atomic uint32_t settings_version;

static Mutex active_lock;
static Settings *active;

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
    static const Unit units[] = {{"", 1}, {"k", KIB}, {"m", MIB}, {"g", GIB}, {0}};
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
        *period = 1;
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
    int64_t *time = strcmp(name, "threshold") == 0 ? &setting->threshold : &setting->period;
    if (time == &setting->period && strcmp(name, "period") != 0) {
        return true;
    }
    if (strcmp(value, "infinity") == 0 || strstr(value, "Chunk") != NULL) {
        *time = INT64_MAX / 4;
        return true;
    }
    return parse_timespan(value, time);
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

// The tag is a string of its own. Null if it has no name.
static const char *name_attribute(char *tag) {
    for (char *found = tag; (found = strstr(found + 1, "name")) != NULL;) {
        char *value = found + strlen("name");
        value += strspn(value, BLANKS "=");
        if (strchr(BLANKS, found[-1]) != NULL && (*value == '"' || *value == '\'')) {
            char *rest = value + 1;
            return strsep(&rest, *value == '"' ? "\"" : "'");
        }
    }
    return NULL;
}

static bool is_tag(const char *tag, const char *name) {
    return strcspn(tag, BLANKS) == strlen(name) && strncmp(tag, name, strlen(name)) == 0;
}

static char *trim(char *text) {
    text += strspn(text, BLANKS);
    for (size_t length = strlen(text); length > 0 && strchr(BLANKS, text[length - 1]) != NULL;) {
        text[--length] = '\0';
    }
    return text;
}

// Finds <event name="..."><setting name="...">value</setting></event>, and passes over all else.
static bool read_configuration(Settings *settings, char *rest, Text *error) {
    const char *event = NULL;
    strsep(&rest, "<");
    while (rest != NULL) {
        if (strncmp(rest, "!--", strlen("!--")) == 0 && (rest = strstr(rest, "-->")) == NULL) {
            break;
        }
        char *tag = strsep(&rest, ">");
        char *content = strsep(&rest, "<");
        if (is_tag(tag, "event")) {
            event = name_attribute(tag);
        } else if (is_tag(tag, "setting") && event != NULL && content != NULL) {
            const char *name = name_attribute(tag);
            if (name != NULL && !settings_change(settings, event, name, trim(content), error)) {
                return false;
            }
        }
    }
    return true;
}

static bool read_file(const char *path, Text *content) {
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return false;
    }
    char block[4096];
    while (!feof(file) && !ferror(file) && content->length < MAX_FILE_BYTES) {
        text_append_bytes(content, block, fread(block, 1, sizeof block, file));
    }
    bool is_whole = feof(file);
    errno = is_whole || ferror(file) ? errno : EFBIG;
    (void)fclose(file);
    return is_whole;
}

bool settings_read(Settings *settings, const char *name, Text *error) {
    if (strcmp(name, "none") == 0) {
        return true;
    }
    SCOPED_ARENA(arena);
    SCOPED_TEXT(content);
    const char *suffix = strstr(name, ".jfc") == NULL ? ".jfc" : "";
    if (!read_file(arena_format(&arena, "%s/%s%s", recorder_host.settings_folder, name, suffix), &content) &&
        !read_file(name, &content)) {
        text_format(error, "Could not read the settings '%s': %s", name, strerror(errno));
        return false;
    }
    if (strstr(text_string(&content), "<configuration") == NULL) {
        text_format(error, "The settings '%s' are not a .jfc file", name);
        return false;
    }
    settings->events[EVENT_SPIN_OUTCOMES] = (EventSetting){.is_enabled = true, .period = NANOS_PER_SECOND};
    settings->events[EVENT_FENCE_MODE_CHANGE].is_enabled = true;
    return read_configuration(settings, content.bytes, error);
}
