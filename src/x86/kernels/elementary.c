#include "x86/kernels/elementary.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <pthread.h>

static void *library;
static double (*library_power)(double base, double exponent);

static void load_library(void) {
    library = dlopen(LIBM_SO, RTLD_LAZY);
    library_power = library == NULL ? NULL : dlsym(library, "pow");
}

static double power(double base, double exponent) {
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
    return library_power(base, exponent);
}

bool is_elementary(const Method *method) {
    return method->intrinsic >= INTRINSIC_SINE && method->intrinsic <= INTRINSIC_POWER;
}

const void *elementary_function(const Method *method) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    if (library_power == NULL) {
        return NULL;
    }
    return method->intrinsic == INTRINSIC_POWER ? (const void *)power : dlsym(library, method_name(method));
}
