// Math's elementary functions, from the C library. Its results are closer to the exact ones than
// StrictMath's, as Math allows, and come several times faster.
#ifndef CORTADO_X86_KERNELS_ELEMENTARY_H
#define CORTADO_X86_KERNELS_ELEMENTARY_H

#include "object/intrinsics.h"

bool is_elementary(const Method *method);
// A leaf with the method's parameters and C's convention. The library is loaded at the first call; null if it is
// missing.
const void *elementary_function(const Method *method);

#endif
