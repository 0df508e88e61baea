// What each instruction does, but for calls and returns.
#ifndef CORTADO_INTERPRETER_INSTRUCTIONS_H
#define CORTADO_INTERPRETER_INSTRUCTIONS_H

#include "interpreter/heap_instructions.h"
#include "runtime/arithmetic.h"
#include "runtime/thread_control.h"
#include "thread/safepoint.h"

ALWAYS_INLINE Outcome poll(Machine *machine) {
    if (LIKELY((atomic_load_explicit(&machine->self->poll, memory_order_relaxed) & POLL_REQUESTS) == 0)) {
        return OUTCOME_NEXT;
    }
    machine_publish(machine);
    thread_control_poll(machine->self);
    return exception_is_pending(machine->self) ? OUTCOME_THROW : OUTCOME_NEXT;
}

ALWAYS_INLINE Outcome load_local(Machine *machine, uint32_t length, uint32_t local, uint32_t size) {
    return finish(machine, length, 0, size, machine->locals[local]);
}

ALWAYS_INLINE Outcome store_local(Machine *machine, uint32_t length, uint32_t local, uint32_t size) {
    machine->locals[local] = machine->sp[size - 1];
    return finish_void(machine, length, size);
}

ALWAYS_INLINE Outcome increment(Machine *machine, uint32_t length, uint32_t local, int32_t amount) {
    machine->locals[local] = value_from_long((int64_t)machine->locals[local].as_int + amount);
    return finish_void(machine, length, 0);
}

// Inserts a copy of the top `count` slots below the `skipped` ones under them.
ALWAYS_INLINE Outcome duplicate(Machine *machine, uint32_t count, uint32_t skipped) {
    Value *sp = machine->sp -= count;
    for (uint32_t i = 0; i < count + skipped; i++) {
        sp[i] = sp[i + count];
    }
    for (uint32_t i = 0; i < count && skipped != 0; i++) {
        sp[count + skipped + i] = sp[i];
    }
    return finish_void(machine, 1, 0);
}

ALWAYS_INLINE Outcome swap(Machine *machine) {
    Value under = machine->sp[1];
    machine->sp[1] = machine->sp[0];
    return finish(machine, 1, 1, 1, under);
}

ALWAYS_INLINE Outcome divide(Machine *machine, uint32_t size, int64_t dividend, int64_t divisor,
                             int64_t (*operation)(int64_t, int64_t)) {
    if (divisor == 0) {
        machine_publish(machine);
        raise_division_by_zero(machine->self);
        return OUTCOME_THROW;
    }
    return finish(machine, 1, 2 * size, size, value_from_long(operation(dividend, divisor)));
}

ALWAYS_INLINE Outcome jump(Machine *machine, int32_t offset) {
    machine->pc += offset;
    return offset <= 0 ? poll(machine) : OUTCOME_NEXT;
}

ALWAYS_INLINE Outcome branch(Machine *machine, uint32_t pops, bool is_taken) {
    machine->sp += pops;
    return is_taken ? jump(machine, bytecode_s2(machine->pc + 1)) : finish_void(machine, 3, 0);
}

ALWAYS_INLINE Outcome select_case(Machine *machine) {
    const uint8_t *code = meta_address(frame_header(machine->fp)->code);
    BytecodeSwitch cases = bytecode_switch(code, (uint32_t)(machine->pc - code));
    return jump(machine, (int32_t)(bytecode_switch_select(&cases, machine->sp++->as_int) - cases.bci));
}

// Subroutines and wide operands.
ALWAYS_INLINE Outcome execute_rare(Machine *machine) {
    const uint8_t *code = meta_address(frame_header(machine->fp)->code);
    int32_t bci = (int32_t)(machine->pc - code);
    Instruction instruction = bytecode_decode(code, (uint32_t)bci);
    const BytecodeInfo *info = &bytecode_table[instruction.opcode];
    switch (instruction.opcode) {
    case BC_JSR:
        *--machine->sp = value_from_long(instruction.next);
        return jump(machine, instruction.operand - bci);
    case BC_RET:
        return jump(machine, machine->locals[instruction.index].as_int - bci);
    case BC_IINC:
        return increment(machine, 6, instruction.index, instruction.operand);
    case BC_ILOAD ... BC_ALOAD:
        return load_local(machine, 4, instruction.index, info->push_count);
    default:
        return store_local(machine, 4, instruction.index, info->pop_count);
    }
}

// NOLINTNEXTLINE(readability-function-size): a row for each instruction.
ALWAYS_INLINE Outcome execute(Machine *machine) {
    const uint8_t *pc = machine->pc;
    const Value *sp = machine->sp;
    switch (*pc) {
    case BC_NOP:
        return finish_void(machine, 1, 0);
    case BC_ACONST_NULL:
        return give_int(machine, 0, REF_NULL);
    case BC_ICONST_M1 ... BC_ICONST_5:
        return give_int(machine, 0, (uint32_t)*pc - BC_ICONST_0);
    case BC_LCONST_0 ... BC_LCONST_1:
        return give_long(machine, 0, (uint64_t)*pc - BC_LCONST_0);
    case BC_FCONST_0 ... BC_FCONST_2:
        return give_float(machine, 0, (float)(*pc - BC_FCONST_0));
    case BC_DCONST_0 ... BC_DCONST_1:
        return give_double(machine, 0, *pc - BC_DCONST_0);
    case BC_BIPUSH:
        return finish(machine, 2, 0, 1, value_from_int((int8_t)pc[1]));
    case BC_SIPUSH:
        return finish(machine, 3, 0, 1, value_from_int(bytecode_s2(pc + 1)));
    case BC_LDC:
        return load_constant(machine, 2, pc[1], 1);
    case BC_LDC_W:
        return load_constant(machine, 3, machine_pool_index(machine), 1);
    case BC_LDC2_W:
        return load_constant(machine, 3, machine_pool_index(machine), 2);
    case BC_ILOAD:
    case BC_FLOAD:
    case BC_ALOAD:
        return load_local(machine, 2, pc[1], 1);
    case BC_LLOAD:
    case BC_DLOAD:
        return load_local(machine, 2, pc[1], 2);
    case BC_ILOAD_0 ... BC_ILOAD_3:
    case BC_FLOAD_0 ... BC_FLOAD_3:
    case BC_ALOAD_0 ... BC_ALOAD_3:
        return load_local(machine, 1, (uint32_t)(*pc - BC_ILOAD_0) % 4, 1);
    case BC_LLOAD_0 ... BC_LLOAD_3:
    case BC_DLOAD_0 ... BC_DLOAD_3:
        return load_local(machine, 1, (uint32_t)(*pc - BC_ILOAD_0) % 4, 2);
    case BC_IALOAD:
    case BC_FALOAD:
        return load_element(machine, TYPE_INT, sizeof(int32_t));
    case BC_LALOAD:
    case BC_DALOAD:
        return load_element(machine, TYPE_LONG, sizeof(int64_t));
    case BC_AALOAD:
        return load_element(machine, TYPE_REFERENCE, sizeof(Ref));
    case BC_BALOAD:
        return load_element(machine, TYPE_BYTE, sizeof(int8_t));
    case BC_CALOAD:
        return load_element(machine, TYPE_CHAR, sizeof(uint16_t));
    case BC_SALOAD:
        return load_element(machine, TYPE_SHORT, sizeof(int16_t));
    case BC_ISTORE:
    case BC_FSTORE:
    case BC_ASTORE:
        return store_local(machine, 2, pc[1], 1);
    case BC_LSTORE:
    case BC_DSTORE:
        return store_local(machine, 2, pc[1], 2);
    case BC_ISTORE_0 ... BC_ISTORE_3:
    case BC_FSTORE_0 ... BC_FSTORE_3:
    case BC_ASTORE_0 ... BC_ASTORE_3:
        return store_local(machine, 1, (uint32_t)(*pc - BC_ISTORE_0) % 4, 1);
    case BC_LSTORE_0 ... BC_LSTORE_3:
    case BC_DSTORE_0 ... BC_DSTORE_3:
        return store_local(machine, 1, (uint32_t)(*pc - BC_ISTORE_0) % 4, 2);
    case BC_IASTORE:
    case BC_FASTORE:
        return store_element(machine, TYPE_INT, sizeof(int32_t));
    case BC_LASTORE:
    case BC_DASTORE:
        return store_element(machine, TYPE_LONG, sizeof(int64_t));
    case BC_AASTORE:
        return store_element(machine, TYPE_REFERENCE, sizeof(Ref));
    case BC_BASTORE:
        return store_element(machine, TYPE_BYTE, sizeof(int8_t));
    case BC_CASTORE:
        return store_element(machine, TYPE_CHAR, sizeof(uint16_t));
    case BC_SASTORE:
        return store_element(machine, TYPE_SHORT, sizeof(int16_t));
    case BC_POP:
        return finish_void(machine, 1, 1);
    case BC_POP2:
        return finish_void(machine, 1, 2);
    case BC_DUP:
        return duplicate(machine, 1, 0);
    case BC_DUP_X1:
        return duplicate(machine, 1, 1);
    case BC_DUP_X2:
        return duplicate(machine, 1, 2);
    case BC_DUP2:
        return duplicate(machine, 2, 0);
    case BC_DUP2_X1:
        return duplicate(machine, 2, 1);
    case BC_DUP2_X2:
        return duplicate(machine, 2, 2);
    case BC_SWAP:
        return swap(machine);
    case BC_IADD:
        return give_int(machine, 2, (uint32_t)sp[1].as_int + (uint32_t)sp[0].as_int);
    case BC_LADD:
        return give_long(machine, 4, (uint64_t)sp[3].as_long + (uint64_t)sp[1].as_long);
    case BC_ISUB:
        return give_int(machine, 2, (uint32_t)sp[1].as_int - (uint32_t)sp[0].as_int);
    case BC_LSUB:
        return give_long(machine, 4, (uint64_t)sp[3].as_long - (uint64_t)sp[1].as_long);
    case BC_IMUL:
        return give_int(machine, 2, (uint32_t)sp[1].as_int * (uint32_t)sp[0].as_int);
    case BC_LMUL:
        return give_long(machine, 4, (uint64_t)sp[3].as_long * (uint64_t)sp[1].as_long);
    case BC_IAND:
        return give_int(machine, 2, (uint32_t)sp[1].as_int & (uint32_t)sp[0].as_int);
    case BC_LAND:
        return give_long(machine, 4, (uint64_t)sp[3].as_long & (uint64_t)sp[1].as_long);
    case BC_IOR:
        return give_int(machine, 2, (uint32_t)sp[1].as_int | (uint32_t)sp[0].as_int);
    case BC_LOR:
        return give_long(machine, 4, (uint64_t)sp[3].as_long | (uint64_t)sp[1].as_long);
    case BC_IXOR:
        return give_int(machine, 2, (uint32_t)sp[1].as_int ^ (uint32_t)sp[0].as_int);
    case BC_LXOR:
        return give_long(machine, 4, (uint64_t)sp[3].as_long ^ (uint64_t)sp[1].as_long);
    case BC_IDIV:
        return divide(machine, 1, sp[1].as_int, sp[0].as_int, arithmetic_divide);
    case BC_LDIV:
        return divide(machine, 2, sp[3].as_long, sp[1].as_long, arithmetic_divide);
    case BC_IREM:
        return divide(machine, 1, sp[1].as_int, sp[0].as_int, arithmetic_remainder);
    case BC_LREM:
        return divide(machine, 2, sp[3].as_long, sp[1].as_long, arithmetic_remainder);
    case BC_INEG:
        return give_int(machine, 1, -(uint32_t)sp[0].as_int);
    case BC_LNEG:
        return give_long(machine, 2, -(uint64_t)sp[1].as_long);
    case BC_ISHL:
        return give_int(machine, 2, (uint32_t)sp[1].as_int << (sp[0].as_int & 31));
    case BC_LSHL:
        return give_long(machine, 3, (uint64_t)sp[2].as_long << (sp[0].as_int & 63));
    case BC_ISHR:
        return give_int(machine, 2, (uint32_t)(sp[1].as_int >> (sp[0].as_int & 31)));
    case BC_LSHR:
        return give_long(machine, 3, (uint64_t)(sp[2].as_long >> (sp[0].as_int & 63)));
    case BC_IUSHR:
        return give_int(machine, 2, (uint32_t)sp[1].as_int >> (sp[0].as_int & 31));
    case BC_LUSHR:
        return give_long(machine, 3, (uint64_t)sp[2].as_long >> (sp[0].as_int & 63));
    case BC_FADD:
        return give_float(machine, 2, sp[1].as_float + sp[0].as_float);
    case BC_DADD:
        return give_double(machine, 4, sp[3].as_double + sp[1].as_double);
    case BC_FSUB:
        return give_float(machine, 2, sp[1].as_float - sp[0].as_float);
    case BC_DSUB:
        return give_double(machine, 4, sp[3].as_double - sp[1].as_double);
    case BC_FMUL:
        return give_float(machine, 2, sp[1].as_float * sp[0].as_float);
    case BC_DMUL:
        return give_double(machine, 4, sp[3].as_double * sp[1].as_double);
    case BC_FDIV:
        return give_float(machine, 2, sp[1].as_float / sp[0].as_float);
    case BC_DDIV:
        return give_double(machine, 4, sp[3].as_double / sp[1].as_double);
    case BC_FREM:
        return give_float(machine, 2, (float)arithmetic_floating_remainder(sp[1].as_float, sp[0].as_float));
    case BC_DREM:
        return give_double(machine, 4, arithmetic_floating_remainder(sp[3].as_double, sp[1].as_double));
    case BC_FNEG:
        return give_float(machine, 1, -sp[0].as_float);
    case BC_DNEG:
        return give_double(machine, 2, -sp[1].as_double);
    case BC_IINC:
        return increment(machine, 3, pc[1], (int8_t)pc[2]);
    case BC_I2L:
        return give_long(machine, 1, (uint64_t)(int64_t)sp[0].as_int);
    case BC_I2F:
        return give_float(machine, 1, (float)sp[0].as_int);
    case BC_I2D:
        return give_double(machine, 1, sp[0].as_int);
    case BC_L2I:
        return give_int(machine, 2, (uint32_t)sp[1].as_long);
    case BC_L2F:
        return give_float(machine, 2, (float)sp[1].as_long);
    case BC_L2D:
        return give_double(machine, 2, (double)sp[1].as_long);
    case BC_F2I:
        return give_int(machine, 1, (uint32_t)arithmetic_to_int(sp[0].as_float));
    case BC_F2L:
        return give_long(machine, 1, (uint64_t)arithmetic_to_long(sp[0].as_float));
    case BC_F2D:
        return give_double(machine, 1, sp[0].as_float);
    case BC_D2I:
        return give_int(machine, 2, (uint32_t)arithmetic_to_int(sp[1].as_double));
    case BC_D2L:
        return give_long(machine, 2, (uint64_t)arithmetic_to_long(sp[1].as_double));
    case BC_D2F:
        return give_float(machine, 2, (float)sp[1].as_double);
    case BC_I2B:
        return finish(machine, 1, 1, 1, value_narrow(sp[0], TYPE_BYTE));
    case BC_I2C:
        return finish(machine, 1, 1, 1, value_narrow(sp[0], TYPE_CHAR));
    case BC_I2S:
        return finish(machine, 1, 1, 1, value_narrow(sp[0], TYPE_SHORT));
    case BC_LCMP:
        return give_int(machine, 4, (uint32_t)((sp[3].as_long > sp[1].as_long) - (sp[3].as_long < sp[1].as_long)));
    case BC_FCMPL:
    case BC_FCMPG:
        return give_int(machine, 2,
                        (uint32_t)arithmetic_compare(sp[1].as_float, sp[0].as_float, *pc == BC_FCMPG ? 1 : -1));
    case BC_DCMPL:
    case BC_DCMPG:
        return give_int(machine, 4,
                        (uint32_t)arithmetic_compare(sp[3].as_double, sp[1].as_double, *pc == BC_DCMPG ? 1 : -1));
    case BC_IFEQ:
    case BC_IFNULL:
        return branch(machine, 1, sp[0].as_int == 0);
    case BC_IFNE:
    case BC_IFNONNULL:
        return branch(machine, 1, sp[0].as_int != 0);
    case BC_IFLT:
        return branch(machine, 1, sp[0].as_int < 0);
    case BC_IFGE:
        return branch(machine, 1, sp[0].as_int >= 0);
    case BC_IFGT:
        return branch(machine, 1, sp[0].as_int > 0);
    case BC_IFLE:
        return branch(machine, 1, sp[0].as_int <= 0);
    case BC_IF_ICMPEQ:
    case BC_IF_ACMPEQ:
        return branch(machine, 2, sp[1].as_int == sp[0].as_int);
    case BC_IF_ICMPNE:
    case BC_IF_ACMPNE:
        return branch(machine, 2, sp[1].as_int != sp[0].as_int);
    case BC_IF_ICMPLT:
        return branch(machine, 2, sp[1].as_int < sp[0].as_int);
    case BC_IF_ICMPGE:
        return branch(machine, 2, sp[1].as_int >= sp[0].as_int);
    case BC_IF_ICMPGT:
        return branch(machine, 2, sp[1].as_int > sp[0].as_int);
    case BC_IF_ICMPLE:
        return branch(machine, 2, sp[1].as_int <= sp[0].as_int);
    case BC_GOTO:
        return jump(machine, bytecode_s2(pc + 1));
    case BC_GOTO_W:
        return jump(machine, bytecode_s4(pc + 1));
    case BC_JSR:
    case BC_JSR_W:
    case BC_RET:
    case BC_WIDE:
        return execute_rare(machine);
    case BC_TABLESWITCH:
    case BC_LOOKUPSWITCH:
        return select_case(machine);
    case BC_IRETURN ... BC_RETURN:
        return OUTCOME_RETURN;
    case BC_GETSTATIC:
        return get_field(machine, true);
    case BC_PUTSTATIC:
        return put_field(machine, true);
    case BC_GETFIELD:
        return get_field(machine, false);
    case BC_PUTFIELD:
        return put_field(machine, false);
    case BC_INVOKEVIRTUAL ... BC_INVOKEDYNAMIC:
        return OUTCOME_INVOKE;
    case BC_NEW:
        return new_instance(machine);
    case BC_NEWARRAY:
        return new_primitive_array(machine);
    case BC_ANEWARRAY:
        return new_reference_array(machine);
    case BC_MULTIANEWARRAY:
        return new_multiple_array(machine);
    case BC_ARRAYLENGTH:
        return measure_array(machine);
    case BC_ATHROW:
        return throw_operand(machine);
    case BC_CHECKCAST:
        return test_type(machine, true);
    case BC_INSTANCEOF:
        return test_type(machine, false);
    case BC_MONITORENTER:
        return use_monitor(machine, frame_lock);
    case BC_MONITOREXIT:
        return use_monitor(machine, frame_unlock);
    default:
        FATAL("unverified code has the opcode %u", *pc);
    }
}

#endif
