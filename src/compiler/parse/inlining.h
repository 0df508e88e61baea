// Decides which calls to inline, and inlines them.
#ifndef CORTADO_COMPILER_PARSE_INLINING_H
#define CORTADO_COMPILER_PARSE_INLINING_H

#include "compiler/parse/calls.h"

// Returns whether it parsed `method` in place of the call, which ends the current path.
bool inline_try(Parser *parser, Invocation *invocation, Method *method);
// For -XX:+PrintInlining.
void inline_log(const Parser *parser, const Method *method, const char *verdict);

#endif
