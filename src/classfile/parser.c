#include "classfile/parser.h"

#include "base/text.h"
#include "classfile/modifiers.h"

bool parser_fail_as(Parser *parser, ClassFileErrorKind kind, const char *format, ...) {
    if (parser_is_ok(parser)) {
        SCOPED_TEXT(message);
        va_list arguments;
        va_start(arguments, format);
        text_format_list(&message, format, arguments);
        va_end(arguments);
        *parser->error = (ClassFileError){kind, arena_copy_string(parser->arena, message.bytes, message.length)};
    }
    parser->at = parser->end;
    return false;
}

bool parser_fail(Parser *parser, const char *format, ...) {
    SCOPED_TEXT(problem);
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&problem, format, arguments);
    va_end(arguments);
    return parser_fail_as(parser, CLASS_FILE_FORMAT_ERROR, "%s in class file %.*s", text_string(&problem),
                          UTF8_FORMAT(parser->name));
}

// Leaves it to the caller to report a plain SYNTAX_INVALID.
static bool has_syntax(Parser *parser, Syntax syntax, uint32_t index) {
    if ((parser->facts[index].valid_syntaxes >> syntax & 1) != 0) {
        return true;
    }
    switch (syntax_check(syntax, parser_text(parser, index), parser->file->major_version)) {
    case SYNTAX_VALID:
        parser->facts[index].valid_syntaxes |= 1U << syntax;
        return true;
    case SYNTAX_BAD_CLASS_IN_DESCRIPTOR:
        return parser_fail(parser, "Class name is empty or contains illegal character in descriptor");
    case SYNTAX_TOO_MANY_DIMENSIONS:
        return parser_fail(parser, "Array type descriptor has more than 255 dimensions");
    default:
        return false;
    }
}

bool parser_check_name(Parser *parser, Syntax syntax, uint32_t index) {
    if (has_syntax(parser, syntax, index)) {
        return true;
    }
    Utf8 name = parser_text(parser, index);
    if (syntax == SYNTAX_CLASS_NAME) {
        return parser_fail(parser, "Illegal class name \"%.*s\"", UTF8_FORMAT(name));
    }
    return parser_fail_as(parser, CLASS_FILE_FORMAT_ERROR, "Illegal %s name \"%.*s\" in class %.*s",
                          syntax == SYNTAX_FIELD_NAME ? "field" : "method", UTF8_FORMAT(name),
                          UTF8_FORMAT(parser->name));
}

bool parser_fail_descriptor(Parser *parser, const char *kind, Utf8 owner, Utf8 descriptor) {
    return parser_fail_as(parser, CLASS_FILE_FORMAT_ERROR, "%s \"%.*s\" in class %.*s has illegal signature \"%.*s\"",
                          kind, UTF8_FORMAT(owner), UTF8_FORMAT(parser->name), UTF8_FORMAT(descriptor));
}

static bool suits_initializer(const Parser *parser, Utf8 name, Utf8 descriptor) {
    if (utf8_is(name, "<clinit>") && parser->file->major_version >= VERSION_JAVA_7) {
        return utf8_is(descriptor, "()V");
    }
    return descriptor.bytes[descriptor.length - 1] == 'V';
}

bool parser_check_descriptor(Parser *parser, Syntax syntax, uint32_t index, Utf8 owner) {
    Utf8 descriptor = parser_text(parser, index);
    bool is_method = syntax == SYNTAX_METHOD_DESCRIPTOR;
    bool is_initializer = is_method && owner.length > 0 && owner.bytes[0] == '<';
    if (has_syntax(parser, syntax, index) && (!is_initializer || suits_initializer(parser, owner, descriptor))) {
        return true;
    }
    return parser_fail_descriptor(parser, is_method ? "Method" : "Field", owner, descriptor);
}

bool parser_check_class_modifiers(Parser *parser, unsigned access) {
    if ((access & ACCESS_MODULE) != 0) {
        return parser_fail_as(parser, CLASS_FILE_NOT_A_CLASS,
                              "%.*s is not a class because access_flag ACC_MODULE is set", UTF8_FORMAT(parser->name));
    }
    return !parser->is_checking || modifiers_suit_class(access, parser->file->major_version) ||
           parser_fail_as(parser, CLASS_FILE_FORMAT_ERROR, "Illegal class modifiers in class %.*s: 0x%X",
                          UTF8_FORMAT(parser->name), access);
}
