#include "classfile/descriptor.h"

const uint8_t types_by_letter[128] = {
    ['Z'] = TYPE_BOOLEAN,   ['C'] = TYPE_CHAR,      ['F'] = TYPE_FLOAT, ['D'] = TYPE_DOUBLE,
    ['B'] = TYPE_BYTE,      ['S'] = TYPE_SHORT,     ['I'] = TYPE_INT,   ['J'] = TYPE_LONG,
    ['L'] = TYPE_REFERENCE, ['['] = TYPE_REFERENCE, ['V'] = TYPE_VOID,
};

static const struct {
    char letter;
    uint8_t size_shift;
    char name[10];
} types[TYPE_COUNT] = {
    [TYPE_BOOLEAN] = {'Z', 0, "boolean"}, [TYPE_CHAR] = {'C', 1, "char"}, [TYPE_FLOAT] = {'F', 2, "float"},
    [TYPE_DOUBLE] = {'D', 3, "double"},   [TYPE_BYTE] = {'B', 0, "byte"}, [TYPE_SHORT] = {'S', 1, "short"},
    [TYPE_INT] = {'I', 2, "int"},         [TYPE_LONG] = {'J', 3, "long"}, [TYPE_REFERENCE] = {'L', 2, "object"},
    [TYPE_VOID] = {'V', 0, "void"},
};

char type_letter(JavaType type) {
    return types[type].letter;
}

const char *type_name(JavaType type) {
    return types[type].name;
}

unsigned type_size_shift(JavaType type) {
    return types[type].size_shift;
}

const char *descriptor_skip(const char *type) {
    while (*type == '[') {
        type++;
    }
    // A descriptor inside a class file has no terminator, but it does have the semicolon.
    return (*type == 'L' ? __builtin_strchr(type, ';') : type) + 1;
}

const char *descriptor_return_type(const char *descriptor) {
    const char *type = descriptor + 1;
    while (*type != ')') {
        type = descriptor_skip(type);
    }
    return type + 1;
}

unsigned descriptor_parameter_count(const char *descriptor) {
    unsigned count = 0;
    for (const char *type = descriptor + 1; *type != ')'; type = descriptor_skip(type)) {
        count++;
    }
    return count;
}

unsigned descriptor_parameter_slots(const char *descriptor) {
    unsigned slots = 0;
    for (const char *type = descriptor + 1; *type != ')'; type = descriptor_skip(type)) {
        slots += 1 + (*type == 'J' || *type == 'D');
    }
    return slots;
}
