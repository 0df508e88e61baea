// Code only ever moves towards its start and no distance grows, so a jump that reaches its label
// before the pass still does after it.
#include "x86/assembler_buffer.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_JUMP_SIZE = 2, LONG_JUMP = 0xe9, SHORT_JUMP = 0xeb, SHORT_BRANCH = 0x70 };

// What was at `offset` or beyond has moved down by `distance`.
typedef struct {
    uint32_t offset;
    uint32_t distance;
} Shift;

typedef struct {
    Assembler *a;
    uint32_t read; // All before this has been moved to what lies before `a->size`.
    Shift *shifts;
    uint32_t shift_count;
} Shrinker;

void asm_align_when_shrunk(Assembler *a, uint32_t alignment) {
    Label end = asm_new_label(a);
    asm_add_use(a, (LabelUse){asm_offset(a), 0, end, (uint16_t)(alignment - 1), USE_FOR_ALIGNMENT});
    asm_nops(a, alignment - 1);
    asm_bind(a, end);
}

static void keep_until(Shrinker *shrinker, uint32_t end) {
    Assembler *a = shrinker->a;
    memmove(a->code + a->size, a->code + shrinker->read, end - shrinker->read);
    a->size += end - shrinker->read;
    shrinker->read = end;
}

static void skip_until(Shrinker *shrinker, uint32_t end) {
    shrinker->read = end;
    shrinker->shifts[shrinker->shift_count++] = (Shift){end, end - shrinker->a->size};
}

static uint32_t moved(const Shrinker *shrinker, uint32_t offset) {
    const Shift *shift = shrinker->shifts;
    for (uint32_t count = shrinker->shift_count; count > 1; count -= count / 2) {
        shift += shift[count / 2].offset <= offset ? count / 2 : 0;
    }
    return offset - shift->distance;
}

// Returns whether it did. The use then has its new place.
static bool shorten_jump(Shrinker *shrinker, LabelUse *use) {
    Assembler *a = shrinker->a;
    uint8_t opcode = a->code[use->offset - 1];
    uint32_t start = use->offset - (opcode == LONG_JUMP ? 1 : 2);
    uint32_t target = (uint32_t)asm_label_offset(a, use->label);
    uint32_t new_end = a->size + (start - shrinker->read) + SHORT_JUMP_SIZE;
    if (target >= use->origin ? target - use->origin > INT8_MAX : new_end - moved(shrinker, target) > -INT8_MIN) {
        return false;
    }
    keep_until(shrinker, start);
    a->code[a->size] = opcode == LONG_JUMP ? SHORT_JUMP : SHORT_BRANCH | (opcode & 0xf);
    a->size = new_end;
    skip_until(shrinker, use->origin);
    *use = (LabelUse){new_end - 1, new_end, use->label, 1, USE_AS_DATA};
    return true;
}

static void trim_padding(Shrinker *shrinker, const LabelUse *use) {
    keep_until(shrinker, use->offset);
    asm_align(shrinker->a, use->size + 1U);
    skip_until(shrinker, use->offset + use->size);
}

static void move_uses(Shrinker *shrinker) {
    Assembler *a = shrinker->a;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < a->use_count; i++) {
        LabelUse use = a->uses[i];
        if (use.kind == USE_FOR_ALIGNMENT) {
            trim_padding(shrinker, &use);
            continue;
        }
        if (use.kind != USE_IN_JUMP || !shorten_jump(shrinker, &use)) {
            uint32_t distance = shrinker->read - a->size;
            // Only the origin of a table's entry lies before the use.
            use.origin = use.origin < shrinker->read ? moved(shrinker, use.origin) : use.origin - distance;
            use.offset -= distance;
        }
        a->uses[kept++] = use;
    }
    a->use_count = kept;
}

void asm_shrink(Assembler *a) {
    Shrinker shrinker = {.a = a, .shifts = reallocate(NULL, (a->use_count + 1) * sizeof(Shift))};
    uint32_t end = a->size;
    a->size = 0;
    skip_until(&shrinker, 0);
    move_uses(&shrinker);
    keep_until(&shrinker, end);
    for (uint32_t i = 0; i < a->label_count; i++) {
        if (a->label_offsets[i] >= 0) {
            a->label_offsets[i] = (int32_t)moved(&shrinker, (uint32_t)a->label_offsets[i]);
        }
    }
    for (uint32_t i = 0; i < a->relocation_count; i++) {
        a->relocations[i].offset = moved(&shrinker, a->relocations[i].offset);
    }
    free(shrinker.shifts);
}
