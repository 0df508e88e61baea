// What the generators of codelets share. Between codelets the registers hold:
//     RAX  the top of the operand stack, in the states that say so    RSP  the rest of it
//     R13  the address of the current instruction                     R14  the address of local 0
//     RBX  the start of the method's private copy, from which its header and sites are reached
// RCX, RDX, RSI, RDI, R8-R11 and the XMM registers are free.
#ifndef CORTADO_X86_TEMPLATES_GENERATOR_H
#define CORTADO_X86_TEMPLATES_GENERATOR_H

#include "runtime/profile_sites.h"
#include "x86/frame_layout.h"
#include "x86/stubs.h"
#include "x86/templates/forms.h"

static const Register POSITION = R13;
static const Register LOCALS = R14;
static const Register CODE = RBX;
// On the way into the stub of a call: its site, from load_site.
static const Register CALL_SITE = R10;

// Where a codelet finds a local's index, if not in its argument.
enum { LOCAL_IN_OPERAND = -1, LOCAL_IN_WIDE_OPERAND = -2, LOCAL_IN_OPCODE = -3 };
enum { JUMP_FORWARD, JUMP_BACK, JUMP_FAR };

// The codelet that is being written.
typedef struct {
    Assembler *a;
    TopState in;
    TopState out;
    int32_t length;
    int64_t argument;
    bool has_left; // The generator has ended the main path itself.
} Codelet;

typedef void FormGenerator(Codelet *codelet);

#define AS_DECLARATION(name, in, out, length, generator, argument) FormGenerator generate_##generator;
FORMS(AS_DECLARATION) // NOLINT(readability-redundant-declaration): forms share generators.
#undef AS_DECLARATION

// Code that codelets jump to. Unless a comment says otherwise, POSITION is the current instruction.
typedef struct {
    const void **codelets; // The codelets' entries: OPCODE_COUNT for each TopState.
    const void **tables;   // The same, unless an agent watches instructions: see watch.h.
    const void *resume;    // Reloads the registers from the frame, and dispatches.
    const void *catch_exception;
    const void *slow_path;   // The whole stack is in memory, as it was before the instruction.
    const void *after_loop;  // Follows a backward branch to POSITION.
    const void *loop_slowly; // The same, once a poll or the budget has run out.
    const void *throw_null_pointer;
    const void *throw_division_by_zero;
    const void *throw_array_index; // The array is in RDX and the index in RCX.
    const void *throw_array_store; // The value's class is in RSI.
    const void *throw_class_cast;  // The object's class is in RSI and the wanted one in RDX.
    const void *enter_synchronized_static;
    const void *enter_synchronized; // The receiver is in RSI.
} Routines;

extern Routines routines;

void generate_routines(Assembler *a);
void generate_synchronized_entries(Assembler *a);

static inline const void *current_address(const Assembler *a) {
    return a->code + a->size;
}

static inline Width top_width(TopState state) {
    return state == TOP_PAIR ? BITS_64 : BITS_32;
}

static inline Operand operand_at(int32_t offset) {
    return memory_at(POSITION, offset);
}

static inline Operand header_field(size_t offset) {
    return memory_at(CODE, (int32_t)offset - (int32_t)sizeof(CodeHeader));
}

// Loads the number of the instruction's site into `site`, scaled for site_field.
void load_site(Assembler *a, Register site);

static inline Operand site_field(Register site, size_t offset) {
    return memory_indexed(CODE, site, SITE_UNIT / 2, (int32_t)offset);
}

// Moves a value between the operand stack and a register. Neither changes the flags.
void push_value(Assembler *a, TopState state, Register source);
void pop_value(Assembler *a, TopState state, Register target);

// Calls function(thread, RSI, RDX, RCX) with the frame walkable.
void call_runtime(Assembler *a, const void *function);

// Jumps to the codelet of the opcode in `opcode`.
void dispatch_opcode(Assembler *a, const void **tables, TopState state, Register opcode);
// Moves POSITION on by `step` and jumps to the codelet of the instruction there.
void dispatch(Assembler *a, TopState state, int32_t step);
// Ends a codelet's main path with a dispatch to the next instruction. Slow paths may follow.
void finish(Codelet *codelet);
// Binds `slow`, puts the top value back from `top` and has C execute the instruction.
void leave_to_slow_path(Codelet *codelet, Label slow, Register top);

// Destroys RAX.
void save_position(Assembler *a);
// Loads CODE, LOCALS and POSITION from the frame.
void restore_registers(Assembler *a);
// Counts a backward branch to POSITION, polls and dispatches.
void finish_loop(Assembler *a);
// The local that a codelet's argument names. May destroy RCX.
Operand local_operand(const Codelet *codelet);

#endif
