#include "compiler/parse/locks.h"

#include "compiler/parse/constants.h"
#include "compiler/parse/emit.h"
#include "compiler/parse/exceptions.h"

static void lock(Parser *parser, NodeId object, uint32_t next_bci) {
    Scope *scope = parser->scope;
    if (scope->lock_count == MAX_LOCK_DEPTH) {
        parser_give_up(parser, "it holds too many locks");
        return;
    }
    scope->locks[scope->lock_count++] = object;
    Node *enter = graph_add(parser->graph, OP_MONITOR_ENTER, VALUE_NONE, 1);
    enter->inputs[0] = object;
    emit_with_state(parser, enter, state_at(parser, next_bci, RESUME_BEFORE, scope->stack_count));
}

void locks_enter_method(Parser *parser) {
    const Scope *scope = parser->scope;
    if (method_is_synchronized(scope->method)) {
        lock(parser, method_is_static(scope->method) ? constant_mirror(parser, scope->holder) : scope->locals[0], 0);
    }
}

void locks_leave_method(Parser *parser) {
    const Scope *scope = parser->scope;
    if (scope->lock_count != method_is_synchronized(scope->method)) {
        parser_give_up(parser, "unbalanced locks");
    } else if (scope->lock_count != 0) {
        emit_on(parser, OP_MONITOR_EXIT, scope->locks[0]);
    }
}

void parse_monitor_enter(Parser *parser, uint32_t next_bci) {
    NodeId object = parser_pop(parser);
    check_null(parser, object);
    lock(parser, object, next_bci);
}

void parse_monitor_exit(Parser *parser) {
    Scope *scope = parser->scope;
    NodeId object = parser_pop(parser);
    if (scope->lock_count == method_is_synchronized(scope->method)) {
        parser_give_up(parser, "unbalanced locks");
        return;
    }
    NodeId newest = scope->locks[scope->lock_count - 1];
    emit_guard(parser, (Comparison){TEST_EQUAL, object, newest}, TRAP_UNSUPPORTED);
    emit_on(parser, OP_MONITOR_EXIT, newest);
    scope->lock_count--;
}
