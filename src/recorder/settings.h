// Which events are wanted. Each recording has settings of its own, and what any of them wants is written to all.
#ifndef CORTADO_RECORDER_SETTINGS_H
#define CORTADO_RECORDER_SETTINGS_H

#include "base/text.h"
#include "recorder/schema.h"

#include <stdatomic.h>

// Times are in nanoseconds.
typedef struct EventSetting {
    bool is_enabled;
    bool has_stack_trace;
    int64_t threshold;
    int64_t period; // Between samples, throttled events or periodic ones. 0 if it has none.
} EventSetting;

typedef struct Settings {
    EventSetting events[EVENT_KIND_COUNT];
    Text others; // For the application's own events: "event#setting", a line feed, the value, a line feed.
    struct Settings *next;
} Settings;

// What the active settings come to.
typedef struct SettingInForce {
    _Atomic bool is_enabled;
    _Atomic bool has_stack_trace;
    _Atomic int64_t threshold;
    _Atomic int64_t period;
} SettingInForce;

extern SettingInForce settings_in_force[EVENT_KIND_COUNT];
// A futex that counts their changes.
extern _Atomic uint32_t settings_version;

static inline bool event_is_wanted(EventKind kind, int64_t duration) {
    return settings_in_force[kind].is_enabled && duration >= settings_in_force[kind].threshold;
}

// What holds where a recording says nothing: an event is off, and otherwise has its stack trace and no limit.
Settings settings_default(void);
// Activating them again takes a change into account.
void settings_activate(Settings *settings);
void settings_deactivate(Settings *settings);

// For example "jdk.ThreadPark", "threshold", "10 ms". On failure it appends the reason to `error`.
MUST_CHECK bool settings_change(Settings *settings, const char *event, const char *name, const char *value,
                                Text *error);

// "20 ms", "5m" or "0". False if it is no such thing.
MUST_CHECK bool parse_timespan(const char *text, int64_t *nanos);
// "4096", "20m", "1GB"
MUST_CHECK bool parse_byte_count(const char *text, int64_t *bytes);

#endif
