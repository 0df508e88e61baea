// Dispatch, and the routines by which codelets leave for C.
#include "x86/templates/generator.h"

#include "runtime/failures.h"
#include "thread/safepoint.h"
#include "x86/templates/slow_path.h"

Routines routines;

void load_site(Assembler *a, Register site) {
    asm_rm(a, X86_MOVZX16, BITS_32, site, operand_at(1));
    asm_rm(a, X86_LEA, BITS_32, site, memory_indexed(site, site, 1, 0));
}

// The second slot of a pair is never read. Pushing it is cheaper than moving the stack pointer.
void push_value(Assembler *a, TopState state, Register source) {
    for (int slot = 0; slot < (int)state; slot++) {
        asm_push(a, source);
    }
}

void pop_value(Assembler *a, TopState state, Register target) {
    for (int slot = 0; slot < (int)state; slot++) {
        asm_pop(a, target);
    }
}

void dispatch_opcode(Assembler *a, const void **tables, TopState state, Register opcode) {
    const void **table = tables + ((size_t)state * OPCODE_COUNT);
    asm_relocate_displacement(a, RELOCATION_STUB, (uintptr_t)table);
    asm_m(a, X86_JMP, BITS_64,
          memory_indexed(HEAP_REGISTER, opcode, sizeof(*table), meta_displacement(meta_offset(table))));
}

void dispatch(Assembler *a, TopState state, int32_t step) {
    asm_rm(a, X86_MOVZX8, BITS_32, RCX, operand_at(step));
    if (step != 0) {
        asm_ri(a, X86_ADD, BITS_64, POSITION, step);
    }
    dispatch_opcode(a, routines.tables, state, RCX);
}

void finish(Codelet *codelet) {
    dispatch(codelet->a, codelet->out, codelet->length);
    codelet->has_left = true;
}

void leave_to_slow_path(Codelet *codelet, Label slow, Register top) {
    asm_bind(codelet->a, slow);
    push_value(codelet->a, codelet->in, top);
    asm_jump_to_stub(codelet->a, ALWAYS, routines.slow_path);
}

void save_position(Assembler *a) {
    asm_rm(a, X86_LEA, BITS_32, RAX, memory_at(POSITION, meta_displacement(0)));
    asm_rr(a, X86_SUB, BITS_32, RAX, HEAP_REGISTER);
    asm_store(a, BITS_32, frame_field(offsetof(FrameHeader, position)), RAX);
}

void restore_registers(Assembler *a) {
    asm_load(a, BITS_32, POSITION, frame_field(offsetof(FrameHeader, position)));
    asm_load(a, BITS_32, CODE, frame_field(offsetof(FrameHeader, code)));
    asm_rm(a, X86_LEA, BITS_64, POSITION, meta_field(POSITION, 0));
    asm_rm(a, X86_LEA, BITS_64, CODE, meta_field(CODE, 0));
    asm_rm(a, X86_MOVSX32, BITS_64, LOCALS, header_field(offsetof(CodeHeader, locals_offset)));
    asm_rr(a, X86_ADD, BITS_64, LOCALS, RBP);
}

void finish_loop(Assembler *a) {
    Label slow = asm_new_label(a);
    if (profile_is_wanted()) {
        asm_m(a, X86_DEC, BITS_32, header_field(offsetof(CodeHeader, profile.loop_budget)));
        asm_jump_short(a, IF_SIGN, slow);
    }
    emit_poll(a, slow);
    dispatch(a, TOP_EMPTY, 0);
    asm_bind(a, slow);
    asm_jump_to_stub(a, ALWAYS, routines.loop_slowly);
}

void call_runtime(Assembler *a, const void *function) {
    save_position(a);
    emit_set_last_frame(a, NO_REGISTER);
    asm_move(a, BITS_64, RDI, THREAD_REGISTER);
    emit_call_c_unaligned(a, function);
    emit_clear_last_frame(a);
}

static void throw_if_pending(Assembler *a) {
    asm_mi(a, X86_CMP, BITS_32, thread_field(offsetof(Thread, pending_exception)), 0);
    asm_jump_to_stub(a, IF_NOT_EQUAL, stubs.throw_pending);
}

static const void *generate_raise(Assembler *a, const void *raise) {
    const void *start = current_address(a);
    asm_mi(a, X86_OR, BITS_16, frame_field(offsetof(FrameHeader, flags)), FRAME_STACK_IS_DEAD);
    call_runtime(a, raise);
    asm_jump_to_stub(a, ALWAYS, stubs.throw_pending);
    return start;
}

static void fail_array_index(Thread *self, uint64_t unused, Ref array, int32_t index) {
    (void)unused;
    raise_array_index(self, index, array_length(array));
}

static void fail_array_store(Thread *self, MetaOffset value_class) {
    raise_array_store(self, class_at(value_class));
}

static void fail_class_cast(Thread *self, MetaOffset actual, MetaOffset wanted) {
    raise_class_cast(self, class_at(actual), class_at(wanted));
}

static void generate_slow_routine(Assembler *a) {
    routines.slow_path = current_address(a);
    asm_move(a, BITS_64, RSI, RSP);
    asm_ri(a, X86_SUB, BITS_64, RSP, 2 * SLOT_SIZE); // Room for what C pushes.
    call_runtime(a, slow_path_execute);
    throw_if_pending(a);
    asm_move(a, BITS_64, RSP, RAX);
    restore_registers(a);
    load_site(a, CALL_SITE);
    asm_r(a, X86_JMP, BITS_64, RDX);
}

static void generate_loop_routines(Assembler *a) {
    Label interpreted = asm_new_label(a);
    routines.loop_slowly = current_address(a);
    asm_move(a, BITS_64, RSI, RSP);
    call_runtime(a, slow_path_loop);
    throw_if_pending(a);
    asm_rr(a, X86_TEST, BITS_64, RAX, RAX);
    asm_jump_short(a, IF_ZERO, interpreted);
    asm_r(a, X86_JMP, BITS_64, RAX);
    asm_bind(a, interpreted);
    dispatch(a, TOP_EMPTY, 0);

    routines.after_loop = current_address(a);
    finish_loop(a);
}

void generate_routines(Assembler *a) {
    routines.resume = current_address(a);
    restore_registers(a);
    dispatch(a, TOP_EMPTY, 0);

    routines.catch_exception = current_address(a);
    restore_registers(a);
    asm_move(a, BITS_64, RSP, LOCALS);
    asm_load(a, BITS_32, RAX, thread_field(offsetof(Thread, pending_exception)));
    asm_mi(a, X86_MOV, BITS_32, thread_field(offsetof(Thread, pending_exception)), REF_NULL);
    // A handler may cover itself, and so make a loop without a branch.
    asm_push(a, RAX);
    Label requested = asm_new_label(a);
    emit_poll(a, requested);
    dispatch(a, TOP_EMPTY, 0);
    asm_bind(a, requested);
    call_runtime(a, safepoint_poll);
    dispatch(a, TOP_EMPTY, 0);

    generate_loop_routines(a);
    generate_slow_routine(a);
    routines.throw_null_pointer = generate_raise(a, raise_null_pointer);
    routines.throw_division_by_zero = generate_raise(a, raise_division_by_zero);
    routines.throw_array_index = generate_raise(a, fail_array_index);
    routines.throw_array_store = generate_raise(a, fail_array_store);
    routines.throw_class_cast = generate_raise(a, fail_class_cast);
}

void generate_slow_path(Codelet *codelet) {
    asm_jump_to_stub(codelet->a, ALWAYS, routines.slow_path);
    codelet->has_left = true;
}
