#include "runtime/elementary.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

typedef struct {
    const char *name;
    _Atomic(void *) address;
} LibraryFunction;

__attribute__((cold, noinline)) static void *bind(LibraryFunction *function) {
    void *library = dlopen(LIBM_SO, RTLD_NOW);
    void *address = library == NULL ? NULL : dlsym(library, function->name);
    if (address == NULL) {
        exit_with_error("cannot load the mathematics library: %s", dlerror());
    }
    // Release, paired with the acquire in address_of: whoever calls the function sees its library ready.
    atomic_store_explicit(&function->address, address, memory_order_release);
    return address;
}

ALWAYS_INLINE void *address_of(LibraryFunction *function) {
    void *address = atomic_load_explicit(&function->address, memory_order_acquire);
    return LIKELY(address != NULL) ? address : bind(function);
}

#define FROM_LIBRARY(function, library_name)                       \
    static double function(double number, double ignored UNUSED) { \
        static LibraryFunction library = {.name = library_name};   \
        return ((double (*)(double))address_of(&library))(number); \
    }

// Next to a large multiple of a right angle, where the result is tiny or huge, the library's reduction of a double
// runs out of digits and Math's bound of one unit is missed. Its reduction of a long double is exact.
static bool is_next_to_right_angle(double angle, double result) {
    double size = __builtin_fabs(result);
    return __builtin_fabs(angle) > 1 && (size < 0x1p-20 || size > 0x1p20);
}

#define OF_ANGLE_FROM_LIBRARY(function, library_name)                                    \
    static double function(double angle, double ignored UNUSED) {                        \
        static LibraryFunction plain = {.name = library_name};                           \
        static LibraryFunction extended = {.name = library_name "l"};                    \
        double result = ((double (*)(double))address_of(&plain))(angle);                 \
        if (UNLIKELY(is_next_to_right_angle(angle, result))) {                           \
            return (double)((long double (*)(long double))address_of(&extended))(angle); \
        }                                                                                \
        return result;                                                                   \
    }

OF_ANGLE_FROM_LIBRARY(library_sine, "sin")
OF_ANGLE_FROM_LIBRARY(library_cosine, "cos")
OF_ANGLE_FROM_LIBRARY(tangent, "tan")
FROM_LIBRARY(exponential, "exp")
FROM_LIBRARY(logarithm, "log")

static double power(double base, double exponent) {
    static LibraryFunction library = {.name = "pow"};
    if (exponent == 2) {
        return base * base;
    }
    if (exponent == 0.5 && base > 0) {
        return __builtin_sqrt(base);
    }
    // C answers 1 to these.
    if (__builtin_fabs(base) == 1 && !__builtin_isfinite(exponent)) {
        return __builtin_nan("");
    }
    return ((ElementaryFunction *)address_of(&library))(base, exponent);
}

// A number in two parts. The first has at most 26 bits, so the product of two such is exact.
typedef struct {
    double head;
    double rest;
} Split;

static const Split LOG10_OF_2 = {0x1.344135p-2, 0x1.3ef3fde623e25p-31};
static const Split TWICE_LOG10_OF_E = {0x1.bcb7b1p-1, 0x1.49b9438ca9aaep-27};

static double head_of(double number) {
    return (Value){.as_long = (Value){.as_double = number}.as_long & -((int64_t)1 << 27)}.as_double;
}

// 1/3 + z/5 + z^2/7 + ..., to 2^-50 for z up to 0.03.
static double odd_reciprocals(double z) {
    double z2 = z * z;
    double z4 = z2 * z2;
    double early = (1. / 3 + (z * (1. / 5))) + (z2 * (1. / 7 + (z * (1. / 9))));
    double middle = (1. / 11 + (z * (1. / 13))) + (z2 * (1. / 15 + (z * (1. / 17))));
    return early + (z4 * (middle + (z4 * (1. / 19 + (z * (1. / 21))))));
}

// The C library's may be two units in the last place out, and Math allows one. With the number as m 2^k and m near 1,
// ln m is 2 (s + s^3 / 3 + s^5 / 5 + ...) for s = (m - 1) / (m + 1). What is rounded before the last addition is
// about a hundredth of the result, so the error is below 0.6 units.
static double decimal_logarithm(double number, double ignored) {
    enum { FRACTION_BITS = 52, SUBNORMAL_SHIFT = 64 };
    if (UNLIKELY(!(number > 0) || !__builtin_isfinite(number))) {
        return logarithm(number, ignored);
    }
    bool is_subnormal = number < 0x1p-1022;
    int64_t bits = (Value){.as_double = is_subnormal ? number * 0x1p64 : number}.as_long;
    int64_t exponent = (bits - (Value){.as_double = 0.70710678118654752}.as_long) >> FRACTION_BITS;
    double m = (Value){.as_long = bits - (exponent * ((int64_t)1 << FRACTION_BITS))}.as_double;
    double k = (int32_t)(exponent - (is_subnormal ? SUBNORMAL_SHIFT : 0));
    double reciprocal = 1 / (m + 1);
    double s = (m - 1) * reciprocal;
    double s_head = head_of(s);
    double divisor_head = head_of(m + 1);
    double s_rest = (((m - 1) - (s_head * divisor_head)) - (s_head * (m - (divisor_head - 1)))) * reciprocal;
    double series_rest = s_rest + (s * (s * s) * odd_reciprocals(s * s));
    double twos = k * LOG10_OF_2.head;
    double series = s_head * TWICE_LOG10_OF_E.head;
    double sum = twos + series;
    double rest = ((twos - sum) + series) + ((k * LOG10_OF_2.rest) + (s_head * TWICE_LOG10_OF_E.rest));
    return sum + (rest + (series_rest * (TWICE_LOG10_OF_E.head + TWICE_LOG10_OF_E.rest)));
}

enum { STEPS_PER_TURN = 64, STEPS_PER_RIGHT_ANGLE = STEPS_PER_TURN / 4 };

// Of each multiple of a step, which is pi / 32.
static const Split SINES[STEPS_PER_TURN] = {{0, 0},
                                            {0x1.917a6cp-4, -0x1.eb25ea0f138c7p-31},
                                            {0x1.8f8b84p-3, -0x1.cb2cfaa4da337p-30},
                                            {0x1.294063p-2, -0x1.2a60fa574a369p-30},
                                            {0x1.87de2a8p-2, -0x1.51569d2e59dbap-30},
                                            {0x1.e2b5d38p-2, 0x1.bd8ec78362475p-36},
                                            {0x1.1c73b38p-1, 0x1.ae68c86c9774ap-29},
                                            {0x1.44cf328p-1, -0x1.7b7114f3fc4afp-28},
                                            {0x1.6a09e68p-1, -0x1.80c4336f74d05p-29},
                                            {0x1.8bc8068p-1, 0x1.8a8ba05a743dap-28},
                                            {0x1.a9b6628p-1, 0x1.0ea1a3033ec62p-29},
                                            {0x1.c38b2fp-1, 0x1.80bdb0d23e9d1p-29},
                                            {0x1.d906bdp-1, -0x1.9ae573aea067cp-30},
                                            {0x1.e9f4158p-1, -0x1.39d225a27d387p-29},
                                            {0x1.f6297dp-1, -0x1.1469faa77a357p-34},
                                            {0x1.fd88dap-1, 0x1.e89292cf04139p-28},
                                            {0x1p+0, 0},
                                            {0x1.fd88dap-1, 0x1.e89292cf04139p-28},
                                            {0x1.f6297dp-1, -0x1.1469faa77a357p-34},
                                            {0x1.e9f4158p-1, -0x1.39d225a27d387p-29},
                                            {0x1.d906bdp-1, -0x1.9ae573aea067cp-30},
                                            {0x1.c38b2fp-1, 0x1.80bdb0d23e9d1p-29},
                                            {0x1.a9b6628p-1, 0x1.0ea1a3033ec62p-29},
                                            {0x1.8bc8068p-1, 0x1.8a8ba05a743dap-28},
                                            {0x1.6a09e68p-1, -0x1.80c4336f74d05p-29},
                                            {0x1.44cf328p-1, -0x1.7b7114f3fc4afp-28},
                                            {0x1.1c73b38p-1, 0x1.ae68c86c9774ap-29},
                                            {0x1.e2b5d38p-2, 0x1.bd8ec78362475p-36},
                                            {0x1.87de2a8p-2, -0x1.51569d2e59dbap-30},
                                            {0x1.294063p-2, -0x1.2a60fa574a369p-30},
                                            {0x1.8f8b84p-3, -0x1.cb2cfaa4da337p-30},
                                            {0x1.917a6cp-4, -0x1.eb25ea0f138c7p-31},
                                            {0, 0},
                                            {-0x1.917a6cp-4, 0x1.eb25ea0f138c7p-31},
                                            {-0x1.8f8b84p-3, 0x1.cb2cfaa4da337p-30},
                                            {-0x1.294063p-2, 0x1.2a60fa574a369p-30},
                                            {-0x1.87de2a8p-2, 0x1.51569d2e59dbap-30},
                                            {-0x1.e2b5d38p-2, -0x1.bd8ec78362475p-36},
                                            {-0x1.1c73b38p-1, -0x1.ae68c86c9774ap-29},
                                            {-0x1.44cf328p-1, 0x1.7b7114f3fc4afp-28},
                                            {-0x1.6a09e68p-1, 0x1.80c4336f74d05p-29},
                                            {-0x1.8bc8068p-1, -0x1.8a8ba05a743dap-28},
                                            {-0x1.a9b6628p-1, -0x1.0ea1a3033ec62p-29},
                                            {-0x1.c38b2fp-1, -0x1.80bdb0d23e9d1p-29},
                                            {-0x1.d906bdp-1, 0x1.9ae573aea067cp-30},
                                            {-0x1.e9f4158p-1, 0x1.39d225a27d387p-29},
                                            {-0x1.f6297dp-1, 0x1.1469faa77a357p-34},
                                            {-0x1.fd88dap-1, -0x1.e89292cf04139p-28},
                                            {-0x1p+0, 0},
                                            {-0x1.fd88dap-1, -0x1.e89292cf04139p-28},
                                            {-0x1.f6297dp-1, 0x1.1469faa77a357p-34},
                                            {-0x1.e9f4158p-1, 0x1.39d225a27d387p-29},
                                            {-0x1.d906bdp-1, 0x1.9ae573aea067cp-30},
                                            {-0x1.c38b2fp-1, -0x1.80bdb0d23e9d1p-29},
                                            {-0x1.a9b6628p-1, -0x1.0ea1a3033ec62p-29},
                                            {-0x1.8bc8068p-1, -0x1.8a8ba05a743dap-28},
                                            {-0x1.6a09e68p-1, 0x1.80c4336f74d05p-29},
                                            {-0x1.44cf328p-1, 0x1.7b7114f3fc4afp-28},
                                            {-0x1.1c73b38p-1, -0x1.ae68c86c9774ap-29},
                                            {-0x1.e2b5d38p-2, -0x1.bd8ec78362475p-36},
                                            {-0x1.87de2a8p-2, 0x1.51569d2e59dbap-30},
                                            {-0x1.294063p-2, 0x1.2a60fa574a369p-30},
                                            {-0x1.8f8b84p-3, 0x1.cb2cfaa4da337p-30},
                                            {-0x1.917a6cp-4, 0x1.eb25ea0f138c7p-31}};

// The sine of the angle plus so many steps, as sin(a + r) = sin a + r cos a + ..., for the nearest multiple a of a
// step. What is rounded before the last addition is under a 400th of the result, so the error is below 0.51 units.
// Large angles, and those very close to a multiple, need more digits of pi and are left to `general`.
ALWAYS_INLINE double turned_sine(double angle, unsigned extra_steps, ElementaryFunction *general) {
    // The first two parts have 32 bits, so their products with a count of steps are exact.
    static const double STEP[] = {0x1.921fb544p-4, 0x1.0b4611a6p-38, 0x1.3198a2e037073p-73};
    const double rounder = 0x1.8p52;
    double rounded = (angle * 0x1.45f306dc9c883p+3) + rounder;
    double steps = rounded - rounder;
    double roughly = angle - (steps * STEP[0]);
    double r = roughly - (steps * (STEP[1] + STEP[2]));
    if (UNLIKELY(!(__builtin_fabs(angle) < 0x1p16) || __builtin_fabs(r) < 0x1p-30)) {
        return general(angle, 0);
    }
    uint64_t index = (uint64_t)(Value){.as_double = rounded}.as_long + extra_steps;
    Split sine = SINES[index % STEPS_PER_TURN];
    Split cosine = SINES[(index + STEPS_PER_RIGHT_ANGLE) % STEPS_PER_TURN];
    double r_head = head_of(r);
    double r_rest = ((roughly - r_head) - (steps * STEP[1])) - (steps * STEP[2]);
    double z = r * r;
    double even = (-1. / 2 + (z * (1. / 24))) + ((z * z) * (-1. / 720 + (z * (1. / 40320))));
    double odd = (-1. / 6 + (z * (1. / 120))) + ((z * z) * (-1. / 5040 + (z * (1. / 362880))));
    double slope = cosine.head * r_head;
    double sum = sine.head + slope;
    double rest = (((sine.head - sum) + slope) + sine.rest) + ((cosine.head * r_rest) + (cosine.rest * r));
    return sum + (rest + (z * (((sine.head + sine.rest) * even) + (((cosine.head + cosine.rest) * r) * odd))));
}

static double sine(double angle, double ignored UNUSED) {
    return turned_sine(angle, 0, library_sine);
}

static double cosine(double angle, double ignored UNUSED) {
    return turned_sine(angle, STEPS_PER_RIGHT_ANGLE, library_cosine);
}

ElementaryFunction *elementary_function(const Method *method) {
    switch (method->intrinsic) {
    case INTRINSIC_SINE:
        return sine;
    case INTRINSIC_COSINE:
        return cosine;
    case INTRINSIC_TANGENT:
        return tangent;
    case INTRINSIC_EXPONENTIAL:
        return exponential;
    case INTRINSIC_LOGARITHM:
        return logarithm;
    case INTRINSIC_DECIMAL_LOGARITHM:
        return decimal_logarithm;
    default:
        return power;
    }
}
