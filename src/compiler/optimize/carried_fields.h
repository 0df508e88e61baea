// Keeps a number that a loop reads and writes at one place, such as a buffer's position, in a phi from one iteration to
// the next. The stores stay, so memory is right wherever the loop ends.
#ifndef CORTADO_COMPILER_OPTIMIZE_CARRIED_FIELDS_H
#define CORTADO_COMPILER_OPTIMIZE_CARRIED_FIELDS_H

#include "compiler/graph/graph.h"

// `load` is a plain one in the loop, with an invariant address.
bool field_is_worth_carrying(const Graph *graph, const Loop *loop, const Node *load);
// `first` is a copy of such a load before the loop, which shows that it is safe anywhere inside.
void field_carry(Graph *graph, const Loop *loop, const Node *first);

#endif
