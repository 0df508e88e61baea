#include "compiler/optimize/passes.h"

// An index is not negative, so if x is not either, x + c has not wrapped.
static bool fold_address(const Graph *graph, Node *access) {
    enum { MAX_CONSTANT = 1 << 12 };
    const Node *index = graph_resolved_input(graph, access, 1);
    if (index->op != OP_ADD || index->type != VALUE_INT) {
        return false;
    }
    const Node *constant = graph_resolved_input(graph, index, 1);
    if (constant->op != OP_CONSTANT || constant->bits < -MAX_CONSTANT || constant->bits > MAX_CONSTANT ||
        graph_resolved_input(graph, index, 0)->range.low < 0) {
        return false;
    }
    access->access.offset += (int32_t)constant->bits * (1 << access->access.scale);
    access->inputs[1] = index->inputs[0];
    return true;
}

bool fold_addresses(Graph *graph) {
    bool changed = false;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        for (Node *node = block_first(graph, graph->order[i]); node != NULL; node = node_next(graph, node)) {
            if ((node->op == OP_LOAD || node->op == OP_STORE) && node->access.storage != STORAGE_REF) {
                changed |= fold_address(graph, node);
            }
        }
    }
    return changed;
}
