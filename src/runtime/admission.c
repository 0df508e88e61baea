#include "runtime/admission.h"

#include "base/hash_map.h"
#include "runtime/access.h"
#include "runtime/exceptions.h"
#include "runtime/member_lookup.h"
#include "runtime/modules.h"
#include "runtime/names.h"

// A class's tables list all its supertypes, so these bound what is quadratic in them.
enum { MAX_DEPTH = 2000, MAX_INTERFACES = 2000 };
// An access through null must fault, whatever the field.
enum { MAX_FIELD_BYTES = 1000000 };
_Static_assert(MAX_FIELD_BYTES + KIB < NULL_GUARD_SIZE, "padding fits too");

static bool is_permitted_subtype(const Class *class, const Class *super) {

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

// Null if no class has a member with that text.
static const Symbol *find_symbol(const ClassFile *file, uint16_t index) {
    Utf8 text = constant_utf8(file->pool, index);
    return symbol_find(text.bytes, text.length);
}

static const Method *overridden_final_method(const Class *class, const Class *super, const ClassFile *file,
                                             const MemberInfo *method) {
    if ((method->access & (ACCESS_STATIC | ACCESS_PRIVATE)) != 0) {
        return NULL;
    }
    SCOPED_SYMBOL(name, find_symbol(file, method->name_index));
    SCOPED_SYMBOL(descriptor,
                  name == NULL || name->text[0] == '<' ? NULL : find_symbol(file, method->descriptor_index));
    const Method *found = NULL;
    while (descriptor != NULL && (found = class_lookup_in_superclasses(super, name, descriptor)) != NULL) {
        if ((found->access & (ACCESS_FINAL | ACCESS_STATIC)) == ACCESS_FINAL && method_is_visible_to(found, class)) {
            break;
        }
        super = class_super(method_holder(found));
    }
    return found;
}

static bool check_overrides(Thread *self, const Class *class, const ClassFile *file, const Class *super) {
    for (uint32_t i = 0; i < file->method_count; i++) {
        const Method *final = overridden_final_method(class, super, file, &file->methods[i]);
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

static void add_interfaces(HashMap *set, const Class *class) {
    for (SecondarySuper *row = class_next_secondary(class, NULL); row != NULL; row = class_next_secondary(class, row)) {
        if (class_is_interface(class_at(row->type))) {
            hash_map_put(set, row->type, row);
        }
    }
}

// It stops counting above the limit.
static size_t count_interfaces(const Supertypes *supertypes) {
    HashMap set = {0};
    add_interfaces(&set, supertypes->super);
    for (uint32_t i = 0; i < supertypes->interface_count && set.count <= MAX_INTERFACES; i++) {
        add_interfaces(&set, supertypes->interfaces[i]);
    }
    size_t count = set.count;
    hash_map_release(&set);
    return count;
}

static size_t count_field_bytes(const ClassFile *file, const Class *super) {
    size_t bytes = super->fields_end - OBJECT_HEADER_SIZE;
    for (const MemberInfo *field = file->fields; field < file->fields + file->field_count; field++) {
        JavaType type = type_from_letter(constant_utf8(file->pool, field->descriptor_index).bytes[0]);
        bytes += (field->access & ACCESS_STATIC) == 0 ? (size_t)1 << type_size_shift(type) : 0;
    }
    return bytes;
}

static bool check_limit(Thread *self, const Class *class, size_t amount, unsigned limit, const char *unit) {
    if (amount > limit) {
        SCOPED_ARENA(arena);
        exception_raise(self, EXCEPTION_LINKAGE, "%s has more than %u %s", external_class_name(&arena, class), limit,
                        unit);
    }
    return amount <= limit;
}

static bool check_limits(Thread *self, const Class *class, const ClassFile *file, const Supertypes *supertypes) {
    return check_limit(self, class, supertypes_depth(supertypes), MAX_DEPTH, "levels of supertypes") &&
           (supertypes->interface_count == 0 ||
            check_limit(self, class, count_interfaces(supertypes), MAX_INTERFACES, "interfaces")) &&
           check_limit(self, class, count_field_bytes(file, supertypes->super), MAX_FIELD_BYTES,
                       "bytes of instance fields");
}

bool admission_check(Thread *self, const Class *outline, const ClassFile *file, const Supertypes *supertypes) {
    if (supertypes->super == NULL) {
        return true;
    }
    if (!check_limits(self, outline, file, supertypes) || !check_supertype(self, outline, supertypes->super)) {
        return false;
    }
    for (uint32_t i = 0; i < supertypes->interface_count; i++) {
        if (!check_supertype(self, outline, supertypes->interfaces[i])) {
            return false;
        }
    }
    return check_overrides(self, outline, file, supertypes->super);
}
