// What the assembler's own files share: writing to its buffer, and noting what asm_finish must fill in.
#ifndef CORTADO_X86_ASSEMBLER_BUFFER_H
#define CORTADO_X86_ASSEMBLER_BUFFER_H

#include "base/common.h"
#include "x86/assembler.h"

#include <string.h>

enum { LONGEST_INSTRUCTION = 16 };

// Makes room for `size` more bytes.
void asm_grow(Assembler *a, uint32_t size);
void asm_add_use(Assembler *a, LabelUse use);
void asm_add_relocation(Assembler *a, Relocation relocation, RelocationFormat format, const uint8_t *at);

static inline uint8_t *reserve(Assembler *a, uint32_t size) {
    if (UNLIKELY(a->size + size > a->capacity)) {
        asm_grow(a, size);
    }
    return a->code + a->size;
}

static inline uint32_t offset_of(const Assembler *a, const uint8_t *at) {
    return (uint32_t)(at - a->code);
}

static inline uint8_t *put_value(uint8_t *at, int32_t value, uint32_t size) {
    memcpy(at, &value, sizeof(value)); // Little-endian; what lies past `size` is reserved and overwritten next.
    return at + size;
}

static inline bool fits_byte(int64_t value) {
    return value == (int8_t)value;
}

static inline void use_label(Assembler *a, Label label, uint32_t offset, uint32_t size, uint32_t origin) {
    asm_add_use(a, (LabelUse){offset, origin, label, (uint16_t)size, USE_AS_DATA});
}

static inline void place_pending(Assembler *a, Relocation *pending, RelocationFormat format, const uint8_t *at) {
    if (pending->kind != RELOCATION_NONE) {
        asm_add_relocation(a, *pending, format, at);
        pending->kind = RELOCATION_NONE;
    }
}

#endif
