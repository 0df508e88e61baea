#include "compiler/parse/subroutines.h"

#include "base/bit_set.h"
#include "classfile/bytecodes.h"

// A call of a subroutine that may still return. The one without a caller stands for the method's own code.
typedef struct SubroutineCall {
    struct SubroutineCall *caller;
    uint32_t address_local;
    uint32_t return_bci;
    uint64_t *live_after_return;
    Region **regions; // By block number.
} SubroutineCall;

typedef struct {
    Arena *arena;
    const Flow *flow;
    Liveness *liveness;
    Regions regions;
    VECTOR(SubroutineCall *) calls; // Of each region.
} Expansion;

static Region *region_in(Expansion *expansion, SubroutineCall *call, uint32_t bci) {
    Region **region = &call->regions[expansion->flow->block_numbers[bci]];
    if (*region == NULL) {
        *region = ARENA_NEW(expansion->arena, Region, 1);
        **region = (Region){.block = flow_block_at(expansion->flow, bci), .live_after_return = call->live_after_return};
        VECTOR_PUSH(expansion->arena, &expansion->regions, *region);
        VECTOR_PUSH(expansion->arena, &expansion->calls, call);
    }
    return *region;
}

// Code that can reach no ret of a subroutine has left it, by a jump or an exception, and needs no copy for it.
static Region *region_after_jump(Expansion *expansion, SubroutineCall *call, uint32_t bci) {
    while (call->caller != NULL && !bit_set_has(liveness_at(expansion->liveness, bci), call->address_local)) {
        call = call->caller;
    }
    return region_in(expansion, call, bci);
}

static Region *enter_subroutine(Expansion *expansion, SubroutineCall *caller, Instruction jump) {
    const Flow *flow = expansion->flow;
    Instruction first = bytecode_decode(flow->code.bytecode, (uint32_t)jump.operand);
    if (first.opcode != BC_ASTORE || jump.next == flow->code.length) {
        return NULL;
    }
    size_t words = bit_set_words(flow->code.max_locals);
    SubroutineCall *call = ARENA_NEW(expansion->arena, SubroutineCall, 1);
    *call = (SubroutineCall){caller, first.index, jump.next, ARENA_NEW(expansion->arena, uint64_t, words),
                             ARENA_NEW(expansion->arena, Region *, flow->block_count)};
    bit_set_unite(call->live_after_return, liveness_at(expansion->liveness, jump.next), words);
    if (caller->caller != NULL) {
        bit_set_unite(call->live_after_return, caller->live_after_return, words);
    }
    return region_in(expansion, call, (uint32_t)jump.operand);
}

// A ret may leave several subroutines at once.
static Region *leave_subroutine(Expansion *expansion, const SubroutineCall *call, uint32_t address_local) {
    while (call->caller != NULL && call->address_local != address_local) {
        call = call->caller;
    }
    return call->caller == NULL ? NULL : region_after_jump(expansion, call->caller, call->return_bci);
}

static bool link_region(Expansion *expansion, Region *region, SubroutineCall *call) {
    const Flow *flow = expansion->flow;
    const FlowBlock *block = region->block;
    Instruction last = bytecode_decode(flow->code.bytecode, block->last);
    region->targets = ARENA_NEW(expansion->arena, Region *, flow_edge_count(block) + 1);
    uint32_t edge = 0;
    if (last.opcode == BC_JSR || last.opcode == BC_RET) {
        Region *target = last.opcode == BC_JSR ? enter_subroutine(expansion, call, last)
                                               : leave_subroutine(expansion, call, last.index);
        if (target == NULL) {
            return false;
        }
        region->targets[region->target_count++] = target;
        edge = block->successor_count;
    }
    for (; edge < flow_edge_count(block); edge++) {
        uint32_t bci = flow->blocks[flow_edge_target(flow, block, edge)].start;
        region->targets[region->target_count++] = region_after_jump(expansion, call, bci);
    }
    return true;
}

Regions subroutines_expand(Arena *arena, const Flow *flow, Liveness *liveness, uint32_t limit) {
    enum { MAX_TABLE_BYTES = 16 * MIB };
    Expansion expansion = {.arena = arena, .flow = flow, .liveness = liveness};
    SubroutineCall method = {.regions = ARENA_NEW(arena, Region *, flow->block_count)};
    // Each call has a table with a place for every block.
    size_t most_bytes = arena->reserved_bytes + MAX_TABLE_BYTES;
    region_in(&expansion, &method, 0);
    for (uint32_t i = 0; i < expansion.regions.count; i++) {
        if (i == limit || arena->reserved_bytes > most_bytes ||
            !link_region(&expansion, expansion.regions.items[i], expansion.calls.items[i])) {
            return (Regions){0};
        }
    }
    return expansion.regions;
}
