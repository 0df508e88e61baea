// Calls: finds what each can reach, and inlines it or calls it.
#ifndef CORTADO_COMPILER_PARSE_CALLS_H
#define CORTADO_COMPILER_PARSE_CALLS_H

#include "compiler/parse/paths.h"

// One invoke instruction. Its operands stay in the frame until all its paths have ended in `results`.
typedef struct {
    const NodeId *arguments;
    uint32_t argument_count;
    uint32_t popped_slots;
    ValueType result_type; // VALUE_NONE where the instruction drops what the callee returns.
    uint32_t next_bci;
    // The instruction's own receivers are what a virtual call selects on, so its profile applies.
    bool has_profile;
    NodeId state; // Made on demand.
    Paths results;
} Invocation;

void parse_invoke(Parser *parser, const Instruction *instruction);

// The frame while the call is in progress.
NodeId invocation_state(Parser *parser, Invocation *invocation);
// Ends the current path with the call's result.
void invocation_return(Parser *parser, Invocation *invocation, NodeId result);

// These three end the current path.
// Runs exactly `method`, in whatever way is best.
void invoke_direct(Parser *parser, Invocation *invocation, Method *method);
// Runs what `method` selects on the receiver, which is not null and must be an instance of `named`.
void invoke_selected(Parser *parser, Invocation *invocation, Method *method, Class *named);
// Makes a real call.
void invoke_out_of_line(Parser *parser, Invocation *invocation, Method *method, Dispatch dispatch);

#endif
