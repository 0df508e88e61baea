// Sees through calls of method handles that are constants.
#include "compiler/parse/constants.h"
#include "compiler/parse/emit.h"
#include "compiler/parse/intrinsics.h"
#include "compiler/parse/type_tests.h"

// Lambda forms are not verified, so nothing else promises that the target takes these arguments.
static bool fits(const Parser *parser, const Invocation *invocation, const Method *target) {
    uint32_t index = !method_is_static(target);
    if (index + descriptor_parameter_count(method_descriptor(target)) != invocation->argument_count ||
        (index != 0 && parser_node(parser, invocation->arguments[0])->type != VALUE_REF)) {
        return false;
    }
    for (const char *type = method_descriptor(target) + 1; *type != ')'; type = descriptor_skip(type)) {
        if (parser_node(parser, invocation->arguments[index++])->type != java_value_type(type_from_letter(*type))) {
            return false;
        }
    }
    return invocation->result_type == VALUE_NONE || invocation->result_type == java_value_type(target->return_type);
}

static bool invoke_basic(Parser *parser, Invocation *invocation) {
    Method *target = constant_handle_entry(parser, invocation->arguments[0]);
    if (target == NULL || !fits(parser, invocation, target)) {
        return false;
    }
    invoke_direct(parser, invocation, target);
    return true;
}

// The erased call has lost the classes of its arguments, which the handle's type has checked.
static void restore_argument_types(Parser *parser, const Invocation *invocation, const Method *target) {
    const NodeId *argument = invocation->arguments + !method_is_static(target);
    for (const char *type = method_descriptor(target) + 1; *type != ')'; type = descriptor_skip(type), argument++) {
        const Class *class = declared_type(method_holder(target), type).klass;
        if (class != NULL && parser->is_reachable) {
            facts_learn(&parser->facts, parser->block,
                        (Comparison){TEST_CASTABLE, *argument, value_class(parser->graph, class)});
        }
    }
}

static bool link_to(Parser *parser, Invocation *invocation, Intrinsic linker) {
    Method *target = constant_member_target(parser, invocation->arguments[invocation->argument_count - 1]);
    if (target == NULL) {
        return false;
    }
    Invocation inner = *invocation;
    inner.argument_count--;
    inner.has_profile = false;
    if (!fits(parser, &inner, target) || (linker != INTRINSIC_LINK_TO_STATIC && !intrinsic_may_guard(parser)) ||
        class_status(method_holder(target)) < CLASS_LINKED) {
        return false;
    }
    if (linker != INTRINSIC_LINK_TO_STATIC) {
        emit_guard(parser, is_not_null(parser, inner.arguments[0]), TRAP_INTRINSIC);
    }
    restore_argument_types(parser, &inner, target);
    if (linker >= INTRINSIC_LINK_TO_VIRTUAL && target->table_index != METHOD_NO_TABLE_INDEX) {
        invoke_selected(parser, &inner, target, method_holder(target));
    } else {
        invoke_direct(parser, &inner, target);
    }
    invocation->results = inner.results;
    return true;
}

// Lambda forms are shared, so guardWithTest counts the outcomes of each test in an array of its own.
static bool profile_boolean(Parser *parser, Invocation *invocation) {
    Ref counters = constant_peek(parser, invocation->arguments[1]);
    if (counters == REF_NULL || array_length(counters) != 2 || parser->graph->profiles) {
        return false;
    }
    const int32_t *counts = array_elements(counters);
    float probability = ((float)counts[1] + 0.01F) / ((float)counts[0] + (float)counts[1] + 0.02F);
    Comparison holds = compare_with_int(parser, invocation->arguments[0], TEST_NOT_EQUAL, 0);
    bool is_one_sided = (counts[0] == 0) != (counts[1] == 0);
    if (is_one_sided && parser_is_hot(parser) && !parser->graph->is_cautious) {
        bool outcome = counts[0] == 0;
        emit_guard(parser, outcome ? holds : comparison_negate(holds), TRAP_NEVER_RUN);
        return intrinsic_return(parser, invocation, value_int(parser->graph, outcome));
    }
    paths_add_truth(parser, &invocation->results, holds, MIN(probability, 1 - PROBABILITY_RARE));
    return true;
}

bool intrinsic_method_handle(Parser *parser, Invocation *invocation, Method *method) {
    switch (method->intrinsic) {
    case INTRINSIC_INVOKE_BASIC:
        return invoke_basic(parser, invocation);
    case INTRINSIC_IS_COMPILE_CONSTANT:
        return intrinsic_return(
            parser, invocation,
            value_int(parser->graph, node_has(parser_node(parser, invocation->arguments[0]), OPERATION_CONSTANT)));
    case INTRINSIC_PROFILE_BOOLEAN:
        return profile_boolean(parser, invocation);
    default:
        return link_to(parser, invocation, method->intrinsic);
    }
}
