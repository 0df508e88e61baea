#include "x86/cpu.h"

#include "base/flags.h"

#include <sys/platform/x86.h>

static bool has_avx512(void) {
    return CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512BW) && CPU_FEATURE_ACTIVE(AVX512DQ) &&
           CPU_FEATURE_ACTIVE(AVX512VL) && CPU_FEATURE_ACTIVE(AVX512_VBMI);
}

// The C library has asked the processor already. Asking again is dear: a hypervisor traps each CPUID.
uint32_t cpu_features(void) {
    bool avx = flags.use_avx >= 1 && CPU_FEATURE_ACTIVE(AVX);
    bool avx2 = avx && flags.use_avx >= 2 && CPU_FEATURE_ACTIVE(AVX2);
    const bool present[] = {
        [CPU_POPCNT] = CPU_FEATURE_ACTIVE(POPCNT),
        [CPU_LZCNT] = avx && CPU_FEATURE_ACTIVE(LZCNT),
        [CPU_BMI1] = avx && CPU_FEATURE_ACTIVE(BMI1),
        [CPU_BMI2] = avx && CPU_FEATURE_ACTIVE(BMI2),
        [CPU_ADX] = avx && CPU_FEATURE_ACTIVE(ADX),
        [CPU_AVX] = avx,
        [CPU_AVX2] = avx2,
        [CPU_FMA] = avx && CPU_FEATURE_ACTIVE(FMA),
        [CPU_AES] = avx && CPU_FEATURE_ACTIVE(AES),
        [CPU_CLMUL] = avx && CPU_FEATURE_ACTIVE(PCLMULQDQ),
        [CPU_SHA] = avx && CPU_FEATURE_ACTIVE(SHA),
        [CPU_WIDE_AES] = avx2 && CPU_FEATURE_ACTIVE(VAES),
        [CPU_WIDE_CLMUL] = avx2 && CPU_FEATURE_ACTIVE(VPCLMULQDQ),
        [CPU_AVX512] = avx2 && flags.use_avx >= 3 && has_avx512(),
    };
    uint32_t features = 0;
    for (size_t feature = 0; feature < COUNT_OF(present); feature++) {
        features |= (uint32_t)present[feature] << feature;
    }
    return features;
}

bool cpu_is_supported(void) {
    return CPU_FEATURE_ACTIVE(SSE4_2);
}
