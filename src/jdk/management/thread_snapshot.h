// What threads are doing at one moment: their frames, the locks that they hold, and what they wait for.
// A snapshot lives in the caller's arena and handle scope.
#ifndef CORTADO_JDK_MANAGEMENT_THREAD_SNAPSHOT_H
#define CORTADO_JDK_MANAGEMENT_THREAD_SNAPSHOT_H

#include "jdk/stack/stack_trace.h"
#include "runtime/thread_status.h"

typedef VECTOR(Handle) HandleList;

typedef struct FrameLock {
    Handle object;
    int32_t depth; // Of the frame, or -1 for a lock taken through JNI.
    bool is_held;  // False if the thread has given it up to wait.
} FrameLock;

typedef struct ThreadSnapshot {
    Handle thread;        // Null if there was no such thread.
    const Thread *record; // Only to tell threads apart.
    int32_t kernel_id;
    int64_t age_nanos;
    uintptr_t last_frame_address;
    ThreadStatus status;
    bool is_suspended;
    bool is_native;
    bool is_in_wait;
    Handle blocker; // The monitor that it enters or waits on, or its park blocker.
    Handle blocker_owner;
    const void *blocker_monitor;
    int64_t blocked_count;
    int64_t blocked_nanos;
    int64_t waited_count;
    int64_t waited_nanos;
    StackTrace trace;
    VECTOR(FrameLock) locks; // Youngest first.
    HandleList synchronizers;
} ThreadSnapshot;

typedef VECTOR(ThreadSnapshot) SnapshotList;

typedef struct SnapshotRequest {
    const int64_t *ids; // Of Thread.getId. Null asks for all threads.
    uint32_t id_count;
    uint32_t max_depth;
    bool with_locks;
    bool with_synchronizers; // Costs a full collection.
} SnapshotRequest;

// One snapshot for each id, or for each live thread. Stops only the thread if there is one. May collect.
SnapshotList thread_snapshots_take(Thread *self, Arena *arena, const SnapshotRequest *request);

// The records of the live threads with these ids, null for any other id. Needs the thread list's lock.
Thread **threads_with_ids(Arena *arena, const int64_t *ids, uint32_t count);
int64_t java_thread_id(Ref thread);

// Threads of which each waits for a lock that the next holds, and the last for that of an earlier one.
typedef VECTOR(const ThreadSnapshot *) Deadlock;
typedef VECTOR(Deadlock) DeadlockList;

// Among snapshots of all threads. Reaches no safepoint.
DeadlockList thread_snapshots_find_deadlocks(Arena *arena, const SnapshotList *snapshots, bool monitors_only);

#endif
