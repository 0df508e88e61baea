#include "compiler/graph/analysis.h"

#include "base/vector.h"

#define EXCEPTION_PROBABILITY 0.002F
#define MIN_FREQUENCY 1e-9F
#define MAX_FREQUENCY 1e12F

// The blocks of a loop, or of the whole graph, in order. An inner loop appears as its header.
typedef struct {
    Block *first;
    Block *last;
} Members;

typedef struct {
    Loop loop;
    Members members; // All but the header.
    float trip_count;
} LoopWork;

static LoopWork *loop_work(Loop *loop) {
    return (LoopWork *)loop;
}

// A block is known to be reachable by pointing to this analysis's array, which saves clearing marks.
static void order_reachable_blocks(Graph *graph) {
    Block **order = ARENA_NEW(graph->arena, Block *, graph->blocks_created);
    uint32_t stack_size = 0;
    uint32_t start = graph->blocks_created;
    // The stack grows from the front of the array, and the finished blocks from its back.
    order[stack_size++] = graph->entry;
    graph->entry->scratch = (void *)order;
    graph->entry->mark = graph->entry->successor_count;
    while (stack_size > 0) {
        Block *block = order[stack_size - 1];
        if (block->mark == 0) {
            stack_size--;
            order[--start] = block;
            continue;
        }
        Block *successor = block->successors[--block->mark];
        if (successor->scratch != (void *)order) {
            successor->scratch = (void *)order;
            successor->mark = successor->successor_count;
            order[stack_size++] = successor;
        }
    }
    graph->order = order + start;
    graph->block_count = graph->blocks_created - start;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        Block *block = graph->order[i];
        block->index = i;
        block->loop = NULL;
        for (uint32_t p = block->predecessor_count; p-- > 0;) {
            if (block->predecessors[p]->scratch != (void *)order) {
                block_remove_predecessor(graph, block, p);
            }
        }
    }
}

static bool is_back_edge(const Block *from, const Block *to) {
    return from->index >= to->index;
}

// Returns the number of loops.
static uint32_t find_dominators(Graph *graph) {
    uint32_t loop_count = 0;
    for (uint32_t i = 1; i < graph->block_count; i++) {
        Block *block = graph->order[i];
        Block *dominator = block->predecessors[0];
        ASSERT(!is_back_edge(dominator, block), "a loop's first predecessor is outside it");
        bool is_header = false;
        for (uint32_t p = 1; p < block->predecessor_count; p++) {
            if (is_back_edge(block->predecessors[p], block)) {
                is_header = true;
            } else {
                dominator = block_common_dominator(dominator, block->predecessors[p]);
            }
        }
        block_set_dominator(block, dominator);
        loop_count += is_header;
    }
    return loop_count;
}

static Loop *outermost_so_far(Loop *loop) {
    while (loop->parent != NULL) {
        loop = loop->parent;
    }
    return loop;
}

// Walks back from the latches. Inner loops are known already, and are stepped over.
static void find_loop_body(Graph *graph, Block *header) {
    Loop *loop = &ARENA_NEW(graph->arena, LoopWork, 1)->loop;
    loop->header = header;
    header->loop = loop;
    VECTOR(Block *) work = {0};
    for (uint32_t p = 1; p < header->predecessor_count; p++) {
        VECTOR_PUSH(graph->arena, &work, header->predecessors[p]);
    }
    while (work.count > 0) {
        Block *block = VECTOR_POP(&work);
        if (block->loop == NULL) {
            block->loop = loop;
            for (uint32_t p = 0; p < block->predecessor_count; p++) {
                VECTOR_PUSH(graph->arena, &work, block->predecessors[p]);
            }
            continue;
        }
        Loop *inner = outermost_so_far(block->loop);
        if (inner != loop) {
            inner->parent = loop;
            loop->has_inner_loop = true;
            VECTOR_PUSH(graph->arena, &work, inner->header->predecessors[0]);
        }
    }
}

static void add_member(Members *members, Block *block) {
    block->scratch = NULL;
    if (members->last == NULL) {
        members->first = block;
    } else {
        members->last->scratch = block;
    }
    members->last = block;
}

static void place_members(Graph *graph, const Members *members, uint32_t depth, uint32_t *position) {
    for (Block *block = members->first; block != NULL; block = block->scratch) {
        block->index = (*position)++;
        graph->order[block->index] = block;
        if (block_is_loop_header(block)) {
            graph->loops[graph->loop_count++] = block->loop;
            block->loop->depth = depth + 1;
            place_members(graph, &loop_work(block->loop)->members, depth + 1, position);
            block->loop->end = *position;
        }
    }
}

static void find_loops(Graph *graph, uint32_t loop_count) {
    graph->loops = ARENA_NEW(graph->arena, Loop *, loop_count);
    for (uint32_t i = graph->block_count; i-- > 1;) {
        Block *block = graph->order[i];
        if (is_back_edge(block->predecessors[block->predecessor_count - 1], block)) {
            find_loop_body(graph, block);
        }
    }
    Members outside = {0};
    for (uint32_t i = 0; i < graph->block_count; i++) {
        Block *block = graph->order[i];
        Loop *owner = block_is_loop_header(block) ? block->loop->parent : block->loop;
        add_member(owner == NULL ? &outside : &loop_work(owner)->members, block);
    }
    uint32_t position = 0;
    place_members(graph, &outside, 0, &position);
}

float block_successor_probability(const Graph *graph, const Block *block, uint32_t index) {
    const Node *end = block_last(graph, block);
    float sum = 0;
    switch (end->op) {
    case OP_IF:
        return index == 0 ? end->test.probability : 1 - end->test.probability;
    case OP_CATCH:
        return index == 0 ? 1 - EXCEPTION_PROBABILITY : EXCEPTION_PROBABILITY;
    case OP_SWITCH:
        for (uint32_t i = 0; i < end->cases.count; i++) {
            sum += end->cases.ranges[i].successor == index ? end->cases.ranges[i].probability : 0;
        }
        return sum;
    default:
        return 1;
    }
}

static void pass_frequency_on(const Graph *graph, Block *block, uint32_t end_index) {
    const Node *end = block_last(graph, block);
    uint32_t edge_count = end->op == OP_SWITCH ? end->cases.count : block->successor_count;
    for (uint32_t i = 0; i < edge_count; i++) {
        const SwitchRange *range = end->op == OP_SWITCH ? &end->cases.ranges[i] : NULL;
        Block *successor = block->successors[range != NULL ? range->successor : i];
        if (!is_back_edge(block, successor) && successor->index < end_index) {
            successor->frequency +=
                block->frequency * (range != NULL ? range->probability : block_successor_probability(graph, block, i));
        }
    }
}

// Sets the frequencies of a run of blocks relative to the first.
static void spread_frequencies(Graph *graph, uint32_t start, uint32_t end) {
    for (uint32_t i = start; i < end; i++) {
        graph->order[i]->frequency = i == start ? 1 : 0;
    }
    for (uint32_t i = start; i < end; i++) {
        Block *block = graph->order[i];
        if (i != start && block_is_loop_header(block)) {
            block->frequency *= loop_work(block->loop)->trip_count;
        }
        block->frequency = MIN(MAX(block->frequency, MIN_FREQUENCY), MAX_FREQUENCY);
        pass_frequency_on(graph, block, end);
    }
}

static void find_frequencies(Graph *graph) {
    for (uint32_t i = graph->loop_count; i-- > 0;) {
        Loop *loop = graph->loops[i];
        spread_frequencies(graph, loop->header->index, loop->end);
        float repeats = 0;
        for (uint32_t p = 1; p < loop->header->predecessor_count; p++) {
            repeats += loop->header->predecessors[p]->frequency;
        }
        loop_work(loop)->trip_count = 1 / MAX(1 - repeats, 1 / MAX_TRIP_COUNT);
    }
    spread_frequencies(graph, 0, graph->block_count);
}

void graph_analyze(Graph *graph) {
    order_reachable_blocks(graph);
    uint32_t loop_count = find_dominators(graph);
    graph->loop_count = 0;
    if (loop_count != 0) {
        find_loops(graph, loop_count);
    }
    find_frequencies(graph);
    for (uint32_t i = 0; i < graph->block_count; i++) {
        graph->order[i]->scratch = NULL;
    }
}
