#include "x86/select/overflows.h"

#include "compiler/graph/values.h"

static bool has_inputs(const Selector *selector, const Node *node, Operation op, const Node *one, const Node *other) {
    return node->op == op && ((input_of(selector, node, 0) == one && input_of(selector, node, 1) == other) ||
                              (input_of(selector, node, 0) == other && input_of(selector, node, 1) == one));
}

// The sign of (x ^ r) & (y ^ r) for r = x + y, and of (x ^ r) & (x ^ y) for r = x - y.
static bool has_overflow_as_sign(const Selector *selector, const Node *first, const Node *second, const Node *result) {
    if (result->op != OP_ADD && result->op != OP_SUBTRACT) {
        return false;
    }
    const Node *x = input_of(selector, result, 0);
    const Node *y = input_of(selector, result, 1);
    return has_inputs(selector, first, OP_XOR, x, result) &&
           has_inputs(selector, second, OP_XOR, y, result->op == OP_ADD ? result : x);
}

static const Node *find_sum(const Selector *selector, const Node *signs) {
    for (unsigned side = 0; side < 2 && signs->op == OP_AND; side++) {
        const Node *first = input_of(selector, signs, side);
        for (unsigned i = 0; i < 2 && first->op == OP_XOR; i++) {
            if (has_overflow_as_sign(selector, first, input_of(selector, signs, !side), input_of(selector, first, i))) {
                return input_of(selector, first, i);
            }
        }
    }
    return NULL;
}

// A product fits if its upper half only repeats the sign of its lower one.
static const Node *find_product(const Selector *selector, const Node *upper, const Node *sign) {
    if (upper->op != OP_MULTIPLY_HIGH || sign->op != OP_SHIFT_RIGHT ||
        !node_is_constant(input_of(selector, sign, 1), 63)) {
        return NULL;
    }
    const Node *lower = input_of(selector, sign, 0);
    bool is_same = has_inputs(selector, lower, OP_MULTIPLY, input_of(selector, upper, 0), input_of(selector, upper, 1));
    return is_same ? lower : NULL;
}

const Node *find_tested_overflow(const Selector *selector, const Node *test, bool *holds_on_overflow) {
    const Node *left = input_of(selector, test, 0);
    const Node *right = input_of(selector, test, 1);
    TestCondition condition = test->test.condition;
    *holds_on_overflow = condition == TEST_LESS || condition == TEST_NOT_EQUAL;
    if (condition == TEST_EQUAL || condition == TEST_NOT_EQUAL) {
        return left->op == OP_MULTIPLY_HIGH ? find_product(selector, left, right) : find_product(selector, right, left);
    }
    bool tests_sign = (condition == TEST_LESS || condition == TEST_GREATER_EQUAL) && node_is_constant(right, 0);
    return tests_sign ? find_sum(selector, left) : NULL;
}
