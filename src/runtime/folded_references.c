#include "runtime/folded_references.h"

#include "gc/heap.h"
#include "object/well_known.h"

#include <stdlib.h>
#include <string.h>

// Many methods read the same fields. The repeats are removed whenever the list has doubled, from this length on.
enum { LEAST_SORTED = 8192 };

typedef struct FoldedReference {
    Ref holder;
    Ref value;
} FoldedReference;

// Only active threads take it, so a pause needs no lock.
static Mutex lock;
static VECTOR(FoldedReference) folded;
static uint32_t old_count; // So many at the start refer to nothing young.
static uint32_t count_after_sorting;

static int compare(const void *first, const void *second) {
    return memcmp(first, second, sizeof(FoldedReference));
}

static void remove_repeats(void) {
    qsort(folded.items, folded.count, sizeof(FoldedReference), compare);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < folded.count; i++) {
        if (compare(&folded.items[i], &folded.items[kept - 1]) != 0) {
            folded.items[kept++] = folded.items[i];
        }
    }
    folded.count = kept;
    count_after_sorting = kept;
    old_count = 0;
}

void folded_reference_add(Ref holder, Ref value) {
    // A new target ends the code that relied on the old one, and a call site may have any number in turn.
    if (value == REF_NULL || (well_known.call_site != NULL && object_is_instance(holder, well_known.call_site) &&
                              value == object_load_ref(holder, well_known_offsets.call_site_target))) {
        return;
    }
    mutex_lock(&lock);
    VECTOR_PUSH(NULL, &folded, (FoldedReference){holder, value});
    if (folded.count >= MAX(2 * count_after_sorting, LEAST_SORTED)) {
        remove_repeats();
    }
    mutex_unlock(&lock);
}

void folded_references_visit(RootVisitor *visitor, RootScope scope) {
    for (uint32_t i = scope == ROOTS_YOUNG ? old_count : 0; i < folded.count; i++) {
        visitor->visit(visitor, &folded.items[i].holder);
        visitor->visit(visitor, &folded.items[i].value);
        FoldedReference visited = folded.items[i];
        if (scope == ROOTS_YOUNG && !heap_is_young(visited.holder) && !heap_is_young(visited.value)) {
            folded.items[i] = folded.items[old_count];
            folded.items[old_count++] = visited;
        }
    }
}

bool folded_references_keep_values(RootVisitor *liveness, RootVisitor *keep) {
    bool has_kept = false;
    for (FoldedReference *row = folded.items; row < folded.items + folded.count; row++) {
        if (liveness_denies(liveness, row->value) && !liveness_denies(liveness, row->holder)) {
            keep->visit(keep, &row->value);
            has_kept = true;
        }
    }
    return has_kept;
}

void folded_references_forget_dead(RootVisitor *liveness) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < folded.count; i++) {
        if (!liveness_denies(liveness, folded.items[i].holder)) {
            folded.items[kept++] = folded.items[i];
        }
    }
    folded.count = kept;
    count_after_sorting = MIN(count_after_sorting, kept);
    old_count = 0;
}
