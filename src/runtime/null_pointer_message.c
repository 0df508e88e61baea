#include "runtime/null_pointer_message.h"

#include "classfile/origins.h"
#include "runtime/names.h"

#include <string.h>

// How many fields and elements deep an expression is spelt out.
enum { MAX_DETAIL = 5 };

typedef struct Writer {
    Text *text;
    Arena *arena;
    const Method *method;
    Code code;
    const Origins *origins;
} Writer;

static const char *entry_text(const Writer *writer, uint32_t utf8_index) {
    Utf8 text = constant_utf8(writer->code.pool, utf8_index);
    return arena_copy_string(writer->arena, text.bytes, text.length);
}

static const char *member_name(const Writer *writer, uint32_t index) {
    return entry_text(writer, constant_member_name(writer->code.pool, index));
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

// The package is left out before "Object" and "String".
static const char *abbreviate(const char *name) {
    bool is_familiar = starts_with(name, "java.lang.Object") || starts_with(name, "java.lang.String");
    return is_familiar ? name + strlen("java.lang.") : name;
}

static void write_member(const Writer *writer, uint32_t index) {
    const Class *holder = method_holder(writer->method);
    const char *class =
        external_name(writer->arena, class_referenced_name(holder, constant_first(writer->code.pool, index))->text);
    // Here only those two names themselves are shortened, and they are equally long.
    text_format(writer->text, "%s.%s", strlen(class) == strlen("java.lang.Object") ? abbreviate(class) : class,
                member_name(writer, index));
}

static void write_method(const Writer *writer, uint32_t index) {
    const char *parameters = entry_text(writer, constant_member_descriptor(writer->code.pool, index)) + 1;
    write_member(writer, index);
    text_append(writer->text, "(");
    for (const char *type = parameters; *type != ')'; type = descriptor_skip(type)) {
        text_format(writer->text, "%s%s", type == parameters ? "" : ", ",
                    abbreviate(external_type(writer->arena, type)));
    }
    text_append(writer->text, ")");
}

// Counted from 1, without the receiver. 0 if no parameter is in that slot.
static uint32_t parameter_number(const Method *method, uint32_t local) {
    uint32_t end = method_is_static(method) ? 0 : 1;
    uint32_t number = 1;
    for (const char *type = method_descriptor(method) + 1; *type != ')'; type = descriptor_skip(type), number++) {
        end += type_slot_count(type_from_letter(*type));
        if (local < end) {
            return number;
        }
    }
    return 0;
}

static void write_local(const Writer *writer, uint32_t local, uint32_t load_bci, uint32_t use_bci) {
    Utf8 name = code_local_name(&writer->code, local, load_bci);
    bool is_unwritten = origins_is_unwritten(writer->origins, use_bci, local);
    if (name.bytes != NULL) {
        text_append_bytes(writer->text, name.bytes, name.length);
    } else if (is_unwritten && local == 0 && !method_is_static(writer->method)) {
        text_append(writer->text, "this");
    } else if (is_unwritten && parameter_number(writer->method, local) != 0) {
        text_format(writer->text, "<parameter%u>", parameter_number(writer->method, local));
    } else {
        text_format(writer->text, "<local%u>", local);
    }
}

static bool is_call(Bytecode opcode) {
    return opcode >= BC_INVOKEVIRTUAL && opcode <= BC_INVOKEINTERFACE;
}

static bool write_operand(const Writer *writer, uint32_t bci, uint32_t depth, unsigned detail, unsigned nesting);

static void write_element(const Writer *writer, uint32_t bci, unsigned detail, unsigned nesting) {
    if (!write_operand(writer, bci, 1, detail - 1, nesting)) {
        text_append(writer->text, "<array>");
    }
    text_append(writer->text, "[");
    if (!write_operand(writer, bci, 0, detail, nesting + 1)) {
        text_append(writer->text, "...");
    }
    text_append(writer->text, "]");
}

// Spells the expression that gave an operand of the instruction at `bci`. False, with nothing written, if it cannot.
static bool write_operand(const Writer *writer, uint32_t bci, uint32_t depth, unsigned detail, unsigned nesting) {
    enum { MAX_INDEX_NESTING = 100 };
    int32_t origin = origins_of_operand(writer->origins, bci, depth);
    if (detail == 0 || nesting > MAX_INDEX_NESTING || origin == ORIGIN_UNKNOWN) {
        return false;
    }
    Instruction source = bytecode_decode(writer->code.bytecode, (uint32_t)origin);
    switch (source.opcode) {
    case BC_ILOAD:
    case BC_ALOAD:
        write_local(writer, source.index, (uint32_t)origin, bci);
        return true;
    case BC_ACONST_NULL:
        text_append(writer->text, "null");
        return true;
    case BC_SIPUSH:
        text_format(writer->text, "%d", source.operand);
        return true;
    case BC_IALOAD:
    case BC_AALOAD:
        write_element(writer, (uint32_t)origin, detail, nesting);
        return true;
    case BC_GETSTATIC:
        write_member(writer, source.index);
        return true;
    case BC_GETFIELD:
        text_append(writer->text, write_operand(writer, (uint32_t)origin, 0, detail - 1, nesting) ? "." : "");
        text_append(writer->text, member_name(writer, source.index));
        return true;
    case BC_INVOKEVIRTUAL ... BC_INVOKEINTERFACE:
        write_method(writer, source.index);
        return true;
    default:
        return false;
    }
}

static void write_cause(const Writer *writer, uint32_t bci, uint32_t depth) {
    int32_t origin = origins_of_operand(writer->origins, bci, depth);
    if (origin == ORIGIN_UNKNOWN) {
        return;
    }
    text_append(writer->text,
                is_call(writer->code.bytecode[origin]) ? " because the return value of \"" : " because \"");
    if (write_operand(writer, bci, depth, MAX_DETAIL, 0)) {
        text_append(writer->text, "\" is null");
    }
}

// False for an instruction that uses no object.
static bool write_action(const Writer *writer, const Instruction *instruction) {
    static const char elements[][13] = {"int", "long", "float", "double", "object", "byte/boolean", "char", "short"};
    Text *text = writer->text;
    switch (instruction->opcode) {
    case BC_IALOAD ... BC_SALOAD:
        text_format(text, "Cannot load from %s array", elements[instruction->opcode - BC_IALOAD]);
        return true;
    case BC_IASTORE ... BC_SASTORE:
        text_format(text, "Cannot store to %s array", elements[instruction->opcode - BC_IASTORE]);
        return true;
    case BC_ARRAYLENGTH:
        text_append(text, "Cannot read the array length");
        return true;
    case BC_ATHROW:
        text_append(text, "Cannot throw exception");
        return true;
    case BC_MONITORENTER:
    case BC_MONITOREXIT:
        text_format(text, "Cannot %s synchronized block", instruction->opcode == BC_MONITORENTER ? "enter" : "exit");
        return true;
    case BC_GETFIELD:
    case BC_PUTFIELD:
        text_format(text, "Cannot %s field \"%s\"", instruction->opcode == BC_GETFIELD ? "read" : "assign",
                    member_name(writer, instruction->index));
        return true;
    case BC_INVOKEVIRTUAL:
    case BC_INVOKESPECIAL:
    case BC_INVOKEINTERFACE:
        if (strcmp(member_name(writer, instruction->index), "<init>") == 0) {
            return false; // The program made the exception itself.
        }
        text_append(text, "Cannot invoke \"");
        write_method(writer, instruction->index);
        text_append(text, "\"");
        return true;
    default:
        return false;
    }
}

bool null_pointer_message(Text *message, const Method *method, uint32_t bci) {
    if (method->bytecode == 0) {
        return false;
    }
    SCOPED_ARENA(arena);
    Writer writer = {.text = message, .arena = &arena, .method = method, .code = method_code(method)};
    Instruction instruction = bytecode_decode(writer.code.bytecode, bci);
    if (!write_action(&writer, &instruction)) {
        return false;
    }
    // The object is always the deepest operand.
    writer.origins = origins_trace(&arena, &writer.code, bci);
    write_cause(&writer, bci, code_stack_effect(&writer.code, &instruction).pops - 1U);
    return true;
}
