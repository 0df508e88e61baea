// A byte for each 512 bytes of the heap, and where the object at the start of each old card begins.
// A dirty card stands for the elements of arrays that lie on it, and for every field of each
// instance that overlaps it. Each table has a summary, a byte for each region, which is set if the region may
// have a dirty card there.
#ifndef CORTADO_GC_CARD_TABLE_H
#define CORTADO_GC_CARD_TABLE_H

#include "gc/region.h"

enum {
    CARD_WORDS = 1 << REF_CARD_SHIFT,
    REGION_CARDS = REGION_WORDS / CARD_WORDS,
};

typedef struct CardTables {
    uint8_t *active; // The one that threads mark.
    uint8_t *spare;  // Null without G1. It has dirty cards only during a round of refinement.
    Ref *first_objects;
} CardTables;

extern CardTables card_tables;

static inline uint32_t card_of_object(Ref object) {
    return object >> REF_CARD_SHIFT;
}

static inline uint32_t card_of_slot(const Ref *slot) {
    return card_of_object(object_at(slot));
}

static inline Ref card_start(uint32_t card) {
    return card << REF_CARD_SHIFT;
}

static inline uint8_t *card_summary_of(const uint8_t *entry) {
    return (uint8_t *)heap_base + CARD_SUMMARY_DISPLACEMENT + (((const char *)entry - heap_base) >> REGION_CARD_SHIFT);
}

static inline void card_make_dirty(uint8_t *entry) {
    *entry = CARD_DIRTY;
    // Many regions share a line of the summary, so threads avoid writing it.
    uint8_t *summary = card_summary_of(entry);
    if (*summary == 0) {
        *summary = 1;
    }
}

// Every object and hole in an old region is recorded, so that a scan can start at any card.
static inline void card_record_object(Ref object, size_t words) {
    for (uint32_t card = card_of_object(object + CARD_WORDS - 1); card_start(card) < object + words; card++) {
        card_tables.first_objects[card] = object;
    }
}

void card_tables_initialize(void);
void card_tables_fill_region(uint32_t index, uint8_t value);
// The first region from `from` on that is in the summary of `table`, or NO_REGION. It leaves the summary, so the
// caller must take its dirty cards. No other thread may be marking that table.
uint32_t card_summary_take_next(const uint8_t *table, uint32_t from);
// In the active table: each card from that of `start`, which begins one, up to `end`.
void cards_make_dirty(Ref start, Ref end);
// For a store that the collector itself makes in a pause.
void card_dirty_slot(const Ref *slot);

#endif
