// What the recorder keeps for a thread, from its first event to its end. All of this needs store_lock.
#ifndef CORTADO_RECORDER_RECORDED_THREAD_H
#define CORTADO_RECORDER_RECORDED_THREAD_H

#include "recorder/stack.h"
#include "recorder/store.h"

// Where Java code writes its events, with no lock. It stores `committed` after each.
typedef struct EventBuffer {
    char *start;
    char *drained;
    _Atomic(char *) committed;
    char *end;
    uint32_t index; // In the list of buffers.
} EventBuffer;

typedef struct RecordedThread {
    Constant *constant; // Pinned.
    _Atomic bool is_excluded;
    int64_t queued_at;      // When it last joined a monitor's entry queue,
    Constant *queued_for;   // and who had the monitor then. Pinned.
    bool was_notified;      // By that thread.
    uint64_t sampled_bytes; // What it had allocated at its last allocation sample.
    _Atomic(struct Sample *) sample;
    EventBuffer buffer;
    Ref *event_writer; // The JDK's room sets and frees it.
} RecordedThread;

// Made on first use. Null for a null thread, and for another thread that has no java.lang.Thread: it may have ended.
RecordedThread *recorded_thread(Thread *thread);
Constant *recorded_thread_constant(Thread *thread);
void recorded_thread_end(Thread *self);

// Moves the thread's whole events to the store, unless it is excluded.
void event_buffer_drain(RecordedThread *recorded);
void event_buffers_drain(void);
// For the thread itself. Moves the `unfinished` bytes after its last event to the start, with `wanted` more to spare.
void event_buffer_renew(RecordedThread *recorded, size_t unfinished, size_t wanted);

#endif
