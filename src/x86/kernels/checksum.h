// What the kernels of the checksums share.
#ifndef CORTADO_X86_KERNELS_CHECKSUM_H
#define CORTADO_X86_KERNELS_CHECKSUM_H

#include "x86/kernels/kernel.h"

typedef uint32_t Checksum(uint32_t sum, const uint8_t *bytes, size_t size);

// `bytes` is null if they are out of bounds.
ALWAYS_INLINE KernelResult add_bytes(Checksum *checksum, int32_t sum, const uint8_t *bytes, int64_t size) {
    if (bytes == NULL) {
        return KERNEL_DECLINED;
    }
    return kernel_is_too_long(size) ? KERNEL_TOO_LONG : kernel_result(checksum((uint32_t)sum, bytes, size));
}

static inline const uint8_t *memory_bytes(const uint8_t *address, int32_t start, int64_t size) {
    return address == NULL || size < 0 ? NULL : address + start;
}

#endif
