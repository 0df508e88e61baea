// jsr and ret. Each call of a subroutine gets regions of its own, in which the return address is a constant.
#ifndef CORTADO_COMPILER_PARSE_SUBROUTINES_H
#define CORTADO_COMPILER_PARSE_SUBROUTINES_H

#include "compiler/parse/plan.h"

// The regions that bci 0 leads to, with their targets, and that one first. None if there would be more than `limit`,
// or if a return address is not kept in one local from the subroutine's first instruction until its ret.
Regions subroutines_expand(Arena *arena, const Flow *flow, Liveness *liveness, uint32_t limit);

#endif
