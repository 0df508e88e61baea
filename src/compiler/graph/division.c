// Division by a constant, as a multiplication: Granlund and Montgomery, "Division by invariant
// integers using multiplication" (1994).
#include "compiler/graph/folding.h"
#include "compiler/graph/values.h"

typedef unsigned __int128 Wide;

// 2^shift / divisor, rounded up.
static Wide reciprocal(uint64_t divisor, int shift) {
    return ((Wide)1 << shift) / divisor + 1;
}

// The least shift from `least` on whose reciprocal is exact enough for dividends of `width` signed bits.
static int reciprocal_shift(uint64_t divisor, int width, int least) {
    int shift = least;
    while (reciprocal(divisor, shift) * divisor - ((Wide)1 << shift) > (Wide)1 << (shift - width + 1)) {
        shift++;
    }
    return shift;
}

// These two round down, so the quotient of a negative dividend is one too small.
static NodeId scale_int(Graph *graph, NodeId dividend, uint64_t divisor) {
    int shift = reciprocal_shift(divisor, 32, 32);
    NodeId product = value_with_constant(graph, OP_MULTIPLY, value_convert(graph, dividend, VALUE_LONG),
                                         (int64_t)reciprocal(divisor, shift));
    return value_convert(graph, value_with_constant(graph, OP_SHIFT_RIGHT, product, shift), VALUE_INT);
}

static NodeId scale_long(Graph *graph, NodeId dividend, uint64_t divisor) {
    int shift = reciprocal_shift(divisor, 64, 64);
    int64_t factor = (int64_t)reciprocal(divisor, shift);
    NodeId high = value_with_constant(graph, OP_MULTIPLY_HIGH, dividend, factor);
    if (factor < 0) { // It has wrapped, and is 2^64 too small.
        high = value_binary(graph, OP_ADD, high, dividend);
    }
    return value_with_constant(graph, OP_SHIFT_RIGHT, high, shift - 64);
}

static NodeId divide_by_positive(Graph *graph, NodeId dividend, uint64_t divisor, bool is_non_negative) {
    ValueType type = graph_node(graph, dividend)->type;
    int width = type == VALUE_LONG ? 64 : 32;
    if (divisor == 1) {
        return dividend;
    }
    NodeId sign = is_non_negative ? value_constant(graph, type, 0)
                                  : value_with_constant(graph, OP_SHIFT_RIGHT, dividend, width - 1);
    if ((divisor & (divisor - 1)) == 0) {
        int bits = __builtin_ctzll(divisor);
        NodeId bias = value_with_constant(graph, OP_SHIFT_RIGHT_UNSIGNED,
                                          bits == 1 && !is_non_negative ? dividend : sign, width - bits);
        return value_with_constant(graph, OP_SHIFT_RIGHT, value_binary(graph, OP_ADD, dividend, bias), bits);
    }
    NodeId scaled = type == VALUE_LONG ? scale_long(graph, dividend, divisor) : scale_int(graph, dividend, divisor);
    return value_binary(graph, OP_SUBTRACT, scaled, sign);
}

NodeId fold_division(Graph *graph, Operation op, NodeId dividend, int64_t divisor, bool dividend_is_non_negative) {
    uint64_t magnitude = divisor < 0 ? -(uint64_t)divisor : (uint64_t)divisor;
    if (op == OP_REMAINDER && dividend_is_non_negative && (magnitude & (magnitude - 1)) == 0) {
        return value_with_constant(graph, OP_AND, dividend, (int64_t)(magnitude - 1));
    }
    NodeId quotient = divide_by_positive(graph, dividend, magnitude, dividend_is_non_negative);
    if (op == OP_REMAINDER) {
        return value_binary(graph, OP_SUBTRACT, dividend,
                            value_with_constant(graph, OP_MULTIPLY, quotient, (int64_t)magnitude));
    }
    return divisor < 0 ? value_unary(graph, OP_NEGATE, graph_node(graph, dividend)->type, quotient) : quotient;
}
