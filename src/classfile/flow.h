// The control flow of verified bytecode. See also liveness.h and reference_flow.h.
#ifndef CORTADO_CLASSFILE_FLOW_H
#define CORTADO_CLASSFILE_FLOW_H

#include "base/arena.h"
#include "classfile/code.h"

enum { FLOW_UNREACHABLE = UINT16_MAX };

// The same handlers cover every instruction of a block. A jsr is a block of its own, whose successors
// are the subroutine and the instruction that it returns to; a ret has none.
typedef struct FlowBlock {
    uint16_t start;
    uint16_t last; // The bci of its last instruction.
    uint16_t end;
    uint16_t order; // Its place in Flow.order, or FLOW_UNREACHABLE.
    uint16_t successor_count;
    uint16_t handler_count;
    uint16_t *successors; // Distinct block numbers: a branch's target first, then the next block.
    uint16_t *handlers;   // Rows of the exception table, in order, up to the first that catches everything.
    // Edges from reachable blocks, one for each of their `successors` and `handlers`, and one for the entry.
    uint32_t predecessor_count;
    bool is_handler;
    bool is_loop_header; // An edge leads to it from a block that is no earlier in Flow.order.
} FlowBlock;

typedef struct Flow {
    Code code;
    FlowBlock *blocks; // In order of bci.
    uint32_t block_count;
    uint16_t *order; // The numbers of the reachable blocks, in reverse postorder.
    uint32_t reachable_count;
    uint16_t *block_numbers; // By bci.
    bool has_loops;
    bool has_subroutines;
} Flow;

// Control enters at `entry_bci`: 0, or a loop header for on-stack replacement.
Flow *flow_build(Arena *arena, const Code *code, uint32_t entry_bci);

// The block that contains `bci`.
static inline FlowBlock *flow_block_at(const Flow *flow, uint32_t bci) {
    return &flow->blocks[flow->block_numbers[bci]];
}

static inline uint32_t flow_edge_count(const FlowBlock *block) {
    return (uint32_t)block->successor_count + block->handler_count;
}

// The number of the block that an edge leads to. Successors come first, then handlers.
static inline uint32_t flow_edge_target(const Flow *flow, const FlowBlock *block, uint32_t edge) {
    if (edge < block->successor_count) {
        return block->successors[edge];
    }
    return flow->block_numbers[code_handler(&flow->code, block->handlers[edge - block->successor_count]).target];
}

#endif
