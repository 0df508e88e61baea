#include "compiler/optimize/induction.h"

#include "compiler/graph/ranges.h"

enum { NEVER_FALLS = 1, NEVER_RISES = 2, SEARCH_STEPS = 32 };

typedef struct {
    const Facts *facts;
    const Node *phi;
    uint32_t steps_left;
} Search;

// How `value`, at the end of `block`, relates to the phi's value in the same iteration.
static unsigned trend_of(Search *search, const Block *block, NodeId value) {
    const Graph *graph = search->facts->graph;
    const Node *node = graph_node(graph, graph_resolve(graph, value));
    if (node == search->phi) {
        return NEVER_FALLS | NEVER_RISES;
    }
    if (search->steps_left == 0) {
        return 0;
    }
    search->steps_left--;
    if (node->op == OP_PHI && node->block->index > search->phi->block->index && !block_is_loop_header(node->block)) {
        unsigned trend = NEVER_FALLS | NEVER_RISES;
        for (uint32_t i = 0; i < node->input_count; i++) {
            trend &= trend_of(search, node->block->predecessors[i], node->inputs[i]);
        }
        return trend;
    }
    unsigned trend = 0;
    for (uint32_t side = 0; side < 2 && node->op == OP_ADD; side++) {
        IntRange start = facts_range(search->facts, block, node->inputs[side]);
        IntRange step = facts_range(search->facts, block, node->inputs[1 - side]);
        if (step.low >= 0 && (int64_t)start.high + step.high <= INT32_MAX) {
            trend |= trend_of(search, block, node->inputs[side]) & NEVER_FALLS;
        } else if (step.high <= 0 && (int64_t)start.low + step.low >= INT32_MIN) {
            trend |= trend_of(search, block, node->inputs[side]) & NEVER_RISES;
        }
    }
    return trend;
}

static void bound_integer(const Facts *facts, Node *phi) {
    Search search = {facts, phi, SEARCH_STEPS};
    Block *const *predecessors = phi->block->predecessors;
    IntRange range = facts_range(facts, predecessors[0], phi->inputs[0]);
    for (uint32_t i = 1; i < phi->input_count; i++) {
        unsigned trend = trend_of(&search, predecessors[i], phi->inputs[i]);
        IntRange next = facts_range(facts, predecessors[i], phi->inputs[i]);
        range.low = (trend & NEVER_FALLS) != 0 ? range.low : MIN(range.low, next.low);
        range.high = (trend & NEVER_RISES) != 0 ? range.high : MAX(range.high, next.high);
    }
    if (range.low <= phi->range.high && range.high >= phi->range.low) {
        phi->range = (IntRange){MAX(range.low, phi->range.low), MIN(range.high, phi->range.high)};
    }
}

void induction_bound_phis(const Facts *facts, const Block *header) {
    for (Node *phi = block_first_phi(facts->graph, header); phi != NULL; phi = node_next(facts->graph, phi)) {
        if (phi->type == VALUE_INT) {
            bound_integer(facts, phi);
        } else {
            facts_type_phi(facts, phi);
        }
    }
}
