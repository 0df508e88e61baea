#include "gc/evacuation.h"

#include "gc/card_scan.h"
#include "gc/copy_buffers.h"
#include "gc/references.h"
#include "gc/work_queue.h"
#include "gc/workers.h"
#include "thread/thread_list.h"

#include <string.h>

enum {
    ARRAY_CHUNK = 256,
    COPY_AHEAD_WORDS = 64,
    // Slots found on cards gather up to this many, which gives their objects time to be fetched.
    CARD_BACKLOG = 24,
    // A task is the address of a slot, or has this bit, an array in its high half and an index above the bit.
    TASK_IS_ARRAY = 1,
};

// Objects may be promoted into the region while its cards are scanned, so its top is noted first.
typedef struct DirtyRegion {
    uint32_t index;
    Ref top;
} DirtyRegion;

// One thread's part in a pause.
typedef struct Evacuator {
    WorkQueue queue;
    CopyBuffers buffers;
    bool is_discovering;
    ReferenceList discovered;
    RememberedCards remembered;
    EvacuationResult result;
} Evacuator;

static Evacuator evacuators[MAX_WORKERS];

static struct {
    const EvacuationPlan *plan;
    bool is_parallel;
    WorkPool pool;
    Thread *_Atomic next_thread;
    VECTOR(DirtyRegion) dirty_regions;
    _Atomic uint32_t next_dirty_region;
} pause;

// Keeps the cards and remembered sets true of a slot whose object is now in a region with these traits.
static inline void note_reference(Evacuator *self, const Ref *slot, Ref target, uint8_t traits) {
    Ref holder = object_at(slot);
    if ((traits_of(holder) & TRAIT_NURSERY) != 0) {
        return;
    }
    if ((traits & TRAITS_YOUNG) != 0) {
        card_make_dirty(&card_tables.active[card_of_object(holder)]);
    } else if ((traits & TRAIT_TRACKED) != 0 && region_index(holder) != region_index(target)) {
        VECTOR_PUSH(NULL, &self->remembered, (RememberedCard){region_index(target), card_of_object(holder)});
    }
}

static inline void note_reached(Ref target, uint8_t traits) {
    if (UNLIKELY((traits & TRAIT_UNREACHED) != 0)) {
        region_change_traits(region_index(target), 0, TRAIT_UNREACHED);
    }
}

ALWAYS_INLINE void examine_slot(void *context, Ref *slot) {
    Evacuator *self = context;
    Ref target = *slot;
    uint8_t traits = traits_of(target);
    if ((traits & TRAIT_MOVING) != 0) {
        __builtin_prefetch(object_address(target));
        work_queue_push(&self->queue, (Task)slot);
    } else if (UNLIKELY(traits != 0)) {
        note_reached(target, traits);
        note_reference(self, slot, target, traits);
    }
}

static void scan_elements(Evacuator *self, Ref array, int32_t start) {
    int32_t end = array_length(array);
    if (end - start > ARRAY_CHUNK) {
        end = start + ARRAY_CHUNK;
        work_queue_push(&self->queue, (Task)array << 32 | (Task)end << 1 | TASK_IS_ARRAY);
    }
    // Backwards, so that the elements are copied in order.
    Ref *elements = array_elements(array);
    for (int32_t i = end - 1; i >= start; i--) {
        examine_slot(self, &elements[i]);
    }
}

static __attribute__((noinline)) void scan_referent(Evacuator *self, Ref reference, const Class *class) {
    Ref *slot = referent_slot(reference);
    bool may_be_dead = (traits_of(*slot) & (TRAIT_MOVING | TRAIT_UNREACHED)) != 0;
    if (may_be_dead && self->is_discovering && reference_is_discoverable(reference, class)) {
        VECTOR_PUSH(NULL, &self->discovered, (DiscoveredReference){reference, class->kind});
    } else {
        examine_slot(self, slot);
    }
}

ALWAYS_INLINE void scan_object(Evacuator *self, Ref object, const Class *class) {
    if (class->kind < CLASS_REFERENCE_ARRAY) {
        size_t length = work_queue_length(&self->queue);
        walk_fields(object, class, examine_slot, self);
        // The first field's object is then copied next, and a list's link, which tends to come last, waits.
        work_queue_reverse_from(&self->queue, length);
        if (UNLIKELY(class_is_reference(class))) {
            scan_referent(self, object, class);
        }
    } else if (class->kind == CLASS_REFERENCE_ARRAY) {
        scan_elements(self, object, 0);
    }
}

// The header as one word: the class word is its low half.
static inline _Atomic uint64_t *header_of(Ref object) {
    return object_address(object);
}

// Where an object whose header has a flag now is.
static inline Ref place_in_header(Ref object, uint64_t header) {
    return (header & HEADER_FORWARDED) != 0 ? (Ref)(header >> 32) : object;
}

// Relaxed: a thread that reads a new place only stores it, and never looks at the copy.
static inline bool claim_header(Ref object, uint64_t *header, uint64_t claimed) {
    if (pause.is_parallel) {
        return atomic_compare_exchange_strong_explicit(header_of(object), header, claimed, memory_order_relaxed,
                                                       memory_order_relaxed);
    }
    atomic_store_explicit(header_of(object), claimed, memory_order_relaxed);
    return true;
}

static __attribute__((noinline)) Ref retain(Evacuator *self, Ref object, uint64_t header) {
    if (!claim_header(object, &header, header | HEADER_RETAINED)) {
        return place_in_header(object, header);
    }
    atomic_store_explicit(&region_of(object)->is_retained, true, memory_order_relaxed);
    scan_object(self, object, class_at((MetaOffset)header));
    return object;
}

// Most objects are a few words, for which two overlapping moves beat a call.
static inline void copy_words(uint64_t *to, const uint64_t *from, size_t words) {
    const size_t pair = 2 * sizeof(uint64_t);
    if (LIKELY(words - 2 <= 2)) {
        memcpy(to, from, pair);
        memcpy(to + words - 2, from + words - 2, pair);
    } else if (words - 4 <= 4) {
        memcpy(to, from, 2 * pair);
        memcpy(to + words - 4, from + words - 4, 2 * pair);
    } else {
        memcpy(to, from, words * sizeof(uint64_t));
    }
}

ALWAYS_INLINE Ref evacuate(Evacuator *self, Ref object) {
    uint64_t header = atomic_load_explicit(header_of(object), memory_order_relaxed);
    if ((header & HEADER_FLAGS) != 0) {
        return place_in_header(object, header);
    }
    const Class *class = class_at((MetaOffset)header);
    size_t words = object_words(object, class);
    uint8_t age = region_of(object)->age;
    Span *buffer = self->buffers.for_age[age];
    Ref copy = buffer->top;
    if (LIKELY(buffer->end - copy >= words)) {
        buffer->top = copy + (Ref)words;
    } else {
        copy = copy_buffers_allocate_slowly(&self->buffers, age, words);
        if (copy == REF_NULL) {
            return retain(self, object, header);
        }
        buffer = self->buffers.for_age[age];
    }
    __builtin_prefetch(object_address(copy + COPY_AHEAD_WORDS), 1);
    copy_words(object_address(copy), object_address(object), words);
    if (UNLIKELY(!claim_header(object, &header, (uint64_t)copy << 32 | (MetaOffset)header | HEADER_FORWARDED))) {
        copy_buffer_abandon(buffer, copy, words);
        return place_in_header(object, header);
    }
    self->result.copied_words[age] += words;
    if (buffer == &self->buffers.spans[DESTINATION_OLD]) {
        card_record_object(copy, words);
    }
    scan_object(self, copy, class);
    return copy;
}

// An instance that overlaps two cards may be scanned twice, so the slot may be done already.
ALWAYS_INLINE void update_slot(Evacuator *self, Ref *slot) {
    Ref target = *slot;
    if (UNLIKELY((traits_of(target) & TRAIT_MOVING) == 0)) {
        return;
    }
    target = evacuate(self, target);
    *slot = target;
    uint8_t traits = traits_of(target);
    if (traits != 0) {
        note_reference(self, slot, target, traits);
    }
}

static void drain(Evacuator *self) {
    while (work_queue_length(&self->queue) != 0) {
        Task task = work_queue_pop(&self->queue, &pause.pool);
        if (UNLIKELY((task & TASK_IS_ARRAY) != 0)) {
            scan_elements(self, (Ref)(task >> 32), (int32_t)((uint32_t)task >> 1));
        } else {
            update_slot(self, (Ref *)task);
        }
    }
}

static void scan_cards(Evacuator *self, DirtyRegion region) {
    DirtyCards cards;
    dirty_cards_take(&cards, card_tables.active, region.index, region.top);
    self->result.scanned_cards += cards.card_count;
    for (uint32_t i = 0; i < cards.run_count; i++) {
        dirty_cards_walk(&cards, i, examine_slot, self);
        if (work_queue_length(&self->queue) >= CARD_BACKLOG) {
            drain(self);
        }
    }
}

// Global roots, references and weak roots are the business of the thread that leads the pause.
static Evacuator *const leader = &evacuators[0];

typedef struct RootEvacuator {
    RootVisitor visitor;
    Evacuator *evacuator;
} RootEvacuator;

static void evacuate_root(Evacuator *self, Ref *slot) {
    uint8_t traits = traits_of(*slot);
    if ((traits & TRAIT_MOVING) != 0) {
        *slot = evacuate(self, *slot);
    } else {
        note_reached(*slot, traits);
    }
}

static void visit_root(RootVisitor *visitor, Ref *slot) {
    evacuate_root(((RootEvacuator *)visitor)->evacuator, slot);
}

static Thread *claim_thread(void) {
    Thread *thread = pause.next_thread;
    while (thread != NULL && !atomic_compare_exchange_weak(&pause.next_thread, &thread, thread->next)) {
    }
    return thread;
}

static void work(uint32_t number) {
    Evacuator *self = &evacuators[number];
    RootEvacuator roots = {{visit_root}, self};
    if (self == leader) {
        roots_visit_global(&roots.visitor, pause.plan->scope);
    } else {
        work_pool_enter(&pause.pool);
    }
    for (Thread *thread = claim_thread(); thread != NULL; thread = claim_thread()) {
        // Threads write what they hold, so the copies of two threads' objects must not share a line of the cache.
        copy_buffers_start_new_lines(&self->buffers);
        heap_roots.visit_thread(thread, &roots.visitor, pause.plan->scope);
        drain(self);
    }
    for (uint32_t i = pause.next_dirty_region++; i < pause.dirty_regions.count; i = pause.next_dirty_region++) {
        scan_cards(self, pause.dirty_regions.items[i]);
    }
    do {
        drain(self);
    } while (work_pool_steal(&pause.pool, &self->queue));
}

static void visit_weak_slot(RootVisitor *visitor, Ref *slot) {
    (void)visitor;
    uint8_t traits = traits_of(*slot);
    if ((traits & TRAIT_MOVING) != 0) {
        uint64_t header = atomic_load_explicit(header_of(*slot), memory_order_relaxed);
        *slot = (header & HEADER_FLAGS) != 0 ? place_in_header(*slot, header) : REF_NULL;
    } else if ((traits & TRAIT_UNREACHED) != 0) {
        *slot = REF_NULL;
    }
}

static void visit_referent(RootVisitor *visitor, Ref *slot) {
    (void)visitor;
    evacuate_root(leader, slot);
    note_reference(leader, slot, *slot, traits_of(*slot));
}

static void complete(Tracer *tracer) {
    (void)tracer;
    drain(leader);
}

static void settle_weak_references(void) {
    for (uint32_t number = 1; number < pause.plan->worker_count; number++) {
        references_take_over(&leader->discovered, &evacuators[number].discovered);
    }
    RootVisitor liveness = {visit_weak_slot};
    RootVisitor keep = {visit_referent};
    leader->is_discovering = false;
    references_settle(&leader->discovered, &(Tracer){&liveness, &keep, complete});
    heap_roots.visit_weak(&liveness, pause.plan->scope);
}

static void prepare_evacuator(Evacuator *self) {
    memset(self, 0, sizeof *self);
    self->is_discovering = true;
    copy_buffers_open(&self->buffers);
}

static void finish_evacuator(Evacuator *self, EvacuationResult *total) {
    copy_buffers_close(&self->buffers);
    remembered_sets_add(&self->remembered);
    work_queue_release(&self->queue);
    for (uint32_t age = 0; age < AGE_COUNT; age++) {
        total->copied_words[age] += self->result.copied_words[age];
    }
    total->scanned_cards += self->result.scanned_cards;
    total->ran_out_of_space |= self->buffers.ran_out_of_space;
}

static void list_dirty_regions(void) {
    pause.dirty_regions.count = 0;
    pause.next_dirty_region = 0;
    for (uint32_t index = 0; (index = card_summary_take_next(card_tables.active, index + 1)) != NO_REGION;) {
        if (region_has_cards(index) && (traits_of(region_bottom(index)) & TRAIT_MOVING) == 0) {
            VECTOR_PUSH(NULL, &pause.dirty_regions, (DirtyRegion){index, regions[index].top});
        }
    }
}

EvacuationResult evacuation_run(const EvacuationPlan *plan) {
    pause.plan = plan;
    pause.is_parallel = plan->worker_count > 1;
    pause.next_thread = thread_list_first();
    list_dirty_regions();
    copy_buffers_begin(plan);
    pause.pool.queue_count = plan->worker_count;
    for (uint32_t number = 0; number < plan->worker_count; number++) {
        prepare_evacuator(&evacuators[number]);
        pause.pool.queues[number] = &evacuators[number].queue;
    }
    // Before any helper wakes, or one that finds no cards would think that the pause is over.
    work_pool_enter(&pause.pool);
    workers_run(plan->worker_count, work);

    pause.is_parallel = false;
    settle_weak_references();
    EvacuationResult total = {0};
    for (uint32_t number = 0; number < plan->worker_count; number++) {
        finish_evacuator(&evacuators[number], &total);
    }
    return total;
}
