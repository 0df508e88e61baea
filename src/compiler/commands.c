#include "compiler/commands.h"

#include "base/vector.h"

#include <stdio.h>
#include <string.h>

#define SEPARATORS ", \t"

typedef struct {
    const char *text;
    size_t length;
} Pattern;

typedef struct {
    Pattern class;
    Pattern method;
} Rule;

static VECTOR(Rule) rules[COMMAND_COUNT];

static bool is_text(Pattern pattern, const char *text) {
    return pattern.length == strlen(text) && strncasecmp(pattern.text, text, pattern.length) == 0;
}

// The first `length` characters, or as many as there are.
static Pattern take(Pattern *rest, size_t length) {
    Pattern taken = {rest->text, MIN(length, rest->length)};
    *rest = (Pattern){rest->text + taken.length, rest->length - taken.length};
    return taken;
}

// A descriptor ends the words.
static Pattern take_word(Pattern *rest) {
    take(rest, strspn(rest->text, SEPARATORS));
    return take(rest, strcspn(rest->text, SEPARATORS "("));
}

// Class::method, Class.method, or two words.
static Rule parse_rule(Pattern names, Pattern next_word) {
    const char *colons = memmem(names.text, names.length, "::", 2);
    if (colons == NULL && next_word.length != 0) {
        return (Rule){names, next_word};
    }
    const char *separator = colons != NULL ? colons : memrchr(names.text, '.', names.length);
    if (separator == NULL) {
        return (Rule){names, {"*", 1}};
    }
    Pattern class = take(&names, (size_t)(separator - names.text));
    take(&names, colons != NULL ? 2 : 1);
    return (Rule){class, names};
}

static void read_line(Pattern line) {
    static const char names[COMMAND_COUNT][12] = {"exclude", "compileonly", "inline", "dontinline", "print", "dump"};
    Pattern rest = line;
    Pattern name = take_word(&rest);
    Pattern first = take_word(&rest);
    if (name.length == 0 || name.text[0] == '#' || is_text(name, "quiet")) {
        return;
    }
    for (Command command = 0; command < COMMAND_COUNT && first.length != 0; command++) {
        if (is_text(name, names[command])) {
            Rule rule = parse_rule(first, take_word(&rest));
            VECTOR_PUSH(NULL, &rules[command], rule);
            return;
        }
    }
    // HotSpot has many more, and goes on after one that it does not know.
    (void)fprintf(stderr,
                  "CompileCommand: ignoring '%.*s': expected exclude, compileonly, inline, dontinline, print or dump, "
                  "and a method\n",
                  (int)line.length, line.text);
}

void commands_read(const char *lines) {
    while (lines != NULL && *lines != '\0') {
        size_t length = strcspn(lines, "\r\n");
        read_line((Pattern){lines, length});
        lines += length + (lines[length] != '\0');
    }
}

static bool pattern_matches(Pattern pattern, const char *name) {
    if (pattern.length == 0) {
        return *name == '\0';
    }
    Pattern rest = {pattern.text + 1, pattern.length - 1};
    if (*pattern.text != '*') {
        return (*pattern.text == *name || (*pattern.text == '.' && *name == '/')) && pattern_matches(rest, name + 1);
    }
    while (!pattern_matches(rest, name)) {
        if (*name++ == '\0') {
            return false;
        }
    }
    return true;
}

bool commands_match(Command command, const Method *method) {
    for (uint32_t i = 0; i < rules[command].count; i++) {
        const Rule *rule = &rules[command].items[i];
        if (pattern_matches(rule->class, class_name(method_holder(method))) &&
            pattern_matches(rule->method, method_name(method))) {
            return true;
        }
    }
    return false;
}

bool commands_allow_compiling(const Method *method) {
    return !commands_match(COMMAND_EXCLUDE, method) &&
           (rules[COMMAND_COMPILE_ONLY].count == 0 || commands_match(COMMAND_COMPILE_ONLY, method));
}

bool commands_ask_for_listings(void) {
    return rules[COMMAND_PRINT].count != 0 || rules[COMMAND_DUMP].count != 0;
}
