// Workers take regions in order. Each updates its region's slots, and moves the objects once the regions that they go
// to, which are never higher, have been vacated.
#include "gc/compaction.h"

#include "gc/card_table.h"
#include "gc/compaction_plan.h"
#include "gc/marking.h"
#include "gc/object_walk.h"
#include "gc/roots.h"
#include "gc/scrubbing.h"
#include "gc/space.h"
#include "gc/workers.h"

#include <string.h>

enum { REGIONS_PER_WORKER = 2 };

static _Atomic uint32_t next_source;

static inline void update_slot(void *context, Ref *slot) {
    (void)context;
    *slot = new_place(*slot);
}

static void visit_to_update(RootVisitor *visitor, Ref *slot) {
    update_slot(visitor, slot);
}

// Acquire, paired with the release in vacate: the objects there have been read before they are overwritten.
static void await_vacancy(uint32_t destination, uint32_t source) {
    for (uint32_t turn = 1;
         destination < source && atomic_load_explicit(&region_plans[destination].is_occupied, memory_order_acquire);
         turn++) {
        workers_spin(turn);
    }
}

static void vacate(uint32_t index) {
    atomic_store_explicit(&region_plans[index].is_occupied, false, memory_order_release);
}

static void move_words(Ref from, Ref to, uint32_t words) {
    if (words == 0 || from == to) {
        return;
    }
    for (uint32_t index = region_index(to); index <= region_index(to + words - 1); index++) {
        await_vacancy(index, region_index(from));
    }
    memmove(object_address(to), object_address(from), (size_t)words * OBJECT_ALIGNMENT);
}

static void update_small(uint32_t index) {
    Ref top = regions[index].top;
    bool is_moving = (traits_of(region_bottom(index)) & TRAIT_MOVING) != 0;
    uint32_t offset = 0;
    for (Ref object = mark_bitmap_next(region_bottom(index), top); object < top;) {
        const Class *class = object_class(object);
        uint32_t words = (uint32_t)object_words(object, class);
        walk_object_within(object, class, object, object + words, update_slot, NULL);
        card_record_object(is_moving ? place_of_offset(&region_plans[index], offset) : object, words);
        offset += words;
        object = mark_bitmap_next(object + words, top);
    }
}

// Adjacent live objects move together.
static void move_small(uint32_t index) {
    const RegionPlan *plan = &region_plans[index];
    Ref top = regions[index].top;
    uint32_t offset = 0;
    for (Ref start = mark_bitmap_next(region_bottom(index), top); start < top;) {
        Ref end = mark_bitmap_next_clear(start, top);
        uint32_t head = MIN(end - start, plan->split - MIN(offset, plan->split));
        move_words(start, plan->first + offset, head);
        move_words(start + head, place_of_offset(plan, offset + head), end - start - head);
        offset += end - start;
        start = mark_bitmap_next(end, top);
    }
    vacate(index);
}

static void update_and_move_large(uint32_t index) {
    Ref object = region_bottom(index);
    uint32_t words = regions[index].live_words;
    walk_object_within(object, object_class(object), object, object + words, update_slot, NULL);
    move_words(object, region_plans[index].second, words);
    for (uint32_t i = 0; i < regions_for_words(words); i++) {
        vacate(index + i);
    }
}

static void compact_region(uint32_t index) {
    const Region *region = &regions[index];
    bool is_moving = (traits_of(region_bottom(index)) & TRAIT_MOVING) != 0;
    Ref large = region->large_start;
    if (large == REF_NULL && region->live_words != 0) {
        update_small(index);
        if (is_moving) {
            move_small(index);
        }
    } else if (is_moving) {
        update_and_move_large(index);
    } else if (large != REF_NULL && region_plans[index].stays && region_of(large)->live_words != 0) {
        // Each region's part is a task, so that a huge array is shared out.
        walk_object_within(large, object_class(large), region_bottom(index), region->top, update_slot, NULL);
    }
}

static void compact_regions(uint32_t number) {
    (void)number;
    for (uint32_t index = next_source++; index < region_limit; index = next_source++) {
        compact_region(index);
    }
}

static void keep_in_place(uint32_t index) {
    Region *region = &regions[index];
    region->mark_top = REF_NULL;
    if (region_is_large(index)) {
        region_set_type(index, region_type(index));
    } else if (region_type(index) != REGION_RESERVED) {
        region->scrub_top = region->top;
        region_scrub(index);
        region_set_type(index, REGION_OLD);
    }
}

static void release_sources(void) {
    uint32_t large_end = 0;
    for (uint32_t index = 1; index < region_limit; index++) {
        const RegionPlan *plan = &region_plans[index];
        if (plan->new_large_words != 0) {
            large_end = index + regions_for_words(plan->new_large_words);
        }
        if (plan->stays) {
            keep_in_place(index);
        } else if (region_type(index) != REGION_FREE) {
            if (plan->new_top == REF_NULL && index >= large_end) {
                region_poison(index);
            }
            region_release(index);
        }
    }
}

static void claim_destination(uint32_t index, RegionType type) {
    region_claim_at(index, type);
    regions[index].is_zero = false;
}

static void claim_destinations(void) {
    for (uint32_t index = 1; index < region_limit; index++) {
        const RegionPlan *plan = &region_plans[index];
        if (plan->new_top != REF_NULL) {
            claim_destination(index, REGION_OLD);
            region_set_top(index, plan->new_top);
            old_space.region = index;
        } else if (plan->new_large_words != 0) {
            for (uint32_t i = 0; i < regions_for_words(plan->new_large_words); i++) {
                claim_destination(index + i, REGION_RESERVED);
            }
            regions_hold_large(index, plan->new_large_words);
        }
    }
}

void compaction_collect(bool moves_large) {
    marking_begin();
    marking_finish();

    uint32_t destination_count = compaction_plan_make(moves_large);
    RootVisitor updater = {visit_to_update};
    roots_visit_strong(&updater, ROOTS_ALL);
    heap_roots.visit_weak(&updater, ROOTS_ALL);
    next_source = 1;
    workers_run(MIN(workers_available(), 1 + (destination_count / REGIONS_PER_WORKER)), compact_regions);

    old_space.region = NO_REGION;
    release_sources();
    claim_destinations();
    compaction_plan_release();
    marking_reset();
}
