// Clocks, in nanoseconds.
#ifndef CORTADO_OS_CLOCK_H
#define CORTADO_OS_CLOCK_H

#include "base/common.h"

int64_t clock_monotonic_nanos(void);
// Since 1970.
int64_t clock_wall_nanos(void);

#endif
