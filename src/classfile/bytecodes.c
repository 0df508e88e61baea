#include "classfile/bytecodes.h"

#include <stddef.h>

#define AS_INFO(constant, mnemonic, opcode, length, pops, pushes, flags) \
    [opcode] = {#mnemonic, pops, pushes, sizeof(pops) - 1, sizeof(pushes) - 1, length, flags},
const BytecodeInfo bytecode_table[256] = {BYTECODES(AS_INFO)};
#undef AS_INFO

// A switch's operands start at the next multiple of four.
static uint32_t switch_operands(uint32_t bci) {
    return (bci + 4) & ~3U;
}

// Wide enough for any operands, and not positive if the count of cases is impossible.
static int64_t switch_length(const uint8_t *code, uint32_t bci) {
    uint32_t operands = switch_operands(bci);
    int64_t first = bytecode_s4(code + operands + 4);
    if (code[bci] == BC_LOOKUPSWITCH) {
        return first < 0 ? 0 : operands - bci + 8 + (8 * first);
    }
    int64_t count = bytecode_s4(code + operands + 8) - first + 1;
    return count <= 0 ? 0 : operands - bci + 12 + (4 * count);
}

uint32_t bytecode_varying_length(const uint8_t *code, uint32_t bci) {
    if (code[bci] == BC_WIDE) {
        return code[bci + 1] == BC_IINC ? 6 : 4;
    }
    return (uint32_t)switch_length(code, bci);
}

static bool can_be_widened(Bytecode opcode) {
    return bytecode_has(opcode, BYTECODE_LOADS | BYTECODE_STORES) && bytecode_table[opcode].length > 1;
}

uint32_t bytecode_checked_length(const uint8_t *code, uint32_t code_length, uint32_t bci) {
    Bytecode opcode = code[bci];
    int64_t length = bytecode_table[opcode].length;
    if (opcode == BC_WIDE && bci + 1 < code_length && can_be_widened(code[bci + 1])) {
        length = bytecode_length(code, bci);
    } else if (bytecode_has(opcode, BYTECODE_SWITCHES) &&
               switch_operands(bci) + (opcode == BC_TABLESWITCH ? 12 : 8) <= code_length) {
        length = switch_length(code, bci);
    }
    return length <= code_length - bci ? (uint32_t)length : 0;
}

// Unfolds the one-byte instructions whose operand is part of the opcode.
static void decode_short_form(Instruction *instruction) {
    Bytecode opcode = instruction->opcode;
    if (opcode >= BC_ICONST_M1 && opcode <= BC_ICONST_5) {
        instruction->opcode = BC_SIPUSH;
        instruction->operand = (int32_t)opcode - BC_ICONST_0;
    } else if (opcode >= BC_ILOAD_0 && opcode <= BC_ALOAD_3) {
        instruction->opcode = BC_ILOAD + ((opcode - BC_ILOAD_0) / 4);
        instruction->index = (opcode - BC_ILOAD_0) % 4;
    } else if (opcode >= BC_ISTORE_0 && opcode <= BC_ASTORE_3) {
        instruction->opcode = BC_ISTORE + ((opcode - BC_ISTORE_0) / 4);
        instruction->index = (opcode - BC_ISTORE_0) % 4;
    }
}

Instruction bytecode_decode(const uint8_t *code, uint32_t bci) {
    const uint8_t *at = code + bci;
    uint32_t length = bytecode_length(code, bci);
    Instruction result = {.opcode = *at, .next = bci + length};
    if (length == 1) {
        decode_short_form(&result);
        return result;
    }
    switch (result.opcode) {
    case BC_BIPUSH:
    case BC_SIPUSH:
        result.opcode = BC_SIPUSH;
        result.operand = length == 2 ? (int8_t)at[1] : bytecode_s2(at + 1);
        break;
    case BC_LDC_W:
        result.opcode = BC_LDC;
        result.index = read_u16(at + 1);
        break;
    case BC_IINC:
        result.index = at[1];
        result.operand = (int32_t)(int8_t)at[2];
        break;
    case BC_NEWARRAY:
        result.operand = at[1];
        break;
    case BC_INVOKEINTERFACE:
    case BC_MULTIANEWARRAY:
        result.index = read_u16(at + 1);
        result.operand = at[3];
        break;
    case BC_WIDE:
        result.opcode = at[1];
        result.index = read_u16(at + 2);
        result.operand = result.opcode == BC_IINC ? bytecode_s2(at + 4) : 0;
        break;
    case BC_GOTO_W:
    case BC_JSR_W:
        result.opcode = result.opcode == BC_GOTO_W ? BC_GOTO : BC_JSR;
        result.operand = (int32_t)(bci + (uint32_t)bytecode_s4(at + 1));
        break;
    case BC_TABLESWITCH:
    case BC_LOOKUPSWITCH:
        break;
    default:
        if (bytecode_has(result.opcode, BYTECODE_BRANCHES)) {
            result.operand = (int32_t)bci + bytecode_s2(at + 1);
        } else {
            result.index = length == 2 ? at[1] : read_u16(at + 1);
        }
    }
    return result;
}

BytecodeSwitch bytecode_switch(const uint8_t *code, uint32_t bci) {
    const uint8_t *operands = code + switch_operands(bci);
    BytecodeSwitch result = {
        .bci = bci,
        .default_target = bci + (uint32_t)bytecode_s4(operands),
        .is_table = code[bci] == BC_TABLESWITCH,
    };
    if (result.is_table) {
        result.low = bytecode_s4(operands + 4);
        result.count = (uint32_t)bytecode_s4(operands + 8) - (uint32_t)result.low + 1;
        result.cases = operands + 12;
    } else {
        result.count = (uint32_t)bytecode_s4(operands + 4);
        result.cases = operands + 8;
    }
    return result;
}

int32_t bytecode_switch_key(const BytecodeSwitch *cases, uint32_t index) {
    return cases->is_table ? cases->low + (int32_t)index : bytecode_s4(cases->cases + ((size_t)8 * index));
}

uint32_t bytecode_switch_target(const BytecodeSwitch *cases, uint32_t index) {
    if (index >= cases->count) {
        return cases->default_target;
    }
    uint32_t offset = cases->is_table ? 4 * index : (8 * index) + 4;
    return cases->bci + (uint32_t)bytecode_s4(cases->cases + offset);
}

uint32_t bytecode_switch_select(const BytecodeSwitch *cases, int32_t key) {
    if (cases->is_table) {
        return bytecode_switch_target(cases, (uint32_t)key - (uint32_t)cases->low);
    }
    uint32_t low = 0;
    uint32_t high = cases->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        int32_t candidate = bytecode_switch_key(cases, middle);
        if (candidate == key) {
            return bytecode_switch_target(cases, middle);
        }
        if (candidate < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return cases->default_target;
}
