#include "jdk/options/option_sources.h"

#include "base/user_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\n\v\f\r"

const char *option_after(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

// Reads the word at `*text`, in which quotes of either kind protect blanks. Null if a quote is not closed.
static const char *read_word(Arena *arena, const char **text) {
    SCOPED_TEXT(word);
    const char *next = *text;
    while (*next != '\0' && strchr(BLANKS, *next) == NULL) {
        if (*next != '"' && *next != '\'') {
            text_append_bytes(&word, next++, 1);
            continue;
        }
        const char *closing = strchr(next + 1, *next);
        if (closing == NULL) {
            return NULL;
        }
        text_append_bytes(&word, next + 1, (size_t)(closing - next - 1));
        next = closing + 1;
    }
    *text = next;
    return arena_copy_string(arena, text_string(&word), word.length);
}

bool words_split(Arena *arena, const char *text, bool has_comments, StringList *words) {
    for (text += strspn(text, BLANKS); *text != '\0'; text += strspn(text, BLANKS)) {
        if (has_comments && *text == '#') {
            text += strcspn(text, "\r\n");
            continue;
        }
        const char *word = read_word(arena, &text);
        if (word == NULL) {
            return false;
        }
        VECTOR_PUSH(arena, words, word);
    }
    return true;
}

static bool split_words(Arena *arena, const char *text, const char *source, bool has_comments, StringList *words) {
    return words_split(arena, text, has_comments, words) || options_error("Unmatched quote in %s", source);
}

// Adds one option, or the options in the file that it names.
static bool add_option(Arena *arena, OptionList *list, Option option) {
    const char *path = option_after(option.text, "-XX:VMOptionsFile=");
    if (path == NULL) {
        VECTOR_PUSH(arena, list, option);
        return true;
    }
    SCOPED_TEXT(contents);
    const char *text = user_file_read(path, &contents);
    if (text == NULL) {
        return options_error("Could not open options file '%s'", path);
    }
    StringList words = {0};
    if (!split_words(arena, text, path, false, &words)) {
        return false;
    }
    for (uint32_t i = 0; i < words.count; i++) {
        if (option_after(words.items[i], "-XX:VMOptionsFile=") != NULL) {
            return options_error("A VM options file may not refer to a VM options file. Specification of "
                                 "'-XX:VMOptionsFile=<file-name>' in the options file '%s' is an error.",
                                 path);
        }
        VECTOR_PUSH(arena, list, (Option){words.items[i], NULL, option.origin});
    }
    return true;
}

static bool add_variable(Arena *arena, OptionList *list, const char *name) {
    const char *value = secure_getenv(name);
    if (value == NULL) {
        return true;
    }
    fprintf(stderr, "Picked up %s: %s\n", name, value);
    StringList words = {0};
    bool is_valid = split_words(arena, value, name, false, &words);
    for (uint32_t i = 0; is_valid && i < words.count; i++) {
        is_valid = add_option(arena, list, (Option){words.items[i], NULL, FLAG_ORIGIN_ENVIRONMENT});
    }
    return is_valid;
}

// The file that the last -XX:Flags names holds flags without their "-XX:", and applies before all else.
static bool add_settings_file(Arena *arena, const OptionList *given, OptionList *list) {
    const char *path = NULL;
    for (uint32_t i = given->count; i > 0 && path == NULL; i--) {
        path = option_after(given->items[i - 1].text, "-XX:Flags=");
    }
    if (path == NULL) {
        return true;
    }
    SCOPED_TEXT(contents);
    const char *text = user_file_read(path, &contents);
    if (text == NULL) {
        return options_error("Could not open settings file %s", path);
    }
    StringList words = {0};
    if (!split_words(arena, text, path, true, &words)) {
        return false;
    }
    for (uint32_t i = 0; i < words.count; i++) {
        VECTOR_PUSH(arena, list, (Option){arena_format(arena, "-XX:%s", words.items[i]), NULL, FLAG_ORIGIN_FILE});
    }
    return true;
}

bool option_sources_gather(Arena *arena, const JavaVMInitArgs *arguments, OptionList *list) {
    OptionList given = {0};
    if (!add_variable(arena, &given, "JAVA_TOOL_OPTIONS")) {
        return false;
    }
    for (jint i = 0; i < arguments->nOptions; i++) {
        const JavaVMOption *option = &arguments->options[i];
        const char *text = arena_copy_string(arena, option->optionString, strlen(option->optionString));
        if (!add_option(arena, &given, (Option){text, option->extraInfo, FLAG_ORIGIN_COMMAND_LINE})) {
            return false;
        }
    }
    if (!add_variable(arena, &given, "_JAVA_OPTIONS") || !add_settings_file(arena, &given, list)) {
        return false;
    }
    for (uint32_t i = 0; i < given.count; i++) {
        VECTOR_PUSH(arena, list, given.items[i]);
    }
    return true;
}
