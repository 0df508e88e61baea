#include "runtime/subtype_tables.h"

#include "base/vector.h"

#include <string.h>

typedef VECTOR(const Class *) ClassList;

static void gather_secondaries(Arena *arena, ClassList *list, const Class *class) {
    for (SecondarySuper *row = class_next_secondary(class, NULL); row != NULL; row = class_next_secondary(class, row)) {
        VECTOR_PUSH(arena, list, class_at(row->type));
    }
}

// Returns the number of rows up to the last one used, and counts the distinct types.
static uint32_t fill_rows(SecondarySuper *rows, uint32_t mask, const ClassList *types, uint32_t *distinct) {
    uint32_t used = mask + 1;
    *distinct = 0;
    for (uint32_t i = 0; i < types->count; i++) {
        MetaOffset type = meta_offset(types->items[i]);
        uint32_t index = types->items[i]->hash & mask;
        while (rows[index].type != 0 && rows[index].type != type) {
            index++;
        }
        *distinct += rows[index].type == 0;
        rows[index].type = type;
        used = MAX(used, index + 1);
    }
    return used;
}

static uint32_t mask_for(uint32_t count) {
    return (uint32_t)round_up_to_power_of_two(count + count / 2) - 1;
}

static void build_secondary_table(Arena *arena, Class *class, const ClassList *types) {
    // The list has repeats, so a first filling only finds out how large the table should be.
    uint32_t distinct = 0;
    uint32_t mask = mask_for(types->count);
    SecondarySuper *rows = ARENA_NEW(arena, SecondarySuper, mask + 1 + types->count);
    uint32_t used = fill_rows(rows, mask, types, &distinct);
    if (mask_for(distinct) != mask) {
        memset(rows, 0, used * sizeof(SecondarySuper));
        mask = mask_for(distinct);
        used = fill_rows(rows, mask, types, &distinct);
    }
    void *table = meta_allocate(class_state(class)->arena, META_FIXED, (used + 1) * sizeof(SecondarySuper));
    class->secondary_supers = meta_offset(memcpy(table, rows, used * sizeof(SecondarySuper)));
    class->secondary_mask = mask;
}

void subtype_tables_build(Class *class, const Class *parent, Class *const *others, uint32_t other_count,
                          bool is_primary) {
    SCOPED_ARENA(arena);
    ClassList secondaries = {0};
    unsigned depth = 0;
    if (parent != NULL) {
        memcpy(class->display, parent->display, sizeof class->display);
        gather_secondaries(&arena, &secondaries, parent);
        depth = parent->display_index + 1U;
    }
    if (is_primary && depth < CLASS_DISPLAY_SIZE) {
        class->display_index = (uint8_t)depth;
        class->display[depth] = meta_offset(class);
    } else {
        class->display_index = CLASS_DISPLAY_SIZE;
        VECTOR_PUSH(&arena, &secondaries, class);
    }
    for (uint32_t i = 0; i < other_count; i++) {
        if (class_is_array(class)) {
            VECTOR_PUSH(&arena, &secondaries, others[i]);
        } else {
            gather_secondaries(&arena, &secondaries, others[i]);
        }
    }
    build_secondary_table(&arena, class, &secondaries);
}
