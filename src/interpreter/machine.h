// The portable interpreter's registers and operand stack. Every function that takes a Machine is inlined
// into the one loop, so that its fields live in the processor's registers.
//
// An instruction changes neither its operands nor `pc` until it can no longer fail or reach a safepoint,
// and calls machine_publish before it might. Slots are always written whole.
#ifndef CORTADO_INTERPRETER_MACHINE_H
#define CORTADO_INTERPRETER_MACHINE_H

#include "runtime/frame.h"

typedef struct Machine {
    const uint8_t *pc;
    Value *sp; // The top operand. A long or double on top is at sp[1].
    Value *locals;
    void *fp;
    Class *class;
    Thread *self;
    const char *segment_start; // Frames must stay above this.
} Machine;

// What the loop does after an instruction.
typedef enum Outcome {
    OUTCOME_NEXT,
    OUTCOME_THROW,
    OUTCOME_INVOKE,
    OUTCOME_RETURN,
} Outcome;

// Lets the stack walker see which instruction is running.
ALWAYS_INLINE void machine_publish(const Machine *machine) {
    frame_header(machine->fp)->position = meta_offset(machine->pc);
}

ALWAYS_INLINE uint16_t machine_pool_index(const Machine *machine) {
    return read_u16(machine->pc + 1);
}

static inline Value value_from_float(float number) {
    uint32_t bits;
    __builtin_memcpy(&bits, &number, sizeof bits);
    return value_from_long(bits);
}

static inline Value value_from_double(double number) {
    return (Value){.as_double = number};
}

// An int as a field, an element or a result of that type holds it. Other values are unchanged.
static inline Value value_narrow(Value value, JavaType type) {
    switch (type) {
    case TYPE_BOOLEAN:
        return value_from_int(value.as_int & 1);
    case TYPE_BYTE:
        return value_from_int((int8_t)value.as_int);
    case TYPE_CHAR:
        return value_from_int((uint16_t)value.as_int);
    case TYPE_SHORT:
        return value_from_int((int16_t)value.as_int);
    default:
        return value;
    }
}

// Ends an instruction of `length` bytes that pops some slots and pushes `result` in zero, one or two.
ALWAYS_INLINE Outcome finish(Machine *machine, uint32_t length, uint32_t pops, uint32_t pushes, Value result) {
    machine->pc += length;
    machine->sp += pops;
    if (pushes != 0) {
        machine->sp[-1] = result;
    }
    machine->sp -= pushes;
    return OUTCOME_NEXT;
}

ALWAYS_INLINE Outcome finish_void(Machine *machine, uint32_t length, uint32_t pops) {
    return finish(machine, length, pops, 0, value_from_int(0));
}

// These end one-byte instructions. Integers are unsigned here so that they wrap.
ALWAYS_INLINE Outcome give_int(Machine *machine, uint32_t pops, uint32_t result) {
    return finish(machine, 1, pops, 1, value_from_long(result));
}

ALWAYS_INLINE Outcome give_long(Machine *machine, uint32_t pops, uint64_t result) {
    return finish(machine, 1, pops, 2, value_from_long((int64_t)result));
}

ALWAYS_INLINE Outcome give_float(Machine *machine, uint32_t pops, float result) {
    return finish(machine, 1, pops, 1, value_from_float(result));
}

ALWAYS_INLINE Outcome give_double(Machine *machine, uint32_t pops, double result) {
    return finish(machine, 1, pops, 2, value_from_double(result));
}

#endif
