// Makes warm code keep the profile that the interpreter began. In other code these emit nothing.
#ifndef CORTADO_COMPILER_PARSE_PROFILING_H
#define CORTADO_COMPILER_PARSE_PROFILING_H

#include "compiler/parse/parser.h"

// On entry to the current scope.
void profile_invocation(Parser *parser);
// On a jump back to a loop's header, whose state this is.
void profile_iteration(Parser *parser, NodeId state);
// `counter` is in the current method's profile.
void profile_count(Parser *parser, const uint32_t *counter);
// At the current instruction.
void profile_type(Parser *parser, NodeId object);
// The types seen at the current instruction, most frequent first, without those that `expected` rules out.
TypeProfile profile_seen_types(const Parser *parser, ReferenceType expected);

// Whether hot code should leave out what the current instruction has done `count` times against `usual_count`, and trap
// there for `reason`.
bool profile_may_neglect(const Parser *parser, uint32_t count, uint32_t usual_count, TrapReason reason);

// Whether this is hot code, whose earlier versions have failed many checks in this run.
bool profile_has_many_failures(const Parser *parser);
// Where a check has failed: gives that answer. If it is no, the code counts here, and traps once it has become yes.
bool profile_failure(Parser *parser);

// Under -XX:+StressDeoptimization, before some instructions: leaves the code every so often.
void profile_stress(Parser *parser);

#endif
