// Finds attributes in a checked class file.
#include "classfile/class_file.h"

Attribute attribute_next(ConstantPool pool, AttributeCursor *cursor, const char *name) {
    while (cursor->remaining > 0) {
        const uint8_t *header = cursor->next;
        Attribute attribute = {header + 6, read_u32(header + 2)};
        cursor->remaining--;
        cursor->next = attribute.body + attribute.length;
        if (utf8_is(constant_utf8(pool, read_u16(header)), name)) {
            return attribute;
        }
    }
    return (Attribute){0};
}

Attribute attribute_find(ConstantPool pool, const uint8_t *attributes, const char *name) {
    AttributeCursor cursor = attribute_cursor(attributes);
    return attribute_next(pool, &cursor, name);
}
