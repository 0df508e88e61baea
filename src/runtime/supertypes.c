#include "runtime/supertypes.h"

#include "runtime/exceptions.h"
#include "runtime/loading.h"
#include "runtime/names.h"
#include "runtime/package_access.h"

// A class whose supertypes this thread is loading. To meet it again is to have found a cycle.
typedef struct LoadInProgress LoadInProgress;
struct LoadInProgress {
    const Definition *definition;
    const Symbol *name;
    LoadInProgress *outer;
};

static Class *load_supertype(Thread *self, const ClassFile *file, uint16_t index) {
    Utf8 text = constant_class_name(file->pool, index);
    SCOPED_SYMBOL(name, symbol_intern(text.bytes, text.length));
    const Definition *definition = self->loads_in_progress->definition;
    Loader *loader = definition->loader;
    for (const LoadInProgress *load = self->loads_in_progress; load != NULL; load = load->outer) {
        if (load->definition->loader == loader && load->name == name && loader_find_class(loader, name) == NULL) {
            exception_raise(self, EXCEPTION_CLASS_CIRCULARITY, "%s", name->text);
            return NULL;
        }
    }
    Class *class = class_load(self, loader, name);
    Ref domain = definition->protection_domain.slot == NULL ? REF_NULL : handle_get(definition->protection_domain);
    return class != NULL && package_access_check_domain(self, loader, domain, class) ? class : NULL;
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

bool supertypes_load(Thread *self, Arena *arena, const Definition *definition, const Symbol *name,
                     const ClassFile *file, Supertypes *supertypes) {
    *supertypes = (Supertypes){.interfaces = ARENA_NEW(arena, Class *, file->interface_count),
                               .interface_count = file->interface_count};
    LoadInProgress load = {definition, name, self->loads_in_progress};
    self->loads_in_progress = &load;
    // Interfaces come first, as loaders see it on HotSpot.
    bool loaded = load_interfaces(self, arena, name->text, file, supertypes->interfaces) &&
                  load_superclass(self, arena, name->text, file, &supertypes->super);
    self->loads_in_progress = load.outer;
    return loaded;
}

uint16_t supertypes_depth(const Supertypes *supertypes) {
    uint16_t depth = supertypes->super == NULL ? 0 : supertypes->super->depth + 1;
    for (uint32_t i = 0; i < supertypes->interface_count; i++) {
        depth = MAX(depth, supertypes->interfaces[i]->depth + 1);
    }
    return depth;
}
