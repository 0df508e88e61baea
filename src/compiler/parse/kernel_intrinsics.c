// Calls of kernels and elementary functions, as leaves. Compared with a call of the method, that keeps some registers
// and most of what is known of memory.
#include "compiler/parse/control.h"
#include "compiler/parse/intrinsics.h"
#include "compiler/parse/objects.h"
#include "compiler/parse/type_tests.h"
#include "runtime/elementary.h"
#include "runtime/engine.h"

#include <limits.h>

static NodeId call_leaf(Parser *parser, const Invocation *invocation, const Method *method, LeafKernel leaf,
                        ValueType type) {
    NativeFunction *function = arena_allocate(parser->graph->arena, sizeof(NativeFunction));
    *function = (NativeFunction){method_name(method), leaf.function, ALIAS_IMMUTABLE};
    if (leaf.written != TYPE_VOID) {
        function->written_alias =
            leaf.written == TYPE_REFERENCE ? ALIAS_ANY : ALIAS_ELEMENTS + element_storage(leaf.written);
    }
    return emit_leaf_call(parser, function, type, invocation->arguments, invocation->argument_count);
}

bool intrinsic_elementary(Parser *parser, Invocation *invocation, const Method *method) {
    const NodeId *arguments = invocation->arguments;
    if (method->intrinsic == INTRINSIC_POWER &&
        node_is_constant(parser_node(parser, arguments[1]), (Value){.as_double = 2}.as_long)) {
        return intrinsic_return(parser, invocation,
                                value_binary(parser->graph, OP_MULTIPLY, arguments[0], arguments[0]));
    }
    LeafKernel leaf = {(LeafFunction *)elementary_function(method), TYPE_VOID};
    return intrinsic_return(parser, invocation, call_leaf(parser, invocation, method, leaf, VALUE_DOUBLE));
}

// The exclusive or of the words that end at byte `end` of two byte arrays. They may start in the headers.
static NodeId word_difference(Parser *parser, const NodeId *arrays, NodeId end) {
    NodeId words[2];
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        Location location = {.base = arrays[i],
                             .index = end,
                             .access = {.offset = ARRAY_ELEMENTS_OFFSET - sizeof(uint64_t),
                                        .alias = ALIAS_ELEMENTS + STORAGE_INT8,
                                        .storage = STORAGE_LONG},
                             .flags = NODE_UNSAFE};
        words[i] = emit_load(parser, location, (ReferenceType){0});
    }
    return value_binary(parser->graph, OP_XOR, words[0], words[1]);
}

// Most strings that are compared differ in length or are short, and then a call would take longer than the work.
bool intrinsic_equal_bytes(Parser *parser, Invocation *invocation, Method *method) {
    enum { WORD = sizeof(uint64_t) };
    Graph *graph = parser->graph;
    const NodeId *arrays = invocation->arguments;
    if (!parser_is_hot(parser) || !intrinsic_may_guard(parser)) {
        return intrinsic_kernel(parser, invocation, method);
    }
    emit_guard(parser, is_not_null(parser, arrays[0]), TRAP_INTRINSIC);
    emit_guard(parser, is_not_null(parser, arrays[1]), TRAP_INTRINSIC);
    if (!parser->is_reachable) {
        return true;
    }
    NodeId length = emit_array_length(parser, arrays[0]);
    // The profile has only the outcome, so each of the two tests is blamed for half of the differences.
    float is_equal = control_truth_probability(parser, invocation->next_bci);
    float is_as_long = (1 + is_equal) / 2;
    Fork as_long =
        path_fork(parser, (Comparison){TEST_EQUAL, length, emit_array_length(parser, arrays[1])}, is_as_long);
    paths_add(&invocation->results, as_long.if_false, value_int(graph, false));
    if (!path_resume(parser, as_long.if_true)) {
        return true;
    }
    NodeId last = value_with_constant(graph, OP_ADD, length, -1);
    Fork is_short = path_fork(parser, compare_with_int(parser, last, TEST_BELOW, 2 * WORD), 0.8F);
    if (path_resume(parser, is_short.if_true)) {
        NodeId head = value_with_constant(graph, OP_MIN, length, WORD);
        NodeId difference =
            value_binary(graph, OP_OR, word_difference(parser, arrays, head), word_difference(parser, arrays, length));
        // The count is masked, so it is the number of bits that came from the headers.
        NodeId own = value_binary(graph, OP_SHIFT_RIGHT_UNSIGNED, difference,
                                  value_with_constant(graph, OP_MULTIPLY, head, -CHAR_BIT));
        paths_add_truth(parser, &invocation->results, (Comparison){TEST_EQUAL, own, value_long(graph, 0)},
                        is_equal / is_as_long);
    }
    return !path_resume(parser, is_short.if_false) || intrinsic_kernel(parser, invocation, method);
}

bool intrinsic_kernel(Parser *parser, Invocation *invocation, Method *method) {
    Graph *graph = parser->graph;
    LeafKernel leaf;
    if (!engine.find_kernel(method, &leaf)) {
        return false;
    }
    if (leaf.function == NULL) {
        invoke_out_of_line(parser, invocation, method, DISPATCH_DIRECT);
        return true;
    }
    NodeId outcome = call_leaf(parser, invocation, method, leaf, VALUE_LONG);
    Comparison is_done = {TEST_GREATER_EQUAL, outcome, value_long(graph, 0)};
    return intrinsic_guard_or_call(parser, invocation, method, is_done, value_convert(graph, outcome, VALUE_INT));
}
