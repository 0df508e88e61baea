#include "runtime/kernels.h"

static const Kernel kernels[INTRINSIC_COUNT];

const Kernel *kernel_find(Intrinsic intrinsic) {
    return kernels[intrinsic].function == NULL ? NULL : &kernels[intrinsic];
}
