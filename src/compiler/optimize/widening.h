// A wide loop does several iterations of a simple counted loop in each of its own. It goes in front of
// that loop, which is left to do the remainder:
//
//     preheader -> header (phis, test) -> exit -> the original header
//                    ^        |
//                    +------ body
#ifndef CORTADO_COMPILER_OPTIMIZE_WIDENING_H
#define CORTADO_COMPILER_OPTIMIZE_WIDENING_H

#include "compiler/optimize/loop_view.h"

// A loop whose header has only the counter's test, and whose body has no branch.
typedef struct {
    LoopView view;
    Counter counter;
    const Node *first; // The body's nodes go from this one to its POLL.
    const Node *poll;
} SimpleLoop;

// The INT that the counter must be less than, or with a falling counter greater than, for `width` more
// iterations to pass the test. It admits none if `usable` fails.
NodeId widening_limit(const SimpleLoop *loop, uint32_t width, Comparison usable);
// Takes the edge from the preheader away, and returns the preheader, which then has no end.
Block *widening_detach(const SimpleLoop *loop);
// Ends `exit` with a jump to the original header, as its predecessor 0. Its phis must have their new first inputs.
void widening_attach(const SimpleLoop *loop, Block *exit);
// Ends the header in a test of the INT `counter`, and returns its two new successors.
void widening_branch(const SimpleLoop *loop, Block *header, NodeId counter, NodeId limit, float trips, Block **body,
                     Block **exit);
// A phi with two inputs, of which the second is still to be set.
Node *widening_add_phi(Graph *graph, Block *header, const Node *model, NodeId first);
// Iterations of the original loop for each entry.
float widening_trip_count(const SimpleLoop *loop);

bool vectorize_loop(const SimpleLoop *loop);
bool unroll_loop(const SimpleLoop *loop);

#endif
