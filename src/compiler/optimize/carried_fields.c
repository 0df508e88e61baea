// A block's mark is the value at its end, or NO_NODE if something else may have written there.
#include "compiler/optimize/carried_fields.h"

#include "compiler/graph/known_memory.h"
#include "compiler/graph/values.h"

// Of the iterations, in which the value may be lost and have to be loaded again.
#define MAX_LOST_SHARE 0.25F

static bool is_at_place(const Node *node, const Node *load) {
    return node_is_plain_access(node) && accesses_coincide(node, load) && node->access.storage == load->access.storage;
}

// A reference would lose its type in the phi.
bool field_is_worth_carrying(const Graph *graph, const Loop *loop, const Node *load) {
    if (loop->has_inner_loop || load->type == VALUE_REF) {
        return false;
    }
    float stored = 0;
    float lost = 0;
    for (uint32_t i = loop->header->index; i < loop->end; i++) {
        const Block *block = graph->order[i];
        for (const Node *node = block_first(graph, block); node != NULL; node = node_next(graph, node)) {
            if (is_at_place(node, load)) {
                stored += node->op == OP_STORE ? block->frequency : 0;
            } else if (node_may_overwrite(graph, node, load)) {
                lost += block->frequency;
            }
        }
    }
    return lost < MAX_LOST_SHARE * loop->header->frequency && stored > MAX_LOST_SHARE * loop->header->frequency;
}

// The block leads to a merge, so it ends in a plain jump.
static NodeId value_at_end(Graph *graph, Block *block, const Node *first) {
    if (block->mark == NO_NODE) {
        Node *load = graph_copy(graph, first);
        block_insert_before(graph, block_last(graph, block), load);
        block->mark = graph_id(graph, load);
    }
    return block->mark;
}

static Node *add_phi(Graph *graph, Block *block, const Node *first) {
    Node *phi = graph_add(graph, OP_PHI, first->type, block->predecessor_count);
    block_add_phi(graph, block, phi);
    return phi;
}

static void fill_phi(Graph *graph, Node *phi, const Node *first) {
    for (uint32_t i = 0; i < phi->input_count; i++) {
        phi->inputs[i] = value_at_end(graph, phi->block->predecessors[i], first);
    }
}

static NodeId value_at_start(Graph *graph, Block *block, const Node *first) {
    for (uint32_t i = 1; i < block->predecessor_count; i++) {
        if (block->predecessors[i]->mark != block->predecessors[0]->mark) {
            Node *phi = add_phi(graph, block, first);
            fill_phi(graph, phi, first);
            return graph_id(graph, phi);
        }
    }
    return block->predecessors[0]->mark;
}

static void carry_through(Graph *graph, Block *block, const Node *first, NodeId value) {
    for (Node *node = block_first(graph, block); node != NULL; node = node_next(graph, node)) {
        if (!is_at_place(node, first)) {
            value = node_may_overwrite(graph, node, first) ? NO_NODE : value;
        } else if (node->op == OP_STORE) {
            value = value_narrow(graph, graph_resolve(graph, node->inputs[2]), first->access.storage);
        } else if (value == NO_NODE) {
            value = graph_id(graph, node);
        } else {
            graph_replace(graph, node, value);
        }
    }
    block->mark = value;
}

void field_carry(Graph *graph, const Loop *loop, const Node *first) {
    Node *phi = add_phi(graph, loop->header, first);
    loop->header->predecessors[0]->mark = graph_id(graph, first);
    carry_through(graph, loop->header, first, graph_id(graph, phi));
    for (uint32_t i = loop->header->index + 1; i < loop->end; i++) {
        carry_through(graph, graph->order[i], first, value_at_start(graph, graph->order[i], first));
    }
    fill_phi(graph, phi, first);
}
