// What the parts of the class-file parser share. The first error sticks: from then on the file seems to
// have ended, reads give zero, and no later error replaces it.
#ifndef CORTADO_CLASSFILE_PARSER_H
#define CORTADO_CLASSFILE_PARSER_H

#include "classfile/attribute_kind.h"
#include "classfile/class_file.h"
#include "classfile/syntax.h"

// What is known of a UTF8 entry, so that none is examined twice.
typedef struct TextFacts {
    uint8_t valid_syntaxes; // A bit for each Syntax.
    uint8_t attribute_kind; // 0 until it is looked up.
} TextFacts;

typedef struct Parser {
    const uint8_t *at;
    const uint8_t *end;
    Arena *arena;
    ClassFile *file;
    ClassFileError *error;
    Utf8 name; // For messages.
    bool is_checking;
    bool is_privileged;
    TextFacts *facts;
    uint32_t bootstrap_methods_needed;
    uint8_t module_tag; // That of a constant which only a module descriptor may have, or 0.
} Parser;

static inline bool parser_is_ok(const Parser *parser) {
    return parser->error->message == NULL;
}

// These return false. The second ends the message with " in class file NAME".
bool parser_fail_as(Parser *parser, ClassFileErrorKind kind, const char *format, ...) PRINTF_LIKE(3)
    __attribute__((cold));
bool parser_fail(Parser *parser, const char *format, ...) PRINTF_LIKE(2) __attribute__((cold));

static inline bool parser_has(Parser *parser, size_t size) {
    return LIKELY(size <= (size_t)(parser->end - parser->at)) ||
           parser_fail_as(parser, CLASS_FILE_FORMAT_ERROR, "Truncated class file");
}

static inline bool parser_skip(Parser *parser, size_t size) {
    if (!parser_has(parser, size)) {
        return false;
    }
    parser->at += size;
    return true;
}

static inline uint16_t parser_u16(Parser *parser) {
    return parser_skip(parser, 2) ? read_u16(parser->at - 2) : 0;
}

static inline uint32_t parser_u32(Parser *parser) {
    return parser_skip(parser, 4) ? read_u32(parser->at - 4) : 0;
}

static inline uint32_t parser_position(const Parser *parser) {
    return (uint32_t)(parser->at - parser->file->pool.bytes);
}

static inline bool parser_entry_is(const Parser *parser, uint32_t index, ConstantTag tag) {
    return constant_tag(parser->file->pool, index) == tag;
}

static inline Utf8 parser_text(const Parser *parser, uint32_t index) {
    return constant_utf8(parser->file->pool, index);
}

// These take UTF8 entries. `owner` is the name that goes with a descriptor.
bool parser_check_name(Parser *parser, Syntax syntax, uint32_t index);
bool parser_check_descriptor(Parser *parser, Syntax syntax, uint32_t index, Utf8 owner);
bool parser_fail_descriptor(Parser *parser, const char *kind, Utf8 owner, Utf8 descriptor);
bool parser_check_class_modifiers(Parser *parser, unsigned access);

// Each of these reads one part of the file.
bool parse_constant_pool(Parser *parser);
// What they say goes to `member`, even for a class or a record component.
bool parse_attributes(Parser *parser, AttributeOwner owner, MemberInfo *member);
bool parse_code(Parser *parser, const MemberInfo *method);
// Reads an attribute's name and length. Returns ATTRIBUTE_UNKNOWN for one that is to be skipped, or on failure.
AttributeKind parse_attribute_header(Parser *parser, AttributeOwner owner, uint32_t *length);

// The ANNOTATION_* bits for the body of a RuntimeVisibleAnnotations attribute, which may be malformed.
uint16_t annotations_for_vm(ConstantPool pool, const uint8_t *body, uint32_t length);

#endif
