// What this processor offers beyond SSE4.2, which Cortado requires.
#ifndef CORTADO_X86_CPU_H
#define CORTADO_X86_CPU_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    CPU_POPCNT,
    CPU_LZCNT,
    CPU_BMI1, // TZCNT, ANDN
    CPU_BMI2, // SHLX, SHRX, SARX, RORX, MULX
    CPU_ADX,
    CPU_AVX,
    CPU_AVX2,
    CPU_FMA,
    CPU_AES,
    CPU_CLMUL,
    CPU_SHA,
    CPU_WIDE_AES,
    CPU_WIDE_CLMUL,
    CPU_AVX512, // F, BW, DQ and VL, and VBMI, which rules out the early processors that 64-byte vectors slow down.
} CpuFeature;

bool cpu_is_supported(void);

// A bit for each CpuFeature, less those that -XX:UseAVX rules out. With 0, only POPCNT is left, which
// every processor with SSE4.2 has.
uint32_t cpu_features(void);

static inline bool cpu_has(CpuFeature feature) {
    return (cpu_features() >> feature & 1) != 0;
}

#endif
