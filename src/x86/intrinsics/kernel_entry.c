#include "x86/intrinsics/kernel_entry.h"

#include "x86/frame_layout.h"
#include "x86/signature.h"
#include "x86/stubs.h"

static const Kernel *chosen[INTRINSIC_COUNT];

static void choose_from(const Kernel *table, uint32_t variant_features, uint32_t present) {
    for (const Kernel *kernel = table; kernel->intrinsic != INTRINSIC_NONE; kernel++) {
        if (((kernel->features | variant_features) & ~present) == 0) {
            chosen[kernel->intrinsic] = kernel;
        }
    }
}

static bool find_kernel(const Method *method, LeafKernel *leaf) {
    const Kernel *kernel = kernel_for(method->intrinsic);
    if (kernel != NULL) {
        *leaf = (LeafKernel){kernel->leaf, kernel->written};
    }
    return kernel != NULL;
}

void kernels_initialize(void) {
    enum { WIDE = 1 << CPU_AVX2 | 1 << CPU_BMI1 | 1 << CPU_BMI2 };
    uint32_t present = cpu_features();
#define AS_CHOICE(name)                             \
    choose_from(name##_kernels_narrow, 0, present); \
    choose_from(name##_kernels_wide, WIDE, present);
    KERNEL_TABLES(AS_CHOICE)
#undef AS_CHOICE
#define AS_CHOICE(name) choose_from(name##_kernels_widest, WIDE | 1 << CPU_AVX512, present);
    WIDEST_KERNEL_TABLES(AS_CHOICE)
#undef AS_CHOICE
    engine.find_kernel = find_kernel;
}

const Kernel *kernel_for(Intrinsic intrinsic) {
    return chosen[intrinsic];
}

static Operand local_at(const Method *method, uint32_t slot) {
    return memory_at(RBP, ((int32_t)slot * SLOT_SIZE) - (int32_t)frame_locals_distance(method));
}

// Between where a Java call has them and the frame's locals.
static void transfer_arguments(Assembler *a, const Method *method, const Signature *signature, bool saves) {
    ArgumentCursor cursor = {0};
    for (uint32_t i = 0; i < signature->count; i++) {
        Argument argument = argument_next(&cursor, signature->arguments[i]);
        if (saves) {
            argument_store(a, local_at(method, argument.slot), argument.place);
        } else {
            argument_load(a, argument.place, local_at(method, argument.slot));
        }
    }
}

// The last of Java's registers is the first of C's, so it comes from its local.
static void call_leaf(Assembler *a, const Method *method, const Signature *signature, LeafFunction *leaf) {
    ArgumentCursor cursor = {0};
    for (uint32_t i = 0; i < signature->count; i++) {
        Argument argument = argument_next(&cursor, signature->arguments[i]);
        if (!type_is_floating(signature->arguments[i])) {
            argument_load(a, in_register(C_ARGUMENT_REGISTERS[cursor.integers - 1]),
                          argument.place.base == RDI ? local_at(method, argument.slot) : argument.place);
        }
    }
    emit_call_c(a, leaf);
}

// The frame stands at the method's first instruction.
static void call_framed(Assembler *a, const Method *method, const Kernel *kernel) {
    asm_store(a, BITS_32, frame_field(offsetof(FrameHeader, method)), METHOD_REGISTER);
    asm_store(a, BITS_32, frame_field(offsetof(FrameHeader, code)), METHOD_REGISTER);
    asm_store(a, BITS_32, frame_field(offsetof(FrameHeader, position)), METHOD_REGISTER);
    asm_mi(a, X86_MOV, BITS_32, frame_field(offsetof(FrameHeader, lock_count)), 0); // And the flags.
    emit_set_last_frame(a, NO_REGISTER);
    asm_move(a, BITS_64, RDI, THREAD_REGISTER);
    asm_rm(a, X86_LEA, BITS_64, RSI, local_at(method, 0));
    if (kernel->leaf != NULL) {
        asm_load_address(a, RDX, kernel->leaf);
    }
    emit_call_c(a, kernel->framed);
    emit_clear_last_frame(a);
}

static void return_unless_refused(Assembler *a, bool may_throw) {
    Label refused = asm_new_label(a);
    asm_rr(a, X86_TEST, BITS_64, RAX, RAX);
    asm_jump_short(a, IF_SIGN, refused);
    asm_op(a, X86_LEAVE, BITS_64);
    if (may_throw) {
        asm_mi(a, X86_CMP, BITS_32, thread_field(offsetof(Thread, pending_exception)), REF_NULL);
        asm_jump_to_stub(a, IF_NOT_EQUAL, stubs.unwind);
    }
    asm_return(a);
    asm_bind(a, refused);
}

const void *kernel_entry(const Method *method, const void *ordinary) {
    const Kernel *kernel = kernel_for(method->intrinsic);
    if (kernel == NULL) {
        return ordinary;
    }
    Assembler assembler = {0};
    Assembler *a = &assembler;
    Label declined = asm_new_label(a);
    Signature signature;
    signature_of(method, &signature);
    asm_push(a, RBP);
    asm_move(a, BITS_64, RBP, RSP);
    asm_ri(a, X86_SUB, BITS_64, RSP, (int32_t)frame_locals_distance(method));
    asm_ri(a, X86_AND, BITS_64, RSP, -C_STACK_ALIGNMENT);
    transfer_arguments(a, method, &signature, true);
    if (kernel->leaf != NULL) {
        call_leaf(a, method, &signature, kernel->leaf);
        return_unless_refused(a, false);
        asm_ri(a, X86_CMP, BITS_32, RAX, KERNEL_DECLINED);
        asm_jump(a, IF_EQUAL, declined);
    }
    if (kernel->framed != NULL) {
        call_framed(a, method, kernel);
        return_unless_refused(a, signature.result == TYPE_REFERENCE);
    }
    asm_bind(a, declined);
    transfer_arguments(a, method, &signature, false);
    asm_op(a, X86_LEAVE, BITS_64);
    asm_jump_to_stub(a, ALWAYS, ordinary);
    return stub_install(a, "kernel entry");
}
