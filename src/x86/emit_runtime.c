#include "os/process_fence.h"
#include "x86/emit.h"

void emit_poll(Assembler *a, Label slow) {
    asm_rm(a, X86_CMP, BITS_64, RSP, thread_field(offsetof(Thread, poll)));
    asm_jump(a, IF_BELOW, slow);
}

void emit_set_last_frame(Assembler *a, Register pc) {
    if (pc == NO_REGISTER) {
        asm_mi(a, X86_MOV, BITS_64, thread_field(offsetof(Thread, last_frame.pc)), 0);
    } else {
        asm_store(a, BITS_64, thread_field(offsetof(Thread, last_frame.pc)), pc);
    }
    asm_store(a, BITS_64, thread_field(offsetof(Thread, last_frame.fp)), RBP);
}

void emit_clear_last_frame(Assembler *a) {
    asm_mi(a, X86_MOV, BITS_64, thread_field(offsetof(Thread, last_frame.fp)), 0);
}

void emit_call_c(Assembler *a, const void *function) {
    asm_load_address(a, RAX, function);
    asm_r(a, X86_CALL, BITS_64, RAX);
}

void emit_call_c_unaligned(Assembler *a, const void *function) {
    asm_move(a, BITS_64, RAX, RSP);
    asm_ri(a, X86_AND, BITS_64, RSP, -C_STACK_ALIGNMENT);
    asm_push(a, RAX);
    asm_push(a, RAX);
    emit_call_c(a, function);
    asm_load(a, BITS_64, RSP, memory_at(RSP, 0));
}

void emit_jump_if_exception(Assembler *a, Label pending) {
    asm_mi(a, X86_CMP, BITS_32, thread_field(offsetof(Thread, pending_exception)), 0);
    asm_jump(a, IF_NOT_EQUAL, pending);
}

void emit_enter_native(Assembler *a) {
    asm_mi(a, X86_MOV, BITS_32, thread_field(offsetof(Thread, state)), THREAD_NATIVE);
}

void emit_leave_native(Assembler *a, Register requests) {
    // No fence: see thread_leave_native.
    asm_mi(a, X86_MOV, BITS_32, thread_field(offsetof(Thread, state)), THREAD_ACTIVE);
    if (process_fence_method() == PROCESS_FENCE_PAGE) {
        asm_load(a, BITS_64, requests, thread_field(offsetof(Thread, serialization_line)));
        asm_mi(a, X86_MOV, BITS_32, memory_at(requests, 0), 0);
    }
    _Static_assert(POLL_TRANSITION_MASK == UINT8_MAX, "the bits are the lowest byte");
    asm_rm(a, X86_MOVZX8, BITS_32, requests, thread_field(offsetof(Thread, poll)));
}
