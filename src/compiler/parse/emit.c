#include "compiler/parse/emit.h"

#include "base/bit_set.h"
#include "compiler/graph/folding.h"
#include "compiler/graph/frame_state.h"
#include "compiler/graph/ranges.h"
#include "compiler/parse/constants.h"
#include "compiler/parse/paths.h"
#include "runtime/evidence.h"
#include "runtime/loading.h"

#include <string.h>

Storage java_storage(JavaType type) {
    static const uint8_t storages[TYPE_COUNT] = {
        [TYPE_BOOLEAN] = STORAGE_UINT8, [TYPE_CHAR] = STORAGE_UINT16, [TYPE_FLOAT] = STORAGE_FLOAT,
        [TYPE_DOUBLE] = STORAGE_DOUBLE, [TYPE_BYTE] = STORAGE_INT8,   [TYPE_SHORT] = STORAGE_INT16,
        [TYPE_INT] = STORAGE_INT,       [TYPE_LONG] = STORAGE_LONG,   [TYPE_REFERENCE] = STORAGE_REF,
    };
    return storages[type];
}

ValueType java_value_type(JavaType type) {
    return type == TYPE_VOID ? VALUE_NONE : storage_value_type(java_storage(type));
}

ReferenceType declared_type(const Class *user, const char *descriptor) {
    static const char object[] = "Ljava/lang/Object;";
    if ((*descriptor != 'L' && *descriptor != '[') || strncmp(descriptor, object, sizeof object - 1) == 0) {
        return (ReferenceType){0};
    }
    Class *class = class_load_descriptor(NULL, class_loader(user), descriptor);
    if (class != NULL && class_loader(user) != &boot_loader && !class_is_primitive(class)) {
        evidence_note(OBSERVED_NAME, user, 0, 0, class);
    }
    bool is_unloaded_array = class == NULL && descriptor[0] == '[';
    return reference_type_declared(is_unloaded_array ? well_known.object_array : class);
}

NodeId state_at(Parser *parser, uint32_t bci, Resume resume, uint32_t stack_count) {
    const Scope *scope = parser->scope;
    uint32_t local_count = scope->method->max_locals;
    Node *state = graph_add(parser->graph, OP_STATE, VALUE_NONE, 1 + local_count + stack_count + scope->lock_count);
    state->shape = (StateShape){.method = scope->method,
                                .bci = (uint16_t)bci,
                                .local_count = (uint16_t)local_count,
                                .stack_count = (uint16_t)stack_count,
                                .lock_count = (uint8_t)scope->lock_count,
                                .resume = resume};
    state->inputs[0] = scope->caller_state;
    const uint64_t *live = parser_live_locals(parser, bci);
    for (uint32_t i = 0; i < local_count; i++) {
        state_locals(state)[i] = resume == RESUME_AT_ENTRY || bit_set_has(live, i) ? scope->locals[i] : NO_NODE;
    }
    for (uint32_t i = 0; i < stack_count; i++) {
        state_stack(state)[i] = scope->stack[i];
    }
    for (uint32_t i = 0; i < scope->lock_count; i++) {
        state_locks(state)[i] = scope->locks[i];
    }
    return parser_id(parser, state);
}

NodeId state_before(Parser *parser) {
    Scope *scope = parser->scope;
    if (scope->state_before == NO_NODE) {
        scope->state_before = state_at(parser, scope->bci, RESUME_BEFORE, scope->stack_count_before);
    }
    return scope->state_before;
}

NodeId emit(Parser *parser, Node *node) {
    block_append(parser->graph, parser->block, node);
    if (parser->is_reachable) {
        facts_learn_node(&parser->facts, node);
        known_memory_apply(parser->graph, &parser->memory, node);
    }
    return parser_id(parser, node);
}

NodeId emit_with_state(Parser *parser, Node *node, NodeId state) {
    node->state = state;
    return emit(parser, node);
}

NodeId emit_on(Parser *parser, Operation op, NodeId operand) {
    Node *node = graph_add(parser->graph, op, VALUE_NONE, operand != NO_NODE);
    if (operand != NO_NODE) {
        node->inputs[0] = operand;
    }
    return emit(parser, node);
}

void emit_exit(Parser *parser, Operation op, NodeId operand) {
    emit_on(parser, op, operand);
    path_abandon(parser);
}

void emit_fence(Parser *parser, Fence fence) {
    Node *node = graph_add(parser->graph, OP_FENCE, VALUE_NONE, 0);
    node->fence = fence;
    emit(parser, node);
}

// Whether the object was made a few nodes ago, and nothing has been stored since but into it.
static bool is_unpublished(const Parser *parser, NodeId object) {
    enum { MAX_DISTANCE = 24 };
    const Node *node = graph_node_or_null(parser->graph, parser->block->last);
    for (uint32_t i = 0; i < MAX_DISTANCE && node != NULL; i++) {
        if (node_is_allocation(node) && parser_id(parser, node) == object) {
            return true;
        }
        bool is_harmless = node_is_allocation(node) || node->op == OP_LOAD || node->op == OP_GUARD ||
                           (node->op == OP_STORE && node->inputs[0] == object && (node->flags & NODE_UNSAFE) == 0);
        node = is_harmless ? graph_node_or_null(parser->graph, node->previous) : NULL;
    }
    return false;
}

// No other thread can tell when a store into an object that it cannot reach yet has happened.
void emit_volatile_fence(Parser *parser, NodeId base) {
    if (!is_unpublished(parser, base)) {
        emit_fence(parser, FENCE_FULL);
        block_last(parser->graph, parser->block)->flags |= NODE_ORDERED;
    }
}

void emit_trap(Parser *parser, TrapReason reason) {
    Node *trap = graph_add(parser->graph, OP_TRAP, VALUE_NONE, 0);
    trap->test.reason = reason;
    emit_with_state(parser, trap, state_before(parser));
    path_abandon(parser);
}

void emit_guard(Parser *parser, Comparison comparison, TrapReason reason) {
    Verdict verdict = facts_decide(&parser->facts, parser->block, &comparison);
    if (verdict == VERDICT_FALSE) {
        emit_trap(parser, reason);
    } else if (verdict == VERDICT_UNKNOWN) {
        Node *guard = graph_add_test(parser->graph, OP_GUARD, comparison);
        guard->test.reason = reason;
        facts_mark_test(&parser->facts, parser->block, guard);
        emit_with_state(parser, guard, state_before(parser));
    }
}

Node *access_node(Parser *parser, Operation op, ValueType type, Location location, uint32_t input_count) {
    Node *node = graph_add(parser->graph, op, type, input_count);
    node->inputs[0] = location.base;
    node->inputs[1] = location.index;
    node->access = location.access;
    node->flags = location.flags;
    if (type == VALUE_INT) {
        node->range = range_of_storage(location.access.storage);
    }
    return node;
}

// Most loads are looked up before a node is spent on them.
static NodeId find_load(Parser *parser, Location location) {
    NodeId inputs[] = {location.base, location.index};
    Node wanted = {.op = OP_LOAD,
                   .type = storage_value_type(location.access.storage),
                   .flags = location.flags,
                   .input_count = 2,
                   .inputs = inputs,
                   .access = location.access};
    return location.access.alias == ALIAS_IMMUTABLE ? facts_find_result(&parser->facts, parser->block, &wanted)
                                                    : known_memory_find(parser->graph, &parser->memory, &wanted);
}

static Node *load_node(Parser *parser, Location location) {
    Node *load = access_node(parser, OP_LOAD, storage_value_type(location.access.storage), location, 2);
    load->holder = location.holder == NULL ? 0 : meta_offset(location.holder);
    return load;
}

NodeId emit_load(Parser *parser, Location location, ReferenceType type) {
    NodeId known = find_load(parser, location);
    if (known != NO_NODE) {
        return known;
    }
    Node *load = load_node(parser, location);
    if (load->type == VALUE_REF) {
        node_set_reference_type(load, type);
    }
    return emit(parser, load);
}

void emit_store(Parser *parser, Location location, NodeId value) {
    Node *store = access_node(parser, OP_STORE, VALUE_NONE, location, 3);
    store->inputs[2] = node_without_narrowing(parser->graph, value, location.access.storage);
    node_mark_barriers(store);
    emit(parser, store);
}

static Location immutable_location(NodeId base, size_t offset, Storage storage) {
    return (Location){.base = base,
                      .access = {.offset = (int32_t)offset, .alias = ALIAS_IMMUTABLE, .storage = storage}};
}

NodeId emit_immutable_load(Parser *parser, NodeId base, size_t offset, Storage storage) {
    return emit_load(parser, immutable_location(base, offset, storage), (ReferenceType){0});
}

static NodeId emit_class_load(Parser *parser, NodeId base, size_t offset, const Class *holder) {
    Location location = immutable_location(base, offset, STORAGE_META);
    location.holder = holder;
    return emit_load(parser, location, (ReferenceType){0});
}

NodeId emit_class_of(Parser *parser, NodeId object) {
    return emit_class_load(parser, object, OBJECT_CLASS_OFFSET, well_known.object);
}

NodeId emit_array_length(Parser *parser, NodeId array) {
    NodeId constant = constant_length(parser, array);
    if (constant != NO_NODE) {
        return constant;
    }
    Location location = immutable_location(array, ARRAY_LENGTH_OFFSET, STORAGE_INT);
    NodeId known = find_load(parser, location);
    if (known != NO_NODE) {
        return known;
    }
    Node *load = load_node(parser, location);
    load->range = (IntRange){0, ARRAY_MAX_LENGTH};
    return emit(parser, load);
}

NodeId emit_mirror_of(Parser *parser, NodeId class) {
    const Class *constant = node_as_class(parser_node(parser, class));
    if (constant != NULL) {
        return constant_mirror(parser, constant);
    }
    return emit_load(parser, immutable_location(class, CLASS_MIRROR_OFFSET, STORAGE_REF),
                     (ReferenceType){.klass = well_known.class, .is_exact = true, .is_non_null = true});
}

NodeId emit_class_of_mirror(Parser *parser, NodeId mirror) {
    NodeId known = mirrored_class(parser->graph, parser_node(parser, mirror));
    return known != NO_NODE ? known
                            : emit_class_load(parser, mirror, well_known_offsets.mirror_class, well_known.class);
}

NodeId emit_division(Parser *parser, Operation op, NodeId dividend, NodeId divisor) {
    Node *division = graph_add(parser->graph, op, parser_node(parser, dividend)->type, 2);
    division->inputs[0] = dividend;
    division->inputs[1] = divisor;
    NodeId known = facts_find_result(&parser->facts, parser->block, division);
    if (known != NO_NODE) {
        return known;
    }
    if (division->type == VALUE_INT) {
        division->range = range_from_inputs(parser->graph, division);
    }
    return emit(parser, division);
}

Node *function_call_node(Parser *parser, Operation op, const NativeFunction *function, ValueType type,
                         const NodeId *arguments, uint32_t count) {
    Node *call = graph_add(parser->graph, op, type, count);
    call->function = function;
    for (uint32_t i = 0; i < count; i++) {
        call->inputs[i] = arguments[i];
    }
    return call;
}

NodeId emit_leaf_call(Parser *parser, const NativeFunction *function, ValueType type, const NodeId *arguments,
                      uint32_t count) {
    return emit(parser, function_call_node(parser, OP_CALL_LEAF, function, type, arguments, count));
}
