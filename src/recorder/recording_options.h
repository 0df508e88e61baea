// Reads what -XX:StartFlightRecording and the JFR commands are given: words of the form key=value. On failure these
// functions append the reason to `error`.
#ifndef CORTADO_RECORDER_RECORDING_OPTIONS_H
#define CORTADO_RECORDER_RECORDING_OPTIONS_H

#include "recorder/settings.h"

typedef struct Words {
    const char *const *items;
    uint32_t count;
} Words;

// Times are in nanoseconds, and a limit of 0 is none.
typedef struct RecordingOptions {
    char *name;
    char *path; // Null if the recording is kept only for a dump.
    int64_t delay;
    int64_t duration;
    int64_t max_size;
    int64_t max_age;
    Settings settings;
} RecordingOptions;

// The last one given, or null.
const char *words_value(Words words, const char *key);
// `keys` has a space on each side of each.
MUST_CHECK bool words_check_keys(Words words, const char *keys, Text *error);

// `options` starts as zero, and is to be released whatever the result.
MUST_CHECK bool recording_options_read(RecordingOptions *options, Words words, uint32_t id, Text *error);
void recording_options_release(RecordingOptions *options);
// Expands %p and %t. A folder, which a null name is too, gets a file with a name of its own. Release with free().
char *recording_path_for(const char *name, uint32_t id);

#endif
