// An innermost loop that is sure to end soon need not poll: the loop around it does, or the next call.
#include "compiler/optimize/loop_view.h"
#include "compiler/optimize/passes.h"

enum { MAX_TRIPS = 1024 };

static bool ends_soon(const LoopView *view) {
    Counter counter;
    if (view->loop->has_inner_loop || !loop_find_counter(view, &counter)) {
        return false;
    }
    // A counter that could wrap around has the range of any int.
    int64_t span = (int64_t)counter.phi->range.high - counter.phi->range.low;
    return span / (counter.stride > 0 ? counter.stride : -counter.stride) <= MAX_TRIPS;
}

bool remove_polls(Graph *graph) {
    graph_clear_marks(graph);
    bool changed = false;
    for (uint32_t i = 0; i < graph->loop_count; i++) {
        LoopView view = loop_view(graph, graph->loops[i]);
        if (!ends_soon(&view)) {
            continue;
        }
        for (uint32_t b = view.header->index; b < view.loop->end; b++) {
            for (Node *node = block_first(graph, graph->order[b]); node != NULL; node = node_next(graph, node)) {
                if (node->op == OP_POLL) {
                    block_remove(graph, node);
                    changed = true;
                }
            }
        }
    }
    return changed;
}
