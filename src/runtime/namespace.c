#include "runtime/namespace.h"

#include "runtime/constraints.h"
#include "runtime/exceptions.h"
#include "runtime/names.h"

Class *namespace_reserve(Loader *loader, Class *class) {
    Class *existing = loader_find_class(loader, symbol_at(class->name));
    if (existing == NULL) {
        existing = constraints_admit(loader, class);
    }
    return existing == class ? NULL : existing;
}

Class *namespace_enter(Loader *loader, Class *class) {
    Class *existing = namespace_reserve(loader, class);
    if (existing == NULL) {
        loader_add_name(loader, class);
    }
    return existing;
}

void namespace_raise_conflict(Thread *self, Loader *loader, const Class *class, const Class *existing) {
    SCOPED_ARENA(arena);
    const char *loader_name = external_loader_name(&arena, loader);
    const char *name = external_class_name(&arena, class);
    const char *whereabouts = class_whereabouts(&arena, existing, true);
    if (loader_find_class(loader, symbol_at(class->name)) == existing) {
        exception_raise(self, EXCEPTION_LINKAGE, "loader %s attempted duplicate %s definition for %s. (%s)",
                        loader_name, external_class_kind(class), name, whereabouts);
        return;
    }
    exception_raise(self, EXCEPTION_LINKAGE,
                    "loader constraint violation: loader %s wants to load %s %s. A different %s with the same name "
                    "was previously loaded by %s. (%s)",
                    loader_name, external_class_kind(class), name, external_class_kind(existing),
                    external_loader_name(&arena, class_loader(existing)), whereabouts);
}
