#include "compiler/optimize/widening.h"

#include "compiler/graph/analysis.h"
#include "compiler/optimize/passes.h"

// A loop that runs less often than this for each entry into the code is not worth more code.
#define MIN_FREQUENCY 4.0F

float widening_trip_count(const SimpleLoop *loop) {
    return loop->view.header->frequency / loop_preheader(&loop->view)->frequency;
}

NodeId widening_limit(const SimpleLoop *loop, uint32_t width, Comparison usable) {
    Graph *graph = loop->view.graph;
    const Counter *counter = &loop->counter;
    bool rises = counter->stride > 0;
    NodeId none = value_long(graph, rises ? INT32_MIN : INT32_MAX);
    NodeId limit =
        value_with_constant(graph, OP_ADD, counter->bound, (rises ? 1 : -1) - ((int64_t)(width - 1) * counter->stride));
    limit = value_binary(graph, rises ? OP_MAX : OP_MIN, limit, none);
    limit = value_select(graph, counter_cannot_wrap(graph, counter), limit, none);
    return value_convert(graph, value_select(graph, usable, limit, none), VALUE_INT);
}

Block *widening_detach(const SimpleLoop *loop) {
    Block *preheader = loop_preheader(&loop->view);
    block_remove(loop->view.graph, block_last(loop->view.graph, preheader));
    preheader->successor_count = 0;
    return preheader;
}

void widening_attach(const SimpleLoop *loop, Block *exit) {
    Block *header = loop->view.header;
    block_append_goto(loop->view.graph, exit, header);
    header->predecessors[0] = header->predecessors[--header->predecessor_count];
}

void widening_branch(const SimpleLoop *loop, Block *header, NodeId counter, NodeId limit, float trips, Block **body,
                     Block **exit) {
    Graph *graph = loop->view.graph;
    Node *test =
        graph_add_test(graph, OP_IF, (Comparison){loop->counter.stride > 0 ? TEST_LESS : TEST_GREATER, counter, limit});
    test->test.probability = trips / (trips + 1);
    block_append(graph, header, test);
    *body = graph_add_block(graph);
    *exit = graph_add_block(graph);
    graph_connect(graph, header, *body);
    graph_connect(graph, header, *exit);
}

Node *widening_add_phi(Graph *graph, Block *header, const Node *model, NodeId first) {
    Node *phi = graph_copy(graph, model);
    phi->inputs[0] = first;
    block_add_phi(graph, header, phi);
    return phi;
}

static bool match_simple_loop(SimpleLoop *simple) {
    const LoopView *view = &simple->view;
    const Graph *graph = view->graph;
    uint32_t block_count = view->loop->end - view->header->index;
    if (block_count > 2 || view->header->predecessor_count != 2 || !loop_find_counter(view, &simple->counter) ||
        simple->counter.test != graph_node(graph, view->header->first) ||
        block_count != 1U + (simple->counter.test->op == OP_IF)) {
        return false;
    }
    const Block *body = view->header->predecessors[1];
    simple->first = body == view->header ? node_next(graph, simple->counter.test) : block_first(graph, body);
    simple->poll = graph_node(graph, block_last(graph, body)->previous);
    return simple->poll->op == OP_POLL;
}

// What is left for it is a few iterations.
static void shorten_original(const SimpleLoop *loop) {
    Node *test = loop->counter.test;
    if (test->op == OP_IF) {
        test->test.probability = loop_contains(loop->view.loop, test->block->successors[0]) ? 0.7F : 0.3F;
    }
}

bool widen_loops(Graph *graph) {
    graph_clear_marks(graph);
    bool changed = false;
    for (uint32_t i = 0; i < graph->loop_count && graph->node_count < GRAPH_NODE_BUDGET; i++) {
        SimpleLoop loop = {.view = loop_view(graph, graph->loops[i])};
        if (loop.view.header->frequency >= MIN_FREQUENCY && match_simple_loop(&loop) &&
            (vectorize_loop(&loop) || unroll_loop(&loop))) {
            shorten_original(&loop);
            changed = true;
        }
    }
    if (changed) {
        graph_analyze(graph);
    }
    return changed;
}
