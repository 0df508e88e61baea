// The values that the heap is known to hold at one point of a method: those that were loaded or
// stored since the last write to their alias class. This is what ties a load to that write.
#ifndef CORTADO_COMPILER_GRAPH_KNOWN_MEMORY_H
#define CORTADO_COMPILER_GRAPH_KNOWN_MEMORY_H

#include "compiler/graph/graph.h"

// When it is full, the oldest is forgotten.
enum { KNOWN_MEMORY_CAPACITY = 48 };

// Zeroed, it knows nothing.
typedef struct {
    uint32_t count;
    NodeId accesses[KNOWN_MEMORY_CAPACITY]; // Loads and stores, oldest first.
} KnownMemory;

// What `load` would read, or NO_NODE.
NodeId known_memory_find(Graph *graph, const KnownMemory *memory, const Node *load);
// Takes account of any chained node.
void known_memory_apply(const Graph *graph, KnownMemory *memory, const Node *node);
// Forgets what `writer` may overwrite, in this iteration of its loop or in any other.
void known_memory_forget(const Graph *graph, KnownMemory *memory, const Node *writer);
// Keeps only what `other` knows too.
void known_memory_intersect(KnownMemory *memory, const KnownMemory *other);

// A copy that takes only the room it needs, and must not grow.
const KnownMemory *known_memory_save(Arena *arena, const KnownMemory *memory);
void known_memory_restore(KnownMemory *memory, const KnownMemory *saved);

// The alias class that a chained node may change, or after which its loads must be made again.
// ALIAS_IMMUTABLE if there is none.
Alias node_written_alias(const Node *node);
// Whether the node is a load or store that the optimiser is free to reuse, move or drop.
bool node_is_plain_access(const Node *node);
// Whether a plain access might read something else after the chained node `writer`, in any iteration of their loop.
bool node_may_overwrite(const Graph *graph, const Node *writer, const Node *access);
// These two are for plain accesses, and the second for those of one alias class.
bool accesses_coincide(const Node *first, const Node *second);
bool accesses_may_overlap(const Graph *graph, const Node *first, const Node *second);

#endif
