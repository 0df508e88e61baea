#include "object/field.h"

#include "object/member_index.h"

bool field_is_trusted_final(const Field *field) {
    return (field->access & ACCESS_FINAL) != 0 &&
           (field_is_static(field) || (field_holder(field)->flags & (CLASS_HIDDEN | CLASS_RECORD)) != 0);
}

Attribute field_attribute(const Field *field, const char *name) {
    if (field_is_injected(field)) {
        return (Attribute){0};
    }
    return attribute_find(class_pool(field_holder(field)), meta_address(field->attributes), name);
}

Field *class_declared_field(const Class *class, const Symbol *name, const Symbol *descriptor) {
    MemberSearch search = member_search(class->field_index, class->field_count, name, descriptor);
    for (uint32_t index = 0; member_search_next(&search, &index);) {
        Field *field = class_field(class, index);
        if (field->name == meta_offset(name) && field->descriptor == meta_offset(descriptor)) {
            return field;
        }
    }
    return NULL;
}
