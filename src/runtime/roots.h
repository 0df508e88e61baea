// Joins everything outside the heap that holds references to the collector.
#ifndef CORTADO_RUNTIME_ROOTS_H
#define CORTADO_RUNTIME_ROOTS_H

#include "gc/roots.h"

// A holder of references in a higher room. Any function may be null. All run in a pause, and take no
// lock that a stopped thread may hold.
typedef struct RootSource {
    void (*visit_strong)(RootVisitor *visitor, RootScope scope);
    // The visitor nulls the slot of a dead object.
    void (*visit_weak)(RootVisitor *visitor, RootScope scope);
    struct RootSource *next; // Set by roots_add_source.
} RootSource;

// Before the first allocation.
void roots_initialize(void);
// The source lives as long as the process. Only during boot, or from an active thread.
void roots_add_source(RootSource *source);

#endif
