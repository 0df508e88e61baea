#include "classfile/liveness.h"

#include "base/bit_set.h"
#include "classfile/bytecodes.h"

#include <string.h>

// One instruction's use of one local.
typedef struct Access {
    uint16_t bci;
    uint16_t local;
    bool is_read;
    bool is_live_after;
} Access;

struct Liveness {
    const Flow *flow;
    size_t words;
    uint64_t *live_at_starts; // A set for each block.
    Access *accesses;         // In order of bci.
    uint32_t *first_accesses; // Of each block, and one past the last.
    bool keeps_all;
    // The latest answer, and how far its block had been replayed for it.
    uint64_t *live;
    const FlowBlock *block;
    uint32_t bci;
    uint32_t next_access;
};

static uint64_t *live_at_start(const Liveness *liveness, uint32_t block_number) {
    return liveness->live_at_starts + (block_number * liveness->words);
}

static void collect_accesses(Arena *arena, Liveness *liveness) {
    const Flow *flow = liveness->flow;
    const uint8_t *bytecode = flow->code.bytecode;
    liveness->accesses = arena_allocate(arena, sizeof(Access) * flow->code.length);
    liveness->first_accesses = ARENA_NEW(arena, uint32_t, flow->block_count + 1);
    uint32_t count = 0;
    for (uint32_t bci = 0; bci < flow->code.length; bci += bytecode_length(bytecode, bci)) {
        if (bytecode_has(bytecode[bci], BYTECODE_LOADS | BYTECODE_STORES) || bytecode[bci] == BC_WIDE) {
            Instruction instruction = bytecode_decode(bytecode, bci);
            liveness->accesses[count++] = (Access){.bci = (uint16_t)bci,
                                                   .local = (uint16_t)instruction.index,
                                                   .is_read = bytecode_has(instruction.opcode, BYTECODE_LOADS)};
        }
        liveness->first_accesses[flow->block_numbers[bci] + 1] = count;
    }
}

// Returns whether more is now live at the block's start. What a handler reads stays live all through
// the block; `caught` is room for that set.
static bool update_block(Liveness *liveness, uint32_t number, uint64_t *caught) {
    const FlowBlock *block = &liveness->flow->blocks[number];
    uint64_t *live = liveness->live;
    size_t words = liveness->words;
    memset(live, 0, words * sizeof(uint64_t));
    memset(caught, 0, words * sizeof(uint64_t));
    for (uint32_t edge = 0; edge < flow_edge_count(block); edge++) {
        const uint64_t *needed = live_at_start(liveness, flow_edge_target(liveness->flow, block, edge));
        bit_set_unite(edge < block->successor_count ? live : caught, needed, words);
    }
    bit_set_unite(live, caught, words);
    for (uint32_t i = liveness->first_accesses[number + 1]; i-- > liveness->first_accesses[number];) {
        Access *access = &liveness->accesses[i];
        access->is_live_after = bit_set_has(live, access->local);
        bit_set_assign(live, access->local, access->is_read || bit_set_has(caught, access->local));
    }
    return bit_set_unite(live_at_start(liveness, number), live, words);
}

Liveness *liveness_compute(Arena *arena, const Flow *flow) {
    Liveness *liveness = ARENA_NEW(arena, Liveness, 1);
    liveness->flow = flow;
    liveness->words = bit_set_words(flow->code.max_locals);
    liveness->live = ARENA_NEW(arena, uint64_t, liveness->words);
    liveness->live_at_starts = ARENA_NEW(arena, uint64_t, flow->block_count * liveness->words);
    collect_accesses(arena, liveness);
    uint64_t *caught = ARENA_NEW(arena, uint64_t, liveness->words);
    // In postorder only a loop header is read before it is updated.
    for (bool is_stale = true; is_stale;) {
        is_stale = false;
        for (uint32_t i = flow->reachable_count; i-- > 0;) {
            bool grew = update_block(liveness, flow->order[i], caught);
            is_stale |= grew && flow->blocks[flow->order[i]].is_loop_header;
        }
    }
    return liveness;
}

void liveness_keep(Liveness *liveness, const uint64_t *defined) {
    liveness->keeps_all = true;
    bit_set_unite(liveness->live_at_starts, defined, liveness->flow->block_count * liveness->words);
    memset(liveness->live, 0xff, liveness->words * sizeof(uint64_t));
}

const uint64_t *liveness_at(Liveness *liveness, uint32_t bci) {
    const Flow *flow = liveness->flow;
    uint32_t number = flow->block_numbers[bci];
    if (liveness->keeps_all) {
        return bci == flow->blocks[number].start ? live_at_start(liveness, number) : liveness->live;
    }
    if (liveness->block != &flow->blocks[number] || bci < liveness->bci) {
        liveness->block = &flow->blocks[number];
        liveness->next_access = liveness->first_accesses[number];
        memcpy(liveness->live, live_at_start(liveness, number), liveness->words * sizeof(uint64_t));
    }
    liveness->bci = bci;
    uint32_t end = liveness->first_accesses[number + 1];
    while (liveness->next_access < end && liveness->accesses[liveness->next_access].bci < bci) {
        const Access *access = &liveness->accesses[liveness->next_access++];
        bit_set_assign(liveness->live, access->local, access->is_live_after);
    }
    return liveness->live;
}
