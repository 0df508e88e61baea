#include "gc/young_collection.h"

#include "gc/candidates.h"
#include "gc/card_table.h"
#include "gc/object_walk.h"
#include "gc/policy.h"
#include "gc/scrubbing.h"
#include "gc/space.h"
#include "os/clock.h"

// While a large object is young, each pause scans the cards that refer to it.
enum { LARGE_TENURING_AGE = 7 };

// Scanning cleans whole cards, so no card may be shared between old objects and those that this pause promotes.
static void align_promotion_to_a_card(void) {
    if (old_space.region != NO_REGION) {
        Ref top = regions[old_space.region].top;
        size_t gap = align_up(top, CARD_WORDS) - top;
        span_make_hole(space_take(&old_space, gap, gap));
    }
}

static void make_moving(uint32_t index, YoungOutcome *outcome) {
    Region *region = &regions[index];
    if (region_type(index) == REGION_OLD) {
        region->age = AGE_OLD;
        card_tables_fill_region(index, CARD_CLEAN);
        old_space.region = old_space.region == index ? NO_REGION : old_space.region;
    }
    if (region->pin_count != 0) {
        region->age = AGE_PINNED;
    }
    outcome->collected_words[region->age] += region_used_words(index);
    region_change_traits(index, TRAIT_MOVING, TRAIT_TRACKED);
}

static void add_young_regions(YoungOutcome *outcome) {
    for (uint32_t index = 0; (index = regions_find(TRAITS_YOUNG, index + 1)) != NO_REGION;) {
        if (!region_is_large(index)) {
            make_moving(index, outcome);
        } else if (regions[index].pin_count == 0) {
            region_change_traits(index, TRAIT_UNREACHED, 0);
        }
    }
}

// There are no remembered sets for this, so every slot of a large object is scanned.
static void add_all_old_regions(YoungOutcome *outcome) {
    for (uint32_t index = 1; index < region_limit; index++) {
        if (region_type(index) == REGION_OLD) {
            make_moving(index, outcome);
        } else if (region_is_large(index)) {
            cards_make_dirty(region_bottom(index), regions[index].top);
        }
    }
}

static void add_candidates(YoungOutcome *outcome) {
    OldBudget budget = policy_old_budget();
    for (uint32_t index = candidates_take(&budget); index != NO_REGION; index = candidates_take(&budget)) {
        make_moving(index, outcome);
        remembered_set_merge(&regions[index].remembered);
        remembered_set_release(&regions[index].remembered);
    }
}

// Clears the flags of the objects that stayed, and makes holes of the rest.
static void tidy_retained(uint32_t index) {
    Ref top = regions[index].top;
    Ref hole = region_bottom(index);
    for (Ref object = hole; object < top;) {
        ObjectHeader *header = object_header(object);
        MetaOffset class_word = header->class_word;
        MetaOffset class = class_word & ~(MetaOffset)HEADER_FLAGS;
        Ref next = object + (Ref)(class == 0 ? hole_words(object) : object_words(object, class_at(class)));
        if ((class_word & HEADER_RETAINED) != 0) {
            header->class_word = class;
            span_make_hole((Span){hole, object});
            hole = next;
        }
        object = next;
    }
    span_make_hole((Span){hole, top});
}

static void keep_retained(uint32_t index, bool tenures_all) {
    Region *region = &regions[index];
    tidy_retained(index);
    region->is_retained = false;
    region->age = 1;
    if (region_type(index) == REGION_OLD) {
        region_change_traits(index, 0, TRAIT_MOVING);
    } else if (tenures_all) {
        region_record_objects(index);
        region_set_type(index, REGION_OLD);
    } else {
        region_set_type(index, REGION_SURVIVOR);
    }
}

static void finish_region(uint32_t index, bool tenures_all, bool ages_large_objects) {
    Region *region = &regions[index];
    uint8_t traits = traits_of(region_bottom(index));
    if (region->is_retained) {
        keep_retained(index, tenures_all);
    } else if ((traits & (TRAIT_MOVING | TRAIT_UNREACHED)) != 0) {
        region_poison(index);
        region_release(index);
    } else if (tenures_all || (ages_large_objects && ++region->age == LARGE_TENURING_AGE)) {
        region_change_traits(index, 0, TRAIT_YOUNG_LARGE);
    }
}

YoungOutcome young_collect(const Thread *self, OldShare share, bool tenures_all) {
    YoungOutcome outcome = {.has_new_memory = regions_resident_free_count() == 0};
    int64_t start_nanos = clock_thread_cpu_nanos(self->kernel_id, false);
    align_promotion_to_a_card();
    add_young_regions(&outcome);
    if (share == OLD_SHARE_CANDIDATES) {
        add_candidates(&outcome);
    } else if (share == OLD_SHARE_ALL) {
        add_all_old_regions(&outcome);
    }
    EvacuationPlan plan = policy_plan_evacuation(outcome.collected_words);
    plan.scope = share == OLD_SHARE_NONE ? ROOTS_YOUNG : ROOTS_ALL;
    plan.tenuring_age = tenures_all ? 0 : plan.tenuring_age;
    outcome.evacuation = evacuation_run(&plan);
    for (uint32_t index = 0; (index = regions_find(TRAIT_MOVING | TRAIT_YOUNG_LARGE, index + 1)) != NO_REGION;) {
        finish_region(index, tenures_all, plan.ages_large_objects);
    }
    outcome.processor_nanos = clock_thread_cpu_nanos(self->kernel_id, false) - start_nanos;
    return outcome;
}
