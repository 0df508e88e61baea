// Branches, switches and returns.
#ifndef CORTADO_COMPILER_PARSE_CONTROL_H
#define CORTADO_COMPILER_PARSE_CONTROL_H

#include "compiler/parse/paths.h"

// Any if*.
// At the start of a loop: takes its frequency from the branch that ends its header, for the calls before that.
void control_estimate_trips(Parser *parser);
void parse_branch(Parser *parser, const Instruction *instruction);
void parse_switch(Parser *parser);
void parse_return(Parser *parser, Bytecode opcode);

// Whether the instruction at `bci` of the current region does nothing but act on the top of the stack,
// so that it is worth parsing once for each constant that may be there.
bool control_is_decided_by_top(const Parser *parser, uint32_t bci);
// Parses such an instruction for the current path.
void control_thread(Parser *parser, uint32_t bci);
// How often the instruction at `bci` has found something other than 0 on the stack, if it is a test of that.
float control_truth_probability(const Parser *parser, uint32_t bci);
// Ends an instruction that took several paths, by pushing their values, if they have any.
void control_deliver(Parser *parser, const Paths *results, uint32_t next_bci);

#endif
