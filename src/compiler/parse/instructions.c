// Sends each instruction to what parses it, and does locals, the stack and arithmetic itself.
#include "compiler/parse/calls.h"
#include "compiler/parse/constants.h"
#include "compiler/parse/control.h"
#include "compiler/parse/emit.h"
#include "compiler/parse/exceptions.h"
#include "compiler/parse/locks.h"
#include "compiler/parse/objects.h"
#include "compiler/parse/paths.h"
#include "compiler/parse/runtime_calls.h"
#include "compiler/parse/type_tests.h"

static ValueType pushed_type(Bytecode opcode) {
    return java_value_type(type_from_letter(bytecode_table[opcode].pushes[0]));
}

static void parse_small_constant(Parser *parser, Bytecode opcode) {
    static const int64_t bits[] = {
        [BC_LCONST_1] = 1,
        [BC_FCONST_1] = 0x3f800000,
        [BC_FCONST_2] = 0x40000000,
        [BC_DCONST_1] = 0x3ff0000000000000,
    };
    parser_push(parser, value_constant(parser->graph, pushed_type(opcode), bits[opcode]));
}

static NodeId read_local(Parser *parser, uint32_t index) {
    NodeId value = parser->scope->locals[index];
    if (value == NO_NODE) {
        parser_give_up(parser, "it reads a local that may be unset");
        return value_int(parser->graph, 0);
    }
    return value;
}

static void store_local(Parser *parser, uint32_t index) {
    NodeId value = parser_pop(parser);
    parser->scope->locals[index] = value;
    if (value_type_is_wide(parser_node(parser, value)->type)) {
        parser->scope->locals[index + 1] = NO_NODE;
    }
}

static void shuffle(Scope *scope, Bytecode opcode) {
    const BytecodeInfo *info = &bytecode_table[opcode];
    NodeId popped[4];
    scope->stack_count -= info->pop_count;
    for (uint32_t i = 0; i < info->pop_count; i++) {
        popped[i] = scope->stack[scope->stack_count + i];
    }
    for (uint32_t i = 0; i < info->push_count; i++) {
        scope->stack[scope->stack_count++] = popped[info->pushes[i] - '0'];
    }
}

static void parse_binary(Parser *parser, Operation op) {
    NodeId right = parser_pop(parser);
    NodeId left = parser_pop(parser);
    parser_push(parser, value_binary(parser->graph, op, left, right));
}

static void parse_division(Parser *parser, Operation op) {
    NodeId divisor = parser_pop(parser);
    NodeId dividend = parser_pop(parser);
    check_divisor(parser, divisor);
    parser_push(parser, emit_division(parser, op, dividend, divisor));
}

static void parse_float_remainder(Parser *parser, ValueType type) {
    NodeId operands[2];
    operands[1] = value_convert(parser->graph, parser_pop(parser), VALUE_DOUBLE);
    operands[0] = value_convert(parser->graph, parser_pop(parser), VALUE_DOUBLE);
    NodeId remainder = emit_leaf_call(parser, &function_float_remainder, VALUE_DOUBLE, operands, 2);
    parser_push(parser, value_convert(parser->graph, remainder, type));
}

static void parse_compare(Parser *parser, Bytecode opcode) {
    NodeId right = parser_pop(parser);
    NodeId left = parser_pop(parser);
    parser_push(parser, value_compare(parser->graph, left, right, opcode == BC_FCMPG || opcode == BC_DCMPG ? 1 : -1));
}

static void parse_arithmetic(Parser *parser, Bytecode opcode) {
    static const uint8_t plain[] = {OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_FLOAT_DIVIDE};
    static const uint8_t bitwise[] = {OP_SHIFT_LEFT, OP_SHIFT_RIGHT, OP_SHIFT_RIGHT_UNSIGNED, OP_AND, OP_OR, OP_XOR};
    static const uint8_t narrow[] = {STORAGE_INT8, STORAGE_UINT16, STORAGE_INT16};
    Graph *graph = parser->graph;
    switch (opcode) {
    case BC_IDIV:
    case BC_LDIV:
        parse_division(parser, OP_DIVIDE);
        break;
    case BC_IREM:
    case BC_LREM:
        parse_division(parser, OP_REMAINDER);
        break;
    case BC_FREM:
    case BC_DREM:
        parse_float_remainder(parser, pushed_type(opcode));
        break;
    case BC_INEG ... BC_DNEG:
        parser_push(parser, value_unary(graph, OP_NEGATE, pushed_type(opcode), parser_pop(parser)));
        break;
    case BC_ISHL ... BC_LXOR:
        parse_binary(parser, bitwise[(opcode - BC_ISHL) / 2]);
        break;
    case BC_I2L ... BC_D2F:
        parser_push(parser, value_convert(graph, parser_pop(parser), pushed_type(opcode)));
        break;
    case BC_I2B ... BC_I2S:
        parser_push(parser, value_narrow(graph, parser_pop(parser), narrow[opcode - BC_I2B]));
        break;
    case BC_LCMP ... BC_DCMPG:
        parse_compare(parser, opcode);
        break;
    default:
        parse_binary(parser, plain[(opcode - BC_IADD) / 4]);
        break;
    }
}

static void parse_throw(Parser *parser) {
    NodeId exception = parser_pop(parser);
    check_null(parser, exception);
    exception_dispatch(parser, exception);
}

// The plan has assumed that the local still holds what the subroutine first stored in it.
static void parse_subroutine_return(Parser *parser, uint32_t local) {
    const Region *target = parser->scope->region->targets[0];
    if (node_is_constant(parser_node(parser, parser->scope->locals[local]), target->block->start)) {
        path_jump(parser, target);
    } else {
        parser_give_up(parser, "it moves a return address");
    }
}

static void parse_array_length(Parser *parser) {
    NodeId array = parser_pop(parser);
    check_null(parser, array);
    parser_push(parser, emit_array_length(parser, array));
}

static void parse_object_instruction(Parser *parser, const Instruction *instruction) {
    switch (instruction->opcode) {
    case BC_GETSTATIC ... BC_PUTFIELD:
        parse_field_access(parser, instruction);
        break;
    case BC_INVOKEVIRTUAL ... BC_INVOKEDYNAMIC:
        parse_invoke(parser, instruction);
        break;
    case BC_NEW:
        parse_new(parser, instruction->index);
        break;
    case BC_ARRAYLENGTH:
        parse_array_length(parser);
        break;
    case BC_ATHROW:
        parse_throw(parser);
        break;
    case BC_CHECKCAST:
        parse_check_cast(parser, instruction->index);
        break;
    case BC_INSTANCEOF:
        parse_instance_of(parser, instruction);
        break;
    case BC_MONITORENTER:
        parse_monitor_enter(parser, instruction->next);
        break;
    case BC_MONITOREXIT:
        parse_monitor_exit(parser);
        break;
    default:
        parse_new_array(parser, instruction);
        break;
    }
}

void parse_instruction(Parser *parser, const Instruction *instruction) {
    Scope *scope = parser->scope;
    Bytecode opcode = instruction->opcode;
    switch (opcode) {
    case BC_NOP:
        break;
    case BC_ACONST_NULL:
        parser_push(parser, value_null(parser->graph));
        break;
    case BC_LCONST_0 ... BC_DCONST_1:
        parse_small_constant(parser, opcode);
        break;
    case BC_SIPUSH:
        parser_push(parser, value_int(parser->graph, instruction->operand));
        break;
    case BC_LDC ... BC_LDC2_W:
        parse_load_constant(parser, instruction->index);
        break;
    case BC_ILOAD ... BC_ALOAD:
        parser_push(parser, read_local(parser, instruction->index));
        break;
    case BC_IALOAD ... BC_SALOAD:
        parse_array_load(parser, opcode);
        break;
    case BC_ISTORE ... BC_ASTORE:
        store_local(parser, instruction->index);
        break;
    case BC_IASTORE ... BC_SASTORE:
        parse_array_store(parser, opcode);
        break;
    case BC_POP ... BC_SWAP:
        shuffle(scope, opcode);
        break;
    case BC_IINC:
        scope->locals[instruction->index] =
            value_with_constant(parser->graph, OP_ADD, read_local(parser, instruction->index), instruction->operand);
        break;
    case BC_IADD ... BC_LXOR:
    case BC_I2L ... BC_DCMPG:
        parse_arithmetic(parser, opcode);
        break;
    case BC_IFEQ ... BC_IF_ACMPNE:
    case BC_IFNULL:
    case BC_IFNONNULL:
        parse_branch(parser, instruction);
        break;
    case BC_GOTO:
        path_jump_to_bci(parser, (uint32_t)instruction->operand);
        break;
    case BC_JSR:
        parser_push(parser, value_int(parser->graph, (int32_t)instruction->next));
        path_jump(parser, scope->region->targets[0]);
        break;
    case BC_RET:
        parse_subroutine_return(parser, instruction->index);
        break;
    case BC_TABLESWITCH:
    case BC_LOOKUPSWITCH:
        parse_switch(parser);
        break;
    case BC_IRETURN ... BC_RETURN:
        parse_return(parser, opcode);
        break;
    default:
        parse_object_instruction(parser, instruction);
        break;
    }
}
