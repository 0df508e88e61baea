#include "compiler/graph/dump.h"

#include "compiler/graph/frame_state.h"
#include "compiler/graph/ranges.h"
#include "compiler/graph/values.h"

#include <inttypes.h>

static void append_constant(Text *text, const Node *node) {
    if (node->op == OP_CONSTANT_OBJECT) {
        text_format(text, "<a %s>", class_name(node->klass));
    } else if (node->op == OP_CONSTANT_META) {
        text_format(text, "<%s>",
                    node->meta.kind == METADATA_CLASS ? class_name(node->meta.owner) : method_name(node->meta.owner));
    } else if (node->op != OP_CONSTANT) {
        text_append(text, operation_name(node->op));
    } else if (node->type == VALUE_REF) {
        text_append(text, "null");
    } else {
        text_format(text, value_type_is_floating(node->type) ? "%#" PRIx64 : "%" PRId64, node->bits);
    }
}

static void append_operand(const Graph *graph, Text *text, NodeId id) {
    id = graph_resolve(graph, id);
    text_append(text, " ");
    if (id == NO_NODE) {
        text_append(text, "-");
    } else if (node_has(graph_node(graph, id), OPERATION_CONSTANT)) {
        append_constant(text, graph_node(graph, id));
    } else {
        text_format(text, "v%u", id);
    }
}

static void append_details(Text *text, const Node *node) {
    if (node_has(node, OPERATION_ACCESSES)) {
        text_format(text, " [+%d <<%u alias %u]%s%s", node->access.offset, node->access.scale, node->access.alias,
                    (node->flags & NODE_PRE_BARRIER) != 0 ? " pre" : "",
                    (node->flags & NODE_POST_BARRIER) != 0 ? " post" : "");
    }
    switch (node->op) {
    case OP_IF:
        text_format(text, " %s %.3f", test_condition_name(node->test.condition), node->test.probability);
        break;
    case OP_GUARD:
    case OP_SELECT:
        text_format(text, " %s", test_condition_name(node->test.condition));
        break;
    case OP_CALL:
        text_format(text, " %s::%s", class_name(method_holder(node->call.method)), method_name(node->call.method));
        break;
    case OP_CALL_RUNTIME:
    case OP_CALL_LEAF:
        text_format(text, " %s", node->function->name);
        break;
    case OP_STATE:
        text_format(text, " %s @ %u", method_name(node->shape.method), node->shape.bci);
        break;
    case OP_VECTOR_LANEWISE:
    case OP_VECTOR_REDUCE:
        text_format(text, " %s", operation_name(node->vector.operation));
        break;
    default:
        break;
    }
}

static void append_knowledge(Text *text, const Node *node) {
    if (node->type == VALUE_INT && !range_is_within(RANGE_ANY, node->range)) {
        text_format(text, "  (%d..%d)", node->range.low, node->range.high);
    } else if (node->type == VALUE_REF && node->klass != NULL) {
        text_format(text, "  (%s%s)", (node->flags & NODE_EXACT) != 0 ? "exactly " : "", class_name(node->klass));
    }
}

static void dump_node(Graph *graph, Text *text, Node *node);

static void dump_if_floating(Graph *graph, Text *text, NodeId id) {
    Node *node = graph_node(graph, graph_resolve(graph, id));
    if (node->mark == 0 && node_has(node, OPERATION_FLOATS | OPERATION_DESCRIBES) &&
        !node_has(node, OPERATION_CONSTANT)) {
        dump_node(graph, text, node);
    }
}

static void dump_node(Graph *graph, Text *text, Node *node) {
    static const char type_letters[] = " ILFDAMV";
    node->mark = 1;
    for (uint32_t i = 0; i < node->input_count && node->op != OP_PHI; i++) {
        dump_if_floating(graph, text, node->inputs[i]);
    }
    dump_if_floating(graph, text, node->state);
    text_format(text, "  %s v%-4u %c %s", node->block == NULL ? "  " : "", graph_id(graph, node),
                type_letters[node->type], operation_name(node->op));
    append_details(text, node);
    for (uint32_t i = 0; i < node->input_count; i++) {
        append_operand(graph, text, node->inputs[i]);
    }
    if (node->state != NO_NODE) {
        text_append(text, " else");
        append_operand(graph, text, node->state);
    }
    append_knowledge(text, node);
    text_append(text, "\n");
}

static void dump_phi_inputs(Graph *graph, Text *text, const Block *block) {
    for (uint32_t i = 0; i < block->successor_count; i++) {
        uint32_t index = block_predecessor_index(block->successors[i], block);
        for (const Node *phi = block_first_phi(graph, block->successors[i]); phi != NULL; phi = node_next(graph, phi)) {
            dump_if_floating(graph, text, phi->inputs[index]);
        }
    }
}

static void dump_block(Graph *graph, Text *text, const Block *block) {
    text_format(text, "B%u  frequency %.3g  loop depth %u  from", block->index, block->frequency,
                block_loop_depth(block));
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        text_format(text, " B%u", block->predecessors[i]->index);
    }
    text_append(text, "  to");
    for (uint32_t i = 0; i < block->successor_count; i++) {
        text_format(text, " B%u", block->successors[i]->index);
    }
    text_append(text, "\n");
    for (Node *phi = block_first_phi(graph, block); phi != NULL; phi = node_next(graph, phi)) {
        dump_node(graph, text, phi);
    }
    for (Node *node = block_first(graph, block); node != NULL; node = node_next(graph, node)) {
        if (node->next == NO_NODE) {
            dump_phi_inputs(graph, text, block);
        }
        dump_node(graph, text, node);
    }
}

void graph_dump(Graph *graph, Text *text) {
    graph_clear_marks(graph);
    for (uint32_t i = 0; i < graph->block_count; i++) {
        dump_block(graph, text, graph->order[i]);
    }
}
