#include "compiler/parse/parser.h"

#include "base/bit_set.h"
#include "base/flags.h"
#include "base/hash_map.h"
#include "classfile/defined_locals.h"
#include "compiler/parse/control.h"
#include "compiler/parse/emit.h"
#include "compiler/parse/locks.h"
#include "compiler/parse/paths.h"
#include "compiler/parse/profiling.h"
#include "compiler/parse/unrolling.h"
#include "runtime/agent_events.h"
#include "runtime/redefinition.h"
#include "thread/safepoint.h"

// Every state has a slot for each local, so these bound the memory of a compilation.
enum { MAX_LOCALS = 4096 };
#define MAX_ARENA_BYTES (128 * MIB)

void parser_give_up(Parser *parser, const char *reason) {
    if (parser->failure.reason == NULL) {
        parser->failure = (ParseFailure){reason, parser->scope->method};
    }
    path_abandon(parser);
}

static uint16_t add_inlining(Graph *graph, const Method *method, const Scope *caller) {
    if (!graph->keeps_origins || graph->inlinings.count == UINT16_MAX) {
        return 0;
    }
    Origin call = caller == NULL ? (Origin){0} : (Origin){caller->inlining, (uint16_t)caller->bci};
    VECTOR_PUSH(graph->arena, &graph->inlinings, (Inlining){method, call, 0});
    return (uint16_t)graph->inlinings.count;
}

// Returns why the method cannot be compiled, or NULL.
static const char *study_bytecode(Arena *arena, Scope *scope, int32_t entry_bci) {
    Code code = method_code(scope->method);
    const Flow *flow = flow_build(arena, &code, entry_bci == NOT_OSR ? 0 : (uint32_t)entry_bci);
    if (flow->has_subroutines && (entry_bci != NOT_OSR || agents_can_debug())) {
        return "it has subroutines";
    }
    if (code.max_locals > MAX_LOCALS) {
        return "it has too many locals";
    }
    scope->liveness = liveness_compute(arena, flow);
    if (!plan_build(arena, flow, scope->liveness, entry_bci != NOT_OSR, &scope->plan)) {
        return "its loops or subroutines are too tangled";
    }
    if (agents_can_debug()) {
        liveness_keep(scope->liveness, defined_locals_compute(arena, flow, method_descriptor(scope->method),
                                                              method_is_static(scope->method)));
    }
    return NULL;
}

bool scope_open(Parser *parser, Scope *scope, Method *method, int32_t entry_bci, const char **reason) {
    Arena *arena = parser->graph->arena;
    *scope = (Scope){.caller = parser->scope,
                     .method = method,
                     .holder = method_holder(method),
                     .entry_frequency = parser->frequency};
    const Scope **earlier = &parser->recent_scopes[hash_integer(meta_offset(method)) % RECENT_SCOPE_COUNT];
    if (*earlier != NULL && (*earlier)->method == method) {
        scope->plan = (*earlier)->plan;
        scope->liveness = (*earlier)->liveness;
    } else {
        *reason = study_bytecode(arena, scope, entry_bci);
        if (*reason != NULL) {
            return false;
        }
        *earlier = entry_bci == NOT_OSR ? scope : NULL;
    }
    scope->profile = parser->graph->profiles ? profile_of(method) : profile_find(method);
    scope->entries = ARENA_NEW(arena, RegionEntry, scope->plan.region_count);
    // An exception takes a slot even where the method itself needs none.
    scope->locals = ARENA_NEW(arena, NodeId, method->max_locals + method->max_stack + 1);
    scope->stack = scope->locals + method->max_locals;
    scope->region = scope->plan.order[0];
    scope->inlining = add_inlining(parser->graph, method, parser->scope);
    parser->graph->bytecode_count += method->code_length;
    return true;
}

const uint64_t *parser_live_locals(const Parser *parser, uint32_t bci) {
    const Scope *scope = parser->scope;
    const uint64_t *live = liveness_at(scope->liveness, bci);
    if (LIKELY(scope->region->live_after_return == NULL)) {
        return live;
    }
    size_t words = bit_set_words(scope->method->max_locals);
    uint64_t *all = ARENA_NEW(parser->graph->arena, uint64_t, words);
    bit_set_unite(all, live, words);
    bit_set_unite(all, scope->region->live_after_return, words);
    return all;
}

void parser_start_instruction(Parser *parser, uint32_t bci) {
    Scope *scope = parser->scope;
    scope->bci = bci;
    parser->graph->origin = (Origin){scope->inlining, (uint16_t)bci};
    scope->stack_count_before = scope->stack_count;
    scope->state_before = NO_NODE;
}

static void parse_bytecode(Parser *parser) {
    const Scope *scope = parser->scope;
    const FlowBlock *block = scope->region->block;
    for (uint32_t bci = block->start; parser->is_reachable && bci < block->end;) {
        if (parser->graph->node_count > GRAPH_NODE_BUDGET || parser->graph->arena->reserved_bytes > MAX_ARENA_BYTES) {
            parser_give_up(parser, "it is too large");
            parser->failure.culprit = parser->graph->method;
            return;
        }
        Instruction instruction = bytecode_decode(scope->plan.flow->code.bytecode, bci);
        parser_start_instruction(parser, bci);
        parser->instruction_count++;
        if (UNLIKELY(flags.stress_deoptimization)) {
            profile_stress(parser);
        }
        parse_instruction(parser, &instruction);
        bci = instruction.next;
    }
    if (parser->is_reachable) {
        path_jump_to_bci(parser, block->end);
    }
}

// Where constants flow straight into a test, each path takes its own way and they need not meet.
static Paths thread_constant_arrivals(Parser *parser, Paths arrivals) {
    Scope *scope = parser->scope;
    uint32_t start = scope->region->block->start;
    if (arrivals.count < 2 || scope->region->written_locals != NULL || scope->region->only_passes_on ||
        !control_is_decided_by_top(parser, start)) {
        return arrivals;
    }
    Paths others = {0};
    for (Path *path = arrivals.first, *next = NULL; path != NULL; path = next) {
        next = path->next;
        path_load_frame(parser, path);
        if (parser_node(parser, scope->stack[scope->stack_count - 1])->op == OP_CONSTANT ||
            scope->plan.flow->code.bytecode[start] == BC_IRETURN) {
            path_resume(parser, path);
            control_thread(parser, start);
        } else {
            paths_add(&others, path, NO_NODE);
        }
    }
    return others;
}

// Goes on where the paths into the region meet, if there are any, and forgets them.
static bool enter_region(Parser *parser, const Region *region) {
    Scope *scope = parser->scope;
    Paths arrivals = scope->entries[region->order].arrivals;
    if (arrivals.count == 0 || parser->failure.reason != NULL) {
        return false;
    }
    scope->entries[region->order] = (RegionEntry){0};
    scope->region = region;
    arrivals = thread_constant_arrivals(parser, arrivals);
    if (arrivals.count == 0) {
        return false;
    }
    safepoint_poll(parser->thread);
    paths_enter_region(parser, &arrivals);
    return true;
}

static void parse_region(Parser *parser, const Region *region);

// With no loop begun, the jumps back arrive at the header like any others. Returns whether some are left.
static bool unroll(Parser *parser, const Region *header, uint32_t passes) {
    Scope *scope = parser->scope;
    bool goes_on = true;
    scope->unrolled_depth++;
    for (uint32_t pass = 0; pass < passes && goes_on; pass++) {
        parse_bytecode(parser);
        for (uint32_t i = 1; i < header->body_count; i++) {
            parse_region(parser, header->body[i]);
        }
        // Inner loops begin anew in the next pass.
        for (uint32_t i = 1; i < header->body_count; i++) {
            scope->entries[header->body[i]->order].loop_entry = NULL;
        }
        goes_on = enter_region(parser, header);
    }
    scope->unrolled_depth--;
    return goes_on;
}

static void parse_region(Parser *parser, const Region *region) {
    if (!enter_region(parser, region)) {
        return;
    }
    if (region->written_locals != NULL) {
        if (!unroll(parser, region, unrolling_pass_count(parser))) {
            return;
        }
        path_enter_loop(parser);
        control_estimate_trips(parser);
    }
    if (region->only_passes_on) {
        path_jump(parser, region->targets[0]);
    } else {
        parse_bytecode(parser);
    }
}

void parse_regions(Parser *parser) {
    const Plan *plan = &parser->scope->plan;
    path_jump(parser, plan->order[0]);
    for (uint32_t i = 0; i < plan->region_count; i++) {
        parse_region(parser, plan->order[i]);
    }
}

static void place_arguments(Parser *parser, const NodeId *arguments, uint32_t count) {
    NodeId *local = parser->scope->locals;
    for (uint32_t i = 0; i < count; i++) {
        *local = arguments[i];
        local += value_type_is_wide(parser_node(parser, arguments[i])->type) ? 2 : 1;
    }
}

void parse_invocation(Parser *parser, const NodeId *arguments, uint32_t count) {
    place_arguments(parser, arguments, count);
    if (parser->scope->caller == NULL) {
        emit_with_state(parser, graph_add(parser->graph, OP_ENTRY, VALUE_NONE, 0),
                        state_at(parser, 0, RESUME_AT_ENTRY, 0));
    }
    profile_invocation(parser);
    locks_enter_method(parser);
    parse_regions(parser);
}

static NodeId emit_parameter(Parser *parser, uint32_t index, ValueType type, ReferenceType known) {
    Node *parameter = graph_add(parser->graph, OP_PARAMETER, type, 0);
    parameter->index = index;
    if (type == VALUE_REF) {
        node_set_reference_type(parameter, known);
    }
    return emit(parser, parameter);
}

static void parse_root(Parser *parser) {
    const Method *method = parser->scope->method;
    NodeId arguments[UINT8_MAX + 1];
    uint32_t count = 0;
    if (!method_is_static(method)) {
        ReferenceType receiver = reference_type_declared(class_identity(method_holder(method)));
        receiver.is_non_null = true;
        arguments[count++] = emit_parameter(parser, 0, VALUE_REF, receiver);
    }
    for (const char *type = method_descriptor(method) + 1; *type != ')'; type = descriptor_skip(type)) {
        arguments[count] = emit_parameter(parser, count, java_value_type(type_from_letter(*type)),
                                          declared_type(method_holder(method), type));
        count++;
    }
    parse_invocation(parser, arguments, count);
}

ParseFailure parse_graph(Thread *self, Graph *graph, Text *inlining_log) {
    Parser parser = {.graph = graph,
                     .thread = self,
                     .inlining_log = inlining_log,
                     .block = graph->entry,
                     .is_reachable = true,
                     .frequency = 1,
                     .facts = {.graph = graph}};
    Scope scope;
    const char *reason = NULL;
    if (!scope_open(&parser, &scope, graph->method, graph->osr_bci, &reason)) {
        return (ParseFailure){reason, graph->method};
    }
    parser.scope = &scope;
    if (graph->osr_bci == NOT_OSR) {
        parse_root(&parser);
    } else {
        parse_loop_entry(&parser);
    }
    graph->origin = (Origin){0};
    return parser.failure;
}
