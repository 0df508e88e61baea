#include "recorder/recording_options.h"

#include "base/user_files.h"
#include "recorder/configuration.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// For a recording that has no other limit.
#define DEFAULT_MAX_SIZE (250 * MIB)
#define START_KEYS \
    " name filename settings delay duration maxsize maxage dumponexit disk path-to-gc-roots flush-interval "
#define TIME_FORMAT "%Y_%m_%d_%H_%M_%S"

typedef VECTOR(Configuration) ConfigurationList;

// Null unless the word has that key.
static const char *value_in(const char *word, const char *key) {
    size_t length = strlen(key);
    return strncmp(word, key, length) == 0 && word[length] == '=' ? word + length + 1 : NULL;
}

const char *words_value(Words words, const char *key) {
    const char *value = NULL;
    for (uint32_t i = 0; i < words.count; i++) {
        value = value_in(words.items[i], key) != NULL ? value_in(words.items[i], key) : value;
    }
    return value;
}

static bool is_event_setting(const char *word) {
    return strcspn(word, "#") < strcspn(word, "=") && strchr(word, '=') != NULL;
}

static bool read_quantity(Words words, const char *key, bool (*parse)(const char *, int64_t *), int64_t *quantity,
                          Text *error) {
    const char *value = words_value(words, key);
    if (value != NULL && !parse(value, quantity)) {
        text_format(error, "'%s' is no value for %s: write a whole number and %s", value, key,
                    parse == parse_timespan ? "one of ns, us, ms, s, m, h and d" : "perhaps k, m or g");
        return false;
    }
    return true;
}

static bool read_switch(Words words, const char *key, bool *is_on, Text *error) {
    const char *value = words_value(words, key);
    *is_on = value != NULL && strcasecmp(value, "true") == 0;
    if (value != NULL && !*is_on && strcasecmp(value, "false") != 0) {
        text_format(error, "'%s' is no value for %s: write true or false", value, key);
        return false;
    }
    return true;
}

static bool has_key_among(const char *word, const char *keys) {
    SCOPED_ARENA(arena);
    return strchr(word, '=') != NULL &&
           strstr(keys, arena_format(&arena, " %.*s ", (int)strcspn(word, "="), word)) != NULL;
}

static bool refuse_word(const char *word, const char *keys, Text *error) {
    text_format(error, "'%s' is not an option of the form key=value, with a key among:%s", word, keys);
    return false;
}

bool words_check_keys(Words words, const char *keys, Text *error) {
    for (uint32_t i = 0; i < words.count; i++) {
        if (!has_key_among(words.items[i], keys)) {
            return refuse_word(words.items[i], keys, error);
        }
    }
    return true;
}

static bool add_configuration(Arena *arena, ConfigurationList *files, const char *name, Text *error) {
    VECTOR_PUSH(arena, files, (Configuration){0});
    return configuration_read(&files->items[files->count - 1], arena, name, error);
}

static bool read_configurations(Arena *arena, Words words, ConfigurationList *files, Text *error) {
    for (uint32_t i = 0; i < words.count; i++) {
        const char *name = value_in(words.items[i], "settings");
        if (name != NULL && strcmp(name, "none") != 0 && !add_configuration(arena, files, name, error)) {
            return false;
        }
    }
    return words_value(words, "settings") != NULL || add_configuration(arena, files, "default", error);
}

// A word that means nothing else must be a choice that one of the files offers.
static bool make_choice(Arena *arena, const ConfigurationList *files, const char *word, Text *error) {
    char *value = arena_format(arena, "%s", word);
    const char *choice = strsep(&value, "=");
    bool is_offered = false;
    for (Configuration *file = files->items; value != NULL && file < files->items + files->count; file++) {
        if (configuration_offers(file, choice)) {
            is_offered = true;
            if (!configuration_choose(file, choice, value, error)) {
                return false;
            }
        }
    }
    return is_offered || refuse_word(word, START_KEYS "EVENT#SETTING, and the controls of the .jfc file", error);
}

static bool change_event_setting(Arena *arena, Settings *settings, const char *word, Text *error) {
    char *value = arena_format(arena, "%s", word + (word[0] == '+'));
    const char *event = strsep(&value, "#");
    const char *name = strsep(&value, "=");
    return settings_change(settings, event, name, value, error);
}

static bool read_settings(Words words, Settings *settings, Text *error) {
    SCOPED_ARENA(arena);
    ConfigurationList files = {0};
    *settings = settings_default();
    bool is_valid = read_configurations(&arena, words, &files, error);
    for (uint32_t i = 0; i < words.count && is_valid; i++) {
        const char *word = words.items[i];
        is_valid =
            is_event_setting(word) || has_key_among(word, START_KEYS) || make_choice(&arena, &files, word, error);
    }
    for (uint32_t i = 0; i < files.count && is_valid; i++) {
        is_valid = configuration_apply(&files.items[i], settings, error);
    }
    for (uint32_t i = 0; i < words.count && is_valid; i++) {
        is_valid = !is_event_setting(words.items[i]) || change_event_setting(&arena, settings, words.items[i], error);
    }
    return is_valid;
}

// A recording is found by its name or its number, and is named after that unless the words say otherwise.
static bool read_name(Words words, uint32_t id, char **name, Text *error) {
    SCOPED_ARENA(arena);
    const char *given = words_value(words, "name");
    if (given != NULL && given[0] != '\0' && given[strspn(given, "0123456789")] == '\0') {
        text_append(error, "Name of recording can't be numeric");
        return false;
    }
    *name = duplicate_string(given != NULL ? given : arena_format(&arena, "%u", id));
    return true;
}

char *recording_path_for(const char *name, uint32_t id) {
    Text path = {0};
    if (name == NULL || name[0] != '/') {
        char *folder = getcwd(NULL, 0);
        text_format(&path, "%s/", folder == NULL ? "." : folder);
        free(folder);
    }
    user_file_expand_name(&path, name == NULL ? "" : name, TIME_FORMAT);
    struct stat status;
    if (stat(path.bytes, &status) == 0 && S_ISDIR(status.st_mode)) {
        text_format(&path, "%scortado-pid-%d-id-%u-", path.bytes[path.length - 1] == '/' ? "" : "/", getpid(), id);
        user_file_expand_name(&path, "%t.jfr", TIME_FORMAT);
    }
    return path.bytes;
}

bool recording_options_read(RecordingOptions *options, Words words, uint32_t id, Text *error) {
    bool dumps_on_exit;
    if (!read_settings(words, &options->settings, error) || !read_name(words, id, &options->name, error) ||
        !read_quantity(words, "delay", parse_timespan, &options->delay, error) ||
        !read_quantity(words, "duration", parse_timespan, &options->duration, error) ||
        !read_quantity(words, "maxage", parse_timespan, &options->max_age, error) ||
        !read_quantity(words, "maxsize", parse_byte_count, &options->max_size, error) ||
        !read_switch(words, "dumponexit", &dumps_on_exit, error)) {
        return false;
    }
    if (words_value(words, "maxsize") == NULL && options->max_age == 0 && options->duration == 0) {
        options->max_size = DEFAULT_MAX_SIZE;
    }
    if (words_value(words, "filename") != NULL || dumps_on_exit || options->duration != 0) {
        options->path = recording_path_for(words_value(words, "filename"), id);
    }
    return true;
}

void recording_options_release(RecordingOptions *options) {
    text_release(&options->settings.others);
    free(options->name);
    free(options->path);
}
