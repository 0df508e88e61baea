#include "x86/native_wrapper.h"

#include "object/intrinsics.h"
#include "runtime/frame_locks.h"
#include "thread/transition.h"
#include "x86/frame_layout.h"
#include "x86/method_entry.h"
#include "x86/signature.h"
#include "x86/stubs.h"

enum { WRAPPER_STATIC = 1, WRAPPER_SYNCHRONIZED = 2 };
// C keeps both.
static const Register FUNCTION = R13;
static const Register LOCAL_REFERENCES_TOP = R14;

typedef struct {
    Assembler *a;
    const Signature *signature;
    const Method *method; // Null unless it is inside compiled code: a wrapper serves many.
    bool is_static;
    bool is_synchronized;
    int32_t frame_offset; // Of its frame pointer from RBP. Not 0 only inside compiled code.
    int32_t locals_offset;
    Argument arguments[UINT8_MAX];
} Wrapper;

static Operand state_field(size_t offset) {
    return meta_field(METHOD_REGISTER, STATE_DISTANCE + offset);
}

static Operand local_of(const Wrapper *wrapper, uint32_t index) {
    return memory_at(RBP, wrapper->frame_offset + wrapper->locals_offset +
                              ((int32_t)wrapper->arguments[index].slot * SLOT_SIZE));
}

static bool is_reference(const Wrapper *wrapper, uint32_t index) {
    return wrapper->signature->arguments[index] == TYPE_REFERENCE;
}

static void store_arguments(const Wrapper *wrapper, bool references_only) {
    for (uint32_t i = 0; i < wrapper->signature->count; i++) {
        if (!references_only || is_reference(wrapper, i)) {
            argument_store(wrapper->a, local_of(wrapper, i), wrapper->arguments[i].place);
        }
    }
}

static void describe_wrapper(Wrapper *wrapper, Assembler *a, const Signature *signature, uint64_t options) {
    wrapper->a = a;
    wrapper->frame_offset = 0;
    wrapper->method = NULL;
    wrapper->signature = signature;
    wrapper->is_static = (options & WRAPPER_STATIC) != 0;
    wrapper->is_synchronized = (options & WRAPPER_SYNCHRONIZED) != 0;
    ArgumentCursor cursor = {0};
    for (uint32_t i = 0; i < signature->count; i++) {
        wrapper->arguments[i] = argument_next(&cursor, signature->arguments[i]);
    }
    wrapper->locals_offset =
        -(int32_t)(sizeof(FrameHeader) + ((wrapper->is_synchronized + cursor.slots) * sizeof(Value)));
}

// Leaves 0 in RAX.
static void store_header(const Wrapper *wrapper) {
    Operand method = frame_field(offsetof(FrameHeader, method));
    Operand lock_count_and_flags = frame_field(offsetof(FrameHeader, lock_count));
    method.displacement += wrapper->frame_offset;
    lock_count_and_flags.displacement += wrapper->frame_offset;
    asm_store(wrapper->a, BITS_32, method, METHOD_REGISTER);
    asm_zero(wrapper->a, RAX);
    asm_store(wrapper->a, BITS_32, lock_count_and_flags, RAX);
}

// All but the locals.
static void build_frame(const Wrapper *wrapper) {
    Assembler *a = wrapper->a;
    asm_push(a, RBP);
    asm_move(a, BITS_64, RBP, RSP);
    asm_ri(a, X86_ADD, BITS_64, RSP, wrapper->locals_offset);
    store_header(wrapper);
}

static void load_function(Assembler *a, Label unbound) {
    asm_load(a, BITS_64, FUNCTION, state_field(offsetof(MethodState, native_function)));
    asm_rr(a, X86_TEST, BITS_64, FUNCTION, FUNCTION);
    asm_jump(a, IF_ZERO, unbound);
}

// Builds the frame and loads the function. The stack is not checked: the caller's frame was, C has its own room below
// the limit, and a call back into Java checks again.
static void begin_wrapper(Wrapper *wrapper, Assembler *a, const Signature *signature, uint64_t options, Label slow) {
    describe_wrapper(wrapper, a, signature, options);
    build_frame(wrapper);
    asm_mi(a, X86_TEST, BITS_8, thread_field(offsetof(Thread, poll)), (int32_t)POLL_REQUESTS);
    asm_jump(a, IF_NOT_ZERO, slow);
    load_function(a, slow);
}

static void generate_slow_entry(const Wrapper *wrapper, Label slow) {
    asm_bind(wrapper->a, slow);
    store_arguments(wrapper, false);
    asm_jump_to_stub(wrapper->a, ALWAYS, method_entry_slow_path);
}

// Publishes the frame, aligns the stack for C and takes the method's lock.
static void prepare_for_c(const Wrapper *wrapper) {
    Assembler *a = wrapper->a;
    emit_set_last_frame(a, NO_REGISTER);
    asm_ri(a, X86_AND, BITS_64, RSP, -C_STACK_ALIGNMENT);
    if (wrapper->is_synchronized) {
        asm_move(a, BITS_64, RDI, THREAD_REGISTER);
        emit_call_c(a, method_entry_lock);
    }
}

// Calls function(thread, frame pointer) on an aligned stack.
static void call_keeping_result(Assembler *a, const void *function) {
    asm_move(a, BITS_64, RCX, XMM0);
    asm_push(a, RAX);
    asm_push(a, RCX);
    asm_move(a, BITS_64, RDI, THREAD_REGISTER);
    asm_move(a, BITS_64, RSI, RBP);
    emit_call_c(a, function);
    asm_pop(a, RCX);
    asm_pop(a, RAX);
    asm_move(a, BITS_64, XMM0, RCX);
}

// Unlocking reaches a safepoint only if it fails, so a reference in RAX stays good.
static void remove_frame(const Wrapper *wrapper, Label failed) {
    if (wrapper->is_synchronized) {
        call_keeping_result(wrapper->a, frame_unlock_for_return);
        emit_jump_if_exception(wrapper->a, failed);
    }
    emit_clear_last_frame(wrapper->a);
    asm_op(wrapper->a, X86_LEAVE, BITS_64);
}

static void generate_vm_wrapper(Assembler *a, const Signature *signature, uint64_t options) {
    Wrapper wrapper;
    Label slow = asm_new_label(a);
    Label failed = asm_new_label(a);
    begin_wrapper(&wrapper, a, signature, options, slow);
    // An unbound method has this wrapper too, and another thread may just have bound it to a JNI function.
    asm_mi(a, X86_CMP, BITS_8, state_field(offsetof(MethodState, is_vm_native)), 0);
    asm_jump(a, IF_EQUAL, slow);
    store_arguments(&wrapper, false);
    prepare_for_c(&wrapper);
    asm_move(a, BITS_64, RDI, THREAD_REGISTER);
    asm_rm(a, X86_LEA, BITS_64, RSI, memory_at(RBP, wrapper.locals_offset));
    asm_r(a, X86_CALL, BITS_64, FUNCTION);
    emit_jump_if_exception(a, failed);
    if (type_is_floating(signature->result)) {
        asm_move(a, BITS_64, XMM0, RAX);
    } else if (signature->result == TYPE_INT) {
        asm_rr(a, X86_MOV, BITS_32, RAX, RAX);
    }
    remove_frame(&wrapper, failed);
    asm_return(a);

    generate_slow_entry(&wrapper, slow);
    asm_bind(a, failed);
    asm_jump_to_stub(a, ALWAYS, stubs.throw_pending);
}

// Where C wants each argument, after the JNIEnv and a static method's class. Returns the bytes of stack.
static int32_t place_for_c(const Wrapper *wrapper, Operand *places) {
    uint32_t integers = wrapper->is_static ? 2 : 1;
    uint32_t floats = 0;
    uint32_t on_stack = 0;
    for (uint32_t i = 0; i < wrapper->signature->count; i++) {
        bool is_floating = type_is_floating(wrapper->signature->arguments[i]);
        if (is_floating && floats < FLOAT_ARGUMENT_REGISTERS) {
            places[i] = in_register(XMM0 + floats++);
        } else if (!is_floating && integers < INTEGER_ARGUMENT_REGISTERS) {
            places[i] = in_register(C_ARGUMENT_REGISTERS[integers++]);
        } else {
            places[i] = stack_slot(on_stack++);
        }
    }
    return (int32_t)align_up(on_stack * sizeof(Value), C_STACK_ALIGNMENT);
}

// Taking the lock destroys the registers.
static Operand source_of(const Wrapper *wrapper, uint32_t index) {
    return wrapper->is_synchronized ? local_of(wrapper, index) : wrapper->arguments[index].place;
}

// A jobject is the address of the argument's local, or null.
static void pass_reference(const Wrapper *wrapper, uint32_t index, Operand place) {
    Assembler *a = wrapper->a;
    Register handle = place.kind == OPERAND_REGISTER ? place.base : R10;
    if (index == 0 && !wrapper->is_static) {
        asm_rm(a, X86_LEA, BITS_64, handle, local_of(wrapper, index));
        return;
    }
    asm_rm(a, X86_MOV, BITS_32, RAX, source_of(wrapper, index));
    asm_rm(a, X86_LEA, BITS_64, handle, local_of(wrapper, index));
    asm_rr(a, X86_TEST, BITS_32, RAX, RAX);
    asm_move_if(a, IF_ZERO, BITS_64, handle, in_register(RAX));
    if (place.kind != OPERAND_REGISTER) {
        asm_store(a, BITS_64, place, handle);
    }
}

static void pass_primitive(const Wrapper *wrapper, uint32_t index, Operand place) {
    Operand source = source_of(wrapper, index);
    if (source.kind == OPERAND_REGISTER && place.kind == OPERAND_REGISTER) {
        asm_move(wrapper->a, BITS_64, place.base, source.base);
    } else if (source.kind == OPERAND_REGISTER) {
        argument_store(wrapper->a, place, source);
    } else {
        argument_load(wrapper->a, place, source);
    }
}

static void pass_class(const Wrapper *wrapper) {
    Assembler *a = wrapper->a;
    if (wrapper->method != NULL) {
        emit_class_constant(a, RSI, method_holder(wrapper->method));
    } else {
        asm_load(a, BITS_32, RSI, meta_field(METHOD_REGISTER, offsetof(Method, holder)));
    }
    asm_rm(a, X86_LEA, BITS_64, RSI, meta_field(RSI, STATE_DISTANCE + offsetof(ClassState, mirror)));
}

static void pass_arguments(const Wrapper *wrapper) {
    Assembler *a = wrapper->a;
    Operand places[UINT8_MAX];
    int32_t stack_size = place_for_c(wrapper, places);
    if (stack_size != 0) {
        asm_ri(a, X86_SUB, BITS_64, RSP, stack_size);
    }
    // No argument moves to an earlier register, so going backwards overwrites none that is still wanted.
    for (uint32_t i = wrapper->signature->count; i-- > 0;) {
        (is_reference(wrapper, i) ? pass_reference : pass_primitive)(wrapper, i, places[i]);
    }
    if (wrapper->is_static) {
        pass_class(wrapper);
    }
    asm_move(a, BITS_64, RDI, THREAD_REGISTER);
}

static void convert_result(Assembler *a, JavaType type) {
    if (type == TYPE_BOOLEAN) {
        asm_rr(a, X86_TEST, BITS_8, RAX, RAX);
        asm_set_if(a, IF_NOT_ZERO, RAX);
        asm_rr(a, X86_MOVZX8, BITS_32, RAX, RAX);
    } else if (type == TYPE_BYTE) {
        asm_rr(a, X86_MOVSX8, BITS_32, RAX, RAX);
    } else if (type == TYPE_CHAR || type == TYPE_SHORT) {
        asm_rr(a, type == TYPE_CHAR ? X86_MOVZX16 : X86_MOVSX16, BITS_32, RAX, RAX);
    } else if (type == TYPE_REFERENCE) {
        Label is_null = asm_new_label(a);
        asm_ri(a, X86_AND, BITS_64, RAX, -(int32_t)sizeof(Ref)); // A weak reference has a tag.
        asm_jump_short(a, IF_ZERO, is_null);
        asm_load(a, BITS_32, RAX, memory_at(RAX, 0));
        asm_bind(a, is_null);
    }
}

static Operand local_references_top(void) {
    return thread_field(offsetof(Thread, local_references.top));
}

// Falls through, with 0 in RCX, if nothing is left to do but to convert the result.
static void call_jni_function(const Wrapper *wrapper, Label unusual) {
    Assembler *a = wrapper->a;
    pass_arguments(wrapper);
    asm_load(a, BITS_64, LOCAL_REFERENCES_TOP, local_references_top());
    emit_enter_native(a);
    asm_r(a, X86_CALL, BITS_64, FUNCTION);
    emit_leave_native(a, RCX);
    // Jumps, even those not taken, are most of what a short call costs. So the three causes share one.
    asm_rm(a, X86_OR, BITS_32, RCX, thread_field(offsetof(Thread, pending_exception)));
    asm_rm(a, X86_XOR, BITS_64, LOCAL_REFERENCES_TOP, local_references_top());
    asm_rr(a, X86_OR, BITS_64, RCX, LOCAL_REFERENCES_TOP);
    asm_jump(a, IF_NOT_ZERO, unusual);
}

// For that label. Goes to `succeeded` in the same state, or falls through if an exception is pending.
static void finish_unusual_call(Assembler *a, Label succeeded) {
    Label active = asm_new_label(a);
    asm_rm(a, X86_XOR, BITS_64, LOCAL_REFERENCES_TOP, local_references_top());
    asm_mi(a, X86_TEST, BITS_8, thread_field(offsetof(Thread, poll)), (int32_t)POLL_TRANSITION_MASK);
    asm_jump_short(a, IF_ZERO, active);
    call_keeping_result(a, thread_finish_transition);
    asm_bind(a, active);
    asm_store(a, BITS_64, local_references_top(), LOCAL_REFERENCES_TOP);
    asm_load(a, BITS_32, RCX, thread_field(offsetof(Thread, pending_exception)));
    asm_rr(a, X86_TEST, BITS_32, RCX, RCX);
    asm_jump(a, IF_ZERO, succeeded);
}

static void generate_jni_wrapper(Assembler *a, const Signature *signature, uint64_t options) {
    Wrapper wrapper;
    Label slow = asm_new_label(a);
    Label failed = asm_new_label(a);
    Label unusual = asm_new_label(a);
    begin_wrapper(&wrapper, a, signature, options, slow);
    store_arguments(&wrapper, !wrapper.is_synchronized);
    prepare_for_c(&wrapper);
    call_jni_function(&wrapper, unusual);
    Label succeeded = asm_here(a);
    convert_result(a, signature->result);
    remove_frame(&wrapper, failed);
    if (signature->result == TYPE_REFERENCE) {
        stub_keep_alive_and_return(a); // It may have come from a weak reference.
    } else {
        asm_return(a);
    }

    generate_slow_entry(&wrapper, slow);
    asm_bind(a, unusual);
    finish_unusual_call(a, succeeded);
    asm_bind(a, failed);
    asm_jump_to_stub(a, ALWAYS, stubs.throw_pending);
}

bool native_call_can_be_inlined(const Method *method) {
    const MethodState *state = method_state(method);
    // Acquire, paired with the release in binding: is_vm_native goes with the function.
    return method_is_native(method) && !method_is_synchronized(method) && method->intrinsic == INTRINSIC_NONE &&
           method->return_type != TYPE_REFERENCE &&
           atomic_load_explicit(&state->native_function, memory_order_acquire) != NULL && !state->is_vm_native;
}

// The slot in which a call would have left its return address.
static Operand return_address_slot(const InlineNativeCall *call) {
    return memory_at(RBP, -(int32_t)(call->frame_size + sizeof(void *)));
}

static void store_return_address(Assembler *a, const InlineNativeCall *call) {
    asm_rm(a, X86_LEA, BITS_64, RAX, memory_at_label(call->site));
    asm_store(a, BITS_64, return_address_slot(call), RAX);
}

void native_call_emit(Assembler *a, const InlineNativeCall *call) {
    Signature signature;
    signature_of(call->method, &signature);
    Wrapper wrapper;
    describe_wrapper(&wrapper, a, &signature, method_is_static(call->method) ? WRAPPER_STATIC : 0);
    wrapper.method = call->method;
    wrapper.frame_offset = -(int32_t)(call->frame_size + sizeof(FrameAnchor));
    load_function(a, call->unbound);
    // First, so that a signal's handler does not run over the frame.
    asm_rm(a, X86_LEA, BITS_64, RSP, memory_at(RBP, wrapper.frame_offset + wrapper.locals_offset));
    asm_ri(a, X86_AND, BITS_64, RSP, -C_STACK_ALIGNMENT);
    store_return_address(a, call);
    asm_store(a, BITS_64, memory_at(RBP, wrapper.frame_offset), RBP);
    store_header(&wrapper);
    asm_store(a, BITS_64, thread_field(offsetof(Thread, last_frame.pc)), RAX);
    store_arguments(&wrapper, true);
    asm_rm(a, X86_LEA, BITS_64, RAX, memory_at(RBP, wrapper.frame_offset));
    asm_store(a, BITS_64, thread_field(offsetof(Thread, last_frame.fp)), RAX);
    call_jni_function(&wrapper, call->unusual);
    asm_bind(a, call->succeeded);
    convert_result(a, signature.result);
    asm_store(a, BITS_64, thread_field(offsetof(Thread, last_frame.fp)), RCX);
    asm_rm(a, X86_LEA, BITS_64, RSP, memory_at(RBP, -(int32_t)call->frame_size));
    asm_bind(a, call->site);
}

void native_call_emit_rest(Assembler *a, const InlineNativeCall *call) {
    asm_rm(a, X86_LEA, BITS_64, RSP, return_address_slot(call));
    store_return_address(a, call);
    asm_m(a, X86_JMP, BITS_64, method_entry_field(METHOD_REGISTER));

    asm_bind(a, call->unusual);
    finish_unusual_call(a, call->succeeded);
    emit_clear_last_frame(a);
    asm_rm(a, X86_LEA, BITS_64, RSP, return_address_slot(call));
    asm_jump_to_stub(a, ALWAYS, stubs.unwind);
}

const void *native_wrapper(Method *method) {
    method_prepare(method);
    Signature signature;
    signature_of(method, &signature);
    uint64_t options = method_is_synchronized(method) ? WRAPPER_SYNCHRONIZED : 0;
    const MethodState *state = method_state(method);
    // Acquire, paired with the release in binding: is_vm_native goes with the function.
    if (atomic_load_explicit(&state->native_function, memory_order_acquire) == NULL || state->is_vm_native) {
        signature_erase(&signature);
        return stub_for_method(method, "VM native wrapper", generate_vm_wrapper, &signature, options);
    }
    options |= method_is_static(method) ? WRAPPER_STATIC : 0;
    return stub_for_method(method, "JNI wrapper", generate_jni_wrapper, &signature, options);
}
