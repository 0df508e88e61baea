// One backward walk finds all that the allocator needs to know of what lies ahead. Loops are reducible
// and contiguous, so what is live at a header is simply added to the loop's blocks afterwards.
#include "base/bit_set.h"
#include "compiler/backend/passes.h"

#include <string.h>

typedef struct Walk {
    Lir *lir;
    LirBlock *block;
    uint64_t *live;
    uint32_t loop_start; // Values defined from here on count towards the pressure.
    uint32_t pressure[REGISTER_CLASS_COUNT];
    const LirState *last_state; // Its values are all live, unless it is null.
} Walk;

static void number_definitions(Lir *lir) {
    lir->references = ARENA_NEW(lir->arena, uint64_t, lir->set_words);
    for (ValueId id = 1; id < lir->values.count; id++) {
        LirValue *value = lir_value(lir, id);
        value->stamp = 0;
        if (value->type == VALUE_REF || value->type == VALUE_ADDRESS) {
            bit_set_add(lir->references, id);
        }
    }
    for (uint32_t position = 0; position < lir->instructions.count; position++) {
        const LirInstruction *instruction = lir->instructions.items[position];
        for (uint32_t outputs = instruction->outputs; outputs != 0;) {
            lir_value(lir, instruction->operands[mask_pop(&outputs)].value)->definition = position;
        }
    }
}

static void prepare_block(Lir *lir, LirBlock *block) {
    const Block *source = block->source;
    block->live_in = ARENA_NEW(lir->arena, uint64_t, 2 * lir->set_words);
    block->live_out = block->live_in + lir->set_words;
    for (uint32_t i = 0; i < block->phi_count; i++) {
        lir_value(lir, block->phis[i])->definition = block->first;
    }
    if (block_is_loop_header(source)) {
        uint32_t end = lir->blocks[source->loop->end - 1].end;
        block->loop = ARENA_NEW(lir->arena, LirLoop, 1);
        *block->loop = (LirLoop){.first = block->first, .end = end, .first_call = end};
    } else if (source->loop != NULL) {
        block->loop = lir_block(lir, source->loop->header)->loop;
    }
}

static void make_live(Walk *walk, ValueId id) {
    if (!bit_set_has(walk->live, id)) {
        const LirValue *value = lir_value(walk->lir, id);
        bit_set_add(walk->live, id);
        walk->pressure[register_class(value->type)] += value->definition >= walk->loop_start;
    }
}

static void make_dead(Walk *walk, ValueId id) {
    if (bit_set_has(walk->live, id)) {
        const LirValue *value = lir_value(walk->lir, id);
        bit_set_remove(walk->live, id);
        walk->pressure[register_class(value->type)] -= value->definition >= walk->loop_start;
    }
}

static void add_use(Walk *walk, ValueId id, uint32_t position, float weight) {
    Lir *lir = walk->lir;
    LirValue *value = lir_value(lir, id);
    if (!value->is_constant) {
        make_live(walk, id);
        VECTOR_PUSH(lir->arena, &lir->uses, (Use){position, value->next_use, weight});
        value->next_use = lir->uses.count - 1;
    }
}

// A state's values are all defined before the first site that has it, so they stay live from one to the next.
static void add_site(Walk *walk, const Site *site) {
    if (site != NULL && site->state != walk->last_state) {
        walk->last_state = site->state;
        for (uint32_t i = 0; i < site->state->value_count; i++) {
            make_live(walk, site->state->values[i]);
        }
    }
}

static bool drop_if_unused(Lir *lir, LirInstruction *instruction) {
    if ((instruction->flags & INSTRUCTION_IS_DEAD) != 0) {
        return true;
    }
    if ((instruction->flags & INSTRUCTION_IS_PURE) == 0 ||
        lir_value(lir, instruction->operands[RESULT].value)->use_count > 0) {
        return false;
    }
    instruction->flags |= INSTRUCTION_IS_DEAD;
    for (uint32_t inputs = instruction->inputs; inputs != 0;) {
        lir_value(lir, instruction->operands[mask_pop(&inputs)].value)->use_count--;
    }
    return true;
}

// An input that the result will replace had better be where the result is wanted.
static void pass_hint_back(Lir *lir, const LirInstruction *instruction) {
    if ((instruction->outputs & 1U << RESULT) == 0 || (instruction->inputs & 1U << FIRST) == 0) {
        return;
    }
    Constraint constraint = instruction->operands[RESULT].constraint;
    const LirValue *result = lir_value(lir, instruction->operands[RESULT].value);
    LirValue *input = lir_value(lir, instruction->operands[FIRST].value);
    if ((constraint == DEFINE_ON_FIRST || constraint == DEFINE_ON_EITHER) && input->use_count == 1 && !input->is_phi) {
        input->hint = result->hint;
        input->partner = result->partner;
    }
}

static void note_call(const Walk *walk, uint32_t position) {
    const Block *block = walk->block->source;
    for (const Loop *loop = block->loop; loop != NULL; loop = loop->parent) {
        LirLoop *summary = lir_block(walk->lir, loop->header)->loop;
        summary->call_frequency += block->frequency;
        if (block->frequency > loop->header->frequency * RARE_FRACTION) {
            summary->first_call = position;
        }
    }
}

// `extra` stands for an instruction's temporaries.
static void note_pressure(const Walk *walk, uint32_t extra) {
    uint32_t *most = walk->block->loop->pressure;
    most[GENERAL_REGISTERS] = MAX(most[GENERAL_REGISTERS], walk->pressure[GENERAL_REGISTERS] + extra);
    most[FLOAT_REGISTERS] = MAX(most[FLOAT_REGISTERS], walk->pressure[FLOAT_REGISTERS]);
}

static void walk_instruction(Walk *walk, const LirInstruction *instruction, uint32_t position) {
    Lir *lir = walk->lir;
    uint32_t extra = 0;
    for (uint32_t outputs = instruction->outputs; outputs != 0;) {
        const LirOperand *output = &instruction->operands[mask_pop(&outputs)];
        make_dead(walk, output->value);
        extra += output->constraint == DEFINE_EARLY;
    }
    pass_hint_back(lir, instruction);
    for (uint32_t inputs = instruction->inputs; inputs != 0;) {
        const LirOperand *input = &instruction->operands[mask_pop(&inputs)];
        LirValue *value = lir_value(lir, input->value);
        add_use(walk, input->value, position, walk->block->source->frequency);
        extra += value->is_constant && input->constraint <= USE_MEMORY_TOO;
        if (input->constraint == USE_FIXED) {
            value->hint = input->reg;
        }
    }
    add_site(walk, instruction->site);
    add_site(walk, instruction->fault);
    if ((instruction->flags & INSTRUCTION_CALLS) != 0) {
        note_call(walk, position);
    } else if (walk->loop_start != UINT32_MAX) {
        note_pressure(walk, extra);
    }
}

static void start_at_end(Walk *walk) {
    Lir *lir = walk->lir;
    LirBlock *block = walk->block;
    const Block *source = block->source;
    for (uint32_t i = 0; i < source->successor_count; i++) {
        bit_set_unite(walk->live, lir_block(lir, source->successors[i])->live_in, lir->set_words);
    }
    if (source->loop != NULL && source->frequency > source->loop->header->frequency * RARE_FRACTION) {
        walk->loop_start = block->loop->first;
        size_t count = lir->values.count;
        for (size_t id = bit_set_next(walk->live, 0, count); id < count; id = bit_set_next(walk->live, id + 1, count)) {
            const LirValue *value = lir_value(lir, (ValueId)id);
            walk->pressure[register_class(value->type)] += value->definition >= walk->loop_start;
        }
    }
    if (block->phi_inputs != NULL) {
        const LirBlock *target = lir_block(lir, source->successors[0]);
        for (uint32_t i = 0; i < target->phi_count; i++) {
            LirValue *input = lir_value(lir, block->phi_inputs[i]);
            add_use(walk, block->phi_inputs[i], block->end - 1, 0);
            if (input->partner == NO_VALUE && block->phi_inputs[i] != target->phis[i]) {
                input->partner = target->phis[i];
            }
        }
    }
    memcpy(block->live_out, walk->live, lir->set_words * sizeof(uint64_t));
}

static void close_loop(Lir *lir, const LirBlock *header) {
    const Loop *loop = header->source->loop;
    for (uint32_t i = header->source->index; i < loop->end; i++) {
        bit_set_unite(lir->blocks[i].live_in, header->live_in, lir->set_words);
        bit_set_unite(lir->blocks[i].live_out, header->live_in, lir->set_words);
    }
    if (loop->parent != NULL) {
        uint32_t *outer = lir_block(lir, loop->parent->header)->loop->pressure;
        for (unsigned class = 0; class < REGISTER_CLASS_COUNT; class ++) {
            outer[class] = MAX(outer[class], header->loop->pressure[class]);
        }
    }
}

static void walk_block(Lir *lir, LirBlock *block) {
    Walk walk = {.lir = lir, .block = block, .live = block->live_in, .loop_start = UINT32_MAX};
    start_at_end(&walk);
    for (uint32_t position = block->end; position-- > block->first;) {
        LirInstruction *instruction = lir->instructions.items[position];
        if (!drop_if_unused(lir, instruction)) {
            walk_instruction(&walk, instruction, position);
        }
    }
    for (uint32_t i = 0; i < block->phi_count; i++) {
        make_dead(&walk, block->phis[i]);
    }
    if (block_is_loop_header(block->source)) {
        close_loop(lir, block);
    }
}

void analyze_liveness(Lir *lir) {
    lir->set_words = bit_set_words(lir->values.count);
    VECTOR_RESERVE(lir->arena, &lir->uses, 2 * lir->instructions.count);
    VECTOR_PUSH(lir->arena, &lir->uses, (Use){.position = UINT32_MAX});
    number_definitions(lir);
    for (uint32_t i = 0; i < lir->graph->block_count; i++) {
        prepare_block(lir, &lir->blocks[i]);
    }
    for (uint32_t i = lir->graph->block_count; i-- > 0;) {
        walk_block(lir, &lir->blocks[i]);
    }
    size_t undefined = bit_set_next(lir->blocks[0].live_in, 0, lir->values.count);
    VERIFY(undefined == lir->values.count, "value %zu of %s is used before it is defined", undefined,
           method_name(lir->graph->method));
}
