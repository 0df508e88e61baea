#include "compiler/parse/exceptions.h"

#include "base/bit_set.h"
#include "compiler/parse/emit.h"
#include "compiler/parse/locks.h"
#include "compiler/parse/objects.h"
#include "compiler/parse/paths.h"
#include "compiler/parse/profiling.h"
#include "compiler/parse/runtime_calls.h"
#include "runtime/agent_events.h"
#include "runtime/exceptions.h"
#include "runtime/resolution.h"

bool exceptions_are_intercepted(const Parser *parser) {
    const Scope *scope = parser->scope;
    return scope->callers_intercept || scope->lock_count != 0 || scope->region->block->handler_count != 0 ||
           agents_can_debug();
}

static void jump_to_handler(Parser *parser, uint32_t target, NodeId exception) {
    Scope *scope = parser->scope;
    NodeId bottom = scope->stack[0];
    uint32_t stack_count = scope->stack_count;
    scope->stack[0] = exception;
    scope->stack_count = 1;
    path_jump_to_bci(parser, target);
    scope->stack[0] = bottom;
    scope->stack_count = stack_count;
}

// For a call that always throws, so that nothing reads the operands.
static NodeId state_for_throwing(Parser *parser) {
    return state_at(parser, parser->scope->bci, RESUME_BEFORE, 0);
}

static void throw_in_interpreter(Parser *parser, NodeId exception) {
    Node *call = function_call_node(parser, OP_CALL_RUNTIME, &function_throw, VALUE_NONE, &exception, 1);
    call->flags |= NODE_TRAP_ON_EXCEPTION;
    emit_with_state(parser, call, state_for_throwing(parser));
    emit_exit(parser, OP_UNREACHABLE, NO_NODE);
}

// NULL if it has yet to be resolved.
static Class *caught_class(const Scope *scope, Handler handler) {
    return handler.class_index == 0 ? well_known.throwable : resolve_class(NULL, scope->holder, handler.class_index);
}

void exception_dispatch(Parser *parser, NodeId exception) {
    if (agents_can_debug()) {
        throw_in_interpreter(parser, exception);
        return;
    }
    Scope *scope = parser->scope;
    const FlowBlock *block = scope->region->block;
    for (uint32_t i = 0; i < block->handler_count && parser->is_reachable; i++) {
        Handler handler = code_handler(&scope->plan.flow->code, block->handlers[i]);
        Class *caught = caught_class(scope, handler);
        if (caught == NULL) {
            throw_in_interpreter(parser, exception);
        } else if (caught == well_known.throwable) {
            jump_to_handler(parser, handler.target, exception);
        } else {
            Fork fork =
                path_fork(parser, (Comparison){TEST_INSTANCE, exception, value_class(parser->graph, caught)}, 0.5F);
            if (path_resume(parser, fork.if_true)) {
                jump_to_handler(parser, handler.target, exception);
            }
            path_resume(parser, fork.if_false);
        }
    }
    if (!parser->is_reachable) {
        return;
    }
    locks_leave_method(parser);
    if (scope->caller == NULL) {
        emit_exit(parser, OP_UNWIND, exception);
    } else {
        paths_add_current(parser, &scope->throws, exception);
    }
}

static void add_exception_edge(Parser *parser) {
    emit_on(parser, OP_CATCH, NO_NODE);
    const Path *returned = path_branch_off(parser, 1);
    const Path *thrown = path_branch_off(parser, PROBABILITY_RARE);
    path_abandon(parser);
    path_resume(parser, thrown);
    Node *exception = graph_add(parser->graph, OP_EXCEPTION, VALUE_REF, 0);
    node_set_reference_type(exception, (ReferenceType){.klass = well_known.throwable, .is_non_null = true});
    exception_dispatch(parser, emit(parser, exception));
    path_resume(parser, returned);
}

static NodeId emit_call_that_may_throw(Parser *parser, Node *call, NodeId state, bool is_expected) {
    NodeId result = emit_with_state(parser, call, state);
    if (!parser->is_reachable || !exceptions_are_intercepted(parser)) {
        return result;
    }
    if (is_expected && !agents_can_debug()) {
        add_exception_edge(parser);
    } else {
        call->flags |= NODE_TRAP_ON_EXCEPTION;
    }
    return result;
}

NodeId emit_throwing_call(Parser *parser, Node *call, NodeId state) {
    return emit_call_that_may_throw(parser, call, state,
                                    parser->graph->is_cautious || parser_has_failed_here(parser, TRAP_EXCEPTION));
}

static bool handler_ignores_exception(const Scope *scope, uint32_t target) {
    Instruction first = bytecode_decode(scope->plan.flow->code.bytecode, target);
    return first.opcode == BC_POP || (first.opcode == BC_ASTORE && scope->region->live_after_return == NULL &&
                                      !bit_set_has(liveness_at(scope->liveness, first.next), first.index));
}

// Whether this code catches an instance of `class` that is thrown here, and never looks at it.
static bool exception_is_ignored(const Parser *parser, const Class *class) {
    for (const Scope *scope = parser->scope; scope != NULL; scope = scope->caller) {
        const FlowBlock *block = scope->region->block;
        for (uint32_t i = 0; i < block->handler_count; i++) {
            Handler handler = code_handler(&scope->plan.flow->code, block->handlers[i]);
            const Class *caught = caught_class(scope, handler);
            if (caught == NULL || class_is_subtype(class, caught)) {
                return caught != NULL && handler_ignores_exception(scope, handler.target);
            }
        }
    }
    return false;
}

// What follows when an instruction's check fails.
typedef struct {
    TrapReason reason;
    ExceptionKind kind;
    const NativeFunction *raise;
    uint32_t operand_count; // Of the comparison's, which `raise` takes.
} Failure;

// A bare exception, on which no constructor has run, has no message and takes no cause or trace. It serves where the
// handler ignores it, and escape analysis then removes it altogether. It also serves code that fails checks all the
// time: that uses them to choose its way, and whoever wanted their traces has seen some.
static bool may_throw_bare(Parser *parser, const Class *class) {
    return class != NULL && !agents_can_debug() && class_is_initialized(class) &&
           (exception_is_ignored(parser, class) || profile_failure(parser));
}

static void throw_failure(Parser *parser, Comparison passes, Failure failure) {
    Class *class = exception_class(NULL, failure.kind);
    if (may_throw_bare(parser, class)) {
        exception_dispatch(parser, emit_new_instance(parser, class));
        return;
    }
    NodeId operands[] = {passes.left, passes.right};
    Node *call =
        function_call_node(parser, OP_CALL_RUNTIME, failure.raise, VALUE_NONE, operands, failure.operand_count);
    emit_call_that_may_throw(parser, call, state_for_throwing(parser), true);
    emit_exit(parser, OP_UNREACHABLE, NO_NODE);
}

static void check(Parser *parser, Comparison passes, Failure failure) {
    if (!parser_has_failed_here(parser, failure.reason)) {
        emit_guard(parser, passes, failure.reason);
        return;
    }
    Fork fork =
        path_fork(parser, passes, 1 - (profile_has_many_failures(parser) ? PROBABILITY_UNLIKELY : PROBABILITY_RARE));
    if (path_resume(parser, fork.if_false)) {
        throw_failure(parser, passes, failure);
    }
    path_resume(parser, fork.if_true);
}

void check_null(Parser *parser, NodeId object) {
    if ((parser_node(parser, object)->flags & NODE_NON_NULL) == 0) {
        check(parser, is_not_null(parser, object),
              (Failure){TRAP_NULL_CHECK, EXCEPTION_NULL_POINTER, &function_raise_null_pointer, 0});
    }
}

void check_bounds(Parser *parser, NodeId index, NodeId length) {
    check(parser, (Comparison){TEST_BELOW, index, length},
          (Failure){TRAP_BOUNDS_CHECK, EXCEPTION_ARRAY_INDEX, &function_raise_array_index, 2});
}

void check_divisor(Parser *parser, NodeId divisor) {
    NodeId zero = value_constant(parser->graph, parser_node(parser, divisor)->type, 0);
    check(parser, (Comparison){TEST_NOT_EQUAL, divisor, zero},
          (Failure){TRAP_ZERO_DIVISOR, EXCEPTION_ARITHMETIC, &function_raise_division_by_zero, 0});
}

void check_cast(Parser *parser, NodeId object, NodeId class) {
    check(parser, (Comparison){TEST_CASTABLE, object, class},
          (Failure){TRAP_CAST, EXCEPTION_CLASS_CAST, &function_raise_class_cast, 2});
}

void check_array_store(Parser *parser, NodeId value, NodeId element_class) {
    check(parser, (Comparison){TEST_CASTABLE, value, element_class},
          (Failure){TRAP_CAST, EXCEPTION_ARRAY_STORE, &function_raise_array_store, 1});
}
