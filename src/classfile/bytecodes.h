// The instruction set: one table, and readers of operands. The readers trust the code, except for
// bytecode_checked_length, through which the verifier first passes every instruction.
#ifndef CORTADO_CLASSFILE_BYTECODES_H
#define CORTADO_CLASSFILE_BYTECODES_H

#include <stdbool.h>
#include <stdint.h>

#include "classfile/constant_pool.h"

typedef enum {
    BYTECODE_BRANCHES = 1 << 0, // Has one target.
    BYTECODE_SWITCHES = 1 << 1,
    BYTECODE_STOPS = 1 << 2, // Control does not reach the next instruction from this one.
    BYTECODE_RETURNS = 1 << 3,
    BYTECODE_INVOKES = 1 << 4,
    BYTECODE_THROWS = 1 << 5,   // May raise an exception.
    BYTECODE_LOADS = 1 << 6,    // Reads a local.
    BYTECODE_STORES = 1 << 7,   // Writes a local.
    BYTECODE_SHUFFLES = 1 << 8, // Rearranges stack slots of any type.
    BYTECODE_VARIES = 1 << 9,   // Its operands decide its stack effect.
} BytecodeFlag;

// Columns: constant, mnemonic, opcode, length (0 if it varies), slots popped, slots pushed, flags.
// Slots are listed deepest first: I, F, A (reference), R (return address), and J- or D- for the
// two of a long or double. A shuffle numbers the slots that it pops.
// clang-format off
#define BYTECODES(X) \
    X(NOP,             nop,             0x00, 1, "",     "",       0) \
    X(ACONST_NULL,     aconst_null,     0x01, 1, "",     "A",      0) \
    X(ICONST_M1,       iconst_m1,       0x02, 1, "",     "I",      0) \
    X(ICONST_0,        iconst_0,        0x03, 1, "",     "I",      0) \
    X(ICONST_1,        iconst_1,        0x04, 1, "",     "I",      0) \
    X(ICONST_2,        iconst_2,        0x05, 1, "",     "I",      0) \
    X(ICONST_3,        iconst_3,        0x06, 1, "",     "I",      0) \
    X(ICONST_4,        iconst_4,        0x07, 1, "",     "I",      0) \
    X(ICONST_5,        iconst_5,        0x08, 1, "",     "I",      0) \
    X(LCONST_0,        lconst_0,        0x09, 1, "",     "J-",     0) \
    X(LCONST_1,        lconst_1,        0x0a, 1, "",     "J-",     0) \
    X(FCONST_0,        fconst_0,        0x0b, 1, "",     "F",      0) \
    X(FCONST_1,        fconst_1,        0x0c, 1, "",     "F",      0) \
    X(FCONST_2,        fconst_2,        0x0d, 1, "",     "F",      0) \
    X(DCONST_0,        dconst_0,        0x0e, 1, "",     "D-",     0) \
    X(DCONST_1,        dconst_1,        0x0f, 1, "",     "D-",     0) \
    X(BIPUSH,          bipush,          0x10, 2, "",     "I",      0) \
    X(SIPUSH,          sipush,          0x11, 3, "",     "I",      0) \
    X(LDC,             ldc,             0x12, 2, "",     "",       BYTECODE_VARIES | BYTECODE_THROWS) \
    X(LDC_W,           ldc_w,           0x13, 3, "",     "",       BYTECODE_VARIES | BYTECODE_THROWS) \
    X(LDC2_W,          ldc2_w,          0x14, 3, "",     "",       BYTECODE_VARIES | BYTECODE_THROWS) \
    X(ILOAD,           iload,           0x15, 2, "",     "I",      BYTECODE_LOADS) \
    X(LLOAD,           lload,           0x16, 2, "",     "J-",     BYTECODE_LOADS) \
    X(FLOAD,           fload,           0x17, 2, "",     "F",      BYTECODE_LOADS) \
    X(DLOAD,           dload,           0x18, 2, "",     "D-",     BYTECODE_LOADS) \
    X(ALOAD,           aload,           0x19, 2, "",     "A",      BYTECODE_LOADS) \
    X(ILOAD_0,         iload_0,         0x1a, 1, "",     "I",      BYTECODE_LOADS) \
    X(ILOAD_1,         iload_1,         0x1b, 1, "",     "I",      BYTECODE_LOADS) \
    X(ILOAD_2,         iload_2,         0x1c, 1, "",     "I",      BYTECODE_LOADS) \
    X(ILOAD_3,         iload_3,         0x1d, 1, "",     "I",      BYTECODE_LOADS) \
    X(LLOAD_0,         lload_0,         0x1e, 1, "",     "J-",     BYTECODE_LOADS) \
    X(LLOAD_1,         lload_1,         0x1f, 1, "",     "J-",     BYTECODE_LOADS) \
    X(LLOAD_2,         lload_2,         0x20, 1, "",     "J-",     BYTECODE_LOADS) \
    X(LLOAD_3,         lload_3,         0x21, 1, "",     "J-",     BYTECODE_LOADS) \
    X(FLOAD_0,         fload_0,         0x22, 1, "",     "F",      BYTECODE_LOADS) \
    X(FLOAD_1,         fload_1,         0x23, 1, "",     "F",      BYTECODE_LOADS) \
    X(FLOAD_2,         fload_2,         0x24, 1, "",     "F",      BYTECODE_LOADS) \
    X(FLOAD_3,         fload_3,         0x25, 1, "",     "F",      BYTECODE_LOADS) \
    X(DLOAD_0,         dload_0,         0x26, 1, "",     "D-",     BYTECODE_LOADS) \
    X(DLOAD_1,         dload_1,         0x27, 1, "",     "D-",     BYTECODE_LOADS) \
    X(DLOAD_2,         dload_2,         0x28, 1, "",     "D-",     BYTECODE_LOADS) \
    X(DLOAD_3,         dload_3,         0x29, 1, "",     "D-",     BYTECODE_LOADS) \
    X(ALOAD_0,         aload_0,         0x2a, 1, "",     "A",      BYTECODE_LOADS) \
    X(ALOAD_1,         aload_1,         0x2b, 1, "",     "A",      BYTECODE_LOADS) \
    X(ALOAD_2,         aload_2,         0x2c, 1, "",     "A",      BYTECODE_LOADS) \
    X(ALOAD_3,         aload_3,         0x2d, 1, "",     "A",      BYTECODE_LOADS) \
    X(IALOAD,          iaload,          0x2e, 1, "AI",   "I",      BYTECODE_THROWS) \
    X(LALOAD,          laload,          0x2f, 1, "AI",   "J-",     BYTECODE_THROWS) \
    X(FALOAD,          faload,          0x30, 1, "AI",   "F",      BYTECODE_THROWS) \
    X(DALOAD,          daload,          0x31, 1, "AI",   "D-",     BYTECODE_THROWS) \
    X(AALOAD,          aaload,          0x32, 1, "AI",   "A",      BYTECODE_THROWS) \
    X(BALOAD,          baload,          0x33, 1, "AI",   "I",      BYTECODE_THROWS) \
    X(CALOAD,          caload,          0x34, 1, "AI",   "I",      BYTECODE_THROWS) \
    X(SALOAD,          saload,          0x35, 1, "AI",   "I",      BYTECODE_THROWS) \
    X(ISTORE,          istore,          0x36, 2, "I",    "",       BYTECODE_STORES) \
    X(LSTORE,          lstore,          0x37, 2, "J-",   "",       BYTECODE_STORES) \
    X(FSTORE,          fstore,          0x38, 2, "F",    "",       BYTECODE_STORES) \
    X(DSTORE,          dstore,          0x39, 2, "D-",   "",       BYTECODE_STORES) \
    X(ASTORE,          astore,          0x3a, 2, "A",    "",       BYTECODE_STORES) \
    X(ISTORE_0,        istore_0,        0x3b, 1, "I",    "",       BYTECODE_STORES) \
    X(ISTORE_1,        istore_1,        0x3c, 1, "I",    "",       BYTECODE_STORES) \
    X(ISTORE_2,        istore_2,        0x3d, 1, "I",    "",       BYTECODE_STORES) \
    X(ISTORE_3,        istore_3,        0x3e, 1, "I",    "",       BYTECODE_STORES) \
    X(LSTORE_0,        lstore_0,        0x3f, 1, "J-",   "",       BYTECODE_STORES) \
    X(LSTORE_1,        lstore_1,        0x40, 1, "J-",   "",       BYTECODE_STORES) \
    X(LSTORE_2,        lstore_2,        0x41, 1, "J-",   "",       BYTECODE_STORES) \
    X(LSTORE_3,        lstore_3,        0x42, 1, "J-",   "",       BYTECODE_STORES) \
    X(FSTORE_0,        fstore_0,        0x43, 1, "F",    "",       BYTECODE_STORES) \
    X(FSTORE_1,        fstore_1,        0x44, 1, "F",    "",       BYTECODE_STORES) \
    X(FSTORE_2,        fstore_2,        0x45, 1, "F",    "",       BYTECODE_STORES) \
    X(FSTORE_3,        fstore_3,        0x46, 1, "F",    "",       BYTECODE_STORES) \
    X(DSTORE_0,        dstore_0,        0x47, 1, "D-",   "",       BYTECODE_STORES) \
    X(DSTORE_1,        dstore_1,        0x48, 1, "D-",   "",       BYTECODE_STORES) \
    X(DSTORE_2,        dstore_2,        0x49, 1, "D-",   "",       BYTECODE_STORES) \
    X(DSTORE_3,        dstore_3,        0x4a, 1, "D-",   "",       BYTECODE_STORES) \
    X(ASTORE_0,        astore_0,        0x4b, 1, "A",    "",       BYTECODE_STORES) \
    X(ASTORE_1,        astore_1,        0x4c, 1, "A",    "",       BYTECODE_STORES) \
    X(ASTORE_2,        astore_2,        0x4d, 1, "A",    "",       BYTECODE_STORES) \
    X(ASTORE_3,        astore_3,        0x4e, 1, "A",    "",       BYTECODE_STORES) \
    X(IASTORE,         iastore,         0x4f, 1, "AII",  "",       BYTECODE_THROWS) \
    X(LASTORE,         lastore,         0x50, 1, "AIJ-", "",       BYTECODE_THROWS) \
    X(FASTORE,         fastore,         0x51, 1, "AIF",  "",       BYTECODE_THROWS) \
    X(DASTORE,         dastore,         0x52, 1, "AID-", "",       BYTECODE_THROWS) \
    X(AASTORE,         aastore,         0x53, 1, "AIA",  "",       BYTECODE_THROWS) \
    X(BASTORE,         bastore,         0x54, 1, "AII",  "",       BYTECODE_THROWS) \
    X(CASTORE,         castore,         0x55, 1, "AII",  "",       BYTECODE_THROWS) \
    X(SASTORE,         sastore,         0x56, 1, "AII",  "",       BYTECODE_THROWS) \
    X(POP,             pop,             0x57, 1, "0",    "",       BYTECODE_SHUFFLES) \
    X(POP2,            pop2,            0x58, 1, "01",   "",       BYTECODE_SHUFFLES) \
    X(DUP,             dup,             0x59, 1, "0",    "00",     BYTECODE_SHUFFLES) \
    X(DUP_X1,          dup_x1,          0x5a, 1, "01",   "101",    BYTECODE_SHUFFLES) \
    X(DUP_X2,          dup_x2,          0x5b, 1, "012",  "2012",   BYTECODE_SHUFFLES) \
    X(DUP2,            dup2,            0x5c, 1, "01",   "0101",   BYTECODE_SHUFFLES) \
    X(DUP2_X1,         dup2_x1,         0x5d, 1, "012",  "12012",  BYTECODE_SHUFFLES) \
    X(DUP2_X2,         dup2_x2,         0x5e, 1, "0123", "230123", BYTECODE_SHUFFLES) \
    X(SWAP,            swap,            0x5f, 1, "01",   "10",     BYTECODE_SHUFFLES) \
    X(IADD,            iadd,            0x60, 1, "II",   "I",      0) \
    X(LADD,            ladd,            0x61, 1, "J-J-", "J-",     0) \
    X(FADD,            fadd,            0x62, 1, "FF",   "F",      0) \
    X(DADD,            dadd,            0x63, 1, "D-D-", "D-",     0) \
    X(ISUB,            isub,            0x64, 1, "II",   "I",      0) \
    X(LSUB,            lsub,            0x65, 1, "J-J-", "J-",     0) \
    X(FSUB,            fsub,            0x66, 1, "FF",   "F",      0) \
    X(DSUB,            dsub,            0x67, 1, "D-D-", "D-",     0) \
    X(IMUL,            imul,            0x68, 1, "II",   "I",      0) \
    X(LMUL,            lmul,            0x69, 1, "J-J-", "J-",     0) \
    X(FMUL,            fmul,            0x6a, 1, "FF",   "F",      0) \
    X(DMUL,            dmul,            0x6b, 1, "D-D-", "D-",     0) \
    X(IDIV,            idiv,            0x6c, 1, "II",   "I",      BYTECODE_THROWS) \
    X(LDIV,            ldiv,            0x6d, 1, "J-J-", "J-",     BYTECODE_THROWS) \
    X(FDIV,            fdiv,            0x6e, 1, "FF",   "F",      0) \
    X(DDIV,            ddiv,            0x6f, 1, "D-D-", "D-",     0) \
    X(IREM,            irem,            0x70, 1, "II",   "I",      BYTECODE_THROWS) \
    X(LREM,            lrem,            0x71, 1, "J-J-", "J-",     BYTECODE_THROWS) \
    X(FREM,            frem,            0x72, 1, "FF",   "F",      0) \
    X(DREM,            drem,            0x73, 1, "D-D-", "D-",     0) \
    X(INEG,            ineg,            0x74, 1, "I",    "I",      0) \
    X(LNEG,            lneg,            0x75, 1, "J-",   "J-",     0) \
    X(FNEG,            fneg,            0x76, 1, "F",    "F",      0) \
    X(DNEG,            dneg,            0x77, 1, "D-",   "D-",     0) \
    X(ISHL,            ishl,            0x78, 1, "II",   "I",      0) \
    X(LSHL,            lshl,            0x79, 1, "J-I",  "J-",     0) \
    X(ISHR,            ishr,            0x7a, 1, "II",   "I",      0) \
    X(LSHR,            lshr,            0x7b, 1, "J-I",  "J-",     0) \
    X(IUSHR,           iushr,           0x7c, 1, "II",   "I",      0) \
    X(LUSHR,           lushr,           0x7d, 1, "J-I",  "J-",     0) \
    X(IAND,            iand,            0x7e, 1, "II",   "I",      0) \
    X(LAND,            land,            0x7f, 1, "J-J-", "J-",     0) \
    X(IOR,             ior,             0x80, 1, "II",   "I",      0) \
    X(LOR,             lor,             0x81, 1, "J-J-", "J-",     0) \
    X(IXOR,            ixor,            0x82, 1, "II",   "I",      0) \
    X(LXOR,            lxor,            0x83, 1, "J-J-", "J-",     0) \
    X(IINC,            iinc,            0x84, 3, "",     "",       BYTECODE_LOADS | BYTECODE_STORES) \
    X(I2L,             i2l,             0x85, 1, "I",    "J-",     0) \
    X(I2F,             i2f,             0x86, 1, "I",    "F",      0) \
    X(I2D,             i2d,             0x87, 1, "I",    "D-",     0) \
    X(L2I,             l2i,             0x88, 1, "J-",   "I",      0) \
    X(L2F,             l2f,             0x89, 1, "J-",   "F",      0) \
    X(L2D,             l2d,             0x8a, 1, "J-",   "D-",     0) \
    X(F2I,             f2i,             0x8b, 1, "F",    "I",      0) \
    X(F2L,             f2l,             0x8c, 1, "F",    "J-",     0) \
    X(F2D,             f2d,             0x8d, 1, "F",    "D-",     0) \
    X(D2I,             d2i,             0x8e, 1, "D-",   "I",      0) \
    X(D2L,             d2l,             0x8f, 1, "D-",   "J-",     0) \
    X(D2F,             d2f,             0x90, 1, "D-",   "F",      0) \
    X(I2B,             i2b,             0x91, 1, "I",    "I",      0) \
    X(I2C,             i2c,             0x92, 1, "I",    "I",      0) \
    X(I2S,             i2s,             0x93, 1, "I",    "I",      0) \
    X(LCMP,            lcmp,            0x94, 1, "J-J-", "I",      0) \
    X(FCMPL,           fcmpl,           0x95, 1, "FF",   "I",      0) \
    X(FCMPG,           fcmpg,           0x96, 1, "FF",   "I",      0) \
    X(DCMPL,           dcmpl,           0x97, 1, "D-D-", "I",      0) \
    X(DCMPG,           dcmpg,           0x98, 1, "D-D-", "I",      0) \
    X(IFEQ,            ifeq,            0x99, 3, "I",    "",       BYTECODE_BRANCHES) \
    X(IFNE,            ifne,            0x9a, 3, "I",    "",       BYTECODE_BRANCHES) \
    X(IFLT,            iflt,            0x9b, 3, "I",    "",       BYTECODE_BRANCHES) \
    X(IFGE,            ifge,            0x9c, 3, "I",    "",       BYTECODE_BRANCHES) \
    X(IFGT,            ifgt,            0x9d, 3, "I",    "",       BYTECODE_BRANCHES) \
    X(IFLE,            ifle,            0x9e, 3, "I",    "",       BYTECODE_BRANCHES) \
    X(IF_ICMPEQ,       if_icmpeq,       0x9f, 3, "II",   "",       BYTECODE_BRANCHES) \
    X(IF_ICMPNE,       if_icmpne,       0xa0, 3, "II",   "",       BYTECODE_BRANCHES) \
    X(IF_ICMPLT,       if_icmplt,       0xa1, 3, "II",   "",       BYTECODE_BRANCHES) \
    X(IF_ICMPGE,       if_icmpge,       0xa2, 3, "II",   "",       BYTECODE_BRANCHES) \
    X(IF_ICMPGT,       if_icmpgt,       0xa3, 3, "II",   "",       BYTECODE_BRANCHES) \
    X(IF_ICMPLE,       if_icmple,       0xa4, 3, "II",   "",       BYTECODE_BRANCHES) \
    X(IF_ACMPEQ,       if_acmpeq,       0xa5, 3, "AA",   "",       BYTECODE_BRANCHES) \
    X(IF_ACMPNE,       if_acmpne,       0xa6, 3, "AA",   "",       BYTECODE_BRANCHES) \
    X(GOTO,            goto,            0xa7, 3, "",     "",       BYTECODE_BRANCHES | BYTECODE_STOPS) \
    X(JSR,             jsr,             0xa8, 3, "",     "R",      BYTECODE_BRANCHES) \
    X(RET,             ret,             0xa9, 2, "",     "",       BYTECODE_LOADS | BYTECODE_STOPS) \
    X(TABLESWITCH,     tableswitch,     0xaa, 0, "I",    "",       BYTECODE_SWITCHES | BYTECODE_STOPS) \
    X(LOOKUPSWITCH,    lookupswitch,    0xab, 0, "I",    "",       BYTECODE_SWITCHES | BYTECODE_STOPS) \
    X(IRETURN,         ireturn,         0xac, 1, "I",    "", \
      BYTECODE_RETURNS | BYTECODE_STOPS | BYTECODE_THROWS) \
    X(LRETURN,         lreturn,         0xad, 1, "J-",   "", \
      BYTECODE_RETURNS | BYTECODE_STOPS | BYTECODE_THROWS) \
    X(FRETURN,         freturn,         0xae, 1, "F",    "", \
      BYTECODE_RETURNS | BYTECODE_STOPS | BYTECODE_THROWS) \
    X(DRETURN,         dreturn,         0xaf, 1, "D-",   "", \
      BYTECODE_RETURNS | BYTECODE_STOPS | BYTECODE_THROWS) \
    X(ARETURN,         areturn,         0xb0, 1, "A",    "", \
      BYTECODE_RETURNS | BYTECODE_STOPS | BYTECODE_THROWS) \
    X(RETURN,          return,          0xb1, 1, "",     "", \
      BYTECODE_RETURNS | BYTECODE_STOPS | BYTECODE_THROWS) \
    X(GETSTATIC,       getstatic,       0xb2, 3, "",     "",       BYTECODE_VARIES | BYTECODE_THROWS) \
    X(PUTSTATIC,       putstatic,       0xb3, 3, "",     "",       BYTECODE_VARIES | BYTECODE_THROWS) \
    X(GETFIELD,        getfield,        0xb4, 3, "",     "",       BYTECODE_VARIES | BYTECODE_THROWS) \
    X(PUTFIELD,        putfield,        0xb5, 3, "",     "",       BYTECODE_VARIES | BYTECODE_THROWS) \
    X(INVOKEVIRTUAL,   invokevirtual,   0xb6, 3, "",     "", \
      BYTECODE_VARIES | BYTECODE_THROWS | BYTECODE_INVOKES) \
    X(INVOKESPECIAL,   invokespecial,   0xb7, 3, "",     "", \
      BYTECODE_VARIES | BYTECODE_THROWS | BYTECODE_INVOKES) \
    X(INVOKESTATIC,    invokestatic,    0xb8, 3, "",     "", \
      BYTECODE_VARIES | BYTECODE_THROWS | BYTECODE_INVOKES) \
    X(INVOKEINTERFACE, invokeinterface, 0xb9, 5, "",     "", \
      BYTECODE_VARIES | BYTECODE_THROWS | BYTECODE_INVOKES) \
    X(INVOKEDYNAMIC,   invokedynamic,   0xba, 5, "",     "", \
      BYTECODE_VARIES | BYTECODE_THROWS | BYTECODE_INVOKES) \
    X(NEW,             new,             0xbb, 3, "",     "A",      BYTECODE_THROWS) \
    X(NEWARRAY,        newarray,        0xbc, 2, "I",    "A",      BYTECODE_THROWS) \
    X(ANEWARRAY,       anewarray,       0xbd, 3, "I",    "A",      BYTECODE_THROWS) \
    X(ARRAYLENGTH,     arraylength,     0xbe, 1, "A",    "I",      BYTECODE_THROWS) \
    X(ATHROW,          athrow,          0xbf, 1, "A",    "",       BYTECODE_STOPS | BYTECODE_THROWS) \
    X(CHECKCAST,       checkcast,       0xc0, 3, "A",    "A",      BYTECODE_THROWS) \
    X(INSTANCEOF,      instanceof,      0xc1, 3, "A",    "I",      BYTECODE_THROWS) \
    X(MONITORENTER,    monitorenter,    0xc2, 1, "A",    "",       BYTECODE_THROWS) \
    X(MONITOREXIT,     monitorexit,     0xc3, 1, "A",    "",       BYTECODE_THROWS) \
    X(WIDE,            wide,            0xc4, 0, "",     "",       0) \
    X(MULTIANEWARRAY,  multianewarray,  0xc5, 4, "",     "A",      BYTECODE_VARIES | BYTECODE_THROWS) \
    X(IFNULL,          ifnull,          0xc6, 3, "A",    "",       BYTECODE_BRANCHES) \
    X(IFNONNULL,       ifnonnull,       0xc7, 3, "A",    "",       BYTECODE_BRANCHES) \
    X(GOTO_W,          goto_w,          0xc8, 5, "",     "",       BYTECODE_BRANCHES | BYTECODE_STOPS) \
    X(JSR_W,           jsr_w,           0xc9, 5, "",     "R",      BYTECODE_BRANCHES)
// clang-format on

#define AS_CONSTANT(constant, mnemonic, opcode, length, pops, pushes, flags) BC_##constant = (opcode),
typedef enum { BYTECODES(AS_CONSTANT) BYTECODE_COUNT } Bytecode;
#undef AS_CONSTANT

// Holds no pointers, so the table needs no relocation when the library is loaded.
typedef struct {
    char name[16];
    char pops[5];
    char pushes[7];
    uint8_t pop_count;
    uint8_t push_count;
    uint8_t length;
    uint16_t flags;
} BytecodeInfo;

// Rows from BYTECODE_COUNT on are zero.
extern const BytecodeInfo bytecode_table[256];

static inline bool bytecode_has(Bytecode opcode, unsigned any_of_flags) {
    return (bytecode_table[opcode].flags & any_of_flags) != 0;
}

static inline int16_t bytecode_s2(const uint8_t *at) {
    return (int16_t)read_u16(at);
}

static inline int32_t bytecode_s4(const uint8_t *at) {
    return (int32_t)read_u32(at);
}

// Of a switch or a wide instruction.
uint32_t bytecode_varying_length(const uint8_t *code, uint32_t bci);

// The length of the instruction at `bci`.
static inline uint32_t bytecode_length(const uint8_t *code, uint32_t bci) {
    uint32_t length = bytecode_table[code[bci]].length;
    return __builtin_expect(length != 0, true) ? length : bytecode_varying_length(code, bci);
}

// The same for unverified code: 0 if the instruction is malformed or runs past `code_length`.
uint32_t bytecode_checked_length(const uint8_t *code, uint32_t code_length, uint32_t bci);

// An instruction in its general form: iload_1 and wide iload become iload, iconst_2 and bipush
// become sipush, ldc_w becomes ldc, goto_w goto and jsr_w jsr.
typedef struct {
    Bytecode opcode;
    uint32_t next;  // The following instruction's bci.
    uint32_t index; // A local, or a constant-pool entry.
    // A branch's target bci, or the immediate: sipush's value, iinc's increment, newarray's type
    // code, multianewarray's dimensions, invokeinterface's count.
    int32_t operand;
} Instruction;

Instruction bytecode_decode(const uint8_t *code, uint32_t bci);

// Either kind of switch, as cases in ascending order of key.
typedef struct {
    const uint8_t *cases;
    uint32_t bci;
    uint32_t count;
    uint32_t default_target;
    int32_t low; // Of a tableswitch.
    bool is_table;
} BytecodeSwitch;

BytecodeSwitch bytecode_switch(const uint8_t *code, uint32_t bci);
int32_t bytecode_switch_key(const BytecodeSwitch *cases, uint32_t index);
// Case `count` is the default.
uint32_t bytecode_switch_target(const BytecodeSwitch *cases, uint32_t index);
// The bci at which execution continues for `key`.
uint32_t bytecode_switch_select(const BytecodeSwitch *cases, int32_t key);

#endif
