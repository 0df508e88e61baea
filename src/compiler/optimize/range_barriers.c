// The barriers of a wide loop. It runs only while the collector is not marking, so it needs no pre-barrier. Stores
// that walk along an array have their cards marked before it starts: with no safepoint until it ends, nothing can
// tell that from marking them one by one, and a card too many does no harm.
#include "compiler/graph/facts.h"
#include "compiler/graph/known_memory.h"
#include "compiler/graph/ranges.h"
#include "compiler/optimize/widening.h"
#include "object/object.h"
#include "thread/thread.h"

// Stores that lie further apart would have too many cards marked.
enum { MAX_STEP = 8 };

static bool stores_reference(const Node *node) {
    return node->op == OP_STORE && node->access.storage == STORAGE_REF;
}

static bool looks_at(const Graph *graph, const Node *operand, NodeId object) {
    return graph_id(graph, operand) == object || (node_is_class_load(graph, operand) && operand->inputs[0] == object);
}

// An invariant class may be the array's too, by way of a phi or a choice that does not say whose it is.
static bool may_test(const SimpleLoop *loop, const Node *test, NodeId array) {
    const Graph *graph = loop->view.graph;
    return looks_at(graph, graph_input(graph, test, 0), array) || looks_at(graph, graph_input(graph, test, 1), array) ||
           (graph_input(graph, test, 0)->type == VALUE_META && loop_is_invariant(&loop->view, test->inputs[0]) &&
            loop_is_invariant(&loop->view, test->inputs[1]));
}

// Then it may not be an array at all before the loop.
static bool is_tested_in_loop(const SimpleLoop *loop, NodeId array) {
    for (uint32_t i = 0; i < loop->body_count; i++) {
        const Node *node = loop->body[i];
        if ((node->op == OP_GUARD || node->op == OP_IF) && may_test(loop, node, array)) {
            return true;
        }
    }
    return false;
}

static bool walks_along_array(const SimpleLoop *loop, const Node *store, Linear *index) {
    return node_is_plain_access(store) && store->inputs[1] != NO_NODE &&
           loop_is_invariant(&loop->view, store->inputs[0]) && !is_tested_in_loop(loop, store->inputs[0]) &&
           loop_find_linear(&loop->view, &loop->counter, store->inputs[1], index) && index->scale != 0 &&
           index->scale * loop->counter.stride >= -MAX_STEP && index->scale * loop->counter.stride <= MAX_STEP;
}

static bool stores_null(const Graph *graph, const Node *store) {
    return node_is_null(graph_input(graph, store, 2));
}

void wide_loop_relieve_store(const WideLoop *wide, const Node *original, Node *copy) {
    Linear index;
    if (!stores_reference(original)) {
        return;
    }
    copy->flags &= (uint16_t)~NODE_PRE_BARRIER;
    if (walks_along_array(wide->original, original, &index)) {
        copy->flags &= (uint16_t)~NODE_POST_BARRIER;
        copy->access.elision = stores_null(wide->original->view.graph, original) ? ELISION_NULL_VALUE : ELISION_RANGE;
    }
}

static NodeId append_to_setup(const WideLoop *wide, Node *node) {
    block_append(wide->original->view.graph, wide->setup, node);
    return graph_id(wide->original->view.graph, node);
}

static Node *add_marking_flag_load(Graph *graph) {
    Node *load = graph_add(graph, OP_LOAD, VALUE_INT, 2);
    load->inputs[0] = value_register(graph, OP_THREAD);
    load->access =
        (Access){.offset = offsetof(Thread, satb_active), .alias = ALIAS_UNTRACKED, .storage = STORAGE_UINT8};
    load->range = range_of_storage(STORAGE_UINT8);
    return load;
}

// A test may end the loop early, so the counter's whole span need not lie within the array.
static void mark_cards(const WideLoop *wide, const Node *store, Linear index) {
    Graph *graph = wide->original->view.graph;
    const Counter *counter = &wide->original->counter;
    bool rises = index.scale * counter->stride > 0;
    // The sum that makes an index may wrap around. It then does so for all stores alike, as they lie in one array.
    NodeId exact = linear_at(graph, index, value_convert(graph, wide->phis[0]->inputs[0], VALUE_LONG));
    NodeId first = value_convert(graph, value_convert(graph, exact, VALUE_INT), VALUE_LONG);
    NodeId span = value_binary(graph, OP_SUBTRACT, linear_at(graph, index, counter->bound), exact);
    NodeId last = value_binary(graph, OP_ADD, first, span);
    NodeId length = append_to_setup(wide, graph_add_length_load(graph, store->inputs[0]));
    NodeId zero = value_long(graph, 0);
    NodeId end = value_binary(graph, OP_MIN, value_with_constant(graph, OP_ADD, rises ? last : first, 1),
                              value_convert(graph, length, VALUE_LONG));
    NodeId start = value_binary(graph, OP_MAX, value_binary(graph, OP_MIN, rises ? first : last, end), zero);
    NodeId count = value_binary(graph, OP_MAX, value_binary(graph, OP_SUBTRACT, end, start), zero);

    Node *marking = graph_add(graph, OP_MARK_CARDS, VALUE_NONE, 3);
    marking->inputs[0] = store->inputs[0];
    marking->inputs[1] = value_convert(graph, start, VALUE_INT);
    marking->inputs[2] = value_convert(graph, count, VALUE_INT);
    append_to_setup(wide, marking);
}

void wide_loop_add_barriers(WideLoop *wide) {
    const SimpleLoop *loop = wide->original;
    Graph *graph = loop->view.graph;
    bool has_store = false;
    for (uint32_t i = 0; i < loop->body_count; i++) {
        const Node *node = loop->body[i];
        Linear index;
        has_store |= stores_reference(node);
        if (stores_reference(node) && !stores_null(graph, node) && walks_along_array(loop, node, &index)) {
            mark_cards(wide, node, index);
        }
    }
    if (has_store) {
        NodeId zero = value_int(graph, 0);
        NodeId is_marking = append_to_setup(wide, add_marking_flag_load(graph));
        wide->is_usable = value_select(graph, (Comparison){TEST_EQUAL, is_marking, zero}, wide->is_usable, zero);
    }
}
