// The rules for instructions that use fields and methods.
#include "classfile/class_file.h"
#include "classfile/verifier/frame.h"

static MemberReference member_at(Verifier *verifier, uint32_t index) {
    ConstantPool pool = verifier->pool;
    return (MemberReference){slot_name(verifier, slot_of_class(verifier, constant_first(pool, index))),
                             constant_utf8(pool, constant_member_name(pool, index)),
                             constant_utf8(pool, constant_member_descriptor(pool, index))};
}

// A protected member of another package is used only through this class or a subclass (JVMS 4.10.1.8).
static bool may_access(Verifier *verifier, uint32_t index, SlotType receiver) {
    VerifierHost *host = verifier->host;
    if (receiver == verifier->this_type || receiver == SLOT_NULL || !verifier_is_ok(verifier)) {
        return true;
    }
    MemberReference member = member_at(verifier, index);
    if (!verifier_accept_answer(verifier, host->is_protected(host, &member))) {
        return true;
    }
    if (slot_is_array(verifier, receiver) && utf8_is(member.class_name, "java/lang/Object") &&
        utf8_is(member.name, "clone")) {
        return true;
    }
    return receiver != SLOT_OBJECT && slot_is_assignable(verifier, receiver, verifier->this_type);
}

static void check_access(Verifier *verifier, const Instruction *instruction, SlotType receiver) {
    if (!may_access(verifier, instruction->index, receiver)) {
        verifier_fail(verifier, NULL, "Bad access to protected data in %s", bytecode_table[instruction->opcode].name);
    }
}

// A constructor may set its own class's fields before it calls another.
static SlotType pop_assigned_object(Verifier *verifier, uint32_t index, SlotType holder) {
    SlotType object = operand_pop_slot(verifier);
    if (object == SLOT_UNINITIALIZED_THIS && holder == verifier->this_type) {
        MemberReference field = member_at(verifier, index);
        object = verifier->host->declares_field(verifier->host, &field) ? holder : object;
    }
    if (!slot_is_assignable(verifier, object, holder)) {
        operand_fail(verifier, object, slot_description(verifier, holder), "putfield");
    }
    return object;
}

void verify_field_access(Verifier *verifier, const Instruction *instruction) {
    uint32_t index = instruction->index;
    if (!verify_constant(verifier, index, 1U << CONSTANT_FIELD)) {
        return;
    }
    SlotType type = slot_of_field(verifier, index);
    if (instruction->opcode == BC_GETSTATIC) {
        operand_push(verifier, type);
        return;
    }
    if (instruction->opcode == BC_PUTSTATIC) {
        operand_pop(verifier, type);
        return;
    }
    SlotType holder = slot_of_class(verifier, constant_first(verifier->pool, index));
    if (slot_is_array(verifier, holder)) {
        verifier_fail(verifier, NULL, "Expecting reference to class in class %s at constant pool index %u",
                      verifier_class_name(verifier), index);
    } else if (instruction->opcode == BC_GETFIELD) {
        SlotType object = operand_pop(verifier, holder);
        operand_push(verifier, type);
        check_access(verifier, instruction, object);
    } else {
        operand_pop(verifier, type);
        check_access(verifier, instruction, pop_assigned_object(verifier, index, holder));
    }
}

static uint32_t accepted_tags(const Verifier *verifier, Bytecode opcode) {
    if (opcode == BC_INVOKEDYNAMIC) {
        return 1U << CONSTANT_INVOKE_DYNAMIC;
    }
    if (opcode == BC_INVOKEINTERFACE) {
        return 1U << CONSTANT_INTERFACE_METHOD;
    }
    bool allows_interface = opcode != BC_INVOKEVIRTUAL && verifier->pool.version >= VERSION_JAVA_8;
    return 1U << CONSTANT_METHOD | (uint32_t)allows_interface << CONSTANT_INTERFACE_METHOD;
}

static void check_extra_operands(Verifier *verifier, Bytecode opcode, const MethodTypes *types) {
    const uint8_t *at = verifier->code->bytecode + verifier->bci;
    if (opcode == BC_INVOKEINTERFACE && at[3] != types->slots + 1) {
        verifier_fail(verifier, NULL, "Inconsistent args count operand in invokeinterface");
    } else if (opcode == BC_INVOKEINTERFACE && at[4] != 0) {
        verifier_fail(verifier, NULL, "Fourth operand byte of invokeinterface must be zero");
    } else if (opcode == BC_INVOKEDYNAMIC && read_u16(at + 3) != 0) {
        verifier_fail(verifier, NULL, "Third and fourth operand bytes of invokedynamic must be zero");
    }
}

static bool is_this_or_superclass(const Verifier *verifier, SlotType holder) {
    return holder == verifier->this_type || utf8_equals(slot_name(verifier, holder), verifier->host->super_name);
}

static void check_special_holder(Verifier *verifier, uint32_t index, SlotType holder) {
    if (is_this_or_superclass(verifier, holder) ||
        verifier->host->implements_directly(verifier->host, slot_name(verifier, holder))) {
        return;
    }
    if (!slot_is_assignable(verifier, verifier->this_type, holder)) {
        verifier_fail(verifier, NULL,
                      "Bad invokespecial instruction: current class isn't assignable to reference class.");
    } else if (constant_tag(verifier->pool, index) == CONSTANT_INTERFACE_METHOD) {
        verifier_fail(verifier, NULL,
                      "Bad invokespecial instruction: interface method reference is in an indirect superinterface.");
    }
}

// The class that the object will have once its constructor returns.
static SlotType constructed_type(Verifier *verifier, SlotType object, uint32_t index, SlotType holder) {
    if (object == SLOT_UNINITIALIZED_THIS) {
        if (!is_this_or_superclass(verifier, holder)) {
            verifier_fail(verifier, NULL, "Bad <init> method call");
        }
        return verifier->this_type;
    }
    if (object < SLOT_UNINITIALIZED || slot_is_named(object)) {
        verifier_fail(verifier, NULL, "Bad operand type when invoking <init>");
        return SLOT_TOP;
    }
    uint32_t made = read_u16(verifier->code->bytecode + (object - SLOT_UNINITIALIZED) + 1);
    if (verify_constant(verifier, made, 1U << CONSTANT_CLASS) && slot_of_class(verifier, made) != holder) {
        verifier_fail(verifier, NULL, "Call to wrong <init> method");
    } else if (!may_access(verifier, index, holder)) {
        verifier_fail(verifier, NULL, "Bad access to protected <init> method");
    }
    return holder;
}

// The constructor may fail at any point, so handlers must suit the frames before and after it.
static void construct(Verifier *verifier, uint32_t index, SlotType holder) {
    SlotType object = operand_pop_reference(verifier);
    SlotType type = constructed_type(verifier, object, index, holder);
    bool is_this = object == SLOT_UNINITIALIZED_THIS;
    verifier->have_locals_changed |= is_this;
    verify_handlers(verifier, is_this);
    type_frame_initialize(verifier, object, type);
    verify_handlers(verifier, is_this);
}

void verify_invocation(Verifier *verifier, const Instruction *instruction) {
    Bytecode opcode = instruction->opcode;
    uint32_t index = instruction->index;
    if (!verify_constant(verifier, index, accepted_tags(verifier, opcode))) {
        return;
    }
    const MethodTypes *types = slots_of_call(verifier, index);
    bool has_receiver = opcode != BC_INVOKESTATIC && opcode != BC_INVOKEDYNAMIC;
    SlotType holder = has_receiver ? slot_of_class(verifier, constant_first(verifier->pool, index)) : SLOT_TOP;
    Utf8 name = constant_utf8(verifier->pool, constant_member_name(verifier->pool, index));
    bool is_constructor = opcode == BC_INVOKESPECIAL && utf8_is(name, "<init>");
    check_extra_operands(verifier, opcode, types);
    if (name.bytes[0] == '<' && !is_constructor) {
        verifier_fail(verifier, NULL, "Illegal call to internal method");
    } else if (opcode == BC_INVOKESPECIAL && !is_constructor) {
        check_special_holder(verifier, index, holder);
    }
    for (uint32_t i = types->count; i-- > 0 && verifier_is_ok(verifier);) {
        operand_pop(verifier, types->parameters[i]);
    }
    if (is_constructor) {
        construct(verifier, index, holder);
    } else if (opcode == BC_INVOKEVIRTUAL) {
        check_access(verifier, instruction, operand_pop(verifier, holder));
    } else if (has_receiver) {
        operand_pop(verifier, opcode == BC_INVOKESPECIAL ? verifier->this_type : holder);
    }
    if (types->result != SLOT_VOID) {
        operand_push(verifier, types->result);
    }
}
