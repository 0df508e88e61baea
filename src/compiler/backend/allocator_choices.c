// Which register to take, and which value to evict. Nothing here affects what the code computes.
#include "compiler/backend/allocator.h"

enum { USES_EXAMINED = 6, DISTANCE_BEYOND_LOOP = 1 << 24, DISTANCE_NEVER = 1 << 29 };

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

uint32_t allocator_use_distance(const Allocator *allocator, LirValue *value, uint32_t from) {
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

unsigned allocator_choose_victim(const Allocator *allocator, uint32_t candidates) {
    const LirLoop *loop = allocator->block->loop;
    unsigned victim = 0;
    uint32_t best = 0;
    while (candidates != 0) {
        unsigned reg = mask_pop(&candidates);
        ValueId id = allocator->now.holders[reg];
        LirValue *value = value_at(allocator, id);
        bool is_clean = bit_set_has(allocator->now.stored, id) || (loop != NULL && value->definition < loop->first);
        uint32_t score = (allocator_use_distance(allocator, value, allocator->position) + 1) * (is_clean ? 3 : 1);
        if (score > best) {
            best = score;
            victim = reg;
        }
    }
    return victim;
}

unsigned allocator_wished_register(const Allocator *allocator, ValueId id) {
    enum { PARTNERS_FOLLOWED = 4 };
    const LirValue *value = value_at(allocator, id);
    for (unsigned i = 0; value->hint == IN_MEMORY && value->partner != NO_VALUE && i < PARTNERS_FOLLOWED; i++) {
        value = value_at(allocator, value->partner);
    }
    return value->hint;
}

unsigned allocator_choose(const Allocator *allocator, ValueId id, uint32_t candidates) {
    unsigned wish = allocator_wished_register(allocator, id);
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
