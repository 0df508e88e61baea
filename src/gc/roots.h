// How the collector reaches the references that are outside the heap. The runtime fills this table.
// All but visit_metadata and start_thread run in a pause, and each visits a slot at most once.
// visit_thread and visit_metadata may run on several threads at once, which have no Thread record.
#ifndef CORTADO_GC_ROOTS_H
#define CORTADO_GC_ROOTS_H

#include "object/class.h"

typedef enum RootScope {
    // May leave out any slot whose object is not heap_is_young.
    ROOTS_YOUNG,
    ROOTS_ALL,
    // Leaves out what only an unloadable class holds, but has the mirror of each class that has a frame.
    ROOTS_STRONG,
} RootScope;

typedef struct HeapRoots {
    void (*visit_thread)(Thread *thread, RootVisitor *visitor, RootScope scope);
    void (*visit_global)(RootVisitor *visitor, RootScope scope);
    // The visitor nulls the slot of a dead object, and the owner then drops its entry.
    void (*visit_weak)(RootVisitor *visitor, RootScope scope);
    // Marking found this mirror or loader alive: visits what its metadata holds. Java threads may be
    // running, and the visitor only reads the slots.
    void (*visit_metadata)(Ref mirror_or_loader, RootVisitor *visitor);
    // Marking has run out of work: shows `keep` each object that `liveness` would null although a live one implies
    // it. Returns whether there was any.
    bool (*visit_dependents)(RootVisitor *liveness, RootVisitor *keep);
    // After marking: frees the classes whose mirrors `liveness` would null, and their code.
    void (*unload_classes)(RootVisitor *liveness);
    // Starts a thread that takes part in safepoints. False if the system refuses.
    bool (*start_thread)(const char *name, size_t stack_size, void (*entry)(Thread *self));
} HeapRoots;

extern HeapRoots heap_roots;

// Whether such a visitor takes the object for dead. False for null.
static inline bool liveness_denies(RootVisitor *liveness, Ref object) {
    Ref survivor = object;
    liveness->visit(liveness, &survivor);
    return survivor == REF_NULL && object != REF_NULL;
}

// For the collector: the global roots and its own.
void roots_visit_global(RootVisitor *visitor, RootScope scope);
// Those, and the roots of every thread.
void roots_visit_strong(RootVisitor *visitor, RootScope scope);

#endif
