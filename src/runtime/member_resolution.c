#include "runtime/member_resolution.h"

#include "classfile/bytecodes.h"
#include "runtime/access.h"
#include "runtime/constraints.h"
#include "runtime/exceptions.h"
#include "runtime/failures.h"
#include "runtime/member_lookup.h"
#include "runtime/names.h"
#include "runtime/nests.h"
#include "runtime/signature_polymorphism.h"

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
    while (method != NULL && method_is_static(method)) {
        method = class_lookup_in_superclasses(class_super(method_holder(method)), query->name, query->descriptor);
    }
    // At least the resolved method is left to be found.
    if (method == NULL) {
        method = class_lookup_in_superinterfaces(start, query->name, query->descriptor);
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
    Method *method = class_lookup_polymorphic(query->named, query->name, query->descriptor);
    if (method == NULL && (method = class_lookup_method(query->named, query->name, query->descriptor)) == NULL) {
        return refuse(self, EXCEPTION_NO_SUCH_METHOD, query, "", "");
    }
    if (query->caller != NULL &&
        (!check_method_access(self, query, method) || !check_method_loaders(self, query, method))) {
        return NULL;
    }
    if (!check_staticness(self, query, method)) {
        return NULL;
    }
    bool is_special = query->opcode == BC_INVOKESPECIAL && !class_has_polymorphic_methods(query->named);
    return is_special ? select_special(self, query, method) : method;
}
