#include "runtime/access.h"

#include "runtime/class_links.h"
#include "runtime/exceptions.h"
#include "runtime/modules.h"
#include "runtime/names.h"
#include "runtime/resolution.h"
#include "runtime/strings.h"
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

static void record_nest_error(Class *class, const char *message) {
    mutex_lock(&links_lock);
    ClassLinks *links = class_links(class);
    if (links->nest_host_error == NULL) {
        links->nest_host_error = duplicate_string(message);
    }
    mutex_unlock(&links_lock);
}

const char *nest_host_complaint(Arena *arena, Class *class) {
    mutex_lock(&links_lock);
    const char *error = class_links(class)->nest_host_error;
    mutex_unlock(&links_lock);
    return error == NULL ? "" : arena_format(arena, ", %s", error);
}

static void record_unresolved_host(Thread *self, Class *class, uint16_t host_index) {
    SCOPED_ARENA(arena);
    Ref error = exception_take(self);
    Ref message = object_load_ref(error, well_known_offsets.throwable_message);
    record_nest_error(class,
                      arena_format(&arena, "Nest host resolution of %s with host %s failed: %s%s%s",
                                   external_class_name(&arena, class),
                                   external_name(&arena, class_referenced_name(class, host_index)->text),
                                   external_class_name(&arena, object_class(error)), message == REF_NULL ? "" : ": ",
                                   message == REF_NULL ? "" : string_to_utf8(&arena, message)));
}

// Null if `host` accepts the class as a member.
static const char *nest_objection(const Class *host, const Class *class) {
    if (class_is_array(host)) {
        return "host is not an instance class";
    }
    if (!class_same_package(host, class)) {
        return "types are in different packages";
    }
    bool is_listed = class_list_names(host, class_attribute(host, "NestMembers"), class);
    return is_listed ? NULL : "current type is not listed as a nest member";
}

static Class *find_nest_host(Thread *self, Class *class) {
    enum { FIRST_VERSION_WITH_NESTS = 55 };
    Attribute attribute = class_attribute(class, "NestHost");
    if (attribute.body == NULL || class->major_version < FIRST_VERSION_WITH_NESTS ||
        (class->flags & CLASS_HIDDEN) != 0) {
        return class;
    }
    Class *host = resolve_class(self, class, read_u16(attribute.body));
    const char *objection = host == NULL ? NULL : nest_objection(host, class);
    if (host != NULL && objection == NULL) {
        return host;
    }
    if (self == NULL || exception_is_kind(self, EXCEPTION_VIRTUAL_MACHINE)) {
        return NULL;
    }
    if (host == NULL) {
        record_unresolved_host(self, class, read_u16(attribute.body));
        return class;
    }
    SCOPED_ARENA(arena);
    record_nest_error(class,
                      arena_format(&arena, "Type %s (loader: %s) is not a nest member of type %s (loader: %s): %s",
                                   external_class_name(&arena, class),
                                   external_loader_name(&arena, class_loader(class)), external_class_name(&arena, host),
                                   external_loader_name(&arena, class_loader(host)), objection));
    return class;
}

Class *class_nest_host(Thread *self, Class *class) {
    // Acquire, paired with the release below. Threads that race find the same host.
    Class *host = meta_address_or_null(atomic_load_explicit(&class_state(class)->nest_host, memory_order_acquire));
    if (host == NULL && (host = find_nest_host(self, class)) != NULL) {
        atomic_store_explicit(&class_state(class)->nest_host, meta_offset(host), memory_order_release);
    }
    return host;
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
