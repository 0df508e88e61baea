#include "x86/method_entry.h"

#include "runtime/compile_policy.h"
#include "runtime/elementary.h"
#include "runtime/engine.h"
#include "runtime/exceptions.h"
#include "runtime/failures.h"
#include "runtime/frame_locks.h"
#include "runtime/jdk_hooks.h"
#include "runtime/profile_sites.h"
#include "runtime/redefinition.h"
#include "runtime/stack_room.h"
#include "runtime/thread_control.h"
#include "x86/frame_layout.h"
#include "x86/intrinsics/entries.h"
#include "x86/intrinsics/kernel_entry.h"
#include "x86/method_handle_entries.h"
#include "x86/native_wrapper.h"
#include "x86/signature.h"
#include "x86/stubs.h"
#include "x86/templates/interpreter.h"

const void *method_entry_slow_path;
static const void *first_call_stub;

static void raise_abstract(Thread *self, Ref receiver, const Method *callee) {
    raise_abstract_method(self, callee, object_class(receiver));
}

static void generate_abstract_entry(Assembler *a, const Signature *signature, uint64_t options) {
    (void)signature;
    (void)options;
    stub_raise_in_caller(a, raise_abstract);
}

static void generate_leaf_call(Assembler *a, const Signature *signature, uint64_t function) {
    (void)signature;
    emit_call_c_unaligned(a, (const void *)function);
    asm_return(a);
}

static void generate_forwarding(Assembler *a, const Signature *signature UNUSED, uint64_t version) {
    asm_load_constant(a, METHOD_REGISTER, (MetaOffset)version);
    asm_m(a, X86_JMP, BITS_64, method_entry_field(METHOD_REGISTER));
}

static const void *choose_entry(Method *method) {
    if (method_has_compile_flag(method, COMPILE_REPLACED)) {
        MetaOffset version = meta_offset(method_current_version(method));
        return stub_for_method(method, "redefined method", generate_forwarding, NULL, version);
    }
    if (method_is_abstract(method)) {
        return stub_for("abstract method", generate_abstract_entry, NULL, 0);
    }
    if ((method->flags & METHOD_HANDLE_INTRINSIC) != 0) {
        return method_handle_entry_stub(method);
    }
    if (is_elementary(method)) {
        return stub_for("elementary function", generate_leaf_call, NULL, (uintptr_t)elementary_function(method));
    }
    const void *ordinary = method_is_native(method) ? native_wrapper(method) : template_interpreter_entry(method);
    return intrinsic_entry(method, kernel_entry(method, ordinary));
}

static const void *replace_entry(Method *method, const void *replaced) {
    const void *entry = choose_entry(method);
    // Code that the compiler installed meanwhile stays. Release: a caller sees what was prepared for the entry.
    atomic_compare_exchange_strong_explicit(&method_state(method)->entry, &replaced, entry, memory_order_release,
                                            memory_order_relaxed);
    return entry;
}

static const void *first_call(MetaOffset method) {
    return replace_entry(method_at(method), first_call_stub);
}

static const void *generate_first_call(void) {
    Assembler assembler = {0};
    Assembler *a = &assembler;
    asm_ri(a, X86_SUB, BITS_64, RSP, sizeof(ArgumentRegisters));
    argument_registers_save(a, RSP);
    asm_move(a, BITS_32, RDI, METHOD_REGISTER);
    emit_call_c_unaligned(a, first_call);
    argument_registers_load(a, RSP);
    asm_ri(a, X86_ADD, BITS_64, RSP, sizeof(ArgumentRegisters));
    asm_r(a, X86_JMP, BITS_64, RAX);
    return stub_install(a, "first call");
}

static void bind_native(Thread *self, Method *method) {
    MethodState *state = method_state(method);
    if (atomic_load(&state->native_function) != NULL || jdk_hooks.bind_native(self, method)) {
        replace_entry(method, atomic_load(&state->entry));
    }
}

void method_entry_lock(Thread *self) {
    void *fp = self->last_frame.fp;
    const Method *method = frame_method(fp);
    Ref subject = method_is_static(method) ? class_mirror(method_holder(method)) : frame_locals(fp, method)->as_ref;
    bool is_locked = frame_lock(self, fp, subject);
    ASSERT(is_locked, "a new frame has room for one lock");
}

// Returns whether the method has been compiled.
static bool report_calls(Thread *self, Method *method) {
    return profile_is_wanted() && profile_of(method)->call_budget < 0 && compile_policy_on_call(self, method);
}

// Returns true if the call must start again, with `registers`. Fails by leaving an exception pending.
static bool enter_slowly(Thread *self, ArgumentRegisters *registers) {
    void *fp = self->last_frame.fp;
    Method *method = frame_method(fp);
    Value *locals = frame_locals(fp, method);
    if (!method_is_native(method) && !stack_may_reach(self, (uintptr_t)locals)) {
        return false;
    }
    thread_control_poll(self);
    if (method_is_native(method) && !exception_is_pending(self)) {
        bind_native(self, method);
    }
    if (exception_is_pending(self)) {
        return false;
    }
    if (method_is_native(method) || report_calls(self, method)) {
        arguments_distribute(self, method, locals, registers);
        return true;
    }
    if (method_is_synchronized(method)) {
        method_entry_lock(self);
    }
    return false;
}

static const void *generate_slow_path(void) {
    Assembler assembler = {0};
    Assembler *a = &assembler;
    Label failed = asm_new_label(a);
    Label again = asm_new_label(a);
    asm_ri(a, X86_SUB, BITS_64, RSP, sizeof(ArgumentRegisters));
    emit_set_last_frame(a, NO_REGISTER);
    asm_move(a, BITS_64, RDI, THREAD_REGISTER);
    asm_move(a, BITS_64, RSI, RSP);
    emit_call_c_unaligned(a, enter_slowly);
    emit_clear_last_frame(a);
    emit_jump_if_exception(a, failed);
    asm_rr(a, X86_TEST, BITS_8, RAX, RAX);
    asm_jump_short(a, IF_NOT_ZERO, again);
    asm_ri(a, X86_ADD, BITS_64, RSP, sizeof(ArgumentRegisters));
    asm_jump_to_stub(a, ALWAYS, template_interpreter_resume_entry());

    asm_bind(a, again);
    argument_registers_load(a, RSP);
    asm_load(a, BITS_32, METHOD_REGISTER, frame_field(offsetof(FrameHeader, method)));
    asm_op(a, X86_LEAVE, BITS_64);
    asm_m(a, X86_JMP, BITS_64, method_entry_field(METHOD_REGISTER));

    asm_bind(a, failed);
    asm_op(a, X86_LEAVE, BITS_64);
    asm_jump_to_stub(a, ALWAYS, stubs.unwind);
    return stub_install(a, "slow entry");
}

static const void *first_entry(const Method *method UNUSED) {
    return first_call_stub;
}

void method_entry_initialize(void) {
    kernels_initialize();
    first_call_stub = generate_first_call();
    method_entry_slow_path = generate_slow_path();
    engine.first_entry = first_entry;
}
