#include "compiler/optimize/early_loads.h"

#include "object/class.h"
#include "object/well_known.h"

// The object that a load looks into, and what that must be.
typedef struct {
    NodeId object; // NO_NODE if the load is safe anywhere.
    Class *holder; // If NULL, any array will do.
    bool is_unknown;
} Need;

// Every field of a Class can be read, but the component and the like are zero unless a test has shown otherwise.
static Need need_of_class_field(const Graph *graph, const Node *load) {
    const Node *class = graph_input(graph, load, 0);
    if (node_has(class, OPERATION_CONSTANT)) {
        return (Need){0};
    }
    if (load->access.offset == offsetof(Class, component)) {
        return node_is_class_load(graph, class) ? (Need){.object = class->inputs[0]} : (Need){.is_unknown = true};
    }
    return (Need){.is_unknown = class->op != OP_LOAD || graph_input(graph, class, 0)->type != VALUE_REF};
}

static Need need_of(const Graph *graph, const Node *load) {
    const Node *base = graph_input(graph, load, 0);
    if (base->type != VALUE_REF) {
        return base->type == VALUE_META ? need_of_class_field(graph, load) : (Need){0};
    }
    if (load->holder != 0) {
        return (Need){.object = load->inputs[0], .holder = class_at(load->holder)};
    }
    bool fits_any_array = load->access.alias == ALIAS_ELEMENTS + STORAGE_INT8 ||
                          (load->access.alias == ALIAS_IMMUTABLE && load->access.offset == ARRAY_LENGTH_OFFSET);
    return (Need){.object = load->inputs[0], .is_unknown = !fits_any_array};
}

static bool is_about_references(const Graph *graph, const Node *test) {
    ValueType type = graph_input(graph, test, 0)->type;
    return type == VALUE_REF || type == VALUE_META;
}

Facts early_load_facts(Graph *graph) {
    Facts facts = {.graph = graph};
    for (uint32_t i = 0; i < graph->block_count; i++) {
        Block *block = graph->order[i];
        for (const Node *node = block_first(graph, block); node != NULL; node = node_next(graph, node)) {
            if (node->op == OP_GUARD && is_about_references(graph, node)) {
                facts_learn_node(&facts, node);
            } else if (node->op == OP_IF && is_about_references(graph, node)) {
                facts_learn(&facts, block->successors[0], node_comparison(node));
                facts_learn(&facts, block->successors[1], comparison_negate(node_comparison(node)));
            }
        }
    }
    return facts;
}

bool early_load_is_safe(const Facts *facts, const LoopView *view, const Node *load) {
    Need need = need_of(view->graph, load);
    if (need.is_unknown || need.object == NO_NODE) {
        return !need.is_unknown;
    }
    ReferenceType type = facts_reference_type(facts, loop_preheader(view), need.object);
    if (need.holder == NULL) {
        return type.is_non_null && type.klass != NULL && class_is_array(type.klass);
    }
    return type.is_non_null &&
           (class_super(need.holder) == NULL || (type.klass != NULL && class_is_subtype(type.klass, need.holder)));
}

bool early_load_can_be_guarded(const Graph *graph, const Node *load) {
    return !need_of(graph, load).is_unknown;
}

static void add_guard(Facts *facts, const LoopView *view, Comparison comparison) {
    loop_add_guard(view, comparison, TRAP_LOOP_HOISTING);
    facts_learn(facts, loop_preheader(view), comparison);
}

static NodeId add_load(const LoopView *view, Node *load) {
    block_insert_before(view->graph, block_last(view->graph, loop_preheader(view)), load);
    return graph_id(view->graph, load);
}

void early_load_add_guards(Facts *facts, const LoopView *view, const Node *load) {
    Graph *graph = view->graph;
    Need need = need_of(graph, load);
    if (need.holder != NULL) {
        add_guard(facts, view, (Comparison){TEST_INSTANCE, need.object, value_class(graph, need.holder)});
        return;
    }
    add_guard(facts, view, (Comparison){TEST_NOT_EQUAL, need.object, value_null(graph)});
    Node *class = graph_add_immutable_load(graph, need.object, OBJECT_CLASS_OFFSET, STORAGE_META);
    class->holder = meta_offset(well_known.object);
    Node *dimensions =
        graph_add_immutable_load(graph, add_load(view, class), offsetof(Class, dimensions), STORAGE_UINT16);
    add_guard(facts, view, (Comparison){TEST_NOT_EQUAL, add_load(view, dimensions), value_int(graph, 0)});
}
