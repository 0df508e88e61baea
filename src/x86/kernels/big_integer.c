// BigInteger's products. The library's numbers are ints with the most significant first; the kernels copy
// them to 64-bit limbs with the least significant first, which takes a quarter of the multiplications.
#include "x86/kernels/kernel.h"

#include "runtime/allocation.h"

#include <stdlib.h>
#include <string.h>

typedef uint64_t Limb;
typedef unsigned __int128 Wide;

// Enough for the longest Montgomery product that the library asks for, of 512 ints, with its operands.
enum { STACK_LIMBS = 5 * 256 };

static size_t limbs_for(size_t ints) {
    return (ints + 1) / 2;
}

static uint32_t *ints_of(Ref array, int64_t count) {
    return count <= 0 ? NULL : kernel_items(array, 0, count, sizeof(uint32_t), 1);
}

static void to_limbs(Limb *limbs, const uint32_t *ints, size_t count) {
    for (; count >= 2; count -= 2) {
        *limbs++ = (Limb)ints[count - 2] << 32 | ints[count - 1];
    }
    if (count != 0) {
        *limbs = ints[0];
    }
}

static void from_limbs(uint32_t *ints, size_t count, const Limb *limbs) {
    for (; count >= 2; count -= 2, limbs++) {
        ints[count - 1] = (uint32_t)*limbs;
        ints[count - 2] = (uint32_t)(*limbs >> 32);
    }
    if (count != 0) {
        ints[0] = (uint32_t)*limbs;
    }
}

// A sum of products, of three limbs. Summing by columns keeps the carries in registers.
typedef struct {
    Limb low;
    Limb middle;
    Limb high;
} Column;

static inline void column_add_product(Column *sum, Limb left, Limb right) {
    // Compilers do not find the chain of carries.
    Wide product = (Wide)left * right;
    __asm__("add %3, %0; adc %4, %1; adc $0, %2"
            : "+&r"(sum->low), "+&r"(sum->middle), "+r"(sum->high)
            : "r"((Limb)product), "r"((Limb)(product >> 64))
            : "cc");
}

// Adds rising[0] * falling[0] + rising[1] * falling[-1] + ...
static inline void column_add_products(Column *sum, const Limb *rising, const Limb *falling, size_t count) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        column_add_product(sum, rising[i], *(falling - i));
    }
}

// Returns the low limb, and leaves the carry into the next column.
static inline Limb column_shift(Column *sum) {
    Limb low = sum->low;
    *sum = (Column){sum->middle, sum->high, 0};
    return low;
}

// Adds the products of column `index`. A square has each twice, but for the middle one.
static inline void column_add(Column *sum, const Limb *left, size_t left_count, const Limb *right, size_t right_count,
                              size_t index) {
    size_t first = index < right_count ? 0 : index - right_count + 1;
    size_t count = MIN(index + 1, left_count) - first;
    if (left != right) {
        column_add_products(sum, left + first, right + index - first, count);
        return;
    }
    Column half = {0};
    column_add_products(&half, left + first, right + index - first, count / 2);
    column_add_product(sum, half.low, 2);
    Wide upper = ((Wide)sum->high << 64 | sum->middle) + (2 * ((Wide)half.high << 64 | half.middle));
    *sum = (Column){sum->low, (Limb)upper, (Limb)(upper >> 64)};
    if (count % 2 != 0) {
        column_add_product(sum, left[index / 2], left[index / 2]);
    }
}

// Writes `left_size` + `right_size` ints. Objects other than `product` may move.
static void multiply(Thread *self, Ref product, Ref left_array, size_t left_size, Ref right_array, size_t right_size) {
    size_t left_count = limbs_for(left_size);
    size_t right_count = limbs_for(right_size);
    size_t count = left_count + right_count;
    Limb few[STACK_LIMBS];
    Limb *left = 2 * count <= STACK_LIMBS ? few : reallocate(NULL, 2 * count * sizeof(Limb));
    Limb *right = left_array == right_array && left_size == right_size ? left : left + left_count;
    Limb *result = left + count;
    to_limbs(left, array_elements(left_array), left_size);
    to_limbs(right, array_elements(right_array), right_size);
    KERNEL_WORK(self, left_size * right_size, product, REF_NULL);
    Column sum = {0};
    for (size_t index = 0; index < count; index++) {
        column_add(&sum, left, left_count, right, right_count, index);
        result[index] = column_shift(&sum);
    }
    from_limbs(array_elements(product), left_size + right_size, result);
    if (left != few) {
        free(left);
    }
}

// (left, its size, right, its size, an array for the product if it is long enough)
KernelResult kernel_big_multiply(Thread *self, const Value *arguments) {
    int32_t left_size = arguments[1].as_int;
    int32_t right_size = arguments[3].as_int;
    int64_t size = (int64_t)left_size + right_size;
    if (ints_of(arguments[0].as_ref, left_size) == NULL || ints_of(arguments[2].as_ref, right_size) == NULL ||
        size > INT32_MAX) {
        return KERNEL_DECLINED;
    }
    Ref product = arguments[4].as_ref;
    if (ints_of(product, size) == NULL) {
        product = array_new_primitive(self, TYPE_INT, (int32_t)size);
    }
    if (product != REF_NULL) {
        multiply(self, product, arguments[0].as_ref, left_size, arguments[2].as_ref, right_size);
    }
    return kernel_result(product);
}

// (number, its size, an array for the square, its size)
KernelResult kernel_big_square(Thread *self, const Value *arguments) {
    int64_t size = arguments[1].as_int;
    Ref number = arguments[0].as_ref;
    Ref square = arguments[2].as_ref;
    if (ints_of(number, size) == NULL || square == REF_NULL || array_length(square) != 2 * size ||
        arguments[3].as_int != 2 * size) {
        return KERNEL_DECLINED;
    }
    multiply(self, square, number, size, number, size);
    return kernel_result(square);
}

// Returns the borrow.
static Limb subtract(Limb *difference, const Limb *left, const Limb *right, size_t count) {
    Limb borrow = 0;
    for (size_t i = 0; i < count; i++) {
        Wide wide = (Wide)left[i] - right[i] - borrow;
        difference[i] = (Limb)wide;
        borrow = (Limb)(wide >> 64) & 1;
    }
    return borrow;
}

// Product scanning with the reduction woven in: each early column adds the multiple of the modulus that clears it.
// Returns the result, which is in `work`, of twice `count` limbs.
static const Limb *montgomery_product(Limb *work, const Limb *left, const Limb *right, const Limb *modulus,
                                      size_t count, Limb inverse) {
    Limb *factors = work;
    Limb *result = work + count;
    Column sum = {0};
    for (size_t index = 0; index < count; index++) {
        column_add(&sum, left, count, right, count, index);
        column_add_products(&sum, factors, modulus + index, index);
        factors[index] = sum.low * inverse;
        column_add_product(&sum, factors[index], modulus[0]);
        column_shift(&sum);
    }
    for (size_t first = 1; first <= count; first++) {
        column_add(&sum, left, count, right, count, count + first - 1);
        column_add_products(&sum, factors + first, modulus + count - 1, count - first);
        result[first - 1] = column_shift(&sum);
    }
    // With both operands below the modulus, one subtraction is enough.
    return subtract(factors, result, modulus, count) > sum.low ? result : factors;
}

// `rest` are (modulus, the size of each number, the negated inverse of the modulus, an array for the result).
static KernelResult montgomery(Ref left_array, Ref right_array, const Value *rest) {
    int32_t size = rest[1].as_int;
    size_t count = limbs_for(size);
    const uint32_t *left_ints = ints_of(left_array, size);
    const uint32_t *right_ints = ints_of(right_array, size);
    const uint32_t *modulus_ints = ints_of(rest[0].as_ref, size);
    uint32_t *product = ints_of(rest[4].as_ref, size);
    if (left_ints == NULL || right_ints == NULL || modulus_ints == NULL || product == NULL || size % 2 != 0 ||
        5 * count > STACK_LIMBS) {
        return KERNEL_DECLINED;
    }
    Limb limbs[STACK_LIMBS];
    Limb *right = left_array == right_array ? limbs : limbs + count;
    Limb *modulus = limbs + (2 * count);
    to_limbs(limbs, left_ints, size);
    to_limbs(right, right_ints, size);
    to_limbs(modulus, modulus_ints, size);
    from_limbs(product, size, montgomery_product(modulus + count, limbs, right, modulus, count, rest[2].as_long));
    return kernel_result(rest[4].as_ref);
}

KernelResult kernel_montgomery_multiply(Thread *self, const Value *arguments) {
    (void)self;
    return montgomery(arguments[0].as_ref, arguments[1].as_ref, arguments + 2);
}

KernelResult kernel_montgomery_square(Thread *self, const Value *arguments) {
    (void)self;
    return montgomery(arguments[0].as_ref, arguments[0].as_ref, arguments + 1);
}
