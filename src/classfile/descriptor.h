// Java's types and the descriptors that spell them. Descriptors here are well formed.
#ifndef CORTADO_CLASSFILE_DESCRIPTOR_H
#define CORTADO_CLASSFILE_DESCRIPTOR_H

#include "base/common.h"

// The primitives have the numbers of newarray's operand.
typedef enum JavaType {
    TYPE_BOOLEAN = 4,
    TYPE_CHAR,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_BYTE,
    TYPE_SHORT,
    TYPE_INT,
    TYPE_LONG,
    TYPE_REFERENCE,
    TYPE_VOID,
    TYPE_COUNT,
} JavaType;

enum { ARRAY_MAX_DIMENSIONS = 255 };

extern const uint8_t types_by_letter[128];

// The type of a descriptor that starts with this character.
static inline JavaType type_from_letter(char letter) {
    return types_by_letter[letter & 0x7f];
}

// 'L' for a reference.
char type_letter(JavaType type);
// "int", "void" and so on.
const char *type_name(JavaType type);
// The logarithm of its size in a field or array.
unsigned type_size_shift(JavaType type);

static inline unsigned type_slot_count(JavaType type) {
    return type == TYPE_VOID ? 0 : 1 + (type == TYPE_LONG || type == TYPE_DOUBLE);
}

// The character after the field descriptor that starts at `type`. To visit a method's parameters:
//     for (const char *type = descriptor + 1; *type != ')'; type = descriptor_skip(type))
const char *descriptor_skip(const char *type);
// Where a method descriptor's return type starts.
const char *descriptor_return_type(const char *descriptor);
// Neither counts a receiver.
unsigned descriptor_parameter_count(const char *descriptor);
unsigned descriptor_parameter_slots(const char *descriptor);

#endif
