#include "compiler/graph/verify.h"

#include "base/arena.h"
#include "compiler/graph/frame_state.h"

// A place in the graph: after so many nodes of a block.
typedef struct {
    const Block *block;
    uint32_t position;
} Point;

typedef struct {
    Graph *graph;
    // Where each value is first available. For a floating node, that is where all its inputs are.
    Point *points;
    GraphFault fault;
} Verifier;

static bool require(Verifier *verifier, bool condition, const Node *node, const char *problem) {
    if (!condition && verifier->fault.problem == NULL) {
        verifier->fault = (GraphFault){problem, graph_id(verifier->graph, node)};
    }
    return condition;
}

static bool precedes(Point first, Point second) {
    return first.block == second.block ? first.position <= second.position : block_dominates(first.block, second.block);
}

static void check_types(Verifier *verifier, const Node *node) {
    bool is_uniform = (node->op >= OP_ADD && node->op <= OP_MULTIPLY_HIGH) || node->op == OP_PHI;
    for (uint32_t i = 0; i < node->input_count && is_uniform; i++) {
        ValueType expected = operation_is_shift(node->op) && i == 1 ? VALUE_INT : node->type;
        require(verifier, graph_resolved_input(verifier->graph, node, i)->type == expected, node,
                "an input has the wrong type");
    }
    if ((node->op == OP_IF || node->op == OP_GUARD || node->op == OP_SELECT) &&
        !test_condition_reads_memory(node->test.condition)) {
        require(verifier,
                graph_resolved_input(verifier->graph, node, 0)->type ==
                    graph_resolved_input(verifier->graph, node, 1)->type,
                node, "it compares different types");
    }
    if (node->op == OP_STORE) {
        require(verifier,
                graph_resolved_input(verifier->graph, node, 2)->type == storage_value_type(node->access.storage), node,
                "it stores the wrong type");
    }
}

static Point available_from(Verifier *verifier, NodeId id) {
    const Graph *graph = verifier->graph;
    id = graph_resolve(graph, id);
    const Node *node = graph_node(graph, id);
    Point *point = &verifier->points[id];
    if (point->block != NULL) {
        return *point;
    }
    *point = (Point){graph->entry, 0};
    if (id == NO_NODE || !require(verifier, node_has(node, OPERATION_FLOATS | OPERATION_DESCRIBES), node,
                                  "it is used but is in no reachable block")) {
        return *point;
    }
    check_types(verifier, node);
    for (uint32_t i = 0; i < node->input_count; i++) {
        Point input = available_from(verifier, node->inputs[i]);
        if (precedes(*point, input)) {
            *point = input;
        } else {
            require(verifier, precedes(input, *point), node, "its inputs are never available together");
        }
    }
    return *point;
}

static void check_use(Verifier *verifier, const Node *user, NodeId input, Point use) {
    require(verifier, precedes(available_from(verifier, input), use), user, "an input does not dominate it");
}

static void check_chained(Verifier *verifier, const Node *node) {
    Point use = verifier->points[graph_id(verifier->graph, node)];
    use.position--;
    for (uint32_t i = 0; i < node->input_count; i++) {
        check_use(verifier, node, node->inputs[i], use);
    }
    check_use(verifier, node, node->state, use);
    check_types(verifier, node);
    bool needs_state = node_has(node, OPERATION_SAFEPOINT) || node->op == OP_GUARD || node->op == OP_TRAP;
    require(verifier, !needs_state || node->state != NO_NODE, node, "it lacks a state");
    require(verifier, node_has(node, OPERATION_ENDS_BLOCK) == (node->next == NO_NODE), node,
            "a block ends in the wrong place");
    require(verifier, node->op != OP_CATCH || node_has(graph_node(verifier->graph, node->previous), OPERATION_CALLS),
            node, "it follows no call");
}

static void check_edges(Verifier *verifier, const Block *block) {
    const Node *end = block_last(verifier->graph, block);
    uint32_t expected = end->op == OP_GOTO ? 1 : (end->op == OP_IF || end->op == OP_CATCH) * 2;
    require(verifier, end->op == OP_SWITCH || block->successor_count == expected, end,
            "it has the wrong number of successors");
    for (uint32_t i = 0; i < block->successor_count; i++) {
        const Block *successor = block->successors[i];
        require(verifier, block->successor_count == 1 || successor->predecessor_count == 1, end, "an edge is critical");
        require(verifier, successor->index > block->index || block_dominates(successor, block), end,
                "a loop has two entries");
    }
}

static void check_block(Verifier *verifier, const Block *block) {
    const Graph *graph = verifier->graph;
    for (const Node *phi = block_first_phi(graph, block); phi != NULL; phi = node_next(graph, phi)) {
        if (!require(verifier, phi->input_count == block->predecessor_count, phi,
                     "its inputs do not match the predecessors")) {
            return;
        }
        check_types(verifier, phi);
        for (uint32_t i = 0; i < phi->input_count; i++) {
            check_use(verifier, phi, phi->inputs[i], (Point){block->predecessors[i], UINT32_MAX});
        }
    }
    for (const Node *node = block_first(graph, block); node != NULL; node = node_next(graph, node)) {
        require(verifier, node->block == block, node, "it names the wrong block");
        check_chained(verifier, node);
    }
    check_edges(verifier, block);
}

GraphFault graph_verify(Graph *graph) {
    Verifier verifier = {.graph = graph, .points = ARENA_NEW(graph->arena, Point, graph->node_count)};
    for (uint32_t i = 0; i < graph->block_count; i++) {
        const Block *block = graph->order[i];
        for (const Node *phi = block_first_phi(graph, block); phi != NULL; phi = node_next(graph, phi)) {
            verifier.points[graph_id(graph, phi)] = (Point){block, 0};
        }
        uint32_t position = 0;
        for (const Node *node = block_first(graph, block); node != NULL; node = node_next(graph, node)) {
            verifier.points[graph_id(graph, node)] = (Point){block, ++position};
        }
    }
    for (uint32_t i = 0; i < graph->block_count; i++) {
        check_block(&verifier, graph->order[i]);
    }
    return verifier.fault;
}
