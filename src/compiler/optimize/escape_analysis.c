// Partial escape analysis, after Stadler, Würthinger and Mössenböck (2014). An object stays virtual, its
// fields plain values, until a path needs it; only that path allocates it.
#include "base/arena.h"
#include "compiler/graph/comparisons.h"
#include "compiler/optimize/passes.h"
#include "compiler/optimize/virtual_objects.h"

enum { MAX_DRY_RUNS = 12 };
// An object that is allocated this often in the end is allocated where it was.
#define HOPELESS_SHARE 0.8F

static bool can_be_virtual(const Graph *graph, const Node *allocation) {
    const Class *class = node_as_class(graph_input(graph, allocation, 0));
    if (class == NULL || allocation->klass != class) {
        return false;
    }
    if (allocation->op == OP_NEW_INSTANCE) {
        return class->kind == CLASS_INSTANCE && (class->flags & CLASS_HAS_FINALIZER) == 0;
    }
    const Node *length = graph_input(graph, allocation, 1);
    return length->op == OP_CONSTANT && length->bits >= 0 && length->bits <= MAX_VIRTUAL_FIELDS;
}

static uint32_t find_allocations(const Graph *graph, Node **allocations) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        for (Node *node = block_first(graph, graph->order[i]); node != NULL; node = node_next(graph, node)) {
            if (count < MAX_CANDIDATES && node_is_allocation(node) && can_be_virtual(graph, node)) {
                allocations[count++] = node;
            }
        }
    }
    return count;
}

static void prepare(Escapes *escapes, Node *const *allocations, uint32_t count) {
    Graph *graph = escapes->graph;
    escapes->note_count = graph->node_count;
    escapes->notes = ARENA_NEW(graph->arena, NodeNotes, graph->node_count);
    for (NodeId id = 1; id < graph->node_count; id++) {
        const Node *node = graph_node(graph, id);
        for (uint32_t i = 0; node->op == OP_SELECT && i < node->input_count; i++) {
            escapes->notes[node->inputs[i]].feeds_select = true;
        }
    }
    escapes->candidates = ARENA_NEW(graph->arena, Candidate, count);
    escapes->candidate_count = count;
    for (uint32_t i = 0; i < count; i++) {
        Candidate *candidate = &escapes->candidates[i];
        candidate->allocation = allocations[i];
        candidate->home = allocations[i]->block;
        candidate->is_given_up = escapes->notes[graph_id(graph, allocations[i])].feeds_select;
    }
}

// Forgets the last run, and the candidates that it gave up.
static void start_run(Escapes *escapes) {
    for (NodeId id = 0; id < escapes->note_count; id++) {
        escapes->notes[id].candidate = NULL;
        escapes->notes[id].replacement = NO_NODE;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < escapes->candidate_count; i++) {
        if (!escapes->candidates[i].is_given_up) {
            Candidate *candidate = &escapes->candidates[kept];
            *candidate = escapes->candidates[i];
            candidate->number = kept++;
            candidate->escape_frequency = 0;
            escapes->notes[graph_id(escapes->graph, candidate->allocation)].candidate = candidate;
        }
    }
    escapes->candidate_count = kept;
    escapes->has_changed_guess = false;
}

static void drop(const Escapes *escapes, Node *node) {
    if (escapes->commits) {
        block_remove(escapes->graph, node);
    }
}

// NULL unless the value is an object that is still virtual.
static Candidate *virtual_candidate(Escapes *escapes, EscapeState *state, NodeId value) {
    Candidate *candidate = escapes_candidate(escapes, value);
    return candidate != NULL && escapes_use(escapes, state, candidate)->real == NO_NODE ? candidate : NULL;
}

// Where control cannot come, an access may not fit the object at all.
static bool fits_object(const Graph *graph, const Node *access, const Node *allocation) {
    if (access->inputs[1] != NO_NODE || access->access.alias < ALIAS_ELEMENTS ||
        (access->flags & (NODE_UNSAFE | NODE_REFERENT)) != 0) {
        return false;
    }
    size_t end = (size_t)access->access.offset + ((size_t)1 << storage_size_log2(access->access.storage));
    if (allocation->op == OP_NEW_INSTANCE) {
        return access->access.alias >= ALIAS_FIRST_FIELD && end <= allocation->klass->instance_size;
    }
    return access->access.alias == ALIAS_ELEMENTS + allocation->element &&
           end <= ARRAY_ELEMENTS_OFFSET +
                      ((size_t)graph_input(graph, allocation, 1)->bits << allocation->klass->element_shift);
}

// MAX_VIRTUAL_FIELDS if the access cannot be followed.
static uint32_t find_field(Escapes *escapes, Candidate *candidate, const Node *access) {
    if (!fits_object(escapes->graph, access, candidate->allocation)) {
        return MAX_VIRTUAL_FIELDS;
    }
    for (uint32_t i = 0; i < candidate->field_count; i++) {
        if (candidate->fields[i].offset == access->access.offset) {
            return candidate->aliases[i] == access->access.alias ? i : MAX_VIRTUAL_FIELDS;
        }
    }
    if (candidate->field_count == MAX_VIRTUAL_FIELDS) {
        return MAX_VIRTUAL_FIELDS;
    }
    candidate->fields[candidate->field_count] = (VirtualField){access->access.offset, access->access.storage};
    candidate->aliases[candidate->field_count] = access->access.alias;
    escapes->has_changed_guess = true;
    return candidate->field_count++;
}

static bool access_virtually(Escapes *escapes, EscapeState *state, Node *access, Candidate *candidate) {
    Graph *graph = escapes->graph;
    const Node *allocation = candidate->allocation;
    if (access->op == OP_LOAD && access->access.alias == ALIAS_IMMUTABLE) {
        bool is_class = access->access.offset == OBJECT_CLASS_OFFSET;
        if (is_class || (allocation->op == OP_NEW_ARRAY && access->type == VALUE_INT)) {
            escapes_replace(escapes, access, allocation->inputs[is_class ? 0 : 1]);
            return true;
        }
    }
    uint32_t field = find_field(escapes, candidate, access);
    if (field == MAX_VIRTUAL_FIELDS) {
        return false;
    }
    if (access->op == OP_LOAD) {
        escapes_replace(escapes, access,
                        object_field_value(escapes, candidate, state->objects[candidate->number], field));
    } else {
        escapes_edit(escapes, state, candidate)->values[field] =
            value_narrow(graph, escapes_resolve(escapes, access->inputs[2]), access->access.storage);
        drop(escapes, access);
    }
    return true;
}

// Leaves a test of constants for simplification to remove.
static bool test_virtually(Escapes *escapes, EscapeState *state, Node *test) {
    Graph *graph = escapes->graph;
    const Candidate *left = virtual_candidate(escapes, state, test->inputs[0]);
    const Candidate *right = virtual_candidate(escapes, state, test->inputs[1]);
    if (left == NULL && right == NULL) {
        return false;
    }
    Comparison comparison = {test->test.condition, escapes_resolve(escapes, test->inputs[0]),
                             escapes_resolve(escapes, test->inputs[1])};
    Verdict verdict = (left == right) == (comparison.condition == TEST_EQUAL) ? VERDICT_TRUE : VERDICT_FALSE;
    if (test_condition_reads_memory(comparison.condition)) {
        verdict = comparison_simplify(graph, &comparison);
    }
    if (verdict != VERDICT_UNKNOWN && escapes->commits) {
        test->test.condition = verdict == VERDICT_TRUE ? TEST_EQUAL : TEST_NOT_EQUAL;
        test->inputs[0] = value_int(graph, 0);
        test->inputs[1] = test->inputs[0];
    }
    return verdict != VERDICT_UNKNOWN;
}

// Returns whether nothing is left of the node.
static bool perform_virtually(Escapes *escapes, EscapeState *state, Node *node) {
    Candidate *candidate = node->input_count == 0 ? NULL : virtual_candidate(escapes, state, node->inputs[0]);
    if (candidate == NULL) {
        return false;
    }
    switch (node->op) {
    case OP_LOAD:
    case OP_STORE:
        return access_virtually(escapes, state, node, candidate);
    case OP_MONITOR_ENTER:
    case OP_MONITOR_EXIT:
        escapes_edit(escapes, state, candidate)->lock_count += node->op == OP_MONITOR_ENTER ? 1 : UINT32_MAX;
        drop(escapes, node);
        return true;
    case OP_KEEP_ALIVE:
        drop(escapes, node);
        return true;
    default:
        return false;
    }
}

static void move_checkpoint(EscapeState *state, Node *node) {
    if (node_is_allocation(node) || node->op == OP_POLL || node->op == OP_GUARD) {
        state->checkpoint = &node->state;
    } else if (!node_has(node, OPERATION_READS | OPERATION_ENDS_BLOCK) && node->op != OP_FENCE) {
        state->checkpoint = NULL;
    }
}

static void visit_node(Escapes *escapes, EscapeState *state, Node *node) {
    if (perform_virtually(escapes, state, node)) {
        return;
    }
    bool is_decided = (node->op == OP_GUARD || node->op == OP_IF) && test_virtually(escapes, state, node);
    for (uint32_t i = 0; i < node->input_count && !is_decided; i++) {
        NodeId value = escapes_materialize(escapes, state, node->inputs[i], node);
        if (escapes->commits) {
            node->inputs[i] = value;
        }
    }
    escapes_describe(escapes, state, &node->state);
    move_checkpoint(state, node);
    const Candidate *allocated =
        node_is_allocation(node) ? escapes_candidate(escapes, graph_id(escapes->graph, node)) : NULL;
    if (allocated != NULL) {
        *escapes_edit(escapes, state, allocated) = (ObjectState){0};
        drop(escapes, node);
    }
}

static void walk(Escapes *escapes) {
    Graph *graph = escapes->graph;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        Block *block = graph->order[i];
        escapes_enter_block(escapes, block);
        for (Node *node = block_first(graph, block); node != NULL; node = node_next(graph, node)) {
            visit_node(escapes, block->scratch, node);
        }
        if (block->successor_count == 1 && block->successors[0]->index <= block->index) {
            escapes_close_loop(escapes, block);
        }
    }
    for (uint32_t i = 0; i < escapes->candidate_count; i++) {
        Candidate *candidate = &escapes->candidates[i];
        if (candidate->escape_frequency >= HOPELESS_SHARE * candidate->home->frequency) {
            escapes_give_up(escapes, candidate);
        }
    }
}

bool analyze_escapes(Graph *graph) {
    Node *allocations[MAX_CANDIDATES];
    uint32_t count = find_allocations(graph, allocations);
    if (count == 0 || graph->node_count > GRAPH_NODE_BUDGET / 4) {
        return false;
    }
    Escapes escapes = {.graph = graph, .epoch = 1};
    prepare(&escapes, allocations, count);
    for (uint32_t run = 0; run < MAX_DRY_RUNS && graph->node_count < GRAPH_NODE_BUDGET / 2; run++) {
        start_run(&escapes);
        if (escapes.candidate_count == 0) {
            return false;
        }
        walk(&escapes);
        if (!escapes.has_changed_guess) {
            start_run(&escapes);
            escapes.commits = true;
            walk(&escapes);
            ASSERT(!escapes.has_changed_guess, "the last run did not repeat the one before");
            return true;
        }
    }
    return false;
}
