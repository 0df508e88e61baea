#include "runtime/member_lookup.h"

#include "base/hash_map.h"
#include "base/vector.h"
#include "object/well_known.h"

static Field *declared_visible_field(const Class *class, const Symbol *name, const Symbol *descriptor) {
    Field *field = class_declared_field(class, name, descriptor);
    return field != NULL && field_is_injected(field) ? NULL : field;
}

static bool inherits_interface_field(const Class *class, const Symbol *name, const Symbol *descriptor) {
    for (SecondarySuper *row = class_next_secondary(class, NULL); row != NULL; row = class_next_secondary(class, row)) {
        if (class_declared_field(class_at(row->type), name, descriptor) != NULL) {
            return true;
        }
    }
    return false;
}

// The first direct superinterface under which the field is to be found. Searching each in depth instead
// would take exponential time on a lattice of interfaces.
static const Class *interface_leading_to(const Class *class, const Symbol *name, const Symbol *descriptor) {
    for (uint32_t i = 0; i < class->interface_count; i++) {
        if (inherits_interface_field(class_interface(class, i), name, descriptor)) {
            return class_interface(class, i);
        }
    }
    return NULL;
}

Field *class_lookup_field(const Class *class, const Symbol *name, const Symbol *descriptor) {
    while (class != NULL) {
        Field *field = declared_visible_field(class, name, descriptor);
        if (field != NULL) {
            return field;
        }
        const Class *interface = interface_leading_to(class, name, descriptor);
        class = interface != NULL ? interface : class_super(class);
    }
    return NULL;
}

Method *class_lookup_in_superclasses(const Class *class, const Symbol *name, const Symbol *descriptor) {
    for (; class != NULL; class = class_super(class)) {
        Method *method = class_declared_method(class, name, descriptor);
        if (method != NULL) {
            return method;
        }
    }
    return NULL;
}

static bool is_in_set(const HashMap *types, MetaOffset type) {
    return hash_map_get(types, type) != NULL;
}

// The interfaces that the holder of some candidate extends.
static HashMap find_less_specific(Method *const *candidates, uint32_t count) {
    HashMap types = {0};
    for (uint32_t i = 0; count > 1 && i < count; i++) {
        const Class *holder = method_holder(candidates[i]);
        if (is_in_set(&types, meta_offset(holder))) {
            continue;
        }
        for (SecondarySuper *row = class_next_secondary(holder, NULL); row != NULL;
             row = class_next_secondary(holder, row)) {
            if (class_at(row->type) != holder) {
                hash_map_put(&types, row->type, row);
            }
        }
    }
    return types;
}

SpecificMethods class_most_specific_methods(const Class *class, const Symbol *name, const Symbol *descriptor) {
    SCOPED_ARENA(arena);
    VECTOR(Method *) candidates = {0};
    for (SecondarySuper *row = class_next_secondary(class, NULL); row != NULL; row = class_next_secondary(class, row)) {
        const Class *type = class_at(row->type);
        Method *method = class_is_interface(type) ? class_declared_method(type, name, descriptor) : NULL;
        if (method != NULL && method_can_override(method)) {
            VECTOR_PUSH(&arena, &candidates, method);
        }
    }
    HashMap less_specific = find_less_specific(candidates.items, candidates.count);
    SpecificMethods found = {0};
    for (uint32_t i = 0; i < candidates.count; i++) {
        Method *method = candidates.items[i];
        if (is_in_set(&less_specific, method->holder)) {
            continue;
        }
        found.any = method;
        if (!method_is_abstract(method)) {
            *(found.concrete == NULL ? &found.concrete : &found.rival) = method;
        }
    }
    hash_map_release(&less_specific);
    // Superinterfaces load in the order in which they are named, so this is the order of the source.
    if (found.rival != NULL && found.rival < found.concrete) {
        return (SpecificMethods){found.any, found.rival, found.concrete};
    }
    return found;
}

Method *class_lookup_in_superinterfaces(const Class *class, const Symbol *name, const Symbol *descriptor) {
    SpecificMethods found = class_most_specific_methods(class, name, descriptor);
    return found.concrete != NULL ? found.concrete : found.any;
}

static Method *lookup_in_interface_or_object(const Class *interface, const Symbol *name, const Symbol *descriptor) {
    Method *method = class_declared_method(interface, name, descriptor);
    if (method != NULL) {
        return method;
    }
    method = class_declared_method(well_known.object, name, descriptor);
    return method != NULL && (method->access & (ACCESS_PUBLIC | ACCESS_STATIC)) == ACCESS_PUBLIC ? method : NULL;
}

Method *class_lookup_method(const Class *class, const Symbol *name, const Symbol *descriptor) {
    Method *method = class_is_interface(class) ? lookup_in_interface_or_object(class, name, descriptor)
                                               : class_lookup_in_superclasses(class, name, descriptor);
    return method != NULL ? method : class_lookup_in_superinterfaces(class, name, descriptor);
}
