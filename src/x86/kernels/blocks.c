// Filling and copying blocks of memory.
#include "object/value_moving.h"
#include "x86/kernels/kernel.h"
#include "x86/kernels/partial_vectors.h"

enum { STRIDE = 4 * VECTOR_BYTES };

// Every store starts at an element, so the last may overlap the one before it.
ALWAYS_INLINE void fill_parts(uint8_t *bytes, size_t size, uint64_t word, size_t part) {
    Vector pattern =
        part == VECTOR_BYTES ? LANES(set1_epi64x)((int64_t)word) : vector_around_block(_mm_set1_epi64x((int64_t)word));
    for (size_t at = 0; at < size - part; at += part) {
        vector_store_part(bytes + at, pattern, part);
    }
    vector_store_part(bytes + size - part, pattern, part);
}

__attribute__((noinline)) static void fill_long(uint8_t *bytes, size_t size, uint64_t word) {
    if (word == rotate_left_u64(word, 8)) {
        memset(bytes, (uint8_t)word, size);
        return;
    }
    // Between the ends, no store crosses a cache line.
    uint8_t *aligned = (uint8_t *)align_up((uintptr_t)bytes, VECTOR_BYTES);
    fill_parts(bytes, VECTOR_BYTES, word, VECTOR_BYTES);
    for (; aligned + STRIDE + VECTOR_BYTES <= bytes + size; aligned += STRIDE) {
#pragma GCC unroll 4
        for (size_t at = 0; at < STRIDE; at += VECTOR_BYTES) {
            fill_parts(aligned + at, VECTOR_BYTES, word, VECTOR_BYTES);
        }
    }
    fill_parts(aligned, size - (aligned - bytes), word, VECTOR_BYTES);
}

ALWAYS_INLINE void fill_bytes(uint8_t *bytes, size_t size, uint64_t element, unsigned shift) {
    enum { WORTH_A_CALL = 256 };
    static const uint64_t MASKS[] = {UINT8_MAX, UINT16_MAX, UINT32_MAX, UINT64_MAX};
    static const uint64_t REPEATERS[] = {0x0101010101010101, 0x0001000100010001, 0x0000000100000001, 1};
    uint64_t word = (element & MASKS[shift]) * REPEATERS[shift];
    if (size >= WORTH_A_CALL) {
        fill_long(bytes, size, word);
    } else if (size >= VECTOR_BYTES) {
        fill_parts(bytes, size, word, VECTOR_BYTES);
    } else if (size >= sizeof(uint64_t)) {
        fill_parts(bytes, size, word, sizeof(uint64_t));
    } else {
        for (size_t at = 0; at < size; at++) {
            bytes[at] = (uint8_t)(word >> (8 * at));
        }
    }
}

// The value is in the first integer or the first floating-point register that is left, by the array's type.
ALWAYS_INLINE KernelResult fill_range(Ref array, int32_t start, int32_t end, int64_t integer, double floating) {
    if (array == REF_NULL) {
        return KERNEL_DECLINED;
    }
    const Class *class = object_class(array);
    int64_t count = (int64_t)end - start;
    uint8_t *bytes = kernel_items(array, start, count, (size_t)1 << class->element_shift, 1);
    if (bytes == NULL) {
        return KERNEL_DECLINED;
    }
    size_t size = (size_t)count << class->element_shift;
    if (size > KERNEL_LONG_BYTES) {
        return KERNEL_TOO_LONG;
    }
    bool is_floating = class->element_type == TYPE_FLOAT || class->element_type == TYPE_DOUBLE;
    fill_bytes(bytes, size, is_floating ? (Value){.as_double = floating}.as_long : integer, class->element_shift);
    return 0;
}

static KernelResult fill_part(Ref array, int32_t start, int32_t end, int64_t integer, double floating) {
    return fill_range(array, start, end, integer, floating);
}

static KernelResult fill_all(Ref array, int64_t integer, double floating) {
    return array == REF_NULL ? KERNEL_DECLINED : fill_range(array, 0, array_length(array), integer, floating);
}

// (array, value) or (array, start, end, value)
static KernelResult fill_pinned(Thread *self, const Value *arguments, LeafFunction *leaf) {
    Ref array = arguments[0].as_ref;
    bool has_range = leaf == LEAF(fill_part);
    size_t start = has_range ? arguments[1].as_int : 0;
    size_t end = has_range ? arguments[2].as_int : array_length(array);
    uint64_t value = arguments[has_range ? 3 : 1].as_long;
    unsigned shift = object_class(array)->element_shift;
    KERNEL_WORK(self, (end - start) << shift, array, REF_NULL);
    fill_bytes((uint8_t *)array_elements(array) + (start << shift), (end - start) << shift, value, shift);
    return 0;
}

ALWAYS_INLINE void copy_stride(uint8_t *target, const uint8_t *source) {
#pragma GCC unroll 4
    for (size_t at = 0; at < STRIDE; at += VECTOR_BYTES) {
        vector_store(target + at, vector_load(source + at));
    }
}

// Like values_move, this moves aligned values whole.
void VARIANT(move_many_bytes)(uint8_t *target, const uint8_t *source, size_t size) {
    if (size < STRIDE || (target < source + size && source < target + size)) {
        values_move(target, source, size);
        return;
    }
    vector_store(target, vector_load(source));
    for (size_t at = -(uintptr_t)target % VECTOR_BYTES; at < size - STRIDE; at += STRIDE) {
        copy_stride(target + at, source + at);
    }
    copy_stride(target + size - STRIDE, source + size - STRIDE);
}

// The Java side has checked the arguments. The native method copies a long block in pieces.
static KernelResult copy_memory(Ref unsafe UNUSED, Ref source, int64_t source_offset, Ref target, int64_t target_offset,
                                int64_t size) {
    if (size > KERNEL_LONG_BYTES) {
        return KERNEL_DECLINED;
    }
    move_bytes(kernel_unsafe_address(target, target_offset), kernel_unsafe_address(source, source_offset), size);
    return 0;
}

const Kernel VARIANT(block_kernels)[] = {
    {INTRINSIC_FILL, LEAF(fill_all), fill_pinned, TYPE_REFERENCE, 0},
    {INTRINSIC_FILL_RANGE, LEAF(fill_part), fill_pinned, TYPE_REFERENCE, 0},
    {INTRINSIC_COPY_MEMORY, LEAF(copy_memory), NULL, TYPE_REFERENCE, 0},
    {0},
};
