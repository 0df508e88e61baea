// What the parser's files share. The parser is an interpreter whose values are nodes: it runs through
// each region of bytecode once, and where control forks it sets one path aside to take it up later.
#ifndef CORTADO_COMPILER_PARSE_PARSER_H
#define CORTADO_COMPILER_PARSE_PARSER_H

#include "classfile/bytecodes.h"
#include "classfile/liveness.h"
#include "compiler/graph/facts.h"
#include "compiler/graph/known_memory.h"
#include "compiler/parse/parse.h"
#include "compiler/parse/plan.h"
#include "object/field.h"
#include "object/well_known.h"
#include "runtime/profile.h"
#include "thread/thread.h"

// Control that has been set aside, at the end of a block that is still open.
typedef struct Path {
    struct Path *next;
    Block *block;
    const KnownMemory *memory;
    float frequency;
    // Within an instruction, a path carries at most a value. Between regions it carries the frame.
    NodeId value;
    NodeId *slots; // Locals, stack and locks, with no gaps.
    uint16_t stack_count;
    uint16_t lock_count;
} Path;

typedef struct {
    Path *first;
    uint32_t count;
} Paths;

// How control reaches a region.
typedef struct {
    Paths arrivals;
    // Once a loop's header has been parsed: its block, and the frame in terms of its phis.
    const Path *loop_entry;
} RegionEntry;

enum { MAX_LOCK_DEPTH = 32, RECENT_SCOPE_COUNT = 128 };

// One method being parsed: the root, or one that is inlined.
typedef struct Scope {
    struct Scope *caller;
    Method *method;
    Class *holder;
    MethodProfile *profile; // NULL if the method has never run.
    Plan plan;
    Liveness *liveness;
    RegionEntry *entries; // By Region.order.
    NodeId caller_state;
    uint16_t inlining;      // As in Origin.
    uint32_t depth;         // Of inlining, without the methods that had to be inlined.
    uint32_t total_depth;   // With them.
    bool callers_intercept; // Some caller has a handler or a lock around its call.
    float entry_frequency;
    uint32_t unrolled_depth; // Loops around the current region that are being parsed once for each trip.

    // The frame. A long or double is in the first of two slots, and the second is NO_NODE.
    NodeId *locals;
    NodeId *stack;
    NodeId locks[MAX_LOCK_DEPTH];
    uint32_t stack_count;
    uint32_t lock_count;

    // The current instruction. Popping erases nothing, so until it pushes its frame can be recovered.
    const Region *region;
    uint32_t bci;
    uint32_t stack_count_before;
    NodeId state_before; // Made on demand.

    // The ways out of an inlined method, with the result or the exception.
    Paths returns;
    Paths throws;
} Scope;

typedef struct {
    Graph *graph;
    Thread *thread;
    Text *inlining_log;
    ParseFailure failure;
    Scope *scope;

    // Where nodes are appended. When control cannot get here, it is a block that nothing leads to, so
    // the rest of an instruction can be parsed without asking.
    Block *block;
    bool is_reachable;
    float frequency; // Expected executions for each entry into the code.
    Facts facts;
    KnownMemory memory;

    Block *nowhere;
    VECTOR(NodeId) objects; // The CONSTANT_OBJECTs.
    uint32_t instruction_count;
    // By a hash of the method. One that is inlined again shares what was learnt of its bytecode.
    const Scope *recent_scopes[RECENT_SCOPE_COUNT];
} Parser;

static inline Node *parser_node(const Parser *parser, NodeId id) {
    return graph_node(parser->graph, id);
}

static inline NodeId parser_id(const Parser *parser, const Node *node) {
    return graph_id(parser->graph, node);
}

static inline ReferenceType parser_type_of(const Parser *parser, NodeId value) {
    return facts_reference_type(&parser->facts, parser->block, value);
}

static inline bool parser_is_hot(const Parser *parser) {
    return parser->graph->level == LEVEL_HOT;
}

// Of the current method, or of one that it is inlined into.
static inline bool parser_is_in_loop(const Parser *parser) {
    const Scope *scope = parser->scope;
    while (scope != NULL && !scope->region->is_in_loop) {
        scope = scope->caller;
    }
    return scope != NULL;
}

// Whether this kind of guess has gone wrong at the current instruction before.
static inline bool parser_has_failed_here(const Parser *parser, TrapReason reason) {
    const Scope *scope = parser->scope;
    return scope->profile != NULL && scope->profile->failures != NULL &&
           (profile_failures(scope->method, scope->bci) >> reason & 1) != 0;
}

static inline bool value_type_is_wide(ValueType type) {
    return type == VALUE_LONG || type == VALUE_DOUBLE;
}

static inline void parser_push(Parser *parser, NodeId value) {
    Scope *scope = parser->scope;
    scope->stack[scope->stack_count++] = value;
    if (value_type_is_wide(parser_node(parser, value)->type)) {
        scope->stack[scope->stack_count++] = NO_NODE;
    }
}

// Of one slot or two.
static inline NodeId parser_pop(Parser *parser) {
    Scope *scope = parser->scope;
    NodeId top = scope->stack[--scope->stack_count];
    return top != NO_NODE ? top : scope->stack[--scope->stack_count];
}

// parser.c
// Gives up on the compilation, for something about the current method.
void parser_give_up(Parser *parser, const char *reason);
// False, with the reason, if the method's bytecode cannot be compiled. `entry_bci` is NOT_OSR to enter at the start.
bool scope_open(Parser *parser, Scope *scope, Method *method, int32_t entry_bci, const char **reason);
// Parses the method of `parser->scope` from its start.
void parse_invocation(Parser *parser, const NodeId *arguments, uint32_t count);
// Parses it from the plan's first region, with the frame as it is.
void parse_regions(Parser *parser);
// As liveness_at, in the current region or at the start of one that it leads to.
const uint64_t *parser_live_locals(const Parser *parser, uint32_t bci);
void parser_start_instruction(Parser *parser, uint32_t bci);

// osr.c
void parse_loop_entry(Parser *parser);

// instructions.c
void parse_instruction(Parser *parser, const Instruction *instruction);

#endif
