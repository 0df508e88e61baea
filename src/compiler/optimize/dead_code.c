#include "base/vector.h"
#include "compiler/optimize/passes.h"

NodeId phi_only_value(const Graph *graph, const Node *phi) {
    NodeId only = NO_NODE;
    for (uint32_t i = 0; i < phi->input_count; i++) {
        NodeId input = graph_resolve(graph, phi->inputs[i]);
        if (input != graph_id(graph, phi) && input != only) {
            if (only != NO_NODE) {
                return NO_NODE;
            }
            only = input;
        }
    }
    return only;
}

static bool sweep_trivial_phis(Graph *graph) {
    bool changed = false;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        for (Node *phi = block_first_phi(graph, graph->order[i]); phi != NULL; phi = node_next(graph, phi)) {
            NodeId only = phi_only_value(graph, phi);
            if (only != NO_NODE) {
                graph_replace(graph, phi, only);
                changed = true;
            }
        }
    }
    return changed;
}

// Each sweep sees one level further out of nested loops.
bool remove_trivial_phis(Graph *graph) {
    enum { MAX_SWEEPS = 8 };
    uint32_t sweeps = 0;
    while (sweeps < MAX_SWEEPS && sweep_trivial_phis(graph)) {
        sweeps++;
    }
    return sweeps != 0;
}

static bool is_droppable(const Node *node) {
    return node_has(node, OPERATION_READS) && (node->flags & NODE_ORDERED) == 0;
}

typedef struct {
    Graph *graph;
    uint8_t *is_live;
    NodeId *work;
    uint32_t work_count;
} Marker;

static inline void mark_input(Marker *marker, NodeId *input) {
    if (!marker->is_live[*input]) {
        *input = graph_resolve(marker->graph, *input);
        if (!marker->is_live[*input]) {
            marker->is_live[*input] = true;
            marker->work[marker->work_count++] = *input;
        }
    }
}

static void mark_from(Marker *marker, NodeId *root) {
    mark_input(marker, root);
    while (marker->work_count > 0) {
        Node *node = graph_node(marker->graph, marker->work[--marker->work_count]);
        for (uint32_t i = 0; i < node->input_count; i++) {
            mark_input(marker, &node->inputs[i]);
        }
        mark_input(marker, &node->state);
    }
}

static bool sweep(const Marker *marker, Node *first) {
    bool changed = false;
    for (Node *node = first; node != NULL; node = node_next(marker->graph, node)) {
        if (!marker->is_live[graph_id(marker->graph, node)]) {
            block_remove(marker->graph, node);
            changed = true;
        }
    }
    return changed;
}

bool remove_dead_code(Graph *graph) {
    bool changed = remove_trivial_phis(graph);
    Marker marker = {.graph = graph,
                     .is_live = ARENA_NEW(graph->arena, uint8_t, graph->node_count),
                     .work = arena_allocate(graph->arena, sizeof(NodeId) * graph->node_count)};
    marker.is_live[NO_NODE] = true;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        Block *block = graph->order[i];
        mark_from(&marker, &block->header_state);
        for (NodeId id = block->first; id != NO_NODE; id = graph_node(graph, id)->next) {
            if (!is_droppable(graph_node(graph, id))) {
                mark_from(&marker, &id);
            }
        }
    }
    for (uint32_t i = 0; i < graph->block_count; i++) {
        changed |= sweep(&marker, block_first_phi(graph, graph->order[i]));
        changed |= sweep(&marker, block_first(graph, graph->order[i]));
    }
    return changed;
}
