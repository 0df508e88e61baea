#include "classfile/class_builder.h"

#include "base/text.h"

#include <string.h>

enum { ENTRY_NAME = 7, ENTRY_DESCRIPTOR, ENTRY_CODE, ENTRY_STACK_MAP, ENTRY_COUNT };
enum { MAX_STACK = 4, MAX_LOCALS = 6 };

static void put_number(Text *file, size_t value, unsigned size) {
    while (size-- > 0) {
        text_append_bytes(file, &(char){(char)(value >> (8 * size))}, 1);
    }
}

static void put_bytes(Text *file, Bytes bytes) {
    for (size_t i = 0; i < bytes.length; i++) {
        put_number(file, bytes.bytes[i], 1);
    }
}

static void put_text(Text *file, const char *text) {
    put_number(file, CONSTANT_UTF8, 1);
    put_number(file, strlen(text), 2);
    text_append(file, text);
}

static void put_pool(Text *file, const char *descriptor) {
    const char *classes[] = {"T", "java/lang/Object", "java/lang/String"};
    put_number(file, ENTRY_COUNT, 2);
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        put_text(file, classes[i]);
        put_number(file, CONSTANT_CLASS, 1);
        put_number(file, (2 * i) + 1, 2);
    }
    put_text(file, "m");
    put_text(file, descriptor);
    put_text(file, "Code");
    put_text(file, "StackMapTable");
}

static void put_code(Text *file, const ClassRecipe *recipe) {
    put_number(file, ENTRY_CODE, 2);
    put_number(file, 18 + recipe->bytecode.length + recipe->handlers.length + recipe->stack_map.length, 4);
    put_bytes(file, BYTES(0, MAX_STACK, 0, MAX_LOCALS));
    put_number(file, recipe->bytecode.length, 4);
    put_bytes(file, recipe->bytecode);
    put_number(file, recipe->handlers.length / 8, 2);
    put_bytes(file, recipe->handlers);
    put_bytes(file, BYTES(0, 1, 0, ENTRY_STACK_MAP));
    put_number(file, recipe->stack_map.length, 4);
    put_bytes(file, recipe->stack_map);
}

Bytes class_build(Arena *arena, const ClassRecipe *recipe) {
    SCOPED_TEXT(file);
    put_bytes(&file, BYTES(0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, VERSION_NEWEST));
    put_pool(&file, recipe->descriptor);
    put_bytes(&file, BYTES(0, ACCESS_PUBLIC, 0, ENTRY_THIS, 0, ENTRY_OBJECT));
    put_bytes(&file, BYTES(0, 0, 0, 0, 0, 1)); // No interfaces, no fields, one method.
    put_bytes(&file, BYTES(0, ACCESS_STATIC, 0, ENTRY_NAME, 0, ENTRY_DESCRIPTOR, 0, 1));
    put_code(&file, recipe);
    put_number(&file, 0, 2);
    return (Bytes){(const uint8_t *)arena_copy_string(arena, file.bytes, file.length), file.length};
}

Code class_build_code(Arena *arena, const ClassRecipe *recipe) {
    Bytes bytes = class_build(arena, recipe);
    ClassFile file;
    ClassFileError error;
    VERIFY(class_file_parse(arena, bytes.bytes, bytes.length, &(ClassFileOptions){0}, &file, &error), "%s",
           error.message);
    return code_view(file.pool, bytes.bytes + file.methods[0].code);
}
