// The register allocator: one linear scan over the blocks, in which a value may lose its register
// and get another any number of times. What is in the registers follows the edges of the control-flow
// graph rather than the order of the scan, so a call or high pressure on one path costs the others nothing.
//   A1. A live value is in one register, or in its slot, or both.
//   A2. A value never changes, so a slot that was stored stays right on all paths from there.
//   A3. Stores are asked for where a register is given up. If they would run more often than the
//       definition, one store after the definition replaces them all (slots.c).
// allocator.c handles instructions, and allocator_edges.c the starts of blocks and the edges into them.
#ifndef CORTADO_COMPILER_BACKEND_ALLOCATOR_H
#define CORTADO_COMPILER_BACKEND_ALLOCATOR_H

#include "compiler/backend/passes.h"

typedef struct Allocator {
    Lir *lir;
    LirBlock *block;
    LirInstruction *instruction;
    uint32_t position;
    Placement now;
    uint32_t blocked;           // Registers that the current instruction has claimed.
    VECTOR(Transfer) transfers; // The group that is being collected.
    VECTOR(Root) roots;         // Likewise.
} Allocator;

// Of `candidates`, which is not empty.
unsigned allocator_choose(const Allocator *allocator, ValueId id, uint32_t candidates);
// The value's first real use at or after the current position. Its position is UINT32_MAX if there is none.
const Use *allocator_next_use(const Allocator *allocator, LirValue *value);
// Adds to the group; `block` is where it will run.
void allocator_add_transfer(Allocator *allocator, Transfer transfer, const LirBlock *block);
// Puts the group before the instruction, after any that are there.
void allocator_end_group(Allocator *allocator, LirInstruction *instruction);

// Sets `now` for the start of the current block.
void allocator_enter_block(Allocator *allocator);
// Once all blocks are done: makes the ends of the predecessors agree with the block's start.
void allocator_join_edges(Allocator *allocator, const LirBlock *block);

#endif
