// Appends nodes to the current path, unless what is known makes them needless.
#ifndef CORTADO_COMPILER_PARSE_EMIT_H
#define CORTADO_COMPILER_PARSE_EMIT_H

#include "compiler/parse/parser.h"

// A place in memory, as operations.h describes it.
typedef struct {
    NodeId base;
    NodeId index;
    Access access;
    uint16_t flags;      // For the node.
    const Class *holder; // What the base must be an instance of, if that is known.
} Location;

ValueType java_value_type(JavaType type);
Storage java_storage(JavaType type);

// What is known of a value whose field descriptor, in `user`, starts at `descriptor`.
ReferenceType declared_type(const Class *user, const char *descriptor);

// The scope's frame, with so many slots of its stack.
NodeId state_at(Parser *parser, uint32_t bci, Resume resume, uint32_t stack_count);
// The frame as it was before the current instruction.
NodeId state_before(Parser *parser);

NodeId emit(Parser *parser, Node *node);
NodeId emit_with_state(Parser *parser, Node *node, NodeId state);
NodeId emit_on(Parser *parser, Operation op, NodeId operand);
// Appends the block's last node, which leads nowhere.
void emit_exit(Parser *parser, Operation op, NodeId operand);
void emit_fence(Parser *parser, Fence fence);
// What must follow the volatile store into `base` that has just been appended.
void emit_volatile_fence(Parser *parser, NodeId base);

// These two have the interpreter execute the current instruction.
void emit_trap(Parser *parser, TrapReason reason);
void emit_guard(Parser *parser, Comparison comparison, TrapReason reason);

// A node that accesses the location, whose further inputs are still to be set.
Node *access_node(Parser *parser, Operation op, ValueType type, Location location, uint32_t input_count);
// `type` is what is known of a reference.
NodeId emit_load(Parser *parser, Location location, ReferenceType type);
void emit_store(Parser *parser, Location location, NodeId value);
// Of something that never changes.
NodeId emit_immutable_load(Parser *parser, NodeId base, size_t offset, Storage storage);
NodeId emit_class_of(Parser *parser, NodeId object);
NodeId emit_array_length(Parser *parser, NodeId array);
NodeId emit_mirror_of(Parser *parser, NodeId class);
NodeId emit_class_of_mirror(Parser *parser, NodeId mirror);
// OP_DIVIDE or OP_REMAINDER.
NodeId emit_division(Parser *parser, Operation op, NodeId dividend, NodeId divisor);

// A call of a C function, in no block yet.
Node *function_call_node(Parser *parser, Operation op, const NativeFunction *function, ValueType type,
                         const NodeId *arguments, uint32_t count);
NodeId emit_leaf_call(Parser *parser, const NativeFunction *function, ValueType type, const NodeId *arguments,
                      uint32_t count);

static inline Comparison is_null(const Parser *parser, NodeId reference) {
    return (Comparison){TEST_EQUAL, reference, value_null(parser->graph)};
}

static inline Comparison is_not_null(const Parser *parser, NodeId reference) {
    return comparison_negate(is_null(parser, reference));
}

static inline Comparison compare_with_int(const Parser *parser, NodeId value, TestCondition condition, int32_t number) {
    return (Comparison){condition, value, value_int(parser->graph, number)};
}

#endif
