// Checks the format of a Code attribute. The instructions and stack maps are the verifier's business.
#include "classfile/code.h"
#include "classfile/pair_set.h"
#include "classfile/parser.h"

enum { HANDLER_SIZE = 8, LINE_SIZE = 4, VARIABLE_SIZE = 10 };

static bool check_handlers(Parser *parser, const Code *code) {
    for (uint32_t row = 0; row < code->handler_count; row++) {
        Handler handler = code_handler(code, row);
        if (handler.start >= handler.end || handler.end > code->length) {
            return parser_fail(parser, "Illegal exception table range");
        }
        if (handler.target >= code->length) {
            return parser_fail(parser, "Illegal exception table handler");
        }
        if (handler.class_index != 0 && !parser_entry_is(parser, handler.class_index, CONSTANT_CLASS)) {
            return parser_fail(parser, "Catch type in exception table has bad constant type");
        }
    }
    return true;
}

static bool parse_line_numbers(Parser *parser, const Code *code, uint32_t length) {
    uint32_t size = parser_u16(parser) * LINE_SIZE;
    if (length != 2 + size) {
        return parser_fail(parser, "LineNumberTable attribute has wrong length");
    }
    if (!parser_skip(parser, size)) {
        return false;
    }
    for (const uint8_t *row = parser->at - size; row < parser->at; row += LINE_SIZE) {
        if (read_u16(row) >= code->length) {
            return parser_fail(parser, "Invalid pc in LineNumberTable");
        }
    }
    return true;
}

static bool check_variable(Parser *parser, const Code *code, const uint8_t *row, AttributeKind kind) {
    const char *table = attribute_rules[kind].name;
    uint32_t start = read_u16(row);
    uint32_t name = read_u16(row + 4);
    uint32_t type = read_u16(row + 6);
    uint32_t slot = read_u16(row + 8);
    if (start >= code->length) {
        return parser_fail(parser, "Invalid start_pc %u in %s", start, table);
    }
    if (start + read_u16(row + 2) > code->length) {
        return parser_fail(parser, "Invalid length %u in %s", read_u16(row + 2), table);
    }
    if (!parser_entry_is(parser, name, CONSTANT_UTF8)) {
        return parser_fail(parser, "Name index %u in %s has bad constant type", name, table);
    }
    if (!parser_entry_is(parser, type, CONSTANT_UTF8)) {
        return parser_fail(parser, "Signature index %u in %s has bad constant type", type, table);
    }
    if (!parser_check_name(parser, SYNTAX_FIELD_NAME, name)) {
        return false;
    }
    uint32_t size = 1;
    if (kind == ATTRIBUTE_LOCAL_VARIABLES) {
        if (!parser_check_descriptor(parser, SYNTAX_FIELD_DESCRIPTOR, type, parser_text(parser, name))) {
            return false;
        }
        size = type_slot_count(type_from_letter(parser_text(parser, type).bytes[0]));
    }
    return slot + size <= code->max_locals || parser_fail(parser, "Invalid index %u in %s", slot, table);
}

// Adds the table's rows to `*row_count`.
static bool parse_variables(Parser *parser, const Code *code, AttributeKind kind, uint32_t length,
                            uint32_t *row_count) {
    uint32_t count = parser_u16(parser);
    uint32_t size = count * VARIABLE_SIZE;
    if (length != 2 + size) {
        return parser_fail(parser, "%s has wrong length", attribute_rules[kind].name);
    }
    if (!parser_skip(parser, size)) {
        return false;
    }
    *row_count += count;
    for (const uint8_t *row = parser->at - size; row < parser->at; row += VARIABLE_SIZE) {
        if (!check_variable(parser, code, row, kind)) {
            return false;
        }
    }
    return true;
}

// A variable is identified by its range, name and slot. `declared` is null for a LocalVariableTable.
static bool add_variable(Parser *parser, const uint8_t *row, PairSet *seen, const PairSet *declared) {
    Utf8 range_and_name = {(const char *)row, 6};
    Utf8 slot = {(const char *)row + 8, 2};
    Utf8 name = parser_text(parser, read_u16(row + 4));
    if (declared != NULL && !pair_set_has(declared, range_and_name, slot)) {
        return parser_fail_as(parser, CLASS_FILE_FORMAT_ERROR,
                              "LVTT entry for '%.*s' in class file %.*s does not match any LVT entry",
                              UTF8_FORMAT(name), UTF8_FORMAT(parser->name));
    }
    return pair_set_add(seen, range_and_name, slot) ||
           parser_fail(parser, "Duplicated LocalVariable%sTable attribute entry for '%.*s'",
                       declared != NULL ? "Type" : "", UTF8_FORMAT(name));
}

static bool add_variables(Parser *parser, const Code *code, const char *tables, PairSet *seen,
                          const PairSet *declared) {
    AttributeCursor cursor = attribute_cursor(code->attributes);
    for (Attribute table; (table = attribute_next(code->pool, &cursor, tables)).body != NULL;) {
        for (const uint8_t *row = table.body + 2; row < table.body + table.length; row += VARIABLE_SIZE) {
            if (!add_variable(parser, row, seen, declared)) {
                return false;
            }
        }
    }
    return true;
}

typedef struct DebugTables {
    bool has_variables;
    uint32_t variable_count;
    uint32_t typed_variable_count;
} DebugTables;

static bool check_variables_agree(Parser *parser, const Code *code, const DebugTables *tables) {
    if (!tables->has_variables || parser->file->major_version < VERSION_JAVA_5 ||
        (tables->variable_count < 2 && tables->typed_variable_count == 0)) {
        return true;
    }
    SCOPED_ARENA(arena);
    PairSet variables = pair_set_new(&arena, tables->variable_count);
    PairSet typed_variables = pair_set_new(&arena, tables->typed_variable_count);
    return add_variables(parser, code, "LocalVariableTable", &variables, NULL) &&
           (tables->typed_variable_count == 0 ||
            add_variables(parser, code, "LocalVariableTypeTable", &typed_variables, &variables));
}

static bool parse_code_attributes(Parser *parser, const Code *code) {
    DebugTables tables = {0};
    bool has_stack_map = false;
    for (uint32_t count = parser_u16(parser); count > 0 && parser_is_ok(parser); count--) {
        uint32_t length = 0;
        AttributeKind kind = parse_attribute_header(parser, OF_CODE, &length);
        if (kind == ATTRIBUTE_LINE_NUMBERS) {
            parse_line_numbers(parser, code, length);
        } else if (kind == ATTRIBUTE_LOCAL_VARIABLES) {
            tables.has_variables = true;
            parse_variables(parser, code, kind, length, &tables.variable_count);
        } else if (kind == ATTRIBUTE_LOCAL_VARIABLE_TYPES) {
            parse_variables(parser, code, kind, length, &tables.typed_variable_count);
        } else if (kind == ATTRIBUTE_STACK_MAP && has_stack_map) {
            parser_fail(parser, "Multiple StackMapTable attributes");
        } else {
            has_stack_map |= kind == ATTRIBUTE_STACK_MAP;
            parser_skip(parser, length);
        }
    }
    return parser_is_ok(parser) && check_variables_agree(parser, code, &tables);
}

bool parse_code(Parser *parser, const MemberInfo *method) {
    const uint8_t *body = parser->at;
    if (!parser_skip(parser, CODE_HEADER_SIZE)) {
        return false;
    }
    uint32_t argument_slots = descriptor_parameter_slots(parser_text(parser, method->descriptor_index).bytes) +
                              ((method->access & ACCESS_STATIC) == 0);
    if (argument_slots > read_u16(body + 2)) {
        return parser_fail(parser, "Arguments can't fit into locals");
    }
    uint32_t length = read_u32(body + 4);
    if (length == 0 || length > UINT16_MAX) {
        return parser_fail(parser, "Invalid method Code length %u", length);
    }
    parser_skip(parser, length);
    parser_skip(parser, (size_t)parser_u16(parser) * HANDLER_SIZE);
    if (!parser_is_ok(parser)) {
        return false;
    }
    Code code = code_view(parser->file->pool, body);
    return check_handlers(parser, &code) && parse_code_attributes(parser, &code);
}
