// Exceptions. Until one has been seen at an instruction, compiled code leaves it to the interpreter:
// a check is a guard, and a call has no edge to its handlers.
#ifndef CORTADO_COMPILER_PARSE_EXCEPTIONS_H
#define CORTADO_COMPILER_PARSE_EXCEPTIONS_H

#include "compiler/parse/parser.h"

// Whether an exception at the current instruction would meet a handler or a lock in this code.
bool exceptions_are_intercepted(const Parser *parser);
// Ends the current path by throwing `exception`, which is not null, at the current instruction.
// The frame is left as it is.
void exception_dispatch(Parser *parser, NodeId exception);
// Appends a CALL or CALL_RUNTIME, with what it needs if it throws.
NodeId emit_throwing_call(Parser *parser, Node *call, NodeId state);

// Each goes on only where the check has passed.
void check_null(Parser *parser, NodeId object);
void check_bounds(Parser *parser, NodeId index, NodeId length);
void check_divisor(Parser *parser, NodeId divisor);
void check_cast(Parser *parser, NodeId object, NodeId class);
void check_array_store(Parser *parser, NodeId value, NodeId element_class);

#endif
