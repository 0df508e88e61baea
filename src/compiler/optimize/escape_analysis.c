// Partial escape analysis, after Stadler, Würthinger and Mössenböck (2014). An object stays virtual, its
// fields plain values, until a path needs it; only that path allocates it.
#include "base/arena.h"
#include "compiler/graph/comparisons.h"
#include "compiler/optimize/passes.h"
#include "compiler/optimize/virtual_objects.h"

enum { MAX_DRY_RUNS = 16 };
// An object that is allocated this often in the end is allocated where it was.
#define HOPELESS_SHARE 0.8F

static bool can_be_virtual(const Graph *graph, const Node *allocation) {
    if (!node_is_allocation(allocation)) {
        return allocation->op == OP_BOX;
    }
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

static bool has_candidate(const Graph *graph) {
    for (uint32_t i = 0; i < graph->block_count; i++) {
        for (const Node *node = block_first(graph, graph->order[i]); node != NULL; node = node_next(graph, node)) {
            if (can_be_virtual(graph, node)) {
                return true;
            }
        }
    }
    return false;
}

static void add_candidate(Escapes *escapes, Node *node, const Node *model) {
    NodeNotes *notes = &escapes->notes[graph_id(escapes->graph, node)];
    if (model == NULL || notes->feeds_select || escapes->candidate_count == MAX_CANDIDATES) {
        return;
    }
    notes->candidate = &escapes->candidates[escapes->candidate_count++];
    *notes->candidate = (Candidate){.node = node, .model = model, .home = node->block};
    if (model->op == OP_BOX) {
        Access value = model->box.value;
        candidate_field(escapes, notes->candidate, (VirtualField){value.offset, value.storage}, value.alias);
    }
}

static void find_candidates(Escapes *escapes) {
    Graph *graph = escapes->graph;
    escapes->note_count = graph->node_count;
    escapes->notes = ARENA_NEW(graph->arena, NodeNotes, graph->node_count);
    for (NodeId id = 1; id < graph->node_count; id++) {
        const Node *node = graph_node(graph, id);
        for (uint32_t i = 0; node->op == OP_SELECT && i < node->input_count; i++) {
            escapes->notes[node->inputs[i]].feeds_select = true;
        }
    }
    escapes->candidates = arena_allocate(graph->arena, sizeof(Candidate) * MAX_CANDIDATES);
    for (uint32_t i = 0; i < graph->block_count; i++) {
        for (Node *phi = block_first_phi(graph, graph->order[i]); phi != NULL; phi = node_next(graph, phi)) {
            add_candidate(escapes, phi, escapes_model_of_phi(escapes, phi));
        }
        for (Node *node = block_first(graph, graph->order[i]); node != NULL; node = node_next(graph, node)) {
            add_candidate(escapes, node, can_be_virtual(graph, node) ? node : NULL);
        }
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
            escapes->notes[graph_id(escapes->graph, candidate->node)].candidate = candidate;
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
    if (allocation->op == OP_BOX) {
        return access->op == OP_LOAD && access->access.offset == allocation->box.value.offset;
    }
    if (allocation->op == OP_NEW_INSTANCE) {
        return access->access.alias >= ALIAS_FIRST_FIELD && end <= allocation->klass->instance_size;
    }
    return access->access.alias == ALIAS_ELEMENTS + allocation->element &&
           end <= ARRAY_ELEMENTS_OFFSET +
                      ((size_t)graph_input(graph, allocation, 1)->bits << allocation->klass->element_shift);
}

// MAX_VIRTUAL_FIELDS if the access cannot be followed.
static uint32_t find_field(Escapes *escapes, Candidate *candidate, const Node *access) {
    if (!fits_object(escapes->graph, access, candidate->model)) {
        return MAX_VIRTUAL_FIELDS;
    }
    return candidate_field(escapes, candidate, (VirtualField){access->access.offset, access->access.storage},
                           access->access.alias);
}

static bool access_virtually(Escapes *escapes, EscapeState *state, Node *access, Candidate *candidate) {
    Graph *graph = escapes->graph;
    const Node *allocation = candidate->model;
    if (access->op == OP_LOAD && access->access.alias == ALIAS_IMMUTABLE) {
        bool is_class = access->access.offset == OBJECT_CLASS_OFFSET;
        if (is_class || (allocation->op == OP_NEW_ARRAY && access->type == VALUE_INT)) {
            escapes_replace(escapes, access, is_class ? value_class(graph, allocation->klass) : allocation->inputs[1]);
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
        Node *next = node_next(graph, access);
        if (next->op == OP_FENCE && (next->flags & NODE_ORDERED) != 0) {
            drop(escapes, next); // No other thread can have seen the store.
        }
        drop(escapes, access);
    }
    return true;
}

// Whether it is a new object for sure, which a box is not.
static bool is_unique(const Candidate *candidate) {
    return candidate != NULL && candidate->model->op != OP_BOX;
}

// One operand at least is virtual.
static Verdict decide_virtually(Graph *graph, Comparison comparison, const Candidate *left, const Candidate *right) {
    if (test_condition_reads_memory(comparison.condition)) {
        ReferenceType type = left == NULL ? (ReferenceType){0} : node_reference_type(left->model);
        return comparison_simplify_references(graph, &comparison, type, (ReferenceType){0});
    }
    if (left == right || is_unique(left) || is_unique(right) || node_is_null(graph_node(graph, comparison.right))) {
        return (left == right) == (comparison.condition == TEST_EQUAL) ? VERDICT_TRUE : VERDICT_FALSE;
    }
    return VERDICT_UNKNOWN;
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
    Verdict verdict = decide_virtually(graph, comparison, left, right);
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
        if (!is_unique(candidate)) {
            return false;
        }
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
    if (node_is_allocation(node) || node->op == OP_BOX || node->op == OP_POLL || node->op == OP_GUARD) {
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
    const Candidate *allocated = escapes_candidate(escapes, graph_id(escapes->graph, node));
    if (allocated != NULL) {
        NodeId boxed = node->op == OP_BOX ? escapes_resolve(escapes, node->inputs[0]) : NO_NODE;
        *escapes_edit(escapes, state, allocated) = (ObjectState){.values = {boxed}};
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
    if (!has_candidate(graph) || graph->node_count > GRAPH_NODE_BUDGET / 4) {
        return false;
    }
    Escapes escapes = {.graph = graph, .epoch = 1};
    find_candidates(&escapes);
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
