// Codelets that branch, return and throw. Offsets are relative to the instruction, as in the class file.
#include "x86/templates/generator.h"

// Moves POSITION to the branch's target, and leaves the offset in RDX.
static void take_branch(Assembler *a, bool has_site) {
    if (has_site) {
        asm_rm(a, X86_MOVSX32, BITS_64, RDX, site_field(RSI, offsetof(BranchSite, offset)));
        asm_m(a, X86_INC, BITS_32, site_field(RSI, offsetof(BranchSite, counts.taken)));
    } else {
        asm_rm(a, X86_MOVSX16, BITS_64, RDX, operand_at(1));
    }
    asm_rr(a, X86_ADD, BITS_64, POSITION, RDX);
}

// Follows a jump by the offset in RDX, in either direction.
static void finish_branch(Codelet *codelet) {
    asm_rr(codelet->a, X86_TEST, BITS_32, RDX, RDX);
    asm_jump_to_stub(codelet->a, IF_LESS_EQUAL, routines.after_loop);
    dispatch(codelet->a, TOP_EMPTY, 0);
    codelet->has_left = true;
}

static void branch_on_flags(Codelet *codelet) {
    Assembler *a = codelet->a;
    bool counts = profile_is_wanted();
    Label taken = asm_new_label(a);
    if (counts) {
        load_site(a, RSI);
    }
    asm_jump_short(a, (ConditionCode)codelet->argument, taken);
    if (counts) {
        asm_m(a, X86_INC, BITS_32, site_field(RSI, offsetof(BranchSite, counts.not_taken)));
    }
    finish(codelet);
    asm_bind(a, taken);
    take_branch(a, counts);
    finish_branch(codelet);
}

void generate_test_and_branch(Codelet *codelet) {
    asm_rr(codelet->a, X86_TEST, BITS_32, RAX, RAX);
    branch_on_flags(codelet);
}

void generate_compare_and_branch(Codelet *codelet) {
    asm_pop(codelet->a, RCX);
    asm_rr(codelet->a, X86_CMP, BITS_32, RCX, RAX);
    branch_on_flags(codelet);
}

void generate_jump(Codelet *codelet) {
    Assembler *a = codelet->a;
    bool has_site = profile_is_wanted() || codelet->argument == JUMP_FAR;
    if (has_site) {
        load_site(a, RSI);
    }
    take_branch(a, has_site);
    if (codelet->argument == JUMP_FAR) {
        finish_branch(codelet);
    } else if (codelet->argument == JUMP_BACK) {
        finish_loop(a);
    } else {
        dispatch(a, TOP_EMPTY, 0);
    }
    codelet->has_left = true;
}

// The argument is the width of the offset. A return address is a bci.
void generate_call_subroutine(Codelet *codelet) {
    Assembler *a = codelet->a;
    asm_rm(a, codelet->argument == BITS_16 ? X86_MOVSX16 : X86_MOVSX32, BITS_64, RDX, operand_at(1));
    asm_rm(a, X86_LEA, BITS_64, RAX, operand_at(codelet->length));
    asm_rr(a, X86_SUB, BITS_64, RAX, CODE);
    asm_rr(a, X86_ADD, BITS_64, POSITION, RDX);
    dispatch(a, TOP_SINGLE, 0);
    codelet->has_left = true;
}

void generate_leave_subroutine(Codelet *codelet) {
    asm_load(codelet->a, BITS_32, POSITION, local_operand(codelet));
    asm_rr(codelet->a, X86_ADD, BITS_64, POSITION, CODE);
    dispatch(codelet->a, TOP_EMPTY, 0);
    codelet->has_left = true;
}

// A switch keeps its cases as the class file has them: big-endian, after padding and these many bytes.
enum { TABLE_SWITCH_HEADER = 12, LOOKUP_SWITCH_HEADER = 8, SWITCH_ALIGNMENT = 4 };

// Leaves the site in RSI, the number of cases in R8 and the end of the padding in RDI.
static void begin_switch(Assembler *a) {
    load_site(a, RSI);
    asm_load(a, BITS_32, R8, site_field(RSI, offsetof(SwitchSite, case_count)));
    asm_rm(a, X86_LEA, BITS_64, RDI, operand_at(SWITCH_ALIGNMENT));
    asm_ri(a, X86_AND, BITS_64, RDI, -SWITCH_ALIGNMENT);
}

static void load_big_endian(Assembler *a, Register target, Operand source) {
    asm_load(a, BITS_32, target, source);
    asm_byte_swap(a, BITS_32, target);
}

// Takes the case whose number is in `chosen`, and binds `no_case` to the default.
static void finish_switch(Codelet *codelet, Register chosen, Operand offset, Label no_case) {
    Assembler *a = codelet->a;
    load_big_endian(a, RDX, offset);
    if (profile_is_wanted()) {
        asm_rm(a, X86_LEA, BITS_64, RSI, site_field(RSI, offsetof(SwitchSite, counts[1])));
        asm_m(a, X86_INC, BITS_32, memory_indexed(RSI, chosen, sizeof(uint32_t), 0));
    }
    Label jump = asm_here(a);
    asm_rr(a, X86_MOVSX32, BITS_64, RDX, RDX);
    asm_rr(a, X86_ADD, BITS_64, POSITION, RDX);
    finish_branch(codelet);

    asm_bind(a, no_case);
    asm_load(a, BITS_32, RDX, site_field(RSI, offsetof(SwitchSite, default_offset)));
    if (profile_is_wanted()) {
        asm_m(a, X86_INC, BITS_32, site_field(RSI, offsetof(SwitchSite, counts[0])));
    }
    asm_jump(a, ALWAYS, jump);
}

void generate_table_switch(Codelet *codelet) {
    Assembler *a = codelet->a;
    Label no_case = asm_new_label(a);
    begin_switch(a);
    asm_rm(a, X86_SUB, BITS_32, RAX, site_field(RSI, offsetof(SwitchSite, low)));
    asm_rr(a, X86_CMP, BITS_32, RAX, R8);
    asm_jump_short(a, IF_ABOVE_EQUAL, no_case);
    finish_switch(codelet, RAX, memory_indexed(RDI, RAX, sizeof(int32_t), TABLE_SWITCH_HEADER), no_case);
}

// A binary search of the cases from R9 up to R8.
void generate_lookup_switch(Codelet *codelet) {
    Assembler *a = codelet->a;
    Label no_case = asm_new_label(a);
    Label found = asm_new_label(a);
    Operand key = memory_indexed(RDI, R10, 2 * sizeof(int32_t), LOOKUP_SWITCH_HEADER);
    Operand offset = memory_indexed(RDI, R10, 2 * sizeof(int32_t), LOOKUP_SWITCH_HEADER + sizeof(int32_t));
    begin_switch(a);
    asm_zero(a, R9);
    Label search = asm_here(a);
    asm_rr(a, X86_CMP, BITS_32, R9, R8);
    asm_jump(a, IF_ABOVE_EQUAL, no_case);
    asm_rm(a, X86_LEA, BITS_32, R10, memory_indexed(R8, R9, 1, 0));
    asm_ri(a, X86_SHR, BITS_32, R10, 1);
    load_big_endian(a, RDX, key);
    asm_rr(a, X86_CMP, BITS_32, RAX, RDX);
    asm_jump_short(a, IF_EQUAL, found);
    asm_rm(a, X86_LEA, BITS_32, RDX, memory_at(R10, 1));
    asm_move_if(a, IF_LESS, BITS_32, R8, in_register(R10));
    asm_move_if(a, IF_GREATER, BITS_32, R9, in_register(RDX));
    asm_jump(a, ALWAYS, search);
    asm_bind(a, found);
    finish_switch(codelet, R10, offset, no_case);
}

void generate_return(Codelet *codelet) {
    Assembler *a = codelet->a;
    JavaType type = (JavaType)codelet->argument;
    if (type == TYPE_FLOAT || type == TYPE_DOUBLE) {
        asm_move(a, top_width(codelet->in), XMM0, RAX);
    } else if (type == TYPE_BOOLEAN) {
        asm_ri(a, X86_AND, BITS_32, RAX, 1);
    } else if (type == TYPE_BYTE || type == TYPE_CHAR || type == TYPE_SHORT) {
        emit_load_value(a, type, RAX, in_register(RAX));
    }
    asm_op(a, X86_LEAVE, BITS_64);
    asm_return(a);
    codelet->has_left = true;
}

void generate_throw(Codelet *codelet) {
    Assembler *a = codelet->a;
    asm_rr(a, X86_TEST, BITS_32, RAX, RAX);
    asm_jump_to_stub(a, IF_ZERO, routines.throw_null_pointer);
    asm_store(a, BITS_32, thread_field(offsetof(Thread, pending_exception)), RAX);
    save_position(a);
    asm_jump_to_stub(a, ALWAYS, stubs.throw_pending);
    codelet->has_left = true;
}
