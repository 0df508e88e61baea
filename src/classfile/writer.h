// Writes the small class files that the VM makes for itself. They are never verified, so they have no
// stack maps. Names and descriptors are modified UTF-8.
#ifndef CORTADO_CLASSFILE_WRITER_H
#define CORTADO_CLASSFILE_WRITER_H

#include "base/text.h"
#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"

typedef struct ClassWriter {
    Text constants;
    Text interfaces;
    Text fields;
    Text methods;
    uint32_t constant_count;
    uint16_t field_count;
    uint16_t method_count;
    uint16_t code_name;
    size_t code_start; // Of the open method, in `methods`.
    bool is_too_large;
} ClassWriter;

// Declares a writer that is released on every way out of the block.
#define SCOPED_WRITER(name) ClassWriter name __attribute__((cleanup(writer_release))) = {0}
// Comes first. From then on a null class name stands for this class.
void writer_start(ClassWriter *writer, const char *name);
void writer_release(ClassWriter *writer);

void writer_add_interface(ClassWriter *writer, const char *name);
void writer_add_field(ClassWriter *writer, uint16_t access, const char *name, const char *descriptor);
// Instructions go to the open method.
void writer_open_method(ClassWriter *writer, uint16_t access, const char *name, const char *descriptor);
void writer_close_method(ClassWriter *writer, unsigned max_stack, unsigned max_locals);
// Appends the file of a subclass of Object. False if it would pass a limit of the format.
MUST_CHECK bool writer_finish(ClassWriter *writer, uint16_t access, Text *file);
// A hash of all but the class's name. Never 0.
uint64_t writer_hash(const ClassWriter *writer, uint64_t seed);

void write_opcode(ClassWriter *writer, Bytecode opcode);
void write_int(ClassWriter *writer, int16_t value);
void write_string(ClassWriter *writer, const char *text);
void write_load(ClassWriter *writer, JavaType type, unsigned local);
void write_store(ClassWriter *writer, JavaType type, unsigned local);
void write_return(ClassWriter *writer, JavaType type);
// new, checkcast, instanceof, anewarray or ldc_w.
void write_class_instruction(ClassWriter *writer, Bytecode opcode, const char *class_name);
// A field instruction, or a call of a class's method.
void write_member(ClassWriter *writer, Bytecode opcode, const char *class_name, const char *name,
                  const char *descriptor);
void write_interface_call(ClassWriter *writer, Bytecode opcode, const char *class_name, const char *name,
                          const char *descriptor);
// A forward branch, and the place where it lands.
size_t write_branch(ClassWriter *writer, Bytecode opcode);
void write_branch_target(ClassWriter *writer, size_t branch);

#endif
