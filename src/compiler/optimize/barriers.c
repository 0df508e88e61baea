// gc/barrier_shape.h says which barriers are needless.
#include "compiler/graph/values.h"
#include "compiler/optimize/passes.h"
#include "gc/barrier_shape.h"

// The latest stores to fields, in this block and since its last safepoint, that have a post-barrier.
enum { RECENT_STORES = 4 };

typedef struct RecentStores {
    Node *stores[RECENT_STORES];
    uint32_t count; // Of all so far: the oldest are overwritten.
} RecentStores;

// A block's mark is the object allocated last if there has been no safepoint since, at its end.
static NodeId fresh_object_on_entry(const Block *block) {
    if (block->predecessor_count == 0 || block_is_loop_header(block)) {
        return NO_NODE;
    }
    for (uint32_t i = 1; i < block->predecessor_count; i++) {
        if (block->predecessors[i]->mark != block->predecessors[0]->mark) {
            return NO_NODE;
        }
    }
    return block->predecessors[0]->mark;
}

static NodeId holder_of(const Graph *graph, const Node *store) {
    return graph_resolve(graph, store->inputs[0]);
}

static bool may_be_large_array(const Graph *graph, const Node *allocation) {
    enum { MAX_SMALL_LENGTH = (MAX_SMALL_OBJECT_BYTES - ARRAY_ELEMENTS_OFFSET) / sizeof(Ref) };
    return allocation->op == OP_NEW_ARRAY &&
           graph_node(graph, graph_resolve(graph, allocation->inputs[1]))->range.high > MAX_SMALL_LENGTH;
}

// All fields of an object have one card.
static bool shares_card(const Graph *graph, Node *store, RecentStores *recent) {
    if ((store->flags & (NODE_POST_BARRIER | NODE_PRECISE_CARD)) != NODE_POST_BARRIER) {
        return false;
    }
    for (uint32_t i = 0; i < MIN(recent->count, RECENT_STORES); i++) {
        if (holder_of(graph, recent->stores[i]) == holder_of(graph, store)) {
            recent->stores[i]->flags |= NODE_SHARED_CARD;
            return true;
        }
    }
    recent->stores[recent->count++ % RECENT_STORES] = store;
    return false;
}

static bool relieve_store(const Graph *graph, Node *store, NodeId fresh, RecentStores *recent) {
    bool is_fresh = holder_of(graph, store) == fresh;
    if (is_fresh) {
        store->flags &= (uint16_t)~NODE_PRE_BARRIER;
    }
    if (is_fresh && !may_be_large_array(graph, graph_node(graph, fresh))) {
        store->access.elision = ELISION_NEW_OBJECT;
    } else if (node_is_null(graph_node(graph, graph_resolve(graph, store->inputs[2])))) {
        store->access.elision = ELISION_NULL_VALUE;
    } else if (shares_card(graph, store, recent)) {
        store->access.elision = ELISION_SAME_CARD;
    } else {
        return is_fresh;
    }
    store->flags &= (uint16_t)~NODE_POST_BARRIER;
    return true;
}

bool remove_barriers(Graph *graph) {
    bool changed = false;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        Block *block = graph->order[i];
        NodeId fresh = fresh_object_on_entry(block);
        RecentStores recent = {0};
        for (Node *node = block_first(graph, block); node != NULL; node = node_next(graph, node)) {
            if (node_has(node, OPERATION_SAFEPOINT)) {
                fresh = node_is_allocation(node) ? graph_id(graph, node) : NO_NODE;
                recent.count = 0;
            } else if (node->op == OP_STORE && node->access.storage == STORAGE_REF) {
                changed |= relieve_store(graph, node, fresh, &recent);
            }
        }
        block->mark = fresh;
    }
    return changed;
}
