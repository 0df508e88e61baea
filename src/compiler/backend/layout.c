// Orders the blocks so that the likely successor follows, rare blocks come last, and an iteration of a
// loop takes one branch.
#include "compiler/backend/passes.h"

#include <string.h>

// A branch that goes one way less often than this leaves that way out of line.
#define COLD_PROBABILITY 0.02F

typedef struct Layout {
    Lir *lir;
    bool *is_cold;          // By block.
    uint32_t next_in_order; // No block before it remains to be placed in this round.
} Layout;

static bool has_code(const Lir *lir, const LirBlock *block) {
    if (graph_node(lir->graph, block->source->last)->op != OP_GOTO || block_is_loop_header(block->source)) {
        return true;
    }
    for (uint32_t position = block->first; position < block->end - 1; position++) {
        if ((lir->instructions.items[position]->flags & INSTRUCTION_IS_DEAD) == 0) {
            return true;
        }
    }
    return lir->instructions.items[block->end - 1]->move_count > 0;
}

// Only a loop's header can precede a block that jumps to it, and a header always stays.
static void skip_empty_blocks(Lir *lir) {
    for (uint32_t i = 0; i < lir->graph->block_count; i++) {
        lir->blocks[i].destination = &lir->blocks[i];
    }
    for (uint32_t i = lir->graph->block_count; i-- > 1;) {
        LirBlock *block = &lir->blocks[i];
        if (!has_code(lir, block)) {
            block->destination = lir_block(lir, block->source->successors[0])->destination;
            block->is_placed = true;
        }
    }
}

static void find_cold_blocks(Layout *layout) {
    const Graph *graph = layout->lir->graph;
    for (uint32_t i = 1; i < graph->block_count; i++) {
        const Block *block = graph->order[i];
        bool is_cold = true;
        for (uint32_t j = 0; j < block->predecessor_count; j++) {
            const Block *from = block->predecessors[j];
            // Leaving a loop is rare beside staying in it, so an exit is judged against the loop's entry.
            float reference = from->frequency;
            for (const Loop *loop = from->loop; loop != NULL && !loop_contains(loop, block); loop = loop->parent) {
                reference = MIN(reference, loop->header->predecessors[0]->frequency);
            }
            is_cold &= from->index >= i || layout->is_cold[from->index] ||
                       (from->successor_count > 1 && block->frequency < reference * COLD_PROBABILITY);
        }
        layout->is_cold[i] = is_cold;
    }
}

static bool is_waiting(const Layout *layout, const LirBlock *block, bool takes_cold) {
    return !block->is_placed && (takes_cold || !layout->is_cold[block->source->index]);
}

// A merge is better placed after an unplaced predecessor that is not much rarer than this edge.
static bool has_rival(const Layout *layout, const LirBlock *target, float edge_frequency) {
    const Block *block = target->source;
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        const Block *other = block->predecessors[i];
        if (other->index < block->index && is_waiting(layout, lir_block(layout->lir, other), false) &&
            other->frequency > edge_frequency / 3) {
            return true;
        }
    }
    return false;
}

static LirBlock *first_waiting(Layout *layout, bool takes_cold) {
    for (; layout->next_in_order < layout->lir->graph->block_count; layout->next_in_order++) {
        if (is_waiting(layout, &layout->lir->blocks[layout->next_in_order], takes_cold)) {
            return &layout->lir->blocks[layout->next_in_order];
        }
    }
    return NULL;
}

static LirBlock *first_waiting_in(const Layout *layout, const Loop *loop, bool takes_cold) {
    for (uint32_t i = MAX(loop->header->index, layout->next_in_order); i < loop->end; i++) {
        if (is_waiting(layout, &layout->lir->blocks[i], takes_cold)) {
            return &layout->lir->blocks[i];
        }
    }
    return NULL;
}

static LirBlock *best_successor(const Layout *layout, const LirBlock *block, bool takes_cold) {
    LirBlock *best = NULL;
    float best_frequency = -1;
    for (uint32_t i = 0; i < block->source->successor_count; i++) {
        const Block *successor = block->source->successors[i];
        LirBlock *target = lir_block(layout->lir, successor)->destination;
        float frequency = MIN(successor->frequency, block->source->frequency);
        if (frequency > best_frequency && is_waiting(layout, target, takes_cold) &&
            !has_rival(layout, target, frequency)) {
            best = target;
            best_frequency = frequency;
        }
    }
    return best;
}

// A loop is finished before anything after it is begun.
static LirBlock *next_block(Layout *layout, const LirBlock *block, bool takes_cold) {
    LirBlock *best = best_successor(layout, block, takes_cold);
    for (const Loop *loop = block->source->loop; loop != NULL; loop = loop->parent) {
        if (best != NULL && loop_contains(loop, best->source)) {
            break;
        }
        LirBlock *rest = first_waiting_in(layout, loop, takes_cold);
        if (rest != NULL) {
            return rest;
        }
    }
    return best != NULL ? best : first_waiting(layout, takes_cold);
}

static void place_blocks(Layout *layout, bool takes_cold) {
    layout->next_in_order = 0;
    for (LirBlock *block = first_waiting(layout, takes_cold); block != NULL;
         block = next_block(layout, block, takes_cold)) {
        block->is_placed = true;
        VECTOR_PUSH(layout->lir->arena, &layout->lir->layout, block);
    }
}

static bool leads_to(const Lir *lir, const LirBlock *block, const LirBlock *target) {
    for (uint32_t i = 0; i < block->source->successor_count; i++) {
        if (lir_block(lir, block->source->successors[i])->destination == target) {
            return true;
        }
    }
    return false;
}

// Moves the first `count` of `total` blocks behind the others.
static void rotate(Lir *lir, LirBlock **blocks, uint32_t count, uint32_t total) {
    LirBlock **head = ARENA_NEW(lir->arena, LirBlock *, count);
    memcpy((void *)head, (void *)blocks, count * sizeof(LirBlock *));
    memmove((void *)blocks, (void *)(blocks + count), (total - count) * sizeof(LirBlock *));
    memcpy((void *)(blocks + total - count), (void *)head, count * sizeof(LirBlock *));
}

// How many blocks, from the header on, to move to the bottom: up to the last test that leaves the loop
// and that most iterations pass, or else up to a branch whose likely way need not fall through.
static uint32_t rotation_count(const Lir *lir, LirBlock *const *blocks, uint32_t total) {
    const Block *header = blocks[0]->source;
    uint32_t count = 0;
    for (uint32_t i = 0; i + 1 < total; i++) {
        const Block *block = blocks[i]->source;
        if (block->successor_count == 2 && block->loop == header->loop && block->frequency > header->frequency * 0.6F &&
            leads_to(lir, blocks[i], blocks[i + 1]) &&
            !(loop_contains(header->loop, block->successors[0]) && loop_contains(header->loop, block->successors[1])) &&
            (count == 0 || leads_to(lir, blocks[i], blocks[total]))) {
            count = i + 1;
        }
    }
    return count;
}

// `start` is where the header is in the layout.
static void arrange_loop(Lir *lir, uint32_t start) {
    LirBlock **blocks = &lir->layout.items[start];
    const LirBlock *header = blocks[0];
    const Loop *loop = header->source->loop;
    // Rarer blocks may follow the one by which most iterations end.
    uint32_t total = 1;
    const LirBlock *bottom = header;
    for (uint32_t i = 1; start + i < lir->layout.count && loop_contains(loop, blocks[i]->source); i++) {
        if (leads_to(lir, blocks[i], header) &&
            (bottom == header || blocks[i]->source->frequency > bottom->source->frequency)) {
            bottom = blocks[i];
            total = i + 1;
        }
    }
    bool iterates = header->source->frequency > 2 * header->source->predecessors[0]->frequency;
    if (iterates && start + total < lir->layout.count && bottom->source->successor_count == 1 &&
        leads_to(lir, bottom, header)) {
        rotate(lir, blocks, rotation_count(lir, blocks, total), total);
    }
    blocks[0]->is_loop_top = iterates && !loop->has_inner_loop;
}

void lay_out_blocks(Lir *lir) {
    Layout layout = {.lir = lir, .is_cold = ARENA_NEW(lir->arena, bool, lir->graph->block_count)};
    VECTOR_RESERVE(lir->arena, &lir->layout, lir->graph->block_count);
    skip_empty_blocks(lir);
    find_cold_blocks(&layout);
    place_blocks(&layout, false);
    uint32_t hot_count = lir->layout.count;
    place_blocks(&layout, true);
    // Backwards, so that inner loops come first, and a header that has moved down is not met again.
    for (uint32_t i = hot_count; i-- > 0;) {
        if (block_is_loop_header(lir->layout.items[i]->source)) {
            arrange_loop(lir, i);
        }
    }
}
