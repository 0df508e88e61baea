// Calls of the methods in object/intrinsics.h, for which the compiler knows better than their bytecode.
// Each function returns whether it has dealt with the call, which ends the current path.
#ifndef CORTADO_COMPILER_PARSE_INTRINSICS_H
#define CORTADO_COMPILER_PARSE_INTRINSICS_H

#include "compiler/parse/calls.h"
#include "object/intrinsics.h"

bool intrinsic_try(Parser *parser, Invocation *invocation, Method *method);

// By the file that knows them.
bool intrinsic_method_handle(Parser *parser, Invocation *invocation, Method *method);
bool intrinsic_object(Parser *parser, Invocation *invocation, Method *method);
bool intrinsic_box(Parser *parser, Invocation *invocation, Method *method);
bool intrinsic_array_copy(Parser *parser, Invocation *invocation, Method *method);
bool intrinsic_clone(Parser *parser, Invocation *invocation, Method *method);
bool intrinsic_string_from_chars(Parser *parser, Invocation *invocation, Method *method);
bool intrinsic_elementary(Parser *parser, Invocation *invocation, const Method *method);
bool intrinsic_equal_bytes(Parser *parser, Invocation *invocation, Method *method);
bool intrinsic_kernel(Parser *parser, Invocation *invocation, Method *method);
bool intrinsic_unsafe_access(Parser *parser, Invocation *invocation, const Method *method);

// Takes the fast path's result where `succeeded` holds, and calls the method where it does not.
bool intrinsic_return_or_call(Parser *parser, Invocation *invocation, Method *method, Comparison succeeded,
                              NodeId result);
// The same, but at first it leaves the other case to the interpreter.
bool intrinsic_guard_or_call(Parser *parser, Invocation *invocation, Method *method, Comparison succeeded,
                             NodeId result);

// Whether an intrinsic may guard against what it cannot handle, and leave that to the interpreter.
static inline bool intrinsic_may_guard(const Parser *parser) {
    return !parser_has_failed_here(parser, TRAP_INTRINSIC);
}

static inline bool intrinsic_return(Parser *parser, Invocation *invocation, NodeId result) {
    invocation_return(parser, invocation, result);
    return true;
}

#endif
