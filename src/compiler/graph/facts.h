// What the branches, guards and loads above a block have shown. The parser and the optimiser both
// go through the blocks with each after its dominator, learning and asking as they go.
#ifndef CORTADO_COMPILER_GRAPH_FACTS_H
#define CORTADO_COMPILER_GRAPH_FACTS_H

#include "base/vector.h"
#include "compiler/graph/comparisons.h"

typedef struct Fact Fact;

// With `graph` set and the rest zero, it knows nothing.
typedef struct {
    Graph *graph;
    VECTOR(Fact *) newest; // By the node that they are about.
} Facts;

// The comparison holds in the rest of `block` and in all that it dominates.
void facts_learn(Facts *facts, Block *block, Comparison comparison);
// Like comparison_simplify, for the end of `block` so far.
Verdict facts_decide(Facts *facts, const Block *block, Comparison *comparison);
ReferenceType facts_reference_type(const Facts *facts, const Block *block, NodeId value);
IntRange facts_range(const Facts *facts, const Block *block, NodeId value);
// Marks an IF or GUARD whose reference cannot be null.
void facts_mark_test(const Facts *facts, const Block *block, Node *test);

// For a node that depends on its inputs alone but cannot float: a load of ALIAS_IMMUTABLE, or a division.
// Finding gives a value that can replace the node, or NO_NODE.
NodeId facts_find_result(Facts *facts, const Block *block, const Node *node);
// Learns what follows from a node that has just been put in its block.
void facts_learn_node(Facts *facts, const Node *node);

// Joins what is known of a phi's inputs at the ends of its predecessors.
void facts_type_phi(const Facts *facts, Node *phi);

static inline bool node_is_repeatable(const Node *node) {
    return node->op == OP_LOAD ? node->access.alias == ALIAS_IMMUTABLE : node_has(node, OPERATION_READS);
}

// Whether the node loads an object's class word.
static inline bool node_is_class_load(const Graph *graph, const Node *node) {
    return node->op == OP_LOAD && node->type == VALUE_META && node->access.offset == 0 &&
           graph_input(graph, node, 0)->type == VALUE_REF;
}

#endif
