#include "x86/stubs.h"

#include "base/flags.h"
#include "gc/barrier.h"
#include "object/handle.h"
#include "runtime/arithmetic.h"
#include "runtime/class_unloading.h"
#include "runtime/code_cache.h"
#include "runtime/engine.h"
#include "runtime/frame.h"
#include "runtime/unwind.h"
#include "x86/disassembler.h"
#include "x86/java_call.h"
#include "x86/templates/interpreter.h"

Stubs stubs;

const void *stub_install(Assembler *a, const char *name) {
    return stub_install_at(a, name, code_cache_allocate_stub(name, a->size));
}

const void *stub_install_at(Assembler *a, const char *name, uint8_t *code) {
    asm_finish(a, code);
    if (flags.print_interpreter) {
        disassemble(name, code, a->size);
    }
    asm_release(a);
    return code;
}

double stub_double_remainder(double dividend, double divisor) {
    return arithmetic_floating_remainder(dividend, divisor);
}

float stub_float_remainder(float dividend, float divisor) {
    return (float)arithmetic_floating_remainder(dividend, divisor);
}

// Where the pending exception goes on in this frame, or null if the frame is to be removed.
static const void *find_catcher(Thread *self, void *fp, const void *pc) {
    const CompiledCode *code = code_cache_find(pc);
    if (code != NULL) {
        return compiled_frame_catch(code, pc);
    }
    FrameHeader *header = frame_header(fp);
    if (header->method == 0) {
        return pc; // Back to C, which looks for an exception.
    }
    self->last_frame = (FrameAnchor){fp, NULL};
    int32_t handler = unwind_frame(self, fp);
    self->last_frame.fp = NULL;
    if (handler == UNWIND_NO_HANDLER) {
        return NULL;
    }
    header->position = header->code + (uint32_t)handler;
    return template_interpreter_catch_entry();
}

// Looks the return address in RBX up in recent_catches. Leaves the distance in RAX, with the zero flag set by it.
static void recall_catch(Assembler *a, Label unknown) {
    asm_move(a, BITS_32, RCX, RBX);
    asm_rr(a, X86_SUB, BITS_32, RCX, HEAP_REGISTER);
    asm_move(a, BITS_32, RDX, RCX);
    asm_ri(a, X86_SHR, BITS_32, RDX, RECENT_CATCH_SHIFT);
    asm_ri(a, X86_AND, BITS_32, RDX, RECENT_CATCH_COUNT - 1);
    asm_load_address(a, RAX, (const void *)recent_catches);
    asm_load(a, BITS_64, RAX, memory_indexed(RAX, RDX, sizeof(uint64_t), 0));
    asm_rr(a, X86_CMP, BITS_32, RAX, RCX);
    asm_jump(a, IF_NOT_EQUAL, unknown);
    asm_ri(a, X86_SAR, BITS_64, RAX, 32);
}

// Frames go one at a time, so that finding a handler for StackOverflowError has more stack at each step.
static void generate_unwind(void) {
    Assembler assembler = {0};
    Assembler *a = &assembler;
    Label search = asm_new_label(a);
    Label remove_frame = asm_new_label(a);
    Label found = asm_new_label(a);
    asm_zero(a, RBX);
    asm_jump(a, ALWAYS, search);
    asm_bind(a, remove_frame);
    asm_op(a, X86_LEAVE, BITS_64);
    uint32_t unwind = asm_offset(a);
    asm_pop(a, RBX);
    recall_catch(a, search);
    asm_jump(a, IF_ZERO, remove_frame);
    asm_rr(a, X86_ADD, BITS_64, RAX, RBX);
    asm_jump_short(a, ALWAYS, found);
    asm_bind(a, search);
    asm_move(a, BITS_64, RDI, THREAD_REGISTER);
    asm_move(a, BITS_64, RSI, RBP);
    asm_move(a, BITS_64, RDX, RBX);
    emit_call_c_unaligned(a, find_catcher);
    asm_rr(a, X86_TEST, BITS_64, RAX, RAX);
    asm_jump(a, IF_ZERO, remove_frame);
    asm_bind(a, found);
    asm_move(a, BITS_64, RDX, RBX);
    asm_r(a, X86_JMP, BITS_64, RAX);
    stubs.throw_pending = stub_install(a, "unwind");
    stubs.unwind = (const uint8_t *)stubs.throw_pending + unwind;
}

// Compiled code may hold vectors, but the function that is called leaves their upper halves alone.
static void move_volatile_registers(Assembler *a, bool saves) {
    for (Register reg = RAX; reg < REGISTER_COUNT; reg++) {
        if ((C_PRESERVED_REGISTERS >> reg & 1) != 0) {
            continue;
        }
        Mnemonic move = reg < XMM0 ? X86_MOV : X86_MOVUPS;
        Width width = reg < XMM0 ? BITS_64 : BITS_128;
        Operand slot = memory_at(RSP, (int32_t)reg * BITS_128);
        if (saves) {
            asm_mr(a, move, width, slot, reg);
        } else {
            asm_rm(a, move, width, reg, slot);
        }
    }
}

static void generate_log_overwritten(void) {
    Assembler assembler = {0};
    Assembler *a = &assembler;
    Label done = asm_new_label(a);
    asm_push(a, RAX);
    emit_pre_barrier_rest(a, R11, RAX, done);
    asm_ri(a, X86_SUB, BITS_64, RSP, REGISTER_COUNT * BITS_128);
    move_volatile_registers(a, true);
    asm_move(a, BITS_64, RDI, THREAD_REGISTER);
    asm_move(a, BITS_32, RSI, R11);
    emit_call_c_unaligned(a, barrier_log_overwritten);
    move_volatile_registers(a, false);
    asm_ri(a, X86_ADD, BITS_64, RSP, REGISTER_COUNT * BITS_128);
    asm_bind(a, done);
    asm_pop(a, RAX);
    asm_return(a);
    stubs.log_overwritten = stub_install(a, "log overwritten reference");
}

void stubs_initialize(void) {
    generate_unwind();
    // Only G1 calls it, but the boot image's methods need what follows to be in one place for all collectors.
    generate_log_overwritten();
    java_call_initialize();
    engine.call = java_call;
}

static void raise_in_caller(Thread *self, Ref receiver, MetaOffset callee, RaiseInCaller *raise) {
    // An interpreted caller has already given up the arguments, and the rest of its stack is about to go.
    if (code_cache_find(self->last_frame.pc) == NULL) {
        frame_header(self->last_frame.fp)->flags |= FRAME_STACK_IS_DEAD;
    }
    // The stub that this returns to may go with the callee's class, which has no frame.
    HANDLE_SCOPE(self);
    class_keep_alive(self, method_holder(method_at(callee)));
    raise(self, receiver, method_at(callee));
}

void stub_raise_in_caller(Assembler *a, RaiseInCaller *raise) {
    asm_load(a, BITS_64, RAX, memory_at(RSP, 0));
    emit_set_last_frame(a, RAX);
    asm_move(a, BITS_64, RDI, THREAD_REGISTER);
    asm_move(a, BITS_32, RDX, METHOD_REGISTER);
    asm_load_address(a, RCX, raise);
    emit_call_c_unaligned(a, raise_in_caller);
    emit_clear_last_frame(a);
    asm_jump_to_stub(a, ALWAYS, stubs.unwind);
}

StoreBarriers stub_before_store(Assembler *a, Operand slot) {
    StoreBarriers barriers = {.slot = slot, .marking = asm_new_label(a)};
    if (!emit_pre_barrier(a, barriers.marking)) {
        barriers.marking = NO_LABEL;
    }
    barriers.logged = asm_here(a);
    return barriers;
}

void stub_after_store(Assembler *a, StoreBarriers *barriers, ReferenceStore store) {
    barriers->store = store;
    barriers->clean_card = asm_new_label(a);
    emit_post_barrier(a, store, barriers->clean_card);
    barriers->carded = asm_here(a);
}

void stub_finish_barriers(Assembler *a, const StoreBarriers *barriers) {
    if (barriers->marking != NO_LABEL) {
        asm_bind(a, barriers->marking);
        asm_load(a, BITS_32, R11, barriers->slot);
        asm_call_stub(a, stubs.log_overwritten);
        asm_jump(a, ALWAYS, barriers->logged);
    }
    if (barriers->clean_card != NO_LABEL) {
        asm_bind(a, barriers->clean_card);
        emit_post_barrier_rest(a, barriers->store, barriers->carded);
    }
}

void stub_keep_alive_and_return(Assembler *a) {
    Label marking = asm_new_label(a);
    bool may_be_marking = emit_pre_barrier(a, marking);
    asm_return(a);
    if (may_be_marking) {
        asm_bind(a, marking);
        asm_move(a, BITS_32, R11, RAX);
        asm_jump_to_stub(a, ALWAYS, stubs.log_overwritten);
    }
}
