// gc/barrier_shape.h says which barriers are needless.
#include "compiler/graph/values.h"
#include "compiler/optimize/passes.h"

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

static bool relieve_store(const Graph *graph, Node *store, NodeId fresh) {
    if (graph_resolve(graph, store->inputs[0]) == fresh) {
        store->flags &= (uint16_t) ~(NODE_PRE_BARRIER | NODE_POST_BARRIER);
        store->access.elision = ELISION_NEW_OBJECT;
    } else if (node_is_null(graph_node(graph, graph_resolve(graph, store->inputs[2])))) {
        store->flags &= (uint16_t)~NODE_POST_BARRIER;
        store->access.elision = ELISION_NULL_VALUE;
    }
    return store->access.elision != ELISION_NONE;
}

bool remove_barriers(Graph *graph) {
    bool changed = false;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        Block *block = graph->order[i];
        NodeId fresh = fresh_object_on_entry(block);
        for (Node *node = block_first(graph, block); node != NULL; node = node_next(graph, node)) {
            if (node_has(node, OPERATION_SAFEPOINT)) {
                fresh = node_is_allocation(node) ? graph_id(graph, node) : NO_NODE;
            } else if (node->op == OP_STORE && node->access.storage == STORAGE_REF) {
                changed |= relieve_store(graph, node, fresh);
            }
        }
        block->mark = fresh;
    }
    return changed;
}
