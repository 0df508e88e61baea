// A loop that plainly runs a few times is parsed that many times, with its counter a constant.
#ifndef CORTADO_COMPILER_PARSE_UNROLLING_H
#define CORTADO_COMPILER_PARSE_UNROLLING_H

#include "compiler/parse/parser.h"

// How many times to parse the loop whose header is the current region, with the frame as it enters.
// Only a guess: a loop that goes on after that is then parsed as a loop.
uint32_t unrolling_pass_count(const Parser *parser);

#endif
