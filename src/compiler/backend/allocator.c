#include "compiler/backend/allocator.h"

#include <string.h>

// A value that is needed again so soon is loaded rather than used in its slot.
enum { DISTANCE_SOON = 12 };

static uint32_t class_registers(const Allocator *allocator, const LirValue *value) {
    return allocator->lir->machine->allocatable[register_class(value->type)];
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

// A register that is free, or one of `reusable`, or else one that it frees.
static unsigned claim_register(Allocator *allocator, ValueId id, uint32_t reusable) {
    uint32_t usable = class_registers(allocator, value_at(allocator, id));
    uint32_t available = ((~allocator->now.occupied & ~allocator->blocked) | reusable) & usable;
    unsigned reg = 0;
    if (available != 0) {
        // The register of an input that ends here often allows a shorter instruction.
        bool can_have_wish = mask_has(available, allocator_wished_register(allocator, id));
        reg = allocator_choose(allocator, id, can_have_wish ? available : narrow_to(available, reusable));
    } else {
        ASSERT((usable & ~allocator->blocked) != 0, "an instruction needs more registers than there are");
        reg = allocator_choose_victim(allocator, usable & ~allocator->blocked);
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
    return available == 0 || allocator_use_distance(allocator, value, allocator->position + 1) > DISTANCE_SOON;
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
    unsigned wish = allocator_wished_register(allocator, output->value);
    unsigned first = allocator->instruction->operands[FIRST].reg;
    if (mask_has(reusable, wish)) {
        return wish;
    }
    return mask_has(reusable, first) ? first : (unsigned)__builtin_ctz(reusable);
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
    if (partner != NO_VALUE && allocator_wished_register(allocator, partner) == IN_MEMORY) {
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
        allocator_fill_site(allocator, instruction->fault);
        allocator_fill_site(allocator, instruction->site);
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
