// Does a vector's worth of a loop's iterations at once, where they only combine neighbouring elements of
// arrays of one width, and perhaps sum them up. Vectors must not be live at a poll, so the vector loop
// runs in strips, inside another that polls.
#include "compiler/graph/known_memory.h"
#include "compiler/optimize/substitution.h"
#include "compiler/optimize/widening.h"

enum { MAX_ACCESSES = 16, MAX_REDUCTIONS = 4, MAX_VALUES = 256, STRIP_ELEMENTS = 1 << 15, MAX_COPIES = 2 };

typedef struct {
    const SimpleLoop *loop;
    Graph *graph;
    unsigned size_log2; // Of a lane.
    const Node *accesses[MAX_ACCESSES];
    NodeId offsets[MAX_ACCESSES]; // Of their indexes from the counter, as LONGs.
    uint32_t access_count;
    Node *reductions[MAX_REDUCTIONS];
    uint32_t reduction_count;
    uint32_t values_left;  // Bounds the search.
    NodeId is_independent; // An INT that is 1 if no iteration depends on another.
    Block *setup;          // Where invariants are broadcast.
    HashMap broadcasts;
} Vectorizer;

static Storage lane_storage(const Vectorizer *vectorizer, ValueType type) {
    static const uint8_t integers[] = {STORAGE_INT8, STORAGE_INT16, STORAGE_INT};
    if (type == VALUE_INT) {
        return vectorizer->size_log2 < COUNT_OF(integers) ? integers[vectorizer->size_log2] : STORAGE_VECTOR;
    }
    Storage storage = STORAGE_INT + (type - VALUE_INT);
    return type <= VALUE_DOUBLE && storage_size_log2(storage) == vectorizer->size_log2 ? storage : STORAGE_VECTOR;
}

static bool is_supported(const Vectorizer *vectorizer, Operation op, ValueType type) {
    return vectorizer->graph->target->has_vector_operation(op, lane_storage(vectorizer, type));
}

// Narrow lanes hold only the low bits of each int, which is all that the target's operations on them need.
static bool can_vectorize(Vectorizer *vectorizer, NodeId value) {
    const Node *node = graph_node(vectorizer->graph, value);
    if (lane_storage(vectorizer, node->type) == STORAGE_VECTOR || vectorizer->values_left == 0) {
        return false;
    }
    vectorizer->values_left--;
    if (node->op == OP_LOAD || loop_is_invariant(&vectorizer->loop->view, value)) {
        return true;
    }
    if (node->op == OP_NARROW) {
        return storage_size_log2(node->narrow) >= vectorizer->size_log2 && can_vectorize(vectorizer, node->inputs[0]);
    }
    if (!node_has(node, OPERATION_FLOATS) || !is_supported(vectorizer, node->op, node->type) ||
        !can_vectorize(vectorizer, node->inputs[0])) {
        return false;
    }
    if (operation_is_shift(node->op)) {
        return loop_is_invariant(&vectorizer->loop->view, node->inputs[1]);
    }
    return node->input_count == 1 || can_vectorize(vectorizer, node->inputs[1]);
}

// Whether `value` is the phi, combined by `op` with values that do not depend on it.
static bool is_reduction(Vectorizer *vectorizer, const Node *phi, Operation op, const Node *value) {
    if (value == phi) {
        return true;
    }
    for (uint32_t side = 0; side < 2 && value->op == op; side++) {
        if (can_vectorize(vectorizer, value->inputs[1 - side])) {
            return is_reduction(vectorizer, phi, op, graph_input(vectorizer->graph, value, side));
        }
    }
    return false;
}

static bool collect_reductions(Vectorizer *vectorizer) {
    const Graph *graph = vectorizer->graph;
    for (Node *phi = block_first_phi(graph, vectorizer->loop->view.header); phi != NULL; phi = node_next(graph, phi)) {
        const Node *next = graph_input(graph, phi, 1);
        if (phi == vectorizer->loop->counter.phi) {
            continue;
        }
        bool is_whole_integer = (phi->type == VALUE_INT && vectorizer->size_log2 == 2) || phi->type == VALUE_LONG;
        if (vectorizer->reduction_count == MAX_REDUCTIONS || !is_whole_integer || !node_has(next, OPERATION_COMMUTES) ||
            next->op == OP_MULTIPLY || !is_supported(vectorizer, next->op, phi->type) ||
            !is_reduction(vectorizer, phi, next->op, next)) {
            return false;
        }
        vectorizer->reductions[vectorizer->reduction_count++] = phi;
    }
    return true;
}

static bool collect_accesses(Vectorizer *vectorizer) {
    const SimpleLoop *loop = vectorizer->loop;
    vectorizer->size_log2 = node_is_plain_access(loop->first) ? storage_size_log2(loop->first->access.storage) : 0;
    for (const Node *node = loop->first; node != loop->poll; node = node_next(vectorizer->graph, node)) {
        Linear index;
        if (vectorizer->access_count == MAX_ACCESSES || !node_is_plain_access(node) ||
            node->access.storage == STORAGE_REF || storage_size_log2(node->access.storage) != vectorizer->size_log2 ||
            !loop_is_invariant(&loop->view, node->inputs[0]) ||
            !loop_find_linear(&loop->view, &loop->counter, node->inputs[1], &index) || index.scale != 1 ||
            (node->op == OP_STORE && !can_vectorize(vectorizer, node->inputs[2]))) {
            return false;
        }
        vectorizer->offsets[vectorizer->access_count] = index.offset;
        vectorizer->accesses[vectorizer->access_count++] = node;
    }
    return vectorizer->access_count != 0;
}

// In one array, a vector does an access for all its iterations before the next access for any. That
// changes nothing if the earlier access is not behind the later one, or is a whole vector behind.
static void require_independence(Vectorizer *vectorizer, uint32_t earlier, uint32_t later, uint32_t lanes) {
    Graph *graph = vectorizer->graph;
    const Node *first = vectorizer->accesses[earlier];
    const Node *second = vectorizer->accesses[later];
    if (first->access.alias != second->access.alias || (first->op == OP_LOAD && second->op == OP_LOAD)) {
        return;
    }
    NodeId lag = value_convert(
        graph, value_binary(graph, OP_SUBTRACT, vectorizer->offsets[later], vectorizer->offsets[earlier]), VALUE_INT);
    Comparison is_harmless = {TEST_ABOVE_EQUAL, value_with_constant(graph, OP_ADD, lag, -1),
                              value_int(graph, (int32_t)lanes - 1)};
    NodeId is_apart = value_select(graph, (Comparison){TEST_EQUAL, first->inputs[0], second->inputs[0]},
                                   value_truth(graph, is_harmless), value_int(graph, 1));
    vectorizer->is_independent = value_binary(graph, OP_AND, vectorizer->is_independent, is_apart);
}

static Node *add_vector_node(Vectorizer *vectorizer, Operation op, ValueType lane_type, uint32_t input_count) {
    Node *node = graph_add(vectorizer->graph, op, op == OP_VECTOR_REDUCE ? lane_type : VALUE_VECTOR, input_count);
    node->vector.element = lane_storage(vectorizer, lane_type);
    return node;
}

static NodeId broadcast(Vectorizer *vectorizer, NodeId scalar) {
    Graph *graph = vectorizer->graph;
    Node *node = hash_map_get(&vectorizer->broadcasts, scalar);
    if (node == NULL) {
        node = add_vector_node(vectorizer, OP_VECTOR_BROADCAST, graph_node(graph, scalar)->type, 1);
        node->inputs[0] = scalar;
        block_insert_before(graph, block_last(graph, vectorizer->setup), node);
        hash_map_put(&vectorizer->broadcasts, scalar, node);
    }
    return graph_id(graph, node);
}

// `vectors` has those of the loads and the phis.
static NodeId vectorize(Vectorizer *vectorizer, HashMap *vectors, NodeId value) {
    Graph *graph = vectorizer->graph;
    const Node *scalar = graph_node(graph, value);
    if (hash_map_get(vectors, value) != NULL) {
        return graph_id(graph, hash_map_get(vectors, value));
    }
    if (loop_is_invariant(&vectorizer->loop->view, value)) {
        return broadcast(vectorizer, value);
    }
    if (scalar->op == OP_NARROW) {
        return vectorize(vectorizer, vectors, scalar->inputs[0]);
    }
    Node *node = add_vector_node(vectorizer, OP_VECTOR_LANEWISE, scalar->type, scalar->input_count);
    node->vector.operation = scalar->op;
    for (uint32_t i = 0; i < scalar->input_count; i++) {
        node->inputs[i] = i == 1 && operation_is_shift(scalar->op) ? scalar->inputs[i]
                                                                   : vectorize(vectorizer, vectors, scalar->inputs[i]);
    }
    hash_map_put(vectors, value, node);
    return graph_id(graph, node);
}

// One vector's worth, `distance` elements on from the counter. `sums` are the reductions' vectors, before and after.
static void add_vector_iteration(Vectorizer *vectorizer, Block *body, NodeId counter, uint32_t distance, NodeId *sums) {
    Graph *graph = vectorizer->graph;
    SCOPED_SUBSTITUTION(indexes, &vectorizer->loop->view);
    substitution_set(&indexes, graph_id(graph, vectorizer->loop->counter.phi), counter);
    HashMap vectors = {0};
    for (uint32_t i = 0; i < vectorizer->reduction_count; i++) {
        hash_map_put(&vectors, graph_id(graph, vectorizer->reductions[i]), graph_node(graph, sums[i]));
    }
    for (uint32_t i = 0; i < vectorizer->access_count; i++) {
        Node *access = graph_copy(graph, vectorizer->accesses[i]);
        access->inputs[1] = substitution_apply(&indexes, access->inputs[1]);
        access->access.offset += (int32_t)(distance << vectorizer->size_log2);
        access->access.storage = STORAGE_VECTOR;
        if (access->op == OP_STORE) {
            access->inputs[2] = vectorize(vectorizer, &vectors, access->inputs[2]);
        } else {
            access->type = VALUE_VECTOR;
            hash_map_put(&vectors, graph_id(graph, vectorizer->accesses[i]), access);
        }
        block_append(graph, body, access);
    }
    for (uint32_t i = 0; i < vectorizer->reduction_count; i++) {
        sums[i] = vectorize(vectorizer, &vectors, vectorizer->reductions[i]->inputs[1]);
    }
    hash_map_release(&vectors);
}

// The original phis' first inputs are the values so far, here and below.
static Node *start_sum(Vectorizer *vectorizer, Block *header, const Node *reduction) {
    Graph *graph = vectorizer->graph;
    Operation op = graph_input(graph, reduction, 1)->op;
    bool counts_twice = op == OP_ADD || op == OP_XOR;
    Node *phi = graph_add(graph, OP_PHI, VALUE_VECTOR, 2);
    phi->inputs[0] =
        broadcast(vectorizer, counts_twice ? value_constant(graph, reduction->type, 0) : reduction->inputs[0]);
    block_add_phi(graph, header, phi);
    return phi;
}

static NodeId finish_sum(Vectorizer *vectorizer, Block *exit, const Node *reduction, const Node *lanes) {
    Graph *graph = vectorizer->graph;
    Node *total = add_vector_node(vectorizer, OP_VECTOR_REDUCE, reduction->type, 1);
    total->vector.operation = graph_input(graph, reduction, 1)->op;
    total->inputs[0] = graph_id(graph, lanes);
    block_append(graph, exit, total);
    return value_binary(graph, total->vector.operation, reduction->inputs[0], graph_id(graph, total));
}

// Goes on from `setup`, sets the second inputs of the outer loop's phis, and returns the block that follows.
static Block *add_strip(Vectorizer *vectorizer, NodeId limit, uint32_t lanes, uint32_t copies) {
    const SimpleLoop *loop = vectorizer->loop;
    Graph *graph = vectorizer->graph;
    NodeId start = loop->counter.phi->inputs[0];
    NodeId furthest = value_with_constant(graph, OP_MIN, start, INT32_MAX - STRIP_ELEMENTS);
    NodeId strip_limit =
        value_binary(graph, OP_MIN, limit, value_with_constant(graph, OP_ADD, furthest, STRIP_ELEMENTS));
    Block *header = graph_add_block(graph);
    block_append_goto(graph, vectorizer->setup, header);
    Node *counter = widening_add_phi(graph, header, loop->counter.phi, start);
    Node *sum_phis[MAX_REDUCTIONS];
    NodeId sums[MAX_REDUCTIONS];
    for (uint32_t i = 0; i < vectorizer->reduction_count; i++) {
        sum_phis[i] = start_sum(vectorizer, header, vectorizer->reductions[i]);
        sums[i] = graph_id(graph, sum_phis[i]);
    }
    Block *body = NULL;
    Block *exit = NULL;
    widening_branch(loop, header, graph_id(graph, counter), strip_limit, widening_trip_count(loop), &body, &exit);
    for (uint32_t i = 0; i < copies; i++) {
        add_vector_iteration(vectorizer, body, graph_id(graph, counter), i * lanes, sums);
    }
    block_append_goto(graph, body, header);
    counter->inputs[1] = value_with_constant(graph, OP_ADD, graph_id(graph, counter), (int64_t)lanes * copies);
    graph_node(graph, start)->inputs[1] = graph_id(graph, counter);
    for (uint32_t i = 0; i < vectorizer->reduction_count; i++) {
        sum_phis[i]->inputs[1] = sums[i];
        graph_input(graph, vectorizer->reductions[i], 0)->inputs[1] =
            finish_sum(vectorizer, exit, vectorizer->reductions[i], sum_phis[i]);
    }
    return exit;
}

static void add_poll(const SimpleLoop *loop, Block *latch) {
    Graph *graph = loop->view.graph;
    SCOPED_SUBSTITUTION(next, &loop->view);
    for (const Node *phi = block_first_phi(graph, loop->view.header); phi != NULL; phi = node_next(graph, phi)) {
        substitution_set(&next, graph_id(graph, phi), graph_input(graph, phi, 0)->inputs[1]);
    }
    Node *poll = graph_add(graph, OP_POLL, VALUE_NONE, 0);
    poll->state = substitution_apply(&next, loop->view.header->header_state);
    block_append(graph, latch, poll);
}

static void add_loops(Vectorizer *vectorizer, uint32_t lanes) {
    enum { VECTORS_WORTH_UNROLLING = 16 };
    const SimpleLoop *loop = vectorizer->loop;
    Graph *graph = vectorizer->graph;
    uint32_t copies = widening_trip_count(loop) >= (float)(VECTORS_WORTH_UNROLLING * lanes) ? MAX_COPIES : 1;
    NodeId limit = widening_limit(loop, lanes * copies,
                                  (Comparison){TEST_NOT_EQUAL, vectorizer->is_independent, value_int(graph, 0)});
    Block *outer = graph_add_block(graph);
    block_append_goto(graph, widening_detach(loop), outer);
    for (Node *phi = block_first_phi(graph, loop->view.header); phi != NULL; phi = node_next(graph, phi)) {
        phi->inputs[0] = graph_id(graph, widening_add_phi(graph, outer, phi, phi->inputs[0]));
    }
    Block *exit = NULL;
    widening_branch(loop, outer, loop->counter.phi->inputs[0], limit, 1, &vectorizer->setup, &exit);
    Block *latch = add_strip(vectorizer, limit, lanes, copies);
    add_poll(loop, latch);
    block_append_goto(graph, latch, outer);
    widening_attach(loop, exit);
    hash_map_release(&vectorizer->broadcasts);
}

bool vectorize_loop(const SimpleLoop *loop) {
    Graph *graph = loop->view.graph;
    Vectorizer vectorizer = {
        .loop = loop, .graph = graph, .values_left = MAX_VALUES, .is_independent = value_int(graph, 1)};
    if (graph->target->vector_bytes == 0 || loop->counter.stride != 1 || loop->view.header->header_state == NO_NODE ||
        !collect_accesses(&vectorizer) || !collect_reductions(&vectorizer)) {
        return false;
    }
    uint32_t lanes = graph->target->vector_bytes >> vectorizer.size_log2;
    for (uint32_t later = 1; later < vectorizer.access_count; later++) {
        for (uint32_t earlier = 0; earlier < later; earlier++) {
            require_independence(&vectorizer, earlier, later, lanes);
        }
    }
    if (widening_trip_count(loop) < (float)lanes || node_is_constant(graph_node(graph, vectorizer.is_independent), 0)) {
        return false;
    }
    add_loops(&vectorizer, lanes);
    return true;
}
