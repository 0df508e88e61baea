// The rules for instructions, but for those in members.c. Most follow from the bytecode table.
#include "classfile/class_file.h"
#include "classfile/verifier/frame.h"

bool verify_constant(Verifier *verifier, uint32_t index, uint32_t tags) {
    if (LIKELY((tags >> constant_tag(verifier->pool, index) & 1) != 0)) {
        return true;
    }
    if (index == 0 || index >= verifier->pool.count) {
        return verifier_fail(verifier, NULL, "Illegal constant pool index %u in class %s", index,
                             verifier_class_name(verifier));
    }
    return verifier_fail(verifier, NULL, "Illegal type at constant pool entry %u in class %s", index,
                         verifier_class_name(verifier));
}

// SLOT_OBJECT after a failure.
static SlotType operand_class(Verifier *verifier, const Instruction *instruction) {
    return verify_constant(verifier, instruction->index, 1U << CONSTANT_CLASS)
               ? slot_of_class(verifier, instruction->index)
               : SLOT_OBJECT;
}

// For a letter of the bytecode table.
static SlotType slot_of_letter(char letter) {
    return letter == 'A' ? SLOT_OBJECT : slot_of_primitive(letter);
}

static SlotType pop_letter(Verifier *verifier, char letter) {
    return letter == 'A' ? operand_pop_reference(verifier) : operand_pop(verifier, slot_of_primitive(letter));
}

static void apply_table_effect(Verifier *verifier, const BytecodeInfo *info) {
    for (uint32_t i = info->pop_count; i-- > 0;) {
        if (info->pops[i] != '-') {
            pop_letter(verifier, info->pops[i]);
        }
    }
    if (info->push_count != 0) {
        operand_push(verifier, slot_of_primitive(info->pushes[0]));
    }
}

static bool is_single(SlotType type) {
    return type != SLOT_TOP && type != SLOT_SECOND_HALF && !slot_is_wide(type);
}

// Pops one or two slots that hold whole values.
static void pop_group(Verifier *verifier, const BytecodeInfo *info, SlotType *slots, uint32_t count) {
    for (uint32_t i = count; i-- > 0;) {
        slots[i] = operand_pop_slot(verifier);
        bool is_half = count == 2 && slots[1] == SLOT_SECOND_HALF;
        if (!is_half && !is_single(slots[i])) {
            operand_fail(verifier, slots[i], "category1 type", i == 1 ? info->name : NULL);
        }
    }
}

// A shuffle takes one group of slots, or two: the one that it moves or copies, and the one that it passes.
static void shuffle(Verifier *verifier, Bytecode opcode) {
    const BytecodeInfo *info = &bytecode_table[opcode];
    uint32_t upper = info->push_count == 0 ? info->pop_count : MAX((uint32_t)info->push_count - info->pop_count, 1U);
    SlotType slots[sizeof info->pops] = {0};
    pop_group(verifier, info, slots + info->pop_count - upper, upper);
    pop_group(verifier, info, slots, info->pop_count - upper);
    for (uint32_t i = 0; i < info->push_count; i++) {
        operand_push_slot(verifier, slots[info->pushes[i] - '0']);
    }
}

static SlotType slot_of_constant(Verifier *verifier, uint32_t index) {
    switch (constant_tag(verifier->pool, index)) {
    case CONSTANT_STRING:
        return slot_of_name(verifier, UTF8_LITERAL("java/lang/String"));
    case CONSTANT_CLASS:
        return slot_of_name(verifier, UTF8_LITERAL("java/lang/Class"));
    case CONSTANT_METHOD_HANDLE:
        return slot_of_name(verifier, UTF8_LITERAL("java/lang/invoke/MethodHandle"));
    case CONSTANT_METHOD_TYPE:
        return slot_of_name(verifier, UTF8_LITERAL("java/lang/invoke/MethodType"));
    case CONSTANT_DYNAMIC:
        return slot_of_field(verifier, index);
    default:
        return slot_of_primitive(type_letter(constant_value_type(verifier->pool, index)));
    }
}

static void load_constant(Verifier *verifier, uint32_t index, bool is_wide) {
    uint32_t tags = is_wide ? 1U << CONSTANT_LONG | 1U << CONSTANT_DOUBLE
                            : 1U << CONSTANT_INTEGER | 1U << CONSTANT_FLOAT | 1U << CONSTANT_STRING |
                                  1U << CONSTANT_CLASS | 1U << CONSTANT_METHOD_HANDLE | 1U << CONSTANT_METHOD_TYPE;
    bool is_dynamic = constant_tag(verifier->pool, index) == CONSTANT_DYNAMIC;
    if ((is_dynamic && slot_is_wide(slot_of_field(verifier, index)) == is_wide) ||
        verify_constant(verifier, index, tags)) {
        operand_push(verifier, slot_of_constant(verifier, index));
    }
}

// `element` is a letter from the instruction's name, or 0 for any.
static bool holds_elements(const Verifier *verifier, SlotType array, char element) {
    if (!slot_is_array(verifier, array)) {
        return array == SLOT_NULL;
    }
    char actual = slot_name(verifier, array).bytes[1];
    switch (element) {
    case 0:
        return true;
    case 'a':
        return actual == 'L' || actual == '[';
    case 'b':
        return actual == 'B' || actual == 'Z';
    case 'l':
        return actual == 'J';
    default:
        return actual == element - 'a' + 'A';
    }
}

// SLOT_NULL after a failure.
static SlotType pop_array(Verifier *verifier, const BytecodeInfo *info, char element) {
    SlotType array = operand_pop_reference(verifier);
    if (holds_elements(verifier, array, element)) {
        return array;
    }
    operand_fail(verifier, array, "such an array", info->name);
    return SLOT_NULL;
}

static void load_element(Verifier *verifier, const BytecodeInfo *info) {
    operand_pop(verifier, SLOT_INT);
    SlotType array = pop_array(verifier, info, info->name[0]);
    if (info->pushes[0] != 'A') {
        operand_push(verifier, slot_of_primitive(info->pushes[0]));
    } else {
        operand_push(verifier, array == SLOT_NULL ? SLOT_NULL : slot_component(verifier, array));
    }
}

static void store_element(Verifier *verifier, const BytecodeInfo *info) {
    operand_pop(verifier, slot_of_letter(info->pops[2]));
    operand_pop(verifier, SLOT_INT);
    pop_array(verifier, info, info->name[0]);
}

static void check_jump(Verifier *verifier, uint32_t target) {
    int32_t offset = (int32_t)(target - verifier->bci);
    if (offset > UINT16_MAX || offset < -UINT16_MAX) {
        verifier_fail(verifier, NULL, "Illegal target of jump or branch (bci %u + offset %d)", verifier->bci, offset);
        return;
    }
    const TypeFrame *declared = target < verifier->code->length ? verifier_frame_at(verifier, target) : NULL;
    if (declared == NULL) {
        verifier_fail(verifier, "Expected stackmap frame at this location.",
                      "Expecting a stackmap frame at branch target %d", (int32_t)target);
        return;
    }
    const char *reason = type_frame_mismatch(verifier, &verifier->current, declared);
    if (reason != NULL) {
        verifier_fail(verifier, reason, "Inconsistent stackmap frames at branch target %u", target);
    }
}

static void check_switch(Verifier *verifier) {
    const uint8_t *bytecode = verifier->code->bytecode;
    for (uint32_t bci = verifier->bci + 1; bci % 4 != 0; bci++) {
        if (bytecode[bci] != 0 && verifier->pool.version < VERSION_JAVA_7) {
            verifier_fail(verifier, NULL, "Nonzero padding byte in lookupswitch or tableswitch");
        }
    }
    operand_pop(verifier, SLOT_INT);
    BytecodeSwitch cases = bytecode_switch(bytecode, verifier->bci);
    for (uint32_t i = 1; i < cases.count; i++) {
        if (bytecode_switch_key(&cases, i - 1) >= bytecode_switch_key(&cases, i)) {
            verifier_fail(verifier, NULL, "Bad lookupswitch instruction");
        }
    }
    check_jump(verifier, cases.default_target);
    for (uint32_t i = 0; i < cases.count && verifier_is_ok(verifier); i++) {
        check_jump(verifier, bytecode_switch_target(&cases, i));
    }
}

static void return_value(Verifier *verifier, const BytecodeInfo *info) {
    // Here, unlike elsewhere, HotSpot takes a lone slot for a long of the wrong type.
    if (info->pop_count == 2 && verifier->current.depth == 1) {
        operand_pop(verifier, SLOT_SECOND_HALF);
    }
    SlotType value = pop_letter(verifier, info->pops[0]);
    if (verifier->result_type == SLOT_VOID) {
        verifier_fail(verifier, NULL, "Method does not expect a return value");
    } else if (!slot_is_assignable(verifier, value, verifier->result_type)) {
        const char *reason = arena_format(
            verifier->arena, "Type %s (current frame, stack[%u]) is not assignable to %s (from method signature)",
            slot_description(verifier, value), verifier->current.depth,
            slot_description(verifier, verifier->result_type));
        verifier_fail(verifier, reason, "Bad return type");
    }
}

static void return_nothing(Verifier *verifier) {
    if (verifier->result_type != SLOT_VOID) {
        verifier_fail(verifier, NULL, "Method expects a return value");
    } else if (verifier->current.is_this_uninitialized && utf8_is(verifier->method->name, "<init>")) {
        verifier_fail(verifier, NULL, "Constructor must call super() or this() before return");
    }
}

static void new_instance(Verifier *verifier, const Instruction *instruction) {
    if (slot_is_array(verifier, operand_class(verifier, instruction))) {
        verifier_fail(verifier, NULL, "Illegal new instruction");
    }
    operand_push(verifier, SLOT_UNINITIALIZED + verifier->bci);
}

static void new_primitive_array(Verifier *verifier, const Instruction *instruction) {
    static const char names[][3] = {"[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J"};
    if (instruction->operand < TYPE_BOOLEAN || instruction->operand > TYPE_LONG) {
        verifier_fail(verifier, NULL, "Illegal newarray instruction");
        return;
    }
    operand_pop(verifier, SLOT_INT);
    operand_push(verifier, slot_of_name(verifier, (Utf8){names[instruction->operand - TYPE_BOOLEAN], 2}));
}

static void new_reference_array(Verifier *verifier, const Instruction *instruction) {
    SlotType component = operand_class(verifier, instruction);
    operand_pop(verifier, SLOT_INT);
    if (slot_dimensions(verifier, component) >= ARRAY_MAX_DIMENSIONS) {
        verifier_fail(verifier, NULL, "Illegal anewarray instruction, array has more than 255 dimensions");
    }
    operand_push(verifier, slot_array_of(verifier, component));
}

static void new_multiple_array(Verifier *verifier, const Instruction *instruction) {
    SlotType array = operand_class(verifier, instruction);
    uint32_t count = (uint32_t)instruction->operand;
    if (!slot_is_array(verifier, array)) {
        verifier_fail(verifier, NULL, "Illegal constant pool index in multianewarray instruction");
    } else if (count == 0 || count > slot_dimensions(verifier, array)) {
        verifier_fail(verifier, NULL, "Illegal dimension in multianewarray instruction: %u", count);
    }
    for (; count > 0; count--) {
        operand_pop(verifier, SLOT_INT);
    }
    operand_push(verifier, array);
}

static void test_type(Verifier *verifier, const Instruction *instruction) {
    SlotType type = operand_class(verifier, instruction);
    operand_pop(verifier, SLOT_OBJECT);
    operand_push(verifier, instruction->opcode == BC_CHECKCAST ? type : SLOT_INT);
}

void verify_instruction(Verifier *verifier, const Instruction *instruction) {
    const BytecodeInfo *info = &bytecode_table[instruction->opcode];
    switch (instruction->opcode) {
    case BC_ACONST_NULL:
        operand_push(verifier, SLOT_NULL);
        break;
    case BC_LDC:
    case BC_LDC2_W:
        load_constant(verifier, instruction->index, instruction->opcode == BC_LDC2_W);
        break;
    case BC_ILOAD ... BC_ALOAD:
        operand_push(verifier, local_read(verifier, instruction->index, slot_of_letter(info->pushes[0])));
        break;
    case BC_ISTORE ... BC_ASTORE:
        local_write(verifier, instruction->index, pop_letter(verifier, info->pops[0]));
        break;
    case BC_IINC:
        local_read(verifier, instruction->index, SLOT_INT);
        break;
    case BC_IALOAD ... BC_SALOAD:
        load_element(verifier, info);
        break;
    case BC_IASTORE ... BC_SASTORE:
        store_element(verifier, info);
        break;
    case BC_POP ... BC_SWAP:
        shuffle(verifier, instruction->opcode);
        break;
    case BC_IFEQ ... BC_GOTO:
    case BC_IFNULL:
    case BC_IFNONNULL:
        apply_table_effect(verifier, info);
        check_jump(verifier, (uint32_t)instruction->operand);
        break;
    case BC_JSR:
    case BC_RET:
        verifier_fail(verifier, NULL, "Bad instruction: %02x", verifier->code->bytecode[verifier->bci]);
        break;
    case BC_TABLESWITCH:
    case BC_LOOKUPSWITCH:
        check_switch(verifier);
        break;
    case BC_IRETURN ... BC_ARETURN:
        return_value(verifier, info);
        break;
    case BC_RETURN:
        return_nothing(verifier);
        break;
    case BC_GETSTATIC ... BC_PUTFIELD:
        verify_field_access(verifier, instruction);
        break;
    case BC_INVOKEVIRTUAL ... BC_INVOKEDYNAMIC:
        verify_invocation(verifier, instruction);
        break;
    case BC_NEW:
        new_instance(verifier, instruction);
        break;
    case BC_NEWARRAY:
        new_primitive_array(verifier, instruction);
        break;
    case BC_ANEWARRAY:
        new_reference_array(verifier, instruction);
        break;
    case BC_MULTIANEWARRAY:
        new_multiple_array(verifier, instruction);
        break;
    case BC_ARRAYLENGTH:
        pop_array(verifier, info, 0);
        operand_push(verifier, SLOT_INT);
        break;
    case BC_ATHROW:
        operand_pop(verifier, SLOT_THROWABLE);
        break;
    case BC_CHECKCAST:
    case BC_INSTANCEOF:
        test_type(verifier, instruction);
        break;
    default:
        apply_table_effect(verifier, info);
    }
}
