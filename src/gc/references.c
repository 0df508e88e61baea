#include "gc/references.h"

#include "gc/card_table.h"
#include "gc/object_walk.h"
#include "gc/roots.h"
#include "object/field.h"
#include "os/futex.h"
#include "thread/transition.h"

#include <stdlib.h>

static Ref pending_list;
// Whether the list has entries, for a thread that is not active.
static _Atomic uint32_t pending_signal;

static struct {
    int64_t lifetime;
    int64_t clock; // Milliseconds, as of the latest pause.
    int64_t origin_nanos;
    _Atomic(const Class *) class; // SoftReference, once a trace has met one.
    const Field *clock_field;
} soft;

void references_set_soft_lifetime(int64_t millis) {
    soft.lifetime = millis;
}

static void note_soft_class(const Class *class) {
    const Class *root = class;
    while (class_super(root)->kind == CLASS_SOFT_REFERENCE) {
        root = class_super(root);
    }
    atomic_store_explicit(&soft.class, root, memory_order_relaxed);
}

static Ref *next_slot(Ref reference) {
    return object_field(reference, well_known_offsets.reference_next);
}

bool reference_is_discoverable(Ref reference, const Class *class) {
    if (class->kind == CLASS_FINAL_REFERENCE) {
        // It keeps its referent after it has been enqueued, until the finalizer has run.
        return *next_slot(reference) == REF_NULL;
    }
    if (class->kind != CLASS_SOFT_REFERENCE) {
        return true;
    }
    if (atomic_load_explicit(&soft.class, memory_order_relaxed) == NULL) {
        note_soft_class(class);
    }
    int64_t last_use = OBJECT_FIELD(int64_t, reference, well_known_offsets.soft_reference_timestamp);
    return soft.lifetime < 0 || soft.clock - last_use > soft.lifetime;
}

void references_take_over(ReferenceList *list, ReferenceList *other) {
    for (uint32_t i = 0; i < other->count; i++) {
        VECTOR_PUSH(NULL, list, other->items[i]);
    }
    free(other->items);
    *other = (ReferenceList){0};
}

static void enqueue(Ref reference) {
    Ref *link = object_field(reference, well_known_offsets.reference_discovered);
    *link = pending_list;
    card_dirty_slot(link);
    pending_list = reference;
}

// A reference that the program has cleared since it was discovered is not enqueued.
static bool has_dead_referent(Ref reference, Tracer *tracer) {
    return liveness_denies(tracer->liveness, *referent_slot(reference));
}

static void keep_referent(Ref reference, Tracer *tracer) {
    tracer->keep->visit(tracer->keep, referent_slot(reference));
}

static void clear_dead(const ReferenceList *discovered, ClassKind weakest, ClassKind strongest, Tracer *tracer) {
    for (uint32_t i = 0; i < discovered->count; i++) {
        Ref reference = discovered->items[i].reference;
        ClassKind kind = discovered->items[i].kind;
        if (kind < strongest || kind > weakest) {
            continue;
        }
        if (has_dead_referent(reference, tracer)) {
            *referent_slot(reference) = REF_NULL;
            enqueue(reference);
        } else {
            keep_referent(reference, tracer);
        }
    }
}

static void revive_for_finalization(const ReferenceList *discovered, Tracer *tracer) {
    for (uint32_t i = 0; i < discovered->count; i++) {
        Ref reference = discovered->items[i].reference;
        if (discovered->items[i].kind != CLASS_FINAL_REFERENCE) {
            continue;
        }
        if (has_dead_referent(reference, tracer)) {
            *next_slot(reference) = reference;
            enqueue(reference);
        }
        keep_referent(reference, tracer);
    }
    // Only now, so that a dead object which another dead one refers to is finalized along with it.
    tracer->complete(tracer);
}

void references_settle(ReferenceList *discovered, Tracer *tracer) {
    clear_dead(discovered, CLASS_WEAK_REFERENCE, CLASS_SOFT_REFERENCE, tracer);
    revive_for_finalization(discovered, tracer);
    clear_dead(discovered, CLASS_PHANTOM_REFERENCE, CLASS_PHANTOM_REFERENCE, tracer);
    free(discovered->items);
    *discovered = (ReferenceList){0};
}

void references_visit_roots(RootVisitor *visitor) {
    visitor->visit(visitor, &pending_list);
}

// SoftReference.get copies this static field into the reference's timestamp.
static void advance_soft_clock(void) {
    const Class *class = atomic_load_explicit(&soft.class, memory_order_relaxed);
    if (class == NULL) {
        return;
    }
    if (soft.clock_field == NULL) {
        soft.clock_field = class_declared_field(class, symbol_from("clock"), symbol_from("J"));
        soft.origin_nanos = clock_monotonic_nanos();
    }
    if (soft.clock_field != NULL) {
        soft.clock = (clock_monotonic_nanos() - soft.origin_nanos) / NANOS_PER_MILLI;
        OBJECT_FIELD(int64_t, class_mirror(class), soft.clock_field->offset) = soft.clock;
    }
}

void references_publish(void) {
    advance_soft_clock();
    if (pending_list != REF_NULL && atomic_exchange(&pending_signal, 1) == 0) {
        futex_wake_all(&pending_signal);
    }
}

bool references_are_pending(void) {
    return pending_list != REF_NULL;
}

Ref references_take_pending(void) {
    Ref list = pending_list;
    pending_list = REF_NULL;
    pending_signal = 0;
    return list;
}

void references_await_pending(Thread *self) {
    while (pending_list == REF_NULL) {
        thread_enter_blocked(self);
        futex_wait(&pending_signal, 0, DEADLINE_NEVER);
        thread_leave_blocked(self);
    }
}
