#include "gc/marking.h"

#include "gc/object_walk.h"
#include "gc/references.h"
#include "gc/roots.h"

#include <stdlib.h>
#include <string.h>

enum {
    ARRAY_CHUNK = 1024,
    // Objects wait in a queue of this length while they are fetched into the cache.
    FETCH_QUEUE_LENGTH = 8,
    SEEN_CLASSES = 1024,
};

typedef struct MarkTask {
    Ref object;
    int32_t next_element; // Not 0 for the rest of an array whose start has been scanned.
} MarkTask;

typedef VECTOR(MarkTask) MarkStack;

static struct {
    MarkStack stack;
    ReferenceList discovered;
    bool is_discovering;
    // Classes whose mirrors are marked, so that most objects need not look for theirs.
    MetaOffset seen_classes[SEEN_CLASSES];
} marker;

static inline void mark(Ref object) {
    if (mark_is_missing(object)) {
        bit_set_add(mark_bitmap, object);
        VECTOR_PUSH(NULL, &marker.stack, (MarkTask){object, 0});
    }
}

static inline void mark_slot(void *context, Ref *slot) {
    (void)context;
    // Relaxed: an object that a running thread has just made is above mark_top, and is not looked into.
    mark(atomic_load_explicit((_Atomic Ref *)slot, memory_order_relaxed));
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

static RootVisitor mark_visitor = {visit_to_mark};
static RootVisitor liveness_visitor = {visit_to_clear_if_dead};

RootVisitor *marking_visitor(void) {
    return &mark_visitor;
}

static inline void mark_class(const Class *class) {
    MetaOffset offset = meta_offset(class);
    MetaOffset *seen = &marker.seen_classes[(offset / OBJECT_ALIGNMENT) % SEEN_CLASSES];
    if (UNLIKELY(*seen != offset)) {
        *seen = offset;
        mark(class_mirror(class));
    }
}

static void scan_elements(Ref array, int32_t start) {
    int32_t end = array_length(array);
    if (end - start > ARRAY_CHUNK) {
        end = start + ARRAY_CHUNK;
        VECTOR_PUSH(NULL, &marker.stack, (MarkTask){array, end});
    }
    Ref *elements = array_elements(array);
    walk_slots(elements + start, elements + end, mark_slot, NULL);
}

static void scan_special(Ref object, const Class *class) {
    if (!class_is_reference(class)) {
        heap_roots.visit_metadata(object, &mark_visitor);
    } else if (mark_is_missing(*referent_slot(object))) {
        if (marker.is_discovering && reference_is_discoverable(object, class)) {
            VECTOR_PUSH(NULL, &marker.discovered, (DiscoveredReference){object, class->kind});
        } else {
            mark_slot(NULL, referent_slot(object));
        }
    }
}

// Returns how much of a step's budget that took.
static inline size_t scan(MarkTask task) {
    enum { ELEMENTS_PER_UNIT = 4 };
    Ref object = task.object;
    const Class *class = object_class(object);
    if (task.next_element == 0) {
        Region *region = region_of(object);
        size_t words = object_words(object, class);
        region->live_words += (uint32_t)words;
        if (region->large_start == REF_NULL) {
            mark_bitmap_cover(object, words);
        }
        mark_class(class);
    }
    if (class->kind == CLASS_REFERENCE_ARRAY) {
        scan_elements(object, task.next_element);
        return 1 + ((size_t)MIN(array_length(object), ARRAY_CHUNK) / ELEMENTS_PER_UNIT);
    }
    if (class->kind != CLASS_PRIMITIVE_ARRAY) {
        walk_fields(object, class, mark_slot, NULL);
        if (UNLIKELY(class->kind != CLASS_INSTANCE)) {
            scan_special(object, class);
        }
    }
    return 1;
}

bool marking_step(size_t budget) {
    MarkTask queue[FETCH_QUEUE_LENGTH];
    size_t entered = 0;
    size_t left = 0;
    for (size_t spent = 0;; spent += scan(queue[left++ % FETCH_QUEUE_LENGTH])) {
        while (entered - left < FETCH_QUEUE_LENGTH && marker.stack.count != 0 && spent < budget) {
            MarkTask task = VECTOR_POP(&marker.stack);
            __builtin_prefetch(object_address(task.object));
            queue[entered++ % FETCH_QUEUE_LENGTH] = task;
        }
        if (entered == left) {
            return marker.stack.count != 0;
        }
    }
}

void marking_begin(void) {
    mark_bitmap_prepare();
    for (uint32_t index = 1; index < region_limit; index++) {
        Region *region = &regions[index];
        region->mark_top = region_type(index) == REGION_RESERVED ? REF_NULL : region->top;
        region->live_words = 0;
    }
    memset(marker.seen_classes, 0, sizeof marker.seen_classes);
    marker.is_discovering = true;
    roots_visit_strong(&mark_visitor, ROOTS_STRONG);
}

static void complete(Tracer *tracer) {
    (void)tracer;
    marking_step(SIZE_MAX);
}

void marking_finish(void) {
    Tracer tracer = {&liveness_visitor, &mark_visitor, complete};
    complete(&tracer);
    marker.is_discovering = false;
    references_settle(&marker.discovered, &tracer);
    heap_roots.visit_weak(&liveness_visitor, ROOTS_ALL);
    heap_roots.unload_classes(&liveness_visitor);
}

void marking_reset(void) {
    if (mark_bitmap == NULL) {
        return;
    }
    free(marker.stack.items);
    free(marker.discovered.items);
    marker.stack = (MarkStack){0};
    marker.discovered = (ReferenceList){0};
    mark_bitmap_clear();
}
