#include "recorder/recording.h"

#include "base/arena.h"
#include "recorder/output.h"
#include "recorder/periodic.h"
#include "recorder/recorder.h"
#include "recorder/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// For a recording that has no other limit.
#define DEFAULT_MAX_SIZE (250 * MIB)
// Each chunk repeats the types and the constants, so smaller ones would hold little else.
#define LEAST_CHUNK_SIZE (64 * KIB)
// A limit of size or age is divided among this many chunks.
enum { CHUNKS_PER_LIMIT = 4 };

// Times are in nanoseconds, and a limit of 0 is none.
typedef struct Recording {
    struct Recording *next;
    uint32_t id;
    char *name;
    char *path; // Null if it is kept only for a dump.
    int64_t delay;
    int64_t duration;
    int64_t max_size;
    int64_t max_age;
    int64_t start_time;
    Settings settings;
    Output *output; // Null while it is delayed.
} Recording;

// Under the outputs' lock. Oldest first.
static Recording *recordings;
static _Atomic uint32_t recording_count;
static uint32_t last_id;

bool recordings_exist(void) {
    return recording_count != 0;
}

// Null unless the word has that key.
static const char *value_in(const char *word, const char *key) {
    size_t length = strlen(key);
    return strncmp(word, key, length) == 0 && word[length] == '=' ? word + length + 1 : NULL;
}

// The last one given, or null.
static const char *value_of(Words words, const char *key) {
    const char *value = NULL;
    for (uint32_t i = 0; i < words.count; i++) {
        value = value_in(words.items[i], key) != NULL ? value_in(words.items[i], key) : value;
    }
    return value;
}

static bool is_event_setting(const char *word) {
    return strcspn(word, "#") < strcspn(word, "=") && strchr(word, '=') != NULL;
}

// `keys` has a space on each side of each. A "#" among them admits settings of single events.
static bool check_keys(Words words, const char *keys, Text *out) {
    SCOPED_ARENA(arena);
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *key =
            is_event_setting(word) ? " # " : arena_format(&arena, " %.*s ", (int)strcspn(word, "="), word);
        if (strstr(keys, key) == NULL || strchr(word, '=') == NULL) {
            text_format(out, "'%s' is not an option of the form key=value, with a key among:%s", word, keys);
            return false;
        }
    }
    return true;
}

static bool read_quantity(Words words, const char *key, bool (*parse)(const char *, int64_t *), int64_t *quantity,
                          Text *out) {
    const char *value = value_of(words, key);
    if (value != NULL && !parse(value, quantity)) {
        text_format(out, "'%s' is no value for %s: write a whole number and %s", value, key,
                    parse == parse_timespan ? "one of ns, us, ms, s, m, h and d" : "perhaps k, m or g");
        return false;
    }
    return true;
}

static bool read_switch(Words words, const char *key, bool *is_on, Text *out) {
    const char *value = value_of(words, key);
    *is_on = value != NULL && strcasecmp(value, "true") == 0;
    if (value != NULL && !*is_on && strcasecmp(value, "false") != 0) {
        text_format(out, "'%s' is no value for %s: write true or false", value, key);
        return false;
    }
    return true;
}

static bool read_settings(Words words, Settings *settings, Text *out) {
    if (value_of(words, "settings") == NULL && !settings_read(settings, "default", out)) {
        return false;
    }
    for (uint32_t i = 0; i < words.count; i++) {
        const char *file = value_in(words.items[i], "settings");
        if (file != NULL && !settings_read(settings, file, out)) {
            return false;
        }
    }
    SCOPED_ARENA(arena);
    for (uint32_t i = 0; i < words.count; i++) {
        if (is_event_setting(words.items[i])) {
            char *value = arena_format(&arena, "%s", words.items[i] + (words.items[i][0] == '+'));
            const char *event = strsep(&value, "#");
            const char *name = strsep(&value, "=");
            if (!settings_change(settings, event, name, value, out)) {
                return false;
            }
        }
    }
    return true;
}

// Expands %p and %t. A folder, which a null name is too, gets a file with a name of its own. Release with free().
static char *choose_path(const char *name, uint32_t id) {
    char stamp[32];
    struct tm local = {0};
    localtime_r(&(time_t){time(NULL)}, &local);
    (void)strftime(stamp, sizeof stamp, "%Y_%m_%d_%H_%M_%S", &local);
    Text path = {0};
    if (name == NULL || name[0] != '/') {
        char *folder = getcwd(NULL, 0);
        text_format(&path, "%s/", folder == NULL ? "." : folder);
        free(folder);
    }
    for (const char *next = name == NULL ? "" : name; *next != '\0'; next++) {
        if (next[0] == '%' && (next[1] == 'p' || next[1] == 't')) {
            *++next == 'p' ? text_format(&path, "%d", getpid()) : text_append(&path, stamp);
        } else {
            text_append_bytes(&path, next, 1);
        }
    }
    struct stat status;
    if (stat(path.bytes, &status) == 0 && S_ISDIR(status.st_mode)) {
        text_format(&path, "%scortado-pid-%d-id-%u-%s.jfr", path.bytes[path.length - 1] == '/' ? "" : "/", getpid(), id,
                    stamp);
    }
    return path.bytes;
}

static bool configure(Recording *recording, Words words, Text *out) {
    bool dumps_on_exit;
    if (!check_keys(words,
                    " name filename settings delay duration maxsize maxage dumponexit disk path-to-gc-roots "
                    "flush-interval # ",
                    out) ||
        !read_quantity(words, "delay", parse_timespan, &recording->delay, out) ||
        !read_quantity(words, "duration", parse_timespan, &recording->duration, out) ||
        !read_quantity(words, "maxage", parse_timespan, &recording->max_age, out) ||
        !read_quantity(words, "maxsize", parse_byte_count, &recording->max_size, out) ||
        !read_switch(words, "dumponexit", &dumps_on_exit, out) || !read_settings(words, &recording->settings, out)) {
        return false;
    }
    if (value_of(words, "maxsize") == NULL && recording->max_age == 0 && recording->duration == 0) {
        recording->max_size = DEFAULT_MAX_SIZE;
    }
    Text name = {0};
    value_of(words, "name") == NULL ? text_format(&name, "%u", recording->id)
                                    : text_append(&name, value_of(words, "name"));
    recording->name = duplicate_string(text_string(&name));
    text_release(&name);
    if (value_of(words, "filename") != NULL || dumps_on_exit || recording->duration != 0) {
        recording->path = choose_path(value_of(words, "filename"), recording->id);
    }
    return true;
}

static void refuse_path(const char *path, Text *out) {
    text_format(out, "Could not write the recording to %s: %s", path != NULL ? path : "a temporary file",
                strerror(errno));
}

// Follows a round, so that the file starts with nothing older than itself.
static bool begin(Recording *recording, Text *out) {
    recording->output = output_open(recording->path, false);
    if (recording->output == NULL) {
        refuse_path(recording->path, out);
        return false;
    }
    settings_activate(&recording->settings);
    periodic_emit(NULL, EVENT_VM_INFORMATION);
    outputs_write_round();
    return true;
}

static void release(Recording *recording) {
    settings_deactivate(&recording->settings);
    if (recording->output != NULL) {
        output_close(recording->output);
    }
    text_release(&recording->settings.others);
    free(recording->name);
    free(recording->path);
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
        if (strcmp((*link)->name, name) == 0 || strcmp(id, name) == 0) {
            break;
        }
    }
    return link;
}

static bool add(Recording *recording, Words words, Text *out) {
    recording->id = last_id + 1;
    if (!configure(recording, words, out)) {
        return false;
    }
    Recording **link = find(recording->name);
    if (*link != NULL) {
        text_format(out, "There is a recording named %s already", recording->name);
        return false;
    }
    outputs_write_round();
    recording->start_time = clock_monotonic_nanos() + recording->delay;
    if (recording->delay == 0 && !begin(recording, out)) {
        return false;
    }
    *link = recording;
    recording_count++;
    last_id++;
    outputs_notify();
    text_format(out, "%s recording %u.\n", recording->delay == 0 ? "Started" : "Scheduled", recording->id);
    if (recording->path != NULL) {
        text_format(out, "It is written to %s\n", recording->path);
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
        text_format(out, "The recording %s has not started yet", recording->name);
        return false;
    }
    char *path = filename == NULL && recording->path != NULL ? duplicate_string(recording->path)
                                                             : choose_path(filename, recording->id);
    bool is_copied = output_copy(recording->output, path);
    if (is_copied) {
        text_format(out, "Dumped recording \"%s\", %" PRIu64 " bytes written to:\n\n%s\n", recording->name,
                    recording->output->start + recording->output->size, path);
    } else {
        refuse_path(path, out);
    }
    free(path);
    return is_copied;
}

static bool dump_or_stop(Thread *self, Words words, bool stops, Text *out) {
    if (!check_keys(words, stops ? " name filename " : " name filename path-to-gc-roots ", out)) {
        return false;
    }
    if (recordings_exist()) {
        periodic_emit(self, EVENT_SPIN_OUTCOMES);
    }
    outputs_lock(self);
    const char *name = value_of(words, "name");
    const char *filename = value_of(words, "filename");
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
        text_format(out, "Stopped recording \"%s\".\n", (*link)->name);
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
    if (!check_keys(words, " name verbose ", out)) {
        return false;
    }
    outputs_lock(self);
    const char *name = value_of(words, "name");
    const Recording *recording = *find(name);
    if (recording == NULL) {
        text_append(out, "No available recordings.\n");
    }
    for (; recording != NULL; recording = name == NULL ? recording->next : NULL) {
        text_format(out, "Recording %u: name=%s%s%s (%s)\n", recording->id, recording->name,
                    recording->path == NULL ? "" : " filename=", recording->path == NULL ? "" : recording->path,
                    recording->output == NULL ? "delayed" : "running");
    }
    outputs_unlock(self);
    return true;
}

void recordings_append_other_settings(Thread *self, Text *out) {
    outputs_lock(self);
    for (const Recording *recording = recordings; recording != NULL; recording = recording->next) {
        text_append(out, text_string(&recording->settings.others));
    }
    outputs_unlock(self);
}

static void keep_within_limits(const Recording *recording, int64_t now) {
    Output *output = recording->output;
    uint64_t max_size = recording->max_size == 0 ? UINT64_MAX : (uint64_t)recording->max_size;
    uint64_t chunk_size = output_chunk_limit;
    chunk_size = MIN(chunk_size, MAX(max_size / CHUNKS_PER_LIMIT, LEAST_CHUNK_SIZE));
    bool is_old = recording->max_age != 0 && now - output->start_time > recording->max_age / CHUNKS_PER_LIMIT;
    if (output->size < chunk_size && !is_old) {
        return;
    }
    // Trimming copies the file, so it makes room for many chunks at once. The newest stays, whatever its size.
    bool is_full = output->start + output->size + chunk_size > max_size;
    uint64_t kept = is_full ? MAX(max_size - (max_size / CHUNKS_PER_LIMIT), output->size) : UINT64_MAX;
    output_begin_chunk(output);
    output_trim(output, kept, recording->max_age == 0 ? INT64_MIN : now - recording->max_age);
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
    int64_t end_time = recording->duration == 0 ? DEADLINE_NEVER : recording->start_time + recording->duration;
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
