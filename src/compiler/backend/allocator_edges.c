// A block starts with what its most frequent predecessor left in the registers, and the other edges
// pay for the difference. A loop starts with what it uses most, so that is loaded before it.
#include "compiler/backend/allocator.h"

#include <string.h>

// With this many calls in an iteration, a loop's registers would be reloaded more often than used.
#define CALLS_PER_ITERATION_LIMIT 0.6F
// The registers that a loop's header leaves for its temporaries, however often its values are used.
enum { SPARE_REGISTERS = 4 };

static unsigned register_in(const Placement *placement, ValueId id) {
    for (uint32_t occupied = placement->occupied; occupied != 0;) {
        unsigned reg = mask_pop(&occupied);
        if (placement->holders[reg] == id) {
            return reg;
        }
    }
    return IN_MEMORY;
}

static const LirBlock *predecessor(const Allocator *allocator, uint32_t index) {
    return lir_block(allocator->lir, allocator->block->source->predecessors[index]);
}

static void inherit(Allocator *allocator, const Placement *from) {
    const Lir *lir = allocator->lir;
    const uint64_t *live = allocator->block->live_in;
    Placement *now = &allocator->now;
    *now = *from;
    now->stored = arena_allocate(lir->arena, lir->set_words * sizeof(uint64_t));
    for (size_t i = 0; i < lir->set_words; i++) {
        now->stored[i] = from->stored[i] & live[i];
    }
    for (uint32_t occupied = now->occupied; occupied != 0;) {
        unsigned reg = mask_pop(&occupied);
        if (!bit_set_has(live, now->holders[reg])) {
            now->occupied &= ~(1U << reg);
        }
    }
}

static uint32_t free_registers(const Allocator *allocator, ValueId id) {
    const Lir *lir = allocator->lir;
    return lir->machine->allocatable[register_class(lir_value(lir, id)->type)] & ~allocator->now.occupied;
}

static void start_in_register(Allocator *allocator, ValueId id, unsigned reg) {
    allocator->now.holders[reg] = id;
    allocator->now.occupied |= 1U << reg;
}

static void start_in_slot(Allocator *allocator, ValueId id) {
    bit_set_add(allocator->now.stored, id);
    lir_value(allocator->lir, id)->needs_slot = true;
}

static bool is_phi_used(const Allocator *allocator, ValueId phi) {
    return lir_value(allocator->lir, phi)->last_use >= allocator->block->first ||
           bit_set_has(allocator->block->live_out, phi);
}

// ---- Merges

// Keeps a value in its register only if loading it on the other edges is worth it, and counts it as
// stored only if that holds on all of them.
static void reconcile(Allocator *allocator, const LirBlock *main, unsigned reg) {
    ValueId id = allocator->now.holders[reg];
    if (!bit_set_has(allocator->now.stored, id)) {
        return;
    }
    float load_cost = 0;
    float store_cost = 0;
    for (uint32_t i = 0; i < allocator->block->source->predecessor_count; i++) {
        const LirBlock *other = predecessor(allocator, i);
        if (!bit_set_has(other->at_end->stored, id)) {
            store_cost += other->source->frequency;
        } else if (other->at_end->holders[reg] != id || (other->at_end->occupied >> reg & 1) == 0) {
            load_cost += register_in(other->at_end, id) == IN_MEMORY ? other->source->frequency : 0;
        }
    }
    float negligible = main->source->frequency * RARE_FRACTION;
    if (load_cost > store_cost + negligible) {
        allocator->now.occupied &= ~(1U << reg);
    } else if (store_cost > negligible) {
        bit_set_remove(allocator->now.stored, id);
    }
}

static void place_merge_phis(Allocator *allocator, const LirBlock *main) {
    const LirBlock *block = allocator->block;
    bool *is_placed = ARENA_NEW(allocator->lir->arena, bool, block->phi_count);
    for (uint32_t i = 0; i < block->phi_count; i++) {
        unsigned reg = register_in(main->at_end, main->phi_inputs[i]);
        is_placed[i] = !is_phi_used(allocator, block->phis[i]);
        if (!is_placed[i] && reg != IN_MEMORY && (allocator->now.occupied >> reg & 1) == 0) {
            start_in_register(allocator, block->phis[i], reg);
            is_placed[i] = true;
        }
    }
    for (uint32_t i = 0; i < block->phi_count; i++) {
        if (is_placed[i]) {
            continue;
        }
        ValueId input = main->phi_inputs[i];
        uint32_t available = free_registers(allocator, block->phis[i]);
        bool comes_from_slot =
            !lir_value(allocator->lir, input)->is_constant && register_in(main->at_end, input) == IN_MEMORY;
        // From a slot whose value ends here, the phi can have that very slot.
        if (available == 0 || (comes_from_slot && !bit_set_has(block->live_in, input))) {
            start_in_slot(allocator, block->phis[i]);
        } else {
            start_in_register(allocator, block->phis[i], allocator_choose(allocator, block->phis[i], available));
        }
    }
}

static void enter_merge(Allocator *allocator) {
    const LirBlock *main = predecessor(allocator, 0);
    for (uint32_t i = 1; i < allocator->block->source->predecessor_count; i++) {
        const LirBlock *other = predecessor(allocator, i);
        main = other->source->frequency > main->source->frequency ? other : main;
    }
    inherit(allocator, main->at_end);
    for (uint32_t occupied = allocator->now.occupied; occupied != 0;) {
        reconcile(allocator, main, mask_pop(&occupied));
    }
    place_merge_phis(allocator, main);
}

// ---- Loops

typedef struct Candidate {
    ValueId value;
    uint8_t reg; // Where it is before the loop.
    float weight;
} Candidate;

// The best of one class, best first.
typedef struct Ranking {
    Candidate candidates[LOCATION_REGISTERS];
    uint32_t count;
    uint32_t phi_count;
} Ranking;

static void rank(Ranking *ranking, Candidate candidate) {
    uint32_t index = MIN(ranking->count, LOCATION_REGISTERS - 2);
    ranking->count = index + 1;
    for (; index > 0 && ranking->candidates[index - 1].weight < candidate.weight; index--) {
        ranking->candidates[index] = ranking->candidates[index - 1];
    }
    ranking->candidates[index] = candidate;
}

static float weight_until(const Allocator *allocator, ValueId id, uint32_t end) {
    const Lir *lir = allocator->lir;
    float weight = 0;
    for (const Use *use = allocator_next_use(allocator, lir_value(lir, id)); use->position < end;
         use = &lir->uses.items[use->next]) {
        weight += use->weight;
    }
    return weight;
}

static bool calls_often(const LirBlock *header) {
    return header->loop->call_frequency >= header->source->frequency * CALLS_PER_ITERATION_LIMIT;
}

static void rank_phis(const Allocator *allocator, Ranking *rankings) {
    const LirBlock *header = allocator->block;
    const LirBlock *before = predecessor(allocator, 0);
    uint32_t end = calls_often(header) ? MIN(header->loop->first_call + 1, header->loop->end) : header->loop->end;
    for (uint32_t i = 0; i < header->phi_count; i++) {
        ValueId phi = header->phis[i];
        float weight = weight_until(allocator, phi, end);
        if (is_phi_used(allocator, phi) && (weight > 0 || !calls_often(header))) {
            // In memory it would cost a store as well as loads, and their latency in every iteration.
            weight = 3 * weight + header->source->frequency * RARE_FRACTION;
            Ranking *ranking = &rankings[register_class(lir_value(allocator->lir, phi)->type)];
            rank(ranking, (Candidate){phi, (uint8_t)register_in(before->at_end, before->phi_inputs[i]), weight});
            ranking->phi_count++;
        }
    }
}

static void rank_invariants(const Allocator *allocator, Ranking *rankings) {
    const Lir *lir = allocator->lir;
    const LirBlock *header = allocator->block;
    const LirBlock *before = predecessor(allocator, 0);
    size_t count = lir->values.count;
    for (size_t id = bit_set_next(header->live_in, 0, count); id < count;
         id = bit_set_next(header->live_in, id + 1, count)) {
        Candidate candidate = {(ValueId)id, (uint8_t)register_in(before->at_end, (ValueId)id),
                               weight_until(allocator, (ValueId)id, header->loop->end)};
        // One that is in a register already saves its store; one that is not must earn its load.
        bool is_reloaded_more = header->loop->call_frequency > MAX(candidate.weight, before->source->frequency);
        if (!is_reloaded_more && (candidate.reg != IN_MEMORY || candidate.weight > before->source->frequency)) {
            rank(&rankings[register_class(lir_value(lir, (ValueId)id)->type)], candidate);
        }
    }
}

// Cuts the ranking down to those that can keep their registers all round the loop.
static void select_candidates(const Allocator *allocator, Ranking *ranking, RegisterClass class) {
    const LirBlock *header = allocator->block;
    int total = __builtin_popcount(allocator->lir->machine->allocatable[class]);
    int room = MIN(total, total - (int)header->loop->pressure[class] + (int)ranking->phi_count);
    uint32_t kept = 0;
    for (; kept < ranking->count; kept++) {
        bool is_used_often = ranking->candidates[kept].weight >= header->source->frequency / 2;
        if ((int)kept >= (is_used_often ? MAX(room, total - SPARE_REGISTERS) : room)) {
            break;
        }
    }
    ranking->count = kept;
}

static void place_candidates(Allocator *allocator, Ranking *ranking) {
    uint32_t waiting = 0;
    for (uint32_t i = 0; i < ranking->count; i++) {
        Candidate candidate = ranking->candidates[i];
        if (candidate.reg != IN_MEMORY && (allocator->now.occupied >> candidate.reg & 1) == 0) {
            start_in_register(allocator, candidate.value, candidate.reg);
        } else {
            ranking->candidates[waiting++] = candidate;
        }
    }
    for (uint32_t i = 0; i < waiting; i++) {
        ValueId id = ranking->candidates[i].value;
        start_in_register(allocator, id, allocator_choose(allocator, id, free_registers(allocator, id)));
    }
}

static void enter_loop(Allocator *allocator) {
    const LirBlock *header = allocator->block;
    Ranking rankings[REGISTER_CLASS_COUNT] = {0};
    rank_phis(allocator, rankings);
    if (!calls_often(header)) {
        rank_invariants(allocator, rankings);
    }
    inherit(allocator, predecessor(allocator, 0)->at_end);
    Placement before = allocator->now;
    allocator->now.occupied = 0;
    for (unsigned class = 0; class < REGISTER_CLASS_COUNT; class ++) {
        select_candidates(allocator, &rankings[class], class);
        place_candidates(allocator, &rankings[class]);
    }
    for (uint32_t occupied = before.occupied; occupied != 0;) {
        ValueId id = before.holders[mask_pop(&occupied)];
        if (register_in(&allocator->now, id) == IN_MEMORY) {
            start_in_slot(allocator, id);
        }
    }
    for (uint32_t i = 0; i < header->phi_count; i++) {
        if (is_phi_used(allocator, header->phis[i]) && register_in(&allocator->now, header->phis[i]) == IN_MEMORY) {
            start_in_slot(allocator, header->phis[i]);
        }
    }
    header->loop->reserved = allocator->now.occupied;
    for (uint32_t occupied = allocator->now.occupied; occupied != 0;) {
        unsigned reg = mask_pop(&occupied);
        lir_value(allocator->lir, allocator->now.holders[reg])->hint = (uint8_t)reg;
    }
}

void allocator_enter_block(Allocator *allocator) {
    Lir *lir = allocator->lir;
    LirBlock *block = allocator->block;
    if (block->source->predecessor_count == 0) {
        allocator->now = (Placement){.stored = ARENA_NEW(lir->arena, uint64_t, lir->set_words)};
        return;
    }
    if (block->source->predecessor_count == 1 && block->phi_count == 0) {
        inherit(allocator, predecessor(allocator, 0)->at_end);
        return;
    }
    if (block_is_loop_header(block->source)) {
        enter_loop(allocator);
    } else {
        enter_merge(allocator);
    }
    size_t set_bytes = lir->set_words * sizeof(uint64_t);
    block->at_start = arena_allocate(lir->arena, sizeof(Placement));
    *block->at_start = allocator->now;
    block->at_start->stored = memcpy(arena_allocate(lir->arena, set_bytes), allocator->now.stored, set_bytes);
}

// ---- Edges

static void transfer_on_edge(Allocator *allocator, const LirBlock *from, ValueId source, ValueId target,
                             unsigned to_register) {
    const Placement *end = from->at_end;
    if (to_register != IN_MEMORY && (end->occupied >> to_register & 1) != 0 && end->holders[to_register] == source) {
        return;
    }
    Transfer transfer = {target, source, (uint8_t)to_register, (uint8_t)register_in(end, source),
                         bit_set_has(end->stored, source)};
    allocator_add_transfer(allocator, transfer, from);
}

static void join_edge(Allocator *allocator, const LirBlock *from, const LirBlock *to) {
    const Lir *lir = allocator->lir;
    const Placement *start = to->at_start;
    for (size_t word = 0; word < lir->set_words; word++) {
        uint64_t unstored = start->stored[word] & to->live_in[word] & ~from->at_end->stored[word];
        for (; unstored != 0; unstored &= unstored - 1) {
            ValueId id = (ValueId)(word * 64 + (size_t)__builtin_ctzl(unstored));
            transfer_on_edge(allocator, from, id, id, IN_MEMORY);
        }
    }
    for (uint32_t occupied = start->occupied; occupied != 0;) {
        unsigned reg = mask_pop(&occupied);
        if (bit_set_has(to->live_in, start->holders[reg])) {
            transfer_on_edge(allocator, from, start->holders[reg], start->holders[reg], reg);
        }
    }
    for (uint32_t i = 0; i < to->phi_count; i++) {
        unsigned reg = register_in(start, to->phis[i]);
        if (reg != IN_MEMORY || bit_set_has(start->stored, to->phis[i])) {
            transfer_on_edge(allocator, from, from->phi_inputs[i], to->phis[i], reg);
        }
    }
    allocator_end_group(allocator, lir->instructions.items[from->end - 1]);
}

void allocator_join_edges(Allocator *allocator, const LirBlock *block) {
    for (uint32_t i = 0; i < block->source->predecessor_count; i++) {
        join_edge(allocator, lir_block(allocator->lir, block->source->predecessors[i]), block);
    }
}
