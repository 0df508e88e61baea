// The back end's passes, in the order in which backend.c runs them.
#ifndef CORTADO_COMPILER_BACKEND_PASSES_H
#define CORTADO_COMPILER_BACKEND_PASSES_H

#include "compiler/backend/lir.h"

// Gives each block its phis and its nodes, and counts the nodes' uses.
void schedule_nodes(Lir *lir);
// After selection. Drops unused instructions, and finds live values, uses, hints and loops' needs.
void analyze_liveness(Lir *lir);
// Gives each operand a register or leaves it in memory, asks for transfers and fills the sites.
void allocate_registers(Lir *lir);
// Gives a slot to each value that needs one, and sets the frame's size.
void assign_slots(Lir *lir);
// Turns the transfers into moves.
void resolve_moves(Lir *lir);
void lay_out_blocks(Lir *lir);

// A block this much less frequent than another is rare beside it.
#define RARE_FRACTION 0.05F

#endif
