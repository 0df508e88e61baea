// Steps through objects and through their reference slots. It is all inline, so that each
// collector's loop is compiled with its own action in place.
//
// A region is a row of objects and holes. A hole has the class word 0 and its length in its lock
// word. A word of zeros is a hole of one word, so the unused end of an allocation buffer needs no mark.
#ifndef CORTADO_GC_OBJECT_WALK_H
#define CORTADO_GC_OBJECT_WALK_H

#include "gc/mark_bitmap.h"
#include "object/well_known.h"

typedef void SlotAction(void *context, Ref *slot);

static inline bool object_is_hole(Ref object) {
    return object_header(object)->class_word == 0;
}

static inline size_t hole_words(Ref hole) {
    uint32_t words = OBJECT_FIELD(uint32_t, hole, OBJECT_LOCK_OFFSET);
    return MAX(words, 1);
}

static inline bool class_is_reference(const Class *class) {
    return class->kind >= CLASS_SOFT_REFERENCE && class->kind <= CLASS_PHANTOM_REFERENCE;
}

static inline Ref *referent_slot(Ref reference) {
    return object_field(reference, well_known_offsets.reference_referent);
}

// Does not read the header, which may be forwarded.
ALWAYS_INLINE size_t object_words(Ref object, const Class *class) {
    size_t size = class->instance_size;
    if (size == 0) {
        size = array_size(array_length(object), class->element_shift);
    } else if (UNLIKELY(class->kind == CLASS_MIRROR)) {
        size = OBJECT_FIELD(uint32_t, object, well_known_offsets.mirror_size);
    }
    return size >> OBJECT_ALIGNMENT_SHIFT;
}

ALWAYS_INLINE void walk_slots(Ref *slots, const Ref *end, SlotAction *action, void *context) {
    for (Ref *slot = slots; slot < end; slot++) {
        action(context, slot);
    }
}

// Every reference field but a referent.
ALWAYS_INLINE void walk_fields(Ref object, const Class *class, SlotAction *action, void *context) {
    Ref *slots = object_address(object);
    for (uint64_t bits = class->reference_bits; bits != 0; bits &= bits - 1) {
        action(context, slots + __builtin_ctzl(bits));
    }
    for (uint32_t i = 0; i < class->far_reference_count; i++) {
        action(context, object_field(object, ((const uint32_t *)meta_address(class->far_references))[i]));
    }
    if (UNLIKELY(class->kind == CLASS_MIRROR)) {
        Ref *statics = object_field(object, class->instance_size);
        uint32_t count = OBJECT_FIELD(uint32_t, object, well_known_offsets.mirror_static_reference_count);
        walk_slots(statics, statics + count, action, context);
    }
}

// Every slot of an instance, its referent included, or the elements of an array from `start` to `end`.
ALWAYS_INLINE void walk_object_within(Ref object, const Class *class, Ref start, Ref end, SlotAction *action,
                                      void *context) {
    if (class->kind == CLASS_REFERENCE_ARRAY) {
        Ref *first = array_elements(object);
        Ref *last = first + array_length(object);
        walk_slots(MAX(first, (Ref *)object_address(start)), MIN(last, (Ref *)object_address(end)), action, context);
        return;
    }
    walk_fields(object, class, action, context);
    if (UNLIKELY(class_is_reference(class))) {
        action(context, referent_slot(object));
    }
}

// The first object from `position`, which starts an object or a hole, that is not known to be dead.
// A result from `end` on means that there is none.
ALWAYS_INLINE Ref walk_next_object(Ref position, Ref end) {
    Ref object = position;
    while (object < end) {
        Ref scrub_top = region_of(object)->scrub_top;
        if (UNLIKELY(object < scrub_top) && !mark_bitmap_has(object)) {
            object = mark_bitmap_next(object, MIN(scrub_top, end));
        } else if (UNLIKELY(object_is_hole(object))) {
            object += (Ref)hole_words(object);
        } else {
            break;
        }
    }
    return object;
}

#endif
