#include "x86/templates/invoke.h"

#include "classfile/bytecodes.h"
#include "x86/signature.h"
#include "x86/templates/generator.h"
#include "x86/templates/interpreter.h"

// None of these carries an argument.
static const Register TARGET = R11;
static const Register RECEIVER_CLASS = R14;
static const Register RECEIVER = RSI;

enum {
    CALL_HAS_RECEIVER = 1 << 0,
    CALL_SELECTS_IN_CLASS = 1 << 1,
    CALL_SELECTS_IN_INTERFACE = 1 << 2,
    CALL_CHECKS_TYPE = 1 << 3, // Beyond what selection checks anyway.
    CALL_HAS_APPENDIX = 1 << 4,
    CALL_IS_LONG = 1 << 5, // The instruction has five bytes.

    CALL_SELECTS = CALL_SELECTS_IN_CLASS | CALL_SELECTS_IN_INTERFACE,
    // Then CallSite.target is the CallLink. Otherwise it is the Method, or its offset in a class's table.
    CALL_NEEDS_LINK = CALL_CHECKS_TYPE | CALL_HAS_APPENDIX,
};

void generate_invoke(Codelet *codelet) {
    Assembler *a = codelet->a;
    load_site(a, CALL_SITE);
    asm_load(a, BITS_32, RAX, site_field(CALL_SITE, offsetof(CallSite, stub)));
    asm_rm(a, X86_LEA, BITS_64, RAX, meta_field(RAX, 0));
    asm_r(a, X86_JMP, BITS_64, RAX);
    codelet->has_left = true;
}

// Returns how many slots they take on the stack, which stays as it is.
static uint32_t load_arguments(Assembler *a, const Signature *signature, bool has_appendix) {
    uint32_t count = signature->count - has_appendix;
    uint32_t slots = 0;
    for (uint32_t i = 0; i < count; i++) {
        slots += type_slot_count(signature->arguments[i]);
    }
    ArgumentCursor cursor = {0};
    for (uint32_t i = 0; i < count; i++) {
        Argument argument = argument_next(&cursor, signature->arguments[i]);
        argument_load(a, argument.place, stack_slot(slots - 1 - argument.slot));
    }
    if (has_appendix) {
        asm_load(a, BITS_32, RAX, meta_field(TARGET, offsetof(CallLink, appendix)));
        asm_mr(a, X86_MOV, BITS_64, argument_next(&cursor, TYPE_REFERENCE).place, RAX);
    }
    return slots;
}

static void count_call(Assembler *a, uint64_t options) {
    if ((options & CALL_SELECTS) != 0) {
        emit_profile_type(a, RECEIVER_CLASS, site_field(CALL_SITE, offsetof(CallSite, receivers)));
    } else {
        asm_m(a, X86_INC, BITS_32, site_field(CALL_SITE, offsetof(CallSite, direct_calls)));
    }
}

// Leaves the callee in METHOD_REGISTER.
static void select_callee(Assembler *a, uint64_t options, Label wrong_receiver) {
    if ((options & CALL_CHECKS_TYPE) != 0) {
        asm_load(a, BITS_32, CALL_SITE, meta_field(TARGET, offsetof(CallLink, required_type)));
        emit_dynamic_subtype_check(a, RECEIVER_CLASS, CALL_SITE, RAX, wrong_receiver);
    }
    if ((options & CALL_NEEDS_LINK) != 0) {
        asm_load(a, BITS_32, TARGET, meta_field(TARGET, offsetof(CallLink, method)));
    }
    if ((options & CALL_SELECTS_IN_INTERFACE) != 0) {
        emit_select_interface(a, METHOD_REGISTER, RECEIVER_CLASS, TARGET, RAX, wrong_receiver);
    } else if ((options & CALL_SELECTS_IN_CLASS) == 0) {
        asm_move(a, BITS_32, METHOD_REGISTER, TARGET);
    } else if ((options & CALL_NEEDS_LINK) != 0) {
        emit_select_virtual(a, METHOD_REGISTER, RECEIVER_CLASS, TARGET);
    } else {
        asm_rr(a, X86_ADD, BITS_32, TARGET, RECEIVER_CLASS);
        asm_load(a, BITS_32, METHOD_REGISTER, meta_field(TARGET, 0));
    }
}

static void generate_continuation(Assembler *a, const Signature *signature, uint64_t options) {
    TopState state = (TopState)type_slot_count(signature->result);
    restore_registers(a);
    if (type_is_floating(signature->result)) {
        asm_move(a, top_width(state), RAX, XMM0);
    } else if (state == TOP_SINGLE) {
        asm_rr(a, X86_MOV, BITS_32, RAX, RAX);
    }
    dispatch(a, state, bytecode_table[(options & CALL_IS_LONG) != 0 ? BC_INVOKEINTERFACE : BC_INVOKEVIRTUAL].length);
}

static void generate_call(Assembler *a, const Signature *signature, uint64_t options) {
    Label wrong_receiver = asm_new_label(a);
    save_position(a);
    asm_load(a, BITS_32, TARGET, site_field(CALL_SITE, offsetof(CallSite, target)));
    uint32_t slots = load_arguments(a, signature, (options & CALL_HAS_APPENDIX) != 0);
    if ((options & CALL_HAS_RECEIVER) != 0) {
        asm_rr(a, X86_TEST, BITS_32, RECEIVER, RECEIVER);
        asm_jump_to_stub(a, IF_ZERO, routines.throw_null_pointer);
    }
    if ((options & (CALL_SELECTS | CALL_CHECKS_TYPE)) != 0) {
        emit_load_class(a, RECEIVER_CLASS, RECEIVER);
    }
    if (profile_is_wanted()) {
        count_call(a, options);
    }
    select_callee(a, options, wrong_receiver);
    if (slots != 0) {
        asm_ri(a, X86_ADD, BITS_64, RSP, (int32_t)slots * SLOT_SIZE);
    }
    asm_m(a, X86_CALL, BITS_64, method_entry_field(METHOD_REGISTER));
    generate_continuation(a, signature, options);
    if ((options & (CALL_SELECTS_IN_INTERFACE | CALL_CHECKS_TYPE)) != 0) {
        asm_bind(a, wrong_receiver);
        asm_jump_to_stub(a, ALWAYS, routines.slow_path);
    }
}

// An adapter's own result may differ from that of the instruction.
static JavaType result_at(const Method *caller, uint32_t bci) {
    ConstantPool pool = class_pool(method_holder(caller));
    uint16_t index = constant_member_descriptor(pool, read_u16(method_bytecode(caller) + bci + 1));
    return type_from_letter(*descriptor_return_type(constant_utf8(pool, index).bytes));
}

static uint64_t length_option(const Method *caller, uint32_t bci) {
    Bytecode opcode = method_bytecode(caller)[bci];
    return opcode == BC_INVOKEINTERFACE || opcode == BC_INVOKEDYNAMIC ? CALL_IS_LONG : 0;
}

static uint64_t selection_option(const CallLink *link) {
    const Method *method = method_at(link->method);
    if (!link->selects || method->table_index == METHOD_NO_TABLE_INDEX) {
        return 0;
    }
    return class_is_interface(method_holder(method)) ? CALL_SELECTS_IN_INTERFACE : CALL_SELECTS_IN_CLASS;
}

const Class *invoke_required_type(const CallLink *link) {
    if (link->required_type == 0 && selection_option(link) == CALL_SELECTS_IN_INTERFACE) {
        return method_holder(method_at(link->method));
    }
    return meta_address_or_null(link->required_type);
}

static uint64_t link_options(const CallLink *link) {
    uint64_t options = selection_option(link) | (link->has_appendix ? CALL_HAS_APPENDIX : 0);
    if (link->opcode != BC_INVOKESTATIC && link->opcode != BC_INVOKEDYNAMIC) {
        options |= CALL_HAS_RECEIVER;
    }
    bool selection_checks = (options & CALL_SELECTS_IN_INTERFACE) != 0;
    if (link->required_type != 0 && !(selection_checks && link->required_type == method_at(link->method)->holder)) {
        options |= CALL_CHECKS_TYPE;
    }
    return options;
}

const void *invoke_link_site(CallSite *site, const CallLink *link, const Method *caller, uint32_t bci) {
    const Method *method = method_at(link->method);
    uint64_t options = link_options(link) | length_option(caller, bci);
    Signature signature;
    signature_of(method, &signature);
    if (link->has_appendix) {
        signature.result = result_at(caller, bci);
    }
    signature_erase(&signature);
    if ((options & CALL_NEEDS_LINK) != 0) {
        site->target = meta_offset(link);
    } else if ((options & CALL_SELECTS_IN_CLASS) != 0) {
        site->target = offsetof(Class, virtual_methods) + ((size_t)method->table_index * sizeof(MetaOffset));
    } else {
        site->target = link->method;
    }
    return stub_for_method(caller, "interpreted call", generate_call, &signature, options);
}

const void *template_interpreter_return_address(const Method *method, uint32_t bci) {
    Signature signature = {.result = result_at(method, bci)};
    signature_erase(&signature);
    return stub_for("interpreted return", generate_continuation, &signature, length_option(method, bci));
}
