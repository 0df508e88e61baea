// Fields. A static field is in its holder's mirror.
#ifndef CORTADO_OBJECT_FIELD_H
#define CORTADO_OBJECT_FIELD_H

#include "object/class.h"

typedef struct Field {
    MetaOffset name;
    MetaOffset descriptor;
    MetaOffset holder;
    MetaOffset attributes; // Their count, inside the class file; 0 for a field that the VM injected.
    uint32_t offset;       // From the start of the instance or of the mirror.
    uint16_t access;
    uint16_t annotations; // ANNOTATION_*
    uint16_t constant_value;
    uint8_t type; // JavaType
} Field;

static inline Field *class_field(const Class *class, uint32_t index) {
    return (Field *)meta_address(class->fields) + index;
}

static inline Class *field_holder(const Field *field) {
    return class_at(field->holder);
}

static inline const char *field_name(const Field *field) {
    return symbol_at(field->name)->text;
}

static inline const char *field_descriptor(const Field *field) {
    return symbol_at(field->descriptor)->text;
}

static inline bool field_is_static(const Field *field) {
    return (field->access & ACCESS_STATIC) != 0;
}

// Such a field is hidden from reflection.
static inline bool field_is_injected(const Field *field) {
    return field->attributes == 0;
}

// Whether the library must refuse to write it, even after setAccessible.
bool field_is_trusted_final(const Field *field);
Attribute field_attribute(const Field *field, const char *name);
// Null unless the class itself declares it.
Field *class_declared_field(const Class *class, const Symbol *name, const Symbol *descriptor);

#endif
