#include "x86/select/compiled_stubs.h"

#include "runtime/allocation.h"
#include "runtime/code_records.h"
#include "runtime/compile_policy.h"
#include "runtime/compiled_frame.h"
#include "runtime/deoptimization.h"
#include "runtime/exceptions.h"
#include "runtime/stack_room.h"
#include "runtime/synchronization.h"
#include "runtime/thread_control.h"
#include "x86/select/copy_stubs.h"
#include "x86/stubs.h"
#include "x86/templates/interpreter.h"

#include <pthread.h>
#include <string.h>

enum {
    SAVE_AREA_SIZE = REGISTER_COUNT * sizeof(Value),
    VECTOR_AREA_SIZE = (REGISTER_COUNT - XMM0) * BITS_256,
    SHARED_STUB_COUNT = 2, // Those of x86/stubs.h that compiled code calls.
    CALL_SIZE = 5,
    CALL_OPCODE = 0xe8,
    SLOW_FUNCTION_ARGUMENT = 2, // The slow_argument that says which function is meant.
};

_Static_assert((int)REGISTER_COUNT == LOCATION_REGISTERS, "a register's number is its location");

CompiledStubs compiled_stubs;
static const uint8_t *deoptimize_lazily;

typedef enum SlowOutcome { OUTCOME_RETURN, OUTCOME_DEOPTIMIZE, OUTCOME_UNWIND } SlowOutcome;

static void lock_slowly(Thread *self, Ref object) {
    HANDLE_SCOPE(self);
    object_lock(self, handle_new(self, object));
}

static bool has_room_for_frame(Thread *self) {
    return stack_may_reach(self, (uintptr_t)self->last_frame.fp - code_cache_find(self->last_frame.pc)->frame_size);
}

static uint64_t run_slow_function(Thread *self, SlowFunction function, uint32_t first, uint64_t second) {
    switch (function) {
    case SLOW_ENTER:
        if (!has_room_for_frame(self)) {
            break;
        }
        __attribute__((fallthrough));
    case SLOW_POLL:
        thread_control_poll(self);
        break;
    case SLOW_NEW_INSTANCE:
        return object_new(self, class_at(first));
    case SLOW_NEW_ARRAY:
        return array_new(self, class_at(first), (int32_t)second);
    case SLOW_LOCK:
        lock_slowly(self, first);
        break;
    case SLOW_UNLOCK:
        // It fails only if native code has released the lock, and then there is nothing left to do.
        (void)emit_unlock_function(self, first, (struct Monitor *)second); // NOLINT(performance-no-int-to-ptr)
        break;
    case SLOW_TICK:
        return compile_policy_tick(self, code_cache_find(self->last_frame.pc)->method, (int32_t)first);
    case SLOW_FUNCTION_COUNT:
        break;
    }
    return 0;
}

static SlowOutcome serve_slow_path(Thread *self) {
    uint64_t *arguments = self->overflow_arguments;
    SlowFunction function = (uint32_t)arguments[SLOW_FUNCTION_ARGUMENT];
    arguments[0] = run_slow_function(self, function, (uint32_t)arguments[0], arguments[1]);
    if (!exception_is_pending(self)) {
        return OUTCOME_RETURN;
    }
    // Only Thread.stop makes a poll throw, so no code is compiled for that.
    if (function == SLOW_POLL) {
        return OUTCOME_DEOPTIMIZE;
    }
    const void *pc = self->last_frame.pc;
    return compiled_frame_catch(code_cache_find(pc), pc) == NULL ? OUTCOME_UNWIND : OUTCOME_DEOPTIMIZE;
}

// `area` points to the lowest address of the save area.
static Operand saved_register(Register area, Register reg) {
    return memory_at(area, SAVE_AREA_SIZE - (int32_t)((reg + 1) * sizeof(Value)));
}

static bool is_saved(Register reg) {
    return ((uint32_t)RESERVED_REGISTERS >> reg & 1) == 0;
}

static void save_registers(Assembler *a) {
    asm_ri(a, X86_SUB, BITS_64, RSP, SAVE_AREA_SIZE);
    for (Register reg = RAX; reg < REGISTER_COUNT; reg++) {
        if (is_saved(reg)) {
            asm_store(a, BITS_64, saved_register(RSP, reg), reg);
        }
    }
}

// Keeps the stack pointer in RBX, and passes the thread.
static void prepare_for_c(Assembler *a, int32_t return_address_offset) {
    asm_load(a, BITS_64, RDI, memory_at(RSP, return_address_offset));
    emit_set_last_frame(a, RDI);
    asm_move(a, BITS_64, RBX, RSP);
    asm_ri(a, X86_AND, BITS_64, RSP, -C_STACK_ALIGNMENT);
    asm_move(a, BITS_64, RDI, THREAD_REGISTER);
}

static void return_from_c(Assembler *a) {
    asm_move(a, BITS_64, RSP, RBX);
    emit_clear_last_frame(a);
}

// Below the save area, which RSP points to.
static void save_vectors(Assembler *a) {
    asm_ri(a, X86_SUB, BITS_64, RSP, VECTOR_AREA_SIZE);
    for (Register reg = XMM0; reg < REGISTER_COUNT; reg++) {
        asm_mr(a, X86_MOVDQU, BITS_256, memory_at(RSP, (int32_t)(reg - XMM0) * BITS_256), reg);
    }
    asm_op(a, X86_VZEROUPPER, BITS_128);
}

static void restore_registers(Assembler *a, bool has_vectors) {
    for (Register reg = RAX; reg < REGISTER_COUNT; reg++) {
        if (has_vectors && reg >= XMM0) {
            asm_rm(a, X86_MOVDQU, BITS_256, reg, memory_at(RSP, (int32_t)(reg - XMM0) * BITS_256));
        } else if (is_saved(reg)) {
            Operand slot = saved_register(RSP, reg);
            slot.displacement += has_vectors ? VECTOR_AREA_SIZE : 0;
            asm_load(a, BITS_64, reg, slot);
        }
    }
}

static void generate_slow_call(Assembler *a, bool has_vectors, Label deoptimize_saved) {
    Label failed = asm_new_label(a);
    int32_t vector_area_size = has_vectors ? VECTOR_AREA_SIZE : 0;
    save_registers(a);
    if (has_vectors) {
        save_vectors(a);
    }
    prepare_for_c(a, SAVE_AREA_SIZE + vector_area_size);
    emit_call_c(a, serve_slow_path);
    return_from_c(a);
    asm_ri(a, X86_CMP, BITS_32, RAX, OUTCOME_DEOPTIMIZE);
    asm_jump(a, IF_ABOVE_EQUAL, failed);
    restore_registers(a, has_vectors);
    asm_ri(a, X86_ADD, BITS_64, RSP, SAVE_AREA_SIZE + vector_area_size);
    asm_return(a);

    asm_bind(a, failed);
    asm_rm(a, X86_LEA, BITS_64, RSP, memory_at(RSP, vector_area_size));
    asm_jump(a, IF_EQUAL, deoptimize_saved);
    asm_op(a, X86_LEAVE, BITS_64);
    asm_jump_to_stub(a, ALWAYS, stubs.unwind);
}

static void generate_slow_entries(Assembler *a, uint32_t *offsets, bool has_vectors, Label deoptimize_saved) {
    Label slow_call = asm_new_label(a);
    for (int function = 0; function < SLOW_FUNCTION_COUNT; function++) {
        offsets[function] = asm_offset(a);
        asm_mi(a, X86_MOV, BITS_32, slow_argument(SLOW_FUNCTION_ARGUMENT), function);
        asm_jump(a, ALWAYS, slow_call);
    }
    asm_bind(a, slow_call);
    generate_slow_call(a, has_vectors, deoptimize_saved);
}

static void generate_call_runtime(Assembler *a) {
    Label failed = asm_new_label(a);
    prepare_for_c(a, 0);
    asm_r(a, X86_CALL, BITS_64, RAX);
    return_from_c(a);
    emit_jump_if_exception(a, failed);
    asm_return(a);
    asm_bind(a, failed);
    asm_jump_to_stub(a, ALWAYS, stubs.unwind);
}

static void generate_record_type(Assembler *a) {
    enum { PROFILE_ARGUMENT = 3 * sizeof(Value), CLASS_ARGUMENT = 4 * sizeof(Value) };
    asm_push(a, RAX);
    asm_push(a, RCX);
    asm_load(a, BITS_64, RCX, memory_at(RSP, PROFILE_ARGUMENT));
    asm_load(a, BITS_32, RAX, memory_at(RSP, CLASS_ARGUMENT));
    emit_profile_type(a, RAX, memory_at(RCX, 0));
    asm_pop(a, RCX);
    asm_pop(a, RAX);
    asm_return(a);
}

// The registers are saved below the site's return address.
static void generate_deoptimization(Assembler *a) {
    prepare_for_c(a, SAVE_AREA_SIZE);
    asm_rm(a, X86_LEA, BITS_64, RSI, saved_register(RBX, RAX));
    emit_call_c(a, deoptimization_begin);
    // A call's result waits in registers that C preserves, since the new frames may cover the saved ones.
    asm_load(a, BITS_64, R13, saved_register(RBX, RAX));
    asm_load(a, BITS_64, R14, saved_register(RBX, XMM0));
    asm_rm(a, X86_LEA, BITS_64, RDX, memory_at(RBP, -(int32_t)sizeof(Resumption)));
    asm_rm(a, X86_SUB, BITS_64, RDX, memory_at(RAX, 0));
    asm_ri(a, X86_AND, BITS_64, RDX, -C_STACK_ALIGNMENT);
    emit_clear_last_frame(a);
    asm_move(a, BITS_64, RSP, RDX);
    asm_move(a, BITS_64, RSI, RAX);
    asm_move(a, BITS_64, RDI, THREAD_REGISTER);
    emit_call_c(a, deoptimization_finish);
    asm_move(a, BITS_64, RAX, R13);
    asm_move(a, BITS_64, XMM0, R14);
    asm_load(a, BITS_64, RCX, memory_at(RSP, offsetof(Resumption, pc)));
    asm_load(a, BITS_64, RBP, memory_at(RSP, offsetof(Resumption, fp)));
    asm_load(a, BITS_64, RSP, memory_at(RSP, offsetof(Resumption, sp)));
    asm_r(a, X86_JMP, BITS_64, RCX);
}

static void overwrite_site(uint8_t *pc) {
    int32_t distance = (int32_t)(deoptimize_lazily - (pc + CALL_SIZE));
    pc[0] = CALL_OPCODE;
    memcpy(pc + 1, &distance, sizeof(distance));
}

static void generate_stubs(void) {
    Assembler assembler = {0};
    Assembler *a = &assembler;
    uint32_t call_runtime = asm_offset(a);
    generate_call_runtime(a);
    uint32_t record_type = asm_offset(a);
    generate_record_type(a);

    Label deoptimize_saved = asm_new_label(a);
    uint32_t slow[COUNT_OF(compiled_stubs.slow)];
    generate_slow_entries(a, slow, false, deoptimize_saved);
    generate_slow_entries(a, slow + SLOW_FUNCTION_COUNT, true, deoptimize_saved);

    Label deoptimize = asm_new_label(a);
    uint32_t handler = asm_offset(a);
    asm_push(a, RDX);
    asm_jump_short(a, ALWAYS, deoptimize);
    uint32_t lazily = asm_offset(a);
    asm_mi(a, X86_SUB, BITS_64, memory_at(RSP, 0), CALL_SIZE);
    uint32_t eagerly = asm_offset(a);
    asm_bind(a, deoptimize);
    save_registers(a);
    asm_bind(a, deoptimize_saved);
    generate_deoptimization(a);

    const uint8_t *code = stub_install(a, "stubs of compiled code");
    for (size_t i = 0; i < COUNT_OF(slow); i++) {
        compiled_stubs.slow[i] = code + slow[i];
    }
    compiled_stubs.copy_bytes = copy_stub_generate(false);
    compiled_stubs.copy_references = copy_stub_generate(true);
    compiled_stubs.mark_cards = copy_stub_generate_card_marking();
    compiled_stubs.record_type = code + record_type;
    compiled_stubs.call_runtime = code + call_runtime;
    compiled_stubs.deoptimize = code + eagerly;
    deoptimize_lazily = code + lazily;
    code_machine = (CodeMachine){overwrite_site, code + handler};
    deoptimization_target = (DeoptimizationTarget){.frame_code = template_interpreter_code,
                                                   .return_address = template_interpreter_return_address,
                                                   .execute_entry = template_interpreter_resume_entry(),
                                                   .throw_entry = template_interpreter_throw_entry(),
                                                   .unwind_entry = stubs.unwind};
}

void compiled_stubs_prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, generate_stubs);
}

const void *compiled_stub_with_number(uint32_t number) {
    const void *others[] = {NULL,
                            compiled_stubs.call_runtime,
                            compiled_stubs.deoptimize,
                            stubs.log_overwritten,
                            stubs.unwind,
                            compiled_stubs.copy_bytes,
                            compiled_stubs.copy_references,
                            compiled_stubs.record_type,
                            compiled_stubs.mark_cards};
    if (number < COUNT_OF(others)) {
        return others[number];
    }
    return number - COUNT_OF(others) < COUNT_OF(compiled_stubs.slow) ? compiled_stubs.slow[number - COUNT_OF(others)]
                                                                     : NULL;
}

uint32_t compiled_stub_number(const void *stub) {
    for (uint32_t number = 1; number <= sizeof(CompiledStubs) / sizeof(stub) + SHARED_STUB_COUNT; number++) {
        if (compiled_stub_with_number(number) == stub) {
            return number;
        }
    }
    return 0;
}
