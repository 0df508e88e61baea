// Makes floating nodes. Each function first tries to simplify what it is asked for, and never makes
// a second node for the same value, so equal ids mean equal values.
#ifndef CORTADO_COMPILER_GRAPH_VALUES_H
#define CORTADO_COMPILER_GRAPH_VALUES_H

#include "compiler/graph/graph.h"

// A question about two values.
typedef struct {
    TestCondition condition;
    NodeId left;
    NodeId right;
} Comparison;

// The value of `wanted`, a floating node that need not be in the graph.
NodeId value_make(Graph *graph, const Node *wanted);

NodeId value_constant(Graph *graph, ValueType type, int64_t bits);
NodeId value_class(Graph *graph, const Class *class);
// The META of the record at `address`, which belongs to `owner`.
NodeId value_metadata(Graph *graph, MetadataKind kind, const void *owner, const void *address);
// `object` has no node yet, and is an instance of exactly `class`.
NodeId value_object(Graph *graph, const ObjectConstant *object, Class *class);
// OP_THREAD or OP_HEAP_BASE.
NodeId value_register(Graph *graph, Operation op);

NodeId value_unary(Graph *graph, Operation op, ValueType type, NodeId operand);
// The result has the type of `left`.
NodeId value_binary(Graph *graph, Operation op, NodeId left, NodeId right);
// Likewise, with a constant of that type (an INT, for a shift) on the right.
NodeId value_with_constant(Graph *graph, Operation op, NodeId left, int64_t right);
// An INT plus a constant, which stops at the ends of the range instead of wrapping around.
NodeId value_add_saturating(Graph *graph, NodeId value, int32_t constant);
NodeId value_compare(Graph *graph, NodeId left, NodeId right, int32_t unordered);
// What a load would give after `value` was stored as `storage`.
NodeId value_narrow(Graph *graph, NodeId value, Storage storage);
NodeId value_select(Graph *graph, Comparison comparison, NodeId if_true, NodeId if_false);

static inline NodeId value_int(Graph *graph, int32_t number) {
    return value_constant(graph, VALUE_INT, number);
}

static inline NodeId value_long(Graph *graph, int64_t number) {
    return value_constant(graph, VALUE_LONG, number);
}

static inline NodeId value_null(Graph *graph) {
    return value_constant(graph, VALUE_REF, 0);
}

static inline NodeId value_convert(Graph *graph, NodeId value, ValueType type) {
    return value_unary(graph, OP_CONVERT, type, value);
}

// The INT 1 or 0.
static inline NodeId value_truth(Graph *graph, Comparison comparison) {
    return value_select(graph, comparison, value_int(graph, 1), value_int(graph, 0));
}

static inline bool is_power_of_two(int64_t number) {
    return number > 0 && (number & (number - 1)) == 0;
}

static inline bool node_is_constant(const Node *node, int64_t bits) {
    return node->op == OP_CONSTANT && node->bits == bits;
}

static inline bool node_is_null(const Node *node) {
    return node->op == OP_CONSTANT && node->type == VALUE_REF;
}

// NULL unless the node is a constant class.
static inline Class *node_as_class(const Node *node) {
    return node->op == OP_CONSTANT_META && node->meta.kind == METADATA_CLASS ? node->meta.owner : NULL;
}

// Of an IF, GUARD or SELECT.
static inline Comparison node_comparison(const Node *node) {
    return (Comparison){node->test.condition, node->inputs[0], node->inputs[1]};
}

static inline void node_set_comparison(Node *node, Comparison comparison) {
    node->test.condition = comparison.condition;
    node->inputs[0] = comparison.left;
    node->inputs[1] = comparison.right;
}

static inline Comparison comparison_negate(Comparison comparison) {
    comparison.condition = test_condition_negate(comparison.condition);
    return comparison;
}

// Moves a small constant index into the offset. Returns the index that is left.
NodeId access_absorb_constant_index(const Graph *graph, Access *access, NodeId index);

// These three make a node that is in no block yet.
Node *graph_add_immutable_load(Graph *graph, NodeId base, size_t offset, Storage storage);
Node *graph_add_length_load(Graph *graph, NodeId array);
// An IF or GUARD.
Node *graph_add_test(Graph *graph, Operation op, Comparison comparison);
Node *graph_add_guard(Graph *graph, Comparison comparison, TrapReason reason, NodeId state);

#endif
