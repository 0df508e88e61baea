// Repeats the body of a small loop, which shares its test and its poll among several iterations.
#include "compiler/optimize/substitution.h"
#include "compiler/optimize/widening.h"

enum { WIDTH = 4, MAX_BODY_NODES = 12, MAX_PHIS = 8, MIN_TRIP_COUNT = 3 * WIDTH };

static bool is_small_body(const SimpleLoop *loop) {
    const Graph *graph = loop->view.graph;
    uint32_t count = 0;
    for (const Node *node = loop->first; node != loop->poll; node = graph_node(graph, node->next)) {
        bool is_light = node->op == OP_LOAD || node->op == OP_GUARD ||
                        (node->op == OP_STORE && node->access.storage != STORAGE_REF);
        if (!is_light || ++count > MAX_BODY_NODES) {
            return false;
        }
    }
    count = 0;
    for (const Node *phi = block_first_phi(graph, loop->view.header); phi != NULL; phi = node_next(graph, phi)) {
        count++;
    }
    return count <= MAX_PHIS;
}

static void copy_chained(Substitution *iteration, const Node *original, Block *body) {
    Graph *graph = iteration->view->graph;
    Node *copy = graph_copy(graph, original);
    for (uint32_t i = 0; i < copy->input_count; i++) {
        copy->inputs[i] = substitution_apply(iteration, copy->inputs[i]);
    }
    copy->state = substitution_apply(iteration, copy->state);
    block_append(graph, body, copy);
    substitution_set(iteration, graph_id(graph, original), graph_id(graph, copy));
}

// `values` are those of the header's phis, before and after.
static void copy_iteration(const SimpleLoop *loop, Block *body, NodeId *values, bool polls) {
    const Graph *graph = loop->view.graph;
    SCOPED_SUBSTITUTION(iteration, &loop->view);
    NodeId *value = values;
    for (const Node *phi = block_first_phi(graph, loop->view.header); phi != NULL; phi = node_next(graph, phi)) {
        substitution_set(&iteration, graph_id(graph, phi), *value++);
    }
    for (const Node *node = loop->first; node != loop->poll; node = graph_node(graph, node->next)) {
        copy_chained(&iteration, node, body);
    }
    if (polls) {
        copy_chained(&iteration, loop->poll, body);
    }
    for (const Node *phi = block_first_phi(graph, loop->view.header); phi != NULL; phi = node_next(graph, phi)) {
        *values++ = substitution_apply(&iteration, phi->inputs[1]);
    }
}

bool unroll_loop(const SimpleLoop *loop) {
    Graph *graph = loop->view.graph;
    float trips = widening_trip_count(loop);
    if (trips < MIN_TRIP_COUNT || !is_small_body(loop)) {
        return false;
    }
    NodeId zero = value_int(graph, 0);
    NodeId limit = widening_limit(loop, WIDTH, (Comparison){TEST_EQUAL, zero, zero});
    Block *header = graph_add_block(graph);
    block_append_goto(graph, widening_detach(loop), header);
    NodeId values[MAX_PHIS] = {0};
    uint32_t count = 0;
    for (Node *phi = block_first_phi(graph, loop->view.header); phi != NULL; phi = node_next(graph, phi)) {
        phi->inputs[0] = graph_id(graph, widening_add_phi(graph, header, phi, phi->inputs[0]));
        values[count++] = phi->inputs[0];
    }
    Block *body = NULL;
    Block *exit = NULL;
    widening_branch(loop, header, loop->counter.phi->inputs[0], limit, trips / WIDTH, &body, &exit);
    for (uint32_t i = 0; i < WIDTH; i++) {
        copy_iteration(loop, body, values, i == WIDTH - 1);
    }
    count = 0;
    for (const Node *phi = block_first_phi(graph, loop->view.header); phi != NULL; phi = node_next(graph, phi)) {
        graph_input(graph, phi, 0)->inputs[1] = values[count++];
    }
    block_append_goto(graph, body, header);
    widening_attach(loop, exit);
    return true;
}
