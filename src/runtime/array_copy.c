#include "runtime/array_copy.h"

#include "gc/barrier.h"
#include "object/value_moving.h"
#include "runtime/exceptions.h"
#include "runtime/names.h"
#include "thread/safepoint.h"

// A copy polls after this many elements.
enum { ELEMENTS_PER_POLL = 32 * 1024 };

static inline void *element_address(Ref array, int32_t index, unsigned shift) {
    return (char *)array_elements(array) + ((size_t)index << shift);
}

static inline bool is_within(Ref array, int32_t index, int32_t length) {
    return (index | length) >= 0 && (int64_t)index + length <= array_length(array);
}

static inline bool have_one_element_type(const Class *source, const Class *target) {
    return source->instance_size == 0 &&
           (source == target || (source->kind == CLASS_REFERENCE_ARRAY && target->kind == CLASS_REFERENCE_ARRAY));
}

// Stops before the first element that is not an instance of `type`. The two arrays are not the same one.
static int32_t copy_checking_types(const Ref *from, Ref *to, int32_t length, const Class *type) {
    const Class *accepted = type;
    for (int32_t i = 0; i < length; i++) {
        Ref element = atomic_load_explicit((const _Atomic Ref *)&from[i], memory_order_relaxed);
        if (element != REF_NULL && object_class(element) != accepted) {
            accepted = object_class(element);
            if (!class_is_subtype(accepted, type)) {
                return i;
            }
        }
        to[i] = element;
    }
    return length;
}

// The arrays are of one element type and the ranges are valid. Returns whether every element fitted.
static inline bool copy_elements(Thread *self, Ref source, int32_t source_index, Ref target, int32_t target_index,
                                 int32_t length) {
    const Class *source_class = object_class(source);
    const Class *target_class = object_class(target);
    unsigned shift = target_class->element_shift;
    const void *from = element_address(source, source_index, shift);
    void *to = element_address(target, target_index, shift);
    if (target_class->kind != CLASS_REFERENCE_ARRAY) {
        values_move(to, from, (size_t)length << shift);
        return true;
    }
    int32_t copied = length;
    if (UNLIKELY(self->satb_active)) {
        barrier_before_range(self, to, (size_t)length);
    }
    if (source_class == target_class || class_is_subtype(source_class, target_class)) {
        values_move(to, from, (size_t)length << shift);
    } else {
        copied = copy_checking_types(from, to, length, class_component(target_class));
    }
    barrier_after_range(self, to, (size_t)copied);
    return copied == length;
}

bool array_copy_quickly(Thread *self, Ref source, int32_t source_index, Ref target, int32_t target_index,
                        int32_t length) {
    return source != REF_NULL && target != REF_NULL && length <= ELEMENTS_PER_POLL &&
           have_one_element_type(object_class(source), object_class(target)) &&
           is_within(source, source_index, length) && is_within(target, target_index, length) &&
           copy_elements(self, source, source_index, target, target_index, length);
}

static const char *element_kind_name(const Class *class) {
    return class->kind == CLASS_REFERENCE_ARRAY ? "object array" : type_name(class->element_type);
}

static bool check_types(Thread *self, const Class *source, const Class *target) {
    if (have_one_element_type(source, target)) {
        return true;
    }
    SCOPED_ARENA(arena);
    if (!class_is_array(source)) {
        exception_raise(self, EXCEPTION_ARRAY_STORE, "arraycopy: source type %s is not an array",
                        external_class_name(&arena, source));
    } else if (!class_is_array(target)) {
        exception_raise(self, EXCEPTION_ARRAY_STORE, "arraycopy: destination type %s is not an array",
                        external_class_name(&arena, target));
    } else {
        exception_raise(self, EXCEPTION_ARRAY_STORE, "arraycopy: type mismatch: can not copy %s[] into %s[]",
                        element_kind_name(source), element_kind_name(target));
    }
    return false;
}

static void raise_out_of_bounds(Thread *self, const char *index_name, int64_t index, Ref array) {
    exception_raise(self, EXCEPTION_ARRAY_INDEX, "arraycopy: %s index %lld out of bounds for %s[%d]", index_name,
                    (long long)index, element_kind_name(object_class(array)), array_length(array));
}

static bool check_ranges(Thread *self, Ref source, int32_t source_index, Ref target, int32_t target_index,
                         int32_t length) {
    if (source_index < 0) {
        raise_out_of_bounds(self, "source", source_index, source);
    } else if (target_index < 0) {
        raise_out_of_bounds(self, "destination", target_index, target);
    } else if (length < 0) {
        exception_raise(self, EXCEPTION_ARRAY_INDEX, "arraycopy: length %d is negative", length);
    } else if (!is_within(source, source_index, length)) {
        raise_out_of_bounds(self, "last source", (int64_t)source_index + length, source);
    } else if (!is_within(target, target_index, length)) {
        raise_out_of_bounds(self, "last destination", (int64_t)target_index + length, target);
    } else {
        return true;
    }
    return false;
}

static void raise_element_mismatch(Thread *self, const Class *source, const Class *target) {
    SCOPED_ARENA(arena);
    const char *from = external_class_name(&arena, class_component(source));
    const char *to = external_class_name(&arena, class_component(target));
    if (class_is_subtype(class_component(target), class_component(source))) {
        exception_raise(self, EXCEPTION_ARRAY_STORE,
                        "arraycopy: element type mismatch: can not cast one of the elements of %s[] to the type of "
                        "the destination array, %s",
                        from, to);
    } else {
        exception_raise(self, EXCEPTION_ARRAY_STORE, "arraycopy: type mismatch: can not copy %s[] into %s[]", from, to);
    }
}

static bool copy_in_pieces(Thread *self, Handle source, int32_t source_index, Handle target, int32_t target_index,
                           int32_t length) {
    bool goes_backwards = handle_get(source) == handle_get(target) && source_index < target_index;
    for (int32_t done = 0; done < length;) {
        if (done != 0) {
            safepoint_poll(self);
        }
        int32_t piece = MIN(length - done, ELEMENTS_PER_POLL);
        int32_t start = goes_backwards ? length - done - piece : done;
        if (!copy_elements(self, handle_get(source), source_index + start, handle_get(target), target_index + start,
                           piece)) {
            raise_element_mismatch(self, object_class(handle_get(source)), object_class(handle_get(target)));
            return false;
        }
        done += piece;
    }
    return true;
}

bool array_copy(Thread *self, Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t length) {
    if (LIKELY(array_copy_quickly(self, source, source_index, target, target_index, length))) {
        return true;
    }
    if (source == REF_NULL || target == REF_NULL) {
        exception_raise_plain(self, EXCEPTION_NULL_POINTER);
        return false;
    }
    if (!check_types(self, object_class(source), object_class(target)) ||
        !check_ranges(self, source, source_index, target, target_index, length)) {
        return false;
    }
    HANDLE_SCOPE(self);
    return copy_in_pieces(self, handle_new(self, source), source_index, handle_new(self, target), target_index, length);
}
