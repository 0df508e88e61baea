// The entry of an interpreted method: it builds the frame and moves the arguments to their locals.
#include "x86/templates/interpreter.h"

#include "runtime/exceptions.h"
#include "x86/method_entry.h"
#include "x86/signature.h"
#include "x86/templates/generator.h"
#include "x86/templates/rewriter.h"

enum {
    ENTRY_LOCKS_RECEIVER = 1 << 0,
    ENTRY_LOCKS_CLASS = 1 << 1,
    ENTRY_IS_LARGE = 1 << 2,
};

// A frame up to this size may be built before the stack is checked: the room that C has below the limit takes it.
enum { UNCHECKED_FRAME_SLOTS = 256 };

static void raise_overflow(Thread *self, Ref receiver, const Method *callee) {
    (void)receiver;
    (void)callee;
    exception_raise_stack_overflow(self);
}

static void check_large_frame(Assembler *a) {
    Label fits = asm_new_label(a);
    asm_rm(a, X86_MOVZX16, BITS_32, RAX, meta_field(METHOD_REGISTER, offsetof(Method, max_locals)));
    asm_rm(a, X86_MOVZX16, BITS_32, R10, meta_field(METHOD_REGISTER, offsetof(Method, max_stack)));
    asm_rr(a, X86_ADD, BITS_32, RAX, R10);
    asm_rm(a, X86_MOVZX16, BITS_32, R10,
           meta_field(METHOD_REGISTER, STATE_DISTANCE + offsetof(MethodState, max_locks)));
    asm_rr(a, X86_ADD, BITS_32, RAX, R10);
    asm_r(a, X86_NEG, BITS_64, RAX);
    asm_rm(a, X86_LEA, BITS_64, RAX, memory_indexed(RSP, RAX, SLOT_SIZE, 0));
    asm_rm(a, X86_CMP, BITS_64, RAX, thread_field(offsetof(Thread, stack_limit)));
    asm_jump(a, IF_ABOVE_EQUAL, fits);
    stub_raise_in_caller(a, raise_overflow);
    asm_bind(a, fits);
}

static void build_frame(Assembler *a) {
    asm_push(a, RBP);
    asm_move(a, BITS_64, RBP, RSP);
    asm_load(a, BITS_32, RAX, meta_field(METHOD_REGISTER, STATE_DISTANCE + offsetof(MethodState, interpreter_data)));
    // The header is within the 128 bytes below the stack pointer that a signal leaves alone.
    asm_store(a, BITS_32, frame_field(offsetof(FrameHeader, method)), METHOD_REGISTER);
    asm_store(a, BITS_32, frame_field(offsetof(FrameHeader, position)), RAX);
    asm_store(a, BITS_32, frame_field(offsetof(FrameHeader, code)), RAX);
    asm_mi(a, X86_MOV, BITS_32, frame_field(offsetof(FrameHeader, lock_count)), 0); // And the flags.
    asm_rm(a, X86_LEA, BITS_64, CODE, meta_field(RAX, 0));
    asm_move(a, BITS_64, POSITION, CODE);
    asm_rm(a, X86_MOVSX32, BITS_64, LOCALS, header_field(offsetof(CodeHeader, locals_offset)));
    asm_rr(a, X86_ADD, BITS_64, LOCALS, RBP);
    asm_move(a, BITS_64, RSP, LOCALS);
}

static void generate_entry(Assembler *a, const Signature *signature, uint64_t options) {
    Label slow = asm_new_label(a);
    if ((options & ENTRY_IS_LARGE) != 0) {
        check_large_frame(a);
    }
    build_frame(a);
    ArgumentCursor cursor = {0};
    for (uint32_t i = 0; i < signature->count; i++) {
        Argument argument = argument_next(&cursor, signature->arguments[i]);
        argument_store(a, memory_at(LOCALS, (int32_t)argument.slot * SLOT_SIZE), argument.place);
    }
    if (profile_is_wanted()) {
        asm_m(a, X86_DEC, BITS_32, header_field(offsetof(CodeHeader, profile.call_budget)));
        asm_jump_short(a, IF_SIGN, slow);
    }
    emit_poll(a, slow);
    if ((options & ENTRY_LOCKS_RECEIVER) != 0) {
        asm_jump_to_stub(a, ALWAYS, routines.enter_synchronized);
    } else if ((options & ENTRY_LOCKS_CLASS) != 0) {
        asm_jump_to_stub(a, ALWAYS, routines.enter_synchronized_static);
    } else {
        dispatch(a, TOP_EMPTY, 0);
    }
    asm_bind(a, slow);
    asm_jump_to_stub(a, ALWAYS, method_entry_slow_path);
}

bool template_interpreter_frame_is_large(const Method *method) {
    return method->max_locals + method->max_stack + method_state(method)->max_locks > UNCHECKED_FRAME_SLOTS;
}

const void *template_interpreter_entry(const Method *method) {
    rewriter_prepare(method);
    uint64_t options = 0;
    if (method_is_synchronized(method)) {
        options |= method_is_static(method) ? ENTRY_LOCKS_CLASS : ENTRY_LOCKS_RECEIVER;
    }
    if (template_interpreter_frame_is_large(method)) {
        options |= ENTRY_IS_LARGE;
    }
    Signature signature;
    signature_of(method, &signature);
    signature_erase(&signature);
    signature.result = TYPE_VOID;
    return stub_for_method(method, "interpreted entry", generate_entry, &signature, options);
}
