// Codelets that read and write fields and array elements. A null reference faults, and the signal
// handler sends the thread to Routines.throw_null_pointer.
#include "x86/templates/generator.h"

// The value is in RAX, the holder in RDX, and an element's index in RCX.
static const Register HOLDER = RDX;
static const Register INDEX = RCX;

static JavaType type_of(const Codelet *codelet) {
    return (JavaType)codelet->argument;
}

// A store whose barriers still need stub_finish_barriers.
static StoreBarriers store_value(Assembler *a, JavaType type, Operand slot, Register index) {
    if (type != TYPE_REFERENCE) {
        if (type == TYPE_BOOLEAN) {
            asm_ri(a, X86_AND, BITS_32, RAX, 1);
        }
        asm_store(a, (Width)(1 << type_size_shift(type)), slot, RAX);
        return (StoreBarriers){0};
    }
    StoreBarriers barriers = stub_before_store(a, slot);
    asm_store(a, BITS_32, slot, RAX);
    ReferenceStore store = {
        .holder = HOLDER, .index = index, .value = RAX, .temporary = RSI, .value_may_be_null = true};
    stub_after_store(a, &barriers, store);
    return barriers;
}

// The operand of a resolved field instruction is the field's offset.
static Operand instance_field(Assembler *a, Register object) {
    asm_rm(a, X86_MOVZX16, BITS_32, RCX, operand_at(1));
    asm_rr(a, X86_ADD, BITS_64, RCX, HEAP_REGISTER);
    return memory_indexed(RCX, object, OBJECT_ALIGNMENT, 0);
}

void generate_get_field(Codelet *codelet) {
    emit_load_value(codelet->a, type_of(codelet), RAX, instance_field(codelet->a, RAX));
}

static void put_instance_field(Codelet *codelet, bool is_volatile) {
    Assembler *a = codelet->a;
    asm_pop(a, HOLDER);
    StoreBarriers barriers = store_value(a, type_of(codelet), instance_field(a, HOLDER), NO_REGISTER);
    if (is_volatile) {
        asm_full_fence(a);
    }
    finish(codelet);
    stub_finish_barriers(a, &barriers);
}

void generate_put_field(Codelet *codelet) {
    put_instance_field(codelet, false);
}

void generate_put_volatile(Codelet *codelet) {
    put_instance_field(codelet, true);
}

// Leaves the site in RDI and the mirror in HOLDER.
static Operand static_field(Assembler *a) {
    load_site(a, RDI);
    asm_load(a, BITS_32, HOLDER, site_field(RDI, offsetof(StaticSite, holder)));
    asm_load(a, BITS_32, RCX, site_field(RDI, offsetof(StaticSite, offset)));
    asm_load(a, BITS_32, HOLDER, meta_field(HOLDER, STATE_DISTANCE + offsetof(ClassState, mirror)));
    asm_rr(a, X86_ADD, BITS_64, RCX, HEAP_REGISTER);
    return memory_indexed(RCX, HOLDER, OBJECT_ALIGNMENT, 0);
}

void generate_get_static(Codelet *codelet) {
    emit_load_value(codelet->a, type_of(codelet), RAX, static_field(codelet->a));
}

void generate_put_static(Codelet *codelet) {
    Assembler *a = codelet->a;
    Label is_volatile = asm_new_label(a);
    StoreBarriers barriers = store_value(a, type_of(codelet), static_field(a), NO_REGISTER);
    asm_mi(a, X86_CMP, BITS_32, site_field(RDI, offsetof(StaticSite, is_volatile)), 0);
    asm_jump_short(a, IF_NOT_EQUAL, is_volatile);
    finish(codelet);
    asm_bind(a, is_volatile);
    asm_full_fence(a);
    finish(codelet);
    stub_finish_barriers(a, &barriers);
}

void generate_array_length(Codelet *codelet) {
    asm_load(codelet->a, BITS_32, RAX, heap_field(RAX, ARRAY_LENGTH_OFFSET));
}

// Pops the array and checks INDEX against it. The operand uses RDI.
static Operand checked_element(Assembler *a, JavaType type) {
    asm_pop(a, HOLDER);
    asm_rm(a, X86_LEA, BITS_64, RDI, heap_field(HOLDER, 0));
    asm_rm(a, X86_CMP, BITS_32, INDEX, memory_at(RDI, ARRAY_LENGTH_OFFSET));
    asm_jump_to_stub(a, IF_ABOVE_EQUAL, routines.throw_array_index);
    return memory_indexed(RDI, INDEX, 1 << type_size_shift(type), ARRAY_ELEMENTS_OFFSET);
}

void generate_load_element(Codelet *codelet) {
    asm_move(codelet->a, BITS_32, INDEX, RAX);
    emit_load_value(codelet->a, type_of(codelet), RAX, checked_element(codelet->a, type_of(codelet)));
}

void generate_store_element(Codelet *codelet) {
    Assembler *a = codelet->a;
    asm_pop(a, INDEX);
    Operand element = checked_element(a, type_of(codelet));
    if (type_of(codelet) == TYPE_BYTE) {
        // The same instruction stores booleans.
        emit_load_class(a, RSI, HOLDER);
        asm_move(a, BITS_32, R8, RAX);
        asm_ri(a, X86_AND, BITS_32, R8, 1);
        asm_mi(a, X86_CMP, BITS_8, meta_field(RSI, offsetof(Class, element_type)), TYPE_BOOLEAN);
        asm_move_if(a, IF_EQUAL, BITS_32, RAX, in_register(R8));
    }
    store_value(a, type_of(codelet), element, INDEX);
}

void generate_store_reference_element(Codelet *codelet) {
    Assembler *a = codelet->a;
    Label fits = asm_new_label(a);
    Label wrong_type = asm_new_label(a);
    asm_pop(a, INDEX);
    Operand element = checked_element(a, TYPE_REFERENCE);
    asm_rr(a, X86_TEST, BITS_32, RAX, RAX);
    asm_jump(a, IF_ZERO, fits);
    emit_load_class(a, RSI, RAX);
    emit_load_class(a, R8, HOLDER);
    asm_load(a, BITS_32, R8, meta_field(R8, offsetof(Class, component)));
    emit_dynamic_subtype_check(a, RSI, R8, R9, wrong_type);
    asm_bind(a, fits);
    StoreBarriers barriers = store_value(a, TYPE_REFERENCE, element, INDEX);
    finish(codelet);
    stub_finish_barriers(a, &barriers);
    asm_bind(a, wrong_type);
    asm_jump_to_stub(a, ALWAYS, routines.throw_array_store);
}
