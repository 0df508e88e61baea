#include "runtime/linking.h"

#include "runtime/agent_events.h"
#include "runtime/constraints.h"
#include "runtime/engine.h"
#include "runtime/exceptions.h"
#include "runtime/hierarchy.h"
#include "runtime/member_lookup.h"
#include "runtime/metadata_room.h"
#include "runtime/names.h"
#include "runtime/selection.h"
#include "runtime/stack_room.h"
#include "runtime/verification.h"

static bool link_supertypes(Thread *self, const Class *class) {
    if (class->super != 0 && !class_link(self, class_super(class))) {
        return false;
    }
    for (uint32_t i = 0; i < class->interface_count; i++) {
        if (!class_link(self, class_interface(class, i))) {
            return false;
        }
    }
    return true;
}

static const Symbol *disputed_type(const Method *selected, const Method *inherited) {
    return constraints_add(class_loader(method_holder(selected)), class_loader(method_holder(inherited)),
                           symbol_at(selected->descriptor));
}

static bool check_overriding_loaders(Thread *self, const Class *class) {
    const Class *super = class_super(class);
    for (uint32_t i = 0; i < super->virtual_count; i++) {
        const Method *selected = method_at(class->virtual_methods[i]);
        const Method *inherited = method_at(super->virtual_methods[i]);
        const Symbol *type = selected == inherited ? NULL : disputed_type(selected, inherited);
        if (type == NULL) {
            continue;
        }
        SCOPED_ARENA(arena);
        const Class *other = method_holder(inherited);
        exception_raise(self, EXCEPTION_LINKAGE,
                        "loader constraint violation for class %s: when selecting overriding method '%s' the class "
                        "loader %s of the selected method's type %s, and the class loader %s for its super type %s "
                        "have different Class objects for the type %s used in the signature (%s; %s)",
                        external_class_name(&arena, class), external_method_name(&arena, selected),
                        external_loader_name(&arena, class_loader(class)), external_class_name(&arena, class),
                        external_loader_name(&arena, class_loader(other)), external_class_name(&arena, other),
                        external_name(&arena, type->text), class_whereabouts(&arena, class, true),
                        class_whereabouts(&arena, other, true));
        return false;
    }
    return true;
}

static bool check_implementing_loaders(Thread *self, const Class *class, const Class *interface) {
    for (uint32_t i = 0; i < interface->virtual_count; i++) {
        const Method *declared = method_at(interface->virtual_methods[i]);
        const Method *selected = method_select(declared, class);
        const Symbol *type = method_is_abstract(selected) ? NULL : disputed_type(selected, declared);
        if (type == NULL) {
            continue;
        }
        SCOPED_ARENA(arena);
        const Class *holder = method_holder(selected);
        exception_raise(self, EXCEPTION_LINKAGE,
                        "loader constraint violation in interface itable initialization for class %s: when selecting "
                        "method '%s' the class loader %s for super interface %s, and the class loader %s of the "
                        "selected method's %s, %s have different Class objects for the type %s used in the signature "
                        "(%s; %s)",
                        external_class_name(&arena, class), external_method_name(&arena, declared),
                        external_loader_name(&arena, class_loader(interface)), external_class_name(&arena, interface),
                        external_loader_name(&arena, class_loader(holder)), external_class_kind(holder),
                        external_class_name(&arena, holder), external_name(&arena, type->text),
                        class_whereabouts(&arena, interface, true), class_whereabouts(&arena, holder, true));
        return false;
    }
    return true;
}

static bool check_loaders(Thread *self, const Class *class) {
    if (class_loader(class) == &boot_loader || class_is_interface(class)) {
        return true;
    }
    for (SecondarySuper *row = class_next_secondary(class, NULL); row != NULL; row = class_next_secondary(class, row)) {
        if (row->methods != 0 && !check_implementing_loaders(self, class, class_at(row->type))) {
            return false;
        }
    }
    return check_overriding_loaders(self, class);
}

// The boot loader's classes can be linked even then, since they are needed to report the lack of room.
static bool has_room_for_tables(Thread *self, const Class *class) {
    size_t size = class_loader(class) == &boot_loader ? 0 : selection_most_table_bytes(class);
    return size == 0 || metadata_make_room(self, size);
}

// Threads may link a class side by side; the first to come here does what must be done once.
static void prepare(Class *class) {
    mutex_lock(&classes_lock);
    if (!class_state(class)->is_prepared) {
        selection_build_interface_tables(class);
        for (uint32_t i = 0; i < class->method_count; i++) {
            Method *method = class_method(class, i);
            atomic_store_explicit(&method_state(method)->entry, engine.first_entry(method), memory_order_relaxed);
        }
        class_state(class)->is_prepared = true;
    }
    mutex_unlock(&classes_lock);
}

bool class_link(Thread *self, Class *class) {
    if (class_status(class) != CLASS_LOADED) {
        return true;
    }
    if (!stack_has_reserve(self) || !link_supertypes(self, class) ||
        ((class->flags & CLASS_TRUSTED) == 0 && !verification_check(self, class)) ||
        !has_room_for_tables(self, class)) {
        return false;
    }
    prepare(class);
    if (!check_loaders(self, class)) {
        return false;
    }
    hierarchy_settle(self);
    // Release, paired with class_status. It fails if another thread has got further.
    uint8_t loaded = CLASS_LOADED;
    bool is_first = atomic_compare_exchange_strong_explicit(&class_state(class)->status, &loaded, CLASS_LINKED,
                                                            memory_order_release, memory_order_relaxed);
    if (is_first && agent_events != NULL) {
        agent_events->class_linked(self, class);
    }
    return true;
}
