// The adaptive spin: one attempt to take a word that is 0 when it is free. The same loop serves thin
// locks, monitors and permits. It never reaches a safepoint, but leaves when one is pending.
#ifndef CORTADO_MONITOR_SPIN_H
#define CORTADO_MONITOR_SPIN_H

#include "thread/thread.h"

// The counted ones are in the order of their COUNTER_SPINS_ rows.
typedef enum SpinOutcome {
    SPIN_WON,
    SPIN_SAFEPOINT,
    SPIN_OWNER_IDLE,
    SPIN_CROWDED,
    SPIN_LOST_RACE,
    SPIN_OWNER_CHANGED,
    SPIN_SPENT,
    SPIN_COUNTED_OUTCOMES,
    SPIN_DECLINED = SPIN_COUNTED_OUTCOMES, // No budget, or one processor.
    SPIN_GONE,                             // The word has a tag: the lock now lives elsewhere.
} SpinOutcome;

typedef struct SpinTarget {
    _Atomic uint32_t *word; // While it is taken, it names its owner as a thin lock word does.
    uint32_t claim;         // What the winner stores.
    SpinState *state;
    const void *guarded; // What the winner is likely to write first, or null. It is only ever prefetched.
    bool has_sleepers;   // Whom an exit would wake if it knew of no successor.
} SpinTarget;

// The caller is not the successor afterwards. If it was one, it must fence and try again before it sleeps.
SpinOutcome spin_attempt(Thread *self, const SpinTarget *target);

// Whether a permit is likely to come soon enough, and from another processor.
bool spin_may_earn_permit(const Parker *parker);
// True if it took the permit.
bool spin_for_permit(Thread *self, Parker *parker);
// Parks, and learns from the length of the sleep. Objects may move. False if the deadline came first.
bool sleep_for_permit(Thread *self, Parker *parker, int64_t deadline);
// All three in turn.
bool spin_then_park(Thread *self, Parker *parker, int64_t deadline);

// Lets spinners on the same processor know that this thread is not running when they are.
void spin_note_processor(Thread *self);

// For monitor_flush_counts.
void spin_flush_outcomes(Thread *thread);

// Called in mid-spin, at each check after the first 50 probes. Null removes it.
void monitor_set_spin_callback(void (*callback)(Thread *self, const SpinTarget *target, uint32_t probes));

#endif
