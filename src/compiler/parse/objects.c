#include "compiler/parse/objects.h"

#include "base/hash_map.h"
#include "compiler/parse/constants.h"
#include "compiler/parse/exceptions.h"
#include "compiler/parse/paths.h"
#include "compiler/parse/runtime_calls.h"
#include "runtime/array_class.h"
#include "runtime/dependencies.h"
#include "runtime/resolution.h"

// An array of arrays with more is left to the runtime.
enum { MAX_INLINE_ROWS = 8 };

NodeId emit_class_state_load(Parser *parser, NodeId class, size_t offset, Storage storage) {
    Location location = {
        .base = class,
        .access = {.offset = (int32_t)(STATE_DISTANCE + offset), .alias = ALIAS_UNTRACKED, .storage = storage}};
    return emit_load(parser, location, (ReferenceType){0});
}

// Whoever called one of the class's static methods has made the check.
static bool is_inside_static_method(const Parser *parser, const Class *class) {
    for (const Scope *scope = parser->scope; scope != NULL; scope = scope->caller) {
        if (scope->holder == class && method_is_static(scope->method)) {
            return true;
        }
    }
    return false;
}

void emit_initialization_check(Parser *parser, Class *class) {
    Graph *graph = parser->graph;
    if (class_is_initialized(class)) {
        dependencies_add_initialized(graph->dependencies, class);
        return;
    }
    if (is_inside_static_method(parser, class)) {
        return;
    }
    if (parser_is_hot(parser) && class_status(class) < CLASS_INITIALIZING && !parser->graph->is_cautious) {
        emit_trap(parser, TRAP_UNRESOLVED);
        return;
    }
    Paths ready = {0};
    NodeId status =
        emit_class_state_load(parser, value_class(graph, class), offsetof(ClassState, status), STORAGE_UINT8);
    Fork done =
        path_fork(parser, compare_with_int(parser, status, TEST_EQUAL, CLASS_INITIALIZED), 1 - PROBABILITY_RARE);
    paths_add(&ready, done.if_true, NO_NODE);
    if (path_resume(parser, done.if_false)) {
        NodeId argument = value_class(graph, class);
        emit_throwing_call(
            parser, function_call_node(parser, OP_CALL_RUNTIME, &function_initialize_class, VALUE_NONE, &argument, 1),
            state_before(parser));
        paths_add_current(parser, &ready, NO_NODE);
    }
    paths_join(parser, &ready);
}

// Two fields may share an alias class, which only loses a chance to optimise.
Location field_location(NodeId base, const Field *field) {
    Alias alias = ALIAS_FIRST_FIELD + (hash_integer(meta_offset(field)) % (UINT16_MAX - ALIAS_FIRST_FIELD));
    return (Location){
        .base = base,
        .access = {.offset = (int32_t)field->offset, .alias = alias, .storage = java_storage(field->type)},
        .holder = field_is_static(field) ? well_known.class : field_holder(field)};
}

// The type that a load gives its element holds only for this class of array. Bytes and booleans have no one class.
static const Class *array_class_for(const Parser *parser, NodeId array, Storage storage) {
    static const uint8_t types[] = {
        [STORAGE_INT16] = TYPE_SHORT, [STORAGE_UINT16] = TYPE_CHAR, [STORAGE_INT] = TYPE_INT,
        [STORAGE_LONG] = TYPE_LONG,   [STORAGE_FLOAT] = TYPE_FLOAT, [STORAGE_DOUBLE] = TYPE_DOUBLE};
    if (storage != STORAGE_REF) {
        return storage < STORAGE_INT16 ? NULL : well_known.primitive_arrays[types[storage]];
    }
    const Class *known = parser_type_of(parser, array).klass;
    return known != NULL && known->kind == CLASS_REFERENCE_ARRAY ? known : well_known.object_array;
}

Location element_location(const Parser *parser, NodeId array, NodeId index, Storage storage) {
    Location location = {.base = array,
                         .index = index,
                         .access = {.offset = ARRAY_ELEMENTS_OFFSET,
                                    .alias = ALIAS_ELEMENTS + storage,
                                    .storage = storage,
                                    .scale = (uint8_t)storage_size_log2(storage)},
                         .holder = array_class_for(parser, array, storage)};
    location.index = access_absorb_constant_index(parser->graph, &location.access, index);
    return location;
}

Storage element_storage(JavaType type) {
    return type == TYPE_BOOLEAN ? STORAGE_INT8 : java_storage(type);
}

static NodeId load_field(Parser *parser, NodeId base, const Field *field) {
    NodeId constant = constant_field(parser, base, field);
    constant = constant != NO_NODE ? constant : constant_field_of_phi(parser, parser_node(parser, base), field);
    if (constant != NO_NODE) {
        return constant;
    }
    Location location = field_location(base, field);
    location.flags |= (field->access & ACCESS_VOLATILE) != 0 ? NODE_ORDERED : 0;
    if (field_holder(field) == well_known.reference && field->offset == well_known_offsets.reference_referent &&
        !field_is_static(field)) {
        location.flags |= NODE_REFERENT;
    }
    return emit_load(parser, location, declared_type(field_holder(field), field_descriptor(field)));
}

static void store_field(Parser *parser, NodeId base, const Field *field, NodeId value) {
    emit_store(parser, field_location(base, field),
               field->type == TYPE_BOOLEAN ? value_with_constant(parser->graph, OP_AND, value, 1) : value);
    if ((field->access & ACCESS_VOLATILE) != 0) {
        emit_volatile_fence(parser, base);
    }
}

void parse_field_access(Parser *parser, const Instruction *instruction) {
    const Field *field = resolve_field(NULL, parser->scope->method, instruction->index, instruction->opcode);
    if (field == NULL) {
        emit_trap(parser, TRAP_UNRESOLVED);
        return;
    }
    bool stores = instruction->opcode == BC_PUTFIELD || instruction->opcode == BC_PUTSTATIC;
    NodeId value = stores ? parser_pop(parser) : NO_NODE;
    NodeId base = NO_NODE;
    if (field_is_static(field)) {
        emit_initialization_check(parser, field_holder(field));
        base = constant_mirror(parser, field_holder(field));
    } else {
        base = parser_pop(parser);
        check_null(parser, base);
    }
    if (stores) {
        store_field(parser, base, field, value);
    } else {
        parser_push(parser, load_field(parser, base, field));
    }
}

// In the order of the instructions.
static const uint8_t accessed_storages[] = {STORAGE_INT, STORAGE_LONG, STORAGE_FLOAT,  STORAGE_DOUBLE,
                                            STORAGE_REF, STORAGE_INT8, STORAGE_UINT16, STORAGE_INT16};

static Location checked_element(Parser *parser, NodeId array, NodeId index, Storage storage) {
    check_null(parser, array);
    check_bounds(parser, index, emit_array_length(parser, array));
    return element_location(parser, array, index, storage);
}

// An array holds only instances of its own component, even where that is an interface.
static ReferenceType element_type(ReferenceType array) {
    if (array.klass == NULL || array.klass->kind != CLASS_REFERENCE_ARRAY || array.klass == well_known.object_array) {
        return (ReferenceType){0};
    }
    return reference_type_narrow((ReferenceType){0}, class_component(array.klass));
}

void parse_array_load(Parser *parser, Bytecode opcode) {
    NodeId index = parser_pop(parser);
    NodeId array = parser_pop(parser);
    Location location = checked_element(parser, array, index, accessed_storages[opcode - BC_IALOAD]);
    NodeId element = constant_element(parser, array, index);
    if (element == NO_NODE) {
        element = emit_load(parser, location,
                            opcode == BC_AALOAD ? element_type(parser_type_of(parser, array)) : (ReferenceType){0});
    }
    parser_push(parser, element);
}

static void check_element_type(Parser *parser, NodeId array, NodeId value) {
    const Node *stored = parser_node(parser, value);
    bool came_from_array =
        stored->op == OP_LOAD && stored->inputs[0] == array && stored->access.alias == ALIAS_ELEMENTS + STORAGE_REF;
    if (came_from_array || parser_type_of(parser, value).is_null) {
        return;
    }
    // Most arrays have the class that they are declared with, and then the check is cheap or needless.
    ReferenceType type = parser_type_of(parser, array);
    if (!type.is_exact && type.klass != NULL && parser_is_hot(parser) && !parser->graph->is_cautious &&
        !parser_has_failed_here(parser, TRAP_RECEIVER)) {
        emit_guard(parser,
                   (Comparison){TEST_EQUAL, emit_class_of(parser, array), value_class(parser->graph, type.klass)},
                   TRAP_RECEIVER);
    }
    check_array_store(
        parser, value,
        emit_immutable_load(parser, emit_class_of(parser, array), offsetof(Class, component), STORAGE_META));
}

// bastore serves arrays of both bytes and booleans.
static NodeId byte_or_boolean(Parser *parser, NodeId array, NodeId value) {
    Graph *graph = parser->graph;
    NodeId as_boolean = value_with_constant(graph, OP_AND, value, 1);
    if (as_boolean == value) {
        return value;
    }
    NodeId booleans = value_class(graph, well_known.primitive_arrays[TYPE_BOOLEAN]);
    NodeId class = emit_class_of(parser, array);
    if (node_as_class(parser_node(parser, class)) == NULL && !parser_has_failed_here(parser, TRAP_RECEIVER)) {
        emit_guard(parser, (Comparison){TEST_EQUAL, class, value_class(graph, well_known.primitive_arrays[TYPE_BYTE])},
                   TRAP_RECEIVER);
        return value;
    }
    return value_select(graph, (Comparison){TEST_EQUAL, class, booleans}, as_boolean, value);
}

void parse_array_store(Parser *parser, Bytecode opcode) {
    NodeId value = parser_pop(parser);
    NodeId index = parser_pop(parser);
    NodeId array = parser_pop(parser);
    Location location = checked_element(parser, array, index, accessed_storages[opcode - BC_IASTORE]);
    if (opcode == BC_AASTORE) {
        check_element_type(parser, array, value);
    } else if (opcode == BC_BASTORE) {
        value = byte_or_boolean(parser, array, value);
    }
    emit_store(parser, location, value);
}

static NodeId emit_allocation(Parser *parser, Node *allocation, NodeId class) {
    Class *constant = node_as_class(parser_node(parser, class));
    allocation->inputs[0] = class;
    node_set_reference_type(allocation,
                            (ReferenceType){.klass = constant, .is_exact = constant != NULL, .is_non_null = true});
    return emit_with_state(parser, allocation, state_before(parser));
}

NodeId emit_new_instance(Parser *parser, Class *class) {
    emit_initialization_check(parser, class);
    return emit_allocation(parser, graph_add(parser->graph, OP_NEW_INSTANCE, VALUE_REF, 1),
                           value_class(parser->graph, class));
}

NodeId emit_new_array(Parser *parser, NodeId class, Storage element, NodeId length) {
    Node *allocation = graph_add(parser->graph, OP_NEW_ARRAY, VALUE_REF, 2);
    allocation->inputs[1] = length;
    allocation->element = element;
    return emit_allocation(parser, allocation, class);
}

void parse_new(Parser *parser, uint32_t index) {
    Class *class = resolve_class(NULL, parser->scope->holder, index);
    if (class == NULL || (class->access & (ACCESS_ABSTRACT | ACCESS_INTERFACE)) != 0 || class->kind == CLASS_MIRROR) {
        emit_trap(parser, TRAP_UNRESOLVED);
        return;
    }
    parser_push(parser, emit_new_instance(parser, class));
}

static NodeId emit_array_of_class(Parser *parser, const Class *class, NodeId length) {
    return emit_new_array(parser, value_class(parser->graph, class), element_storage(class->element_type), length);
}

// The rows come first, so that storing them needs no barrier.
static NodeId emit_few_rows(Parser *parser, const Class *class) {
    NodeId rows[MAX_INLINE_ROWS];
    NodeId row_length = parser_pop(parser);
    NodeId count = parser_pop(parser);
    int32_t row_count = (int32_t)parser_node(parser, count)->bits;
    for (int32_t i = 0; i < row_count; i++) {
        rows[i] = emit_array_of_class(parser, class_component(class), row_length);
    }
    NodeId array = emit_array_of_class(parser, class, count);
    for (int32_t i = 0; i < row_count; i++) {
        emit_store(parser, element_location(parser, array, value_int(parser->graph, i), STORAGE_REF), rows[i]);
    }
    return array;
}

static NodeId emit_multiple_array(Parser *parser, Class *class, int32_t dimensions) {
    Graph *graph = parser->graph;
    const Node *outer = parser_node(parser, parser->scope->stack[parser->scope->stack_count - (uint32_t)dimensions]);
    if (dimensions == 2 && outer->op == OP_CONSTANT && outer->bits > 0 && outer->bits <= MAX_INLINE_ROWS) {
        return emit_few_rows(parser, class);
    }
    NodeId lengths = emit_new_array(parser, value_class(graph, well_known.primitive_arrays[TYPE_INT]), STORAGE_INT,
                                    value_int(graph, dimensions));
    for (int32_t i = dimensions; i-- > 0;) {
        emit_store(parser, element_location(parser, lengths, value_int(graph, i), STORAGE_INT), parser_pop(parser));
    }
    NodeId arguments[] = {value_class(graph, class), lengths};
    Node *call = function_call_node(parser, OP_CALL_RUNTIME, &function_new_multiple_array, VALUE_REF, arguments, 2);
    node_set_reference_type(call, (ReferenceType){.klass = class, .is_exact = true, .is_non_null = true});
    return emit_throwing_call(parser, call, state_before(parser));
}

void parse_new_array(Parser *parser, const Instruction *instruction) {
    Class *class = instruction->opcode == BC_NEWARRAY ? well_known.primitive_arrays[instruction->operand]
                                                      : resolve_class(NULL, parser->scope->holder, instruction->index);
    if (class != NULL && instruction->opcode == BC_ANEWARRAY) {
        class = class_array_of(NULL, class);
    }
    if (class == NULL) {
        emit_trap(parser, TRAP_UNRESOLVED);
    } else if (instruction->opcode == BC_MULTIANEWARRAY && instruction->operand > 1) {
        parser_push(parser, emit_multiple_array(parser, class, instruction->operand));
    } else {
        parser_push(parser, emit_array_of_class(parser, class, parser_pop(parser)));
    }
}
