#include "recorder/recording.h"

#include "recorder/output.h"
#include "recorder/periodic.h"
#include "recorder/recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Each chunk repeats the types and the constants, so smaller ones would hold little else.
#define LEAST_CHUNK_SIZE (64 * KIB)
// A limit of size or age is divided among this many chunks.
enum { CHUNKS_PER_LIMIT = 4 };

typedef struct Recording {
    struct Recording *next;
    uint32_t id;
    RecordingOptions options;
    int64_t start_time;
    Output *output; // Null while it is delayed.
} Recording;

// Under the outputs' lock. Oldest first.
static Recording *recordings;
static _Atomic uint32_t recording_count;
static uint32_t last_id;

bool recordings_exist(void) {
    return recording_count != 0;
}

static void refuse_path(const char *path, Text *out) {
    text_format(out, "Could not write the recording to %s: %s", path != NULL ? path : "a temporary file",
                strerror(errno));
}

// Follows a round, so that the file starts with nothing older than itself.
static bool begin(Recording *recording, Text *out) {
    recording->output = output_open(recording->options.path, false);
    if (recording->output == NULL) {
        refuse_path(recording->options.path, out);
        return false;
    }
    settings_activate(&recording->options.settings);
    periodic_emit(NULL, EVENT_VM_INFORMATION);
    outputs_write_round();
    return true;
}

static void release(Recording *recording) {
    settings_deactivate(&recording->options.settings);
    if (recording->output != NULL) {
        output_close(recording->output);
    }
    recording_options_release(&recording->options);
    free(recording);
}

static void end(Recording **link) {
    Recording *recording = *link;
    *link = recording->next;
    recording_count--;
    release(recording);
}

// By name or number; a null name finds the oldest. It leads to null if there is none.
static Recording **find(const char *name) {
    Recording **link = &recordings;
    for (; *link != NULL && name != NULL; link = &(*link)->next) {
        char id[16];
        (void)snprintf(id, sizeof id, "%u", (*link)->id);
        if (strcmp((*link)->options.name, name) == 0 || strcmp(id, name) == 0) {
            break;
        }
    }
    return link;
}

static bool add(Recording *recording, Words words, Text *out) {
    recording->id = last_id + 1;
    if (!recording_options_read(&recording->options, words, recording->id, out)) {
        return false;
    }
    Recording **link = find(recording->options.name);
    if (*link != NULL) {
        text_format(out, "There is a recording named %s already", recording->options.name);
        return false;
    }
    outputs_write_round();
    recording->start_time = clock_monotonic_nanos() + recording->options.delay;
    if (recording->options.delay == 0 && !begin(recording, out)) {
        return false;
    }
    *link = recording;
    recording_count++;
    last_id++;
    outputs_notify();
    text_format(out, "%s recording %u.\n", recording->options.delay == 0 ? "Started" : "Scheduled", recording->id);
    if (recording->options.path != NULL) {
        text_format(out, "It is written to %s\n", recording->options.path);
    } else {
        text_format(out, "Use jcmd %d JFR.dump name=%u filename=FILE to copy it to a file.\n", getpid(), recording->id);
    }
    return true;
}

bool recording_start(Thread *self, Words words, Text *out) {
    if (!recorder_activate(self, out)) {
        return false;
    }
    Recording *recording = allocate_zeroed(sizeof *recording);
    outputs_lock(self);
    bool is_added = add(recording, words, out);
    if (!is_added) {
        release(recording);
    }
    outputs_unlock(self);
    return is_added;
}

static bool copy(const Recording *recording, const char *filename, Text *out) {
    if (recording->output == NULL) {
        text_format(out, "The recording %s has not started yet", recording->options.name);
        return false;
    }
    char *path = filename == NULL && recording->options.path != NULL ? duplicate_string(recording->options.path)
                                                                     : recording_path_for(filename, recording->id);
    bool is_copied = output_copy(recording->output, path);
    if (is_copied) {
        text_format(out, "Dumped recording \"%s\", %" PRIu64 " bytes written to:\n\n%s\n", recording->options.name,
                    recording->output->start + recording->output->size, path);
    } else {
        refuse_path(path, out);
    }
    free(path);
    return is_copied;
}

static bool dump_or_stop(Thread *self, Words words, bool stops, Text *out) {
    if (!words_check_keys(words, stops ? " name filename " : " name filename path-to-gc-roots ", out)) {
        return false;
    }
    if (recordings_exist()) {
        periodic_emit(self, EVENT_SPIN_OUTCOMES);
    }
    outputs_lock(self);
    const char *name = words_value(words, "name");
    const char *filename = words_value(words, "filename");
    Recording **link = find(name);
    bool is_done = *link != NULL;
    if (is_done) {
        outputs_write_round();
        is_done = (stops && filename == NULL) || copy(*link, filename, out);
    } else {
        text_format(out, "Could not find %s. Use JFR.check to see the recordings.",
                    name == NULL ? "a recording" : name);
    }
    if (is_done && stops) {
        text_format(out, "Stopped recording \"%s\".\n", (*link)->options.name);
        end(link);
    }
    outputs_unlock(self);
    return is_done;
}

bool recording_dump(Thread *self, Words words, Text *out) {
    return dump_or_stop(self, words, false, out);
}

bool recording_stop(Thread *self, Words words, Text *out) {
    return dump_or_stop(self, words, true, out);
}

bool recording_check(Thread *self, Words words, Text *out) {
    if (!words_check_keys(words, " name verbose ", out)) {
        return false;
    }
    outputs_lock(self);
    const char *name = words_value(words, "name");
    const Recording *recording = *find(name);
    if (recording == NULL) {
        text_append(out, "No available recordings.\n");
    }
    for (; recording != NULL; recording = name == NULL ? recording->next : NULL) {
        text_format(out, "Recording %u: name=%s%s%s (%s)\n", recording->id, recording->options.name,
                    recording->options.path == NULL ? "" : " filename=",
                    recording->options.path == NULL ? "" : recording->options.path,
                    recording->output == NULL ? "delayed" : "running");
    }
    outputs_unlock(self);
    return true;
}

void recordings_append_other_settings(Thread *self, Text *out) {
    outputs_lock(self);
    for (const Recording *recording = recordings; recording != NULL; recording = recording->next) {
        text_append(out, text_string(&recording->options.settings.others));
    }
    outputs_unlock(self);
}

static void keep_within_limits(const Recording *recording, int64_t now) {
    Output *output = recording->output;
    uint64_t max_size = recording->options.max_size == 0 ? UINT64_MAX : (uint64_t)recording->options.max_size;
    uint64_t chunk_size = output_chunk_limit;
    chunk_size = MIN(chunk_size, MAX(max_size / CHUNKS_PER_LIMIT, LEAST_CHUNK_SIZE));
    bool is_old =
        recording->options.max_age != 0 && now - output->start_time > recording->options.max_age / CHUNKS_PER_LIMIT;
    if (output->size < chunk_size && !is_old) {
        return;
    }
    // Trimming copies the file, so it makes room for many chunks at once. The newest stays, whatever its size.
    bool is_full = output->start + output->size + chunk_size > max_size;
    uint64_t kept = is_full ? MAX(max_size - (max_size / CHUNKS_PER_LIMIT), output->size) : UINT64_MAX;
    output_begin_chunk(output);
    output_trim(output, kept, recording->options.max_age == 0 ? INT64_MIN : now - recording->options.max_age);
}

// Returns when its next start or end is due, or 0 if it is over.
static int64_t review(Recording *recording) {
    int64_t now = clock_monotonic_nanos();
    if (recording->output == NULL) {
        SCOPED_TEXT(error);
        if (now < recording->start_time) {
            return recording->start_time;
        }
        if (!begin(recording, &error)) {
            (void)fprintf(stderr, "Cortado: %s\n", text_string(&error));
            return 0;
        }
    }
    int64_t end_time =
        recording->options.duration == 0 ? DEADLINE_NEVER : recording->start_time + recording->options.duration;
    if (now >= end_time || recording->output->error != 0) {
        return 0;
    }
    keep_within_limits(recording, now);
    return end_time;
}

int64_t recordings_review(void) {
    int64_t earliest = DEADLINE_NEVER;
    for (Recording **link = &recordings; *link != NULL;) {
        int64_t due = review(*link);
        if (due == 0) {
            end(link);
        } else {
            earliest = MIN(earliest, due);
            link = &(*link)->next;
        }
    }
    return earliest;
}

void recordings_end_all(void) {
    while (recordings != NULL) {
        end(&recordings);
    }
}
