// The register allocator: one linear scan over the blocks, in which a value may lose its register
// and get another any number of times. What is in the registers follows the edges of the control-flow
// graph rather than the order of the scan, so a call or high pressure on one path costs the others nothing.
//   A1. A live value is in one register, or in its slot, or both.
//   A2. A value never changes, so a slot that was stored stays right on all paths from there.
//   A3. Stores are asked for where a register is given up. If they would run more often than the
//       definition, one store after the definition replaces them all (slots.c).
// allocator.c goes through the instructions, and has the other files do the rest.
#ifndef CORTADO_COMPILER_BACKEND_ALLOCATOR_H
#define CORTADO_COMPILER_BACKEND_ALLOCATOR_H

#include "base/bit_set.h"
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

static inline LirValue *value_at(const Allocator *allocator, ValueId id) {
    return lir_value(allocator->lir, id);
}

static inline bool outlives_instruction(const Allocator *allocator, ValueId id) {
    return value_at(allocator, id)->last_use > allocator->position || bit_set_has(allocator->block->live_out, id);
}

// Whether it must be kept while the instruction runs. Stamps are positions plus one.
static inline bool is_needed(const Allocator *allocator, ValueId id) {
    return value_at(allocator, id)->stamp == allocator->position + 1 || outlives_instruction(allocator, id);
}

static inline bool mask_has(uint32_t mask, unsigned reg) {
    return reg != IN_MEMORY && (mask >> reg & 1) != 0;
}

static inline uint32_t narrow_to(uint32_t candidates, uint32_t better) {
    return (candidates & better) != 0 ? candidates & better : candidates;
}

// Adds to the group; `block` is where it will run.
void allocator_add_transfer(Allocator *allocator, Transfer transfer, const LirBlock *block);
// Puts the group before the instruction, after any that are there.
void allocator_end_group(Allocator *allocator, LirInstruction *instruction);

// ---- allocator_choices.c. `candidates` is not empty.

unsigned allocator_choose(const Allocator *allocator, ValueId id, uint32_t candidates);
// The register of the value that is needed last, favouring one that costs no store here.
unsigned allocator_choose_victim(const Allocator *allocator, uint32_t candidates);
// The register of the phi that the value ends up in, or else the one that an instruction wants it in.
unsigned allocator_wished_register(const Allocator *allocator, ValueId id);
// The value's first real use at or after the current position. Its position is UINT32_MAX if there is none.
const Use *allocator_next_use(const Allocator *allocator, LirValue *value);
// How far off the next use from `from` on is, in instructions. Rare uses are passed over.
uint32_t allocator_use_distance(const Allocator *allocator, LirValue *value, uint32_t from);

// ---- allocator_sites.c

// Once the current instruction has its registers. `site` may be null.
void allocator_fill_site(Allocator *allocator, Site *site);

// ---- allocator_edges.c

// Sets `now` for the start of the current block.
void allocator_enter_block(Allocator *allocator);
// Once all blocks are done: makes the ends of the predecessors agree with the block's start.
void allocator_join_edges(Allocator *allocator, const LirBlock *block);

#endif
