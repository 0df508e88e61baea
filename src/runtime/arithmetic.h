// Java's arithmetic, where C's is undefined or needs the mathematics library.
#ifndef CORTADO_RUNTIME_ARITHMETIC_H
#define CORTADO_RUNTIME_ARITHMETIC_H

#include "base/common.h"

// The divisor is not zero. These serve for int too, if the result is truncated.
static inline int64_t arithmetic_divide(int64_t dividend, int64_t divisor) {
    return divisor == -1 ? (int64_t) - (uint64_t)dividend : dividend / divisor;
}

static inline int64_t arithmetic_remainder(int64_t dividend, int64_t divisor) {
    return divisor == -1 ? 0 : dividend % divisor;
}

static inline int64_t arithmetic_to_long(double number) {
    if (number >= 0x1p63) {
        return INT64_MAX;
    }
    if (number <= -0x1p63) {
        return INT64_MIN;
    }
    return __builtin_isnan(number) ? 0 : (int64_t)number;
}

static inline int32_t arithmetic_to_int(double number) {
    int64_t whole = arithmetic_to_long(number);
    return (int32_t)MAX(MIN(whole, INT32_MAX), INT32_MIN);
}

// -1, 0 or 1; `if_unordered` where either is not a number.
static inline int32_t arithmetic_compare(double left, double right, int32_t if_unordered) {
    return __builtin_isunordered(left, right) ? if_unordered : (left > right) - (left < right);
}

// Long division, in which every step is exact. So it serves for float too.
static inline double arithmetic_floating_remainder(double dividend, double divisor) {
    if (!__builtin_isfinite(dividend) || __builtin_isnan(divisor) || divisor == 0) {
        return dividend * divisor * 0 / (divisor * 0);
    }
    // Whole numbers are usual, since that is how scripting languages hold their integers.
    if (__builtin_fabs(dividend) < 0x1p62 && __builtin_fabs(divisor) < 0x1p62 &&
        (double)(int64_t)dividend == dividend && (double)(int64_t)divisor == divisor) {
        return __builtin_copysign((double)((int64_t)dividend % (int64_t)divisor), dividend);
    }
    double rest = __builtin_fabs(dividend);
    double multiple = __builtin_fabs(divisor);
    unsigned doublings = 0;
    while (multiple * 2 <= rest) {
        multiple *= 2;
        doublings++;
    }
    for (unsigned step = 0; step <= doublings; step++) {
        rest -= rest >= multiple ? multiple : 0;
        multiple /= 2;
    }
    return __builtin_copysign(rest, dividend);
}

#endif
