#include "x86/method_handle_entries.h"

#include "object/intrinsics.h"
#include "object/well_known.h"
#include "runtime/failures.h"
#include "x86/signature.h"
#include "x86/stubs.h"

#include <string.h>

static const Register RECEIVER = RSI;

static void raise_null_receiver(Thread *self, Ref receiver, const Method *callee) {
    (void)receiver;
    (void)callee;
    raise_null_pointer(self);
}

static void raise_not_implemented(Thread *self, Ref receiver, const Method *callee) {
    raise_wrong_receiver(self, object_class(receiver), method_holder(callee), BC_INVOKEINTERFACE);
}

static void jump_to_method(Assembler *a) {
    asm_m(a, X86_JMP, BITS_64, method_entry_field(METHOD_REGISTER));
}

static Operand place_of_last(const Signature *signature, ArgumentCursor *cursor) {
    Argument last = {0};
    for (uint32_t i = 0; i < signature->count; i++) {
        last = argument_next(cursor, signature->arguments[i]);
    }
    return last.place;
}

// Leaves in RAX the MemberName that names the target.
static void load_member(Assembler *a, const Signature *signature, Intrinsic intrinsic) {
    if (intrinsic == INTRINSIC_INVOKE_BASIC) {
        asm_load(a, BITS_32, RAX, heap_field(RECEIVER, (int32_t)well_known_offsets.method_handle_form));
        asm_load(a, BITS_32, RAX, heap_field(RAX, (int32_t)well_known_offsets.lambda_form_entry));
        return;
    }
    ArgumentCursor cursor = {0};
    asm_load(a, BITS_32, RAX, place_of_last(signature, &cursor));
}

// method_select, and the jump.
static void select_and_jump(Assembler *a) {
    Label selected = asm_new_label(a);
    Label in_interface = asm_new_label(a);
    Label not_implemented = asm_new_label(a);
    asm_move(a, BITS_32, RAX, METHOD_REGISTER);
    asm_mi(a, X86_CMP, BITS_32, meta_field(RAX, offsetof(Method, table_index)), METHOD_NO_TABLE_INDEX);
    asm_jump_short(a, IF_EQUAL, selected);
    emit_load_class(a, R10, RECEIVER);
    asm_load(a, BITS_32, R11, meta_field(RAX, offsetof(Method, holder)));
    asm_mi(a, X86_TEST, BITS_32, meta_field(R11, offsetof(Class, access)), ACCESS_INTERFACE);
    asm_jump_short(a, IF_NOT_ZERO, in_interface);
    emit_select_virtual(a, METHOD_REGISTER, R10, RAX);
    asm_bind(a, selected);
    jump_to_method(a);

    asm_bind(a, in_interface);
    emit_select_interface(a, METHOD_REGISTER, R10, RAX, R11, not_implemented);
    jump_to_method(a);

    asm_bind(a, not_implemented);
    asm_move(a, BITS_32, METHOD_REGISTER, RAX);
    stub_raise_in_caller(a, raise_not_implemented);
}

static void generate_entry(Assembler *a, const Signature *signature, uint64_t intrinsic) {
    Label null_receiver = asm_new_label(a);
    bool has_receiver = intrinsic != INTRINSIC_LINK_TO_STATIC;
    if (has_receiver) {
        asm_rr(a, X86_TEST, BITS_32, RECEIVER, RECEIVER);
        asm_jump(a, IF_ZERO, null_receiver);
    }
    load_member(a, signature, (Intrinsic)intrinsic);
    asm_load(a, BITS_32, METHOD_REGISTER, heap_field(RAX, (int32_t)well_known_offsets.member_name_target));
    if (intrinsic == INTRINSIC_LINK_TO_VIRTUAL || intrinsic == INTRINSIC_LINK_TO_INTERFACE) {
        select_and_jump(a);
    } else {
        jump_to_method(a);
    }
    if (has_receiver) {
        asm_bind(a, null_receiver);
        stub_raise_in_caller(a, raise_null_receiver);
    }
}

const void *method_handle_entry_stub(const Method *method) {
    if (method->intrinsic == INTRINSIC_INVOKE_BASIC) {
        return stub_for("invokeBasic", generate_entry, NULL, method->intrinsic);
    }
    Signature signature;
    signature_of(method, &signature);
    // Only the place of the last argument matters, so a signature of ints with the same last place will do.
    ArgumentCursor cursor = {0};
    bool is_in_register = place_of_last(&signature, &cursor).kind == OPERAND_REGISTER;
    signature.count = (uint8_t)(cursor.integers + (is_in_register ? 0 : cursor.overflows));
    memset(signature.arguments, TYPE_INT, signature.count);
    signature.result = TYPE_VOID;
    return stub_for("linkTo", generate_entry, &signature, method->intrinsic);
}
