#include "runtime/access.h"

#include "runtime/exceptions.h"
#include "runtime/modules.h"
#include "runtime/names.h"
#include "runtime/nests.h"
#include "runtime/synchronization.h"

static bool is_exempt(const Class *accessor) {
    return (accessor->flags & CLASS_MAGIC_ACCESSOR) != 0;
}

bool class_is_accessible(const Class *accessor, const Class *class) {
    class = class_innermost_element(class);
    if (class_same_package(accessor, class) || is_exempt(accessor)) {
        return true;
    }
    const Module *module = class_module(accessor);
    return (class->access & ACCESS_PUBLIC) != 0 && module_reads(module, class_module(class)) &&
           package_is_exported_to(class_state(class)->package, module);
}

static const char *describe_module(Arena *arena, const Module *module) {
    if (module->name != NULL) {
        return arena_format(arena, "module %s", module->name->text);
    }
    Thread *self = thread_current();
    HANDLE_SCOPE(self);
    return arena_format(arena, "unnamed module @0x%x",
                        (unsigned)object_identity_hash(self, handle_new(self, module_object(module))));
}

const char *module_access_refusal(Arena *arena, const Class *accessor, const Class *class) {
    if ((class->access & ACCESS_PUBLIC) == 0) {
        return NULL;
    }
    const char *from = describe_module(arena, class_module(accessor));
    const char *to = describe_module(arena, class_module(class));
    const char *package = external_name(arena, class_state(class)->package->name->text);
    const char *reason = module_reads(class_module(accessor), class_module(class))
                             ? arena_format(arena, "%s does not export %s to %s", to, package, from)
                             : arena_format(arena, "%s does not read %s", from, to);
    return arena_format(arena, "class %s (in %s) cannot access class %s (in %s) because %s",
                        external_class_name(arena, accessor), from, external_class_name(arena, class), to, reason);
}

bool class_check_access(Thread *self, const Class *accessor, const Class *class) {
    if (class_is_accessible(accessor, class)) {
        return true;
    }
    if (self == NULL) {
        return false;
    }
    SCOPED_ARENA(arena);
    class = class_innermost_element(class);
    const char *module_reason = module_access_refusal(&arena, accessor, class);
    if (module_reason != NULL) {
        exception_raise(self, EXCEPTION_ILLEGAL_ACCESS, "%s", module_reason);
    } else {
        exception_raise(self, EXCEPTION_ILLEGAL_ACCESS, "failed to access class %s from class %s (%s)",
                        external_class_name(&arena, class), external_class_name(&arena, accessor),
                        classes_whereabouts(&arena, class, accessor, false));
    }
    return false;
}

static bool has_protected_access(const Class *accessor, const Class *named, const Class *holder, uint16_t access) {
    return (access & ACCESS_PROTECTED) != 0 && class_is_subtype(accessor, holder) &&
           ((access & ACCESS_STATIC) != 0 || class_is_subtype(accessor, named) || class_is_subtype(named, accessor));
}

bool member_is_accessible(Thread *self, Class *accessor, const Class *named, Class *holder, uint16_t access) {
    if ((access & ACCESS_PUBLIC) != 0 || accessor == holder || is_exempt(accessor)) {
        return true;
    }
    if ((access & ACCESS_PRIVATE) == 0) {
        return class_same_package(accessor, holder) || has_protected_access(accessor, named, holder, access);
    }
    const Class *host = class_nest_host(self, accessor);
    return host != NULL && host == class_nest_host(self, holder);
}
