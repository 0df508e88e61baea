#include "monitor/knobs.h"

#include <stdlib.h>
#include <string.h>

typedef struct KnobSpec {
    const char *name;
    const char *help;
    int32_t *value;
    int32_t least;
    int32_t most;
    int32_t initial;
} KnobSpec;

Knobs knobs;

#define AS_SPEC(field, name, initial, least, most, help) {name, help, &knobs.field, least, most, initial},
static const KnobSpec specs[] = {SYNC_KNOBS(AS_SPEC)};
#undef AS_SPEC

static const KnobSpec *find_spec(const char *name, size_t length) {
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        if (strlen(specs[i].name) == length && memcmp(specs[i].name, name, length) == 0) {
            return &specs[i];
        }
    }
    return NULL;
}

static bool apply_setting(const char *setting, size_t length, Text *error) {
    size_t name_length = strcspn(setting, "=:");
    const KnobSpec *spec = find_spec(setting, name_length);
    if (spec == NULL) {
        text_format(error, "there is no knob '%.*s' (-XX:SyncKnobs=help lists them)", (int)name_length, setting);
        return false;
    }
    long value = 1;
    bool is_number = true;
    if (name_length < length) {
        const char *digits = setting + name_length + 1;
        char *end;
        value = strtol(digits, &end, 10);
        is_number = end != digits && end == setting + length;
    }
    if (!is_number || value < spec->least || value > spec->most) {
        text_format(error, "'%.*s' is invalid: %s takes an integer from %d to %d", (int)length, setting, spec->name,
                    spec->least, spec->most);
        return false;
    }
    *spec->value = (int32_t)value;
    return true;
}

bool knobs_parse(const char *settings, Text *error) {
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        *specs[i].value = specs[i].initial;
    }
    while (settings != NULL && *settings != '\0') {
        size_t length = strcspn(settings, ":");
        if (length > 0 && !apply_setting(settings, length, error)) {
            return false;
        }
        settings += MAX(length, 1);
    }
    return true;
}

void knobs_describe(Text *text) {
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        const KnobSpec *spec = &specs[i];
        if (spec->initial == SPINNERS_BY_PROCESSORS) {
            text_format(text, "%-14s %7s  %s\n", spec->name, "cpus-1", spec->help);
        } else {
            text_format(text, "%-14s %7d  %s\n", spec->name, spec->initial, spec->help);
        }
    }
}
