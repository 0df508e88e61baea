#include "object/method.h"

#include "object/member_index.h"

void method_describe(Method *method, const Class *holder, const Symbol *name, const Symbol *descriptor,
                     uint16_t access) {
    uint8_t slots = (uint8_t)(descriptor_parameter_slots(descriptor->text) + ((access & ACCESS_STATIC) == 0));
    *method = (Method){.name = meta_offset(name),
                       .descriptor = meta_offset(descriptor),
                       .holder = meta_offset(holder),
                       .table_index = METHOD_NO_TABLE_INDEX,
                       .access = access,
                       .max_locals = slots,
                       .argument_slots = slots,
                       .return_type = type_from_letter(*descriptor_return_type(descriptor->text))};
}

Attribute method_attribute(const Method *method, const char *name) {
    if (method->attributes == 0) {
        return (Attribute){0};
    }
    return attribute_find(class_pool(method_holder(method)), meta_address(method->attributes), name);
}

Method *class_declared_method(const Class *class, const Symbol *name, const Symbol *descriptor) {
    MemberSearch search = member_search(class->method_index, class->method_count, name, descriptor);
    for (uint32_t index = 0; member_search_next(&search, &index);) {
        Method *method = class_method(class, index);
        if (method->name == meta_offset(name) && method->descriptor == meta_offset(descriptor)) {
            return method;
        }
    }
    return NULL;
}
