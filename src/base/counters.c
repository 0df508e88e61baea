#include "base/counters.h"

#include <inttypes.h>
#include <stdio.h>

_Atomic uint64_t counter_values[COUNTER_COUNT];

#define AS_DESCRIPTION(name, description) description,
static const char *const descriptions[] = {VM_COUNTERS(AS_DESCRIPTION)};
#undef AS_DESCRIPTION

void counters_print(void) {
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
        printf("%12" PRIu64 " %s\n", counter_value(counter), descriptions[counter]);
    }
    fflush(stdout);
}
