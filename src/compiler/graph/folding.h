// The rules by which floating nodes simplify, wherever they are. values.h applies them.
#ifndef CORTADO_COMPILER_GRAPH_FOLDING_H
#define CORTADO_COMPILER_GRAPH_FOLDING_H

#include "compiler/graph/graph.h"

// A simpler node with the value of `node`, or NO_NODE. A constant operand of a symmetric integer
// operation is on the right.
NodeId fold_value(Graph *graph, const Node *node);

// The value of a node whose inputs are all OP_CONSTANT, or NO_NODE if it is left for run time.
NodeId fold_constants(Graph *graph, const Node *node);

// A value with the same low bits, for a use that keeps only those of `storage`.
NodeId node_without_narrowing(const Graph *graph, NodeId value, Storage storage);

// OP_DIVIDE or OP_REMAINDER by a constant that is not zero, without dividing.
NodeId fold_division(Graph *graph, Operation op, NodeId dividend, int64_t divisor, bool dividend_is_non_negative);

#endif
