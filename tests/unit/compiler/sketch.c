#include "sketch.h"

#include "compiler/graph/analysis.h"
#include "compiler/graph/frame_state.h"
#include "compiler/graph/reference_type.h"
#include "compiler/graph/verify.h"

#include <stdlib.h>

static bool has_vector_operation(Operation operation, Storage element) {
    return (element == STORAGE_INT || element == STORAGE_LONG) &&
           (operation == OP_ADD || operation == OP_MULTIPLY || operation == OP_COMPARE);
}

int sketch_set_up(void **state) {
    static const Target target = {.vector_bytes = 32, .has_vector_operation = has_vector_operation};
    static MetaArena metadata;
    Sketch *sketch = allocate_zeroed(sizeof(Sketch));
    *state = sketch;
    if ((heap_base == NULL && !address_space_reserve(HEAP_BASE_ALIGNMENT)) || !graph_reserve(&sketch->graph)) {
        return -1;
    }
    graph_reset(&sketch->graph, &sketch->arena);
    sketch->graph.level = LEVEL_HOT;
    sketch->graph.target = &target;
    sketch->graph.method = meta_allocate(&metadata, META_RECORD, sizeof(Method));
    sketch->block = sketch->graph.entry;
    sketch->pair_class = meta_allocate(&metadata, META_RECORD, sizeof(Class));
    sketch->pair_class->instance_size = OBJECT_HEADER_SIZE + 16;
    sketch->pair_class->display[0] = meta_offset(sketch->pair_class);
    return 0;
}

int sketch_tear_down(void **state) {
    Sketch *sketch = *state;
    graph_release(&sketch->graph);
    arena_release(&sketch->arena);
    free(sketch);
    return 0;
}

static NodeId new_state(Sketch *sketch) {
    Node *state = graph_add(&sketch->graph, OP_STATE, VALUE_NONE, 2);
    state->shape = (StateShape){.method = sketch->graph.method, .local_count = 1};
    state_locals(state)[0] = sketch->in_frame;
    return graph_id(&sketch->graph, state);
}

static Node *append(Sketch *sketch, Node *node) {
    if (node_has(node, OPERATION_SAFEPOINT) || node->op == OP_GUARD) {
        node->state = new_state(sketch);
    }
    block_append(&sketch->graph, sketch->block, node);
    return node;
}

Node *sketch_add(Sketch *sketch, Operation op, ValueType type, NodeId first, NodeId second) {
    NodeId operands[] = {first, second};
    Node *node = graph_add(&sketch->graph, op, type, (first != NO_NODE) + (second != NO_NODE));
    for (uint32_t i = 0; i < node->input_count && i < COUNT_OF(operands); i++) {
        node->inputs[i] = operands[i];
    }
    return append(sketch, node);
}

NodeId sketch_parameter(Sketch *sketch, ValueType type) {
    return graph_id(&sketch->graph, sketch_add(sketch, OP_PARAMETER, type, NO_NODE, NO_NODE));
}

Node *sketch_guard(Sketch *sketch, Comparison comparison) {
    return append(sketch, graph_add_test(&sketch->graph, OP_GUARD, comparison));
}

Node *sketch_call(Sketch *sketch, NodeId argument) {
    return sketch_add(sketch, OP_CALL, VALUE_NONE, argument, NO_NODE);
}

NodeId sketch_new(Sketch *sketch) {
    Node *node =
        sketch_add(sketch, OP_NEW_INSTANCE, VALUE_REF, value_class(&sketch->graph, sketch->pair_class), NO_NODE);
    node_set_reference_type(node, (ReferenceType){.klass = sketch->pair_class, .is_exact = true, .is_non_null = true});
    return graph_id(&sketch->graph, node);
}

NodeId sketch_box(Sketch *sketch, NodeId value) {
    Graph *graph = &sketch->graph;
    Node *box = graph_add(graph, OP_BOX, VALUE_REF, 3);
    box->inputs[0] = value;
    box->inputs[1] = value_null(graph);
    box->inputs[2] = value_int(graph, 256);
    box->box = (BoxShape){{.offset = OBJECT_HEADER_SIZE, .alias = ALIAS_FIRST_FIELD, .storage = STORAGE_INT}, INT8_MIN};
    node_set_reference_type(box, (ReferenceType){.klass = sketch->pair_class, .is_exact = true, .is_non_null = true});
    return graph_id(graph, append(sketch, box));
}

static Node *add_access(Sketch *sketch, NodeId base, NodeId index, NodeId value, Access access) {
    bool stores = value != NO_NODE;
    Node *node = graph_add(&sketch->graph, stores ? OP_STORE : OP_LOAD, stores ? VALUE_NONE : VALUE_INT, 2U + stores);
    node->inputs[0] = base;
    node->inputs[1] = index;
    node->access = access;
    node->access.storage = graph_node(&sketch->graph, value)->type == VALUE_REF ? STORAGE_REF : STORAGE_INT;
    if (stores) {
        node->inputs[2] = value;
        node_mark_barriers(node);
    }
    return append(sketch, node);
}

NodeId sketch_length(Sketch *sketch, NodeId array) {
    Node *load =
        add_access(sketch, array, NO_NODE, NO_NODE, (Access){.offset = ARRAY_LENGTH_OFFSET, .alias = ALIAS_IMMUTABLE});
    load->range = (IntRange){0, ARRAY_MAX_LENGTH};
    return graph_id(&sketch->graph, load);
}

Node *sketch_field(Sketch *sketch, NodeId object, uint32_t field, NodeId value) {
    Node *access = add_access(
        sketch, object, NO_NODE, value,
        (Access){.offset = (int32_t)(OBJECT_HEADER_SIZE + (4 * field)), .alias = (Alias)(ALIAS_FIRST_FIELD + field)});
    access->holder = meta_offset(sketch->pair_class);
    return access;
}

Node *sketch_element(Sketch *sketch, NodeId array, NodeId index, NodeId value) {
    return add_access(sketch, array, index, value,
                      (Access){.offset = ARRAY_ELEMENTS_OFFSET, .alias = ALIAS_ELEMENTS + STORAGE_INT, .scale = 2});
}

Block *sketch_branch(Sketch *sketch, Comparison comparison, float probability) {
    Graph *graph = &sketch->graph;
    Node *test = append(sketch, graph_add_test(graph, OP_IF, comparison));
    test->test.probability = probability;
    graph_connect(graph, test->block, graph_add_block(graph));
    graph_connect(graph, test->block, graph_add_block(graph));
    sketch->block = test->block->successors[0];
    return test->block->successors[1];
}

void sketch_join(Sketch *sketch, Block *other) {
    Block *merge = graph_add_block(&sketch->graph);
    block_append_goto(&sketch->graph, sketch->block, merge);
    block_append_goto(&sketch->graph, other, merge);
    sketch->block = merge;
}

Node *sketch_phi(Sketch *sketch, Block *block, NodeId first, NodeId second) {
    Node *phi = graph_add(&sketch->graph, OP_PHI, graph_node(&sketch->graph, first)->type, 2);
    phi->inputs[0] = first;
    phi->inputs[1] = second;
    block_add_phi(&sketch->graph, block, phi);
    return phi;
}

SketchLoop sketch_begin_loop(Sketch *sketch, NodeId first, NodeId limit) {
    Graph *graph = &sketch->graph;
    SketchLoop loop = {.header = graph_add_block(graph)};
    block_append_goto(graph, sketch->block, loop.header);
    sketch->block = loop.header;
    loop.counter = sketch_phi(sketch, loop.header, first, NO_NODE);
    sketch->in_frame = graph_id(graph, loop.counter);
    loop.header->header_state = new_state(sketch);
    loop.exit = sketch_branch(sketch, (Comparison){TEST_LESS, sketch->in_frame, limit}, 0.99F);
    return loop;
}

void sketch_end_loop(Sketch *sketch, const SketchLoop *loop) {
    Graph *graph = &sketch->graph;
    sketch->in_frame = value_with_constant(graph, OP_ADD, graph_id(graph, loop->counter), 1);
    loop->counter->inputs[1] = sketch->in_frame;
    sketch_add(sketch, OP_POLL, VALUE_NONE, NO_NODE, NO_NODE);
    block_append_goto(graph, sketch->block, loop->header);
    sketch->block = loop->exit;
    sketch->in_frame = NO_NODE;
}

static void assert_well_formed(Sketch *sketch) {
    GraphFault fault = graph_verify(&sketch->graph);
    if (fault.problem != NULL) {
        fail_msg("node %u: %s", fault.node, fault.problem);
    }
}

Node *sketch_return(Sketch *sketch, NodeId value) {
    Node *end = sketch_add(sketch, OP_RETURN, VALUE_NONE, value, NO_NODE);
    graph_analyze(&sketch->graph);
    assert_well_formed(sketch);
    return end;
}

bool sketch_run(Sketch *sketch, bool (*pass)(Graph *graph)) {
    bool changed = pass(&sketch->graph);
    assert_well_formed(sketch);
    return changed;
}

uint32_t sketch_count(const Sketch *sketch, Operation op, uint32_t loop_depth) {
    const Graph *graph = &sketch->graph;
    uint32_t count = 0;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        for (const Node *node = block_first(graph, graph->order[i]); node != NULL; node = node_next(graph, node)) {
            count += node->op == op && block_loop_depth(node->block) >= loop_depth;
        }
    }
    return count;
}
