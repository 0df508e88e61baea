// A STATE node describes one interpreter frame, by Node.shape and these inputs:
//
//     the caller's STATE or NO_NODE, locals..., operand stack..., locked objects...
//
// Locals and stack are in slots: a long or double is in the first of its two, and the second is
// NO_NODE, as is every dead slot. Locks are oldest first, and a synchronized method's own lock is
// the first. A caller's state is always RESUME_IN_CALL. The return address of a `jsr` is the INT
// constant of its bci. States are shared between nodes and between callees.
//
// When a frame is deoptimised while it is stopped in a node, the node first completes. Under
// RESUME_IN_CALL its value is the call's result; under the others its value is dropped. If it
// throws, the interpreter throws at the state's bci.
//
// Any value may be a VIRTUAL_OBJECT: an object of class Node.klass that was never allocated. It is
// zero but for one field for each input (Node.virtual_shape). Inputs may be virtual in turn, and
// may form cycles. Within one chain of states, the same node is the same object. If one is among
// the locks, it is locked once it is allocated.
#ifndef CORTADO_COMPILER_GRAPH_FRAME_STATE_H
#define CORTADO_COMPILER_GRAPH_FRAME_STATE_H

#include "compiler/graph/node.h"

static inline NodeId state_caller(const Node *state) {
    return state->inputs[0];
}

static inline NodeId *state_locals(const Node *state) {
    return state->inputs + 1;
}

static inline NodeId *state_stack(const Node *state) {
    return state_locals(state) + state->shape.local_count;
}

static inline NodeId *state_locks(const Node *state) {
    return state_stack(state) + state->shape.stack_count;
}

#endif
