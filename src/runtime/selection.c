#include "runtime/selection.h"

#include "runtime/access.h"
#include "runtime/engine.h"
#include "runtime/member_lookup.h"

#include <string.h>

static Method *declared_overrider(const Class *class, const Method *method) {
    Method *declared = class_declared_method(class, symbol_at(method->name), symbol_at(method->descriptor));
    return declared != NULL && method_can_override(declared) ? declared : NULL;
}

// Overriding is transitive, so it is enough to see any method that an ancestor has in this entry.
static bool can_override_entry(const Class *class, uint32_t index) {
    for (const Class *super = class_super(class); super != NULL && index < super->virtual_count;
         super = class_super(super)) {
        if (method_is_visible_to(method_at(super->virtual_methods[index]), class)) {
            return true;
        }
    }
    return false;
}

static bool is_package_private(const Method *method) {
    return (method->access & (ACCESS_PUBLIC | ACCESS_PROTECTED)) == 0;
}

// Whether everything that overrides this entry from now on also overrides `method`.
static bool can_share_entry(const Method *method, const Method *overridden) {
    return !is_package_private(method) ||
           (is_package_private(overridden) && class_same_package(method_holder(method), method_holder(overridden)));
}

static void override_inherited_entries(Class *class, const Class *super) {
    class->virtual_count = super->virtual_count;
    memcpy(class->virtual_methods, super->virtual_methods, super->virtual_count * sizeof(MetaOffset));
    for (uint32_t index = 0; index < super->virtual_count; index++) {
        const Method *inherited = method_at(super->virtual_methods[index]);
        Method *method = declared_overrider(class, inherited);
        if (method != NULL && can_override_entry(class, index)) {
            class->virtual_methods[index] = meta_offset(method);
            if (can_share_entry(method, inherited)) {
                method->table_index = (int32_t)index;
            }
        }
    }
}

void selection_build_virtual_table(Class *class) {
    bool is_interface = class_is_interface(class);
    if (class->super != 0 && !is_interface) {
        override_inherited_entries(class, class_super(class));
    }
    for (uint32_t i = 0; i < class->method_count; i++) {
        Method *method = class_method(class, i);
        if (!method_can_override(method) || ((method->access | class->access) & ACCESS_FINAL) != 0) {
            method->table_index = METHOD_NO_TABLE_INDEX;
        } else if (method->table_index == METHOD_NO_TABLE_INDEX) {
            method->table_index = (int32_t) class->virtual_count;
            class->virtual_methods[class->virtual_count++] = meta_offset(method);
        }
    }
}

// An abstract method that raises the error of a failed selection when it is called.
static Method *failing_stand_in(const Class *class, const Method *model, uint8_t failure) {
    Method *method = meta_allocate(class_state(class)->arena, META_RECORD, sizeof(Method));
    method_describe(method, class, symbol_at(model->name), symbol_at(model->descriptor),
                    ACCESS_PUBLIC | ACCESS_ABSTRACT | ACCESS_SYNTHETIC);
    method->flags = failure;
    atomic_store_explicit(&method_state(method)->entry, engine.first_entry(method), memory_order_relaxed);
    return method;
}

static Method *select_in_classes(const Class *class, const Method *resolved) {
    for (; class != NULL; class = class_super(class)) {
        Method *method = declared_overrider(class, resolved);
        if (method != NULL) {
            return method;
        }
    }
    return NULL;
}

// Whether invokevirtual, through a superclass, can resolve to the interface's method. It shares the interface's table,
// and unlike invokeinterface it may select a method that is not public.
static bool is_resolved_through_superclass(const Class *class, const Method *resolved) {
    for (const Method *declared; (declared = class_lookup_in_superclasses(class, symbol_at(resolved->name),
                                                                          symbol_at(resolved->descriptor))) != NULL;) {
        class = class_super(method_holder(declared));
    }
    return class != NULL && class_is_subtype(class, method_holder(resolved));
}

static Method *select_for_interface(const Class *class, Method *resolved) {
    Method *method = select_in_classes(class, resolved);
    if (method != NULL) {
        bool is_callable = (method->access & ACCESS_PUBLIC) != 0 || is_resolved_through_superclass(class, resolved);
        return is_callable ? method : failing_stand_in(class, resolved, METHOD_SELECTED_NOT_PUBLIC);
    }
    SpecificMethods found =
        class_most_specific_methods(class, symbol_at(resolved->name), symbol_at(resolved->descriptor));
    if (found.rival != NULL) {
        return failing_stand_in(class, resolved, METHOD_CONFLICTING_DEFAULTS);
    }
    if (found.concrete != NULL) {
        return found.concrete;
    }
    return method_is_abstract(resolved) ? resolved : found.any;
}

// Whether the superclass's choice stands: the class does not redeclare the method, and no interface of
// its own can bring a more specific default.
static bool inherits_selection(const Class *class, const Method *resolved, const Method *inherited) {
    bool is_from_class = !class_is_interface(method_holder(inherited)) && inherited->flags == 0;
    return (is_from_class || class->interface_count == 0) && declared_overrider(class, resolved) == NULL;
}

static MetaOffset build_interface_table(Arena *arena, const Class *class, const Class *interface) {
    const SecondarySuper *super_row = class_find_secondary(class_super(class), interface);
    const MetaOffset *inherited = super_row == NULL ? NULL : meta_address(super_row->methods);
    MetaOffset *table = ARENA_NEW(arena, MetaOffset, interface->virtual_count);
    for (uint32_t i = 0; i < interface->virtual_count; i++) {
        Method *resolved = method_at(interface->virtual_methods[i]);
        bool inherits = inherited != NULL && inherits_selection(class, resolved, method_at(inherited[i]));
        table[i] = inherits ? inherited[i] : meta_offset(select_for_interface(class, resolved));
    }
    size_t size = interface->virtual_count * sizeof(MetaOffset);
    if (inherited != NULL && memcmp(table, inherited, size) == 0) {
        return super_row->methods;
    }
    return meta_offset(memcpy(meta_allocate(class_state(class)->arena, META_FIXED, size), table, size));
}

void selection_build_interface_tables(Class *class) {
    if (class_is_interface(class) || meta_is_mapped(class)) {
        return;
    }
    SCOPED_ARENA(arena);
    for (SecondarySuper *row = class_next_secondary(class, NULL); row != NULL; row = class_next_secondary(class, row)) {
        const Class *type = class_at(row->type);
        if (class_is_interface(type) && type->virtual_count != 0) {
            row->methods = build_interface_table(&arena, class, type);
        }
    }
}

size_t selection_most_table_bytes(const Class *class) {
    size_t entries = 0;
    for (SecondarySuper *row = class_next_secondary(class, NULL); row != NULL; row = class_next_secondary(class, row)) {
        entries += class_is_interface(class_at(row->type)) ? class_at(row->type)->virtual_count : 0;
    }
    return class_is_interface(class) ? 0 : entries * (sizeof(MetaOffset) + sizeof(Method));
}
