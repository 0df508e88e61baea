#include "recorder/xml.h"

#include <string.h>

#define BLANKS " \t\r\n"

typedef struct Parser {
    Arena *arena;
    char *next; // Null once the document has proved malformed.
} Parser;

static bool accept(Parser *parser, const char *prefix) {
    bool is_there = parser->next != NULL && strncmp(parser->next, prefix, strlen(prefix)) == 0;
    if (is_there) {
        parser->next += strlen(prefix);
    }
    return is_there;
}

// Cuts off the text before `end`, and goes on after that.
static char *take_until(Parser *parser, const char *end) {
    char *start = parser->next;
    char *found = start == NULL ? NULL : strstr(start, end);
    parser->next = found == NULL ? NULL : found + strlen(end);
    if (found != NULL) {
        *found = '\0';
    }
    return start;
}

static void skip_blanks(Parser *parser) {
    if (parser->next != NULL) {
        parser->next += strspn(parser->next, BLANKS);
    }
}

static char *trim(char *text) {
    text += strspn(text, BLANKS);
    for (size_t length = strlen(text); length > 0 && strchr(BLANKS, text[length - 1]) != NULL;) {
        text[--length] = '\0';
    }
    return text;
}

// Goes on to just after the "<" of the next start tag or end tag. Returns the first text that it has passed.
static const char *advance_to_tag(Parser *parser) {
    const char *first = "";
    while (parser->next != NULL) {
        const char *text = trim(take_until(parser, "<"));
        first = first[0] == '\0' ? text : first;
        if (accept(parser, "!--")) {
            take_until(parser, "-->");
        } else if (accept(parser, "?") || accept(parser, "!")) {
            take_until(parser, ">");
        } else {
            break;
        }
    }
    return first;
}

static void read_attribute(Parser *parser, XmlElement *element) {
    XmlAttribute attribute = {.name = trim(take_until(parser, "="))};
    skip_blanks(parser);
    const char *quote = accept(parser, "'") ? "'" : "\"";
    if (quote[0] == '"' && !accept(parser, quote)) {
        parser->next = NULL;
    }
    attribute.value = take_until(parser, quote);
    VECTOR_PUSH(parser->arena, &element->attributes, attribute);
}

// Returns whether content and an end tag follow.
static bool read_start_tag(Parser *parser, XmlElement *element) {
    size_t length = strcspn(parser->next, BLANKS "/>");
    element->name = arena_copy_string(parser->arena, parser->next, length);
    parser->next += length;
    for (skip_blanks(parser); parser->next != NULL && !accept(parser, "/>"); skip_blanks(parser)) {
        if (accept(parser, ">")) {
            return true;
        }
        read_attribute(parser, element);
    }
    return false;
}

static XmlElement *read_element(Parser *parser, unsigned depth) {
    XmlElement *element = ARENA_NEW(parser->arena, XmlElement, 1);
    element->text = "";
    if (parser->next == NULL || depth == XML_MAX_DEPTH) {
        parser->next = NULL;
        return element;
    }
    if (!read_start_tag(parser, element)) {
        return element;
    }
    element->text = advance_to_tag(parser);
    for (XmlElement **end = &element->children; parser->next != NULL && !accept(parser, "/"); end = &(*end)->next) {
        *end = read_element(parser, depth + 1);
        advance_to_tag(parser);
    }
    if (parser->next != NULL && strcmp(trim(take_until(parser, ">")), element->name) != 0) {
        parser->next = NULL;
    }
    return element;
}

XmlElement *xml_parse(Arena *arena, char *document) { // NOLINT(readability-non-const-parameter)
    Parser parser = {arena, document};
    advance_to_tag(&parser);
    XmlElement *root = read_element(&parser, 0);
    return parser.next == NULL ? NULL : root;
}

bool xml_is(const XmlElement *element, const char *name) {
    return strcmp(element->name, name) == 0;
}

const char *xml_attribute(const XmlElement *element, const char *name) {
    for (uint32_t i = 0; i < element->attributes.count; i++) {
        if (strcmp(element->attributes.items[i].name, name) == 0) {
            return element->attributes.items[i].value;
        }
    }
    return NULL;
}

bool xml_has_attribute(const XmlElement *element, const char *name, const char *value) {
    const char *found = xml_attribute(element, name);
    return found != NULL && value != NULL && strcmp(found, value) == 0;
}
