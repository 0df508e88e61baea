// Codelets that make objects and test their types.
#include "x86/templates/generator.h"

#include "object/well_known.h"

void generate_new(Codelet *codelet) {
    Assembler *a = codelet->a;
    Label slow = asm_new_label(a);
    load_site(a, RCX);
    asm_load(a, BITS_32, RDX, site_field(RCX, offsetof(ClassSite, words)));
    asm_load(a, BITS_32, RCX, site_field(RCX, offsetof(ClassSite, class)));
    emit_allocate_dynamic(a, RAX, RDX, slow);
    asm_store(a, BITS_32, heap_field(RAX, OBJECT_CLASS_OFFSET), RCX);
    finish(codelet);
    leave_to_slow_path(codelet, slow, RAX);
}

// The length is in RAX, the class in RDX and the size in RSI.
static void allocate_array(Codelet *codelet) {
    Assembler *a = codelet->a;
    Label slow = asm_new_label(a);
    emit_allocate_dynamic(a, RDI, RSI, slow);
    asm_store(a, BITS_32, heap_field(RDI, OBJECT_CLASS_OFFSET), RDX);
    asm_store(a, BITS_32, heap_field(RDI, ARRAY_LENGTH_OFFSET), RAX);
    asm_move(a, BITS_32, RAX, RDI);
    finish(codelet);
    leave_to_slow_path(codelet, slow, RAX);
}

void generate_new_reference_array(Codelet *codelet) {
    load_site(codelet->a, RCX);
    asm_load(codelet->a, BITS_32, RDX, site_field(RCX, offsetof(ClassSite, class)));
    emit_array_words(codelet->a, RSI, RAX, type_size_shift(TYPE_REFERENCE));
    allocate_array(codelet);
}

void generate_new_primitive_array(Codelet *codelet) {
    Assembler *a = codelet->a;
    asm_rm(a, X86_MOVZX8, BITS_32, RCX, operand_at(1));
    asm_load_address(a, RDX, (const void *)well_known.primitive_arrays);
    asm_load(a, BITS_64, RDX, memory_indexed(RDX, RCX, sizeof(Class *), 0));
    asm_rm(a, X86_MOVZX8, BITS_32, RCX, memory_at(RDX, offsetof(Class, element_shift)));
    // meta_offset
    asm_rr(a, X86_SUB, BITS_32, RDX, HEAP_REGISTER);
    asm_ri(a, X86_SUB, BITS_32, RDX, meta_displacement(0));
    // emit_array_words, with the shift in CL.
    asm_move(a, BITS_32, RSI, RAX);
    asm_r(a, X86_SHL, BITS_64, RSI);
    asm_ri(a, X86_ADD, BITS_64, RSI, ARRAY_ELEMENTS_OFFSET + OBJECT_ALIGNMENT - 1);
    asm_ri(a, X86_SHR, BITS_64, RSI, OBJECT_ALIGNMENT_SHIFT);
    allocate_array(codelet);
}

// Falls through if the object in RAX is an instance of the site's class. Leaves its own class in RSI and that in RDX.
static void test_type(Assembler *a, Label is_null, Label failure) {
    load_site(a, RCX);
    asm_rr(a, X86_TEST, BITS_32, RAX, RAX);
    asm_jump(a, IF_ZERO, is_null);
    emit_load_class(a, RSI, RAX);
    asm_load(a, BITS_32, RDX, site_field(RCX, offsetof(ClassSite, class)));
    if (profile_is_wanted()) {
        emit_profile_type(a, RSI, site_field(RCX, offsetof(ClassSite, operands)));
    }
    emit_dynamic_subtype_check(a, RSI, RDX, RDI, failure);
}

// For null, which is also 0, both instructions leave RAX as it is.
static void pass_null(Codelet *codelet, Label is_null) {
    asm_bind(codelet->a, is_null);
    if (profile_is_wanted()) {
        asm_mi(codelet->a, X86_MOV, BITS_32, site_field(RCX, offsetof(ClassSite, null_seen)), 1);
    }
    finish(codelet);
}

void generate_check_cast(Codelet *codelet) {
    Label is_null = asm_new_label(codelet->a);
    Label failure = asm_new_label(codelet->a);
    test_type(codelet->a, is_null, failure);
    finish(codelet);
    pass_null(codelet, is_null);
    asm_bind(codelet->a, failure);
    asm_jump_to_stub(codelet->a, ALWAYS, routines.throw_class_cast);
}

void generate_instance_of(Codelet *codelet) {
    Label is_null = asm_new_label(codelet->a);
    Label failure = asm_new_label(codelet->a);
    test_type(codelet->a, is_null, failure);
    asm_load_constant(codelet->a, RAX, 1);
    finish(codelet);
    asm_bind(codelet->a, failure);
    asm_zero(codelet->a, RAX);
    finish(codelet);
    pass_null(codelet, is_null);
}
