#include "compiler/parse/calls.h"

#include "compiler/graph/ranges.h"
#include "compiler/parse/constants.h"
#include "compiler/parse/control.h"
#include "compiler/parse/exceptions.h"
#include "compiler/parse/inlining.h"
#include "compiler/parse/intrinsics.h"
#include "compiler/parse/objects.h"
#include "compiler/parse/profiling.h"
#include "runtime/class_unloading.h"
#include "runtime/dependencies.h"
#include "runtime/resolution.h"

// Among many receivers, one that has less than this share is not worth a test.
#define MIN_RECEIVER_SHARE 0.25F

NodeId invocation_state(Parser *parser, Invocation *invocation) {
    const Scope *scope = parser->scope;
    if (invocation->state == NO_NODE) {
        invocation->state =
            state_at(parser, scope->bci, RESUME_IN_CALL, scope->stack_count_before - invocation->popped_slots);
    }
    return invocation->state;
}

void invocation_return(Parser *parser, Invocation *invocation, NodeId result) {
    paths_add_current(parser, &invocation->results, invocation->result_type == VALUE_NONE ? NO_NODE : result);
}

void invoke_out_of_line(Parser *parser, Invocation *invocation, Method *method, Dispatch dispatch) {
    Node *call = graph_add(parser->graph, OP_CALL, invocation->result_type, invocation->argument_count);
    for (uint32_t i = 0; i < invocation->argument_count; i++) {
        call->inputs[i] = invocation->arguments[i];
    }
    call->call = (Call){method, dispatch};
    if (call->type == VALUE_REF) {
        node_set_reference_type(
            call, declared_type(method_holder(method), descriptor_return_type(method_descriptor(method))));
    } else if (call->type == VALUE_INT) {
        call->range = method->return_type == TYPE_BOOLEAN ? (IntRange){0, 1}
                                                          : range_of_storage(java_storage(method->return_type));
    }
    invocation_return(parser, invocation, emit_throwing_call(parser, call, invocation_state(parser, invocation)));
}

void invoke_direct(Parser *parser, Invocation *invocation, Method *method) {
    class_keep_alive(parser->thread, method_holder(method));
    if (parser->is_reachable && !intrinsic_try(parser, invocation, method) && !inline_try(parser, invocation, method)) {
        invoke_out_of_line(parser, invocation, method, DISPATCH_DIRECT);
    }
}

// NULL where selection fails, so that the usual path raises the error.
static Method *select_on(const Method *method, const Class *named, const Class *receiver) {
    if ((!class_is_array(receiver) && class_status(receiver) < CLASS_LINKED) || !class_is_subtype(receiver, named)) {
        return NULL;
    }
    Method *selected = method_select(method, receiver);
    return method_is_abstract(selected) ? NULL : selected;
}

static Method *find_only_target(Parser *parser, Method *method, const Class *named, ReferenceType type) {
    if (type.is_exact) {
        return select_on(method, named, type.klass);
    }
    const Class *bound = type.klass != NULL && class_is_subtype(type.klass, named) ? type.klass : named;
    if (class_is_interface(bound) || class_is_array(bound) || class_is_interface(method_holder(method))) {
        return NULL;
    }
    Method *target = dependencies_only_target(parser->graph->dependencies, bound, method);
    return target == NULL || method_is_abstract(target) ? NULL : target;
}

static void invoke_through_table(Parser *parser, Invocation *invocation, Method *method, Class *named) {
    const Class *holder = method_holder(method);
    if (class_is_interface(named) && named != holder) {
        emit_guard(parser, (Comparison){TEST_INSTANCE, invocation->arguments[0], value_class(parser->graph, named)},
                   TRAP_CAST);
    }
    inline_log(parser, method, "virtual call");
    invoke_out_of_line(parser, invocation, method, class_is_interface(holder) ? DISPATCH_INTERFACE : DISPATCH_VIRTUAL);
}

// The receivers to expect, from the profile or else from the hierarchy as it is today.
static TypeProfile expected_receivers(Parser *parser, const Invocation *invocation, Class *named) {
    TypeProfile seen = {0};
    if (invocation->has_profile && !parser->graph->profiles) {
        seen =
            profile_seen_types(parser, reference_type_narrow(parser_type_of(parser, invocation->arguments[0]), named));
    }
    if (seen.classes[1] != 0 && seen.other_count == 0 &&
        profile_may_neglect(parser, seen.counts[1], seen.counts[0], TRAP_RECEIVER)) {
        seen = (TypeProfile){.classes = {seen.classes[0]}, .counts = {seen.counts[0]}};
    }
    MetaOffset only = atomic_load(&class_state(named)->only_concrete_subtype);
    if (seen.classes[0] == 0 && class_is_interface(named) && only != 0 && only != CLASS_MANY_SUBTYPES) {
        class_keep_alive(parser->thread, class_at(only));
        seen = (TypeProfile){.classes = {only}, .counts = {1}};
    }
    return seen;
}

static void invoke_by_receiver(Parser *parser, Invocation *invocation, Method *method, Class *named) {
    enum { SAMPLES_TO_TRUST = 50 };
    NodeId receiver = invocation->arguments[0];
    TypeProfile seen = expected_receivers(parser, invocation, named);
    float remaining = (float)seen.other_count;
    for (uint32_t row = 0; row < TYPE_PROFILE_ROWS; row++) {
        remaining += (float)seen.counts[row];
    }
    float total = remaining;
    bool is_complete =
        seen.other_count == 0 && total >= SAMPLES_TO_TRUST && parser_is_hot(parser) && !parser->graph->is_cautious;
    for (uint32_t row = 0; row < TYPE_PROFILE_ROWS && seen.classes[row] != 0 && parser->is_reachable; row++) {
        Method *target = select_on(method, named, class_at(seen.classes[row]));
        float count = (float)seen.counts[row];
        if (target == NULL || (!is_complete && count < MIN_RECEIVER_SHARE * total)) {
            break;
        }
        Comparison matches = {TEST_EQUAL, emit_class_of(parser, receiver),
                              value_class(parser->graph, class_at(seen.classes[row]))};
        if (is_complete && (row + 1 == TYPE_PROFILE_ROWS || seen.classes[row + 1] == 0)) {
            emit_guard(parser, matches, TRAP_RECEIVER);
            invoke_direct(parser, invocation, target);
            return;
        }
        Fork fork = path_fork(parser, matches, MIN(count / remaining, 1 - PROBABILITY_RARE));
        if (path_resume(parser, fork.if_true)) {
            invoke_direct(parser, invocation, target);
        }
        path_resume(parser, fork.if_false);
        remaining = MAX(remaining - count, 1);
    }
    if (parser->is_reachable) {
        invoke_through_table(parser, invocation, method, named);
    }
}

void invoke_selected(Parser *parser, Invocation *invocation, Method *method, Class *named) {
    NodeId receiver = invocation->arguments[0];
    Method *target = find_only_target(parser, method, named, parser_type_of(parser, receiver));
    if (target != NULL) {
        invoke_direct(parser, invocation, target);
        return;
    }
    if (invocation->has_profile) {
        profile_type(parser, receiver);
    }
    invoke_by_receiver(parser, invocation, method, named);
}

static Invocation read_invocation(Parser *parser, const Instruction *instruction, const CallLink *link) {
    const Scope *scope = parser->scope;
    NodeId *arguments = arena_allocate(parser->graph->arena, sizeof(NodeId) * (link->argument_slots + 1U));
    uint32_t count = 0;
    for (uint32_t slot = scope->stack_count - link->argument_slots; slot < scope->stack_count; slot++) {
        if (scope->stack[slot] != NO_NODE) {
            arguments[count++] = scope->stack[slot];
        }
    }
    if (link->has_appendix) {
        arguments[count++] = constant_object(parser, link->appendix, 0);
    }
    // A polymorphic call's adapter may return what the instruction drops.
    bool pushes = code_stack_effect(&scope->plan.flow->code, instruction).pushes != 0;
    return (Invocation){.arguments = arguments,
                        .argument_count = count,
                        .popped_slots = link->argument_slots,
                        .result_type = pushes ? java_value_type(method_at(link->method)->return_type) : VALUE_NONE,
                        .next_bci = instruction->next,
                        .has_profile = link->selects};
}

void parse_invoke(Parser *parser, const Instruction *instruction) {
    Scope *scope = parser->scope;
    const CallLink *link = resolve_call(NULL, scope->method, scope->bci);
    if (link == NULL) {
        emit_trap(parser, TRAP_UNRESOLVED);
        return;
    }
    Method *method = method_at(link->method);
    Invocation invocation = read_invocation(parser, instruction, link);
    if (instruction->opcode == BC_INVOKESTATIC) {
        emit_initialization_check(parser, method_holder(method));
    } else if (instruction->opcode != BC_INVOKEDYNAMIC) {
        check_null(parser, invocation.arguments[0]);
    }
    if (link->selects) {
        invoke_selected(parser, &invocation, method, class_at(link->named_class));
    } else {
        if (link->required_type != 0) {
            NodeId required = value_class(parser->graph, class_at(link->required_type));
            emit_guard(parser, (Comparison){TEST_INSTANCE, invocation.arguments[0], required}, TRAP_CAST);
        }
        invoke_direct(parser, &invocation, method);
    }
    scope->stack_count -= link->argument_slots;
    control_deliver(parser, &invocation.results, instruction->next);
}
