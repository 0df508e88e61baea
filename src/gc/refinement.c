#include "gc/refinement.h"

#include "gc/card_scan.h"
#include "gc/policy.h"
#include "thread/handshake.h"
#include "thread/thread_list.h"

// The background thread is active while it changes this, so a pause sees it between steps.
static struct {
    bool is_under_way;
    uint32_t next_region;
} sweep;

bool refinement_is_under_way(void) {
    return sweep.is_under_way;
}

static void adopt_active_table(Thread *target, void *context) {
    (void)context;
    target->card_table = card_tables.active;
}

void refinement_begin(Thread *self) {
    // Threads that claim regions, or that attach, read the two tables under this lock.
    mutex_lock(&region_lock);
    uint8_t *marked = card_tables.active;
    card_tables.active = card_tables.spare;
    card_tables.spare = marked;
    mutex_unlock(&region_lock);
    sweep.is_under_way = true;
    sweep.next_region = 1;
    policy_note_refinement();
    handshake_all(self, adopt_active_table, NULL);
}

// Returns the traits of the slot's object.
static inline uint8_t remember_if_tracked(Ref *slot) {
    // Relaxed: a later store to the slot dirties its card in the active table.
    Ref target = atomic_load_explicit((_Atomic Ref *)slot, memory_order_relaxed);
    uint8_t traits = traits_of(target);
    if ((traits & TRAIT_TRACKED) != 0 && region_index(target) != region_index(object_at(slot))) {
        remembered_set_add(region_index(target), card_of_slot(slot));
    }
    return traits;
}

static inline void refine_slot(void *context, Ref *slot) {
    (void)context;
    if ((remember_if_tracked(slot) & TRAITS_YOUNG) != 0) {
        card_tables.active[card_of_slot(slot)] = CARD_DIRTY;
    }
}

static void take_spare_cards(DirtyCards *cards, uint32_t index) {
    regions[index].scan_top = region_has_cards(index) ? regions[index].top : REF_NULL;
    dirty_cards_take(cards, card_tables.spare, index);
}

bool refinement_step(void) {
    if (!sweep.is_under_way) {
        return false;
    }
    DirtyCards cards;
    take_spare_cards(&cards, sweep.next_region);
    for (uint32_t i = 0; i < cards.run_count; i++) {
        dirty_cards_walk(&cards, i, refine_slot, NULL);
    }
    sweep.is_under_way = ++sweep.next_region < region_limit;
    return true;
}

void refinement_abandon(void) {
    if (!sweep.is_under_way) {
        return;
    }
    // The pause may have come before the handshake.
    for (Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
        adopt_active_table(thread, NULL);
    }
    for (uint32_t index = sweep.next_region; index < region_limit; index++) {
        DirtyCards cards;
        take_spare_cards(&cards, index);
        for (uint32_t i = 0; i < cards.run_count; i++) {
            for (Ref start = cards.runs[i].start; start < cards.runs[i].end; start += CARD_WORDS) {
                card_tables.active[card_of_object(start)] = CARD_DIRTY;
            }
        }
    }
    sweep.is_under_way = false;
}

static inline void rebuild_slot(void *context, Ref *slot) {
    (void)context;
    remember_if_tracked(slot);
}

void refinement_rebuild_region(uint32_t index) {
    if (region_has_cards(index) && region_used_words(index) != 0) {
        cards_walk(region_bottom(index), regions[index].top, rebuild_slot, NULL);
    }
}
