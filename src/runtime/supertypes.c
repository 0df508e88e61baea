#include "runtime/supertypes.h"

#include "object/method.h"
#include "runtime/access.h"
#include "runtime/exceptions.h"
#include "runtime/loading.h"
#include "runtime/member_lookup.h"
#include "runtime/modules.h"
#include "runtime/names.h"

// A class whose supertypes this thread is loading. To meet it again is to have found a cycle.
typedef struct LoadInProgress LoadInProgress;
struct LoadInProgress {
    Loader *loader;
    const Symbol *name;
    LoadInProgress *outer;
};

static Class *load_supertype(Thread *self, const ClassFile *file, uint16_t index) {
    Utf8 text = constant_utf8(file->pool, constant_first(file->pool, index));
    SCOPED_SYMBOL(name, symbol_intern(text.bytes, text.length));
    Loader *loader = self->loads_in_progress->loader;
    for (const LoadInProgress *load = self->loads_in_progress; load != NULL; load = load->outer) {
        if (load->loader == loader && load->name == name && loader_find_class(loader, name) == NULL) {
            exception_raise(self, EXCEPTION_CLASS_CIRCULARITY, "%s", name->text);
            return NULL;
        }
    }
    return class_load(self, loader, name);
}

static bool load_interfaces(Thread *self, Arena *arena, const char *name, const ClassFile *file, Class **interfaces) {
    for (size_t i = 0; i < file->interface_count; i++) {
        interfaces[i] = load_supertype(self, file, read_u16(file->pool.bytes + file->interfaces + 2 * i));
        if (interfaces[i] == NULL) {
            return false;
        }
        if (!class_is_interface(interfaces[i])) {
            exception_raise(self, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE,
                            "class %s can not implement %s, because it is not an interface (%s)",
                            external_name(arena, name), external_class_name(arena, interfaces[i]),
                            class_whereabouts(arena, interfaces[i], false));
            return false;
        }
    }
    return true;
}

static bool load_superclass(Thread *self, Arena *arena, const char *name, const ClassFile *file, Class **result) {
    if (file->super_index == 0) {
        return true;
    }
    Class *super = *result = load_supertype(self, file, file->super_index);
    if (super == NULL) {
        return false;
    }
    if (class_is_interface(super)) {
        exception_raise(self, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, "class %s has interface %s as super class",
                        external_name(arena, name), external_class_name(arena, super));
        return false;
    }
    if ((super->access & ACCESS_FINAL) != 0) {
        exception_raise(self, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, "class %s cannot inherit from final class %s",
                        external_name(arena, name), external_class_name(arena, super));
        return false;
    }
    return true;
}

bool supertypes_load(Thread *self, Arena *arena, Loader *loader, const Symbol *name, const ClassFile *file,
                     Supertypes *supertypes) {
    *supertypes = (Supertypes){.interfaces = ARENA_NEW(arena, Class *, file->interface_count),
                               .interface_count = file->interface_count};
    LoadInProgress load = {loader, name, self->loads_in_progress};
    self->loads_in_progress = &load;
    // Interfaces come first, as loaders see it on HotSpot.
    bool loaded = load_interfaces(self, arena, name->text, file, supertypes->interfaces) &&
                  load_superclass(self, arena, name->text, file, &supertypes->super);
    self->loads_in_progress = load.outer;
    return loaded;
}

static bool is_permitted_subtype(const Class *class, const Class *super) {
    enum { FIRST_VERSION_WITH_SEALING = 61 };
    if (super->major_version < FIRST_VERSION_WITH_SEALING) {
        return true;
    }
    Attribute permitted = class_attribute(super, "PermittedSubclasses");
    if (permitted.body == NULL) {
        return true;
    }
    if (class_module(class) != class_module(super) ||
        ((class->access & ACCESS_PUBLIC) == 0 && !class_same_package(class, super))) {
        return false;
    }
    return class_list_names(super, permitted, class);
}

static bool check_supertype(Thread *self, const Class *class, const Class *super) {
    SCOPED_ARENA(arena);
    bool is_interface = class_is_interface(super);
    if (!is_permitted_subtype(class, super)) {
        const char *relation = !is_interface ? "inherit from" : class_is_interface(class) ? "extend" : "implement";
        exception_raise(self, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, "class %s cannot %s sealed %s %s",
                        external_class_name(&arena, class), relation, is_interface ? "interface" : "class",
                        external_class_name(&arena, super));
        return false;
    }
    if (class_is_accessible(class, super)) {
        return true;
    }
    const char *relation = is_interface ? "superinterface" : "superclass";
    const char *module_reason = module_access_refusal(&arena, class, super);
    if (module_reason != NULL) {
        exception_raise(self, EXCEPTION_ILLEGAL_ACCESS, "%s%s check failed: %s", relation,
                        is_interface ? "" : " access", module_reason);
        return false;
    }
    exception_raise(self, EXCEPTION_ILLEGAL_ACCESS, "class %s cannot access its %s%s %s (%s)",
                    external_class_name(&arena, class),
                    !is_interface && (super->access & ACCESS_ABSTRACT) != 0 ? "abstract " : "", relation,
                    external_class_name(&arena, super), classes_whereabouts(&arena, class, super, false));
    return false;
}

static const Method *overridden_final_method(const Class *class, const Method *method) {
    for (const Class *super = class_super(class); super != NULL;) {
        const Method *found =
            class_lookup_in_superclasses(super, symbol_at(method->name), symbol_at(method->descriptor));
        if (found == NULL) {
            break;
        }
        if ((found->access & (ACCESS_FINAL | ACCESS_STATIC)) == ACCESS_FINAL && method_is_visible_to(found, class)) {
            return found;
        }
        super = class_super(method_holder(found));
    }
    return NULL;
}

static bool check_overrides(Thread *self, const Class *class) {
    for (uint32_t i = 0; i < class->method_count; i++) {
        const Method *method = class_method(class, i);
        const Method *final = method_can_override(method) ? overridden_final_method(class, method) : NULL;
        if (final != NULL) {
            SCOPED_ARENA(arena);
            exception_raise(self, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, "class %s overrides final method %s.%s%s",
                            external_class_name(&arena, class), external_class_name(&arena, method_holder(final)),
                            method_name(final), method_descriptor(final));
            return false;
        }
    }
    return true;
}

bool supertypes_check(Thread *self, const Class *class) {
    if (class->super != 0 && !check_supertype(self, class, class_super(class))) {
        return false;
    }
    for (uint32_t i = 0; i < class->interface_count; i++) {
        if (!check_supertype(self, class, class_interface(class, i))) {
            return false;
        }
    }
    return check_overrides(self, class);
}
