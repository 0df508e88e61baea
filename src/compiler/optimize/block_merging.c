#include "compiler/graph/analysis.h"
#include "compiler/optimize/passes.h"

static bool absorb_successor(Graph *graph, Block *block) {
    if (block->successor_count != 1 || block->successors[0]->predecessor_count != 1) {
        return false;
    }
    Block *next = block->successors[0];
    for (Node *phi = block_first_phi(graph, next); phi != NULL; phi = node_next(graph, phi)) {
        graph_replace(graph, phi, phi->inputs[0]);
    }
    block_remove(graph, block_last(graph, block));
    block_move_chain(graph, block_first(graph, next), block);
    block_move_successors(next, block);
    return true;
}

bool merge_blocks(Graph *graph) {
    bool changed = false;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        while (absorb_successor(graph, graph->order[i])) {
            changed = true;
        }
    }
    if (changed) {
        graph_analyze(graph);
    }
    return changed;
}
