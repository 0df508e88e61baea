// The intrinsics that look at objects and classes, make them and copy them.
#include "compiler/parse/constants.h"
#include "compiler/parse/control.h"
#include "compiler/parse/exceptions.h"
#include "compiler/parse/intrinsics.h"
#include "compiler/parse/objects.h"
#include "compiler/parse/runtime_calls.h"
#include "compiler/parse/type_tests.h"
#include "monitor/lock_word.h"
#include "runtime/array_class.h"

bool intrinsic_return_or_call(Parser *parser, Invocation *invocation, Method *method, Comparison succeeded,
                              NodeId result) {
    Fork fork = path_fork(parser, succeeded, 0.99F);
    paths_add(&invocation->results, fork.if_true, invocation->result_type == VALUE_NONE ? NO_NODE : result);
    if (path_resume(parser, fork.if_false)) {
        invoke_out_of_line(parser, invocation, method, DISPATCH_DIRECT);
    }
    return true;
}

bool intrinsic_guard_or_call(Parser *parser, Invocation *invocation, Method *method, Comparison succeeded,
                             NodeId result) {
    if (!intrinsic_may_guard(parser)) {
        return intrinsic_return_or_call(parser, invocation, method, succeeded, result);
    }
    emit_guard(parser, succeeded, TRAP_INTRINSIC);
    return intrinsic_return(parser, invocation, result);
}

static Comparison lacks_class_flag(Parser *parser, NodeId class, unsigned flag) {
    NodeId flags = emit_immutable_load(parser, class, offsetof(Class, flags), STORAGE_UINT16);
    return compare_with_int(parser, value_with_constant(parser->graph, OP_AND, flags, flag), TEST_EQUAL, 0);
}

// The interpreter registers an object that has a finalizer.
static bool construct_object(Parser *parser, Invocation *invocation, Method *method) {
    Comparison is_plain =
        lacks_class_flag(parser, emit_class_of(parser, invocation->arguments[0]), CLASS_HAS_FINALIZER);
    bool is_finalizable = facts_decide(&parser->facts, parser->block, &is_plain) == VERDICT_FALSE;
    return (is_finalizable ? intrinsic_return_or_call : intrinsic_guard_or_call)(parser, invocation, method, is_plain,
                                                                                 NO_NODE);
}

static bool identity_hash(Parser *parser, Invocation *invocation, Method *method) {
    Graph *graph = parser->graph;
    NodeId object = invocation->arguments[0];
    Fork fork = path_fork(parser, is_not_null(parser, object), PROBABILITY_LIKELY);
    paths_add(&invocation->results, fork.if_false, value_int(graph, 0));
    if (!path_resume(parser, fork.if_true)) {
        return true;
    }
    Location location = {.base = object,
                         .access = {.offset = OBJECT_LOCK_OFFSET, .alias = ALIAS_UNTRACKED, .storage = STORAGE_INT}};
    NodeId word = emit_load(parser, location, (ReferenceType){0});
    NodeId tag = value_with_constant(graph, OP_AND, word, LOCK_TAG_HASHED);
    return intrinsic_return_or_call(parser, invocation, method, compare_with_int(parser, tag, TEST_NOT_EQUAL, 0),
                                    value_with_constant(graph, OP_SHIFT_RIGHT_UNSIGNED, word, LOCK_TAG_BITS));
}

static Class *constant_class(Parser *parser, NodeId mirror) {
    NodeId class = mirrored_class(parser->graph, parser_node(parser, mirror));
    return class == NO_NODE ? NULL : node_as_class(parser_node(parser, class));
}

static Comparison is_primitive(Parser *parser, NodeId class) {
    NodeId kind = emit_immutable_load(parser, class, offsetof(Class, kind), STORAGE_UINT8);
    return compare_with_int(parser, kind, TEST_EQUAL, CLASS_PRIMITIVE);
}

static Comparison is_array(Parser *parser, NodeId class) {
    NodeId dimensions = emit_immutable_load(parser, class, offsetof(Class, dimensions), STORAGE_UINT16);
    return compare_with_int(parser, dimensions, TEST_NOT_EQUAL, 0);
}

static NodeId access_flags(Parser *parser, NodeId class) {
    return emit_immutable_load(parser, class, offsetof(Class, access), STORAGE_UINT16);
}

static Comparison is_interface(Parser *parser, NodeId class) {
    NodeId bit = value_with_constant(parser->graph, OP_AND, access_flags(parser, class), ACCESS_INTERFACE);
    return compare_with_int(parser, bit, TEST_NOT_EQUAL, 0);
}

static void return_from_allocator(Parser *parser, Invocation *invocation, const NativeFunction *allocator,
                                  const NodeId *arguments, uint32_t count) {
    Node *call = function_call_node(parser, OP_CALL_RUNTIME, allocator, VALUE_REF, arguments, count);
    call->flags |= NODE_NON_NULL;
    invocation_return(parser, invocation, emit_throwing_call(parser, call, invocation_state(parser, invocation)));
}

// Only the runtime can size a primitive's array by its class.
static void new_array_of_unknown(Parser *parser, Invocation *invocation, NodeId element, NodeId class) {
    NodeId arguments[] = {class, invocation->arguments[1]};
    Fork fork = path_fork(parser, is_primitive(parser, element), 0.01F);
    if (path_resume(parser, fork.if_true)) {
        return_from_allocator(parser, invocation, &function_new_array, arguments, COUNT_OF(arguments));
    }
    if (path_resume(parser, fork.if_false)) {
        NodeId array = emit_new_array(parser, class, STORAGE_REF, arguments[1]);
        parser_node(parser, array)->klass = well_known.object_array;
        invocation_return(parser, invocation, array);
    }
}

static bool new_array(Parser *parser, Invocation *invocation) {
    Graph *graph = parser->graph;
    NodeId mirror = invocation->arguments[0];
    NodeId length = invocation->arguments[1];
    if (!intrinsic_may_guard(parser)) {
        return false;
    }
    emit_guard(parser, compare_with_int(parser, length, TEST_GREATER_EQUAL, 0), TRAP_INTRINSIC);
    Class *component = constant_class(parser, mirror);
    const Class *class = component == NULL ? NULL : class_array_of(NULL, component);
    if (class != NULL) {
        return intrinsic_return(
            parser, invocation,
            emit_new_array(parser, value_class(graph, class), element_storage(class->element_type), length));
    }
    emit_guard(parser, is_not_null(parser, mirror), TRAP_INTRINSIC);
    NodeId element = emit_class_of_mirror(parser, mirror);
    NodeId made = emit_class_state_load(parser, element, offsetof(ClassState, array_class), STORAGE_INT);
    Fork exists = path_fork(parser, compare_with_int(parser, made, TEST_NOT_EQUAL, 0), 0.99F);
    if (path_resume(parser, exists.if_true)) {
        new_array_of_unknown(parser, invocation, element, value_unary(graph, OP_REINTERPRET, VALUE_META, made));
    }
    return !path_resume(parser, exists.if_false);
}

// Leaves every class but an initialised, ordinary and concrete one to the method.
static bool allocate_instance_of_unknown(Parser *parser, Invocation *invocation) {
    Graph *graph = parser->graph;
    if (!intrinsic_may_guard(parser)) {
        return false;
    }
    emit_guard(parser, is_not_null(parser, invocation->arguments[1]), TRAP_INTRINSIC);
    NodeId class = emit_class_of_mirror(parser, invocation->arguments[1]);
    NodeId kind = emit_immutable_load(parser, class, offsetof(Class, kind), STORAGE_UINT8);
    NodeId status = emit_class_state_load(parser, class, offsetof(ClassState, status), STORAGE_UINT8);
    NodeId obstacles = value_binary(graph, OP_OR, value_with_constant(graph, OP_XOR, kind, CLASS_INSTANCE),
                                    value_with_constant(graph, OP_XOR, status, CLASS_INITIALIZED));
    obstacles = value_binary(graph, OP_OR, obstacles,
                             value_with_constant(graph, OP_AND, access_flags(parser, class), ACCESS_ABSTRACT));
    Fork is_usual = path_fork(parser, compare_with_int(parser, obstacles, TEST_EQUAL, 0), 0.99F);
    if (path_resume(parser, is_usual.if_true)) {
        return_from_allocator(parser, invocation, &function_new_instance, &class, 1);
    }
    return !path_resume(parser, is_usual.if_false);
}

static bool allocate_instance(Parser *parser, Invocation *invocation) {
    Class *class = constant_class(parser, invocation->arguments[1]);
    if (class == NULL) {
        return allocate_instance_of_unknown(parser, invocation);
    }
    if (class->kind != CLASS_INSTANCE || (class->access & ACCESS_ABSTRACT) != 0 || !class_is_initialized(class)) {
        return false;
    }
    return intrinsic_return(parser, invocation, emit_new_instance(parser, class));
}

// isArray, isPrimitive or isInterface.
static NodeId ask_class(Parser *parser, NodeId mirror, Intrinsic question) {
    Graph *graph = parser->graph;
    const Class *known = constant_class(parser, mirror);
    if (known != NULL) {
        return value_int(graph, question == INTRINSIC_IS_ARRAY       ? class_is_array(known)
                                : question == INTRINSIC_IS_PRIMITIVE ? class_is_primitive(known)
                                                                     : class_is_interface(known));
    }
    NodeId class = emit_class_of_mirror(parser, mirror);
    return value_truth(graph, question == INTRINSIC_IS_ARRAY       ? is_array(parser, class)
                              : question == INTRINSIC_IS_PRIMITIVE ? is_primitive(parser, class)
                                                                   : is_interface(parser, class));
}

static bool superclass(Parser *parser, Invocation *invocation) {
    Graph *graph = parser->graph;
    NodeId class = emit_class_of_mirror(parser, invocation->arguments[0]);
    NodeId super = emit_immutable_load(parser, class, offsetof(Class, super), STORAGE_INT);
    NodeId shown = value_select(graph, is_interface(parser, class), value_int(graph, 0), super);
    Comparison has_one = compare_with_int(parser, shown, TEST_NOT_EQUAL, 0);
    Fork fork = path_fork(parser, has_one, PROBABILITY_LIKELY);
    paths_add(&invocation->results, fork.if_false, value_null(graph));
    if (path_resume(parser, fork.if_true)) {
        // What reads a class may move out of a loop and above that branch, so it needs one on either side.
        NodeId readable = value_select(graph, has_one, value_unary(graph, OP_REINTERPRET, VALUE_META, shown),
                                       value_class(graph, well_known.object));
        invocation_return(parser, invocation, emit_mirror_of(parser, readable));
    }
    return true;
}

// The method has the mirror remember them.
static bool modifiers(Parser *parser, Invocation *invocation, Method *method) {
    Location location = {.base = invocation->arguments[0],
                         .access = {.offset = (int32_t)well_known_offsets.mirror_modifiers,
                                    .alias = ALIAS_UNTRACKED,
                                    .storage = STORAGE_INT}};
    NodeId remembered = emit_load(parser, location, (ReferenceType){0});
    // Outside a loop the call costs nothing, and new classes would make a guard fail.
    return (parser_is_in_loop(parser) ? intrinsic_guard_or_call : intrinsic_return_or_call)(
        parser, invocation, method, compare_with_int(parser, remembered, TEST_NOT_EQUAL, 0),
        value_with_constant(parser->graph, OP_AND, remembered, UINT16_MAX));
}

static bool class_access_flags(Parser *parser, Invocation *invocation, Method *method) {
    if (!intrinsic_may_guard(parser)) {
        return false;
    }
    emit_guard(parser, is_not_null(parser, invocation->arguments[0]), TRAP_INTRINSIC);
    NodeId class = emit_class_of_mirror(parser, invocation->arguments[0]);
    NodeId flags = access_flags(parser, class);
    return intrinsic_return_or_call(parser, invocation, method, comparison_negate(is_primitive(parser, class)), flags);
}

static bool length_of_any_array(Parser *parser, Invocation *invocation) {
    NodeId array = invocation->arguments[0];
    if (!intrinsic_may_guard(parser)) {
        return false;
    }
    emit_guard(parser, is_not_null(parser, array), TRAP_INTRINSIC);
    emit_guard(parser, is_array(parser, emit_class_of(parser, array)), TRAP_INTRINSIC);
    return intrinsic_return(parser, invocation, emit_array_length(parser, array));
}

static bool test_class(Parser *parser, Invocation *invocation, Intrinsic test) {
    NodeId operand = invocation->arguments[1];
    if (test != INTRINSIC_IS_INSTANCE && !intrinsic_may_guard(parser)) {
        return false;
    }
    NodeId class = emit_class_of_mirror(parser, invocation->arguments[0]);
    if (test == INTRINSIC_CLASS_CAST) {
        emit_guard(parser, (Comparison){TEST_CASTABLE, operand, class}, TRAP_INTRINSIC);
        return intrinsic_return(parser, invocation, operand);
    }
    Comparison comparison = {TEST_INSTANCE, operand, class};
    if (test == INTRINSIC_IS_ASSIGNABLE_FROM) {
        emit_guard(parser, is_not_null(parser, operand), TRAP_INTRINSIC);
        comparison = (Comparison){TEST_SUBTYPE, emit_class_of_mirror(parser, operand), class};
    }
    paths_add_truth(parser, &invocation->results, comparison, control_truth_probability(parser, invocation->next_bci));
    return true;
}

// Unlike Reference.get, this does not keep the referent alive. So what it loads must not be live at a
// safepoint, and a branch pins the comparison here.
static bool refers_to(Parser *parser, Invocation *invocation) {
    Location location = {.base = invocation->arguments[0],
                         .access = {.offset = (int32_t)well_known_offsets.reference_referent,
                                    .alias = ALIAS_UNTRACKED,
                                    .storage = STORAGE_REF}};
    Comparison matches = {TEST_EQUAL, emit_load(parser, location, (ReferenceType){0}), invocation->arguments[1]};
    paths_add_truth(parser, &invocation->results, matches, control_truth_probability(parser, invocation->next_bci));
    return true;
}

static bool is_reflection_plumbing(const Method *method) {
    return method->intrinsic == INTRINSIC_METHOD_INVOKE || (method->annotations & ANNOTATION_LAMBDA_FORM) != 0 ||
           (method_holder(method)->flags & CLASS_METHOD_ACCESSOR) != 0;
}

static bool caller_class(Parser *parser, Invocation *invocation) {
    const Scope *caller = parser->scope->caller;
    while (caller != NULL && is_reflection_plumbing(caller->method)) {
        caller = caller->caller;
    }
    if (caller == NULL || (parser->scope->method->annotations & ANNOTATION_CALLER_SENSITIVE) == 0) {
        return false;
    }
    return intrinsic_return(parser, invocation, constant_mirror(parser, caller->holder));
}

bool intrinsic_object(Parser *parser, Invocation *invocation, Method *method) {
    const NodeId *arguments = invocation->arguments;
    switch (method->intrinsic) {
    case INTRINSIC_OBJECT_INIT:
        return construct_object(parser, invocation, method);
    case INTRINSIC_GET_CLASS:
        return intrinsic_return(parser, invocation, emit_mirror_of(parser, emit_class_of(parser, arguments[0])));
    case INTRINSIC_HASH_CODE:
    case INTRINSIC_IDENTITY_HASH_CODE:
        return identity_hash(parser, invocation, method);
    case INTRINSIC_CLONE:
        return intrinsic_clone(parser, invocation, method);
    case INTRINSIC_IS_INSTANCE ... INTRINSIC_IS_ASSIGNABLE_FROM:
        return test_class(parser, invocation, method->intrinsic);
    case INTRINSIC_IS_ARRAY ... INTRINSIC_IS_INTERFACE:
        return intrinsic_return(parser, invocation, ask_class(parser, arguments[0], method->intrinsic));
    case INTRINSIC_ARRAY_COPY:
        return intrinsic_array_copy(parser, invocation, method);
    case INTRINSIC_IS_HIDDEN: {
        Comparison is_plain = lacks_class_flag(parser, emit_class_of_mirror(parser, arguments[0]), CLASS_HIDDEN);
        return intrinsic_return(parser, invocation, value_truth(parser->graph, comparison_negate(is_plain)));
    }
    case INTRINSIC_GET_SUPERCLASS:
        return superclass(parser, invocation);
    case INTRINSIC_GET_MODIFIERS:
        return modifiers(parser, invocation, method);
    case INTRINSIC_GET_ACCESS_FLAGS:
        return class_access_flags(parser, invocation, method);
    case INTRINSIC_ARRAY_LENGTH:
        return length_of_any_array(parser, invocation);
    case INTRINSIC_REFERS_TO:
    case INTRINSIC_PHANTOM_REFERS_TO:
        return refers_to(parser, invocation);
    case INTRINSIC_NEW_ARRAY:
        return new_array(parser, invocation);
    case INTRINSIC_ALLOCATE_INSTANCE:
        return allocate_instance(parser, invocation);
    default:
        return caller_class(parser, invocation);
    }
}
