// Reference stores from C, with the barriers of the set in use. None reaches a safepoint.
#ifndef CORTADO_GC_BARRIER_H
#define CORTADO_GC_BARRIER_H

#include "gc/barrier_shape.h"
#include "object/object.h"
#include "thread/thread.h"

// A release store. A volatile one needs a fence after it.
void object_store_ref(Thread *self, Ref object, size_t offset, Ref value);
// Checks neither the index nor the type.
void array_store_ref(Thread *self, Ref array, int32_t index, Ref value);
// Sequentially consistent. Returns what the slot held, which is `expected` exactly on success.
Ref object_compare_exchange_ref(Thread *self, Ref object, size_t offset, Ref expected, Ref value);

// Slow path of the G1 pre-barrier: `object` is not null and marking is active.
void barrier_log_overwritten(Thread *self, Ref object);

// For a reference read from a weak place, or about to be overwritten in a root that marking scans concurrently.
static inline void barrier_keep_alive(Thread *self, Ref object) {
    if (UNLIKELY(self->satb_active) && object != REF_NULL) {
        barrier_log_overwritten(self, object);
    }
}

// One pair of barriers for any stores to `count` adjacent slots, with no safepoint from the first to the second.
void barrier_before_range(Thread *self, const Ref *slots, size_t count);
void barrier_after_range(Thread *self, const Ref *slots, size_t count);

#endif
