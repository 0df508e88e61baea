#include "classfile/class_file.h"

#include "classfile/modifiers.h"
#include "classfile/pair_set.h"
#include "classfile/parser.h"

#include <string.h>

#define CLASS_FILE_MAGIC 0xcafebabeU

enum { MAX_ARGUMENT_SLOTS = 255 };

static bool fail_version(Parser *parser, const char *problem) {
    return parser_fail_as(parser, CLASS_FILE_VERSION_ERROR, "%.*s (class file version %u.%u) was compiled with %s",
                          UTF8_FORMAT(parser->name), parser->file->major_version, parser->file->minor_version, problem);
}

static bool check_version(Parser *parser, bool allows_preview) {
    unsigned major = parser->file->major_version;
    unsigned minor = parser->file->minor_version;
    if (major < VERSION_JAVA_1_1) {
        return fail_version(parser, "an invalid major version");
    }
    if (major > VERSION_NEWEST) {
        return parser_fail_as(parser, CLASS_FILE_VERSION_ERROR,
                              "%.*s has been compiled by a more recent version of the Java Runtime (class file version "
                              "%u.%u), this version of the Java Runtime only recognizes class file versions up to %u.0",
                              UTF8_FORMAT(parser->name), major, minor, VERSION_NEWEST);
    }
    if (major < VERSION_JAVA_12 || minor == 0) {
        return true;
    }
    if (minor != PREVIEW_MINOR_VERSION) {
        return fail_version(parser, "an invalid non-zero minor version");
    }
    if (major != VERSION_NEWEST) {
        return fail_version(parser,
                            arena_format(parser->arena,
                                         "preview features that are unsupported. This version of the Java Runtime "
                                         "only recognizes preview features for class file version %u.%u",
                                         VERSION_NEWEST, PREVIEW_MINOR_VERSION));
    }
    return allows_preview || parser_fail_as(parser, CLASS_FILE_VERSION_ERROR,
                                            "Preview features are not enabled for %.*s (class file version %u.%u). Try "
                                            "running with '--enable-preview'",
                                            UTF8_FORMAT(parser->name), major, minor);
}

static bool parse_header(Parser *parser, bool allows_preview) {
    if (!parser_has(parser, 8)) {
        return false;
    }
    uint32_t magic = parser_u32(parser);
    parser->file->minor_version = parser_u16(parser);
    parser->file->major_version = parser_u16(parser);
    if (magic != CLASS_FILE_MAGIC) {
        return parser_fail(parser, "Incompatible magic value %u", magic);
    }
    return check_version(parser, allows_preview);
}

static bool names_array(const Parser *parser, uint32_t class_index) {
    return parser->is_checking && constant_class_name(parser->file->pool, class_index).bytes[0] == '[';
}

static bool parse_this_class(Parser *parser, bool has_given_name) {
    ClassFile *file = parser->file;
    if (!parser_has(parser, 8)) {
        return false;
    }
    file->access = modifiers_of_class(parser_u16(parser), file->major_version);
    file->this_index = parser_u16(parser);
    if (!parser_check_class_modifiers(parser, file->access)) {
        return false;
    }
    if (parser->module_tag != 0) {
        return parser_fail(parser, "Unknown constant tag %u", parser->module_tag);
    }
    if (!parser_entry_is(parser, file->this_index, CONSTANT_CLASS)) {
        return parser_fail(parser, "Invalid this class index %u in constant pool", file->this_index);
    }
    if (names_array(parser, file->this_index)) {
        return parser_fail(parser, "Bad class name");
    }
    if (!has_given_name) {
        parser->name = constant_class_name(file->pool, file->this_index);
    }
    return true;
}

static bool names_object(const Parser *parser, uint32_t class_index) {
    return utf8_is(constant_class_name(parser->file->pool, class_index), "java/lang/Object");
}

static bool parse_superclass(Parser *parser) {
    ClassFile *file = parser->file;
    file->super_index = parser_u16(parser);
    if (file->super_index == 0 && names_object(parser, file->this_index)) {
        return true;
    }
    if (!parser_entry_is(parser, file->super_index, CONSTANT_CLASS)) {
        return parser_fail(parser, "Invalid superclass index %u", file->super_index);
    }
    return !names_array(parser, file->super_index) || parser_fail(parser, "Bad superclass name");
}

static bool parse_interfaces(Parser *parser) {
    ClassFile *file = parser->file;
    file->interface_count = parser_u16(parser);
    file->interfaces = parser_position(parser);
    if (!parser->is_checking) {
        return parser_skip(parser, (size_t)2 * file->interface_count);
    }
    PairSet names = pair_set_new(parser->arena, file->interface_count);
    for (uint32_t i = 0; i < file->interface_count; i++) {
        uint32_t index = parser_u16(parser);
        if (!parser_entry_is(parser, index, CONSTANT_CLASS)) {
            return parser_fail(parser, "Interface name has bad constant pool index %u", index);
        }
        if (names_array(parser, index)) {
            return parser_fail(parser, "Bad interface name");
        }
        Utf8 name = constant_class_name(file->pool, index);
        if (!pair_set_add(&names, name, UTF8_LITERAL(""))) {
            return parser_fail(parser, "Duplicate interface name \"%.*s\"", UTF8_FORMAT(name));
        }
    }
    return true;
}

static bool check_field(Parser *parser, const MemberInfo *field) {
    if (!modifiers_suit_field(field->access, parser->file)) {
        return parser_fail_as(parser, CLASS_FILE_FORMAT_ERROR, "Illegal field modifiers in class %.*s: 0x%X",
                              UTF8_FORMAT(parser->name), field->access);
    }
    if (!parser_entry_is(parser, field->name_index, CONSTANT_UTF8)) {
        return parser_fail(parser, "Invalid constant pool index %u for field name", field->name_index);
    }
    if (!parser_check_name(parser, SYNTAX_FIELD_NAME, field->name_index)) {
        return false;
    }
    if (!parser_entry_is(parser, field->descriptor_index, CONSTANT_UTF8)) {
        return parser_fail(parser, "Invalid constant pool index %u for field signature", field->descriptor_index);
    }
    return parser_check_descriptor(parser, SYNTAX_FIELD_DESCRIPTOR, field->descriptor_index,
                                   parser_text(parser, field->name_index));
}

static bool parse_field(Parser *parser, MemberInfo *field) {
    field->access &= FIELD_MODIFIERS;
    return (!parser->is_checking || check_field(parser, field)) && parse_attributes(parser, OF_FIELD, field);
}

static bool check_method_indices(Parser *parser, const MemberInfo *method) {
    if (!parser_entry_is(parser, method->name_index, CONSTANT_UTF8)) {
        return parser_fail(parser, "Illegal constant pool index %u for method name", method->name_index);
    }
    return parser_check_name(parser, SYNTAX_METHOD_NAME, method->name_index) &&
           (parser_entry_is(parser, method->descriptor_index, CONSTANT_UTF8) ||
            parser_fail(parser, "Illegal constant pool index %u for method signature", method->descriptor_index));
}

static bool check_method_modifiers(Parser *parser, const MemberInfo *method, Utf8 name) {
    bool is_constructor = utf8_is(name, "<init>");
    if (!modifiers_suit_method(method->access, parser->file, is_constructor)) {
        return parser_fail_as(parser, CLASS_FILE_FORMAT_ERROR, "Method %.*s in class %.*s has illegal modifiers: 0x%X",
                              UTF8_FORMAT(name), UTF8_FORMAT(parser->name), method->access);
    }
    if (is_constructor && (parser->file->access & ACCESS_INTERFACE) != 0) {
        return parser_fail_as(parser, CLASS_FILE_FORMAT_ERROR,
                              "Interface cannot have a method named <init>, class file %.*s",
                              UTF8_FORMAT(parser->name));
    }
    return true;
}

static bool check_method_descriptor(Parser *parser, const MemberInfo *method, Utf8 name) {
    if (!parser_check_descriptor(parser, SYNTAX_METHOD_DESCRIPTOR, method->descriptor_index, name)) {
        return false;
    }
    Utf8 descriptor = parser_text(parser, method->descriptor_index);
    unsigned receiver_slots = (method->access & ACCESS_STATIC) == 0;
    return descriptor.length < MAX_ARGUMENT_SLOTS / 2 ||
           descriptor_parameter_slots(descriptor.bytes) + receiver_slots <= MAX_ARGUMENT_SLOTS ||
           parser_fail(parser, "Too many arguments in method signature");
}

// Its other flags are ignored.
static bool settle_initializer_access(Parser *parser, MemberInfo *method) {
    unsigned version = parser->file->major_version;
    if (version >= VERSION_JAVA_7 && (method->access & ACCESS_STATIC) == 0) {
        return parser_fail(parser, "Method <clinit> is not static");
    }
    method->access = ACCESS_STATIC;
    return true;
}

static bool parse_method(Parser *parser, MemberInfo *method) {
    if (parser->is_checking && !check_method_indices(parser, method)) {
        return false;
    }
    Utf8 name = parser_text(parser, method->name_index);
    if (utf8_is(name, "<clinit>")) {
        settle_initializer_access(parser, method);
    } else if (parser->is_checking) {
        check_method_modifiers(parser, method, name);
    }
    method->access &= METHOD_MODIFIERS;
    if ((parser->is_checking && !check_method_descriptor(parser, method, name)) ||
        !parse_attributes(parser, OF_METHOD, method)) {
        return false;
    }
    return method->code != 0 || (method->access & (ACCESS_NATIVE | ACCESS_ABSTRACT)) != 0 ||
           parser_fail(parser, "Absent Code attribute in method that is not native or abstract");
}

static bool check_members_differ(Parser *parser, const MemberInfo *members, uint32_t count, const char *kind) {
    PairSet seen = pair_set_new(parser->arena, count);
    for (uint32_t i = 0; i < count; i++) {
        Utf8 name = parser_text(parser, members[i].name_index);
        Utf8 descriptor = parser_text(parser, members[i].descriptor_index);
        if (!pair_set_add(&seen, name, descriptor)) {
            return parser_fail(parser, "Duplicate %s name \"%.*s\" with signature \"%.*s\"", kind, UTF8_FORMAT(name),
                               UTF8_FORMAT(descriptor));
        }
    }
    return true;
}

static bool parse_members(Parser *parser, AttributeOwner kind, MemberInfo **members, uint16_t *count) {
    *count = parser_u16(parser);
    *members = arena_allocate(parser->arena, sizeof(MemberInfo) * *count);
    for (MemberInfo *member = *members; member < *members + *count; member++) {
        if (!parser_has(parser, 8)) {
            return false;
        }
        *member = (MemberInfo){.access = read_u16(parser->at),
                               .name_index = read_u16(parser->at + 2),
                               .descriptor_index = read_u16(parser->at + 4)};
        parser->at += 6;
        if (!(kind == OF_FIELD ? parse_field(parser, member) : parse_method(parser, member))) {
            return false;
        }
    }
    return !parser->is_checking ||
           check_members_differ(parser, *members, *count, kind == OF_FIELD ? "field" : "method");
}

static bool parse_class_attributes(Parser *parser) {
    ClassFile *file = parser->file;
    MemberInfo class = {.access = file->access};
    if (!parse_attributes(parser, OF_CLASS, &class)) {
        return false;
    }
    file->access = class.access;
    file->annotations = class.annotations;
    file->attributes = class.attributes;
    if (parser->bootstrap_methods_needed > 0 && file->bootstrap_methods == 0) {
        return parser_fail(parser, "Missing BootstrapMethods attribute");
    }
    return parser->at == parser->end ||
           parser_fail_as(parser, CLASS_FILE_FORMAT_ERROR, "Extra bytes at the end of class file %.*s",
                          UTF8_FORMAT(parser->name));
}

static bool check_supertypes(Parser *parser) {
    const ClassFile *file = parser->file;
    if (file->super_index == 0) {
        return file->interface_count == 0 || parser_fail(parser, "java.lang.Object cannot implement an interface");
    }
    return (file->access & ACCESS_INTERFACE) == 0 || names_object(parser, file->super_index) ||
           parser_fail(parser, "Interfaces must have java.lang.Object as superclass");
}

bool class_file_parse(Arena *arena, const uint8_t *bytes, size_t length, const ClassFileOptions *options,
                      ClassFile *file, ClassFileError *error) {
    *file = (ClassFile){.pool.bytes = bytes, .length = (uint32_t)length};
    *error = (ClassFileError){0};
    const char *name = options->name != NULL ? options->name : "<Unknown>";
    Parser parser = {
        .at = bytes,
        .end = bytes + length,
        .arena = arena,
        .file = file,
        .error = error,
        .name = {name, (uint32_t)strlen(name)},
        .is_checking = !options->trusted,
        .is_privileged = options->privileged,
    };
    return parse_header(&parser, options->allow_preview) && parse_constant_pool(&parser) &&
           parse_this_class(&parser, options->name != NULL) && parse_superclass(&parser) && parse_interfaces(&parser) &&
           parse_members(&parser, OF_FIELD, &file->fields, &file->field_count) &&
           parse_members(&parser, OF_METHOD, &file->methods, &file->method_count) && parse_class_attributes(&parser) &&
           check_supertypes(&parser);
}
