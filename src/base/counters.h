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
    X(MIXED_COLLECTIONS,   "mixed collections") \
    X(MARKING_CYCLES,      "concurrent marking cycles") \
    X(EVACUATION_FAILURES, "evacuations short of space") \
    X(STRESS_CHANCES,      "chances to collect under stress") \
    X(FULL_COLLECTIONS,    "full collections") \
    X(SAFEPOINTS,          "safepoints") \
    X(HANDSHAKES,          "handshakes") \
    X(FUTEX_CALLS,         "futex calls") \
    X(PROCESS_FENCES,      "process-wide fences") \
    X(MONITORS_INFLATED,   "monitors inflated") \
    X(MONITORS_DEFLATED,   "monitors deflated") \
    X(MONITOR_SLEEPS,      "sleeps to enter a monitor") \
    X(MONITOR_NAPS,        "naps during another thread's burst") \
    X(MONITOR_HANDOFFS,    "monitors handed to a starving thread") \
    X(SPINS_WON,           "spins won") \
    X(SPINS_SAFEPOINT,     "spins left for a safepoint") \
    X(SPINS_OWNER_IDLE,    "spins left with the owner not running") \
    X(SPINS_CROWDED,       "spins refused for too many spinners") \
    X(SPINS_LOST_RACE,     "spins left on a lost compare-and-swap") \
    X(SPINS_OWNER_CHANGED, "spins left on a change of owner") \
    X(SPINS_SPENT,         "spins that spent their budget") \
    X(FENCE_MODE_CHANGES,  "changes of fence mode") \
    X(COMPILE_MICROS,      "microseconds spent compiling") \
    X(SAVED_CODE_USED,     "methods installed from a cache") \
    X(SAVED_CODE_REFUSED,  "attempts to do so that failed") \
    X(CODE_NOT_SAVED,      "compiled methods that could not be saved") \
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
