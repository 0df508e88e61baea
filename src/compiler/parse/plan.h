// The order in which a method's blocks of bytecode are parsed. Each region comes after all that lead
// to it, but for the jumps back to a loop's header. Where a loop has several entries, blocks are
// repeated in several regions until each loop has one.
#ifndef CORTADO_COMPILER_PARSE_PLAN_H
#define CORTADO_COMPILER_PARSE_PLAN_H

#include "base/vector.h"
#include "classfile/liveness.h"

typedef struct Region {
    const FlowBlock *block;
    // One for each of the block's edges (flow_edge_target). A region that only passes on has one, and a jsr or ret
    // has one before those to its handlers.
    struct Region **targets;
    uint32_t target_count;
    uint32_t order;
    // For a loop's header, the locals that the loop may write, as a base/bit_set.h; else NULL.
    uint64_t *written_locals;
    struct Region **body; // For a loop's header, its regions in order, itself first.
    uint32_t body_count;
    // In a subroutine, the locals that are live where it and those around it return; else NULL.
    const uint64_t *live_after_return;
    bool is_in_loop;
    // It runs no bytecode and leads straight to the region that runs `block`.
    bool only_passes_on;
} Region;

typedef VECTOR(Region *) Regions;

typedef struct {
    const Flow *flow;
    Region **order; // The first is the entry.
    uint32_t region_count;
    Region *first_regions; // By block number.
    bool has_other_regions;
} Plan;

// False if that would take too many regions, or subroutines.h refuses. With `enters_loop`, the flow starts at the
// header of a running loop, and has no subroutines.
bool plan_build(Arena *arena, const Flow *flow, Liveness *liveness, bool enters_loop, Plan *plan);
// Where control goes when it leaves `from` for `bci`.
Region *plan_target(const Plan *plan, const Region *from, uint32_t bci);

#endif
