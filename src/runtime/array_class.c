#include "runtime/array_class.h"

#include "base/vector.h"
#include "object/well_known.h"
#include "runtime/class_keys.h"
#include "runtime/exceptions.h"
#include "runtime/hierarchy.h"
#include "runtime/loader.h"
#include "runtime/metadata_room.h"
#include "runtime/mirror.h"
#include "runtime/stack_room.h"
#include "runtime/subtype_tables.h"

#include <string.h>

// A class that lives with `host`, and is ready for use from the start.
static Class *allocate_class(const Class *host, const char *name, uint32_t virtual_count) {
    const ClassState *host_state = class_state(host);
    Class *class = meta_allocate(host_state->arena, META_RECORD, sizeof(Class) + virtual_count * sizeof(MetaOffset));
    bool is_hidden = (class_innermost_element(host)->flags & CLASS_HIDDEN) != 0;
    const Symbol *symbol =
        is_hidden ? symbol_create_private(host_state->arena, name) : symbol_give(host_state->arena, symbol_from(name));
    class->name = meta_offset(symbol);
    class->hash = symbol->hash;
    class->access = (host->access & ACCESS_PUBLIC) | ACCESS_ABSTRACT | ACCESS_FINAL;
    class->virtual_count = virtual_count;
    ClassState *state = class_state(class);
    state->loader = host_state->loader;
    state->package = host_state->package;
    state->arena = host_state->arena;
    atomic_store_explicit(&state->nest_host, meta_offset(class), memory_order_relaxed);
    atomic_store_explicit(&state->status, CLASS_INITIALIZED, memory_order_relaxed);
    return class;
}

static const char *array_name(Arena *arena, const Class *component) {
    if (class_is_primitive(component)) {
        return arena_format(arena, "[%c", type_letter(component->element_type));
    }
    return arena_format(arena, class_is_array(component) ? "[%s" : "[L%s;", class_name(component));
}

// The nearest primary supertype, or null for Object and primitives.
static Class *primary_parent(const Class *class) {
    for (unsigned index = class->display_index; index-- > 0;) {
        if (class->display[index] != 0) {
            return class_at(class->display[index]);
        }
    }
    return NULL;
}

typedef struct ArraySupertypes {
    Class *parent;
    VECTOR(Class *) others;
} ArraySupertypes;

// Arrays are covariant: the supertypes of T[] are the arrays of T's.
static bool find_supertypes(Thread *self, Arena *arena, const Class *component, ArraySupertypes *supertypes) {
    Class *parent = primary_parent(component);
    if (parent == NULL) {
        supertypes->parent = well_known.object;
        VECTOR_PUSH(arena, &supertypes->others, well_known.cloneable);
        VECTOR_PUSH(arena, &supertypes->others, well_known.serializable);
        return true;
    }
    for (SecondarySuper *row = class_next_secondary(component, NULL); row != NULL;
         row = class_next_secondary(component, row)) {
        if (class_at(row->type) == component) {
            continue;
        }
        Class *array = class_array_of(self, class_at(row->type));
        if (array == NULL) {
            return false;
        }
        VECTOR_PUSH(arena, &supertypes->others, array);
    }
    supertypes->parent = class_array_of(self, parent);
    return supertypes->parent != NULL;
}

static Class *build_array_class(Arena *arena, const Class *component, const ArraySupertypes *supertypes) {
    const Class *object = well_known.object;
    Class *class = allocate_class(component, array_name(arena, component), object->virtual_count);
    memcpy(class->virtual_methods, object->virtual_methods, object->virtual_count * sizeof(MetaOffset));
    bool is_primitive = class_is_primitive(component);
    class->kind = is_primitive ? CLASS_PRIMITIVE_ARRAY : CLASS_REFERENCE_ARRAY;
    class->element_type = is_primitive ? component->element_type : TYPE_REFERENCE;
    class->element_shift = (uint8_t)type_size_shift(class->element_type);
    class->component = meta_offset(component);
    class->dimensions = component->dimensions + 1;
    class->super = meta_offset(object);
    class->flags = CLASS_CLONEABLE;
    subtype_tables_build(class, supertypes->parent, supertypes->others.items, supertypes->others.count,
                         component->display_index < CLASS_DISPLAY_SIZE);
    class->key = class_compute_key(class, component->key);
    return class;
}

static Class *existing_array_class(const Class *component) {
    // Acquire, paired with the release in create_array_class.
    return meta_address_or_null(atomic_load_explicit(&class_state(component)->array_class, memory_order_acquire));
}

// The library needs arrays of its own classes even to report the lack of room.
static bool has_room(Thread *self, const Class *component, const ArraySupertypes *supertypes) {
    enum { MOST_ROWS_PER_TYPE = 3 };
    size_t size = sizeof(Class) + (supertypes->others.count * sizeof(SecondarySuper) * MOST_ROWS_PER_TYPE);
    return (class_loader(component) == &boot_loader && !class_is_array(component)) || metadata_make_room(self, size);
}

static Class *create_array_class(Thread *self, Class *component) {
    SCOPED_ARENA(arena);
    HANDLE_SCOPE(self);
    handle_new(self, class_mirror(component));
    hierarchy_settle(self);
    ArraySupertypes supertypes = {0};
    if (!stack_has_reserve(self) || !find_supertypes(self, &arena, component, &supertypes) ||
        !has_room(self, component, &supertypes)) {
        return NULL;
    }
    Class *class = build_array_class(&arena, component, &supertypes);
    Ref mirror = mirror_create(self, class);
    if (mirror == REF_NULL) {
        return NULL;
    }
    mutex_lock(&classes_lock);
    if (existing_array_class(component) == NULL) {
        loader_adopt(self, class, mirror);
        hierarchy_add(class);
        atomic_store_explicit(&class_state(component)->array_class, meta_offset(class), memory_order_release);
    }
    mutex_unlock(&classes_lock);
    return existing_array_class(component);
}

Class *class_array_of(Thread *self, Class *component) {
    Class *class = existing_array_class(component);
    return class != NULL || self == NULL ? class : create_array_class(self, component);
}

Class *class_create_primitive(Thread *self, JavaType type) {
    Class *class = allocate_class(well_known.object, type_name(type), 0);
    class->kind = CLASS_PRIMITIVE;
    class->element_type = type;
    class->key = class_compute_key(class, type);
    subtype_tables_build(class, NULL, NULL, 0, true);
    Ref mirror = mirror_create(self, class);
    if (mirror == REF_NULL) {
        return NULL;
    }
    mutex_lock(&classes_lock);
    loader_adopt(self, class, mirror);
    mutex_unlock(&classes_lock);
    return class;
}
