// References and the layout of objects. A Ref in a C variable is stale after any safepoint.
#ifndef CORTADO_OBJECT_OBJECT_H
#define CORTADO_OBJECT_OBJECT_H

#include "object/address_space.h"

#include <stdatomic.h>

typedef uint32_t Ref;
#define REF_NULL ((Ref)0)

enum {
    OBJECT_ALIGNMENT_SHIFT = 3,
    OBJECT_ALIGNMENT = 8,
    OBJECT_CLASS_OFFSET = 0,
    OBJECT_LOCK_OFFSET = 4,
    OBJECT_HEADER_SIZE = 8,
    ARRAY_LENGTH_OFFSET = 8,
    ARRAY_ELEMENTS_OFFSET = 16,
    ARRAY_MAX_LENGTH = INT32_MAX - 2, // HotSpot's

};

typedef struct ObjectHeader {
    MetaOffset class_word;
    _Atomic uint32_t lock_word;
} ObjectHeader;

// An argument, a result or a frame slot. Types narrower than int are widened to int.
typedef union Value {
    int64_t as_long;
    int32_t as_int;
    float as_float;
    double as_double;
    Ref as_ref;
} Value;

static inline Value value_from_ref(Ref object) {
    return (Value){.as_long = object};
}

static inline Value value_from_int(int32_t number) {
    return (Value){.as_long = number};
}

static inline Value value_from_long(int64_t number) {
    return (Value){.as_long = number};
}

static inline void *object_address(Ref object) {
    return heap_base + ((size_t)object << OBJECT_ALIGNMENT_SHIFT);
}

static inline Ref object_at(const void *address) {
    return (Ref)((size_t)((const char *)address - heap_base) >> OBJECT_ALIGNMENT_SHIFT);
}

static inline ObjectHeader *object_header(Ref object) {
    return object_address(object);
}

static inline void *object_field(Ref object, size_t offset) {
    return (char *)object_address(object) + offset;
}

// A primitive field, as an lvalue. References are stored through gc/barrier.h.
#define OBJECT_FIELD(type, object, offset) (*(type *)object_field(object, offset))

static inline Ref object_load_ref(Ref object, size_t offset) {
    return OBJECT_FIELD(Ref, object, offset);
}

static inline int32_t array_length(Ref array) {
    return OBJECT_FIELD(int32_t, array, ARRAY_LENGTH_OFFSET);
}

static inline void *array_elements(Ref array) {
    return object_field(array, ARRAY_ELEMENTS_OFFSET);
}

static inline Ref array_load_ref(Ref array, int32_t index) {
    return ((Ref *)array_elements(array))[index];
}

static inline size_t array_size(int32_t length, unsigned element_shift) {
    return align_up(ARRAY_ELEMENTS_OFFSET + ((size_t)length << element_shift), OBJECT_ALIGNMENT);
}

// Called with each slot that holds a root. It may change the slot, and must accept null.
typedef struct RootVisitor RootVisitor;
struct RootVisitor {
    void (*visit)(RootVisitor *visitor, Ref *slot);
};

#endif
