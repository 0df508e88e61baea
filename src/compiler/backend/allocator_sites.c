// Notes where each value is at a site, for deoptimisation and for the collector.
#include "compiler/backend/allocator.h"

#include <string.h>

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

void allocator_fill_site(Allocator *allocator, Site *site) {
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
