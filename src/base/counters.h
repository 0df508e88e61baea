// Process-wide counts of what the VM did. They are shared, so count only on slow paths.
#ifndef CORTADO_BASE_COUNTERS_H
#define CORTADO_BASE_COUNTERS_H

#include "base/common.h"

#include <stdatomic.h>

// clang-format off
#define VM_COUNTERS(X) \
    X(CLASSES_LOADED,      "classes loaded") \
    X(CLASSES_UNLOADED,    "classes unloaded") \
    X(YOUNG_COLLECTIONS,   "young collections") \
    X(FULL_COLLECTIONS,    "full collections") \
    X(SAFEPOINTS,          "safepoints") \
    X(HANDSHAKES,          "handshakes") \
    X(PROCESS_FENCES,      "process-wide fences") \
    X(MONITORS_INFLATED,   "monitors inflated") \
    X(METHODS_COMPILED,    "methods compiled") \
    X(DEOPTIMIZATIONS,     "deoptimisations")
// clang-format on

#define AS_ENUMERATOR(name, description) COUNTER_##name,
typedef enum Counter { VM_COUNTERS(AS_ENUMERATOR) COUNTER_COUNT } Counter;
#undef AS_ENUMERATOR

extern _Atomic uint64_t counter_values[COUNTER_COUNT];

static inline void counter_add(Counter counter, uint64_t amount) {
    atomic_fetch_add_explicit(&counter_values[counter], amount, memory_order_relaxed);
}

static inline uint64_t counter_value(Counter counter) {
    return atomic_load_explicit(&counter_values[counter], memory_order_relaxed);
}

// Prints a line for each counter on stdout, for -XX:+PrintCounters.
void counters_print(void);

#endif
