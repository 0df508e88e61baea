#include "runtime/cloning.h"

#include "object/value_moving.h"
#include "runtime/allocation.h"
#include "runtime/array_copy.h"
#include "runtime/exceptions.h"
#include "runtime/names.h"

static Ref clone_array(Thread *self, Handle original, const Class *class) {
    HANDLE_SCOPE(self);
    int32_t length = array_length(handle_get(original));
    Handle copy = handle_new(self, array_new(self, class, length));
    bool is_copied =
        handle_get(copy) != REF_NULL && array_copy(self, handle_get(original), 0, handle_get(copy), 0, length);
    return is_copied ? handle_get(copy) : REF_NULL;
}

// Stores into an instance that has just been allocated need no barrier.
static Ref clone_instance(Thread *self, Handle original, const Class *class) {
    Ref copy = object_new(self, class);
    if (copy == REF_NULL) {
        return REF_NULL;
    }
    values_move(object_field(copy, OBJECT_HEADER_SIZE), object_field(handle_get(original), OBJECT_HEADER_SIZE),
                class->instance_size - OBJECT_HEADER_SIZE);
    if ((class->flags & CLASS_HAS_FINALIZER) == 0) {
        return copy;
    }
    HANDLE_SCOPE(self);
    Handle finalizable = handle_new(self, copy);
    object_register_finalizer(self, copy);
    return exception_is_pending(self) ? REF_NULL : handle_get(finalizable);
}

Ref object_clone(Thread *self, Handle original) {
    const Class *class = object_class(handle_get(original));
    if (class_is_array(class)) {
        return clone_array(self, original, class);
    }
    // A copy of a Reference would share its place in the queue and the pending list.
    if ((class->flags & CLASS_CLONEABLE) == 0 || (class->kind != CLASS_INSTANCE && class->kind != CLASS_LOADER)) {
        SCOPED_ARENA(arena);
        exception_raise(self, EXCEPTION_CLONE_NOT_SUPPORTED, "%s", external_class_name(&arena, class));
        return REF_NULL;
    }
    return clone_instance(self, original, class);
}
