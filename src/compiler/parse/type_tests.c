#include "compiler/parse/type_tests.h"

#include "compiler/parse/control.h"
#include "compiler/parse/emit.h"
#include "compiler/parse/exceptions.h"
#include "compiler/parse/profiling.h"
#include "runtime/resolution.h"

// A test against a class costs no more than one of the exact class, so only tests that search a table
// are profiled.
static bool is_costly(const Class *class) {
    return class->display_index >= CLASS_DISPLAY_SIZE;
}

// Records the operand's class or, if it has always been the same, makes sure that it still is.
static void use_profile(Parser *parser, NodeId object, Class *class) {
    const Scope *scope = parser->scope;
    Comparison test = {TEST_CASTABLE, object, value_class(parser->graph, class)};
    if (!is_costly(class) || facts_decide(&parser->facts, parser->block, &test) != VERDICT_UNKNOWN ||
        !test_condition_reads_memory(test.condition)) {
        return;
    }
    profile_type(parser, object);
    if (!parser_is_hot(parser) || parser->graph->is_cautious || parser_has_failed_here(parser, TRAP_NULL_SEEN)) {
        return;
    }
    TypeProfile seen = profile_seen_types(parser, parser_type_of(parser, object));
    if (seen.classes[0] != 0 && seen.classes[1] == 0 && seen.other_count == 0 &&
        *profile_null_seen(scope->method, scope->bci) == 0) {
        emit_guard(parser, is_not_null(parser, object), TRAP_NULL_SEEN);
        NodeId expected = value_class(parser->graph, class_at(seen.classes[0]));
        emit_guard(parser, (Comparison){TEST_EQUAL, emit_class_of(parser, object), expected}, TRAP_RECEIVER);
    }
}

// Neither instruction resolves its class for a null.
static Class *resolve_tested_class(Parser *parser, uint32_t index, NodeId object) {
    Class *class = resolve_class(NULL, parser->scope->holder, index);
    if (class == NULL) {
        emit_guard(parser, is_null(parser, object), TRAP_UNRESOLVED);
    } else {
        use_profile(parser, object, class);
    }
    return class;
}

void parse_check_cast(Parser *parser, uint32_t index) {
    NodeId object = parser->scope->stack[parser->scope->stack_count - 1];
    const Class *class = resolve_tested_class(parser, index, object);
    if (class != NULL) {
        check_cast(parser, object, value_class(parser->graph, class));
    }
}

void paths_add_truth(Parser *parser, Paths *results, Comparison comparison, float probability) {
    Fork fork = path_fork(parser, comparison, probability);
    paths_add(results, fork.if_true, value_int(parser->graph, 1));
    paths_add(results, fork.if_false, value_int(parser->graph, 0));
}

void parse_instance_of(Parser *parser, const Instruction *instruction) {
    NodeId object = parser_pop(parser);
    const Class *class = resolve_tested_class(parser, instruction->index, object);
    if (class == NULL) {
        parser_push(parser, value_int(parser->graph, 0));
        return;
    }
    Paths results = {0};
    paths_add_truth(parser, &results, (Comparison){TEST_INSTANCE, object, value_class(parser->graph, class)},
                    control_truth_probability(parser, instruction->next));
    control_deliver(parser, &results, instruction->next);
}
