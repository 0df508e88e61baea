#include "classfile/writer.h"

#include "base/hash_map.h"
#include "classfile/code.h"

#include <string.h>

enum { THIS_INDEX = 2, CLASS_VERSION = 61, ATTRIBUTE_LENGTH_SIZE = 4 };

static void put_u8(Text *text, unsigned value) {
    text_append_bytes(text, &(char){(char)value}, 1);
}

static void put_u16(Text *text, unsigned value) {
    text_append_bytes(text, (char[]){(char)(value >> 8), (char)value}, 2);
}

static void set_u16(Text *text, size_t position, size_t value) {
    text->bytes[position] = (char)(value >> 8);
    text->bytes[position + 1] = (char)value;
}

static void put_section(Text *file, size_t count, const Text *section) {
    put_u16(file, (unsigned)count);
    text_append_bytes(file, text_string(section), section->length);
}

// Entries are not shared: these classes are too small for that to pay.
static uint16_t add_entry(ClassWriter *writer, ConstantTag tag, unsigned first) {
    put_u8(&writer->constants, tag);
    put_u16(&writer->constants, first);
    writer->is_too_large |= ++writer->constant_count >= UINT16_MAX;
    return (uint16_t)writer->constant_count;
}

static uint16_t add_pair(ClassWriter *writer, ConstantTag tag, unsigned first, unsigned second) {
    uint16_t index = add_entry(writer, tag, first);
    put_u16(&writer->constants, second);
    return index;
}

static uint16_t add_utf8(ClassWriter *writer, const char *text) {
    size_t length = strlen(text);
    writer->is_too_large |= length > UINT16_MAX;
    uint16_t index = add_entry(writer, CONSTANT_UTF8, (unsigned)length);
    text_append_bytes(&writer->constants, text, length);
    return index;
}

static uint16_t add_class(ClassWriter *writer, const char *name) {
    return name == NULL ? THIS_INDEX : add_entry(writer, CONSTANT_CLASS, add_utf8(writer, name));
}

void writer_start(ClassWriter *writer, const char *name) {
    add_class(writer, name);
    writer->code_name = add_utf8(writer, "Code");
}

void writer_release(ClassWriter *writer) {
    text_release(&writer->constants);
    text_release(&writer->interfaces);
    text_release(&writer->fields);
    text_release(&writer->methods);
}

void writer_add_interface(ClassWriter *writer, const char *name) {
    put_u16(&writer->interfaces, add_class(writer, name));
}

static void put_member(ClassWriter *writer, Text *section, uint16_t access, const char *name, const char *descriptor) {
    put_u16(section, access);
    put_u16(section, add_utf8(writer, name));
    put_u16(section, add_utf8(writer, descriptor));
}

void writer_add_field(ClassWriter *writer, uint16_t access, const char *name, const char *descriptor) {
    put_member(writer, &writer->fields, access, name, descriptor);
    put_u16(&writer->fields, 0);
    writer->field_count++;
}

void writer_open_method(ClassWriter *writer, uint16_t access, const char *name, const char *descriptor) {
    static const char unknown_sizes[ATTRIBUTE_LENGTH_SIZE + CODE_HEADER_SIZE] = {0};
    put_member(writer, &writer->methods, access, name, descriptor);
    put_u16(&writer->methods, 1);
    put_u16(&writer->methods, writer->code_name);
    text_append_bytes(&writer->methods, unknown_sizes, sizeof unknown_sizes);
    writer->code_start = writer->methods.length;
    writer->method_count++;
}

void writer_close_method(ClassWriter *writer, unsigned max_stack, unsigned max_locals) {
    Text *methods = &writer->methods;
    size_t body = writer->code_start - CODE_HEADER_SIZE;
    size_t code_length = methods->length - writer->code_start;
    put_u16(methods, 0); // No handlers,
    put_u16(methods, 0); // and no attributes.
    // A branch must be able to span the code, and locals have one-byte indices.
    writer->is_too_large |= code_length > INT16_MAX || max_locals > UINT8_MAX;
    set_u16(methods, body - 2, methods->length - body);
    set_u16(methods, body, max_stack);
    set_u16(methods, body + 2, max_locals);
    set_u16(methods, writer->code_start - 2, code_length);
}

bool writer_finish(ClassWriter *writer, uint16_t access, Text *file) {
    uint16_t super_index = add_class(writer, "java/lang/Object");
    text_append(file, "\xca\xfe\xba\xbe");
    put_u16(file, 0);
    put_u16(file, CLASS_VERSION);
    put_section(file, writer->constant_count + 1, &writer->constants);
    put_u16(file, access);
    put_u16(file, THIS_INDEX);
    put_u16(file, super_index);
    put_section(file, writer->interfaces.length / 2, &writer->interfaces);
    put_section(file, writer->field_count, &writer->fields);
    put_section(file, writer->method_count, &writer->methods);
    put_u16(file, 0);
    return !writer->is_too_large;
}

uint64_t writer_hash(const ClassWriter *writer, uint64_t seed) {
    const Text *constants = &writer->constants;
    size_t name_end = 3 + (size_t)read_u16((const uint8_t *)constants->bytes + 1);
    seed = hash_bytes_64(constants->bytes + name_end, constants->length - name_end, seed);
    return hash_bytes_64(writer->methods.bytes, writer->methods.length, seed) | 1;
}

void write_opcode(ClassWriter *writer, Bytecode opcode) {
    put_u8(&writer->methods, opcode);
}

static void write_with_operand(ClassWriter *writer, Bytecode opcode, unsigned operand) {
    write_opcode(writer, opcode);
    put_u16(&writer->methods, operand);
}

void write_int(ClassWriter *writer, int16_t value) {
    write_with_operand(writer, BC_SIPUSH, (uint16_t)value);
}

void write_string(ClassWriter *writer, const char *text) {
    write_with_operand(writer, BC_LDC_W, add_entry(writer, CONSTANT_STRING, add_utf8(writer, text)));
}

// Typed instructions come in the order int, long, float, double, reference, and for returns, void.
static Bytecode typed(Bytecode for_int, JavaType type) {
    static const uint8_t steps[TYPE_COUNT] = {
        [TYPE_LONG] = 1, [TYPE_FLOAT] = 2, [TYPE_DOUBLE] = 3, [TYPE_REFERENCE] = 4, [TYPE_VOID] = 5};
    return for_int + steps[type];
}

void write_load(ClassWriter *writer, JavaType type, unsigned local) {
    write_opcode(writer, typed(BC_ILOAD, type));
    put_u8(&writer->methods, local);
}

void write_store(ClassWriter *writer, JavaType type, unsigned local) {
    write_opcode(writer, typed(BC_ISTORE, type));
    put_u8(&writer->methods, local);
}

void write_return(ClassWriter *writer, JavaType type) {
    write_opcode(writer, typed(BC_IRETURN, type));
}

void write_class_instruction(ClassWriter *writer, Bytecode opcode, const char *class_name) {
    write_with_operand(writer, opcode, add_class(writer, class_name));
}

static uint16_t add_member(ClassWriter *writer, ConstantTag tag, const char *class_name, const char *name,
                           const char *descriptor) {
    uint16_t class_index = add_class(writer, class_name);
    uint16_t name_index = add_utf8(writer, name);
    uint16_t name_and_type = add_pair(writer, CONSTANT_NAME_AND_TYPE, name_index, add_utf8(writer, descriptor));
    return add_pair(writer, tag, class_index, name_and_type);
}

void write_member(ClassWriter *writer, Bytecode opcode, const char *class_name, const char *name,
                  const char *descriptor) {
    ConstantTag tag = descriptor[0] == '(' ? CONSTANT_METHOD : CONSTANT_FIELD;
    write_with_operand(writer, opcode, add_member(writer, tag, class_name, name, descriptor));
}

void write_interface_call(ClassWriter *writer, Bytecode opcode, const char *class_name, const char *name,
                          const char *descriptor) {
    write_with_operand(writer, opcode, add_member(writer, CONSTANT_INTERFACE_METHOD, class_name, name, descriptor));
    if (opcode == BC_INVOKEINTERFACE) {
        put_u8(&writer->methods, descriptor_parameter_slots(descriptor) + 1);
        put_u8(&writer->methods, 0);
    }
}

size_t write_branch(ClassWriter *writer, Bytecode opcode) {
    size_t branch = writer->methods.length;
    write_with_operand(writer, opcode, 0);
    return branch;
}

void write_branch_target(ClassWriter *writer, size_t branch) {
    set_u16(&writer->methods, branch + 1, writer->methods.length - branch);
}
