// The record of a thread that the VM knows. Generated code has it in a register, so what that code
// reads comes first. References are plain 32-bit values here: this room does not look into objects.
#ifndef CORTADO_THREAD_THREAD_H
#define CORTADO_THREAD_THREAD_H

#include "base/common.h"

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
#define POLL_FENCE ((uintptr_t)4) // Not a request: transitions must fence.
#define POLL_TRANSITION_MASK ((uintptr_t)0xff)
#define POLL_TRAP ((uintptr_t)1 << 62)

enum { THREAD_MAX_ARGUMENTS = 256 };

// The youngest Java frame of a thread that is running C. `fp` is null in Java code and without frames.
typedef struct FrameAnchor {
    void *fp;
    const void *pc; // May be null unless the frame is compiled.
} FrameAnchor;

// A stack of root slots (object/handle.h). Saving and restoring `top` opens and closes a scope.
typedef struct HandleStack {
    uint32_t *top;
} HandleStack;

typedef struct Thread Thread;

struct Thread {
    const void *jni_functions; // First, so that a Thread is its own JNIEnv.
    _Atomic uintptr_t poll;
    uint64_t allocation_top; // These two are in units of 8 bytes from the heap base (gc/barrier_shape.h).
    uint64_t allocation_end;
    uint8_t *card_table;
    uint8_t satb_active;
    FrameAnchor last_frame;
    _Atomic uint32_t state;       // ThreadState
    uint32_t pending_exception;   // A root.
    uint32_t java_thread;         // A root: the java.lang.Thread, or 0.
    HandleStack local_references; // JNI's
    HandleStack handles;          // The VM's own

    uintptr_t stack_limit; // Java frames end above this; the rest of the stack is for C.
    Thread *next;          // In the list of all threads.

    // The collector's.
    uint32_t *satb_buffer;
    uint64_t satb_index;      // Free entries: the buffer fills downwards.
    uint64_t allocated_bytes; // Counts the whole of the current allocation buffer.

    // The runtime's.
    struct LoadInProgress *loads_in_progress;

    uint64_t overflow_arguments[THREAD_MAX_ARGUMENTS];
};

extern _Thread_local Thread *thread_local_current;

// Null on a thread that is not attached.
static inline Thread *thread_current(void) {
    return thread_local_current;
}

#endif
