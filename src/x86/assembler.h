// Encodes x86-64 instructions into a growing buffer. A function's suffix names its operands in Intel
// order: r is a register, m a register or memory (an Operand), i an immediate, v a VEX source.
//   asm_rm(a, X86_ADD, BITS_32, RAX, memory_at(RBP, -8));     add eax, [rbp - 8]
#ifndef CORTADO_X86_ASSEMBLER_H
#define CORTADO_X86_ASSEMBLER_H

#include "runtime/relocation.h"
#include "x86/instructions.h"
#include "x86/registers.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// An operand's size in bytes. BITS_256 selects the VEX encoding.
typedef enum { BITS_8 = 1, BITS_16 = 2, BITS_32 = 4, BITS_64 = 8, BITS_128 = 16, BITS_256 = 32 } Width;

// clang-format off
typedef enum {
    IF_OVERFLOW, IF_NO_OVERFLOW, IF_BELOW, IF_ABOVE_EQUAL, IF_EQUAL, IF_NOT_EQUAL, IF_BELOW_EQUAL, IF_ABOVE,
    IF_SIGN, IF_NO_SIGN, IF_PARITY, IF_NO_PARITY, IF_LESS, IF_GREATER_EQUAL, IF_LESS_EQUAL, IF_GREATER,
    ALWAYS,
    IF_ZERO = IF_EQUAL, IF_NOT_ZERO = IF_NOT_EQUAL,
} ConditionCode;
// clang-format on

static inline ConditionCode condition_code_negate(ConditionCode condition) {
    return (ConditionCode)(condition ^ 1);
}

// A place in the code, which may be used before it is bound. 0 is no label.
typedef uint32_t Label;
enum { NO_LABEL = 0 };

typedef enum { OPERAND_REGISTER, OPERAND_MEMORY, OPERAND_LABEL } OperandKind;

typedef struct {
    uint8_t kind;         // OperandKind
    uint8_t base;         // Register, or NO_REGISTER
    uint8_t index;        // Register, or NO_REGISTER
    uint8_t scale;        // 1, 2, 4 or 8
    int32_t displacement; // or the Label
} Operand;

static inline Operand in_register(Register reg) {
    return (Operand){OPERAND_REGISTER, (uint8_t)reg, NO_REGISTER, 1, 0};
}

static inline Operand memory_indexed(Register base, Register index, int scale, int32_t displacement) {
    return (Operand){OPERAND_MEMORY, (uint8_t)base, (uint8_t)index, (uint8_t)scale, displacement};
}

static inline Operand memory_at(Register base, int32_t displacement) {
    return memory_indexed(base, NO_REGISTER, 1, displacement);
}

// Addressed relative to the instruction pointer.
static inline Operand memory_at_label(Label label) {
    return (Operand){OPERAND_LABEL, NO_REGISTER, NO_REGISTER, 1, (int32_t)label};
}

typedef enum { USE_AS_DATA, USE_IN_JUMP, USE_FOR_ALIGNMENT } LabelUseKind;

// `size` bytes at `offset` that hold a label's offset less `origin`, or that pad up to the label.
typedef struct {
    uint32_t offset;
    uint32_t origin;
    Label label;
    uint16_t size;
    uint16_t kind; // LabelUseKind
} LabelUse;

// All zero is an empty assembler.
typedef struct {
    uint8_t *code;
    uint32_t size;
    uint32_t capacity;
    int32_t *label_offsets;
    uint32_t label_count;
    uint32_t label_capacity;
    LabelUse *uses;
    uint32_t use_count;
    uint32_t use_capacity;
    Relocation *relocations; // in order of offset
    uint32_t relocation_count;
    uint32_t relocation_capacity;
    Relocation next_displacement; // see asm_relocate_displacement
    Relocation next_immediate;
    bool uses_vex;    // for all vector instructions: SSE forms are slow while upper halves are in use
    bool is_in_place; // `code` is the final place, and neither grows nor is freed
} Assembler;

// An assembler that writes straight to where the code will run. The code must fit.
Assembler asm_in_place(uint8_t *code, uint32_t capacity);
// Empties the assembler and keeps its memory.
void asm_reset(Assembler *a);
void asm_release(Assembler *a);
// Copies the `size` bytes to `destination` and fills in labels and relative addresses.
void asm_finish(Assembler *a, uint8_t *destination);

static inline uint32_t asm_offset(const Assembler *a) {
    return a->size;
}

// ---- Instructions (assembler_encoding.c)

// Those of the table.
void asm_op(Assembler *a, Mnemonic mnemonic, Width width);
void asm_m(Assembler *a, Mnemonic mnemonic, Width width, Operand operand);
void asm_rm(Assembler *a, Mnemonic mnemonic, Width width, Register target, Operand source);
void asm_mr(Assembler *a, Mnemonic mnemonic, Width width, Operand target, Register source);
void asm_mi(Assembler *a, Mnemonic mnemonic, Width width, Operand target, int32_t immediate);
void asm_rmi(Assembler *a, Mnemonic mnemonic, Width width, Register target, Operand source, int32_t immediate);
void asm_mri(Assembler *a, Mnemonic mnemonic, Width width, Operand target, Register source, int32_t immediate);
// The VEX encoding of any vector instruction; `first` may be NO_REGISTER. SHLX and its kin count by `first`.
void asm_rvm(Assembler *a, Mnemonic mnemonic, Width width, Register target, Register first, Operand second);
void asm_rvmi(Assembler *a, Mnemonic mnemonic, Width width, Register target, Register first, Operand second,
              int32_t immediate);

static inline void asm_r(Assembler *a, Mnemonic mnemonic, Width width, Register reg) {
    asm_m(a, mnemonic, width, in_register(reg));
}

static inline void asm_rr(Assembler *a, Mnemonic mnemonic, Width width, Register target, Register source) {
    asm_rm(a, mnemonic, width, target, in_register(source));
}

static inline void asm_ri(Assembler *a, Mnemonic mnemonic, Width width, Register target, int32_t immediate) {
    asm_mi(a, mnemonic, width, in_register(target), immediate);
}

// Moves of 32 or 64 bits (stores also 8 or 16) that pick the instruction by the kinds of the registers.
// asm_move emits nothing for a register and itself.
void asm_move(Assembler *a, Width width, Register target, Register source);
void asm_load(Assembler *a, Width width, Register target, Operand source);
void asm_store(Assembler *a, Width width, Operand target, Register source);
// The shortest MOV that gives all 64 bits this value. It leaves the flags alone.
void asm_load_constant(Assembler *a, Register target, int64_t value);
// XOR or XORPS of a register with itself.
void asm_zero(Assembler *a, Register target);
void asm_load_address(Assembler *a, Register target, const void *address_in_library);

void asm_push(Assembler *a, Register source);
void asm_push_constant(Assembler *a, int32_t value);
void asm_pop(Assembler *a, Register target);
void asm_byte_swap(Assembler *a, Width width, Register reg);
void asm_set_if(Assembler *a, ConditionCode condition, Register target); // the low byte only
void asm_move_if(Assembler *a, ConditionCode condition, Width width, Register target, Operand source);
void asm_return(Assembler *a);
// Orders earlier stores before later loads. Destroys the flags.
void asm_full_fence(Assembler *a);

// ---- Labels, jumps and data

Label asm_new_label(Assembler *a);
void asm_bind(Assembler *a, Label label);
// A new label, bound here.
Label asm_here(Assembler *a);
// Negative while the label is unbound.
int32_t asm_label_offset(const Assembler *a, Label label);

// `condition` may be ALWAYS. A backward jump takes the short form by itself.
void asm_jump(Assembler *a, ConditionCode condition, Label target);
// The caller promises that the target is within 127 bytes; asm_finish checks it.
void asm_jump_short(Assembler *a, ConditionCode condition, Label target);
void asm_call(Assembler *a, Label target);
// To an address in the code cache, with a RELOCATION_STUB.
void asm_jump_to_stub(Assembler *a, ConditionCode condition, const void *stub);
void asm_call_stub(Assembler *a, const void *stub);

// The next displacement, or immediate, that is emitted takes its full size and gets a relocation record.
void asm_relocate_displacement(Assembler *a, RelocationKind kind, uint64_t target);
void asm_relocate_immediate(Assembler *a, RelocationKind kind, uint64_t target);

void asm_data(Assembler *a, const void *bytes, uint32_t size);
// Four bytes that hold `target` less `origin`, for a jump table. `origin` must be bound.
void asm_label_distance(Assembler *a, Label target, Label origin);
void asm_nops(Assembler *a, uint32_t size);
// Pads with no-operations. The code must be placed at an address that is aligned as well.
void asm_align(Assembler *a, uint32_t alignment);

// ---- Shrinking finished code (assembler_shrink.c)

// Leaves the most padding that the alignment could need. asm_shrink must follow, and takes out the excess.
void asm_align_when_shrunk(Assembler *a, uint32_t alignment);
// Gives each jump to a label the short form if that reaches. Labels and relocations move with their code.
void asm_shrink(Assembler *a);

#endif
