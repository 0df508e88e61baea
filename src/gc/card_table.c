#include "gc/card_table.h"

#include "os/memory.h"

#include <string.h>

_Static_assert(CARD_ZONE_START <= HEAP_ZONE_START + CARD_TABLE_DISPLACEMENT - CARD_SUMMARIES_BYTES,
               "the summaries are in the zone");
_Static_assert(CODE_ZONE_START == HEAP_ZONE_START + CARD_TABLE_DISPLACEMENT + (2 * (size_t)CARD_TABLE_BYTES),
               "the tables end the zone");

CardTables card_tables;

void card_tables_initialize(void) {
    uint8_t *first = (uint8_t *)heap_base + CARD_TABLE_DISPLACEMENT;
    uint8_t *last = barrier_set == BARRIER_SET_G1 ? first + CARD_TABLE_BYTES : first;
    // Region 0 has entries too, and generated code reads a little beyond the last.
    size_t table_size = align_up(((size_t)regions_reach() + 2) * REGION_CARDS, OS_PAGE_SIZE);
    if (!memory_commit(first - CARD_SUMMARIES_BYTES, CARD_SUMMARIES_BYTES + (size_t)(last - first) + table_size)) {
        exit_with_error("Could not reserve memory for the card table");
    }
    card_tables.active = first;
    card_tables.spare = last == first ? NULL : last;
    card_tables.first_objects = regions_new_table(REGION_CARDS * sizeof(Ref));
}

uint32_t card_summary_take_next(const uint8_t *table, uint32_t from) {
    uint8_t *summary = card_summary_of(table);
    uint32_t index = regions_find_in(summary, UINT8_MAX, from);
    summary[index] = 0;
    return index;
}

void card_tables_fill_region(uint32_t index, uint8_t value) {
    size_t first = (size_t)index * REGION_CARDS;
    memset(card_tables.active + first, value, REGION_CARDS);
    if (card_tables.spare != NULL) {
        memset(card_tables.spare + first, value, REGION_CARDS);
    }
}

void cards_make_dirty(Ref start, Ref end) {
    for (Ref card = start; card < end; card += CARD_WORDS) {
        card_make_dirty(&card_tables.active[card_of_object(card)]);
    }
}

void card_dirty_slot(const Ref *slot) {
    if ((traits_of(object_at(slot)) & TRAIT_NURSERY) == 0) {
        card_make_dirty(&card_tables.active[card_of_slot(slot)]);
    }
}
