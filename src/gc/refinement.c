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
static inline uint8_t remember_if_tracked(RememberedCards *found, Ref *slot) {
    // Relaxed: a later store to the slot dirties its card in the active table.
    Ref target = atomic_load_explicit((_Atomic Ref *)slot, memory_order_relaxed);
    uint8_t traits = traits_of(target);
    if ((traits & TRAIT_TRACKED) != 0 && region_index(target) != region_index(object_at(slot))) {
        VECTOR_PUSH(NULL, found, (RememberedCard){region_index(target), card_of_slot(slot)});
    }
    return traits;
}

static inline void refine_slot(void *context, Ref *slot) {
    if ((remember_if_tracked(context, slot) & TRAITS_YOUNG) != 0) {
        card_make_dirty(&card_tables.active[card_of_slot(slot)]);
    }
}

// Takes those of the next region that has any. False if there is none, which ends the round.
static bool take_spare_cards(DirtyCards *cards) {
    uint32_t index = card_summary_take_next(card_tables.spare, sweep.next_region);
    sweep.is_under_way = index != NO_REGION;
    sweep.next_region = index + 1;
    dirty_cards_take(cards, card_tables.spare, index, region_has_cards(index) ? regions[index].top : REF_NULL);
    return sweep.is_under_way;
}

bool refinement_step(void) {
    DirtyCards cards;
    if (!sweep.is_under_way || !take_spare_cards(&cards)) {
        return false;
    }
    RememberedCards found = {0};
    for (uint32_t i = 0; i < cards.run_count; i++) {
        dirty_cards_walk(&cards, i, refine_slot, &found);
    }
    remembered_sets_add(&found);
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
    DirtyCards cards;
    while (take_spare_cards(&cards)) {
        for (uint32_t i = 0; i < cards.run_count; i++) {
            cards_make_dirty(cards.runs[i].start, cards.runs[i].end);
        }
    }
}

static inline void rebuild_slot(void *context, Ref *slot) {
    remember_if_tracked(context, slot);
}

void refinement_rebuild_region(uint32_t index, RememberedCards *found) {
    if (region_has_cards(index) && region_used_words(index) != 0) {
        cards_walk(region_bottom(index), regions[index].top, rebuild_slot, found);
    }
}
