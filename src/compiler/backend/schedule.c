// Finds a place for each floating node: as late as its uses allow, but outside the loops that it does
// not depend on, and straight after an input whose life it ends.
//
// Places are numbered through all blocks in order. A block has one for its phis, and then two before
// each chained node, of which the first is for what cannot wait. Inputs dominate their users, so of two inputs the
// later has the higher number.
#include "compiler/backend/code_tables.h"
#include "compiler/backend/passes.h"

// Hoisting lengthens a value's life, so it must save at least this share of its executions.
#define HOISTING_GAIN 0.3F

typedef struct NodeRange {
    uint32_t defined; // The place of a chained node, or of a floating node's last chained input.
    uint32_t needed;  // The last place that is before all uses, or 0 until one is seen.
    NodeId next;      // At the same place.
    bool is_visited;
    bool is_eager;
} NodeRange;

typedef struct Place {
    const Block *block;
    NodeId chained;  // The node that follows it, or NO_NODE.
    NodeId floating; // The first of those that precede it.
} Place;

typedef struct Visit {
    NodeId node;
    uint32_t next_input;
} Visit;

typedef struct Scheduler {
    Lir *lir;
    Graph *graph;
    NodeRange *ranges;
    uint32_t *exits; // For each block, the last place where a floating node can go.
    VECTOR(Place) places;
    VECTOR(NodeId) floating; // Inputs before users.
    VECTOR(Visit) stack;
} Scheduler;

static bool needs_place(const Node *node) {
    return node->block == NULL && !node_has(node, OPERATION_CONSTANT);
}

static const Block *block_at(const Scheduler *scheduler, uint32_t place) {
    return scheduler->places.items[place].block;
}

static uint32_t add_place(Scheduler *scheduler, const Block *block, NodeId chained) {
    VECTOR_PUSH(scheduler->lir->arena, &scheduler->places, (Place){block, chained, NO_NODE});
    return scheduler->places.count - 1;
}

static void number_phis(Scheduler *scheduler, LirBlock *block) {
    uint32_t place = add_place(scheduler, block->source, NO_NODE);
    VECTOR(ValueId) phis = {0};
    for (NodeId id = block->source->first_phi; id != NO_NODE; id = graph_node(scheduler->graph, id)->next) {
        scheduler->ranges[id].defined = place;
        ValueId value = lir_value_of(scheduler->lir, graph_node(scheduler->graph, id));
        VECTOR_PUSH(scheduler->lir->arena, &phis, value);
    }
    block->phis = phis.items;
    block->phi_count = phis.count;
}

static void number_chain(Scheduler *scheduler, const Block *block) {
    uint32_t first = scheduler->places.count;
    uint32_t place = 0;
    for (NodeId id = block->first; id != NO_NODE; id = graph_node(scheduler->graph, id)->next) {
        add_place(scheduler, block, NO_NODE);
        place = add_place(scheduler, block, id);
        scheduler->ranges[id].defined = place;
        // Nothing may come between the parameters, which are still where the caller put them.
        if (graph_node(scheduler->graph, id)->op == OP_ENTRY) {
            for (uint32_t earlier = first + 1; earlier < place; earlier += 2) {
                scheduler->ranges[scheduler->places.items[earlier].chained].defined = place;
            }
        }
    }
    // Nor between a call and its CATCH.
    scheduler->exits[block->index] = graph_node(scheduler->graph, block->last)->op == OP_CATCH ? place - 2 : place;
}

static void note_need(Scheduler *scheduler, uint32_t *needed, uint32_t place) {
    if (*needed == 0) {
        *needed = place;
        return;
    }
    uint32_t first = MIN(*needed, place);
    const Block *block = block_at(scheduler, first);
    const Block *other = block_at(scheduler, MAX(*needed, place));
    const Block *common = block == other ? block : block_common_dominator((Block *)block, (Block *)other);
    *needed = common == block ? first : scheduler->exits[common->index];
}

// Lists the floating nodes that `root` is made of, and counts the uses among them.
static void visit_floating(Scheduler *scheduler, NodeId root) {
    Arena *arena = scheduler->lir->arena;
    scheduler->ranges[root].is_visited = true;
    VECTOR_PUSH(arena, &scheduler->stack, (Visit){root, 0});
    while (scheduler->stack.count > 0) {
        Visit *visit = &scheduler->stack.items[scheduler->stack.count - 1];
        const Node *node = graph_node(scheduler->graph, visit->node);
        if (visit->next_input == node->input_count) {
            NodeId finished = VECTOR_POP(&scheduler->stack).node;
            VECTOR_PUSH(arena, &scheduler->floating, finished);
            continue;
        }
        NodeId input = node->inputs[visit->next_input++];
        scheduler->lir->node_uses[input]++;
        if (input != NO_NODE && !scheduler->ranges[input].is_visited &&
            needs_place(graph_node(scheduler->graph, input))) {
            scheduler->ranges[input].is_visited = true;
            VECTOR_PUSH(arena, &scheduler->stack, (Visit){input, 0});
        }
    }
}

static void note_use(Scheduler *scheduler, NodeId id, uint32_t place) {
    scheduler->lir->node_uses[id]++;
    if (id == NO_NODE || !needs_place(graph_node(scheduler->graph, id))) {
        return;
    }
    if (!scheduler->ranges[id].is_visited) {
        visit_floating(scheduler, id);
    }
    note_need(scheduler, &scheduler->ranges[id].needed, place);
}

static void note_uses_of_chained(Scheduler *scheduler, const Node *node, uint32_t place) {
    for (uint32_t i = 0; i < node->input_count; i++) {
        note_use(scheduler, node->inputs[i], place);
    }
    if (node->state != NO_NODE) {
        LirState *state = code_tables_describe_state(scheduler->lir, graph_node(scheduler->graph, node->state));
        note_need(scheduler, &state->stamp, place);
    }
}

static void note_uses_of_phis(Scheduler *scheduler, const Block *block) {
    for (NodeId id = block->first_phi; id != NO_NODE; id = graph_node(scheduler->graph, id)->next) {
        const Node *phi = graph_node(scheduler->graph, id);
        for (uint32_t i = 0; i < phi->input_count; i++) {
            note_use(scheduler, phi->inputs[i], scheduler->exits[block->predecessors[i]->index]);
        }
    }
}

static void note_uses_of_states(Scheduler *scheduler) {
    Lir *lir = scheduler->lir;
    for (uint32_t i = 0; i < lir->states.count; i++) {
        LirState *state = lir->states.items[i];
        for (uint32_t j = 0; state->stamp != 0 && j < state->value_count; j++) {
            note_use(scheduler, graph_id(scheduler->graph, lir_value(lir, state->values[j])->node), state->stamp);
        }
        state->stamp = 0;
    }
}

static void find_earliest(Scheduler *scheduler, NodeId id) {
    const Node *node = graph_node(scheduler->graph, id);
    NodeRange *range = &scheduler->ranges[id];
    for (uint32_t i = 0; i < node->input_count; i++) {
        range->defined = MAX(range->defined, scheduler->ranges[node->inputs[i]].defined);
    }
    for (uint32_t i = 0; i < node->input_count; i++) {
        NodeId input = node->inputs[i];
        const NodeRange *source = &scheduler->ranges[input];
        bool has_fixed_place = source->is_eager || (input != NO_NODE && graph_node(scheduler->graph, input)->block);
        range->is_eager |= has_fixed_place && scheduler->lir->node_uses[input] == 1 &&
                           block_at(scheduler, source->defined) == block_at(scheduler, range->defined);
    }
}

static uint32_t choose_place(const Scheduler *scheduler, const NodeRange *range) {
    uint32_t best = range->needed;
    const Block *earliest = block_at(scheduler, range->defined);
    const Loop *loop = block_at(scheduler, best)->loop;
    for (; loop != NULL && loop->header->index > earliest->index; loop = loop->parent) {
        const Block *before = loop->header->predecessors[0];
        if (before->frequency < block_at(scheduler, best)->frequency * (1 - HOISTING_GAIN)) {
            best = scheduler->exits[before->index];
        }
    }
    return range->is_eager && block_at(scheduler, best) == earliest ? MIN(best, range->defined + 1) : best;
}

// Users come first, so each list ends up with inputs first.
static void place_floating(Scheduler *scheduler, NodeId id) {
    NodeRange *range = &scheduler->ranges[id];
    uint32_t place = choose_place(scheduler, range);
    range->next = scheduler->places.items[place].floating;
    scheduler->places.items[place].floating = id;
    const Node *node = graph_node(scheduler->graph, id);
    for (uint32_t i = 0; i < node->input_count; i++) {
        if (scheduler->ranges[node->inputs[i]].is_visited) {
            note_need(scheduler, &scheduler->ranges[node->inputs[i]].needed, place);
        }
    }
}

static void list_nodes(Scheduler *scheduler) {
    NodeId *next = ARENA_NEW(scheduler->lir->arena, NodeId, scheduler->places.count + scheduler->floating.count);
    for (uint32_t i = 0; i < scheduler->places.count; i++) {
        const Place *place = &scheduler->places.items[i];
        LirBlock *block = lir_block(scheduler->lir, place->block);
        if (block->nodes == NULL) {
            block->nodes = next;
        }
        for (NodeId id = place->floating; id != NO_NODE; id = scheduler->ranges[id].next) {
            *next++ = id;
        }
        if (place->chained != NO_NODE) {
            *next++ = place->chained;
        }
        block->node_count = (uint32_t)(next - block->nodes);
    }
}

void schedule_nodes(Lir *lir) {
    Graph *graph = lir->graph;
    Scheduler scheduler = {.lir = lir, .graph = graph};
    scheduler.ranges = ARENA_NEW(lir->arena, NodeRange, graph->node_count);
    scheduler.exits = ARENA_NEW(lir->arena, uint32_t, graph->block_count);
    VECTOR_RESERVE(lir->arena, &scheduler.places, graph->node_count);
    lir->node_uses = ARENA_NEW(lir->arena, uint32_t, graph->node_count);
    for (uint32_t i = 0; i < graph->block_count; i++) {
        number_phis(&scheduler, &lir->blocks[i]);
        number_chain(&scheduler, graph->order[i]);
    }
    for (uint32_t i = 0; i < scheduler.places.count; i++) {
        const Place *place = &scheduler.places.items[i];
        if (place->chained != NO_NODE) {
            note_uses_of_chained(&scheduler, graph_node(graph, place->chained), i);
        }
    }
    for (uint32_t i = 0; i < graph->block_count; i++) {
        note_uses_of_phis(&scheduler, graph->order[i]);
    }
    note_uses_of_states(&scheduler);
    for (uint32_t i = 0; i < scheduler.floating.count; i++) {
        find_earliest(&scheduler, scheduler.floating.items[i]);
    }
    for (uint32_t i = scheduler.floating.count; i-- > 0;) {
        place_floating(&scheduler, scheduler.floating.items[i]);
    }
    list_nodes(&scheduler);
}
