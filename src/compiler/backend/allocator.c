#include "compiler/backend/allocator.h"

#include "base/bit_set.h"

#include <string.h>

enum {
    USES_EXAMINED = 6,
    DISTANCE_BEYOND_LOOP = 1 << 24,
    DISTANCE_NEVER = 1 << 29,
    DISTANCE_SOON = 12, // A value that is needed again so soon is loaded rather than used in its slot.
};

static LirValue *value_at(const Allocator *allocator, ValueId id) {
    return lir_value(allocator->lir, id);
}

static uint32_t class_registers(const Allocator *allocator, const LirValue *value) {
    return allocator->lir->machine->allocatable[register_class(value->type)];
}

static bool outlives_instruction(const Allocator *allocator, ValueId id) {
    return value_at(allocator, id)->last_use > allocator->position || bit_set_has(allocator->block->live_out, id);
}

// Whether it must be kept while the instruction runs. Stamps are positions plus one.
static bool is_needed(const Allocator *allocator, ValueId id) {
    return value_at(allocator, id)->stamp == allocator->position + 1 || outlives_instruction(allocator, id);
}

static void occupy(Allocator *allocator, unsigned reg, ValueId id) {
    allocator->now.holders[reg] = id;
    allocator->now.occupied |= 1U << reg;
    value_at(allocator, id)->reg = (uint8_t)reg;
}

static void release(Allocator *allocator, unsigned reg) {
    value_at(allocator, allocator->now.holders[reg])->reg = IN_MEMORY;
    allocator->now.occupied &= ~(1U << reg);
}

void allocator_add_transfer(Allocator *allocator, Transfer transfer, const LirBlock *block) {
    if (transfer.to_register == IN_MEMORY) {
        LirValue *value = value_at(allocator, transfer.to);
        value->needs_slot = true;
        value->store_cost += transfer.to == transfer.from ? block->source->frequency : 0;
    }
    VECTOR_PUSH(allocator->lir->arena, &allocator->transfers, transfer);
}

void allocator_end_group(Allocator *allocator, LirInstruction *instruction) {
    uint32_t count = allocator->transfers.count;
    if (count == 0) {
        return;
    }
    TransferGroup *group = arena_allocate(allocator->lir->arena, sizeof(TransferGroup) + count * sizeof(Transfer));
    group->next = instruction->transfers;
    group->count = count;
    memcpy(group->transfers, allocator->transfers.items, count * sizeof(Transfer));
    instruction->transfers = group;
    allocator->transfers.count = 0;
}

static void add_transfer(Allocator *allocator, ValueId id, unsigned to_register) {
    Transfer transfer = {id, id, (uint8_t)to_register, value_at(allocator, id)->reg, false};
    allocator_add_transfer(allocator, transfer, allocator->block);
}

static void store(Allocator *allocator, ValueId id) {
    if (!bit_set_has(allocator->now.stored, id)) {
        bit_set_add(allocator->now.stored, id);
        add_transfer(allocator, id, IN_MEMORY);
    }
}

const Use *allocator_next_use(const Allocator *allocator, LirValue *value) {
    const Use *uses = allocator->lir->uses.items;
    while (uses[value->next_use].position < allocator->position) {
        if (uses[value->next_use].weight >= allocator->block->source->frequency * RARE_FRACTION) {
            value->previous_use = uses[value->next_use].position;
        }
        value->next_use = uses[value->next_use].next;
    }
    return &uses[value->next_use];
}

// How far off the next use from `from` on is, in instructions. Rare uses are passed over.
static uint32_t use_distance(const Allocator *allocator, LirValue *value, uint32_t from) {
    const Lir *lir = allocator->lir;
    float rare = allocator->block->source->frequency * RARE_FRACTION;
    const Use *use = allocator_next_use(allocator, value);
    for (unsigned i = 0; i < USES_EXAMINED && use->position != UINT32_MAX; i++) {
        if (use->position >= from && lir->instructions.items[use->position]->block->source->frequency >= rare) {
            break;
        }
        use = &lir->uses.items[use->next];
    }
    const LirLoop *loop = allocator->block->loop;
    if (loop != NULL && use->position >= loop->end) {
        if (value->definition < loop->first && value->previous_use >= loop->first) {
            return loop->end - allocator->position + (value->previous_use - loop->first) / 2;
        }
        return use->position == UINT32_MAX ? DISTANCE_NEVER : DISTANCE_BEYOND_LOOP + use->position;
    }
    return use->position == UINT32_MAX ? DISTANCE_NEVER : use->position - allocator->position;
}

// The value that is needed last, favouring one that costs no store here.
static unsigned choose_victim(const Allocator *allocator, uint32_t candidates) {
    const LirLoop *loop = allocator->block->loop;
    unsigned victim = 0;
    uint32_t best = 0;
    while (candidates != 0) {
        unsigned reg = mask_pop(&candidates);
        ValueId id = allocator->now.holders[reg];
        LirValue *value = value_at(allocator, id);
        bool is_clean = bit_set_has(allocator->now.stored, id) || (loop != NULL && value->definition < loop->first);
        uint32_t score = (use_distance(allocator, value, allocator->position) + 1) * (is_clean ? 3 : 1);
        if (score > best) {
            best = score;
            victim = reg;
        }
    }
    return victim;
}

// The register of the phi that the value ends up in, or else the one that an instruction wants it in.
static unsigned wished_register(const Allocator *allocator, ValueId id) {
    enum { PARTNERS_FOLLOWED = 4 };
    const LirValue *value = value_at(allocator, id);
    for (unsigned i = 0; value->hint == IN_MEMORY && value->partner != NO_VALUE && i < PARTNERS_FOLLOWED; i++) {
        value = value_at(allocator, value->partner);
    }
    return value->hint;
}

static bool mask_has(uint32_t mask, unsigned reg) {
    return reg != IN_MEMORY && (mask >> reg & 1) != 0;
}

static uint32_t narrow_to(uint32_t candidates, uint32_t better) {
    return (candidates & better) != 0 ? candidates & better : candidates;
}

unsigned allocator_choose(const Allocator *allocator, ValueId id, uint32_t candidates) {
    unsigned wish = wished_register(allocator, id);
    if (mask_has(candidates, wish)) {
        return wish;
    }
    // The values of the loop's header will want their registers back.
    if (allocator->block->loop != NULL) {
        candidates = narrow_to(candidates, ~allocator->block->loop->reserved);
    }
    const uint32_t *preferred = allocator->lir->machine->preferred[register_class(value_at(allocator, id)->type)];
    return (unsigned)__builtin_ctz(narrow_to(narrow_to(candidates, preferred[1]), preferred[0]));
}

// A register that is free, or one of `reusable`, or else one that it frees.
static unsigned claim_register(Allocator *allocator, ValueId id, uint32_t reusable) {
    uint32_t usable = class_registers(allocator, value_at(allocator, id));
    uint32_t available = ((~allocator->now.occupied & ~allocator->blocked) | reusable) & usable;
    unsigned reg = 0;
    if (available != 0) {
        // The register of an input that ends here often allows a shorter instruction.
        bool can_have_wish = mask_has(available, wished_register(allocator, id));
        reg = allocator_choose(allocator, id, can_have_wish ? available : narrow_to(available, reusable));
    } else {
        ASSERT((usable & ~allocator->blocked) != 0, "an instruction needs more registers than there are");
        reg = choose_victim(allocator, usable & ~allocator->blocked);
        store(allocator, allocator->now.holders[reg]);
        allocator_end_group(allocator, allocator->instruction);
        release(allocator, reg);
    }
    allocator->blocked |= 1U << reg;
    return reg;
}

static void stamp_state(Allocator *allocator, const Site *site) {
    for (uint32_t i = 0; site != NULL && i < site->state->value_count; i++) {
        value_at(allocator, site->state->values[i])->stamp = allocator->position + 1;
    }
}

// Moves what is still needed out of the registers that the instruction destroys.
static void vacate_clobbered(Allocator *allocator) {
    for (uint32_t doomed = allocator->instruction->clobbers & allocator->now.occupied; doomed != 0;) {
        unsigned reg = mask_pop(&doomed);
        ValueId id = allocator->now.holders[reg];
        LirValue *value = value_at(allocator, id);
        uint32_t refuges = class_registers(allocator, value) & ~allocator->now.occupied & ~allocator->blocked;
        if (!is_needed(allocator, id)) {
            release(allocator, reg);
        } else if (refuges == 0) {
            store(allocator, id);
            release(allocator, reg);
        } else {
            unsigned refuge = allocator_choose(allocator, id, refuges);
            add_transfer(allocator, id, refuge);
            release(allocator, reg);
            occupy(allocator, refuge, id);
        }
    }
}

static void satisfy_fixed(Allocator *allocator) {
    LirInstruction *instruction = allocator->instruction;
    allocator->blocked = instruction->clobbers;
    for (uint32_t inputs = instruction->inputs; inputs != 0;) {
        const LirOperand *input = &instruction->operands[mask_pop(&inputs)];
        if (input->constraint != USE_FIXED) {
            value_at(allocator, input->value)->stamp = allocator->position + 1;
        } else if (value_at(allocator, input->value)->reg != input->reg) {
            add_transfer(allocator, input->value, input->reg);
        }
    }
    vacate_clobbered(allocator);
    allocator_end_group(allocator, instruction);
}

static bool stays_in_memory(const Allocator *allocator, const LirOperand *input, LirValue *value) {
    if (value->is_constant) {
        return input->constraint == USE_CONSTANT_TOO || input->constraint == USE_ANYTHING;
    }
    if (input->constraint != USE_MEMORY_TOO && input->constraint != USE_ANYTHING) {
        return false;
    }
    uint32_t available = class_registers(allocator, value) & ~allocator->now.occupied & ~allocator->blocked;
    return available == 0 || use_distance(allocator, value, allocator->position + 1) > DISTANCE_SOON;
}

static void load_input(Allocator *allocator, LirOperand *input) {
    LirValue *value = value_at(allocator, input->value);
    if (value->reg == IN_MEMORY && !stays_in_memory(allocator, input, value)) {
        unsigned reg = claim_register(allocator, input->value, 0);
        add_transfer(allocator, input->value, reg);
        allocator_end_group(allocator, allocator->instruction);
        occupy(allocator, reg, input->value);
    }
    input->reg = value->reg;
}

// Only the second operand can stay in memory.
static void commute(const Allocator *allocator, LirOperand *first, LirOperand *second) {
    ValueId in_memory = first->value;
    if (value_at(allocator, in_memory)->reg == IN_MEMORY && !value_at(allocator, in_memory)->is_constant &&
        value_at(allocator, second->value)->reg != IN_MEMORY) {
        first->value = second->value;
        second->value = in_memory;
    }
}

static void assign_inputs(Allocator *allocator) {
    LirInstruction *instruction = allocator->instruction;
    if ((instruction->flags & INSTRUCTION_COMMUTES) != 0 && instruction_has(instruction, SECOND)) {
        commute(allocator, &instruction->operands[FIRST], &instruction->operands[SECOND]);
    }
    uint32_t missing = 0;
    for (uint32_t inputs = instruction->inputs; inputs != 0;) {
        unsigned index = mask_pop(&inputs);
        LirOperand *input = &instruction->operands[index];
        if (input->constraint == USE_FIXED) {
            continue;
        }
        input->reg = value_at(allocator, input->value)->reg;
        if (input->reg == IN_MEMORY) {
            missing |= 1U << index;
        } else {
            allocator->blocked |= 1U << input->reg;
        }
    }
    while (missing != 0) {
        load_input(allocator, &instruction->operands[mask_pop(&missing)]);
    }
}

// The registers of those of these inputs that end here.
static uint32_t ending_inputs(const Allocator *allocator, uint32_t inputs) {
    uint32_t registers = 0;
    for (inputs &= allocator->instruction->inputs; inputs != 0;) {
        const LirOperand *input = &allocator->instruction->operands[mask_pop(&inputs)];
        if (input->constraint != USE_FIXED && input->reg != IN_MEMORY &&
            !outlives_instruction(allocator, input->value)) {
            registers |= 1U << input->reg;
        }
    }
    return registers;
}

static unsigned choose_output(Allocator *allocator, const LirOperand *output) {
    if (output->constraint == DEFINE_EARLY) {
        return claim_register(allocator, output->value, 0);
    }
    if (output->constraint == DEFINE_LATE) {
        return claim_register(allocator, output->value, ending_inputs(allocator, UINT32_MAX));
    }
    uint32_t tied = 1U << FIRST | (output->constraint == DEFINE_ON_EITHER ? 1U << SECOND : 0);
    uint32_t reusable = ending_inputs(allocator, tied) & class_registers(allocator, value_at(allocator, output->value));
    if (reusable == 0) {
        return claim_register(allocator, output->value, 0);
    }
    unsigned wish = wished_register(allocator, output->value);
    unsigned first = allocator->instruction->operands[FIRST].reg;
    if (mask_has(reusable, wish)) {
        return wish;
    }
    return mask_has(reusable, first) ? first : (unsigned)__builtin_ctz(reusable);
}

static void add_root(Allocator *allocator, ValueId id) {
    Root root = {id, value_at(allocator, id)->reg, bit_set_has(allocator->now.stored, id)};
    VECTOR_PUSH(allocator->lir->arena, &allocator->roots, root);
}

static void find_roots(Allocator *allocator, Site *site) {
    Lir *lir = allocator->lir;
    allocator->roots.count = 0;
    for (uint32_t occupied = allocator->now.occupied; occupied != 0;) {
        ValueId id = allocator->now.holders[mask_pop(&occupied)];
        if (bit_set_has(lir->references, id) && !bit_set_has(allocator->now.stored, id) && is_needed(allocator, id) &&
            !value_at(allocator, id)->is_constant) {
            add_root(allocator, id);
        }
    }
    for (size_t word = 0; word < lir->set_words; word++) {
        for (uint64_t bits = allocator->now.stored[word] & lir->references[word]; bits != 0; bits &= bits - 1) {
            ValueId id = (ValueId)(word * 64 + (size_t)__builtin_ctzl(bits));
            if (is_needed(allocator, id)) {
                add_root(allocator, id);
            } else {
                bit_set_remove(allocator->now.stored, id);
            }
        }
    }
    site->root_count = allocator->roots.count;
    if (site->root_count > 0) {
        site->roots = arena_allocate(lir->arena, site->root_count * sizeof(Root));
        memcpy(site->roots, allocator->roots.items, site->root_count * sizeof(Root));
    }
}

static void fill_site(Allocator *allocator, Site *site) {
    if (site == NULL) {
        return;
    }
    const LirState *state = site->state;
    site->registers = arena_allocate(allocator->lir->arena, state->value_count);
    for (uint32_t i = 0; i < state->value_count; i++) {
        LirValue *value = value_at(allocator, state->values[i]);
        ASSERT(value->reg != IN_MEMORY || bit_set_has(allocator->now.stored, state->values[i]), "A1 is broken");
        site->registers[i] = value->reg;
        value->stamp = allocator->position + 1;
    }
    if ((site->header & SITE_IS_TRAP) == 0) {
        find_roots(allocator, site);
    }
}

static void release_ended(Allocator *allocator, uint32_t registers) {
    for (registers &= allocator->now.occupied; registers != 0;) {
        unsigned reg = mask_pop(&registers);
        if (!outlives_instruction(allocator, allocator->now.holders[reg])) {
            release(allocator, reg);
        }
    }
}

static void define(Allocator *allocator, const LirOperand *output) {
    if (!outlives_instruction(allocator, output->value)) {
        return;
    }
    occupy(allocator, output->reg, output->value);
    // The phi's other inputs will then aim for the same register.
    ValueId partner = value_at(allocator, output->value)->partner;
    if (partner != NO_VALUE && wished_register(allocator, partner) == IN_MEMORY) {
        value_at(allocator, partner)->hint = output->reg;
    }
}

static void allocate_instruction(Allocator *allocator) {
    LirInstruction *instruction = allocator->instruction;
    bool has_site = instruction->site != NULL || instruction->fault != NULL;
    allocator->blocked = 0;
    if (instruction->clobbers != 0) {
        stamp_state(allocator, instruction->site);
        stamp_state(allocator, instruction->fault);
        satisfy_fixed(allocator);
    }
    assign_inputs(allocator);
    for (uint32_t outputs = instruction->outputs; outputs != 0;) {
        LirOperand *output = &instruction->operands[mask_pop(&outputs)];
        if (output->constraint != DEFINE_FIXED) {
            output->reg = (uint8_t)choose_output(allocator, output);
        }
    }
    if (has_site) {
        fill_site(allocator, instruction->fault);
        fill_site(allocator, instruction->site);
    }
    release_ended(allocator, has_site || instruction->clobbers != 0 ? UINT32_MAX : allocator->blocked);
    for (uint32_t outputs = instruction->outputs; outputs != 0;) {
        define(allocator, &instruction->operands[mask_pop(&outputs)]);
    }
}

static void note_last_use(Allocator *allocator, ValueId id, uint32_t position) {
    LirValue *value = value_at(allocator, id);
    if (!value->is_constant) {
        value->last_use = MAX(value->last_use, position);
    }
}

static void note_last_use_of_site(Allocator *allocator, const Site *site, uint32_t position) {
    if (site != NULL && site->state->stamp <= allocator->block->first) {
        site->state->stamp = position + 1;
        for (uint32_t i = 0; i < site->state->value_count; i++) {
            note_last_use(allocator, site->state->values[i], position);
        }
    }
}

static void find_last_uses(Allocator *allocator) {
    const LirBlock *block = allocator->block;
    for (uint32_t position = block->end; position-- > block->first;) {
        const LirInstruction *instruction = allocator->lir->instructions.items[position];
        if ((instruction->flags & INSTRUCTION_IS_DEAD) != 0) {
            continue;
        }
        for (uint32_t inputs = instruction->inputs; inputs != 0;) {
            note_last_use(allocator, instruction->operands[mask_pop(&inputs)].value, position);
        }
        note_last_use_of_site(allocator, instruction->site, position);
        note_last_use_of_site(allocator, instruction->fault, position);
    }
    if (block->phi_inputs != NULL) {
        for (uint32_t i = 0; i < lir_block(allocator->lir, block->source->successors[0])->phi_count; i++) {
            note_last_use(allocator, block->phi_inputs[i], block->end - 1);
        }
    }
}

static void allocate_block(Allocator *allocator, LirBlock *block) {
    Lir *lir = allocator->lir;
    allocator->block = block;
    allocator->position = block->first;
    find_last_uses(allocator);
    allocator_enter_block(allocator);
    for (uint32_t occupied = allocator->now.occupied; occupied != 0;) {
        unsigned reg = mask_pop(&occupied);
        value_at(allocator, allocator->now.holders[reg])->reg = (uint8_t)reg;
    }
    for (uint32_t position = block->first; position < block->end; position++) {
        allocator->position = position;
        allocator->instruction = lir->instructions.items[position];
        if ((allocator->instruction->flags & INSTRUCTION_IS_DEAD) == 0) {
            allocate_instruction(allocator);
        }
    }
    if (block->source->successor_count > 0) {
        block->at_end = arena_allocate(lir->arena, sizeof(Placement));
        *block->at_end = allocator->now;
    }
    for (uint32_t occupied = allocator->now.occupied; occupied != 0;) {
        release(allocator, mask_pop(&occupied));
    }
}

void allocate_registers(Lir *lir) {
    Allocator allocator = {.lir = lir};
    for (uint32_t i = 0; i < lir->graph->block_count; i++) {
        allocate_block(&allocator, &lir->blocks[i]);
    }
    for (uint32_t i = 0; i < lir->graph->block_count; i++) {
        if (lir->blocks[i].at_start != NULL) {
            allocator_join_edges(&allocator, &lir->blocks[i]);
        }
    }
}
