#include "jdk/management/thread_snapshot.h"

#include "base/hash_map.h"
#include "gc/heap.h"
#include "jdk/java_thread.h"
#include "monitor/table.h"
#include "runtime/frame.h"
#include "thread/handshake.h"
#include "thread/safepoint.h"
#include "thread/thread_list.h"

static JdkField id_field = {.class = &java_thread_class, .name = "tid"};
static JdkField park_blocker_field = {.class = &java_thread_class, .name = "parkBlocker"};
static JdkClass synchronizer_class = {.name = "java/util/concurrent/locks/AbstractOwnableSynchronizer"};
static JdkField synchronizer_owner = {.class = &synchronizer_class, .name = "exclusiveOwnerThread"};

typedef struct Capture {
    RootVisitor lock_visitor; // First, so that the visitor is the capture.
    Thread *self;
    Arena *arena;
    const SnapshotRequest *request;
    HandleList synchronizers; // All that the heap has.
    HashMap owned;            // A HandleList of those, by their owner's id.

    Thread *target;
    ThreadSnapshot *snapshot;
    int32_t depth;
} Capture;

int64_t java_thread_id(Ref thread) {
    return JDK_FIELD(int64_t, thread, &id_field);
}

Thread **threads_with_ids(Arena *arena, const int64_t *ids, uint32_t count) {
    HashMap by_id = {0};
    for (Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
        if (java_thread_is_alive(thread) && (count > 1 || java_thread_id(thread->java_thread) == ids[0])) {
            hash_map_put(&by_id, (uint64_t)java_thread_id(thread->java_thread), thread);
        }
    }
    Thread **threads = ARENA_NEW(arena, Thread *, count);
    for (uint32_t i = 0; i < count; i++) {
        threads[i] = ids[i] == 0 ? NULL : hash_map_get(&by_id, (uint64_t)ids[i]);
    }
    hash_map_release(&by_id);
    return threads;
}

static bool is_synchronizer(Ref object) {
    const Class *class = jdk_class_if_loaded(&synchronizer_class);
    return class != NULL && object != REF_NULL && object_is_instance(object, class);
}

static void note_synchronizer(Ref object, void *context) {
    Capture *capture = context;
    if (is_synchronizer(object)) {
        VECTOR_PUSH(capture->arena, &capture->synchronizers, handle_new(capture->self, object));
    }
}

static void capture_blocker(const Capture *capture) {
    const Thread *target = capture->target;
    ThreadSnapshot *snapshot = capture->snapshot;
    const Monitor *monitor = target->waiting_on != NULL ? target->waiting_on : target->entering;
    Ref blocker = REF_NULL;
    Ref owner = REF_NULL;
    if (monitor != NULL) {
        blocker = monitor->object;
        const Thread *holder = monitor_owner(blocker);
        owner = holder == NULL || holder == target ? REF_NULL : holder->java_thread;
    } else if (snapshot->status == THREAD_STATUS_PARKED || snapshot->status == THREAD_STATUS_TIMED_PARKED) {
        blocker = jdk_get(target->java_thread, &park_blocker_field);
        owner = is_synchronizer(blocker) ? jdk_get(blocker, &synchronizer_owner) : REF_NULL;
    }
    snapshot->blocker = handle_new(capture->self, blocker);
    snapshot->blocker_owner = handle_new(capture->self, owner);
    snapshot->blocker_monitor = monitor;
}

static void add_lock(const Capture *capture, Ref object, bool is_held) {
    FrameLock lock = {handle_new(capture->self, object), capture->depth, is_held};
    VECTOR_PUSH(capture->arena, &capture->snapshot->locks, lock);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is RootVisitor's.
static void note_frame_lock(RootVisitor *visitor, Ref *slot) {
    const Capture *capture = (const Capture *)visitor;
    bool is_blocker = *slot == handle_get(capture->snapshot->blocker) && capture->snapshot->blocker_monitor != NULL;
    if (*slot != REF_NULL && (!is_blocker || capture->snapshot->is_in_wait)) {
        add_lock(capture, *slot, !is_blocker);
    }
}

static void note_jni_lock(Monitor *monitor, void *context) {
    const Capture *capture = context;
    if (atomic_load(&monitor->owner) != capture->target->lock_id || monitor->object == REF_NULL) {
        return;
    }
    for (uint32_t i = 0; i < capture->snapshot->locks.count; i++) {
        if (handle_get(capture->snapshot->locks.items[i].object) == monitor->object) {
            return;
        }
    }
    add_lock(capture, monitor->object, true);
}

static void reverse_locks_from(ThreadSnapshot *snapshot, uint32_t first) {
    for (uint32_t end = snapshot->locks.count; first + 1 < end; first++, end--) {
        FrameLock lock = snapshot->locks.items[first];
        snapshot->locks.items[first] = snapshot->locks.items[end - 1];
        snapshot->locks.items[end - 1] = lock;
    }
}

static void capture_locks(Capture *capture) {
    ThreadSnapshot *snapshot = capture->snapshot;
    FrameWalker walker = frame_walk(capture->target);
    for (capture->depth = 0; (uint32_t)capture->depth < snapshot->trace.count && frame_next(&walker);
         capture->depth++) {
        uint32_t first = snapshot->locks.count;
        frame_visit_locks(&walker, &capture->lock_visitor);
        reverse_locks_from(snapshot, first);
    }
    if (capture->target->jni_monitors != 0) {
        capture->depth = -1;
        monitor_table_visit(note_jni_lock, capture);
    }
}

static void group_synchronizers(Capture *capture) {
    for (uint32_t i = 0; i < capture->synchronizers.count; i++) {
        Handle synchronizer = capture->synchronizers.items[i];
        Ref owner = jdk_get(handle_get(synchronizer), &synchronizer_owner);
        uint64_t id = owner == REF_NULL ? 0 : (uint64_t)java_thread_id(owner);
        if (id != 0) {
            HandleList *owned = hash_map_get(&capture->owned, id);
            if (owned == NULL) {
                owned = ARENA_NEW(capture->arena, HandleList, 1);
                hash_map_put(&capture->owned, id, owned);
            }
            VECTOR_PUSH(capture->arena, owned, synchronizer);
        }
    }
}

static void capture_synchronizers(const Capture *capture) {
    uint64_t id = (uint64_t)java_thread_id(capture->target->java_thread);
    const HandleList *owned = id == 0 ? NULL : hash_map_get(&capture->owned, id);
    if (owned != NULL) {
        capture->snapshot->synchronizers = *owned;
    }
}

// In a handshake the target itself may run this, and make handles for the requester, which is waiting.
static void capture_thread(Thread *target, void *context) {
    Capture *capture = context;
    capture->target = target;
    *capture->snapshot = (ThreadSnapshot){
        .thread = handle_new(capture->self, target->java_thread),
        .record = target,
        .kernel_id = target->kernel_id,
        .age_nanos = clock_monotonic_nanos() - target->created_at,
        .last_frame_address = (uintptr_t)target->last_frame.fp,
        .status = thread_status(target),
        .is_suspended = atomic_load(&target->is_suspended),
        .is_native = atomic_load(&target->state) == THREAD_NATIVE,
        .is_in_wait = target->waiting_on != NULL,
        .blocked_count = target->blocked.count,
        .blocked_nanos = thread_times_nanos(&target->blocked),
        .waited_count = target->waited.count,
        .waited_nanos = thread_times_nanos(&target->waited),
        .trace = stack_trace_capture(capture->self, capture->arena, target, capture->request->max_depth),
    };
    capture_blocker(capture);
    if (capture->request->with_locks) {
        capture_locks(capture);
    }
    capture_synchronizers(capture);
}

static void add_snapshot(Capture *capture, SnapshotList *snapshots, Thread *target) {
    VECTOR_PUSH(capture->arena, snapshots, (ThreadSnapshot){.thread = handle_null()});
    capture->snapshot = &snapshots->items[snapshots->count - 1];
    if (target != NULL && safepoint_is_held(capture->self)) {
        capture_thread(target, capture);
    } else if (target != NULL) {
        handshake_one(capture->self, target, capture_thread, capture);
    }
}

static SnapshotList capture_requested(Capture *capture) {
    const SnapshotRequest *request = capture->request;
    SnapshotList snapshots = {0};
    group_synchronizers(capture);
    if (request->ids == NULL) {
        for (Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
            if (java_thread_is_alive(thread)) {
                add_snapshot(capture, &snapshots, thread);
            }
        }
    } else if (request->id_count > 0) {
        Thread **threads = threads_with_ids(capture->arena, request->ids, request->id_count);
        for (uint32_t i = 0; i < request->id_count; i++) {
            add_snapshot(capture, &snapshots, threads[i]);
        }
    }
    hash_map_release(&capture->owned);
    return snapshots;
}

SnapshotList thread_snapshots_take(Thread *self, Arena *arena, const SnapshotRequest *request) {
    Capture capture = {.lock_visitor = {note_frame_lock}, .self = self, .arena = arena, .request = request};
    if (request->with_synchronizers && jdk_class_if_loaded(&synchronizer_class) != NULL) {
        heap_iterate(self, note_synchronizer, &capture);
    }
    SnapshotList snapshots;
    if (request->ids != NULL && request->id_count <= 1) {
        thread_list_lock(self);
        snapshots = capture_requested(&capture);
        thread_list_unlock();
    } else {
        safepoint_begin(self);
        snapshots = capture_requested(&capture);
        safepoint_end(self);
    }
    return snapshots;
}

// The thread whose lock this one needs, or null. One that waits to be notified needs none yet.
static const ThreadSnapshot *awaited_thread(const ThreadSnapshot *snapshot, const HashMap *by_object,
                                            bool monitors_only) {
    bool needs_lock = snapshot->blocker_monitor != NULL ? snapshot->status == THREAD_STATUS_BLOCKED : !monitors_only;
    Ref owner = handle_get(snapshot->blocker_owner);
    if (!needs_lock || owner == REF_NULL || owner == handle_get(snapshot->thread)) {
        return NULL;
    }
    return hash_map_get(by_object, owner);
}

DeadlockList thread_snapshots_find_deadlocks(Arena *arena, const SnapshotList *snapshots, bool monitors_only) {
    HashMap by_object = {0};
    for (uint32_t i = 0; i < snapshots->count; i++) {
        hash_map_put(&by_object, handle_get(snapshots->items[i].thread), &snapshots->items[i]);
    }
    // Each thread waits for at most one other, so a walk that meets its own trail has found a cycle.
    uint32_t *walk_numbers = ARENA_NEW(arena, uint32_t, snapshots->count);
    DeadlockList deadlocks = {0};
    for (uint32_t start = 0; start < snapshots->count; start++) {
        Deadlock trail = {0};
        const ThreadSnapshot *at = &snapshots->items[start];
        for (; at != NULL && walk_numbers[at - snapshots->items] == 0;
             at = awaited_thread(at, &by_object, monitors_only)) {
            walk_numbers[at - snapshots->items] = start + 1;
            VECTOR_PUSH(arena, &trail, at);
        }
        if (at != NULL && walk_numbers[at - snapshots->items] == start + 1) {
            VECTOR_PUSH(arena, &deadlocks, trail);
        }
    }
    hash_map_release(&by_object);
    return deadlocks;
}
