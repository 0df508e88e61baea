#include "runtime/allocation.h"

#include "gc/barrier.h"
#include "gc/heap.h"
#include "object/well_known.h"
#include "runtime/array_class.h"
#include "runtime/exceptions.h"
#include "runtime/initialization.h"
#include "runtime/jdk_hooks.h"
#include "runtime/names.h"

static Ref allocate(Thread *self, const Class *class, size_t size) {
    Ref object = heap_allocate(self, class, size);
    if (UNLIKELY(object == REF_NULL)) {
        exception_raise_out_of_memory(self, "Java heap space");
    }
    return object;
}

Ref object_new(Thread *self, const Class *class) {
    return allocate(self, class, class->instance_size);
}

Ref object_instantiate(Thread *self, Class *class) {
    if (UNLIKELY((class->access & (ACCESS_ABSTRACT | ACCESS_INTERFACE)) != 0 || class->kind == CLASS_MIRROR)) {
        SCOPED_ARENA(arena);
        exception_raise(self, class->kind == CLASS_MIRROR ? EXCEPTION_ILLEGAL_ACCESS : EXCEPTION_INSTANTIATION, "%s",
                        external_class_name(&arena, class));
        return REF_NULL;
    }
    return class_initialize(self, class) ? object_new(self, class) : REF_NULL;
}

static bool check_not_negative(Thread *self, int32_t length) {
    if (UNLIKELY(length < 0)) {
        exception_raise(self, EXCEPTION_NEGATIVE_ARRAY_SIZE, "%d", length);
    }
    return length >= 0;
}

Ref array_new(Thread *self, const Class *class, int32_t length) {
    if (!check_not_negative(self, length)) {
        return REF_NULL;
    }
    if (UNLIKELY(length > ARRAY_MAX_LENGTH)) {
        exception_raise_out_of_memory(self, "Requested array size exceeds VM limit");
        return REF_NULL;
    }
    Ref array = allocate(self, class, array_size(length, class->element_shift));
    if (array != REF_NULL) {
        OBJECT_FIELD(int32_t, array, ARRAY_LENGTH_OFFSET) = length;
    }
    return array;
}

Ref array_new_primitive(Thread *self, JavaType element_type, int32_t length) {
    return array_new(self, well_known.primitive_arrays[element_type], length);
}

Ref array_new_of(Thread *self, Class *component, int32_t length) {
    const Class *class = class_array_of(self, component);
    return class == NULL ? REF_NULL : array_new(self, class, length);
}

static Ref new_nested_arrays(Thread *self, const Class *class, const int32_t *lengths, uint32_t count) {
    HANDLE_SCOPE(self);
    Handle array = handle_new(self, array_new(self, class, lengths[0]));
    for (int32_t i = 0; handle_get(array) != REF_NULL && count > 1 && i < lengths[0]; i++) {
        Ref row = new_nested_arrays(self, class_component(class), lengths + 1, count - 1);
        if (row == REF_NULL) {
            return REF_NULL;
        }
        array_store_ref(self, handle_get(array), i, row);
    }
    return handle_get(array);
}

Ref array_new_multiple(Thread *self, const Class *class, const int32_t *lengths, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (!check_not_negative(self, lengths[i])) {
            return REF_NULL;
        }
    }
    return new_nested_arrays(self, class, lengths, count);
}

void object_register_finalizer(Thread *self, Ref object) {
    HANDLE_SCOPE(self);
    jdk_hooks.register_finalizer(self, handle_new(self, object));
}
