// A guard that moves out of a loop fails earlier than it would have, or where it would not have run at
// all. Either way the interpreter takes over before the loop, and next time the guards stay.
#include "compiler/graph/facts.h"
#include "compiler/graph/known_memory.h"
#include "compiler/optimize/carried_fields.h"
#include "compiler/optimize/early_loads.h"
#include "compiler/optimize/loop_view.h"
#include "compiler/optimize/passes.h"

// Of the iterations, in which a node must run to be worth a register and a risk.
#define MIN_SHARE 0.25F

// A load before a loop that also writes there. The loop's own loads are replaced at the end of the pass.
typedef struct {
    const Loop *loop;
    const Node *first;
} Carried;

typedef VECTOR(Carried) CarriedFields;

typedef struct {
    LoopView view;
    Facts *facts;
    CarriedFields *carried; // Of all loops so far.
    uint32_t carry_attempts;
    VECTOR(Alias) written;
    bool writes_anything;
    bool may_guard;
    NodeId entry_state;
    uint32_t *tested_in; // By node: the index of the header of the last loop in which a test looked at it.
    uint32_t tested_count;
} Hoister;

static bool is_written(const Hoister *hoister, Alias alias) {
    for (uint32_t i = 0; i < hoister->written.count; i++) {
        if (hoister->written.items[i] == alias) {
            return true;
        }
    }
    return hoister->writes_anything;
}

static void collect_writes(Hoister *hoister) {
    enum { MAX_ALIASES = 64 };
    Graph *graph = hoister->view.graph;
    for (uint32_t i = hoister->view.header->index; i < hoister->view.loop->end && !hoister->writes_anything; i++) {
        for (const Node *node = block_first(graph, graph->order[i]); node != NULL; node = node_next(graph, node)) {
            Alias alias = node_written_alias(node);
            hoister->writes_anything |= alias == ALIAS_ANY || hoister->written.count == MAX_ALIASES;
            if (alias != ALIAS_IMMUTABLE && !is_written(hoister, alias)) {
                VECTOR_PUSH(graph->arena, &hoister->written, alias);
            }
        }
    }
}

static bool is_tested(const Hoister *hoister, NodeId value) {
    return value < hoister->tested_count && hoister->tested_in[value] == hoister->view.header->index;
}

// A guard before the loop might well fail, if it is about what a test that stays in the loop looks at.
static void note_tested(Hoister *hoister, NodeId value) {
    const Graph *graph = hoister->view.graph;
    const Node *node = graph_node(graph, value);
    if (value < hoister->tested_count && !node_has(node, OPERATION_CONSTANT) &&
        (node->type == VALUE_REF || node->type == VALUE_META)) {
        hoister->tested_in[value] = hoister->view.header->index;
    }
    if (node_is_class_load(graph, node) || (node->op == OP_LOAD && graph_input(graph, node, 0)->type == VALUE_META)) {
        note_tested(hoister, node->inputs[0]);
    }
}

static void append_to_preheader(const Hoister *hoister, Node *node) {
    Graph *graph = hoister->view.graph;
    if (node->block != NULL) {
        block_remove(graph, node);
    }
    block_insert_before(graph, block_last(graph, loop_preheader(&hoister->view)), node);
}

static void hoist_guard(Hoister *hoister, Node *guard) {
    if (hoister->entry_state == NO_NODE) {
        hoister->entry_state = loop_entry_state(&hoister->view);
    }
    guard->state = hoister->entry_state;
    guard->test.reason = TRAP_LOOP_HOISTING;
    guard->flags &= (uint16_t)~NODE_OPERAND_NON_NULL;
    append_to_preheader(hoister, guard);
    facts_learn_node(hoister->facts, guard);
}

// Simplification removes this check again if the original one has left the loop too.
static void guard_element(Hoister *hoister, const Node *load) {
    Graph *graph = hoister->view.graph;
    Node *length = graph_add_length_load(graph, load->inputs[0]);
    append_to_preheader(hoister, length);
    NodeId index = load->inputs[1];
    if (index == NO_NODE) {
        index =
            value_int(graph, (load->access.offset - ARRAY_ELEMENTS_OFFSET) >> storage_size_log2(load->access.storage));
    }
    hoist_guard(hoister, graph_add_test(graph, OP_GUARD, (Comparison){TEST_BELOW, index, graph_id(graph, length)}));
}

static bool has_invariant_operands(const Hoister *hoister, const Node *node) {
    return loop_is_invariant(&hoister->view, node->inputs[0]) && loop_is_invariant(&hoister->view, node->inputs[1]);
}

static bool may_guard_base(const Hoister *hoister, const Node *load) {
    return hoister->may_guard && !is_tested(hoister, load->inputs[0]) &&
           early_load_can_be_guarded(hoister->view.graph, load);
}

// Each takes a register.
static bool should_carry(Hoister *hoister, const Node *load) {
    enum { MAX_CARRIED = 4, MAX_ATTEMPTS = 24 };
    const CarriedFields *carried = hoister->carried;
    uint32_t count = 0;
    for (uint32_t i = carried->count; i-- > 0 && carried->items[i].loop == hoister->view.loop; count++) {
        if (accesses_coincide(carried->items[i].first, load)) {
            return false;
        }
    }
    return count < MAX_CARRIED && hoister->carry_attempts++ < MAX_ATTEMPTS &&
           field_is_worth_carrying(hoister->view.graph, hoister->view.loop, load);
}

static bool try_load(Hoister *hoister, Node *load, bool always_runs) {
    Graph *graph = hoister->view.graph;
    bool is_immutable = load->access.alias == ALIAS_IMMUTABLE;
    bool is_element = load->access.alias >= ALIAS_ELEMENTS && load->access.alias < ALIAS_FIRST_FIELD;
    if (!(is_immutable || node_is_plain_access(load)) || !has_invariant_operands(hoister, load) ||
        (is_element && !(hoister->may_guard && always_runs && !is_tested(hoister, load->inputs[0])))) {
        return false;
    }
    bool is_safe = early_load_is_safe(hoister->facts, &hoister->view, load);
    if (!is_safe && !may_guard_base(hoister, load)) {
        return false;
    }
    if (!is_immutable && is_written(hoister, load->access.alias)) {
        if (!should_carry(hoister, load)) {
            return false;
        }
        load = graph_copy(graph, load);
        VECTOR_PUSH(graph->arena, hoister->carried, (Carried){hoister->view.loop, load});
    }
    if (!is_safe) {
        early_load_add_guards(hoister->facts, &hoister->view, load);
    }
    if (is_element) {
        guard_element(hoister, load);
    }
    append_to_preheader(hoister, load);
    return true;
}

// Under a condition, only a guard on a reference is likely to hold whether or not the condition does.
static bool try_guard(Hoister *hoister, Node *guard, bool always_runs) {
    ValueType type = graph_input(hoister->view.graph, guard, 0)->type;
    if (!hoister->may_guard || (!always_runs && type != VALUE_REF && type != VALUE_META) ||
        !has_invariant_operands(hoister, guard) || is_tested(hoister, guard->inputs[0])) {
        return false;
    }
    hoist_guard(hoister, guard);
    return true;
}

static bool hoist_from(Hoister *hoister, const Block *block) {
    const Graph *graph = hoister->view.graph;
    bool always_runs = loop_always_runs(&hoister->view, block);
    bool is_frequent = always_runs || block->frequency >= MIN_SHARE * hoister->view.header->frequency;
    bool changed = false;
    for (Node *node = block_first(graph, block), *next = NULL; node != NULL; node = next) {
        next = node_next(graph, node);
        if (is_frequent && ((node->op == OP_LOAD && try_load(hoister, node, always_runs)) ||
                            (node->op == OP_GUARD && try_guard(hoister, node, always_runs)))) {
            changed = true;
        } else if (node->op == OP_GUARD || node->op == OP_IF) {
            note_tested(hoister, node->inputs[0]);
            if (node->test.condition <= TEST_NOT_EQUAL) {
                note_tested(hoister, node->inputs[1]);
            }
        }
    }
    return changed;
}

bool hoist_invariants(Graph *graph) {
    graph_clear_marks(graph);
    uint32_t *tested_in = ARENA_NEW(graph->arena, uint32_t, graph->node_count);
    uint32_t tested_count = graph->node_count;
    Facts facts = early_load_facts(graph);
    CarriedFields carried = {0};
    bool changed = false;
    for (uint32_t i = graph->loop_count; i-- > 0;) {
        Hoister hoister = {.facts = &facts,
                           .carried = &carried,
                           .view = loop_view(graph, graph->loops[i]),
                           .tested_in = tested_in,
                           .tested_count = tested_count};
        hoister.may_guard = loop_may_guard(&hoister.view, TRAP_LOOP_HOISTING);
        collect_writes(&hoister);
        for (uint32_t b = hoister.view.header->index; b < hoister.view.loop->end; b++) {
            changed |= hoist_from(&hoister, graph->order[b]);
        }
    }
    for (uint32_t i = 0; i < carried.count; i++) {
        field_carry(graph, carried.items[i].loop, carried.items[i].first);
    }
    return changed;
}
