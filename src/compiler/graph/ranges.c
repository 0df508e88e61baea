#include "compiler/graph/ranges.h"

IntRange range_of_storage(Storage storage) {
    static const IntRange narrow[] = {
        [STORAGE_INT8] = {INT8_MIN, INT8_MAX},
        [STORAGE_UINT8] = {0, UINT8_MAX},
        [STORAGE_INT16] = {INT16_MIN, INT16_MAX},
        [STORAGE_UINT16] = {0, UINT16_MAX},
    };
    return storage < STORAGE_INT ? narrow[storage] : RANGE_ANY;
}

static IntRange range_of_product(IntRange left, int64_t low, int64_t high) {
    int64_t corners[] = {left.low * low, left.low * high, left.high * low, left.high * high};
    return range_between(MIN(MIN(corners[0], corners[1]), MIN(corners[2], corners[3])),
                         MAX(MAX(corners[0], corners[1]), MAX(corners[2], corners[3])));
}

static IntRange range_of_and(IntRange left, IntRange right) {
    if (left.low < 0 && right.low < 0) {
        return RANGE_ANY;
    }
    return (IntRange){0, MIN(left.low < 0 ? INT32_MAX : left.high, right.low < 0 ? INT32_MAX : right.high)};
}

static IntRange range_of_or(IntRange left, IntRange right) {
    if (left.low < 0 || right.low < 0) {
        return RANGE_ANY;
    }
    return (IntRange){0, (int32_t)(round_up_to_power_of_two((size_t)MAX(left.high, right.high) + 1) - 1)};
}

static IntRange range_of_shift(Operation op, IntRange value, IntRange count) {
    bool is_fixed = count.low == count.high;
    int bits = count.low & 31;
    if (op == OP_SHIFT_LEFT) {
        return is_fixed ? range_of_product(value, (int64_t)1 << bits, (int64_t)1 << bits) : RANGE_ANY;
    }
    if (op == OP_SHIFT_RIGHT_UNSIGNED && value.low < 0) {
        return is_fixed ? range_between(0, UINT32_MAX >> bits) : RANGE_ANY;
    }
    return is_fixed ? (IntRange){value.low >> bits, value.high >> bits} : range_join(value, (IntRange){0, 0});
}

static IntRange range_of_remainder(IntRange dividend, IntRange divisor) {
    int64_t limit = MAX(MAX(-(int64_t)divisor.low, (int64_t)divisor.high) - 1, 0);
    return range_between(MAX(-limit, MIN(dividend.low, 0)), MIN(limit, MAX(dividend.high, 0)));
}

IntRange range_of_operation(Operation op, IntRange left, IntRange right) {
    switch (op) {
    case OP_ADD:
        return range_between((int64_t)left.low + right.low, (int64_t)left.high + right.high);
    case OP_SUBTRACT:
        return range_between((int64_t)left.low - right.high, (int64_t)left.high - right.low);
    case OP_MULTIPLY:
        return range_of_product(left, right.low, right.high);
    case OP_MIN:
        return (IntRange){MIN(left.low, right.low), MIN(left.high, right.high)};
    case OP_MAX:
        return (IntRange){MAX(left.low, right.low), MAX(left.high, right.high)};
    case OP_AND:
        return range_of_and(left, right);
    case OP_OR:
    case OP_XOR:
        return range_of_or(left, right);
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
    case OP_SHIFT_RIGHT_UNSIGNED:
        return range_of_shift(op, left, right);
    case OP_DIVIDE:
        return right.low >= 0 ? range_join(left, (IntRange){0, 0}) : RANGE_ANY;
    case OP_REMAINDER:
        return range_of_remainder(left, right);
    default:
        return RANGE_ANY;
    }
}

// The bounds of a LONG that has been shifted or masked down to the size of an int.
static IntRange range_of_truncation(const Graph *graph, const Node *wide) {
    if (wide->type != VALUE_LONG || !node_has(wide, OPERATION_FLOATS) || wide->input_count != 2 ||
        graph_input(graph, wide, 1)->op != OP_CONSTANT) {
        return RANGE_ANY;
    }
    int64_t constant = graph_input(graph, wide, 1)->bits;
    if (wide->op == OP_AND && constant >= 0) {
        return range_between(0, constant);
    }
    if (wide->op == OP_SHIFT_RIGHT_UNSIGNED && (constant & 63) > 32) {
        return range_between(0, (int64_t)(UINT64_MAX >> (constant & 63)));
    }
    return RANGE_ANY;
}

IntRange range_from_inputs(const Graph *graph, const Node *node) {
    if (node->op == OP_CONSTANT) {
        return range_between(node->bits, node->bits);
    }
    const Node *first = graph_input(graph, node, 0);
    switch (node->op) {
    case OP_NEGATE:
        return range_between(-(int64_t)first->range.high, -(int64_t)first->range.low);
    case OP_ABSOLUTE:
        return range_between(0, MAX(-(int64_t)first->range.low, (int64_t)first->range.high));
    case OP_COUNT_ONES:
    case OP_COUNT_LEADING_ZEROS:
    case OP_COUNT_TRAILING_ZEROS:
        return (IntRange){0, first->type == VALUE_LONG ? 64 : 32};
    case OP_COMPARE:
        return (IntRange){-1, 1};
    case OP_NARROW:
        return range_of_storage(node->narrow);
    case OP_CONVERT:
        return range_of_truncation(graph, first);
    case OP_SELECT:
        return range_join(graph_input(graph, node, 2)->range, graph_input(graph, node, 3)->range);
    default:
        return node->input_count == 2 ? range_of_operation(node->op, first->range, graph_input(graph, node, 1)->range)
                                      : RANGE_ANY;
    }
}
