// What lets a load run before its loop. No edge records which tests make a load safe, and one in the loop may do so in
// ways that no search would find. So the load moves only where its base is proved fit, or a new guard makes it so.
#ifndef CORTADO_COMPILER_OPTIMIZE_EARLY_LOADS_H
#define CORTADO_COMPILER_OPTIMIZE_EARLY_LOADS_H

#include "compiler/graph/facts.h"
#include "compiler/optimize/loop_view.h"

// What all the graph's guards and branches show of references.
Facts early_load_facts(Graph *graph);
// Whether the load, whose base is invariant, reads what it is meant to at the end of the preheader. An element's index
// is the caller's concern.
bool early_load_is_safe(const Facts *facts, const LoopView *view, const Node *load);
// Whether early_load_add_guards can make it so.
bool early_load_can_be_guarded(const Graph *graph, const Node *load);
void early_load_add_guards(Facts *facts, const LoopView *view, const Node *load);

#endif
