// The processor's registers and the roles that docs/execution.md gives them.
#ifndef CORTADO_X86_REGISTERS_H
#define CORTADO_X86_REGISTERS_H

// Bits 0-3 are the hardware's number. A set of registers is a 32-bit mask of these values.
// clang-format off
typedef enum {
    RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
    XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7, XMM8, XMM9, XMM10, XMM11, XMM12, XMM13, XMM14, XMM15,
    REGISTER_COUNT,
    NO_REGISTER = 0xff,
} Register;
// clang-format on

static const Register THREAD_REGISTER = R15;
static const Register HEAP_REGISTER = R12;
// The callee's MetaOffset, at the entry of a Java method.
static const Register METHOD_REGISTER = RBX;

enum { INTEGER_ARGUMENT_REGISTERS = 6, FLOAT_ARGUMENT_REGISTERS = 8, C_STACK_ALIGNMENT = 16 };

// Java's arguments are C's moved along by one, so a call to C that puts the thread first moves nothing else.
static const Register JAVA_ARGUMENT_REGISTERS[INTEGER_ARGUMENT_REGISTERS] = {RSI, RDX, RCX, R8, R9, RDI};
static const Register C_ARGUMENT_REGISTERS[INTEGER_ARGUMENT_REGISTERS] = {RDI, RSI, RDX, RCX, R8, R9};

enum {
    RESERVED_REGISTERS = 1 << RSP | 1 << RBP | 1 << R12 | 1 << R15,
    // A C function keeps these and destroys all others, every XMM register included.
    C_PRESERVED_REGISTERS = RESERVED_REGISTERS | 1 << RBX | 1 << R13 | 1 << R14,
};

#endif
