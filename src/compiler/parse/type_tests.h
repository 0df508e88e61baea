// checkcast and instanceof.
#ifndef CORTADO_COMPILER_PARSE_TYPE_TESTS_H
#define CORTADO_COMPILER_PARSE_TYPE_TESTS_H

#include "compiler/parse/paths.h"

void parse_check_cast(Parser *parser, uint32_t index);
void parse_instance_of(Parser *parser, const Instruction *instruction);

// Adds a path with the INT 1 where the comparison holds, and one with 0 where it does not.
void paths_add_truth(Parser *parser, Paths *results, Comparison comparison, float probability);

#endif
