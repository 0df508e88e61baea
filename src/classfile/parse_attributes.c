// Checks the attributes of classes, fields, methods and record components, and notes what the
// description of the class needs from them.
#include "classfile/modifiers.h"
#include "classfile/pair_set.h"
#include "classfile/parser.h"

// The attribute list being read.
typedef struct AttributeList {
    AttributeOwner owner;
    MemberInfo *member;
    uint32_t kinds_seen;
} AttributeList;

_Static_assert(ATTRIBUTE_KIND_END <= 32, "kinds_seen has a bit for each kind");

static bool has_seen(const AttributeList *list, AttributeKind kind) {
    return (list->kinds_seen >> kind & 1) != 0;
}

static const char *owner_name(AttributeOwner owner) {
    switch (owner) {
    case OF_CLASS:
        return "classfile";
    case OF_FIELD:
        return "field";
    case OF_METHOD:
        return "method";
    case OF_CODE:
        return "code";
    default:
        return "Record component";
    }
}

static bool fail_name_index(Parser *parser, AttributeOwner owner, uint32_t index) {
    switch (owner) {
    case OF_CLASS:
        return parser_fail(parser, "Attribute name has bad constant pool index %u", index);
    case OF_FIELD:
        return parser_fail(parser, "Invalid field attribute index %u", index);
    default:
        return parser_fail(parser, "Invalid %s attribute name index %u",
                           owner == OF_COMPONENT ? "Record" : owner_name(owner), index);
    }
}

AttributeKind parse_attribute_header(Parser *parser, AttributeOwner owner, uint32_t *length) {
    if (!parser_skip(parser, 6)) {
        return ATTRIBUTE_UNKNOWN;
    }
    uint32_t name = read_u16(parser->at - 6);
    *length = read_u32(parser->at - 4);
    if (name >= parser->file->pool.count || parser->facts[name].attribute_kind == 0) {
        if (!parser_entry_is(parser, name, CONSTANT_UTF8)) {
            fail_name_index(parser, owner, name);
            return ATTRIBUTE_UNKNOWN;
        }
        parser->facts[name].attribute_kind = (uint8_t)attribute_kind(parser_text(parser, name));
    }
    AttributeKind kind = parser->facts[name].attribute_kind;
    const AttributeRule *rule = &attribute_rules[kind];
    return (rule->owners & owner) != 0 && parser->file->major_version >= rule->first_version ? kind : ATTRIBUTE_UNKNOWN;
}

static bool fail_repeated(Parser *parser, AttributeOwner owner, AttributeKind kind) {
    const char *name = attribute_rules[kind].name;
    if (kind == ATTRIBUTE_CONSTANT_VALUE) {
        return parser_fail(parser, "Duplicate ConstantValue attribute");
    }
    if (owner == OF_CLASS || kind == ATTRIBUTE_CODE || kind == ATTRIBUTE_EXCEPTIONS ||
        kind == ATTRIBUTE_METHOD_PARAMETERS) {
        return parser_fail(parser, "Multiple %s attributes", name);
    }
    return parser_fail(parser, "Multiple %s attributes for %s", name, owner_name(owner));
}

static bool parse_constant_value(Parser *parser, const MemberInfo *field, uint32_t length) {
    if (length != 2) {
        return parser_fail(parser, "Invalid ConstantValue field attribute length %u", length);
    }
    ConstantPool pool = parser->file->pool;
    uint32_t index = parser_u16(parser);
    if (index == 0 || index >= pool.count) {
        return parser_fail(parser, "Bad initial value index %u in ConstantValue attribute", index);
    }
    static const uint8_t tags[TYPE_COUNT] = {
        [TYPE_LONG] = CONSTANT_LONG, [TYPE_FLOAT] = CONSTANT_FLOAT, [TYPE_DOUBLE] = CONSTANT_DOUBLE};
    Utf8 descriptor = parser_text(parser, field->descriptor_index);
    JavaType type = type_from_letter(descriptor.bytes[0]);
    if (descriptor.bytes[0] == '[') {
        return parser_fail(parser, "Unable to set initial value %u", index);
    }
    if (type == TYPE_REFERENCE) {
        return (parser_entry_is(parser, index, CONSTANT_STRING) && utf8_is(descriptor, "Ljava/lang/String;")) ||
               parser_fail(parser, "Bad string initial value");
    }
    return parser_entry_is(parser, index, tags[type] != 0 ? tags[type] : CONSTANT_INTEGER) ||
           parser_fail(parser, "Inconsistent constant value type");
}

static bool parse_signature(Parser *parser, AttributeOwner owner, uint32_t length) {
    if (length != 2) {
        switch (owner) {
        case OF_CLASS:
            return parser_fail(parser, "Wrong Signature attribute length %u", length);
        case OF_FIELD:
            return parser_fail(parser, "Wrong size %u for field's Signature attribute", length);
        default:
            return parser_fail(parser, "Invalid Signature attribute length %u%s", length,
                               owner == OF_COMPONENT ? " in Record component" : "");
        }
    }
    uint32_t index = parser_u16(parser);
    if (parser_entry_is(parser, index, CONSTANT_UTF8)) {
        return true;
    }
    if (owner == OF_CLASS) {
        return parser_fail(parser, "Invalid constant pool index %u in Signature attribute", index);
    }
    return parser_fail(parser, "Invalid Signature attribute at constant pool index %u", index);
}

// Reads a count and that many indices. Returns false, with the culprit, if one is not a class.
static bool read_class_list(Parser *parser, uint32_t *culprit) {
    uint32_t count = parser_u16(parser);
    for (parser_has(parser, (size_t)2 * count); count > 0; count--) {
        *culprit = parser_u16(parser);
        if (!parser_entry_is(parser, *culprit, CONSTANT_CLASS)) {
            return false;
        }
    }
    return true;
}

static bool parse_method_code(Parser *parser, const MemberInfo *method) {
    if ((method->access & (ACCESS_NATIVE | ACCESS_ABSTRACT)) != 0) {
        return parser_fail(parser, "Code attribute in native or abstract methods");
    }
    return parse_code(parser, method);
}

static bool parse_method_parameters(Parser *parser, uint32_t length) {
    if (parser_has(parser, 1) && length != 1 + (4U * *parser->at)) {
        return parser_fail_as(parser, CLASS_FILE_FORMAT_ERROR,
                              "Invalid MethodParameters method attribute length %u in class file", length);
    }
    return parser_skip(parser, length);
}

static bool parse_source_file(Parser *parser, uint32_t length) {
    if (length != 2) {
        return parser_fail(parser, "Wrong SourceFile attribute length");
    }
    uint32_t index = parser_u16(parser);
    return parser_entry_is(parser, index, CONSTANT_UTF8) ||
           parser_fail(parser, "Invalid SourceFile attribute at constant pool index %u", index);
}

static bool parse_enclosing_method(Parser *parser, uint32_t length) {
    if (length != 4) {
        return parser_fail(parser, "Wrong EnclosingMethod attribute length %u", length);
    }
    uint32_t class = parser_u16(parser);
    uint32_t method = parser_u16(parser);
    if (!parser_entry_is(parser, class, CONSTANT_CLASS)) {
        return parser_fail(parser, "Invalid %sclass index in EnclosingMethod attribute",
                           class == 0 ? "" : "or out-of-bounds ");
    }
    return method == 0 || parser_entry_is(parser, method, CONSTANT_NAME_AND_TYPE) ||
           parser_fail(parser, "Invalid or out-of-bounds method index in EnclosingMethod attribute");
}

static bool parse_nest_host(Parser *parser, const AttributeList *list, uint32_t length) {
    if (has_seen(list, ATTRIBUTE_NEST_MEMBERS)) {
        return parser_fail(parser, "Conflicting NestMembers and NestHost attributes");
    }
    if (length != 2) {
        return parser_fail(parser, "Wrong NestHost attribute length");
    }
    uint32_t index = parser_u16(parser);
    return parser_entry_is(parser, index, CONSTANT_CLASS) ||
           parser_fail(parser, "Nest-host class_info_index %u has bad constant type", index);
}

static bool parse_nest_members(Parser *parser, const AttributeList *list, uint32_t length) {
    uint32_t culprit = 0;
    if (has_seen(list, ATTRIBUTE_NEST_HOST)) {
        return parser_fail(parser, "Conflicting NestHost and NestMembers attributes");
    }
    return (parser_has(parser, length) && read_class_list(parser, &culprit)) ||
           parser_fail(parser, "Nest member class_info_index %u has bad constant type", culprit);
}

static bool parse_permitted_subclasses(Parser *parser, uint32_t length) {
    uint32_t culprit = 0;
    if ((parser->file->access & ACCESS_FINAL) != 0) {
        return parser_fail_as(parser, CLASS_FILE_FORMAT_ERROR, "PermittedSubclasses attribute in final class file %.*s",
                              UTF8_FORMAT(parser->name));
    }
    return (parser_has(parser, length) && read_class_list(parser, &culprit)) ||
           parser_fail(parser, "Permitted subclass class_info_index %u has bad constant type", culprit);
}

static bool check_inner_class(Parser *parser, const uint8_t *row) {
    uint32_t inner = read_u16(row);
    uint32_t outer = read_u16(row + 2);
    uint32_t name = read_u16(row + 4);
    if (!parser_entry_is(parser, inner, CONSTANT_CLASS)) {
        return parser_fail(parser, "inner_class_info_index %u has bad constant type", inner);
    }
    if (outer != 0 && !parser_entry_is(parser, outer, CONSTANT_CLASS)) {
        return parser_fail(parser, "outer_class_info_index %u has bad constant type", outer);
    }
    if (outer != 0 && constant_class_name(parser->file->pool, outer).bytes[0] == '[') {
        return parser_fail(parser, "Outer class is an array class");
    }
    if (name != 0 && !parser_entry_is(parser, name, CONSTANT_UTF8)) {
        return parser_fail(parser, "inner_name_index %u has bad constant type", name);
    }
    if (inner == outer) {
        return parser_fail(parser, "Class is both outer and inner class");
    }
    uint16_t access = read_u16(row + 6);
    return parser_check_class_modifiers(parser, modifiers_of_class(access, parser->file->major_version) |
                                                    (access & (ACCESS_PRIVATE | ACCESS_PROTECTED | ACCESS_STATIC)));
}

static bool parse_inner_classes(Parser *parser, uint32_t length) {
    enum { ROW_SIZE = 8 };
    const uint8_t *body = parser->at;
    uint32_t count = parser_u16(parser);
    if (!parser_skip(parser, (size_t)ROW_SIZE * count)) {
        return false;
    }
    bool is_strict = parser->file->major_version >= VERSION_JAVA_5;
    bool has_duplicate = false;
    PairSet rows = pair_set_new(parser->arena, count);
    for (const uint8_t *row = body + 2; row < parser->at; row += ROW_SIZE) {
        if (!check_inner_class(parser, row)) {
            return false;
        }
        has_duplicate |= !pair_set_add(&rows, (Utf8){(const char *)row, ROW_SIZE}, UTF8_LITERAL(""));
    }
    if (is_strict && has_duplicate) {
        return parser_fail(parser, "Duplicate entry in InnerClasses attribute");
    }
    if (is_strict || !parser_is_ok(parser)) {
        return parser_is_ok(parser);
    }
    parser->at = body; // Old files may misstate the length.
    return parser_skip(parser, length);
}

static bool is_loadable(ConstantTag tag) {
    return (tag >= CONSTANT_INTEGER && tag <= CONSTANT_STRING) ||
           (tag >= CONSTANT_METHOD_HANDLE && tag <= CONSTANT_DYNAMIC);
}

static bool parse_bootstrap_method(Parser *parser, const uint8_t *attribute_end) {
    uint32_t method = parser_u16(parser);
    uint32_t count = parser_u16(parser);
    if (!parser_entry_is(parser, method, CONSTANT_METHOD_HANDLE)) {
        return parser_fail(parser, "bootstrap_method_index %u has bad constant type", method);
    }
    if (attribute_end - parser->at < (ptrdiff_t)2 * count) {
        return parser_fail(parser, "Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
    }
    for (; count > 0; count--) {
        uint32_t argument = parser_u16(parser);
        if (!is_loadable(constant_tag(parser->file->pool, argument))) {
            return parser_fail(parser, "argument_index %u has bad constant type", argument);
        }
    }
    return true;
}

static bool parse_bootstrap_methods(Parser *parser, uint32_t length) {
    if (length < 2) {
        return parser_fail(parser, "Invalid BootstrapMethods attribute length %u", length);
    }
    if (!parser_has(parser, length)) {
        return false;
    }
    const uint8_t *end = parser->at + length;
    uint32_t count = parser_u16(parser);
    if (count < parser->bootstrap_methods_needed) {
        return parser_fail(parser, "Short length on BootstrapMethods");
    }
    while (count > 0 && parse_bootstrap_method(parser, end)) {
        count--;
    }
    return count == 0;
}

static bool parse_record_component(Parser *parser) {
    uint32_t name = parser_u16(parser);
    uint32_t descriptor = parser_u16(parser);
    if (!parser_entry_is(parser, name, CONSTANT_UTF8)) {
        return parser_fail(parser, "Invalid constant pool index %u for name in Record attribute", name);
    }
    if (parser_check_name(parser, SYNTAX_FIELD_NAME, name) && !parser_entry_is(parser, descriptor, CONSTANT_UTF8)) {
        return parser_fail(parser, "Invalid constant pool index %u for descriptor in Record attribute", descriptor);
    }
    MemberInfo component = {0};
    return parser_is_ok(parser) &&
           parser_check_descriptor(parser, SYNTAX_FIELD_DESCRIPTOR, descriptor, parser_text(parser, name)) &&
           parse_attributes(parser, OF_COMPONENT, &component);
}

static bool parse_record(Parser *parser) {
    uint32_t count = parser_u16(parser);
    while (count > 0 && parse_record_component(parser)) {
        count--;
    }
    return count == 0;
}

// Reads as much as the contents say, which need not be `length`.
static bool parse_body(Parser *parser, const AttributeList *list, AttributeKind kind, uint32_t length) {
    uint32_t culprit = 0;
    switch (kind) {
    case ATTRIBUTE_CODE:
        return parse_method_code(parser, list->member);
    case ATTRIBUTE_CONSTANT_VALUE:
        return parse_constant_value(parser, list->member, length);
    case ATTRIBUTE_SIGNATURE:
        return parse_signature(parser, list->owner, length);
    case ATTRIBUTE_SYNTHETIC:
    case ATTRIBUTE_DEPRECATED:
        return length == 0 || parser_fail(parser, "Invalid %s %s attribute length %u", attribute_rules[kind].name,
                                          owner_name(list->owner), length);
    case ATTRIBUTE_EXCEPTIONS:
        return read_class_list(parser, &culprit) ||
               parser_fail(parser, "Exception name has bad type at constant pool %u", culprit);
    case ATTRIBUTE_METHOD_PARAMETERS:
        return parse_method_parameters(parser, length);
    case ATTRIBUTE_SOURCE_FILE:
        return parse_source_file(parser, length);
    case ATTRIBUTE_INNER_CLASSES:
        return parser_has(parser, length) && parse_inner_classes(parser, length);
    case ATTRIBUTE_ENCLOSING_METHOD:
        return parse_enclosing_method(parser, length);
    case ATTRIBUTE_BOOTSTRAP_METHODS:
        return parse_bootstrap_methods(parser, length);
    case ATTRIBUTE_NEST_HOST:
        return parse_nest_host(parser, list, length);
    case ATTRIBUTE_NEST_MEMBERS:
        return parse_nest_members(parser, list, length);
    case ATTRIBUTE_PERMITTED_SUBCLASSES:
        return parse_permitted_subclasses(parser, length);
    case ATTRIBUTE_RECORD:
        return parser_has(parser, length) && parse_record(parser);
    default:
        return parser_skip(parser, length);
    }
}

static bool fail_length(Parser *parser, AttributeKind kind) {
    switch (kind) {
    case ATTRIBUTE_CODE:
        return parser_fail(parser, "Code segment has wrong length");
    case ATTRIBUTE_EXCEPTIONS:
    case ATTRIBUTE_RECORD:
        return parser_fail(parser, "%s attribute has wrong length", attribute_rules[kind].name);
    case ATTRIBUTE_BOOTSTRAP_METHODS:
        return parser_fail(parser, "Bad length on BootstrapMethods");
    default:
        return parser_fail(parser, "Wrong %s attribute length", attribute_rules[kind].name);
    }
}

static bool check_attribute(Parser *parser, AttributeList *list, AttributeKind kind, uint32_t length) {
    if (kind != ATTRIBUTE_UNKNOWN && has_seen(list, kind) && !attribute_rules[kind].may_repeat) {
        return fail_repeated(parser, list->owner, kind);
    }
    const uint8_t *body = parser->at;
    if (!parse_body(parser, list, kind, length) || !parser_is_ok(parser)) {
        return false;
    }
    list->kinds_seen |= 1U << kind;
    return (size_t)(parser->at - body) == length || fail_length(parser, kind);
}

static void note_attribute(Parser *parser, MemberInfo *member, AttributeKind kind, uint32_t length) {
    const uint8_t *body = parser->at - length;
    if (kind == ATTRIBUTE_CODE) {
        member->code = parser_position(parser) - length;
    } else if (kind == ATTRIBUTE_CONSTANT_VALUE) {
        member->constant_value = read_u16(body);
    } else if (kind == ATTRIBUTE_SYNTHETIC) {
        member->access |= ACCESS_SYNTHETIC;
    } else if (kind == ATTRIBUTE_ANNOTATIONS && parser->is_privileged) {
        member->annotations = annotations_for_vm(parser->file->pool, body, length);
    } else if (kind == ATTRIBUTE_BOOTSTRAP_METHODS) {
        parser->file->bootstrap_methods = parser_position(parser) - length;
    }
}

bool parse_attributes(Parser *parser, AttributeOwner owner, MemberInfo *member) {
    AttributeList list = {owner, member, 0};
    member->attributes = parser_position(parser);
    for (uint32_t count = parser_u16(parser); count > 0; count--) {
        uint32_t length = 0;
        AttributeKind kind = parse_attribute_header(parser, owner, &length);
        if (kind == ATTRIBUTE_CONSTANT_VALUE && (member->access & ACCESS_STATIC) == 0) {
            kind = ATTRIBUTE_UNKNOWN;
        }
        if (!(parser->is_checking ? check_attribute(parser, &list, kind, length) : parser_skip(parser, length))) {
            return false;
        }
        note_attribute(parser, member, kind, length);
    }
    return parser_is_ok(parser);
}
