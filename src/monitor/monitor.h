// An object's lock, wait set and identity hash. monitor/lock_word.h has the fast paths.
#ifndef CORTADO_MONITOR_MONITOR_H
#define CORTADO_MONITOR_MONITOR_H

#include "monitor/lock_word.h"
#include "object/handle.h"

// Owners that are no thread's lock id.
enum { MONITOR_UNOWNED = 0, MONITOR_DEFLATED = 1, MONITOR_SPARE = 2 };

typedef struct Waiter Waiter;

// A ring, oldest first. Null if empty.
typedef _Atomic(Waiter *) WaiterQueue;

typedef struct Monitor {
    // All that an uncontended enter and exit touch.
    _Alignas(64) _Atomic uint32_t owner; // A Thread.lock_id.
    uint32_t reentries;
    _Atomic uint32_t exit_duty;    // Not 0: an exit must fence and look for a thread to wake.
    _Atomic uint32_t acquisitions; // The owner counts its own as it leaves, with no atomic instruction.

    _Atomic uint32_t idle_exits; // Exits in a row whose duty came to nothing.
    Mutex queue_lock;            // Guards changes to the next six, to exit_duty and to the hash.
    uint16_t spinning_waiters;   // How many have Waiter.is_spinning.
    _Atomic bool has_follower;   // The woken thread is watching a burst (monitor/burst.h).
    _Atomic uint8_t follows_to_skip;
    WaiterQueue entry_queue;
    WaiterQueue wait_set;
    _Atomic(Waiter *) woken;  // The one in the entry queue that exits count on to be awake, if any.
    _Atomic(Thread *) napper; // See monitor/burst.h.

    // A spinner writes to this line, and only reads the one that the owner needs.
    _Alignas(64) SpinState spin;
    // A thread gives way if the lock is taken every so many nanoseconds without it. 0 unless that last paid.
    _Atomic uint32_t burst_pace;
    Ref object; // Weak. Null once the monitor is deflated.
    _Atomic uint32_t hash;
    uint32_t acquisitions_at_sweep;
    _Atomic uint32_t heir;        // The lock id of the first in the entry queue, or 0.
    _Atomic int64_t handoff_time; // From when that one is starving (monitor/turns.h).
    _Atomic int64_t woken_at;
    struct Monitor *next_free;
    _Atomic(struct MonitorRecord *) record; // Null unless statistics are kept (monitor/statistics.h).
} Monitor;

// Tells the runtime that a thread has joined an entry queue, by itself or by being notified. The caller
// is active and holds the queue's lock.
extern void (*monitor_queued_hook)(Thread *thread);

// Reads the knobs and reserves the table. Call it after the options are read, before any thread is attached.
void monitors_initialize(void);
// The value of Thread.monitor_table.
char *monitor_table_base(void);

// Threads count inflations and spins privately, and add them to the shared counters in batches. This adds the rest.
// The thread is the caller or is stopped.
void monitor_flush_counts(Thread *thread);

// The fast paths, which reach no safepoint. False means: call monitor_enter.
bool monitor_try_enter(Thread *self, Ref object);
// Objects may move.
void monitor_enter(Thread *self, Handle object);
// Reaches no safepoint. False if the caller is not the owner.
bool monitor_exit(Thread *self, Ref object);
// The rest of an exit that has stored the owner and seen an exit duty. Reaches no safepoint, walks no stack.
void monitor_finish_exit(Thread *self, Monitor *monitor);

// Gives a lock that the caller holds a monitor. Objects may move.
Monitor *monitor_inflate_held(Thread *self, Handle object);
// Exits every monitor that the caller still holds. Thin locks are not found.
void monitor_exit_all(Thread *self);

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
