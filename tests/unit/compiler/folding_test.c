// Folding must never change a value. Random expressions are built over parameters, which folds them, and
// then given constants; the result must be what plain C computes, and within the range that was claimed.
#include "compiler/graph/comparisons.h"
#include "compiler/graph/folding.h"
#include "runtime/arithmetic.h"
#include "sketch.h"

enum { PARAMETER_COUNT = 2 };

typedef struct {
    Graph *graph;
    ValueType type;
    uint64_t seed;
    NodeId parameters[PARAMETER_COUNT];
    int64_t arguments[PARAMETER_COUNT];
} Generator;

typedef struct {
    NodeId node;
    int64_t value;
} Expression;

static uint32_t pick(Generator *generator, size_t bound) {
    generator->seed = generator->seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((generator->seed >> 33) % bound);
}

static int64_t wrap(const Generator *generator, uint64_t bits) {
    return generator->type == VALUE_INT ? (int32_t)bits : (int64_t)bits;
}

static int64_t pick_number(Generator *generator) {
    static const int64_t edges[] = {0,     1,       -1,        2,         3,          -3,        7,        8,   10,
                                    24,    31,      32,        33,        40,         63,        64,       255, 641,
                                    65535, 1000003, INT32_MAX, INT32_MIN, UINT32_MAX, INT64_MAX, INT64_MIN};
    return wrap(generator,
                pick(generator, 8) == 0 ? generator->seed : (uint64_t)edges[pick(generator, COUNT_OF(edges))]);
}

static int64_t compute(const Generator *generator, Operation op, int64_t left, int64_t right) {
    int count = (int)(right & (generator->type == VALUE_INT ? 31 : 63));
    uint64_t bits = generator->type == VALUE_INT ? (uint32_t)left : (uint64_t)left;
    const uint64_t results[] = {
        [OP_ADD] = bits + (uint64_t)right,         [OP_SUBTRACT] = bits - (uint64_t)right,
        [OP_MULTIPLY] = bits * (uint64_t)right,    [OP_MIN] = (uint64_t)MIN(left, right),
        [OP_MAX] = (uint64_t)MAX(left, right),     [OP_AND] = bits & (uint64_t)right,
        [OP_OR] = bits | (uint64_t)right,          [OP_XOR] = bits ^ (uint64_t)right,
        [OP_SHIFT_LEFT] = bits << count,           [OP_SHIFT_RIGHT] = (uint64_t)(left >> count),
        [OP_SHIFT_RIGHT_UNSIGNED] = bits >> count,
    };
    return wrap(generator, results[op]);
}

static Expression generate(Generator *generator, uint32_t depth);

static Expression generate_division(Generator *generator, Expression dividend) {
    int64_t divisor = pick_number(generator);
    divisor += divisor == 0;
    bool divides = pick(generator, 2) == 0;
    bool is_non_negative = generator->type == VALUE_INT && graph_node(generator->graph, dividend.node)->range.low >= 0;
    return (Expression){
        fold_division(generator->graph, divides ? OP_DIVIDE : OP_REMAINDER, dividend.node, divisor, is_non_negative),
        wrap(generator, (uint64_t)(divides ? arithmetic_divide(dividend.value, divisor)
                                           : arithmetic_remainder(dividend.value, divisor)))};
}

static Expression generate_selection(Generator *generator, Expression left, Expression right, uint32_t depth) {
    bool firsts_of_pairs[] = {left.value == right.value, (left.value < right.value), (left.value > right.value),
                              ((uint64_t)left.value < (uint64_t)right.value),
                              ((uint64_t)left.value > (uint64_t)right.value)};
    TestCondition condition = pick(generator, TEST_BELOW_EQUAL + 1);
    Expression if_true = pick(generator, 2) == 0 ? left : generate(generator, depth);
    Expression if_false = pick(generator, 2) == 0 ? right : generate(generator, depth);
    return (Expression){
        value_select(generator->graph, (Comparison){condition, left.node, right.node}, if_true.node, if_false.node),
        firsts_of_pairs[condition / 2] == (condition % 2 == 0) ? if_true.value : if_false.value};
}

static Expression generate_narrowing(Generator *generator, Expression operand) {
    Graph *graph = generator->graph;
    const int64_t narrowed[] = {(int8_t)operand.value, (uint8_t)operand.value, (int16_t)operand.value,
                                (uint16_t)operand.value, (int32_t)operand.value};
    Storage storage = pick(generator, COUNT_OF(narrowed));
    return (Expression){value_convert(graph,
                                      value_narrow(graph, value_convert(graph, operand.node, VALUE_INT), storage),
                                      generator->type),
                        narrowed[storage]};
}

static Expression generate(Generator *generator, uint32_t depth) {
    static const Operation binary[] = {OP_ADD,
                                       OP_SUBTRACT,
                                       OP_MULTIPLY,
                                       OP_MIN,
                                       OP_MAX,
                                       OP_AND,
                                       OP_OR,
                                       OP_XOR,
                                       OP_SHIFT_LEFT,
                                       OP_SHIFT_RIGHT,
                                       OP_SHIFT_RIGHT_UNSIGNED};
    Graph *graph = generator->graph;
    if (depth == 0 || pick(generator, 4) == 0) {
        uint32_t leaf = pick(generator, (size_t)2 * PARAMETER_COUNT);
        int64_t number = pick_number(generator);
        return leaf < PARAMETER_COUNT ? (Expression){generator->parameters[leaf], generator->arguments[leaf]}
                                      : (Expression){value_constant(graph, generator->type, number), number};
    }
    Expression left = generate(generator, depth - 1);
    Expression right = generate(generator, depth - 1);
    Operation op = binary[pick(generator, COUNT_OF(binary))];
    switch (pick(generator, 12)) {
    case 0:
        return generate_division(generator, left);
    case 1:
        return generate_selection(generator, left, right, depth - 1);
    case 2:
        return generate_narrowing(generator, left);
    case 3:
        return (Expression){value_unary(graph, OP_NEGATE, generator->type, left.node),
                            wrap(generator, -(uint64_t)left.value)};
    default:
        return (Expression){
            value_binary(graph, op, left.node,
                         operation_is_shift(op) ? value_convert(graph, right.node, VALUE_INT) : right.node),
            compute(generator, op, left.value, right.value)};
    }
}

static NodeId evaluate(const Generator *generator, NodeId id) {
    const Node *node = graph_node(generator->graph, id);
    if (node->op == OP_PARAMETER) {
        return value_constant(generator->graph, node->type, generator->arguments[id != generator->parameters[0]]);
    }
    NodeId inputs[4];
    Node wanted = *node;
    wanted.inputs = inputs;
    for (uint32_t i = 0; i < node->input_count; i++) {
        inputs[i] = evaluate(generator, node->inputs[i]);
    }
    NodeId result = value_make(generator->graph, &wanted);
    int64_t value = graph_node(generator->graph, result)->bits;
    assert_true(node->type != VALUE_INT || (node->range.low <= value && value <= node->range.high));
    return result;
}

static void random_expressions_keep_their_values(void **state) {
    Sketch *sketch = *state;
    for (uint64_t round = 0; round < 200000; round++) {
        arena_reset(&sketch->arena);
        graph_reset(&sketch->graph, &sketch->arena);
        sketch->block = sketch->graph.entry;
        Generator generator = {.graph = &sketch->graph, .type = round % 2 == 0 ? VALUE_INT : VALUE_LONG, .seed = round};
        for (uint32_t i = 0; i < PARAMETER_COUNT; i++) {
            generator.parameters[i] = sketch_parameter(sketch, generator.type);
            generator.arguments[i] = pick_number(&generator);
        }
        Expression expression = generate(&generator, 3);
        if (!node_is_constant(graph_node(generator.graph, evaluate(&generator, expression.node)), expression.value)) {
            fail_msg("round %u gives another value", (unsigned)round);
        }
    }
}

static void equal_values_share_a_node(void **state) {
    Sketch *sketch = *state;
    Graph *graph = &sketch->graph;
    NodeId x = sketch_parameter(sketch, VALUE_INT);
    NodeId y = sketch_parameter(sketch, VALUE_INT);
    assert_int_equal(value_binary(graph, OP_ADD, x, y), value_binary(graph, OP_ADD, y, x));
    assert_int_equal(value_with_constant(graph, OP_SUBTRACT, value_with_constant(graph, OP_ADD, x, 5), 5), x);
    NodeId rotation = value_binary(graph, OP_OR, value_with_constant(graph, OP_SHIFT_LEFT, x, 7),
                                   value_with_constant(graph, OP_SHIFT_RIGHT_UNSIGNED, x, 25));
    assert_int_equal(rotation, value_with_constant(graph, OP_ROTATE_LEFT, x, 7));
}

static void a_comparison_of_floats_keeps_its_answer_for_nan(void **state) {
    Sketch *sketch = *state;
    Graph *graph = &sketch->graph;
    NodeId x = sketch_parameter(sketch, VALUE_DOUBLE);
    NodeId y = sketch_parameter(sketch, VALUE_DOUBLE);
    Comparison fails_for_nan = {TEST_LESS, value_compare(graph, x, y, 1), value_int(graph, 0)};
    Comparison holds_for_nan = {TEST_LESS, value_compare(graph, x, y, -1), value_int(graph, 0)};
    assert_int_equal(comparison_simplify(graph, &fails_for_nan), VERDICT_UNKNOWN);
    assert_int_equal(comparison_simplify(graph, &holds_for_nan), VERDICT_UNKNOWN);
    assert_true(fails_for_nan.condition == TEST_FLOAT_GREATER && fails_for_nan.left == y);
    assert_true(holds_for_nan.condition == TEST_FLOAT_NOT_AT_LEAST && holds_for_nan.left == x);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(random_expressions_keep_their_values),
        SKETCH_TEST(equal_values_share_a_node),
        SKETCH_TEST(a_comparison_of_floats_keeps_its_answer_for_nan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
