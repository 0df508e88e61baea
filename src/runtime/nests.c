#include "runtime/nests.h"

#include "runtime/access.h"
#include "runtime/class_links.h"
#include "runtime/exceptions.h"
#include "runtime/names.h"
#include "runtime/resolution.h"
#include "runtime/strings.h"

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

    Attribute attribute = class_attribute(class, "NestHost");
    if (attribute.body == NULL || (class->flags & CLASS_HIDDEN) != 0) {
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
    _Atomic MetaOffset *known = &class_state(class)->nest_host;
    // Acquire, paired with the release below.
    Class *host = meta_address_or_null(atomic_load_explicit(known, memory_order_acquire));
    if (host != NULL || (host = find_nest_host(self, class)) == NULL) {
        return host;
    }
    // A loader may fail one thread and serve another. The first answer holds.
    MetaOffset first = 0;
    bool is_first = atomic_compare_exchange_strong_explicit(known, &first, meta_offset(host), memory_order_acq_rel,
                                                            memory_order_acquire);
    return is_first ? host : class_at(first);
}
