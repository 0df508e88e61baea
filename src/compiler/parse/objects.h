// Fields, arrays and allocation.
#ifndef CORTADO_COMPILER_PARSE_OBJECTS_H
#define CORTADO_COMPILER_PARSE_OBJECTS_H

#include "compiler/parse/emit.h"

// Goes on once the class is initialised, or is being initialised by this thread.
void emit_initialization_check(Parser *parser, Class *class);

// `base` is the mirror for a static field.
Location field_location(NodeId base, const Field *field);
// The index is known to be within bounds.
Location element_location(const Parser *parser, NodeId array, NodeId index, Storage storage);

// Of a member of the ClassState of `class`, a META.
NodeId emit_class_state_load(Parser *parser, NodeId class, size_t offset, Storage storage);
NodeId emit_new_instance(Parser *parser, Class *class);
// `class` is the array's, and need not be a constant.
NodeId emit_new_array(Parser *parser, NodeId class, Storage element, NodeId length);
// How the elements of an array of this type are accessed.
Storage element_storage(JavaType type);

void parse_field_access(Parser *parser, const Instruction *instruction);
void parse_array_load(Parser *parser, Bytecode opcode);
void parse_array_store(Parser *parser, Bytecode opcode);
void parse_new(Parser *parser, uint32_t index);
// newarray, anewarray and multianewarray.
void parse_new_array(Parser *parser, const Instruction *instruction);

#endif
