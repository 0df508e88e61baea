// A pause that evacuates the nursery, and perhaps some old regions, and frees young large objects.
#ifndef CORTADO_GC_YOUNG_COLLECTION_H
#define CORTADO_GC_YOUNG_COLLECTION_H

#include "gc/evacuation.h"
#include "thread/thread.h"

typedef enum OldShare {
    OLD_SHARE_NONE,
    OLD_SHARE_CANDIDATES, // A mixed collection.
    OLD_SHARE_ALL,        // For stress. No marking may be under way.
} OldShare;

typedef struct YoungOutcome {
    EvacuationResult evacuation;
    uint64_t collected_words[AGE_COUNT]; // What the moving regions held, by age.
    int64_t processor_nanos;             // Of the thread that led the pause.
    bool has_new_memory;                 // Every free region had yet to be faulted in.
} YoungOutcome;

// If `tenures_all`, nothing is young afterwards.
YoungOutcome young_collect(const Thread *self, OldShare share, bool tenures_all);

#endif
