// Writes small class files: a public class T with one static method m.
#ifndef CORTADO_TESTS_CLASSFILE_CLASS_BUILDER_H
#define CORTADO_TESTS_CLASSFILE_CLASS_BUILDER_H

#include "classfile/class_file.h"
#include "classfile/code.h"

typedef struct Bytes {
    const uint8_t *bytes;
    size_t length;
} Bytes;

#define BYTES(...) ((Bytes){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})

// Class entries of every pool.
enum { ENTRY_THIS = 2, ENTRY_OBJECT = 4, ENTRY_STRING = 6 };

// The method has room for 4 operands and 6 locals.
typedef struct ClassRecipe {
    const char *descriptor;
    Bytes bytecode;
    Bytes handlers;
    Bytes stack_map;
} ClassRecipe;

Bytes class_build(Arena *arena, const ClassRecipe *recipe);
// The method's code. The class must be well formed.
Code class_build_code(Arena *arena, const ClassRecipe *recipe);

#endif
