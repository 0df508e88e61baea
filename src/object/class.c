#include "object/class.h"

#include "object/well_known.h"

SecondarySuper *class_next_secondary(const Class *class, const SecondarySuper *previous) {
    SecondarySuper *rows = meta_address(class->secondary_supers);
    size_t index = previous == NULL ? 0 : (size_t)(previous - rows) + 1;
    // Rows that overflowed follow the hashed ones without a gap.
    while (rows[index].type == 0 && index <= class->secondary_mask) {
        index++;
    }
    return rows[index].type == 0 ? NULL : &rows[index];
}

Class *class_innermost_element(const Class *class) {
    while (class_is_array(class)) {
        class = class_component(class);
    }
    return (Class *)class;
}

Attribute class_attribute(const Class *class, const char *name) {
    if (class->attributes == 0) {
        return (Attribute){0};
    }
    return attribute_find(class_pool(class), meta_address(class->attributes), name);
}

const Symbol *class_symbol(const Class *class, uint32_t utf8_index) {
    _Atomic MetaOffset *cached = (_Atomic MetaOffset *)meta_address(class_state(class)->resolved) + utf8_index;
    // Acquire, paired with the release below. Threads that race store the same symbol.
    const Symbol *symbol = meta_address_or_null(atomic_load_explicit(cached, memory_order_acquire));
    if (symbol == NULL) {
        Utf8 text = constant_utf8(class_pool(class), utf8_index);
        symbol = symbol_give(class_state(class)->arena, symbol_intern(text.bytes, text.length));
        atomic_store_explicit(cached, meta_offset(symbol), memory_order_release);
    }
    return symbol;
}

const Symbol *class_referenced_name(const Class *class, uint32_t class_index) {
    return class_symbol(class, constant_first(class_pool(class), class_index));
}

bool class_list_names(const Class *owner, Attribute list, const Class *class) {
    size_t count = list.body == NULL ? 0 : read_u16(list.body);
    for (size_t i = 0; i < count; i++) {
        if (class_referenced_name(owner, read_u16(list.body + 2 + 2 * i)) == symbol_at(class->name)) {
            return true;
        }
    }
    return false;
}

size_t object_size(Ref object) {
    const Class *class = object_class(object);
    if (class_is_array(class)) {
        return array_size(array_length(object), class->element_shift);
    }
    if (class->kind == CLASS_MIRROR) {
        return OBJECT_FIELD(uint32_t, object, well_known_offsets.mirror_size);
    }
    return class->instance_size;
}
