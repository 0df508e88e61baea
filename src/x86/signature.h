// Where a call's arguments travel (docs/execution.md), and stubs that are shared by all calls of one shape.
#ifndef CORTADO_X86_SIGNATURE_H
#define CORTADO_X86_SIGNATURE_H

#include "x86/emit.h"

// Each argument is a TYPE_INT, TYPE_LONG, TYPE_FLOAT, TYPE_DOUBLE or TYPE_REFERENCE.
typedef struct {
    uint8_t result; // JavaType
    uint8_t count;
    uint8_t arguments[UINT8_MAX]; // The receiver first.
} Signature;

void signature_of(const Method *method, Signature *signature);
// For stubs that only move values: makes every reference, and any narrow result, an int.
void signature_erase(Signature *signature);

static inline bool type_is_floating(JavaType type) {
    return type == TYPE_FLOAT || type == TYPE_DOUBLE;
}

// How far the arguments have got. It starts as zero.
typedef struct {
    uint32_t integers;
    uint32_t floats;
    uint32_t overflows;
    uint32_t slots;
} ArgumentCursor;

typedef struct {
    Operand place; // A register, or an element of Thread.overflow_arguments.
    uint32_t slot;
} Argument;

Argument argument_next(ArgumentCursor *cursor, JavaType type);
// These move 64 bits, through RAX where they must.
void argument_load(Assembler *a, Operand place, Operand source);
void argument_store(Assembler *a, Operand target, Operand place);

// Both kinds of argument register, in memory.
typedef struct {
    Value integers[INTEGER_ARGUMENT_REGISTERS];
    Value floats[FLOAT_ARGUMENT_REGISTERS];
} ArgumentRegisters;

// Distributes arguments that are indexed by slot over `registers` and the thread, as argument_next describes. Every
// call from C comes through here, and the jumps that it takes are most of its cost.
static inline void arguments_distribute(Thread *self, const Method *method, const Value *slots,
                                        ArgumentRegisters *registers) {
    ArgumentCursor cursor = {0};
    if (!method_is_static(method)) {
        registers->integers[cursor.integers++] = value_from_ref(slots++->as_ref);
    }
    for (const char *letter = method_descriptor(method) + 1; *letter != ')';) {
        Value value = *slots;
        char type = *letter++;
        slots += 1 + (type == 'J');
        bool is_floating = false;
        if (UNLIKELY(type != 'I' && type != 'J')) {
            is_floating = type == 'F' || type == 'D';
            slots += type == 'D';
            if (type == 'L' || type == '[') {
                value = value_from_ref(value.as_ref);
                letter = descriptor_skip(letter - 1);
            }
        }
        if (LIKELY(!is_floating && cursor.integers < INTEGER_ARGUMENT_REGISTERS)) {
            registers->integers[cursor.integers++] = value;
        } else if (is_floating && cursor.floats < FLOAT_ARGUMENT_REGISTERS) {
            registers->floats[cursor.floats++] = value;
        } else {
            self->overflow_arguments[cursor.overflows++] = (uint64_t)value.as_long;
        }
    }
}

// `base` points to an ArgumentRegisters, and is no argument register itself.
void argument_registers_load(Assembler *a, Register base);
void argument_registers_save(Assembler *a, Register base);

typedef void StubGenerator(Assembler *a, const Signature *signature, uint64_t options);
// The code that `generate` gives for this signature and these options, made when it is first wanted.
// `signature` may be null. Reaches no safepoint.
const void *stub_for(const char *name, StubGenerator *generate, const Signature *signature, uint64_t options);
// The same for a stub of which a program can want any number. It lasts at least as long as the class of `user`.
const void *stub_for_method(const Method *user, const char *name, StubGenerator *generate, const Signature *signature,
                            uint64_t options);

// For the boot image, while no other thread runs. After the first, stub_for starts afresh and writes into `area`.
// Another run whose area is in the same place can adopt those stubs, if they name nothing that has moved.
typedef struct SavedStubs {
    MetaOffset code;    // CodeCopy
    MetaOffset entries; // Of a HashMap with this capacity and count.
    uint32_t capacity;
    uint32_t count;
} SavedStubs;

void shared_stubs_collect(uint8_t *area, size_t size);
SavedStubs shared_stubs_save(const uint8_t *area, MetaArena *arena);
void shared_stubs_adopt(uint8_t *area, const SavedStubs *saved);

#endif
