// The passes. Each takes an analysed graph without critical edges, leaves it so, and returns whether
// it changed anything. Any may leave inputs that name REPLACED nodes. Escape analysis, threading and the passes on
// loops and stores expect none, so remove_dead_code runs before them.
#ifndef CORTADO_COMPILER_OPTIMIZE_PASSES_H
#define CORTADO_COMPILER_OPTIMIZE_PASSES_H

#include "compiler/graph/graph.h"

// Folds values, decides tests from those that dominate them, reuses loads, and bounds the phis of loops.
bool simplify(Graph *graph);
// Keeps objects in registers for as long as nothing else can see them.
bool analyze_escapes(Graph *graph);
// Replaces each BOX by what it stands for.
bool lower_boxes(Graph *graph);
// Moves loads and guards whose outcome is the same in every iteration to before their loop.
bool hoist_invariants(Graph *graph);
// Gives an edge that decides the branch of a merge its own copy of that merge.
bool thread_jumps(Graph *graph);
// Copies the first iteration of a loop to before it, if that differs from the others or can do work for them.
bool peel_loops(Graph *graph);
// Moves a branch whose way is the same in every iteration to before its loop, with a loop for each way.
bool unswitch_loops(Graph *graph);
// Counts in an INT where a loop counts in a LONG.
bool narrow_long_counters(Graph *graph);
// Turns the test `counter != limit` of a loop into `counter < limit`.
bool bound_counters(Graph *graph);
// Checks an index that follows a loop's counter once, for its first and last values.
bool hoist_range_checks(Graph *graph);
// Replaces a loop that only counts by what it would have counted to.
bool remove_idle_loops(Graph *graph);
// Replaces branches that are hard to predict, and only choose between values, with SELECTs.
bool convert_branches(Graph *graph);
// Takes the polls out of small counted loops, which then run in strips unless they are sure to end soon.
bool mine_strips(Graph *graph);
// Puts a faster copy, with vectors or else unrolled, before each simple counted loop that has no poll. No pass
// that moves nodes may follow.
bool widen_loops(Graph *graph);
// Removes stores that are overwritten at once.
bool remove_dead_stores(Graph *graph);
// Moves the constant parts of indexes into addresses.
bool fold_addresses(Graph *graph);
// Removes phis and reads that nothing needs, and leaves no REPLACED node reachable.
bool remove_dead_code(Graph *graph);
// Takes the barrier marks off stores that cannot need them.
bool remove_barriers(Graph *graph);

// Joins each block to the one before it where neither has another edge between them.
bool merge_blocks(Graph *graph);
// NO_NODE if the phi has several, not counting itself.
NodeId phi_only_value(const Graph *graph, const Node *phi);
// Replaces the phis that have only one value.
bool remove_trivial_phis(Graph *graph);

#endif
