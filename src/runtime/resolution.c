// Classes and loadable constants. The rest is in field_resolution.c and call_resolution.c.
#include "runtime/resolution.h"

#include "runtime/access.h"
#include "runtime/class_links.h"
#include "runtime/evidence.h"
#include "runtime/exceptions.h"
#include "runtime/jdk_hooks.h"
#include "runtime/loading.h"
#include "runtime/member_resolution.h"
#include "runtime/package_access.h"
#include "runtime/prelinking.h"
#include "runtime/redefinition.h"
#include "runtime/stack_room.h"
#include "runtime/string_table.h"

// Returns true, with the error pending if there is a thread, if this entry has failed before.
static bool repeat_failure(Thread *self, const Class *class, uint32_t index) {
    mutex_lock(&links_lock);
    const Failure *failure = class_links_failure(class, index);
    mutex_unlock(&links_lock);
    if (failure != NULL && self != NULL) {
        failure_raise(self, failure);
    }
    return failure != NULL;
}

// Ends an attempt that gave `outcome`, or 0 for a failure. The first attempt to end decides for all, so
// this returns what the entry now holds. `root` is the slot, if any, in which the outcome keeps a reference.
static uint32_t conclude(Thread *self, Class *class, uint32_t index, uint32_t outcome, const void *root) {
    mutex_lock(&links_lock);
    uint32_t decided = resolved_value(class, index);
    bool had_failed = class_links_failure(class, index) != NULL;
    if (decided == 0 && !had_failed && outcome != 0) {
        decided = outcome;
        // Release, paired with resolved_value.
        atomic_store_explicit(resolved_word(class, index), outcome, memory_order_release);
        if (root != NULL) {
            class_links_add_root(self, class, root);
        }
    } else if (decided == 0 && outcome == 0 && self != NULL) {
        class_links_record_failure(self, class, index);
    }
    mutex_unlock(&links_lock);
    if (decided != 0 && self != NULL) {
        exception_take(self);
    } else if (decided == 0 && had_failed) {
        repeat_failure(self, class, index);
    }
    return decided;
}

static Class *link_class(Thread *self, Class *class, uint32_t index) {
    uint32_t known = resolved_value(class, index);
    if (known != 0) {
        return class_at(known);
    }
    Class *prelinked = adopt_prelinked(self, class, index, index);
    if (prelinked != NULL) {
        return prelinked;
    }
    if (repeat_failure(self, class, index)) {
        return NULL;
    }
    Class *loaded = class_load(self, class_loader(class), class_referenced_name(class, index));
    bool is_usable =
        loaded != NULL && class_check_access(self, class, loaded) && package_access_check(self, class, loaded);
    return meta_address_or_null(conclude(self, class, index, is_usable ? meta_offset(loaded) : 0, NULL));
}

Class *resolve_class(Thread *self, Class *class, uint32_t index) {
    Class *resolved = link_class(self, class, index);
    if (self == NULL) {
        evidence_note(OBSERVED_CLASS, class, index, 0, resolved);
    }
    return resolved;
}

bool resolve_member_query(Thread *self, Class *class, uint32_t index, uint8_t opcode, MemberQuery *query) {
    ConstantPool pool = class_pool(class);
    *query = (MemberQuery){.caller = class_identity(class),
                           .named = resolve_class(self, class, constant_first(pool, index)),
                           .name = class_symbol(class, constant_member_name(pool, index)),
                           .descriptor = class_symbol(class, constant_member_descriptor(pool, index)),
                           .opcode = opcode,
                           .tag = constant_tag(pool, index)};
    return query->named != NULL;
}

JavaType constant_type(const Class *class, uint32_t index) {
    return constant_value_type(class_pool(class), index);
}

static Ref create_object_constant(Thread *self, Class *class, uint32_t index) {
    ConstantPool pool = class_pool(class);
    switch (constant_tag(pool, index)) {
    case CONSTANT_STRING: {
        Utf8 text = constant_utf8(pool, constant_first(pool, index));
        return string_intern_utf8(self, text.bytes, text.length);
    }
    case CONSTANT_METHOD_TYPE:
        return jdk_hooks.method_type_constant(self, class, class_symbol(class, constant_first(pool, index)));
    default:
        return jdk_hooks.method_handle_constant(self, class, (uint16_t)index);
    }
}

static Ref resolve_object_constant(Thread *self, Class *class, uint32_t index) {
    Ref known = resolved_value(class, index);
    if (known != REF_NULL || self == NULL || repeat_failure(self, class, index)) {
        return known;
    }
    return conclude(self, class, index, create_object_constant(self, class, index), resolved_word(class, index));
}

// A dynamic constant may be null or a primitive, so its entry points to a cell with the value.
static const Value *resolve_dynamic_constant(Thread *self, Class *class, uint32_t index) {
    uint32_t known = resolved_value(class, index);
    if (known != 0 || self == NULL || repeat_failure(self, class, index) || !stack_has_room(self)) {
        return meta_address_or_null(known);
    }
    Value value = jdk_hooks.dynamic_constant(self, class, (uint16_t)index);
    exception_wrap_unless_error(self, EXCEPTION_BOOTSTRAP_METHOD);
    Value *cell = NULL;
    if (!exception_is_pending(self)) {
        cell = meta_allocate(class_state(class)->arena, META_RUN, sizeof(Value));
        *cell = value;
    }
    const void *root = constant_type(class, index) == TYPE_REFERENCE ? cell : NULL;
    return meta_address_or_null(conclude(self, class, index, meta_offset_or_none(cell), root));
}

bool resolve_constant(Thread *self, Class *class, uint32_t index, Value *result) {
    ConstantPool pool = class_pool(class);
    switch (constant_tag(pool, index)) {
    case CONSTANT_INTEGER:
    case CONSTANT_FLOAT:
        *result = value_from_int((int32_t)constant_bits32(pool, index));
        return true;
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE:
        *result = value_from_long((int64_t)constant_bits64(pool, index));
        return true;
    case CONSTANT_CLASS: {
        const Class *named = resolve_class(self, class, index);
        *result = value_from_ref(named == NULL ? REF_NULL : class_mirror(named));
        return named != NULL;
    }
    case CONSTANT_DYNAMIC: {
        const Value *cell = resolve_dynamic_constant(self, class, index);
        *result = cell == NULL ? value_from_long(0) : *cell;
        return cell != NULL;
    }
    default:
        *result = value_from_ref(resolve_object_constant(self, class, index));
        return result->as_ref != REF_NULL;
    }
}

const Ref *resolved_constant_slot(const Class *class, uint32_t index) {
    switch (constant_tag(class_pool(class), index)) {
    case CONSTANT_CLASS:
        return &class_state(class_at(resolved_value(class, index)))->mirror;
    case CONSTANT_DYNAMIC:
        return meta_address(resolved_value(class, index));
    default:
        return (const Ref *)resolved_word(class, index);
    }
}
