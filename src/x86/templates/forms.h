// The instructions of a method's private copy. Each has one codelet, which its generator writes.
//
// The top of the operand stack may be in RAX instead of memory. A row says in which state its codelet
// wants the stack and in which it leaves it; the generator of the interpreter adds an entry for each
// other state, so a value stays in the register whenever two neighbours agree. Floats and references
// travel as ints and doubles as longs, which lets several bytecodes share a form.
#ifndef CORTADO_X86_TEMPLATES_FORMS_H
#define CORTADO_X86_TEMPLATES_FORMS_H

typedef enum {
    TOP_EMPTY,  // The whole stack is in memory.
    TOP_SINGLE, // RAX holds a value of one slot, zero-extended.
    TOP_PAIR,   // RAX holds a long or a double.
    TOP_STATE_COUNT,
} TopState;

// X(name, state in, state out, length, generator, its argument)
// clang-format off

// Forms that stand for the bytecode of the same name. The short loads must be 0 to 3: see FUSIONS.
#define BYTECODE_FORMS(X)                                                                     \
    X(ILOAD_0,      EMPTY,  SINGLE, 1, load_local,       0)                                   \
    X(ILOAD_1,      EMPTY,  SINGLE, 1, load_local,       1)                                   \
    X(ILOAD_2,      EMPTY,  SINGLE, 1, load_local,       2)                                   \
    X(ILOAD_3,      EMPTY,  SINGLE, 1, load_local,       3)                                   \
    X(ILOAD,        EMPTY,  SINGLE, 2, load_local,       LOCAL_IN_OPERAND)                    \
    X(LLOAD_0,      EMPTY,  PAIR,   1, load_local,       0)                                   \
    X(LLOAD_1,      EMPTY,  PAIR,   1, load_local,       1)                                   \
    X(LLOAD_2,      EMPTY,  PAIR,   1, load_local,       2)                                   \
    X(LLOAD_3,      EMPTY,  PAIR,   1, load_local,       3)                                   \
    X(LLOAD,        EMPTY,  PAIR,   2, load_local,       LOCAL_IN_OPERAND)                    \
    X(ISTORE_0,     SINGLE, EMPTY,  1, store_local,      0)                                   \
    X(ISTORE_1,     SINGLE, EMPTY,  1, store_local,      1)                                   \
    X(ISTORE_2,     SINGLE, EMPTY,  1, store_local,      2)                                   \
    X(ISTORE_3,     SINGLE, EMPTY,  1, store_local,      3)                                   \
    X(ISTORE,       SINGLE, EMPTY,  2, store_local,      LOCAL_IN_OPERAND)                    \
    X(LSTORE_0,     PAIR,   EMPTY,  1, store_local,      0)                                   \
    X(LSTORE_1,     PAIR,   EMPTY,  1, store_local,      1)                                   \
    X(LSTORE_2,     PAIR,   EMPTY,  1, store_local,      2)                                   \
    X(LSTORE_3,     PAIR,   EMPTY,  1, store_local,      3)                                   \
    X(LSTORE,       PAIR,   EMPTY,  2, store_local,      LOCAL_IN_OPERAND)                    \
    X(IINC,         EMPTY,  EMPTY,  3, increment,        LOCAL_IN_OPERAND)                    \
    X(NOP,          EMPTY,  EMPTY,  1, nothing,          0)                                   \
    X(ICONST_M1,    EMPTY,  SINGLE, 1, constant,         UINT32_MAX)                          \
    X(ICONST_0,     EMPTY,  SINGLE, 1, constant,         0)                                   \
    X(ICONST_1,     EMPTY,  SINGLE, 1, constant,         1)                                   \
    X(ICONST_2,     EMPTY,  SINGLE, 1, constant,         2)                                   \
    X(ICONST_3,     EMPTY,  SINGLE, 1, constant,         3)                                   \
    X(ICONST_4,     EMPTY,  SINGLE, 1, constant,         4)                                   \
    X(ICONST_5,     EMPTY,  SINGLE, 1, constant,         5)                                   \
    X(LCONST_0,     EMPTY,  PAIR,   1, constant,         0)                                   \
    X(LCONST_1,     EMPTY,  PAIR,   1, constant,         1)                                   \
    X(FCONST_1,     EMPTY,  SINGLE, 1, constant,         0x3f800000)                          \
    X(FCONST_2,     EMPTY,  SINGLE, 1, constant,         0x40000000)                          \
    X(DCONST_1,     EMPTY,  PAIR,   1, constant,         0x3ff0000000000000)                  \
    X(BIPUSH,       EMPTY,  SINGLE, 2, immediate,        X86_MOVSX8)                          \
    X(SIPUSH,       EMPTY,  SINGLE, 3, immediate,        X86_MOVSX16)                         \
    X(POP,          SINGLE, EMPTY,  1, nothing,          0)                                   \
    X(DUP,          SINGLE, SINGLE, 1, duplicate,        0)                                   \
    X(POP2,         EMPTY,  EMPTY,  1, shuffle,          BC_POP2)                             \
    X(DUP_X1,       EMPTY,  EMPTY,  1, shuffle,          BC_DUP_X1)                           \
    X(DUP_X2,       EMPTY,  EMPTY,  1, shuffle,          BC_DUP_X2)                           \
    X(DUP2,         EMPTY,  EMPTY,  1, shuffle,          BC_DUP2)                             \
    X(DUP2_X1,      EMPTY,  EMPTY,  1, shuffle,          BC_DUP2_X1)                          \
    X(DUP2_X2,      EMPTY,  EMPTY,  1, shuffle,          BC_DUP2_X2)                          \
    X(SWAP,         EMPTY,  EMPTY,  1, shuffle,          BC_SWAP)                             \
    X(IADD,         SINGLE, SINGLE, 1, commutative,      X86_ADD)                             \
    X(LADD,         PAIR,   PAIR,   1, commutative,      X86_ADD)                             \
    X(IMUL,         SINGLE, SINGLE, 1, commutative,      X86_IMUL)                            \
    X(LMUL,         PAIR,   PAIR,   1, commutative,      X86_IMUL)                            \
    X(IAND,         SINGLE, SINGLE, 1, commutative,      X86_AND)                             \
    X(LAND,         PAIR,   PAIR,   1, commutative,      X86_AND)                             \
    X(IOR,          SINGLE, SINGLE, 1, commutative,      X86_OR)                              \
    X(LOR,          PAIR,   PAIR,   1, commutative,      X86_OR)                              \
    X(IXOR,         SINGLE, SINGLE, 1, commutative,      X86_XOR)                             \
    X(LXOR,         PAIR,   PAIR,   1, commutative,      X86_XOR)                             \
    X(ISUB,         SINGLE, SINGLE, 1, subtract,         0)                                   \
    X(LSUB,         PAIR,   PAIR,   1, subtract,         0)                                   \
    X(IDIV,         SINGLE, SINGLE, 1, divide,           RAX)                                 \
    X(LDIV,         PAIR,   PAIR,   1, divide,           RAX)                                 \
    X(IREM,         SINGLE, SINGLE, 1, divide,           RDX)                                 \
    X(LREM,         PAIR,   PAIR,   1, divide,           RDX)                                 \
    X(INEG,         SINGLE, SINGLE, 1, negate,           0)                                   \
    X(LNEG,         PAIR,   PAIR,   1, negate,           0)                                   \
    X(ISHL,         SINGLE, SINGLE, 1, shift,            X86_SHL)                             \
    X(LSHL,         SINGLE, PAIR,   1, shift,            X86_SHL)                             \
    X(ISHR,         SINGLE, SINGLE, 1, shift,            X86_SAR)                             \
    X(LSHR,         SINGLE, PAIR,   1, shift,            X86_SAR)                             \
    X(IUSHR,        SINGLE, SINGLE, 1, shift,            X86_SHR)                             \
    X(LUSHR,        SINGLE, PAIR,   1, shift,            X86_SHR)                             \
    X(FADD,         SINGLE, SINGLE, 1, floating,         X86_ADDSS)                           \
    X(DADD,         PAIR,   PAIR,   1, floating,         X86_ADDSD)                           \
    X(FSUB,         SINGLE, SINGLE, 1, floating,         X86_SUBSS)                           \
    X(DSUB,         PAIR,   PAIR,   1, floating,         X86_SUBSD)                           \
    X(FMUL,         SINGLE, SINGLE, 1, floating,         X86_MULSS)                           \
    X(DMUL,         PAIR,   PAIR,   1, floating,         X86_MULSD)                           \
    X(FDIV,         SINGLE, SINGLE, 1, floating,         X86_DIVSS)                           \
    X(DDIV,         PAIR,   PAIR,   1, floating,         X86_DIVSD)                           \
    X(FREM,         SINGLE, SINGLE, 1, floating_remainder, 0)                                 \
    X(DREM,         PAIR,   PAIR,   1, floating_remainder, 0)                                 \
    X(FNEG,         SINGLE, SINGLE, 1, flip_sign,        0)                                   \
    X(DNEG,         PAIR,   PAIR,   1, flip_sign,        0)                                   \
    X(I2L,          SINGLE, PAIR,   1, resize,           X86_MOVSX32)                         \
    X(L2I,          PAIR,   SINGLE, 1, resize,           X86_MOV)                             \
    X(I2B,          SINGLE, SINGLE, 1, resize,           X86_MOVSX8)                          \
    X(I2C,          SINGLE, SINGLE, 1, resize,           X86_MOVZX16)                         \
    X(I2S,          SINGLE, SINGLE, 1, resize,           X86_MOVSX16)                         \
    X(I2F,          SINGLE, SINGLE, 1, to_floating,      X86_CVTSI2SS)                        \
    X(I2D,          SINGLE, PAIR,   1, to_floating,      X86_CVTSI2SD)                        \
    X(L2F,          PAIR,   SINGLE, 1, to_floating,      X86_CVTSI2SS)                        \
    X(L2D,          PAIR,   PAIR,   1, to_floating,      X86_CVTSI2SD)                        \
    X(F2I,          SINGLE, SINGLE, 1, to_integer,       X86_CVTTSS2SI)                       \
    X(F2L,          SINGLE, PAIR,   1, to_integer,       X86_CVTTSS2SI)                       \
    X(D2I,          PAIR,   SINGLE, 1, to_integer,       X86_CVTTSD2SI)                       \
    X(D2L,          PAIR,   PAIR,   1, to_integer,       X86_CVTTSD2SI)                       \
    X(F2D,          SINGLE, PAIR,   1, change_precision, X86_CVTSS2SD)                        \
    X(D2F,          PAIR,   SINGLE, 1, change_precision, X86_CVTSD2SS)                        \
    X(LCMP,         PAIR,   SINGLE, 1, compare_longs,    0)                                   \
    X(FCMPL,        SINGLE, SINGLE, 1, compare_floating, -1)                                  \
    X(FCMPG,        SINGLE, SINGLE, 1, compare_floating, 1)                                   \
    X(DCMPL,        PAIR,   SINGLE, 1, compare_floating, -1)                                  \
    X(DCMPG,        PAIR,   SINGLE, 1, compare_floating, 1)                                   \
    X(IFEQ,         SINGLE, EMPTY,  3, test_and_branch,  IF_EQUAL)                            \
    X(IFNE,         SINGLE, EMPTY,  3, test_and_branch,  IF_NOT_EQUAL)                        \
    X(IFLT,         SINGLE, EMPTY,  3, test_and_branch,  IF_LESS)                             \
    X(IFGE,         SINGLE, EMPTY,  3, test_and_branch,  IF_GREATER_EQUAL)                    \
    X(IFGT,         SINGLE, EMPTY,  3, test_and_branch,  IF_GREATER)                          \
    X(IFLE,         SINGLE, EMPTY,  3, test_and_branch,  IF_LESS_EQUAL)                       \
    X(IF_ICMPEQ,    SINGLE, EMPTY,  3, compare_and_branch, IF_EQUAL)                          \
    X(IF_ICMPNE,    SINGLE, EMPTY,  3, compare_and_branch, IF_NOT_EQUAL)                      \
    X(IF_ICMPLT,    SINGLE, EMPTY,  3, compare_and_branch, IF_LESS)                           \
    X(IF_ICMPGE,    SINGLE, EMPTY,  3, compare_and_branch, IF_GREATER_EQUAL)                  \
    X(IF_ICMPGT,    SINGLE, EMPTY,  3, compare_and_branch, IF_GREATER)                        \
    X(IF_ICMPLE,    SINGLE, EMPTY,  3, compare_and_branch, IF_LESS_EQUAL)                     \
    X(GOTO,         EMPTY,  EMPTY,  3, jump,             JUMP_FORWARD)                        \
    X(GOTO_W,       EMPTY,  EMPTY,  5, jump,             JUMP_FAR)                            \
    X(JSR,          EMPTY,  SINGLE, 3, call_subroutine,  BITS_16)                             \
    X(JSR_W,        EMPTY,  SINGLE, 5, call_subroutine,  BITS_32)                             \
    X(RET,          EMPTY,  EMPTY,  2, leave_subroutine, LOCAL_IN_OPERAND)                    \
    X(TABLESWITCH,  SINGLE, EMPTY,  0, table_switch,     0)                                   \
    X(LOOKUPSWITCH, SINGLE, EMPTY,  0, lookup_switch,    0)                                   \
    X(IRETURN,      SINGLE, EMPTY,  1, return,           TYPE_INT)                            \
    X(LRETURN,      PAIR,   EMPTY,  1, return,           TYPE_LONG)                           \
    X(FRETURN,      SINGLE, EMPTY,  1, return,           TYPE_FLOAT)                          \
    X(DRETURN,      PAIR,   EMPTY,  1, return,           TYPE_DOUBLE)                         \
    X(RETURN,       EMPTY,  EMPTY,  1, return,           TYPE_VOID)                           \
    X(ATHROW,       SINGLE, EMPTY,  1, throw,            0)                                   \
    X(ARRAYLENGTH,  SINGLE, SINGLE, 1, array_length,     0)                                   \
    X(IALOAD,       SINGLE, SINGLE, 1, load_element,     TYPE_INT)                            \
    X(LALOAD,       SINGLE, PAIR,   1, load_element,     TYPE_LONG)                           \
    X(BALOAD,       SINGLE, SINGLE, 1, load_element,     TYPE_BYTE)                           \
    X(CALOAD,       SINGLE, SINGLE, 1, load_element,     TYPE_CHAR)                           \
    X(SALOAD,       SINGLE, SINGLE, 1, load_element,     TYPE_SHORT)                          \
    X(IASTORE,      SINGLE, EMPTY,  1, store_element,    TYPE_INT)                            \
    X(LASTORE,      PAIR,   EMPTY,  1, store_element,    TYPE_LONG)                           \
    X(BASTORE,      SINGLE, EMPTY,  1, store_element,    TYPE_BYTE)                           \
    X(CASTORE,      SINGLE, EMPTY,  1, store_element,    TYPE_CHAR)                           \
    X(AASTORE,      SINGLE, EMPTY,  1, store_reference_element, 0)                            \
    X(NEWARRAY,     SINGLE, SINGLE, 2, new_primitive_array, 0)                                \
    X(MONITORENTER, SINGLE, EMPTY,  1, lock,             0)                                   \
    X(MONITOREXIT,  SINGLE, EMPTY,  1, unlock,           0)

// Forms that the rewriter chooses by an instruction's operands or its method.
#define SPECIAL_FORMS(X)                                                                      \
    X(SLOW,                EMPTY,  EMPTY,  0, slow_path,        0)                            \
    X(INVOKE,              EMPTY,  EMPTY,  0, invoke,           0)                            \
    X(GOTO_BACK,           EMPTY,  EMPTY,  3, jump,             JUMP_BACK)                    \
    X(WIDE_LOAD,           EMPTY,  SINGLE, 4, load_local,       LOCAL_IN_WIDE_OPERAND)        \
    X(WIDE_LOAD_PAIR,      EMPTY,  PAIR,   4, load_local,       LOCAL_IN_WIDE_OPERAND)        \
    X(WIDE_STORE,          SINGLE, EMPTY,  4, store_local,      LOCAL_IN_WIDE_OPERAND)        \
    X(WIDE_STORE_PAIR,     PAIR,   EMPTY,  4, store_local,      LOCAL_IN_WIDE_OPERAND)        \
    X(WIDE_IINC,           EMPTY,  EMPTY,  6, increment,        LOCAL_IN_WIDE_OPERAND)        \
    X(WIDE_RET,            EMPTY,  EMPTY,  4, leave_subroutine, LOCAL_IN_WIDE_OPERAND)        \
    X(RETURN_BOOLEAN,      SINGLE, EMPTY,  1, return,           TYPE_BOOLEAN)                 \
    X(RETURN_BYTE,         SINGLE, EMPTY,  1, return,           TYPE_BYTE)                    \
    X(RETURN_CHAR,         SINGLE, EMPTY,  1, return,           TYPE_CHAR)                    \
    X(RETURN_SHORT,        SINGLE, EMPTY,  1, return,           TYPE_SHORT)                   \
    X(RETURN_BALANCED,     EMPTY,  EMPTY,  1, return_balanced,  0)                            \
    X(RETURN_SYNCHRONIZED, EMPTY,  EMPTY,  1, return_synchronized, 0)

// Forms that replace SLOW once an instruction is resolved.
#define RESOLVED_FORMS(X)                                                                     \
    X(LDC_NUMBER,          EMPTY,  SINGLE, 2, load_constant,    TYPE_INT)                     \
    X(LDC_REFERENCE,       EMPTY,  SINGLE, 2, load_constant,    TYPE_REFERENCE)               \
    X(LDC_W_NUMBER,        EMPTY,  SINGLE, 3, load_constant,    TYPE_INT)                     \
    X(LDC_W_REFERENCE,     EMPTY,  SINGLE, 3, load_constant,    TYPE_REFERENCE)               \
    X(LDC2_W,              EMPTY,  PAIR,   3, load_constant,    TYPE_LONG)                    \
    X(GETFIELD_BYTE,       SINGLE, SINGLE, 3, get_field,        TYPE_BYTE)                    \
    X(GETFIELD_CHAR,       SINGLE, SINGLE, 3, get_field,        TYPE_CHAR)                    \
    X(GETFIELD_SHORT,      SINGLE, SINGLE, 3, get_field,        TYPE_SHORT)                   \
    X(GETFIELD,            SINGLE, SINGLE, 3, get_field,        TYPE_INT)                     \
    X(GETFIELD_LONG,       SINGLE, PAIR,   3, get_field,        TYPE_LONG)                    \
    X(PUTFIELD_BOOLEAN,    SINGLE, EMPTY,  3, put_field,        TYPE_BOOLEAN)                 \
    X(PUTFIELD_BYTE,       SINGLE, EMPTY,  3, put_field,        TYPE_BYTE)                    \
    X(PUTFIELD_SHORT,      SINGLE, EMPTY,  3, put_field,        TYPE_SHORT)                   \
    X(PUTFIELD,            SINGLE, EMPTY,  3, put_field,        TYPE_INT)                     \
    X(PUTFIELD_LONG,       PAIR,   EMPTY,  3, put_field,        TYPE_LONG)                    \
    X(PUTFIELD_REFERENCE,  SINGLE, EMPTY,  3, put_field,        TYPE_REFERENCE)               \
    X(PUTVOLATILE_BOOLEAN, SINGLE, EMPTY,  3, put_volatile,     TYPE_BOOLEAN)                 \
    X(PUTVOLATILE,         SINGLE, EMPTY,  3, put_volatile,     TYPE_INT)                     \
    X(PUTVOLATILE_LONG,    PAIR,   EMPTY,  3, put_volatile,     TYPE_LONG)                    \
    X(PUTVOLATILE_REFERENCE, SINGLE, EMPTY, 3, put_volatile,    TYPE_REFERENCE)               \
    X(GETSTATIC_BYTE,      EMPTY,  SINGLE, 3, get_static,       TYPE_BYTE)                    \
    X(GETSTATIC_CHAR,      EMPTY,  SINGLE, 3, get_static,       TYPE_CHAR)                    \
    X(GETSTATIC_SHORT,     EMPTY,  SINGLE, 3, get_static,       TYPE_SHORT)                   \
    X(GETSTATIC,           EMPTY,  SINGLE, 3, get_static,       TYPE_INT)                     \
    X(GETSTATIC_LONG,      EMPTY,  PAIR,   3, get_static,       TYPE_LONG)                    \
    X(PUTSTATIC_BOOLEAN,   SINGLE, EMPTY,  3, put_static,       TYPE_BOOLEAN)                 \
    X(PUTSTATIC,           SINGLE, EMPTY,  3, put_static,       TYPE_INT)                     \
    X(PUTSTATIC_LONG,      PAIR,   EMPTY,  3, put_static,       TYPE_LONG)                    \
    X(PUTSTATIC_REFERENCE, SINGLE, EMPTY,  3, put_static,       TYPE_REFERENCE)               \
    X(NEW,                 EMPTY,  SINGLE, 3, new,              0)                            \
    X(ANEWARRAY,           SINGLE, SINGLE, 3, new_reference_array, 0)                         \
    X(CHECKCAST,           SINGLE, SINGLE, 3, check_cast,       0)                            \
    X(INSTANCEOF,          SINGLE, SINGLE, 3, instance_of,      0)

// A fused form does two neighbours with one dispatch. It replaces only the opcode of the first, so the
// second can still be jumped to. ILOAD_N stands for the four short loads. As a second it takes the local
// from the two low bits of the opcode that it finds, so a fusion that starts with a short load needs an
// opcode with the same bits: such rows come first. These are the commonest pairs in javac, the class
// library's start-up and the benchmarks.
#define FUSIONS(X)                                                                                    \
    X(ILOAD_N, ILOAD_N)    X(ILOAD_N, ILOAD)     X(ILOAD_N, GETFIELD)    X(ILOAD_N, INVOKE)           \
    X(ILOAD_N, IF_ICMPGE)  X(ILOAD_N, IFNE)      X(ILOAD_0, GETFIELD_LONG) X(ILOAD_1, GETFIELD_LONG)  \
    X(ILOAD_0, GETFIELD_BYTE) X(ILOAD, ILOAD_N)  X(ILOAD, ILOAD)         X(ILOAD, GETFIELD)           \
    X(ILOAD, GETFIELD_LONG) X(ILOAD, INVOKE)     X(ILOAD, IALOAD)        X(ILOAD, BALOAD)             \
    X(ILOAD, BIPUSH)       X(ILOAD, IF_ICMPGE)   X(ILOAD, IFEQ)          X(ILOAD, IADD)               \
    X(ISTORE, ILOAD_N)     X(ISTORE, ILOAD)      X(ISTORE_1, ILOAD_N)    X(ISTORE_2, ILOAD_N)         \
    X(ISTORE_3, ILOAD_N)   X(LLOAD, LLOAD)       X(LSTORE, LLOAD)        X(IINC, GOTO_BACK)           \
    X(ICONST_1, GOTO)      X(ICONST_1, IADD)     X(ICONST_1, ISUB)       X(ICONST_0, RETURN_BOOLEAN)  \
    X(SIPUSH, IAND)        X(BIPUSH, IAND)       X(BIPUSH, IUSHR)        X(BIPUSH, ISHL)              \
    X(BIPUSH, IF_ICMPNE)   X(DUP, GETFIELD)      X(DUP, ISTORE)          X(IADD, ISTORE)              \
    X(IADD, PUTFIELD)      X(IALOAD, ISTORE)     X(BALOAD, ISTORE)       X(ARRAYLENGTH, IF_ICMPGE)    \
    X(DMUL, DADD)          X(LCMP, IFNE)         X(LCMP, IFGE)
// clang-format on

#define FORMS(X) BYTECODE_FORMS(X) SPECIAL_FORMS(X) RESOLVED_FORMS(X)

#define AS_ENUMERATOR(name, in, out, length, generator, argument) FORM_##name,
typedef enum { FORMS(AS_ENUMERATOR) FORM_COUNT, FORM_ILOAD_N } Form;
#undef AS_ENUMERATOR

enum { SHORT_LOAD_COUNT = 4, OPCODE_COUNT = 256 };

#endif
