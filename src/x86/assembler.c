// The buffer, its labels, and the jumps and data that refer to them.
#include "x86/assembler.h"

#include "x86/assembler_buffer.h"

#include <stdlib.h>
#include <string.h>

enum { UNBOUND = -1 };

static void *grow(void *items, uint32_t *capacity, uint32_t needed, size_t item_size) {
    if (needed <= *capacity) {
        return items;
    }
    *capacity = 2 * needed + 64;
    return reallocate(items, *capacity * item_size);
}

void asm_grow(Assembler *a, uint32_t size) {
    VERIFY(!a->is_in_place, "generated code outgrew its place");
    a->code = grow(a->code, &a->capacity, a->size + size, 1);
}

void asm_add_use(Assembler *a, LabelUse use) {
    ASSERT(use.label != NO_LABEL && use.label <= a->label_count, "not a label of this assembler");
    a->uses = grow(a->uses, &a->use_capacity, a->use_count + 1, sizeof(LabelUse));
    a->uses[a->use_count++] = use;
}

void asm_add_relocation(Assembler *a, Relocation relocation, RelocationFormat format, const uint8_t *at) {
    relocation.offset = offset_of(a, at);
    relocation.format = (uint8_t)format;
    a->relocations = grow(a->relocations, &a->relocation_capacity, a->relocation_count + 1, sizeof(Relocation));
    a->relocations[a->relocation_count++] = relocation;
}

Assembler asm_in_place(uint8_t *code, uint32_t capacity) {
    return (Assembler){.code = code, .capacity = capacity, .is_in_place = true};
}

void asm_reset(Assembler *a) {
    a->size = 0;
    a->label_count = 0;
    a->use_count = 0;
    a->relocation_count = 0;
}

void asm_release(Assembler *a) {
    if (!a->is_in_place) {
        free(a->code);
    }
    free(a->label_offsets);
    free(a->uses);
    free(a->relocations);
    *a = (Assembler){0};
}

void asm_finish(Assembler *a, uint8_t *destination) {
    if (destination != a->code) {
        memcpy(destination, a->code, a->size);
    }
    for (uint32_t i = 0; i < a->use_count; i++) {
        const LabelUse *use = &a->uses[i];
        int32_t target = asm_label_offset(a, use->label);
        VERIFY(target != UNBOUND, "a label was used and never bound");
        int32_t distance = target - (int32_t)use->origin;
        if (use->size == 1) {
            VERIFY(fits_byte(distance), "a short jump does not reach its label");
            destination[use->offset] = (uint8_t)distance;
        } else {
            put_value(destination + use->offset, distance, 4);
        }
    }
    for (uint32_t i = 0; i < a->relocation_count; i++) {
        const Relocation *relocation = &a->relocations[i];
        if (relocation->format == RELOCATION_RELATIVE_32) {
            uint8_t *at = destination + relocation->offset;
            int64_t distance = (int64_t)(relocation->target - (uintptr_t)(at + 4));
            VERIFY(distance == (int32_t)distance, "a stub is out of reach");
            put_value(at, (int32_t)distance, 4);
        }
    }
}

Label asm_new_label(Assembler *a) {
    a->label_offsets = grow(a->label_offsets, &a->label_capacity, a->label_count + 1, sizeof(int32_t));
    a->label_offsets[a->label_count++] = UNBOUND;
    return a->label_count;
}

void asm_bind(Assembler *a, Label label) {
    ASSERT(asm_label_offset(a, label) == UNBOUND, "a label was bound twice");
    a->label_offsets[label - 1] = (int32_t)a->size;
}

Label asm_here(Assembler *a) {
    Label label = asm_new_label(a);
    asm_bind(a, label);
    return label;
}

int32_t asm_label_offset(const Assembler *a, Label label) {
    return a->label_offsets[label - 1];
}

// Emits an opcode followed by room for a distance, and returns the offset of that room.
static uint32_t put_branch(Assembler *a, uint32_t opcode, uint32_t distance_size) {
    uint8_t *at = reserve(a, LONGEST_INSTRUCTION);
    if (opcode > 0xff) {
        *at++ = (uint8_t)(opcode >> 8);
    }
    *at++ = (uint8_t)opcode;
    a->size = offset_of(a, put_value(at, 0, distance_size));
    return offset_of(a, at);
}

static void branch_to_label(Assembler *a, uint32_t opcode, uint32_t distance_size, Label target) {
    uint32_t offset = put_branch(a, opcode, distance_size);
    use_label(a, target, offset, distance_size, a->size);
}

static void branch_to_stub(Assembler *a, uint32_t opcode, const void *stub) {
    ASSERT(stub != NULL, "the stub has not been generated");
    uint32_t offset = put_branch(a, opcode, 4);
    Relocation relocation = {.kind = RELOCATION_STUB, .target = (uintptr_t)stub};
    asm_add_relocation(a, relocation, RELOCATION_RELATIVE_32, a->code + offset);
}

static uint32_t long_jump_opcode(ConditionCode condition) {
    return condition == ALWAYS ? 0xe9 : 0x0f80 + condition;
}

void asm_jump_short(Assembler *a, ConditionCode condition, Label target) {
    branch_to_label(a, condition == ALWAYS ? 0xeb : 0x70 + condition, 1, target);
}

void asm_jump(Assembler *a, ConditionCode condition, Label target) {
    int32_t offset = asm_label_offset(a, target);
    if (offset != UNBOUND && fits_byte((int64_t)offset - (a->size + 2))) {
        asm_jump_short(a, condition, target);
    } else {
        branch_to_label(a, long_jump_opcode(condition), 4, target);
        a->uses[a->use_count - 1].kind = USE_IN_JUMP;
    }
}

void asm_call(Assembler *a, Label target) {
    branch_to_label(a, 0xe8, 4, target);
}

void asm_jump_to_stub(Assembler *a, ConditionCode condition, const void *stub) {
    branch_to_stub(a, long_jump_opcode(condition), stub);
}

void asm_call_stub(Assembler *a, const void *stub) {
    branch_to_stub(a, 0xe8, stub);
}

void asm_relocate_displacement(Assembler *a, RelocationKind kind, uint64_t target) {
    a->next_displacement = (Relocation){.kind = (uint8_t)kind, .target = target};
}

void asm_relocate_immediate(Assembler *a, RelocationKind kind, uint64_t target) {
    a->next_immediate = (Relocation){.kind = (uint8_t)kind, .target = target};
}

void asm_data(Assembler *a, const void *bytes, uint32_t size) {
    memcpy(reserve(a, size), bytes, size);
    a->size += size;
}

void asm_label_distance(Assembler *a, Label target, Label origin) {
    use_label(a, target, a->size, 4, (uint32_t)asm_label_offset(a, origin));
    asm_data(a, &(int32_t){0}, 4);
}

void asm_nops(Assembler *a, uint32_t size) {
    enum { LONGEST_NOP = 8 };
    static const uint8_t NOPS[LONGEST_NOP][LONGEST_NOP] = {
        {0x90},
        {0x66, 0x90},
        {0x0f, 0x1f, 0x00},
        {0x0f, 0x1f, 0x40, 0x00},
        {0x0f, 0x1f, 0x44, 0x00, 0x00},
        {0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00},
        {0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00},
        {0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00},
    };
    while (size > 0) {
        uint32_t part = size < LONGEST_NOP ? size : LONGEST_NOP;
        asm_data(a, NOPS[part - 1], part);
        size -= part;
    }
}

void asm_align(Assembler *a, uint32_t alignment) {
    asm_nops(a, -a->size & (alignment - 1));
}
