#include "runtime/member_resolution.h"

#include "base/text.h"
#include "classfile/bytecodes.h"
#include "object/intrinsics.h"
#include "object/well_known.h"
#include "runtime/access.h"
#include "runtime/constraints.h"
#include "runtime/engine.h"
#include "runtime/exceptions.h"
#include "runtime/failures.h"
#include "runtime/member_lookup.h"
#include "runtime/names.h"

#include <string.h>

// Raises an error whose message has the query's method between two texts. Returns null.
static Method *refuse(Thread *self, ExceptionKind kind, const MemberQuery *query, const char *before,
                      const char *after) {
    SCOPED_ARENA(arena);
    exception_raise(self, kind, "%s'%s'%s", before,
                    external_signature(&arena, query->named, query->name->text, query->descriptor->text), after);
    return NULL;
}

// Whether to go on and raise an error: not without a thread, nor over one that is pending.
static bool can_raise(const Thread *self) {
    return self != NULL && !exception_is_pending(self);
}

static void raise_inaccessible(Thread *self, Class *caller, Class *holder, uint16_t access, const char *member) {
    SCOPED_ARENA(arena);
    bool is_private = (access & ACCESS_PRIVATE) != 0;
    const char *caller_complaint = is_private ? nest_host_complaint(&arena, caller) : "";
    const char *holder_complaint = is_private ? nest_host_complaint(&arena, holder) : "";
    const char *complaints = arena_format(&arena, "%s%s", caller_complaint, holder_complaint);
    exception_raise(self, EXCEPTION_ILLEGAL_ACCESS, "class %s tried to access %s%s%s%s (%s)%s",
                    external_class_name(&arena, caller), (access & ACCESS_ABSTRACT) != 0 ? "abstract " : "",
                    (access & ACCESS_PROTECTED) != 0 ? "protected " : "", is_private ? "private " : "", member,
                    classes_whereabouts(&arena, caller, holder, false),
                    *complaints == '\0' ? "" : arena_format(&arena, ", (%s)", complaints + strlen(", ")));
}

static bool check_field_access(Thread *self, const MemberQuery *query, const Field *field) {
    Class *holder = field_holder(field);
    if (member_is_accessible(self, query->caller, query->named, holder, field->access)) {
        return true;
    }
    if (can_raise(self)) {
        SCOPED_ARENA(arena);
        raise_inaccessible(self, query->caller, holder, field->access,
                           arena_format(&arena, "field %s.%s", external_class_name(&arena, holder), field_name(field)));
    }
    return false;
}

static bool check_field_loaders(Thread *self, const MemberQuery *query, const Field *field) {
    const Class *caller = query->caller;
    const Class *holder = field_holder(field);
    const Symbol *type = constraints_add(class_loader(caller), class_loader(holder), query->descriptor);
    if (type != NULL && self != NULL) {
        SCOPED_ARENA(arena);
        const char *type_name = external_name(&arena, type->text);
        exception_raise(self, EXCEPTION_LINKAGE,
                        "loader constraint violation: when resolving field \"%s\" of type %s, the class loader %s of "
                        "the current class, %s, and the class loader %s for the field's defining %s, %s, have "
                        "different Class objects for type %s (%s; %s)",
                        field_name(field), type_name, external_loader_name(&arena, class_loader(caller)),
                        external_class_name(&arena, caller), external_loader_name(&arena, class_loader(holder)),
                        external_class_kind(holder), external_class_name(&arena, holder), type_name,
                        class_whereabouts(&arena, caller, true), class_whereabouts(&arena, holder, true));
    }
    return type == NULL;
}

Field *member_resolve_field(Thread *self, const MemberQuery *query) {
    Field *field = class_lookup_field(query->named, query->name, query->descriptor);
    if (field == NULL) {
        exception_raise(self, EXCEPTION_NO_SUCH_FIELD, "%s", query->name->text);
        return NULL;
    }
    if (query->caller != NULL &&
        (!check_field_access(self, query, field) || !check_field_loaders(self, query, field))) {
        return NULL;
    }
    return field;
}

static bool check_method_access(Thread *self, const MemberQuery *query, const Method *method) {
    Class *holder = method_holder(method);
    bool is_array_clone = class_is_array(query->named) && strcmp(method_name(method), "clone") == 0;
    if (is_array_clone || member_is_accessible(self, query->caller, query->named, holder, method->access)) {
        return true;
    }
    if (can_raise(self)) {
        SCOPED_ARENA(arena);
        raise_inaccessible(self, query->caller, holder, method->access,
                           arena_format(&arena, "method '%s'", external_method_name(&arena, method)));
    }
    return false;
}

static bool check_method_loaders(Thread *self, const MemberQuery *query, const Method *method) {
    const Class *caller = query->caller;
    const Class *holder = method_holder(method);
    const Symbol *type = constraints_add(class_loader(caller), class_loader(holder), symbol_at(method->descriptor));
    if (type != NULL && self != NULL) {
        SCOPED_ARENA(arena);
        exception_raise(self, EXCEPTION_LINKAGE,
                        "loader constraint violation: when resolving %s '%s' the class loader %s of the current "
                        "class, %s, and the class loader %s for the method's defining class, %s, have different "
                        "Class objects for the type %s used in the signature (%s; %s)",
                        class_is_interface(query->named) ? "interface method" : "method",
                        external_signature(&arena, query->named, query->name->text, query->descriptor->text),
                        external_loader_name(&arena, class_loader(caller)), class_name(caller),
                        external_loader_name(&arena, class_loader(holder)), class_name(holder), type->text,
                        class_whereabouts(&arena, caller, true), class_whereabouts(&arena, holder, true));
    }
    return type == NULL;
}

static bool check_class_or_interface(Thread *self, const MemberQuery *query) {
    bool is_interface = class_is_interface(query->named);
    if (query->opcode == (is_interface ? BC_INVOKEVIRTUAL : BC_INVOKEINTERFACE)) {
        SCOPED_ARENA(arena);
        exception_raise(self, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, "Found %s %s, but %s was expected",
                        is_interface ? "interface" : "class", external_class_name(&arena, query->named),
                        is_interface ? "class" : "interface");
        return false;
    }
    if (query->tag == (is_interface ? CONSTANT_METHOD : CONSTANT_INTERFACE_METHOD)) {
        refuse(self, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, query, "Method ",
               is_interface ? " must be InterfaceMethodref constant" : " must be Methodref constant");
        return false;
    }
    return true;
}

static bool has_polymorphic_methods(const Class *class) {
    return class == well_known.method_handle || class == well_known.var_handle;
}

bool method_is_polymorphic(const Method *method) {
    enum { MARKS = ACCESS_NATIVE | ACCESS_VARARGS };
    return (method->access & MARKS) == MARKS && has_polymorphic_methods(method_holder(method));
}

static Method *find_polymorphic(const Class *class, const Symbol *name) {
    for (uint32_t i = 0; has_polymorphic_methods(class) && i < class->method_count; i++) {
        Method *method = class_method(class, i);
        if (method->name == meta_offset(name) && method_is_polymorphic(method)) {
            return method;
        }
    }
    return NULL;
}

static void append_erased_type(Text *erased, const char *descriptor) {
    JavaType type = type_from_letter(*descriptor);
    char letter = strchr("ZBCS", *descriptor) != NULL ? 'I' : *descriptor;
    if (type == TYPE_REFERENCE) {
        text_append(erased, "Ljava/lang/Object;");
    } else {
        text_append_bytes(erased, &letter, 1);
    }
}

static const Symbol *erase(const char *descriptor) {
    SCOPED_TEXT(erased);
    text_append(&erased, "(");
    const char *type = descriptor + 1;
    for (; *type != ')'; type = descriptor_skip(type)) {
        append_erased_type(&erased, type);
    }
    text_append(&erased, ")");
    append_erased_type(&erased, type + 1);
    return symbol_intern(erased.bytes, erased.length);
}

// invokeBasic or a linkTo* for one erased descriptor.
static Method *specialize_intrinsic(const Method *declaration, const Symbol *descriptor) {
    static HashMap specialized; // Under classes_lock.
    descriptor = erase(descriptor->text);
    uint64_t key = (uint64_t)declaration->intrinsic << 32 | meta_offset(descriptor);
    mutex_lock(&classes_lock);
    Method *method = hash_map_get(&specialized, key);
    if (method == NULL) {
        method = meta_allocate(&boot_loader.arena, META_RECORD, sizeof(Method));
        method_describe(method, method_holder(declaration), symbol_at(declaration->name), descriptor,
                        (declaration->access & ACCESS_STATIC) | ACCESS_NATIVE | ACCESS_FINAL | ACCESS_SYNTHETIC);
        method->intrinsic = declaration->intrinsic;
        method->flags = METHOD_HANDLE_INTRINSIC;
        atomic_store_explicit(&method_state(method)->entry, engine.first_entry(method), memory_order_relaxed);
        hash_map_put(&specialized, key, method);
    }
    mutex_unlock(&classes_lock);
    return method;
}

static Method *find_method(const MemberQuery *query) {
    Method *method = find_polymorphic(query->named, query->name);
    if (method == NULL) {
        return class_lookup_method(query->named, query->name, query->descriptor);
    }
    return method->intrinsic == INTRINSIC_NONE ? method : specialize_intrinsic(method, query->descriptor);
}

static bool check_staticness(Thread *self, const MemberQuery *query, const Method *method) {
    if (method_is_static(method) == (query->opcode == BC_INVOKESTATIC)) {
        return true;
    }
    const char *expected = query->opcode == BC_INVOKESTATIC      ? "Expected static method "
                           : query->opcode == BC_INVOKEINTERFACE ? "Expected instance not static method "
                                                                 : "Expecting non-static method ";
    refuse(self, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, query, expected, "");
    return false;
}

static bool names_direct_superinterface(const MemberQuery *query) {
    const Class *caller = query->caller;
    for (uint32_t i = 0; i < caller->interface_count; i++) {
        if (class_interface(caller, i) == query->named) {
            return true;
        }
    }
    return caller == query->named || (caller->flags & CLASS_MAGIC_ACCESSOR) != 0;
}

static Method *select_special_from(Thread *self, const MemberQuery *query, const Method *resolved, const Class *start) {
    Method *method = class_lookup_method(start, query->name, query->descriptor);
    // The search ends at the latest with the resolved method, which is not static.
    while (method_is_static(method)) {
        method = class_lookup_method(class_super(method_holder(method)), query->name, query->descriptor);
    }
    bool is_inherited_default = class_is_interface(method_holder(method)) && method_holder(method) != start;
    if (method_is_abstract(method) ||
        (is_inherited_default && class_most_specific_methods(start, query->name, query->descriptor).rival != NULL)) {
        raise_failed_special_selection(self, start, resolved, method);
        return NULL;
    }
    return method;
}

static Method *select_special(Thread *self, const MemberQuery *query, Method *method) {
    SCOPED_ARENA(arena);
    const Class *caller = query->caller;
    if ((method->flags & METHOD_CONSTRUCTOR) != 0) {
        if (method_holder(method) == query->named) {
            return method;
        }
        exception_raise(self, EXCEPTION_NO_SUCH_METHOD, "%s: method '%s' not found",
                        external_class_name(&arena, query->named),
                        external_signature(&arena, NULL, query->name->text, query->descriptor->text));
        return NULL;
    }
    bool is_interface = class_is_interface(query->named);
    if (caller != NULL && is_interface && !names_direct_superinterface(query)) {
        return refuse(
            self, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, query, "Interface method reference: ",
            arena_format(&arena, ", is in an indirect superinterface of %s", external_class_name(&arena, caller)));
    }
    bool is_super_call =
        caller != NULL && !is_interface && caller != query->named && class_is_subtype(caller, query->named);
    return select_special_from(self, query, method, is_super_call ? class_super(caller) : query->named);
}

Method *member_resolve_method(Thread *self, const MemberQuery *query) {
    if (!check_class_or_interface(self, query)) {
        return NULL;
    }
    Method *method = find_method(query);
    if (method == NULL) {
        return refuse(self, EXCEPTION_NO_SUCH_METHOD, query, "", "");
    }
    if (query->caller != NULL &&
        (!check_method_access(self, query, method) || !check_method_loaders(self, query, method))) {
        return NULL;
    }
    if (!check_staticness(self, query, method)) {
        return NULL;
    }
    bool is_special = query->opcode == BC_INVOKESPECIAL && !has_polymorphic_methods(query->named);
    return is_special ? select_special(self, query, method) : method;
}
