#include "x86/emit.h"

#include "runtime/profile.h"

// A class that the code either names or holds in a register.
typedef struct {
    const Class *known;
    Register reg;
} TypeOperand;

void emit_load_class(Assembler *a, Register class, Register object) {
    asm_load(a, BITS_32, class, heap_field(object, OBJECT_CLASS_OFFSET));
}

void emit_class_constant(Assembler *a, Register target, const Class *class) {
    asm_relocate_immediate(a, RELOCATION_CLASS, meta_offset(class));
    asm_load_constant(a, target, meta_offset(class));
}

void emit_method_constant(Assembler *a, Register target, const Method *method) {
    asm_relocate_immediate(a, RELOCATION_METHOD, meta_offset(method));
    asm_load_constant(a, target, meta_offset(method));
}

void emit_compare_with_class(Assembler *a, Operand operand, const Class *class) {
    asm_relocate_immediate(a, RELOCATION_CLASS, meta_offset(class));
    asm_mi(a, X86_CMP, BITS_32, operand, (int32_t)meta_offset(class));
}

static void compare_with_type(Assembler *a, Operand slot, TypeOperand type) {
    if (type.known == NULL) {
        asm_mr(a, X86_CMP, BITS_32, slot, type.reg);
    } else {
        emit_compare_with_class(a, slot, type.known);
    }
}

static void first_secondary_row(Assembler *a, Register row, Register class, TypeOperand type) {
    if (type.known == NULL) {
        asm_load(a, BITS_32, row, meta_field(type.reg, offsetof(Class, hash)));
    } else if ((class_innermost_element(type.known)->flags & CLASS_HIDDEN) == 0) {
        asm_load_constant(a, row, type.known->hash); // It follows from the name, so it is the same in every run.
    } else {
        asm_relocate_displacement(a, RELOCATION_CLASS, meta_offset(type.known));
        asm_load(a, BITS_32, row, memory_at(HEAP_REGISTER, meta_displacement(meta_offset(&type.known->hash))));
    }
    asm_rm(a, X86_AND, BITS_32, row, meta_field(class, offsetof(Class, secondary_mask)));
    asm_ri(a, X86_SHL, BITS_32, row, __builtin_ctz(sizeof(SecondarySuper)));
    asm_rm(a, X86_ADD, BITS_32, row, meta_field(class, offsetof(Class, secondary_supers)));
}

void emit_probe_secondary(Assembler *a, Register row, Register class, const Class *type) {
    first_secondary_row(a, row, class, (TypeOperand){type, NO_REGISTER});
    emit_compare_with_class(a, meta_field(row, offsetof(SecondarySuper, type)), type);
}

void emit_test_empty_row(Assembler *a, Register row) {
    asm_mi(a, X86_CMP, BITS_32, meta_field(row, offsetof(SecondarySuper, type)), 0);
}

void emit_probe_secondary_rest(Assembler *a, Register row, const Class *type, Label found, Label failure) {
    Label next = asm_here(a);
    emit_test_empty_row(a, row);
    asm_jump(a, IF_EQUAL, failure);
    asm_ri(a, X86_ADD, BITS_32, row, sizeof(SecondarySuper));
    emit_compare_with_class(a, meta_field(row, offsetof(SecondarySuper, type)), type);
    asm_jump(a, IF_NOT_EQUAL, next);
    asm_jump(a, ALWAYS, found);
}

void emit_select_in_row(Assembler *a, Register row, const Method *method) {
    asm_load(a, BITS_32, row, meta_field(row, offsetof(SecondarySuper, methods)));
    asm_load(a, BITS_32, row, meta_field(row, (size_t)method->table_index * sizeof(MetaOffset)));
}

// class_find_secondary. It leaves `row` one row on, so that a hit in the first takes no jump.
static void find_secondary(Assembler *a, Register row, Register class, TypeOperand type, Label failure) {
    first_secondary_row(a, row, class, type);
    Label next = asm_here(a);
    emit_test_empty_row(a, row);
    asm_jump(a, IF_EQUAL, failure);
    compare_with_type(a, meta_field(row, offsetof(SecondarySuper, type)), type);
    asm_rm(a, X86_LEA, BITS_32, row, memory_at(row, sizeof(SecondarySuper)));
    asm_jump(a, IF_NOT_EQUAL, next);
}

static void load_found_methods(Assembler *a, Register row) {
    // Stepping back first keeps the displacement, which is near its lower limit, from wrapping.
    asm_ri(a, X86_SUB, BITS_32, row, sizeof(SecondarySuper));
    asm_load(a, BITS_32, row, meta_field(row, offsetof(SecondarySuper, methods)));
}

void emit_subtype_check(Assembler *a, Register class, const Class *type, Register temporary, Label failure) {
    TypeOperand wanted = {type, NO_REGISTER};
    if (type->display_index == CLASS_DISPLAY_SIZE) {
        find_secondary(a, temporary, class, wanted, failure);
        return;
    }
    compare_with_type(a, meta_field(class, offsetof(Class, display[type->display_index])), wanted);
    asm_jump(a, IF_NOT_EQUAL, failure);
}

void emit_probe_display(Assembler *a, Register class, Register type, Register temporary) {
    // For a secondary type this reads the field after the display, which is never a class.
    _Static_assert(offsetof(Class, secondary_supers) == offsetof(Class, display[CLASS_DISPLAY_SIZE]), "see above");
    asm_rm(a, X86_MOVZX8, BITS_32, temporary, meta_field(type, offsetof(Class, display_index)));
    asm_rm(a, X86_LEA, BITS_32, temporary, memory_indexed(class, temporary, sizeof(MetaOffset), 0));
    asm_mr(a, X86_CMP, BITS_32, meta_field(temporary, offsetof(Class, display)), type);
}

void emit_dynamic_subtype_check(Assembler *a, Register class, Register type, Register temporary, Label failure) {
    TypeOperand wanted = {NULL, type};
    Operand display_index = meta_field(type, offsetof(Class, display_index));
    Label done = asm_new_label(a);
    emit_probe_display(a, class, type, temporary);
    asm_jump_short(a, IF_EQUAL, done);
    asm_mi(a, X86_CMP, BITS_8, display_index, CLASS_DISPLAY_SIZE);
    asm_jump(a, IF_NOT_EQUAL, failure);
    find_secondary(a, temporary, class, wanted, failure);
    asm_bind(a, done);
}

void emit_select(Assembler *a, Register target, Register class, const Method *method, Label failure) {
    size_t offset = (size_t)method->table_index * sizeof(MetaOffset);
    if (!class_is_interface(method_holder(method))) {
        asm_load(a, BITS_32, target, meta_field(class, offsetof(Class, virtual_methods) + offset));
        return;
    }
    find_secondary(a, target, class, (TypeOperand){method_holder(method), NO_REGISTER}, failure);
    load_found_methods(a, target);
    asm_load(a, BITS_32, target, meta_field(target, offset));
}

static void load_from_table(Assembler *a, Register target, Register table, size_t offset, Register index,
                            Register method) {
    asm_load(a, BITS_32, index, meta_field(method, offsetof(Method, table_index)));
    asm_rm(a, X86_LEA, BITS_32, target, memory_indexed(table, index, sizeof(MetaOffset), 0));
    asm_load(a, BITS_32, target, meta_field(target, offset));
}

void emit_select_virtual(Assembler *a, Register target, Register class, Register method) {
    load_from_table(a, target, class, offsetof(Class, virtual_methods), target, method);
}

void emit_select_interface(Assembler *a, Register target, Register class, Register method, Register temporary,
                           Label failure) {
    asm_load(a, BITS_32, temporary, meta_field(method, offsetof(Method, holder)));
    find_secondary(a, target, class, (TypeOperand){NULL, temporary}, failure);
    load_found_methods(a, target);
    load_from_table(a, target, target, 0, temporary, method);
}

static Operand profile_field(Operand profile, size_t offset) {
    profile.displacement += (int32_t)offset;
    return profile;
}

void emit_profile_type(Assembler *a, Register class, Operand profile) {
    Label done = asm_new_label(a);
    Label hits[TYPE_PROFILE_ROWS];
    for (int row = 0; row < TYPE_PROFILE_ROWS; row++) {
        hits[row] = asm_new_label(a);
        asm_rm(a, X86_CMP, BITS_32, class, profile_field(profile, offsetof(TypeProfile, classes[row])));
        asm_jump_short(a, IF_EQUAL, hits[row]);
    }
    for (int row = 0; row < TYPE_PROFILE_ROWS; row++) {
        Label taken = asm_new_label(a);
        asm_mi(a, X86_CMP, BITS_32, profile_field(profile, offsetof(TypeProfile, classes[row])), 0);
        asm_jump_short(a, IF_NOT_EQUAL, taken);
        asm_store(a, BITS_32, profile_field(profile, offsetof(TypeProfile, classes[row])), class);
        asm_jump_short(a, ALWAYS, hits[row]);
        asm_bind(a, taken);
    }
    asm_m(a, X86_INC, BITS_32, profile_field(profile, offsetof(TypeProfile, other_count)));
    for (int row = TYPE_PROFILE_ROWS - 1; row >= 0; row--) {
        asm_jump_short(a, ALWAYS, done);
        asm_bind(a, hits[row]);
        asm_m(a, X86_INC, BITS_32, profile_field(profile, offsetof(TypeProfile, counts[row])));
    }
    asm_bind(a, done);
}
