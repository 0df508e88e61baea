#include "gc/marking.h"

#include "gc/object_walk.h"
#include "gc/references.h"
#include "gc/roots.h"
#include "gc/work_queue.h"
#include "gc/workers.h"

#include <stdlib.h>
#include <string.h>

// Work is counted in objects, or in this many elements of an array.
enum {
    ELEMENTS_PER_UNIT = 4,
    // A pause waits for the slices that are running: some microseconds.
    SLICE_UNITS = 1024,
    // A round's workers are chosen at its start, so a round alone is short. A shared one must repay waking them.
    SLICES_ALONE = 8,
    SLICES_SHARED = 256,
};

enum {
    ARRAY_CHUNK = 1024,
    // Objects wait in a queue of this length while they are fetched into the cache.
    FETCH_QUEUE_LENGTH = 8,
    SEEN_CLASSES = 1024,
    // With fewer tasks than this, the marker is following a list.
    LEAST_SHARED_TASKS = 4,
    // A task is an object. For the rest of an array whose start has been scanned, this far up is the next index.
    TASK_INDEX_SHIFT = 32,
};

// One thread's part.
typedef struct Marker {
    RootVisitor visitor;
    bool is_shared;
    uint32_t *live_words; // For each region of the snapshot. Null until the marker first works.
    ReferenceList discovered;
    WorkQueue queue;
    // Classes whose mirrors are marked, so that most objects need not look for theirs.
    MetaOffset seen_classes[SEEN_CLASSES];
} Marker;

static Marker markers[MAX_WORKERS];
// It holds all the tasks between rounds.
static Marker *const leader = &markers[0];

static struct {
    uint32_t region_limit; // Of the snapshot.
    uint32_t marker_count; // The most that any round has had.
    bool is_discovering;
    // Of the current round.
    const Thread *poller; // Null in a pause.
    _Atomic bool is_round_over;
    WorkPool pool;
} trace;

ALWAYS_INLINE void mark(Marker *self, Ref object) {
    if (mark_is_missing(object) && mark_bitmap_claim(object, self->is_shared)) {
        work_queue_push(&self->queue, object);
    }
}

ALWAYS_INLINE void mark_slot(void *context, Ref *slot) {
    // Relaxed: an object that a running thread has just made is above mark_top, and is not looked into.
    mark(context, atomic_load_explicit((_Atomic Ref *)slot, memory_order_relaxed));
}

static void visit_to_mark(RootVisitor *visitor, Ref *slot) {
    mark_slot(visitor, slot);
}

static void visit_to_clear_if_dead(RootVisitor *visitor, Ref *slot) {
    (void)visitor;
    if (mark_is_missing(*slot)) {
        *slot = REF_NULL;
    }
}

RootVisitor *marking_visitor(void) {
    return &leader->visitor;
}

static inline void mark_class(Marker *self, const Class *class) {
    MetaOffset offset = meta_offset(class);
    MetaOffset *seen = &self->seen_classes[(offset / OBJECT_ALIGNMENT) % SEEN_CLASSES];
    if (UNLIKELY(*seen != offset)) {
        *seen = offset;
        mark(self, class_mirror(class));
    }
}

static void scan_elements(Marker *self, Ref array, int32_t start) {
    int32_t end = array_length(array);
    if (end - start > ARRAY_CHUNK) {
        end = start + ARRAY_CHUNK;
        work_queue_push(&self->queue, (Task)end << TASK_INDEX_SHIFT | array);
    }
    Ref *elements = array_elements(array);
    walk_slots(elements + start, elements + end, mark_slot, self);
}

static void scan_special(Marker *self, Ref object, const Class *class) {
    if (!class_is_reference(class)) {
        heap_roots.visit_metadata(object, &self->visitor);
    } else if (mark_is_missing(*referent_slot(object))) {
        if (trace.is_discovering && reference_is_discoverable(object, class)) {
            VECTOR_PUSH(NULL, &self->discovered, (DiscoveredReference){object, class->kind});
        } else {
            mark_slot(self, referent_slot(object));
        }
    }
}

// Returns how many units of work that was.
static inline size_t scan(Marker *self, Task task) {
    Ref object = (Ref)task;
    int32_t next_element = (int32_t)(task >> TASK_INDEX_SHIFT);
    const Class *class = object_class(object);
    if (next_element == 0) {
        size_t words = object_words(object, class);
        self->live_words[region_index(object)] += (uint32_t)words;
        if (region_of(object)->large_start == REF_NULL) {
            mark_bitmap_cover(object, words, self->is_shared);
        }
        mark_class(self, class);
    }
    if (class->kind == CLASS_REFERENCE_ARRAY) {
        scan_elements(self, object, next_element);
        return 1 + ((size_t)MIN(array_length(object), ARRAY_CHUNK) / ELEMENTS_PER_UNIT);
    }
    if (class->kind != CLASS_PRIMITIVE_ARRAY) {
        walk_fields(object, class, mark_slot, self);
        if (UNLIKELY(class->kind != CLASS_INSTANCE)) {
            scan_special(self, object, class);
        }
    }
    return 1;
}

// Returns how many units of work it did.
static size_t run_slice(Marker *self) {
    Task fetching[FETCH_QUEUE_LENGTH];
    size_t entered = 0;
    size_t left = 0;
    for (size_t spent = 0;; spent += scan(self, fetching[left++ % FETCH_QUEUE_LENGTH])) {
        while (entered - left < FETCH_QUEUE_LENGTH && work_queue_length(&self->queue) != 0 && spent < SLICE_UNITS) {
            Task task = work_queue_pop(&self->queue, &trace.pool);
            __builtin_prefetch(object_address((Ref)task));
            fetching[entered++ % FETCH_QUEUE_LENGTH] = task;
        }
        if (entered == left) {
            return spent;
        }
    }
}

static void prepare_marker(Marker *self) {
    if (self->live_words == NULL) {
        self->visitor.visit = visit_to_mark;
        self->live_words = allocate_zeroed(trace.region_limit * sizeof(*self->live_words));
        memset(self->seen_classes, 0, sizeof self->seen_classes);
    }
}

static void work(uint32_t number) {
    Marker *self = &markers[number];
    if (self != leader) {
        prepare_marker(self);
        work_pool_enter(&trace.pool);
    }
    self->is_shared = trace.pool.queue_count > 1;
    size_t budget = (size_t)(self->is_shared ? SLICES_SHARED : SLICES_ALONE) * SLICE_UNITS;
    size_t spent = 0;
    while (work_queue_length(&self->queue) != 0 || work_pool_steal(&trace.pool, &self->queue)) {
        spent += run_slice(self);
        if (spent >= budget || trace.is_round_over || (trace.poller != NULL && thread_poll_is_pending(trace.poller))) {
            trace.is_round_over = true;
            work_pool_leave(&trace.pool, &self->queue);
            return;
        }
    }
}

// Returns whether there is more to do.
static bool run_round(uint32_t most_workers, const Thread *poller) {
    uint32_t count = work_queue_length(&leader->queue) >= LEAST_SHARED_TASKS ? most_workers : 1;
    for (; trace.marker_count < count; trace.marker_count++) {
        trace.pool.queues[trace.marker_count] = &markers[trace.marker_count].queue;
    }
    trace.pool.queue_count = count;
    trace.poller = poller;
    trace.is_round_over = false;
    work_pool_enter(&trace.pool);
    workers_run(count, work);
    leader->is_shared = false;
    for (uint32_t number = 1; number < count; number++) {
        work_queue_take_over(&leader->queue, &markers[number].queue);
    }
    return work_queue_length(&leader->queue) != 0;
}

bool marking_step(const Thread *self) {
    return run_round(workers_available_concurrently(), self);
}

void marking_begin(void) {
    trace.region_limit = region_limit;
    for (uint32_t index = 1; index < region_limit; index++) {
        Region *region = &regions[index];
        region->mark_top = region_type(index) == REGION_RESERVED ? REF_NULL : region->top;
        region->live_words = 0;
    }
    trace.is_discovering = true;
    prepare_marker(leader);
    roots_visit_strong(&leader->visitor, ROOTS_STRONG);
}

// Most calls have little left to do, so the first round has no helpers.
static void complete(Tracer *tracer) {
    uint32_t most_workers = 1;
    while (run_round(most_workers, NULL) || heap_roots.visit_dependents(tracer->liveness, tracer->keep)) {
        most_workers = workers_available();
    }
}

static void add_up_live_words(const Marker *marker) {
    for (uint32_t index = 1; marker->live_words != NULL && index < trace.region_limit; index++) {
        regions[index].live_words += marker->live_words[index];
    }
}

void marking_finish(void) {
    RootVisitor liveness = {visit_to_clear_if_dead};
    Tracer tracer = {&liveness, &leader->visitor, complete};
    complete(&tracer);
    trace.is_discovering = false;
    for (uint32_t number = 1; number < trace.marker_count; number++) {
        references_take_over(&leader->discovered, &markers[number].discovered);
    }
    references_settle(&leader->discovered, &tracer);
    for (uint32_t number = 0; number < trace.marker_count; number++) {
        add_up_live_words(&markers[number]);
    }
    heap_roots.visit_weak(&liveness, ROOTS_ALL);
    heap_roots.unload_classes(&liveness);
}

void marking_reset(void) {
    for (uint32_t number = 0; number < MAX(trace.marker_count, 1); number++) {
        Marker *marker = &markers[number];
        work_queue_release(&marker->queue);
        free(marker->discovered.items);
        marker->discovered = (ReferenceList){0};
        free(marker->live_words);
        marker->live_words = NULL;
    }
    mark_bitmap_clear();
}
