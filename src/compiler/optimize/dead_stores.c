// A store is dead if its block overwrites it before anything could look.
#include "compiler/graph/known_memory.h"
#include "compiler/optimize/passes.h"

enum { MAX_DISTANCE = 16 };

static bool is_overwritten(const Graph *graph, const Node *store) {
    const Node *later = node_next(graph, store);
    for (uint32_t i = 0; i < MAX_DISTANCE; i++, later = node_next(graph, later)) {
        if (later->op == OP_LOAD && later->access.alias == ALIAS_IMMUTABLE) {
            continue;
        }
        if (!node_is_plain_access(later)) {
            return false;
        }
        if (later->access.alias == store->access.alias && accesses_may_overlap(graph, store, later)) {
            return later->op == OP_STORE && accesses_coincide(store, later);
        }
    }
    return false;
}

bool remove_dead_stores(Graph *graph) {
    bool changed = false;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        for (Node *node = block_first(graph, graph->order[i]); node != NULL; node = node_next(graph, node)) {
            if (node->op == OP_STORE && node_is_plain_access(node) && is_overwritten(graph, node)) {
                block_remove(graph, node);
                changed = true;
            }
        }
    }
    return changed;
}
