// Writes a method's instructions: the blocks in the order of the layout, then the slow paths, the
// traps and the constants.
#ifndef CORTADO_X86_SELECT_EMITTER_H
#define CORTADO_X86_SELECT_EMITTER_H

#include "compiler/backend/code_tables.h"
#include "x86/emit.h"
#include "x86/select/compiled_stubs.h"
#include "x86/select/selector.h"

typedef struct SlowPath SlowPath;
typedef void (*SlowPathFunction)(Emitter *emitter, const SlowPath *path);

// Code out of line. Its function is called with `entry` bound, and ends with a jump.
struct SlowPath {
    SlowPathFunction emit;
    const LirInstruction *instruction;
    Label entry;
    Label resume;
    Label failure;      // For a search.
    const void *detail; // The function's own.
};

typedef struct SiteLabels {
    const Site *site;
    Label place; // The return address; for a trap that is yet to be emitted, its start.
    Label handler;
} SiteLabels;

typedef struct FaultLabels {
    Label access;
    Label trap;
} FaultLabels;

typedef struct PoolConstant {
    uint64_t bits;
    Label label;
} PoolConstant;

typedef struct ListingNote {
    Label place;
    const char *text;
} ListingNote;

struct Emitter {
    Lir *lir;
    Assembler *a;
    Label start;
    Label *block_labels;
    Label next_block;      // Of the block that follows in the layout, or NO_LABEL.
    bool has_wide_vectors; // Their upper halves must be cleared before other code runs.
    VECTOR(SlowPath) slow_paths;
    VECTOR(SlowPath) tables; // Of switches: data, which follows all instructions.
    VECTOR(SiteLabels) traps;
    VECTOR(SiteLabels) sites;
    VECTOR(FaultLabels) faults;
    VECTOR(Stretch) stretches; // Each start is a label until the code has shrunk.
    VECTOR(PoolConstant) constants;
    bool prints;
    VECTOR(ListingNote) notes;
};

BackendResult emitter_emit_method(Lir *lir, bool prints, PendingCode *result);

static inline Register register_of(const LirInstruction *instruction, unsigned role) {
    return instruction_has(instruction, role) ? (Register)instruction->operands[role].reg : NO_REGISTER;
}

// The instruction's memory operand. The next instruction must be the one that uses it, since that
// takes its relocation and stands in for its null check.
Operand emitter_address(Emitter *emitter, const LirInstruction *instruction);
// The next instruction faults if the instruction's null check fails.
void emitter_mark_fault(Emitter *emitter, const LirInstruction *instruction);
// An input's register or slot, a floating constant's place, or the address if a load was taken over.
Operand emitter_operand(Emitter *emitter, const LirInstruction *instruction, Role role);
// The constant that an input is, if it has no register; otherwise null.
const Node *emitter_constant(const Emitter *emitter, const LirInstruction *instruction, Role role);
// The number for an is_immediate node. The next immediate that is emitted takes its relocation.
int32_t emitter_immediate(Emitter *emitter, const Node *constant);
// Sixteen aligned bytes, of which these are the first eight, and the rest zero.
Operand emitter_pool_constant(Emitter *emitter, uint64_t bits);
// `mnemonic target, input`, whatever the input is.
void emitter_apply(Emitter *emitter, const LirInstruction *instruction, Mnemonic mnemonic, Register target, Role role);

Label emitter_successor(const Emitter *emitter, const LirInstruction *instruction, uint32_t index);
// With the moves that precede it.
void emitter_emit_instruction(Emitter *emitter, const LirInstruction *instruction);
// Bind the result's `resume` where the path comes back.
SlowPath emitter_slow_path(Emitter *emitter, const LirInstruction *instruction, SlowPathFunction emit);
// Where to jump in order to deoptimise.
Label emitter_trap(Emitter *emitter, const Site *site);
// Directly after a call: its return address is the instruction's site.
void emitter_add_site(Emitter *emitter, const LirInstruction *instruction);
// Calls a slow function with all registers preserved. Its arguments and result are at slow_argument.
void emitter_call_slow(Emitter *emitter, const LirInstruction *instruction, SlowFunction function);
void emitter_before_leaving(Emitter *emitter);
void emitter_restore_stack_pointer(Emitter *emitter);

// Where a condition leads. No jump is needed to `next`.
typedef struct Exits {
    Label if_true;
    Label if_false;
    Label next;
} Exits;

// conditions.c
void emit_branch(Emitter *emitter, const LirInstruction *instruction, Exits exits);
// operand_emitter.c
void emit_move(Emitter *emitter, const Move *move);
void emit_nothing(Emitter *emitter, const LirInstruction *instruction);
// listing.c. The instructions end at `data_offset`.
void listing_print(const Emitter *emitter, const CompiledCode *code, uint32_t data_offset);
// Has the listing say what starts at the next instruction.
void listing_note(Emitter *emitter, const char *text);
// The line of -XX:+PrintBarriers, unless the method stores no reference.
void listing_print_barriers(const Lir *lir, const CompiledCode *code);

#endif
