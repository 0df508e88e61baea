#include "compiler/graph/values.h"

#include "base/arena.h"
#include "base/hash_map.h"
#include "compiler/graph/folding.h"
#include "compiler/graph/ranges.h"
#include "compiler/graph/reference_type.h"
#include "object/address_space.h"
#include "object/object.h"

enum { FIRST_TABLE_CAPACITY = 128 };

static uint32_t hash_value(const Node *node) {
    uint64_t key = node->payload[0] + ((uint64_t)node->op << 20) + ((uint64_t)node->type << 28);
    for (uint32_t i = 0; i < node->input_count; i++) {
        key = key * 8191 + node->inputs[i];
    }
    return hash_integer(key);
}

static bool is_same_value(const Node *first, const Node *second) {
    if (first->op != second->op || first->type != second->type || first->payload[0] != second->payload[0] ||
        first->payload[1] != second->payload[1] || first->input_count != second->input_count) {
        return false;
    }
    for (uint32_t i = 0; i < first->input_count; i++) {
        if (first->inputs[i] != second->inputs[i]) {
            return false;
        }
    }
    return true;
}

static NodeId *find_slot(const Graph *graph, const Node *wanted) {
    uint32_t mask = graph->value_capacity - 1;
    uint32_t index = hash_value(wanted) & mask;
    while (graph->values[index] != NO_NODE && !is_same_value(graph_node(graph, graph->values[index]), wanted)) {
        index = (index + 1) & mask;
    }
    return &graph->values[index];
}

static void grow_table(Graph *graph) {
    const NodeId *old = graph->values;
    uint32_t old_capacity = graph->value_capacity;
    graph->value_capacity = MAX(FIRST_TABLE_CAPACITY, 4 * old_capacity);
    graph->values = ARENA_NEW(graph->arena, NodeId, graph->value_capacity);
    for (uint32_t i = 0; i < old_capacity; i++) {
        if (old[i] != NO_NODE && graph_node(graph, old[i])->op != OP_REPLACED) {
            *find_slot(graph, graph_node(graph, old[i])) = old[i];
        }
    }
}

static NodeId intern(Graph *graph, const Node *wanted) {
    if (2 * graph->value_count >= graph->value_capacity) {
        grow_table(graph);
    }
    NodeId *slot = find_slot(graph, wanted);
    if (*slot == NO_NODE) {
        *slot = graph_id(graph, graph_copy(graph, wanted));
        graph->value_count++;
    }
    // What is known of the inputs may have grown since the node was made.
    Node *node = graph_node(graph, *slot);
    if (node->type == VALUE_INT) {
        node->range = range_from_inputs(graph, node);
    } else if (node->op == OP_SELECT && node->type == VALUE_REF) {
        node_set_reference_type(node, reference_type_join(node_reference_type(graph_input(graph, node, 2)),
                                                          node_reference_type(graph_input(graph, node, 3))));
    }
    return *slot;
}

// Constants go on the right, and otherwise the older node on the left.
static bool should_swap(const Graph *graph, const Node *node) {
    bool left_is_constant = graph_input(graph, node, 0)->op == OP_CONSTANT;
    bool right_is_constant = graph_input(graph, node, 1)->op == OP_CONSTANT;
    return left_is_constant != right_is_constant ? left_is_constant : node->inputs[0] > node->inputs[1];
}

NodeId value_make(Graph *graph, const Node *wanted) {
    if (node_has(wanted, OPERATION_COMMUTES) && !value_type_is_floating(wanted->type) && should_swap(graph, wanted)) {
        return value_binary(graph, wanted->op, wanted->inputs[1], wanted->inputs[0]);
    }
    NodeId simpler = wanted->input_count == 0 ? NO_NODE : fold_value(graph, wanted);
    if (simpler != NO_NODE) {
        return simpler;
    }
    NodeId id = intern(graph, wanted);
    const Node *node = graph_node(graph, id);
    bool has_one_value = node->type == VALUE_INT && node->range.low == node->range.high;
    return has_one_value ? value_int(graph, node->range.low) : id;
}

NodeId value_constant(Graph *graph, ValueType type, int64_t bits) {
    Node wanted = {.op = OP_CONSTANT, .type = type};
    wanted.bits = type == VALUE_INT ? (int32_t)bits : bits;
    if (type == VALUE_FLOAT) {
        wanted.bits = (uint32_t)bits;
    }
    return intern(graph, &wanted);
}

NodeId value_metadata(Graph *graph, MetadataKind kind, const void *owner, const void *address) {
    Node wanted = {.op = OP_CONSTANT_META, .type = VALUE_META};
    wanted.meta.owner = (void *)owner;
    wanted.meta.offset = meta_offset(address);
    wanted.meta.kind = kind;
    return intern(graph, &wanted);
}

NodeId value_class(Graph *graph, const Class *class) {
    return value_metadata(graph, METADATA_CLASS, class, class);
}

NodeId value_object(Graph *graph, const ObjectConstant *object, Class *class) {
    Node wanted = {.op = OP_CONSTANT_OBJECT, .type = VALUE_REF, .flags = NODE_NON_NULL | NODE_EXACT, .klass = class};
    wanted.object = object;
    return intern(graph, &wanted);
}

NodeId value_register(Graph *graph, Operation op) {
    return intern(graph, &(Node){.op = op, .type = VALUE_LONG});
}

NodeId value_unary(Graph *graph, Operation op, ValueType type, NodeId operand) {
    return value_make(graph, &(Node){.op = op, .type = type, .input_count = 1, .inputs = &operand});
}

NodeId value_binary(Graph *graph, Operation op, NodeId left, NodeId right) {
    NodeId inputs[] = {left, right};
    return value_make(graph,
                      &(Node){.op = op, .type = graph_node(graph, left)->type, .input_count = 2, .inputs = inputs});
}

NodeId value_with_constant(Graph *graph, Operation op, NodeId left, int64_t right) {
    ValueType type = operation_is_shift(op) ? VALUE_INT : graph_node(graph, left)->type;
    return value_binary(graph, op, left, value_constant(graph, type, right));
}

NodeId value_add_saturating(Graph *graph, NodeId value, int32_t constant) {
    NodeId safe = constant > 0 ? value_with_constant(graph, OP_MIN, value, INT32_MAX - constant)
                               : value_with_constant(graph, OP_MAX, value, (int64_t)INT32_MIN - constant);
    return value_with_constant(graph, OP_ADD, safe, constant);
}

NodeId value_compare(Graph *graph, NodeId left, NodeId right, int32_t unordered) {
    NodeId inputs[] = {left, right};
    Node wanted = {.op = OP_COMPARE, .type = VALUE_INT, .input_count = 2, .inputs = inputs};
    wanted.unordered = unordered;
    return value_make(graph, &wanted);
}

NodeId value_narrow(Graph *graph, NodeId value, Storage storage) {
    if (storage >= STORAGE_INT) {
        return value;
    }
    Node wanted = {.op = OP_NARROW, .type = VALUE_INT, .input_count = 1, .inputs = &value};
    wanted.narrow = storage;
    return value_make(graph, &wanted);
}

NodeId value_select(Graph *graph, Comparison comparison, NodeId if_true, NodeId if_false) {
    NodeId inputs[] = {comparison.left, comparison.right, if_true, if_false};
    Node wanted = {.op = OP_SELECT, .type = graph_node(graph, if_true)->type, .input_count = 4, .inputs = inputs};
    wanted.test.condition = comparison.condition;
    return value_make(graph, &wanted);
}

NodeId access_absorb_constant_index(const Graph *graph, Access *access, NodeId index) {
    enum { MAX_CONSTANT_INDEX = 1 << 16 };
    const Node *position = graph_node(graph, index);
    if (position->op != OP_CONSTANT || position->bits < 0 || position->bits > MAX_CONSTANT_INDEX) {
        return index;
    }
    access->offset += (int32_t)position->bits << access->scale;
    access->scale = 0;
    return NO_NODE;
}

Node *graph_add_immutable_load(Graph *graph, NodeId base, size_t offset, Storage storage) {
    Node *load = graph_add(graph, OP_LOAD, storage_value_type(storage), 2);
    load->inputs[0] = base;
    load->access = (Access){.offset = (int32_t)offset, .alias = ALIAS_IMMUTABLE, .storage = storage};
    if (load->type == VALUE_INT) {
        load->range = range_of_storage(storage);
    }
    return load;
}

Node *graph_add_length_load(Graph *graph, NodeId array) {
    Node *load = graph_add_immutable_load(graph, array, ARRAY_LENGTH_OFFSET, STORAGE_INT);
    load->range = (IntRange){0, ARRAY_MAX_LENGTH};
    return load;
}

Node *graph_add_test(Graph *graph, Operation op, Comparison comparison) {
    Node *test = graph_add(graph, op, VALUE_NONE, 2);
    node_set_comparison(test, comparison);
    return test;
}

Node *graph_add_guard(Graph *graph, Comparison comparison, TrapReason reason, NodeId state) {
    Node *guard = graph_add_test(graph, OP_GUARD, comparison);
    guard->test.reason = reason;
    guard->state = state;
    return guard;
}
