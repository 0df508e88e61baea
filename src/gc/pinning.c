#include "gc/pinning.h"

#include "gc/region.h"

void pin_count_add(Ref object, int32_t change) {
    // Relaxed: only a pause reads the count, and this thread stops before one begins.
    atomic_fetch_add_explicit(&region_of(object)->pin_count, (uint32_t)change, memory_order_relaxed);
}

void pin_count_now(Thread *thread) {
    if (thread->uncounted_pin != REF_NULL) {
        pin_count_add(thread->uncounted_pin, 1);
        thread->uncounted_pin = REF_NULL;
    }
}
