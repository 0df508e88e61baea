// The fields of runtime/resolution.h.
#include "runtime/resolution.h"

#include "classfile/bytecodes.h"
#include "runtime/evidence.h"
#include "runtime/exceptions.h"
#include "runtime/member_resolution.h"
#include "runtime/names.h"
#include "runtime/prelinking.h"
#include "runtime/redefinition.h"

#include <string.h>

// In older class files, any method of a class may set its final fields.
enum { FIRST_VERSION_WITH_STRICT_FINALS = 53 };

static bool is_initializer_of(const Method *method, const Field *field) {
    return (method->flags & (field_is_static(field) ? METHOD_CLASS_INITIALIZER : METHOD_CONSTRUCTOR)) != 0;
}

// Searching is far quicker than decoding, and an operand that looks like such a store only errs towards true.
static bool may_store_to(const Method *method, const Field *field) {
    enum { STORE_LENGTH = 3 };
    ConstantPool pool = class_pool(method_holder(method));
    int opcode = field_is_static(field) ? BC_PUTSTATIC : BC_PUTFIELD;
    const uint8_t *code = method_bytecode(method);
    const uint8_t *end = code + method->code_length;
    for (; (code = memchr(code, opcode, (size_t)(end - code))) != NULL && end - code >= STORE_LENGTH; code++) {
        uint32_t index = read_u16(code + 1);
        if (constant_tag(pool, index) == CONSTANT_FIELD &&
            utf8_is(constant_utf8(pool, constant_member_name(pool, index)), field_name(field))) {
            return true;
        }
    }
    return false;
}

bool final_field_may_be_set_again(const Field *field) {
    const Class *holder = field_holder(field);
    for (uint32_t i = 0; holder->major_version < FIRST_VERSION_WITH_STRICT_FINALS && i < holder->method_count; i++) {
        const Method *method = class_method(holder, i);
        if (method->bytecode != 0 && !is_initializer_of(method, field) && may_store_to(method, field)) {
            return true;
        }
    }
    return false;
}

static bool check_final_store(Thread *self, const Method *method, const Field *field) {
    const Class *class = class_identity(method_holder(method));
    bool is_static = field_is_static(field);
    if (class == field_holder(field) &&
        (is_initializer_of(method, field) || class->major_version < FIRST_VERSION_WITH_STRICT_FINALS)) {
        return true;
    }
    SCOPED_ARENA(arena);
    const char *culprit =
        class != field_holder(field)
            ? arena_format(&arena, "class (%s) than the field's declaring class", external_class_name(&arena, class))
            : arena_format(&arena, "method (%s) than the initializer method %s ", method_name(method),
                           is_static ? "<clinit>" : "<init>");
    exception_raise(self, EXCEPTION_ILLEGAL_ACCESS, "Update to %s final field %s.%s attempted from a different %s",
                    is_static ? "static" : "non-static", external_class_name(&arena, field_holder(field)),
                    field_name(field), culprit);
    return false;
}

static void raise_wrong_field_kind(Thread *self, Class *class, uint32_t index, const Field *field) {
    SCOPED_ARENA(arena);
    const Class *named = resolve_class(NULL, class, constant_first(class_pool(class), index));
    exception_raise(self, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, "Expected %s field %s.%s",
                    field_is_static(field) ? "non-static" : "static", external_class_name(&arena, named),
                    field_name(field));
}

static Field *link_field(Thread *self, Class *class, uint32_t index, uint8_t opcode) {
    Field *prelinked = adopt_prelinked(self, class, index, constant_first(class_pool(class), index));
    if (prelinked != NULL) {
        return prelinked;
    }
    MemberQuery query;
    Field *field = resolve_member_query(self, class, index, opcode, &query) ? member_resolve_field(self, &query) : NULL;
    if (field != NULL) {
        // Release, paired with resolved_value. Threads that race find the same field.
        atomic_store_explicit(resolved_word(class, index), meta_offset(field), memory_order_release);
    }
    return field;
}

Field *resolve_field(Thread *self, const Method *method, uint32_t index, uint8_t opcode) {
    Class *class = method_holder(method);
    Field *field = meta_address_or_null(resolved_value(class, index));
    if (UNLIKELY(field == NULL) && (field = link_field(self, class, index, opcode)) == NULL) {
        return NULL;
    }
    if (UNLIKELY(field_is_static(field) != (opcode == BC_GETSTATIC || opcode == BC_PUTSTATIC))) {
        raise_wrong_field_kind(self, class, index, field);
        return NULL;
    }
    if (self == NULL) {
        evidence_note(OBSERVED_FIELD, method, index, opcode, field_holder(field));
    }
    bool stores = opcode == BC_PUTFIELD || opcode == BC_PUTSTATIC;
    return stores && (field->access & ACCESS_FINAL) != 0 && !check_final_store(self, method, field) ? NULL : field;
}
