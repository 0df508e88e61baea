#include "compiler/graph/folding.h"

#include "compiler/graph/comparisons.h"
#include "compiler/graph/ranges.h"
#include "compiler/graph/values.h"

static int64_t width_of(const Node *node) {
    return node->type == VALUE_LONG ? 64 : 32;
}

// Whether the node is `op` with a constant on the right, and which.
static bool has_constant(const Graph *graph, const Node *node, Operation op, int64_t *constant) {
    if (node->op != op || graph_input(graph, node, 1)->op != OP_CONSTANT) {
        return false;
    }
    *constant = graph_input(graph, node, 1)->bits;
    return true;
}

// (x op c) op d is x op (c op d).
static NodeId merge_constants(Graph *graph, const Node *node) {
    const Node *left = graph_input(graph, node, 0);
    int64_t constant = 0;
    if (!has_constant(graph, left, node->op, &constant)) {
        return NO_NODE;
    }
    NodeId merged = value_binary(graph, node->op, left->inputs[1], node->inputs[1]);
    return value_binary(graph, node->op, left->inputs[0], merged);
}

static NodeId fold_mask(Graph *graph, const Node *node, int64_t mask) {
    const Node *left = graph_input(graph, node, 0);
    if (mask == 0 || mask == -1) {
        return node->inputs[mask == 0];
    }
    if (node->type == VALUE_LONG) {
        bool extends_int = left->op == OP_CONVERT && graph_input(graph, left, 0)->type == VALUE_INT;
        return extends_int && mask == UINT32_MAX ? value_unary(graph, OP_ZERO_EXTEND, VALUE_LONG, left->inputs[0])
                                                 : merge_constants(graph, node);
    }
    if (is_power_of_two(mask + 1) && left->range.low >= 0 && left->range.high <= mask) {
        return node->inputs[0];
    }
    if (left->op == OP_NARROW && mask > 0 && mask >> (8 << storage_size_log2(left->narrow)) == 0) {
        return value_binary(graph, OP_AND, left->inputs[0], node->inputs[1]);
    }
    return merge_constants(graph, node);
}

static NodeId fold_product(Graph *graph, const Node *node, int64_t factor) {
    if (factor == 0) {
        return node->inputs[1];
    }
    if (factor == -1) {
        return value_unary(graph, OP_NEGATE, node->type, node->inputs[0]);
    }
    if (is_power_of_two(factor)) {
        return value_with_constant(graph, OP_SHIFT_LEFT, node->inputs[0], __builtin_ctzll((uint64_t)factor));
    }
    return merge_constants(graph, node);
}

static NodeId fold_shift(Graph *graph, const Node *node, int64_t count) {
    int64_t masked = count & (width_of(node) - 1);
    if (masked == 0) {
        return node->inputs[0];
    }
    if (masked != count) {
        return value_with_constant(graph, node->op, node->inputs[0], masked);
    }
    const Node *left = graph_input(graph, node, 0);
    int64_t earlier = 0;
    if (has_constant(graph, left, node->op, &earlier) && earlier + count < width_of(node)) {
        return value_with_constant(graph, node->op, left->inputs[0], earlier + count);
    }
    // The shift undoes one that lost no bits, as when a string's length is scaled and scaled back.
    if (node->op == OP_SHIFT_RIGHT && node->type == VALUE_INT && has_constant(graph, left, OP_SHIFT_LEFT, &earlier) &&
        earlier == count &&
        range_is_within(graph_input(graph, left, 0)->range, (IntRange){INT32_MIN >> count, INT32_MAX >> count})) {
        return left->inputs[0];
    }
    return NO_NODE;
}

static NodeId fold_with_constant(Graph *graph, const Node *node, int64_t constant) {
    switch (node->op) {
    case OP_SUBTRACT:
        return value_with_constant(graph, OP_ADD, node->inputs[0], (int64_t) - (uint64_t)constant);
    case OP_ADD:
    case OP_OR:
    case OP_XOR:
        return constant == 0 ? node->inputs[0] : merge_constants(graph, node);
    case OP_AND:
        return fold_mask(graph, node, constant);
    case OP_MULTIPLY:
        return fold_product(graph, node, constant);
    default:
        return operation_is_shift(node->op) ? fold_shift(graph, node, constant) : NO_NODE;
    }
}

static NodeId fold_sum(Graph *graph, const Node *node) {
    for (uint32_t side = 0; side < 2; side++) {
        const Node *term = graph_input(graph, node, side);
        NodeId other = node->inputs[1 - side];
        int64_t constant = 0;
        if (term->op == OP_SUBTRACT && term->inputs[1] == other) {
            return term->inputs[0];
        }
        if (term->op == OP_NEGATE) {
            return value_binary(graph, OP_SUBTRACT, other, term->inputs[0]);
        }
        // Constants move outwards, where they meet each other and fit into addresses.
        if (has_constant(graph, term, OP_ADD, &constant) && graph_node(graph, other)->op != OP_CONSTANT &&
            constant >= INT8_MIN && constant <= INT8_MAX && graph_input(graph, term, 0)->op != OP_PHI) {
            return value_with_constant(graph, OP_ADD, value_binary(graph, OP_ADD, term->inputs[0], other), constant);
        }
    }
    return NO_NODE;
}

static NodeId fold_difference(Graph *graph, const Node *node) {
    const Node *left = graph_input(graph, node, 0);
    const Node *right = graph_input(graph, node, 1);
    if (left == right) {
        return value_constant(graph, node->type, 0);
    }
    if (node_is_constant(left, 0)) {
        return value_unary(graph, OP_NEGATE, node->type, node->inputs[1]);
    }
    // What is left of a value when its low bits have been shifted out and back.
    int64_t up = 0;
    int64_t down = 0;
    if (has_constant(graph, right, OP_SHIFT_LEFT, &up) &&
        has_constant(graph, graph_input(graph, right, 0), OP_SHIFT_RIGHT, &down) && up == down &&
        graph_input(graph, right, 0)->inputs[0] == node->inputs[0]) {
        return value_with_constant(graph, OP_AND, node->inputs[0], (int64_t)(((uint64_t)1 << up) - 1));
    }
    for (uint32_t side = 0; side < 2 && left->op == OP_ADD; side++) {
        if (left->inputs[side] == node->inputs[1]) {
            return left->inputs[1 - side];
        }
    }
    return right->op == OP_SUBTRACT && right->inputs[0] == node->inputs[0] ? right->inputs[1] : NO_NODE;
}

// Whether two shift counts add up to the width.
static bool counts_complement(const Graph *graph, const Node *first, const Node *second, int64_t width) {
    if (first->op == OP_CONSTANT && second->op == OP_CONSTANT) {
        return first->bits + second->bits == width;
    }
    if (first->op == OP_NEGATE) {
        return graph_input(graph, first, 0) == second;
    }
    return first->op == OP_SUBTRACT && node_is_constant(graph_input(graph, first, 0), width) &&
           graph_input(graph, first, 1) == second;
}

static NodeId fold_rotation(Graph *graph, const Node *node) {
    for (uint32_t side = 0; side < 2; side++) {
        const Node *up = graph_input(graph, node, side);
        const Node *down = graph_input(graph, node, 1 - side);
        if (up->op != OP_SHIFT_LEFT || down->op != OP_SHIFT_RIGHT_UNSIGNED || up->inputs[0] != down->inputs[0]) {
            continue;
        }
        const Node *up_count = graph_input(graph, up, 1);
        const Node *down_count = graph_input(graph, down, 1);
        if (counts_complement(graph, up_count, down_count, width_of(node)) ||
            counts_complement(graph, down_count, up_count, width_of(node))) {
            return value_binary(graph, OP_ROTATE_LEFT, up->inputs[0], up->inputs[1]);
        }
    }
    return NO_NODE;
}

static NodeId fold_extreme(const Graph *graph, const Node *node) {
    if (node->inputs[0] == node->inputs[1]) {
        return node->inputs[0];
    }
    for (uint32_t side = 0; side < 2 && node->type == VALUE_INT; side++) {
        if (graph_input(graph, node, side)->range.high <= graph_input(graph, node, 1 - side)->range.low) {
            return node->inputs[node->op == OP_MIN ? side : 1 - side];
        }
    }
    return NO_NODE;
}

// The machine masks a count anyway.
static NodeId fold_variable_shift(Graph *graph, const Node *node) {
    const Node *count = graph_input(graph, node, 1);
    int64_t mask = 0;
    if (has_constant(graph, count, OP_AND, &mask) && (~mask & (width_of(node) - 1)) == 0) {
        return value_binary(graph, node->op, node->inputs[0], count->inputs[0]);
    }
    return node_is_constant(graph_input(graph, node, 0), 0) ? node->inputs[0] : NO_NODE;
}

static NodeId fold_integer_binary(Graph *graph, const Node *node) {
    const Node *right = graph_input(graph, node, 1);
    if (node->op == OP_MIN || node->op == OP_MAX) {
        return fold_extreme(graph, node);
    }
    if (right->op == OP_CONSTANT) {
        return fold_with_constant(graph, node, right->bits);
    }
    bool are_same = node->inputs[0] == node->inputs[1];
    switch (node->op) {
    case OP_ADD:
        return fold_sum(graph, node);
    case OP_SUBTRACT:
        return fold_difference(graph, node);
    case OP_AND:
        return are_same ? node->inputs[0] : NO_NODE;
    case OP_OR:
        return are_same ? node->inputs[0] : fold_rotation(graph, node);
    case OP_XOR:
        return are_same ? value_constant(graph, node->type, 0) : NO_NODE;
    default:
        return operation_is_shift(node->op) ? fold_variable_shift(graph, node) : NO_NODE;
    }
}

// Dividing by a power of two is exactly multiplying by its reciprocal, if that is a normal number.
static NodeId fold_float_division(Graph *graph, const Node *node) {
    const Node *divisor = graph_input(graph, node, 1);
    unsigned fraction_bits = node->type == VALUE_DOUBLE ? 52 : 23;
    int64_t bias = node->type == VALUE_DOUBLE ? 1023 : 127;
    if (divisor->op != OP_CONSTANT || divisor->bits <= 0 ||
        __builtin_ctzll((uint64_t)divisor->bits) < (int)fraction_bits) {
        return NO_NODE;
    }
    int64_t exponent = divisor->bits >> fraction_bits;
    if (exponent >= 2 * bias) {
        return NO_NODE;
    }
    return value_with_constant(graph, OP_MULTIPLY, node->inputs[0], (2 * bias - exponent) << fraction_bits);
}

static NodeId fold_conversion(Graph *graph, const Node *node) {
    const Node *operand = graph_input(graph, node, 0);
    if (operand->type == node->type) {
        return node->inputs[0];
    }
    bool widens_int = (operand->op == OP_CONVERT || operand->op == OP_ZERO_EXTEND) &&
                      graph_input(graph, operand, 0)->type == VALUE_INT && operand->type != VALUE_FLOAT;
    if (widens_int && node->type == VALUE_INT) {
        return operand->inputs[0];
    }
    return NO_NODE;
}

static NodeId fold_narrowing(Graph *graph, const Node *node) {
    const Node *operand = graph_input(graph, node, 0);
    if (range_is_within(operand->range, range_of_storage(node->narrow))) {
        return node->inputs[0];
    }
    NodeId wider = node_without_narrowing(graph, node->inputs[0], node->narrow);
    return wider == node->inputs[0] ? NO_NODE : value_narrow(graph, wider, node->narrow);
}

NodeId node_without_narrowing(const Graph *graph, NodeId value, Storage storage) {
    const Node *node = graph_node(graph, value);
    if (storage >= STORAGE_INT) {
        return value;
    }
    int64_t kept = ((int64_t)1 << (8 << storage_size_log2(storage))) - 1;
    int64_t mask = 0;
    if ((node->op == OP_NARROW && storage_size_log2(node->narrow) >= storage_size_log2(storage)) ||
        (has_constant(graph, node, OP_AND, &mask) && (mask & kept) == kept)) {
        return node->inputs[0];
    }
    return value;
}

// `test ? x + y : x` is `x + (test ? y : 0)`. Then x does not wait for the test, and a loop's sum stays a sum.
static NodeId fold_conditional_term(Graph *graph, const Node *node) {
    for (uint32_t arm = 2; arm < 4; arm++) {
        const Node *changed = graph_input(graph, node, arm);
        NodeId unchanged = node->inputs[5 - arm];
        bool has_zero_identity =
            changed->op == OP_ADD || changed->op == OP_SUBTRACT || changed->op == OP_OR || changed->op == OP_XOR;
        for (uint32_t side = 0; has_zero_identity && side < (changed->op == OP_SUBTRACT ? 1U : 2U); side++) {
            if (changed->inputs[side] == unchanged && graph_node(graph, unchanged)->op != OP_CONSTANT) {
                Comparison changes = arm == 2 ? node_comparison(node) : comparison_negate(node_comparison(node));
                NodeId term =
                    value_select(graph, changes, changed->inputs[1 - side], value_constant(graph, node->type, 0));
                return value_binary(graph, changed->op, unchanged, term);
            }
        }
    }
    return NO_NODE;
}

static NodeId fold_selection(Graph *graph, const Node *node) {
    Comparison comparison = node_comparison(node);
    Verdict verdict = comparison_simplify(graph, &comparison);
    if (verdict != VERDICT_UNKNOWN || node->inputs[2] == node->inputs[3]) {
        return node->inputs[verdict == VERDICT_FALSE ? 3 : 2];
    }
    if (comparison.condition != node->test.condition || comparison.left != node->inputs[0] ||
        comparison.right != node->inputs[1]) {
        return value_select(graph, comparison, node->inputs[2], node->inputs[3]);
    }
    bool is_ordering = comparison.condition >= TEST_LESS && comparison.condition <= TEST_LESS_EQUAL;
    bool picks_left = node->inputs[2] == comparison.left && node->inputs[3] == comparison.right;
    bool picks_right = node->inputs[2] == comparison.right && node->inputs[3] == comparison.left;
    if (is_ordering && (picks_left || picks_right)) {
        bool left_is_less = comparison.condition == TEST_LESS || comparison.condition == TEST_LESS_EQUAL;
        return value_binary(graph, left_is_less == picks_left ? OP_MIN : OP_MAX, comparison.left, comparison.right);
    }
    return value_type_is_floating(node->type) ? NO_NODE : fold_conditional_term(graph, node);
}

static bool inputs_are_constants(const Graph *graph, const Node *node) {
    for (uint32_t i = 0; i < node->input_count; i++) {
        if (graph_input(graph, node, i)->op != OP_CONSTANT) {
            return false;
        }
    }
    return true;
}

NodeId fold_value(Graph *graph, const Node *node) {
    if (node->op == OP_SELECT) {
        return fold_selection(graph, node);
    }
    if (node->op >= OP_VECTOR_BROADCAST) {
        return NO_NODE;
    }
    if (inputs_are_constants(graph, node)) {
        return fold_constants(graph, node);
    }
    const Node *first = graph_input(graph, node, 0);
    switch (node->op) {
    case OP_NEGATE:
    case OP_REVERSE_BYTES:
    case OP_REINTERPRET:
        return first->op == node->op && graph_input(graph, first, 0)->type == node->type ? first->inputs[0] : NO_NODE;
    case OP_ABSOLUTE:
        return node->type == VALUE_INT && first->range.low >= 0 ? node->inputs[0] : NO_NODE;
    case OP_CONVERT:
        return fold_conversion(graph, node);
    case OP_NARROW:
        return fold_narrowing(graph, node);
    case OP_FLOAT_DIVIDE:
        return fold_float_division(graph, node);
    case OP_COMPARE:
        return NO_NODE;
    default:
        return node->input_count == 2 && !value_type_is_floating(node->type) ? fold_integer_binary(graph, node)
                                                                             : NO_NODE;
    }
}
