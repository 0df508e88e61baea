// Computes operations on constants.
#include "compiler/graph/folding.h"
#include "compiler/graph/values.h"

#include <string.h>

static double floating_value(const Node *constant) {
    if (constant->type == VALUE_FLOAT) {
        uint32_t bits = (uint32_t)constant->bits;
        float number = 0;
        memcpy(&number, &bits, sizeof number);
        return number;
    }
    double number = 0;
    memcpy(&number, &constant->bits, sizeof number);
    return number;
}

static NodeId float_constant(Graph *graph, float number) {
    uint32_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return value_constant(graph, VALUE_FLOAT, bits);
}

// A double is so much wider than a float that rounding one arithmetic result twice does no harm.
static NodeId floating_constant(Graph *graph, ValueType type, double number) {
    if (__builtin_isnan(number)) {
        return NO_NODE; // Which NaN it is shows in the raw bits, so the processor decides.
    }
    int64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return type == VALUE_FLOAT ? float_constant(graph, (float)number) : value_constant(graph, VALUE_DOUBLE, bits);
}

static NodeId fold_floating(Graph *graph, const Node *node) {
    double left = floating_value(graph_input(graph, node, 0));
    double right = floating_value(graph_input(graph, node, node->input_count - 1));
    switch (node->op) {
    case OP_ADD:
        return floating_constant(graph, node->type, left + right);
    case OP_SUBTRACT:
        return floating_constant(graph, node->type, left - right);
    case OP_MULTIPLY:
        return floating_constant(graph, node->type, left * right);
    case OP_FLOAT_DIVIDE:
        return floating_constant(graph, node->type, left / right);
    case OP_NEGATE:
        return floating_constant(graph, node->type, -left);
    default:
        return NO_NODE;
    }
}

static NodeId fold_conversion(Graph *graph, ValueType type, const Node *operand) {
    if (operand->type == type) {
        return value_constant(graph, type, operand->bits);
    }
    if (!value_type_is_floating(operand->type)) {
        if (type == VALUE_FLOAT) {
            return float_constant(graph, (float)operand->bits);
        }
        return type == VALUE_DOUBLE ? floating_constant(graph, type, (double)operand->bits)
                                    : value_constant(graph, type, operand->bits);
    }
    double number = floating_value(operand);
    if (value_type_is_floating(type)) {
        return floating_constant(graph, type, number);
    }
    double limit = type == VALUE_INT ? 0x1p31 : 0x1p63;
    return number > -limit && number < limit ? value_constant(graph, type, (int64_t)number) : NO_NODE;
}

static int32_t compare(const Node *left, const Node *right, int32_t unordered) {
    if (!value_type_is_floating(left->type)) {
        return (left->bits > right->bits) - (left->bits < right->bits);
    }
    double first = floating_value(left);
    double second = floating_value(right);
    return __builtin_isunordered(first, second) ? unordered : (first > second) - (first < second);
}

// `bits` has only the operand's `width`.
static NodeId fold_integer_unary(Graph *graph, const Node *node, int64_t value, uint64_t bits, int width) {
    switch (node->op) {
    case OP_NEGATE:
        return value_constant(graph, node->type, (int64_t)-bits);
    case OP_ABSOLUTE:
        return value_constant(graph, node->type, value < 0 ? (int64_t)-bits : value);
    case OP_REVERSE_BYTES:
        return value_constant(graph, node->type, (int64_t)(__builtin_bswap64(bits) >> (64 - width)));
    case OP_COUNT_ONES:
        return value_int(graph, __builtin_popcountll(bits));
    case OP_COUNT_LEADING_ZEROS:
        return value_int(graph, bits == 0 ? width : __builtin_clzll(bits) - (64 - width));
    case OP_COUNT_TRAILING_ZEROS:
        return value_int(graph, bits == 0 ? width : __builtin_ctzll(bits));
    case OP_ZERO_EXTEND:
        return value_long(graph, (int64_t)bits);
    case OP_NARROW: {
        int64_t narrowed[] = {(int8_t)value, (uint8_t)value, (int16_t)value, (uint16_t)value};
        return value_constant(graph, VALUE_INT, narrowed[node->narrow]);
    }
    default:
        return NO_NODE;
    }
}

static uint64_t integer_binary(Operation op, int64_t left, uint64_t left_bits, int64_t right, int width) {
    int count = (int)(right & (width - 1));
    switch (op) {
    case OP_ADD:
        return left_bits + (uint64_t)right;
    case OP_SUBTRACT:
        return left_bits - (uint64_t)right;
    case OP_MULTIPLY:
        return left_bits * (uint64_t)right;
    case OP_MULTIPLY_HIGH:
        return (uint64_t)((__int128)left * right >> 64);
    case OP_MIN:
        return (uint64_t)(left < right ? left : right);
    case OP_MAX:
        return (uint64_t)(left > right ? left : right);
    case OP_AND:
        return left_bits & (uint64_t)right;
    case OP_OR:
        return left_bits | (uint64_t)right;
    case OP_XOR:
        return left_bits ^ (uint64_t)right;
    case OP_SHIFT_LEFT:
        return left_bits << count;
    case OP_SHIFT_RIGHT:
        return (uint64_t)(left >> count);
    case OP_SHIFT_RIGHT_UNSIGNED:
        return left_bits >> count;
    default: // OP_ROTATE_LEFT
        return left_bits << count | left_bits >> (-count & (width - 1));
    }
}

NodeId fold_constants(Graph *graph, const Node *node) {
    const Node *first = graph_input(graph, node, 0);
    if (node->op == OP_CONVERT) {
        return fold_conversion(graph, node->type, first);
    }
    if (node->op == OP_REINTERPRET) {
        return node->type == VALUE_META ? NO_NODE : value_constant(graph, node->type, first->bits);
    }
    if (node->op == OP_COMPARE) {
        return value_int(graph, compare(first, graph_input(graph, node, 1), node->unordered));
    }
    if (value_type_is_floating(node->type)) {
        return fold_floating(graph, node);
    }
    int width = first->type == VALUE_LONG ? 64 : 32;
    uint64_t bits = width == 64 ? (uint64_t)first->bits : (uint32_t)first->bits;
    if (node->input_count == 1) {
        return fold_integer_unary(graph, node, first->bits, bits, width);
    }
    uint64_t result = integer_binary(node->op, first->bits, bits, graph_input(graph, node, 1)->bits, width);
    return value_constant(graph, node->type, (int64_t)result);
}
