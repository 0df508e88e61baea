// An object's lock, wait set and identity hash. monitor/lock_word.h has the fast paths.
#ifndef CORTADO_MONITOR_MONITOR_H
#define CORTADO_MONITOR_MONITOR_H

#include "monitor/lock_word.h"
#include "object/handle.h"

// Owners that are no thread's lock id.
enum { MONITOR_UNOWNED = 0, MONITOR_DEFLATED = 1 };

typedef struct Waiter Waiter;

// First in, first out.
typedef struct WaiterQueue {
    Waiter *first;
    Waiter *last;
} WaiterQueue;

typedef struct Monitor {
    // All that an uncontended enter and exit touch.
    _Alignas(64) _Atomic uint32_t owner; // A Thread.lock_id.
    uint32_t reentries;
    _Atomic uint32_t exit_duty;    // Not 0: an exit must fence and look for a thread to wake.
    _Atomic uint32_t acquisitions; // Only the owner writes it, so it needs no atomic instruction.

    Ref object; // Weak. Null while the monitor is free.
    _Atomic uint32_t hash;
} Monitor;

// Reads the knobs and reserves the table. Call it after the options are read, before any thread is attached.
void monitors_initialize(void);
// The value of Thread.monitor_table.
char *monitor_table_base(void);

// The fast paths, which reach no safepoint. False means: call monitor_enter.
bool monitor_try_enter(Thread *self, Ref object);
// Objects may move.
void monitor_enter(Thread *self, Handle object);
// Reaches no safepoint. False if the caller is not the owner.
bool monitor_exit(Thread *self, Ref object);
// The rest of an exit that has stored the owner and seen an exit duty. Reaches no safepoint, walks no stack.
void monitor_finish_exit(Thread *self, Monitor *monitor);

// Reaches no safepoint. For another thread the answer holds only while that one is stopped.
bool monitor_is_held_by(const Thread *thread, Ref object);
// Null if there is none.
Thread *monitor_owner(Ref object);

// The identity hash, or 0 if the object has none yet. Reaches no safepoint.
uint32_t monitor_peek_hash(Ref object);
// Gives the object one if need be. Objects may move.
uint32_t monitor_hash(Thread *self, Handle object);

// For the collector, in a pause, once it knows what survives (finalizable objects included): visits the
// weak slot of each monitor's object. The visitor updates the slot, or stores null if the object is dead.
// The lock word is copied like the rest of the object. A clone's lock word starts as 0.
void monitors_visit_weak(RootVisitor *visitor);

#endif
