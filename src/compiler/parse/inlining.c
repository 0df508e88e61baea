#include "compiler/parse/inlining.h"

#include "compiler/commands.h"
#include "compiler/parse/exceptions.h"
#include "runtime/compiled_code.h"
#include "runtime/names.h"

// Sizes are in bytes of bytecode.
enum {
    TRIVIAL_SIZE = 12, // No larger than the call.
    SMALL_SIZE = 35,
    HOT_SIZE = 325,
    // Machine code beyond this size, with all that it has inlined itself, is better shared.
    LARGE_CODE_BYTES = 2500,
    WARM_DEPTH = 6,
    HOT_DEPTH = 15,
    // These bound the whole compilation: first what is inlined by choice, then all else.
    WARM_NODE_BUDGET = 3000,
    HOT_NODE_BUDGET = 8000,
    FORCED_NODE_BUDGET = 40000,
    FORCED_DEPTH = 100,
    LAMBDA_FORM_RECURSIONS = 12,
};

// A call is cold or hot by its executions for each entry into the code.
#define COLD_FREQUENCY 0.005F
#define HOT_FREQUENCY 0.1F
#define LOOP_FREQUENCY 4.0F

void inline_log(const Parser *parser, const Method *method, const char *verdict) {
    if (parser->inlining_log != NULL) {
        text_format(parser->inlining_log, "%*s@ %u   %s::%s (%u bytes)   %s\n",
                    24 + (2 * (int)parser->scope->total_depth), "", parser->scope->bci,
                    external_class_name(parser->graph->arena, method_holder(method)), method_name(method),
                    method->code_length, verdict);
    }
}

static bool is_forced(const Method *method) {
    return (method->annotations & (ANNOTATION_FORCE_INLINE | ANNOTATION_LAMBDA_FORM)) != 0 ||
           commands_match(COMMAND_INLINE, method);
}

static uint32_t recursion_count(const Parser *parser, const Method *method) {
    uint32_t count = 0;
    for (const Scope *scope = parser->scope; scope != NULL; scope = scope->caller) {
        count += scope->method == method;
    }
    return count;
}

// Each of these gives a reason not to inline, or NULL.
static const char *find_obstacle(const Parser *parser, const Method *method) {
    if (method->bytecode == 0) {
        return method_is_native(method) ? "native" : "abstract";
    }
    if (class_status(method_holder(method)) < CLASS_LINKED) {
        return "not linked";
    }
    if ((method->annotations & ANNOTATION_DONT_INLINE) != 0 ||
        method_has_compile_flag(method, COMPILE_NEVER_INLINE | COMPILE_WATCHED) ||
        commands_match(COMMAND_DONT_INLINE, method) || !commands_allow_compiling(method)) {
        return "not to be inlined";
    }
    if (parser->scope->total_depth >= FORCED_DEPTH || parser->graph->node_count > FORCED_NODE_BUDGET) {
        return "the compilation is too large";
    }
    return NULL;
}

static bool has_loop(const Method *method) {
    const uint8_t *code = method_bytecode(method);
    for (uint32_t bci = 0; bci < method->code_length; bci += bytecode_length(code, bci)) {
        if (bytecode_has(code[bci], BYTECODE_BRANCHES) && (uint32_t)bytecode_decode(code, bci).operand <= bci) {
            return true;
        }
    }
    return false;
}

static const char *judge_warm(const Parser *parser, const Method *method) {
    // The limit shrinks with depth, so that a tree of small methods does not add up to a large one.
    uint32_t limit = SMALL_SIZE - (MIN(parser->scope->depth, WARM_DEPTH) * 3);
    if (method->code_length > limit) {
        return "too large";
    }
    if (parser->graph->profiles && has_loop(method)) {
        return "its loop should earn hot code of its own";
    }
    if (parser->scope->depth >= WARM_DEPTH || parser->graph->node_count > WARM_NODE_BUDGET) {
        return "too deep";
    }
    if (recursion_count(parser, method) != 0) {
        return "recursive";
    }
    return parser->frequency < COLD_FREQUENCY && method->code_length > TRIVIAL_SIZE ? "cold call" : NULL;
}

// An object that is made here and only passed down may then never be allocated.
static bool passes_new_object(const Parser *parser, const Invocation *invocation) {
    for (uint32_t i = 0; i < invocation->argument_count; i++) {
        if (parser_node(parser, invocation->arguments[i])->op == OP_NEW_INSTANCE) {
            return true;
        }
    }
    return false;
}

// Executions of the call, against those of the hottest part of the method.
static float relative_frequency(const Parser *parser) {
    enum { TRIPS_THAT_STILL_LEAVE_THE_REST_HOT = 20 };
    const MethodProfile *root = profile_find(parser->graph->method);
    float trips = root == NULL ? 0 : (float)profile_loop_count(root) / (float)MAX(profile_call_count(root), 1);
    return parser->frequency / MAX(1, trips / TRIPS_THAT_STILL_LEAVE_THE_REST_HOT);
}

static const char *judge_hot(const Parser *parser, const Invocation *invocation, const Method *method) {
    if (recursion_count(parser, method) > (method->code_length <= 2 * SMALL_SIZE)) {
        return "recursive";
    }
    if (method->code_length <= TRIVIAL_SIZE && parser->scope->depth < 2 * HOT_DEPTH) {
        return NULL;
    }
    // A stream's loop lies under many calls, and what it calls matters most.
    float frequency = relative_frequency(parser);
    uint32_t max_depth = frequency >= LOOP_FREQUENCY ? 2 * HOT_DEPTH : HOT_DEPTH;
    if (parser->scope->depth >= max_depth || parser->graph->node_count > HOT_NODE_BUDGET) {
        return "too deep";
    }
    bool helps_escape_analysis = passes_new_object(parser, invocation);
    if (frequency < COLD_FREQUENCY && !(helps_escape_analysis && method->code_length <= SMALL_SIZE)) {
        return "cold call";
    }
    const CompiledCode *code = atomic_load(&method_state(method)->code);
    if (code != NULL && code->level == LEVEL_HOT && code->size > LARGE_CODE_BYTES) {
        return "already compiled into large code";
    }
    uint32_t limit = frequency >= HOT_FREQUENCY ? HOT_SIZE : SMALL_SIZE << helps_escape_analysis;
    return method->code_length > limit ? "too large" : NULL;
}

static const char *judge(const Parser *parser, const Invocation *invocation, const Method *method) {
    const char *obstacle = find_obstacle(parser, method);
    if (obstacle != NULL) {
        return obstacle;
    }
    if (compile_policy_saved_code() != NULL && !parser->graph->profiles) {
        compile_policy_saved_code()->recall_profile(method);
    }
    if (is_forced(method)) {
        return recursion_count(parser, method) > LAMBDA_FORM_RECURSIONS ? "recursive" : NULL;
    }
    if (profile_find(method) == NULL && method->code_length > TRIVIAL_SIZE) {
        return "never run";
    }
    if ((method->flags & METHOD_CONSTRUCTOR) != 0 && class_is_subtype(method_holder(method), well_known.throwable) &&
        parser->frequency < HOT_FREQUENCY) {
        return "makes an exception";
    }
    return parser_is_hot(parser) ? judge_hot(parser, invocation, method) : judge_warm(parser, method);
}

static void deliver_outcomes(Parser *parser, Invocation *invocation, const Scope *callee) {
    for (Path *path = callee->returns.first, *next = NULL; path != NULL; path = next) {
        next = path->next;
        paths_add(&invocation->results, path, invocation->result_type == VALUE_NONE ? NO_NODE : path->value);
    }
    if (callee->throws.count != 0) {
        exception_dispatch(parser, paths_join(parser, &callee->throws));
    }
}

bool inline_try(Parser *parser, Invocation *invocation, Method *method) {
    Scope *caller = parser->scope;
    const char *refusal = judge(parser, invocation, method);
    Scope *callee = refusal != NULL ? NULL : arena_allocate(parser->graph->arena, sizeof(Scope));
    if (refusal != NULL || !scope_open(parser, callee, method, NOT_OSR, &refusal)) {
        inline_log(parser, method, refusal);
        return false;
    }
    inline_log(parser, method, "inlined");
    dependencies_add_inlined(parser->graph->dependencies, method);
    callee->caller_state = invocation_state(parser, invocation);
    callee->callers_intercept = exceptions_are_intercepted(parser);
    callee->depth = caller->depth + !is_forced(method);
    callee->total_depth = caller->total_depth + 1;
    parser->scope = callee;
    parse_invocation(parser, invocation->arguments, invocation->argument_count);
    parser->scope = caller;
    if (parser->failure.reason == NULL) {
        deliver_outcomes(parser, invocation, callee);
    }
    return true;
}
