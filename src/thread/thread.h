// The record of a thread that the VM knows. Generated code has it in a register, so what that code
// reads comes first. References are plain 32-bit values here: this room does not look into objects.
#ifndef CORTADO_THREAD_THREAD_H
#define CORTADO_THREAD_THREAD_H

#include "os/mutex.h"
#include "thread/parker.h"

#include <stdatomic.h>

typedef enum ThreadState {
    THREAD_ACTIVE,  // In Java code or in the VM: may touch the heap, and a safepoint waits for it.
    THREAD_NATIVE,  // In JNI code.
    THREAD_BLOCKED, // Waiting inside the VM.
} ThreadState;

// Thread.poll is the stack limit plus these bits. POLL_TRAP is set exactly while a request is, and
// makes any stack pointer compare as below the word.
#define POLL_SAFEPOINT ((uintptr_t)1)
#define POLL_HANDSHAKE ((uintptr_t)2)
#define POLL_FENCE ((uintptr_t)4)   // Not a request: transitions must fence.
#define POLL_CONTROL ((uintptr_t)8) // Thread.stop, suspend and the like: served only by a poll in Java code.
#define POLL_REQUESTS (POLL_SAFEPOINT | POLL_HANDSHAKE | POLL_CONTROL)
#define POLL_TRANSITION_MASK ((uintptr_t)0xff)
#define POLL_TRAP ((uintptr_t)1 << 62)

enum {
    THREAD_MAX_ARGUMENTS = 256,
    THREAD_SPIN_OUTCOMES = 8,
    THREAD_ID_BITS = 20,
    THREAD_ID_SHIFT = 32 - THREAD_ID_BITS,
};

// The youngest Java frame of a thread that is running C. `fp` is null in Java code and without frames.
typedef struct FrameAnchor {
    void *fp;
    const void *pc; // May be null unless the frame is compiled.
} FrameAnchor;

// A stack of root slots (object/handle.h). Saving and restoring `top` opens and closes a scope.
typedef struct HandleStack {
    uint32_t *top;
} HandleStack;

// The search for deleted JNI local references (jdk/jni/local_references.c).
typedef struct LocalHoles {
    uint32_t *top; // Of the stack, when the search began.
    uint32_t *position;
    size_t debt; // Slots that it has looked at.
    size_t deletions;
} LocalHoles;

// How often and how long a thread was in some state, for ThreadMXBean.
typedef struct ThreadTimes {
    int64_t count;
    int64_t nanos;
    int64_t since; // 0 unless the state is being timed now.
} ThreadTimes;

typedef struct Thread Thread;

struct Thread {
    const void *jni_functions; // First, so that a Thread is its own JNIEnv.
    _Atomic uintptr_t poll;
    uint64_t allocation_top; // These two are in units of 8 bytes from the heap base (gc/barrier_shape.h).
    uint64_t allocation_end;
    uint8_t *card_table;
    uint8_t satb_active;
    FrameAnchor last_frame;
    _Atomic uint32_t state;               // ThreadState
    uint32_t lock_id;                     // The record's number << THREAD_ID_SHIFT. Never 0.
    _Atomic uint32_t *serialization_line; // Null unless the page is in use (thread/transition.h).
    char *monitor_table;                  // See monitor/lock_word.h.
    uint32_t pending_exception;           // A root.
    uint32_t java_thread;                 // A root: the java.lang.Thread, or 0.
    HandleStack local_references;         // JNI's
    HandleStack handles;                  // The VM's own

    uintptr_t stack_limit; // Java frames end above this; the rest of the stack is for C.
    char *stack_low;
    char *stack_high;
    Thread *next; // In the list of all threads (thread/thread_list.h).
    Thread *previous;
    const char *name;   // Of a thread that has no java.lang.Thread.
    int32_t kernel_id;  // 0 until the thread runs.
    int64_t created_at; // On the monotonic clock.
    bool has_signal_stack;
    uint32_t fenced_transitions;

    // The monitors'.
    uint32_t hash_state;
    uint32_t contentions;  // This and the next six are monitor/burst.c's.
    uint32_t steady_parks; // Its latest parks, in a row, for a lock whose sections are not short.
    uint32_t reviewed_acquisitions;
    const struct Monitor *reviewed_monitor;
    int64_t reviewed_at;
    int64_t lock_permit_at; // When it last came back from parking for a lock that others may barge into.
    int64_t fair_permit_at; // The same for a fair lock, or 0 once it has unparked somebody since.
    uint32_t spin_outcomes[THREAD_SPIN_OUTCOMES]; // Not yet added to the shared counters.
    uint32_t inflations;                          // Nor these.
    uint32_t jni_monitors;                        // How many it has entered through JNI and not left.
    struct Monitor *entering;                     // The monitor that it sleeps to enter.
    struct Monitor *waiting_on;                   // The monitor in whose wait set it is.

    // Java threads' (runtime/thread_control.h, runtime/synchronization.h).
    uint32_t stop_exception; // A root.
    _Atomic bool is_suspended;
    bool is_daemon;
    bool is_started_by_java;
    ThreadTimes blocked;
    ThreadTimes waited;

    // The collector's.
    uint32_t uncounted_pin; // An object that this thread pinned since the last pause (gc/pinning.h), or 0.
    uint32_t allocation_buffer_words;
    uint32_t allocation_limit; // The buffer's true end. Only the part up to allocation_end has been zeroed.
    uint32_t *satb_buffer;
    uint64_t satb_index;      // Free entries: the buffer fills downwards.
    uint64_t allocated_bytes; // Counts the current allocation buffer up to allocation_end.

    LocalHoles local_holes;
    struct RecordedThread *recorded; // The recorder's.

    // The runtime's.
    struct LoadInProgress *loads_in_progress;
    struct SpilledLocks *spilled_locks;

    uint64_t overflow_arguments[THREAD_MAX_ARGUMENTS];

    // Records are reused but never freed, so a stale pointer may still reach what follows, and `poll`,
    // `state` and `lock_id`. Everything else is zeroed for each thread.
    _Alignas(64) Mutex handshake_lock;
    struct Handshake *handshakes;   // Guarded by handshake_lock.
    _Atomic int32_t last_processor; // Spinners read it, so it lies apart from what changes often.
    struct Monitor *spare_monitors; // See monitor/table.h. They pass to the record's next thread.
    _Alignas(64) Parker wakeup;     // For the VM's own waits, which all check their cause in a loop.
    Parker permit;                  // LockSupport's.
};

extern _Thread_local Thread *thread_local_current;

// Null on a thread that is not attached.
static inline Thread *thread_current(void) {
    return thread_local_current;
}

// A blocked record in no list, for the caller to fill. Null if there are too many threads.
Thread *thread_record_new(void);
// The record is blocked and in no list.
void thread_record_free(Thread *thread);
// Sets or clears POLL_FENCE in every record, present and future.
void thread_records_set_fence_bit(bool is_set);
// The record with that lock id. Bits below THREAD_ID_SHIFT are ignored.
Thread *thread_from_lock_id(uint32_t lock_id);

// Makes `self` the calling thread's record, and finds its stack.
void thread_bind(Thread *self);
void thread_unbind(Thread *self);
// Moves the limit that polls check, as when raising StackOverflowError needs more room.
void thread_set_stack_limit(Thread *self, uintptr_t limit);
// The stack to ask the system for so that Java frames get `java_size` bytes.
size_t thread_stack_size_for(size_t java_size);

// Set and clear POLL_ bits of any thread, keeping POLL_TRAP in step. Both are full fences.
void thread_poll_set(Thread *thread, uintptr_t bits);
void thread_poll_clear(Thread *thread, uintptr_t bits);

// Whether safepoint_poll has anything to do.
static inline bool thread_poll_is_pending(const Thread *self) {
    return (atomic_load_explicit(&self->poll, memory_order_relaxed) & (POLL_SAFEPOINT | POLL_HANDSHAKE)) != 0;
}

#endif
