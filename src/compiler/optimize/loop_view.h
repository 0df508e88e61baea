// What the loop passes ask about one loop. The graph has no REPLACED inputs.
#ifndef CORTADO_COMPILER_OPTIMIZE_LOOP_VIEW_H
#define CORTADO_COMPILER_OPTIMIZE_LOOP_VIEW_H

#include "compiler/graph/values.h"

// It keeps its answers in the marks of floating nodes, which must be clear before a pass's first view.
typedef struct {
    Graph *graph;
    const Loop *loop;
    Block *header;
} LoopView;

// An INT phi that moves by a constant stride until a test against an invariant limit fails.
typedef struct {
    Node *phi;
    int32_t stride;
    Node *test;         // An IF that leaves the loop, or a GUARD. Every iteration makes it.
    Comparison goes_on; // What the test asks, with the limit on the right.
    int32_t slack;      // The bound less that limit.
    // These two are LONGs. If no overflow is possible, the test passes for `first` and each value
    // after it that does not go beyond `bound`.
    NodeId first;
    NodeId bound;
    int32_t test_offset; // What is added to the phi before it is tested.
} Counter;

// scale * counter + offset, a LONG, computed without overflow. An INT that wraps has its low bits.
typedef struct {
    int64_t scale;
    NodeId offset;
} Linear;

static inline LoopView loop_view(Graph *graph, const Loop *loop) {
    return (LoopView){graph, loop, loop->header};
}

static inline Block *loop_preheader(const LoopView *view) {
    return view->header->predecessors[0];
}

bool loop_is_invariant(const LoopView *view, NodeId value);
// Whether no iteration gets back to the header without running `block`.
bool loop_always_runs(const LoopView *view, const Block *block);
// Whether the node is an IF with one way out of the loop.
bool loop_is_left_by(const LoopView *view, const Node *node);
// What such an IF, or a GUARD, asks of an iteration that goes on.
Comparison loop_stays(const LoopView *view, const Node *test);
// Whether guards for `reason` may be put before the loop: none has failed there, and the code may guess.
bool loop_may_guard(const LoopView *view, TrapReason reason);
// The state at the end of the preheader.
NodeId loop_entry_state(const LoopView *view);

// Puts a guard at the end of the preheader.
void loop_add_guard(const LoopView *view, Comparison comparison, TrapReason reason);

// The header's first node that does more than read, which may be no test at all. Any later test may be one that is
// never reached, such as a search for an index.
Node *loop_first_test(const LoopView *view);
// Whether the node is an IF that leaves the loop, or a GUARD that stands for one.
bool loop_can_be_ended_by(const LoopView *view, const Node *node);
// Whether the node is a test of INTs that can end the loop, and what it asks of an iteration that goes on.
bool loop_test_goes_on(const LoopView *view, const Node *test, Comparison *goes_on);
// 0 unless the node is an INT phi of the header, to which every iteration adds the same constant.
int32_t loop_stride_of(const LoopView *view, const Node *phi);
bool loop_find_counter(const LoopView *view, Counter *counter);
bool loop_find_linear(const LoopView *view, const Counter *counter, NodeId value, Linear *linear);
// Its value for a LONG value of the counter.
NodeId linear_at(Graph *graph, Linear linear, NodeId counter);
// Holds unless the counter, or what the test makes of it, could wrap around before the loop ends.
Comparison counter_cannot_wrap(Graph *graph, const Counter *counter);
// Holds if the test passes for `value`, a LONG.
Comparison counter_admits(const Counter *counter, NodeId value);

#endif
