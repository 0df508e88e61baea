// A phi shares one slot with its inputs unless their lives overlap, so that a variable that stays in
// memory is not copied from slot to slot. Such groups then share slots if their spans are disjoint.
#include "base/bit_set.h"
#include "compiler/backend/passes.h"

#include <stdlib.h>

enum {
    SLOT_SIZE = 8,
    MAX_GROUP_SIZE = 48,
    MAX_INSTRUCTIONS_SEARCHED = 64,
};

typedef struct Member {
    ValueId value;
    struct Member *leader;
    struct Member *next;
    // In a leader: of the whole group.
    uint32_t size;
    uint32_t first;
    uint32_t last;
} Member;

static const LirBlock *defining_block(const Lir *lir, const LirValue *value) {
    return lir->instructions.items[value->definition]->block;
}

static bool site_uses(const Site *site, ValueId id) {
    for (uint32_t i = 0; site != NULL && i < site->state->value_count; i++) {
        if (site->state->values[i] == id) {
            return true;
        }
    }
    return false;
}

static bool instruction_uses(const LirInstruction *instruction, ValueId id) {
    for (uint32_t inputs = instruction->inputs; inputs != 0;) {
        if (instruction->operands[mask_pop(&inputs)].value == id) {
            return true;
        }
    }
    return site_uses(instruction->site, id) || site_uses(instruction->fault, id);
}

// May err towards true. In SSA form two lives overlap only if one includes the other's definition.
static bool is_live_at_definition(const Lir *lir, ValueId id, const LirValue *defined) {
    const LirValue *value = lir_value(lir, id);
    const LirBlock *block = defining_block(lir, defined);
    bool is_local = defining_block(lir, value) == block;
    if (defined->is_phi) {
        return is_local ? value->is_phi : bit_set_has(block->live_in, id);
    }
    if (is_local ? value->definition > defined->definition : !bit_set_has(block->live_in, id)) {
        return false;
    }
    if (bit_set_has(block->live_out, id) || block->end - defined->definition > MAX_INSTRUCTIONS_SEARCHED) {
        return true;
    }
    for (uint32_t position = defined->definition + 1; position < block->end; position++) {
        if (instruction_uses(lir->instructions.items[position], id)) {
            return true;
        }
    }
    return false;
}

static bool groups_overlap(const Lir *lir, const Member *first, const Member *second) {
    for (const Member *a = first; a != NULL; a = a->next) {
        for (const Member *b = second; b != NULL; b = b->next) {
            if (is_live_at_definition(lir, a->value, lir_value(lir, b->value)) ||
                is_live_at_definition(lir, b->value, lir_value(lir, a->value))) {
                return true;
            }
        }
    }
    return false;
}

static void try_to_unite(const Lir *lir, Member *group, Member *other) {
    if (group == other || group->size + other->size > MAX_GROUP_SIZE || groups_overlap(lir, group, other)) {
        return;
    }
    Member *last = other;
    for (Member *member = other; member != NULL; member = member->next) {
        member->leader = group;
        last = member;
    }
    last->next = group->next;
    group->next = other;
    group->size += other->size;
    group->first = MIN(group->first, other->first);
    group->last = MAX(group->last, other->last);
}

// From its definition to its last use, or to the end of a loop that uses it again and again.
static Member new_member(const Lir *lir, ValueId id) {
    const LirValue *value = lir_value(lir, id);
    Member member = {.value = id, .size = 1, .first = value->definition, .last = value->last_use};
    const Loop *loop = lir->instructions.items[value->last_use]->block->source->loop;
    for (; loop != NULL && lir_block(lir, loop->header) > defining_block(lir, value); loop = loop->parent) {
        member.last = lir_block(lir, loop->header)->loop->end;
    }
    // A phi's slot is written at the ends of its block's predecessors.
    const Block *block = defining_block(lir, value)->source;
    for (uint32_t i = 0; value->is_phi && i < block->predecessor_count; i++) {
        uint32_t edge = lir_block(lir, block->predecessors[i])->end - 1;
        member.first = MIN(member.first, edge);
        member.last = MAX(member.last, edge);
    }
    return member;
}

// A value's stamp is its index among the members.
static void unite_with_phis(const Lir *lir, Member *members, const LirBlock *block) {
    const LirBlock *target = lir_block(lir, block->source->successors[0]);
    for (uint32_t i = 0; i < target->phi_count; i++) {
        const LirValue *phi = lir_value(lir, target->phis[i]);
        const LirValue *input = lir_value(lir, block->phi_inputs[i]);
        if (phi->needs_slot && input->needs_slot) {
            try_to_unite(lir, members[phi->stamp].leader, members[input->stamp].leader);
        }
    }
}

static int compare_starts(const void *first, const void *second) {
    const Member *a = *(Member *const *)first;
    const Member *b = *(Member *const *)second;
    return a->first != b->first ? (a->first > b->first) - (a->first < b->first) : (a > b) - (a < b);
}

// For each slot, the position after which it is free.
typedef VECTOR(uint32_t) SlotEnds;

// Returns the number of the slot with the lowest address.
static uint32_t take_slots(const Lir *lir, SlotEnds *ends, const Member *group) {
    if (lir_value(lir, group->value)->type == VALUE_VECTOR) {
        for (uint32_t i = 0; i < lir->machine->target.vector_bytes / SLOT_SIZE; i++) {
            VECTOR_PUSH(lir->arena, ends, group->last);
        }
        return ends->count - 1;
    }
    for (uint32_t i = 0; i < ends->count; i++) {
        if (ends->items[i] < group->first) {
            ends->items[i] = group->last;
            return i;
        }
    }
    VECTOR_PUSH(lir->arena, ends, group->last);
    return ends->count - 1;
}

static void place_groups(Lir *lir, Member *members, uint32_t count) {
    VECTOR(Member *) groups = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (members[i].leader == &members[i]) {
            VECTOR_PUSH(lir->arena, &groups, &members[i]);
        }
    }
    qsort((void *)groups.items, groups.count, sizeof(Member *), compare_starts);
    SlotEnds ends = {0};
    Location first_slot = LOCATION_REGISTERS + lir->frame_size / SLOT_SIZE + 1;
    for (uint32_t i = 0; i < groups.count; i++) {
        Location slot = first_slot + take_slots(lir, &ends, groups.items[i]);
        for (const Member *member = groups.items[i]; member != NULL; member = member->next) {
            lir_value(lir, member->value)->slot = slot;
        }
    }
    lir->frame_size += ends.count * SLOT_SIZE;
}

void assign_slots(Lir *lir) {
    VECTOR(Member) members = {0};
    for (ValueId id = 1; id < lir->values.count; id++) {
        LirValue *value = lir_value(lir, id);
        if (value->needs_slot) {
            // Sums of frequencies are inexact, and one store is less code than several.
            value->is_stored_at_definition = defining_block(lir, value)->source->frequency * 0.9F <= value->store_cost;
            value->stamp = members.count;
            VECTOR_PUSH(lir->arena, &members, new_member(lir, id));
        }
    }
    if (members.count == 0) {
        return;
    }
    for (uint32_t i = 0; i < members.count; i++) {
        members.items[i].leader = &members.items[i];
    }
    // Backwards, so that the edges within a loop come before the one into it.
    for (uint32_t i = lir->graph->block_count; i-- > 0;) {
        if (lir->blocks[i].phi_inputs != NULL) {
            unite_with_phis(lir, members.items, &lir->blocks[i]);
        }
    }
    place_groups(lir, members.items, members.count);
}
