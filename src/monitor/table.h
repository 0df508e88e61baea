// Where monitors live, and how idle ones are taken back (L2 in monitor/lock_word.h).
#ifndef CORTADO_MONITOR_TABLE_H
#define CORTADO_MONITOR_TABLE_H

#include "monitor/monitor.h"

extern Monitor *monitor_table;

static inline uint32_t lock_word_load(Ref object) {
    // Acquire, paired with the store that inflated it: the monitor is filled in.
    return atomic_load_explicit(&object_header(object)->lock_word, memory_order_acquire);
}

static inline Monitor *monitor_of_word(uint32_t word) {
    return (Monitor *)((char *)monitor_table + (word - LOCK_TAG_INFLATED));
}

static inline uint32_t monitor_word(const Monitor *monitor) {
    return (uint32_t)((const char *)monitor - (const char *)monitor_table) + LOCK_TAG_INFLATED;
}

void monitor_table_reserve(void);

// A monitor for the caller to publish in the object's lock word. It starts out owned, so that it cannot
// be deflated before that. Reaches no safepoint. It is one of the caller's spares, so that it takes no
// atomic instruction unless those have run out.
Monitor *monitor_table_allocate(Thread *self, Ref object, uint32_t owner, uint32_t reentries, uint32_t hash);
// For one that was never published.
void monitor_table_cancel(Monitor *monitor);
// For monitor_flush_counts.
void monitor_table_flush_count(Thread *thread);

// Deflates idle monitors if so many are in use that it is time to. Objects may move.
void monitor_table_make_room(Thread *self);
// Deflates all that are idle and have hardly been used since the last time. Objects may move.
void monitor_table_deflate(Thread *self);

// The visitor runs under the table's lock, and sees no spares.
void monitor_table_visit(void (*visit)(Monitor *monitor, void *context), void *context);
// How many are in use or spare, and how many the table has ever had to hold at once.
uint32_t monitor_table_count(void);
uint32_t monitor_table_extent(void);

#endif
