#include "compiler/optimize/substitution.h"

void substitution_release(Substitution *substitution) {
    hash_map_release(&substitution->copies);
}

void substitution_set(Substitution *substitution, NodeId original, NodeId copy) {
    hash_map_put(&substitution->copies, original, graph_node(substitution->view->graph, copy));
}

static NodeId rebuild_value(Substitution *substitution, const Node *original) {
    enum { MAX_INPUTS = 4 };
    NodeId inputs[MAX_INPUTS];
    Node wanted = *original;
    wanted.inputs = inputs;
    for (uint32_t i = 0; i < original->input_count; i++) {
        inputs[i] = substitution_apply(substitution, original->inputs[i]);
    }
    Graph *graph = substitution->view->graph;
    graph->origin = *graph_origin(graph, original);
    NodeId copy = value_make(graph, &wanted);
    graph->origin = (Origin){0};
    return copy;
}

// Virtual objects may form cycles, so the copy is known before its inputs are.
static NodeId rebuild_description(Substitution *substitution, NodeId original) {
    Graph *graph = substitution->view->graph;
    Node *copy = graph_copy(graph, graph_node(graph, original));
    substitution_set(substitution, original, graph_id(graph, copy));
    for (uint32_t i = 0; i < copy->input_count; i++) {
        copy->inputs[i] = substitution_apply(substitution, copy->inputs[i]);
    }
    return graph_id(graph, copy);
}

NodeId substitution_apply(Substitution *substitution, NodeId original) {
    Graph *graph = substitution->view->graph;
    const Node *node = graph_node(graph, original);
    if (original == NO_NODE ||
        (!node_has(node, OPERATION_DESCRIBES) && loop_is_invariant(substitution->view, original))) {
        return original;
    }
    const Node *known = hash_map_get(&substitution->copies, original);
    if (known != NULL) {
        return graph_id(graph, known);
    }
    if (node_has(node, OPERATION_DESCRIBES)) {
        return rebuild_description(substitution, original);
    }
    ASSERT(node_has(node, OPERATION_FLOATS), "a chained node of the loop has no substitute");
    NodeId copy = rebuild_value(substitution, node);
    substitution_set(substitution, original, copy);
    return copy;
}
