#include "runtime/class_packing.h"

#include "base/text.h"
#include "object/method.h"

#include <string.h>

// What has been copied so far, and where. Position 0 stays unused, and means that something was not copied.
typedef struct Packing {
    Text bytes;
    uint32_t *entries;
    uint32_t *bodies;
    uint32_t *method_attributes;
} Packing;

static uint32_t append(Packing *packing, const void *bytes, size_t length) {
    uint32_t position = (uint32_t)packing->bytes.length;
    text_append_bytes(&packing->bytes, bytes, length);
    return position;
}

static void copy_entry(Packing *packing, ConstantPool pool, uint32_t index) {
    packing->entries[index] = append(packing, constant_body(pool, index) - 1, constant_size(pool, index));
}

static void pack_entry(Packing *packing, const Class *class, uint32_t index, uint32_t word) {
    ConstantPool pool = class_pool(class);
    switch (constant_tag(pool, index)) {
    case CONSTANT_NONE:
    case CONSTANT_UTF8:
        return;
    case CONSTANT_CLASS:
        class_referenced_name(class, index);
        append(packing, &word, sizeof word);
        break;
    case CONSTANT_FIELD ... CONSTANT_INTERFACE_METHOD:
        append(packing, &word, sizeof word);
        break;
    case CONSTANT_NAME_AND_TYPE:
        class_symbol(class, constant_first(pool, index));
        class_symbol(class, constant_second(pool, index));
        break;
    case CONSTANT_METHOD_TYPE:
        class_symbol(class, constant_first(pool, index));
        break;
    case CONSTANT_STRING:
        copy_entry(packing, pool, constant_first(pool, index));
        break;
    default:
        break;
    }
    copy_entry(packing, pool, index);
}

static uint32_t pack_code(Packing *packing, const Method *method) {
    Code code = method_code(method);
    const uint8_t *body = code.bytecode - CODE_HEADER_SIZE;
    return append(packing, body, (size_t)(code.attributes - body));
}

// Leaves out a method's Code.
static uint32_t pack_attributes(Packing *packing, const Class *class, MetaOffset attributes) {
    const uint8_t *next = meta_address(attributes);
    uint32_t position = append(packing, next, sizeof(uint16_t));
    uint32_t left = read_u16(next);
    uint32_t count = 0;
    for (next += sizeof(uint16_t); left > 0; left--) {
        size_t size = 6 + read_u32(next + 2);
        if (strcmp(class_symbol(class, read_u16(next))->text, "Code") != 0 || attributes == class->attributes) {
            append(packing, next, size);
            count++;
        }
        next += size;
    }
    memcpy(packing->bytes.bytes + position, (uint8_t[]){(uint8_t)(count >> 8), (uint8_t)count}, sizeof(uint16_t));
    return position;
}

static void move_entries(const Packing *packing, const Class *class, MetaOffset copy) {
    ConstantPool pool = class_pool(class);
    int32_t *offsets = meta_address(class->constant_offsets);
    for (uint32_t index = 1; index < pool.count; index++) {
        if (packing->entries[index] != 0) {
            offsets[index] = (int32_t)(copy + packing->entries[index] - class->file);
        } else if (constant_tag(pool, index) == CONSTANT_UTF8) {
            Utf8 text = constant_utf8(pool, index);
            const Symbol *symbol = symbol_find(text.bytes, text.length);
            offsets[index] = symbol == NULL ? offsets[index] : (int32_t)(meta_offset(symbol->entry) - class->file);
        }
    }
}

static void move_methods(const Packing *packing, const Class *class, MetaOffset copy) {
    for (uint32_t i = 0; i < class->method_count; i++) {
        Method *method = class_method(class, i);
        method->attributes = copy + packing->method_attributes[i];
        if (method->bytecode != 0) {
            method->code_attributes = meta_offset(method_code(method).attributes);
            method->bytecode = copy + packing->bodies[i] + CODE_HEADER_SIZE;
        }
    }
}

static void move_attributes(Class *class, MetaOffset copy) {
    MetaOffset *rows = meta_address_or_null(class->bootstrap_methods);
    for (uint32_t left = rows == NULL ? 0 : read_u16(class_attribute(class, "BootstrapMethods").body); left > 0;
         left--) {
        rows[left - 1] += copy - class->attributes;
    }
    class->attributes = copy;
}

void class_pack(Class *class, const uint32_t *words) {
    SCOPED_ARENA(arena);
    Packing packing = {.entries = ARENA_NEW(&arena, uint32_t, class->constant_count),
                       .bodies = ARENA_NEW(&arena, uint32_t, class->method_count),
                       .method_attributes = ARENA_NEW(&arena, uint32_t, class->method_count)};
    append(&packing, "", 1);
    for (uint32_t index = 1; index < class->constant_count; index++) {
        pack_entry(&packing, class, index, words[index]);
    }
    for (uint32_t i = 0; i < class->method_count; i++) {
        const Method *method = class_method(class, i);
        packing.bodies[i] = method->bytecode == 0 ? 0 : pack_code(&packing, method);
        packing.method_attributes[i] = pack_attributes(&packing, class, method->attributes);
    }
    uint32_t attributes = pack_attributes(&packing, class, class->attributes);
    void *block = meta_allocate(class_state(class)->arena, META_FIXED, packing.bytes.length);
    MetaOffset copy = meta_offset(memcpy(block, packing.bytes.bytes, packing.bytes.length));
    text_release(&packing.bytes);
    move_entries(&packing, class, copy);
    move_methods(&packing, class, copy);
    move_attributes(class, copy + attributes);
    class->is_packed = true;
}
