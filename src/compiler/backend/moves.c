// Orders each group of transfers so that nothing is overwritten before it has been read.
#include "base/bit_set.h"
#include "compiler/backend/passes.h"

typedef struct Resolver {
    Lir *lir;
    VECTOR(Move) pending;
} Resolver;

static void add_move(Lir *lir, Move move) {
    VECTOR_PUSH(lir->arena, &lir->moves, move);
}

// False if the transfer needs no code.
static bool to_move(const Lir *lir, const Transfer *transfer, Move *move) {
    const LirValue *to = lir_value(lir, transfer->to);
    const LirValue *from = lir_value(lir, transfer->from);
    *move = (Move){.to = transfer->to_register == IN_MEMORY ? to->slot : transfer->to_register, .type = to->type};
    if (from->is_constant) {
        move->constant = from->node;
        return true;
    }
    move->from = transfer->from_register == IN_MEMORY ? from->slot : transfer->from_register;
    if (transfer->to_register != IN_MEMORY) {
        return move->to != move->from;
    }
    bool is_stored = from->is_stored_at_definition || transfer->is_source_stored;
    return !(is_stored && from->slot == to->slot) && move->to != move->from;
}

static bool is_read(const Resolver *resolver, Location location) {
    for (uint32_t i = 0; i < resolver->pending.count; i++) {
        const Move *move = &resolver->pending.items[i];
        if (move->constant == NULL && move->from == location) {
            return true;
        }
    }
    return false;
}

static void remove_pending(Resolver *resolver, uint32_t index) {
    Move last = VECTOR_POP(&resolver->pending);
    resolver->pending.items[index] = last;
}

static bool emit_unobstructed(Resolver *resolver) {
    uint32_t count = resolver->pending.count;
    for (uint32_t i = count; i-- > 0;) {
        Move move = resolver->pending.items[i];
        bool is_done = move.constant == NULL && move.to == move.from;
        if (is_done || !is_read(resolver, move.to)) {
            if (!is_done) {
                add_move(resolver->lir, move);
            }
            remove_pending(resolver, i);
        }
    }
    return resolver->pending.count < count;
}

static bool is_general_register(const Lir *lir, Location location) {
    return location < LOCATION_REGISTERS && (lir->machine->allocatable[GENERAL_REGISTERS] >> location & 1) != 0;
}

// Only cycles are left, so each location is read exactly once. This opens one of them.
static void break_cycle(Resolver *resolver) {
    Lir *lir = resolver->lir;
    Move *move = &resolver->pending.items[0];
    if (!is_general_register(lir, move->to) || !is_general_register(lir, move->from)) {
        add_move(lir, (Move){.to = lir->machine->scratch_register, .from = move->from, .type = move->type});
        move->from = lir->machine->scratch_register;
        return;
    }
    Move swap = {.to = move->to, .from = move->from, .type = VALUE_LONG, .is_swap = true};
    add_move(lir, swap);
    remove_pending(resolver, 0);
    for (uint32_t i = 0; i < resolver->pending.count; i++) {
        if (resolver->pending.items[i].from == swap.to) {
            resolver->pending.items[i].from = swap.from;
        }
    }
}

// The groups are listed newest first.
static TransferGroup *reversed(TransferGroup *group) {
    TransferGroup *result = NULL;
    while (group != NULL) {
        TransferGroup *next = group->next;
        group->next = result;
        result = group;
        group = next;
    }
    return result;
}

static void resolve_group(Resolver *resolver, const TransferGroup *group) {
    for (uint32_t i = 0; i < group->count; i++) {
        const Transfer *transfer = &group->transfers[i];
        Move move;
        if (to_move(resolver->lir, transfer, &move)) {
            VECTOR_PUSH(resolver->lir->arena, &resolver->pending, move);
        }
    }
    while (resolver->pending.count > 0) {
        if (!emit_unobstructed(resolver)) {
            break_cycle(resolver);
        }
    }
}

static void store_if_wanted(Lir *lir, ValueId id, unsigned reg) {
    const LirValue *value = lir_value(lir, id);
    if (value->is_stored_at_definition) {
        add_move(lir, (Move){.to = value->slot, .from = reg, .type = value->type});
    }
}

static void store_phis(Lir *lir, const LirBlock *block) {
    for (uint32_t occupied = block->phi_count == 0 ? 0 : block->at_start->occupied; occupied != 0;) {
        unsigned reg = mask_pop(&occupied);
        if (!bit_set_has(block->live_in, block->at_start->holders[reg])) {
            store_if_wanted(lir, block->at_start->holders[reg], reg);
        }
    }
}

static void store_outputs(Lir *lir, const LirInstruction *instruction) {
    for (uint32_t outputs = instruction->outputs; outputs != 0;) {
        const LirOperand *output = &instruction->operands[mask_pop(&outputs)];
        store_if_wanted(lir, output->value, output->reg);
    }
}

static void resolve_block(Resolver *resolver, const LirBlock *block) {
    Lir *lir = resolver->lir;
    uint32_t first = lir->moves.count;
    store_phis(lir, block);
    for (uint32_t position = block->first; position < block->end; position++) {
        LirInstruction *instruction = lir->instructions.items[position];
        if ((instruction->flags & INSTRUCTION_IS_DEAD) != 0) {
            continue;
        }
        for (const TransferGroup *group = reversed(instruction->transfers); group != NULL; group = group->next) {
            resolve_group(resolver, group);
        }
        instruction->first_move = first;
        instruction->move_count = lir->moves.count - first;
        first = lir->moves.count;
        store_outputs(lir, instruction);
    }
}

void resolve_moves(Lir *lir) {
    Resolver resolver = {.lir = lir};
    for (uint32_t i = 0; i < lir->graph->block_count; i++) {
        resolve_block(&resolver, &lir->blocks[i]);
    }
}
