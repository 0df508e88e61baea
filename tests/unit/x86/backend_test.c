// Compiles random structured programs, runs the machine code, and compares what it leaves in memory
// with a direct evaluation. They have more live values than there are registers, so each one exercises
// spilling, phis, fixed registers, calls, the layout and the shrinking of jumps.
#include "compiler/backend/backend.h"
#include "compiler/graph/analysis.h"
#include "compiler/graph/values.h"
#include "gc/heap.h"
#include "x86/templates/interpreter.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { MAX_VARIABLES = 48, CELLS = 64, TYPES = 3, PROGRAM_COUNT = 1500, MAX_DEPTH = 4, MAX_WAYS = 9 };

typedef enum { ASSIGN, COPY, CHOOSE, LOAD, STORE, CALL, BRANCH, LOOP, STATEMENT_KINDS } StatementKind;

// Variable n is an INT, a LONG or a DOUBLE as n % TYPES is 0, 1 or 2.
typedef struct Statement {
    StatementKind kind;
    Operation op;
    unsigned target;
    unsigned left; // These two have the target's type.
    unsigned right;
    unsigned index; // An INT.
    int32_t constant;
    bool uses_constant;
    unsigned ways; // Of a branch; a loop's iterations.
    struct Statement *bodies[MAX_WAYS];
    struct Statement *next;
} Statement;

typedef struct {
    Arena arena;
    uint64_t random;
    unsigned variable_count;
    Graph graph;
    Block *block;
    NodeId memory;
} Trial;

static unsigned below(Trial *trial, unsigned limit) {
    trial->random = trial->random * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(trial->random >> 33) % limit;
}

static ValueType type_of(unsigned variable) {
    static const ValueType BY_KIND[TYPES] = {VALUE_INT, VALUE_LONG, VALUE_DOUBLE};
    return BY_KIND[variable % TYPES];
}

static unsigned variable_like(Trial *trial, unsigned model) {
    return below(trial, trial->variable_count / TYPES) * TYPES + model % TYPES;
}

static Statement *generate(Trial *trial, unsigned depth, unsigned count) {
    static const Operation OPERATIONS[] = {OP_ADD, OP_SUBTRACT, OP_MULTIPLY,   OP_XOR,         OP_AND,
                                           OP_MIN, OP_DIVIDE,   OP_SHIFT_LEFT, OP_ROTATE_LEFT, OP_REMAINDER};
    if (count == 0) {
        return NULL;
    }
    Statement *statement = ARENA_NEW(&trial->arena, Statement, 1);
    statement->kind = below(trial, 2) == 0 ? ASSIGN : below(trial, depth < MAX_DEPTH ? STATEMENT_KINDS : BRANCH);
    statement->target = below(trial, trial->variable_count);
    statement->op = OPERATIONS[below(trial, type_of(statement->target) == VALUE_DOUBLE ? 2 : COUNT_OF(OPERATIONS))];
    statement->left = below(trial, 2) == 0 ? statement->target : variable_like(trial, statement->target);
    statement->right = variable_like(trial, statement->target);
    statement->index = variable_like(trial, 0);
    statement->constant = (int32_t)below(trial, 300) - 20;
    statement->uses_constant = below(trial, 3) == 0;
    if (statement->kind == BRANCH || statement->kind == LOOP) {
        statement->ways = statement->kind == BRANCH && below(trial, 5) == 0 ? MAX_WAYS : 2;
        for (unsigned i = 0; i < (statement->kind == LOOP ? 1 : statement->ways); i++) {
            statement->bodies[i] = generate(trial, depth + statement->ways / 2, below(trial, 8));
        }
    }
    statement->next = generate(trial, depth, count - 1);
    return statement;
}

// ---- Direct evaluation. Each value is its bits, an INT's sign-extended.

static int64_t mix(int64_t value, int32_t salt) {
    return (int64_t)((uint64_t)value * 0x9e3779b97f4a7c15U + (uint32_t)salt);
}

static double blend(double value, int32_t salt) {
    return value / 4 + (salt & 7);
}

static int64_t wrap(ValueType type, uint64_t bits) {
    return type == VALUE_INT ? (int32_t)bits : (int64_t)bits;
}

static int64_t evaluate_operation(Operation op, ValueType type, int64_t left, int64_t right, int32_t count) {
    unsigned width = type == VALUE_INT ? 32 : 64;
    unsigned shift = (unsigned)count % width;
    uint64_t bits = type == VALUE_INT ? (uint32_t)left : (uint64_t)left;
    switch (op) {
    case OP_ADD:
        return wrap(type, bits + (uint64_t)right);
    case OP_SUBTRACT:
        return wrap(type, bits - (uint64_t)right);
    case OP_MULTIPLY:
        return wrap(type, bits * (uint64_t)right);
    case OP_XOR:
        return left ^ right;
    case OP_AND:
        return left & right;
    case OP_MIN:
        return MIN(left, right);
    case OP_DIVIDE:
        return (right | 1) == -1 ? wrap(type, 0 - bits) : left / (right | 1);
    case OP_REMAINDER:
        return (right | 1) == -1 ? 0 : left % (right | 1);
    case OP_SHIFT_LEFT:
        return wrap(type, bits << shift);
    default:
        return wrap(type, bits << shift | bits >> (width - shift) % width);
    }
}

static Value evaluate_assignment(const Statement *statement, const Value *variables) {
    ValueType type = type_of(statement->target);
    Value left = variables[statement->left];
    Value right = variables[statement->right];
    if (type == VALUE_DOUBLE) {
        double operand = statement->uses_constant ? statement->constant : right.as_double;
        return (Value){.as_double = statement->op == OP_ADD ? left.as_double + operand : left.as_double - operand};
    }
    int64_t operand = statement->uses_constant ? statement->constant : right.as_long;
    int32_t count = statement->uses_constant ? statement->constant : variables[statement->index].as_int;
    return value_from_long(evaluate_operation(statement->op, type, left.as_long, operand, count));
}

static void evaluate(const Statement *statement, Value *variables, Value *memory) {
    for (; statement != NULL; statement = statement->next) {
        ValueType type = type_of(statement->target);
        Value *target = &variables[statement->target];
        Value left = variables[statement->left];
        int32_t index = variables[statement->index].as_int;
        Value *cell = &memory[(size_t)(statement->target % TYPES) * CELLS + (index & (CELLS - 1))];
        switch (statement->kind) {
        case ASSIGN:
            *target = evaluate_assignment(statement, variables);
            break;
        case COPY:
            *target = left;
            break;
        case CHOOSE:
            *target = type == VALUE_DOUBLE || index < statement->constant ? left : variables[statement->right];
            break;
        case LOAD:
            target->as_long = wrap(type, (uint64_t)cell->as_long);
            break;
        case STORE:
            memcpy(cell, &left, type == VALUE_INT ? sizeof(int32_t) : sizeof(int64_t));
            break;
        case CALL:
            *target = type == VALUE_DOUBLE ? (Value){.as_double = blend(left.as_double, index)}
                                           : value_from_long(wrap(type, (uint64_t)mix(left.as_long, index)));
            break;
        case BRANCH:
            evaluate(statement->bodies[statement->ways == 2 ? (index & 4) == 0 : MIN(index & 15, MAX_WAYS - 1)],
                     variables, memory);
            break;
        default:
            for (unsigned i = 0; i < statement->ways; i++) {
                evaluate(statement->bodies[0], variables, memory);
            }
        }
    }
}

// ---- The same as a graph.

static Node *append(Trial *trial, Operation op, ValueType type, uint32_t count, const NodeId *inputs) {
    Node *node = graph_add(&trial->graph, op, type, count);
    for (uint32_t i = 0; i < count; i++) {
        node->inputs[i] = inputs[i];
    }
    block_append(&trial->graph, trial->block, node);
    return node;
}

// Loads if `value` is NO_NODE.
static NodeId access_cell(Trial *trial, unsigned variable, unsigned first_cell, NodeId index, NodeId value) {
    ValueType type = type_of(variable);
    NodeId inputs[] = {trial->memory, index, value};
    Node *node =
        value == NO_NODE ? append(trial, OP_LOAD, type, 2, inputs) : append(trial, OP_STORE, VALUE_NONE, 3, inputs);
    node->access = (Access){
        .offset = (int32_t)(first_cell * sizeof(Value)), .storage = STORAGE_INT + (type - VALUE_INT), .scale = 3};
    return graph_id(&trial->graph, node);
}

static NodeId build_assignment(Trial *trial, const Statement *statement, const NodeId *variables) {
    Graph *graph = &trial->graph;
    ValueType type = type_of(statement->target);
    bool shifts = operation_is_shift(statement->op);
    NodeId right = variables[shifts ? statement->index : statement->right];
    if (statement->uses_constant) {
        right = value_int(graph, statement->constant);
        right = shifts || type == VALUE_INT ? right : value_convert(graph, right, type);
    }
    if (statement->op != OP_DIVIDE && statement->op != OP_REMAINDER) {
        return value_binary(graph, statement->op, variables[statement->left], right);
    }
    NodeId inputs[] = {variables[statement->left], value_with_constant(graph, OP_OR, right, 1)};
    return graph_id(graph, append(trial, statement->op, type, 2, inputs));
}

static NodeId build_call(Trial *trial, ValueType type, NodeId value, NodeId salt) {
    static const NativeFunction MIX = {"mix", (void (*)(void))mix, ALIAS_IMMUTABLE};
    static const NativeFunction BLEND = {"blend", (void (*)(void))blend, ALIAS_IMMUTABLE};
    Node *call = append(trial, OP_CALL_LEAF, type, 2, (NodeId[]){value, salt});
    call->function = type == VALUE_DOUBLE ? &BLEND : &MIX;
    return graph_id(&trial->graph, call);
}

static Block *add_successor(Trial *trial, Block *from) {
    Block *block = graph_add_block(&trial->graph);
    graph_connect(&trial->graph, from, block);
    return block;
}

static void end_with_if(Trial *trial, TestCondition condition, NodeId left, int32_t right, float probability) {
    Node *test = append(trial, OP_IF, VALUE_NONE, 2, (NodeId[]){left, value_int(&trial->graph, right)});
    test->test = (Test){.condition = condition, .probability = probability};
}

static void end_with_switch(Trial *trial, NodeId key) {
    SwitchRange *ranges = ARENA_NEW(&trial->arena, SwitchRange, MAX_WAYS);
    for (int32_t i = 0; i < MAX_WAYS; i++) {
        ranges[i] =
            (SwitchRange){i == 0 ? INT32_MIN : i, i == MAX_WAYS - 1 ? INT32_MAX : i, (uint32_t)i, 1.0F / MAX_WAYS};
    }
    append(trial, OP_SWITCH, VALUE_NONE, 1, &key)->cases = (SwitchCases){ranges, MAX_WAYS};
}

static Node *add_phi(Trial *trial, ValueType type, uint32_t input_count) {
    Node *phi = graph_add(&trial->graph, OP_PHI, type, input_count);
    block_add_phi(&trial->graph, trial->block, phi);
    return phi;
}

static void build(Trial *trial, const Statement *statement, NodeId *variables);

static void build_branch(Trial *trial, const Statement *statement, NodeId *variables) {
    static const float PROBABILITIES[] = {0.001F, 0.1F, 0.5F, 0.9F, 0.999F};
    Graph *graph = &trial->graph;
    NodeId key = value_with_constant(graph, OP_AND, variables[statement->index], statement->ways == 2 ? 4 : 15);
    if (statement->ways == 2) {
        end_with_if(trial, TEST_NOT_EQUAL, key, 0, PROBABILITIES[below(trial, COUNT_OF(PROBABILITIES))]);
    } else {
        end_with_switch(trial, key);
    }
    Block *fork = trial->block;
    Block *merge = graph_add_block(graph);
    NodeId arms[MAX_WAYS][MAX_VARIABLES];
    for (unsigned i = 0; i < statement->ways; i++) {
        memcpy(arms[i], variables, sizeof(arms[i]));
        trial->block = add_successor(trial, fork);
        build(trial, statement->bodies[i], arms[i]);
        block_append_goto(graph, trial->block, merge);
    }
    trial->block = merge;
    for (unsigned variable = 0; variable < trial->variable_count; variable++) {
        Node *phi = NULL;
        for (unsigned i = 0; i < statement->ways && phi == NULL; i++) {
            phi = arms[i][variable] == variables[variable] ? NULL : add_phi(trial, type_of(variable), statement->ways);
        }
        for (unsigned i = 0; i < statement->ways && phi != NULL; i++) {
            phi->inputs[i] = arms[i][variable];
            variables[variable] = graph_id(graph, phi);
        }
    }
}

static bool assigns(const Statement *statement, unsigned variable) {
    for (; statement != NULL; statement = statement->next) {
        bool does = statement->target == variable;
        for (unsigned i = 0; i < MAX_WAYS; i++) {
            does |= assigns(statement->bodies[i], variable);
        }
        if (does) {
            return true;
        }
    }
    return false;
}

static void build_loop(Trial *trial, const Statement *statement, NodeId *variables) {
    Graph *graph = &trial->graph;
    Block *header = graph_add_block(graph);
    block_append_goto(graph, trial->block, header);
    trial->block = header;
    Node *phis[MAX_VARIABLES] = {0};
    for (unsigned variable = 0; variable < trial->variable_count; variable++) {
        if (assigns(statement->bodies[0], variable)) {
            phis[variable] = add_phi(trial, type_of(variable), 2);
            phis[variable]->inputs[0] = variables[variable];
            variables[variable] = graph_id(graph, phis[variable]);
        }
    }
    Node *counter = add_phi(trial, VALUE_INT, 2);
    counter->inputs[0] = value_int(graph, 0);
    counter->inputs[1] = value_with_constant(graph, OP_ADD, graph_id(graph, counter), 1);
    end_with_if(trial, TEST_LESS, graph_id(graph, counter), (int32_t)statement->ways, 0.9F);
    NodeId inside[MAX_VARIABLES];
    memcpy(inside, variables, sizeof(inside));
    trial->block = add_successor(trial, header);
    build(trial, statement->bodies[0], inside);
    block_append_goto(graph, trial->block, header);
    for (unsigned variable = 0; variable < trial->variable_count; variable++) {
        if (phis[variable] != NULL) {
            phis[variable]->inputs[1] = inside[variable];
        }
    }
    trial->block = add_successor(trial, header);
}

static void build(Trial *trial, const Statement *statement, NodeId *variables) {
    Graph *graph = &trial->graph;
    for (; statement != NULL; statement = statement->next) {
        ValueType type = type_of(statement->target);
        NodeId *target = &variables[statement->target];
        NodeId left = variables[statement->left];
        NodeId index = variables[statement->index];
        NodeId cell = value_with_constant(graph, OP_AND, index, CELLS - 1);
        Comparison is_less = {TEST_LESS, index, value_int(graph, statement->constant)};
        switch (statement->kind) {
        case ASSIGN:
            *target = build_assignment(trial, statement, variables);
            break;
        case COPY:
            *target = left;
            break;
        case CHOOSE:
            *target = type == VALUE_DOUBLE ? left : value_select(graph, is_less, left, variables[statement->right]);
            break;
        case LOAD:
            *target = access_cell(trial, statement->target, statement->target % TYPES * CELLS, cell, NO_NODE);
            break;
        case STORE:
            access_cell(trial, statement->target, statement->target % TYPES * CELLS, cell, left);
            break;
        case CALL:
            *target = build_call(trial, type, left, index);
            break;
        default:
            (statement->kind == BRANCH ? build_branch : build_loop)(trial, statement, variables);
        }
    }
}

// The variables come from, and go back to, the cells that follow those of the three types.
static void build_method(Trial *trial, const Statement *program) {
    Graph *graph = &trial->graph;
    trial->block = graph->entry;
    trial->memory = graph_id(graph, append(trial, OP_PARAMETER, VALUE_LONG, 0, NULL));
    append(trial, OP_ENTRY, VALUE_NONE, 0, NULL);
    NodeId variables[MAX_VARIABLES] = {0};
    for (unsigned i = 0; i < trial->variable_count; i++) {
        variables[i] = access_cell(trial, i, TYPES * CELLS + i, NO_NODE, NO_NODE);
    }
    build(trial, program, variables);
    for (unsigned i = 0; i < trial->variable_count; i++) {
        access_cell(trial, i, TYPES * CELLS + i, NO_NODE, variables[i]);
    }
    append(trial, OP_RETURN, VALUE_NONE, 0, NULL);
    graph_analyze(graph);
}

static void run(const CompiledCode *code, Value *memory) {
    const void *entry = code->instructions;
    // Java code preserves none of these, and knows no red zone.
    __asm__ volatile("sub $128, %%rsp; call *%1; add $128, %%rsp"
                     : "+S"(memory), "+a"(entry)
                     :
                     : "rbx", "rcx", "rdx", "rdi", "r8", "r9", "r10", "r11", "r13", "r14", "xmm0", "xmm1", "xmm2",
                       "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13",
                       "xmm14", "xmm15", "memory", "cc");
}

static CompiledCode *compile(Trial *trial, const Statement *program) {
    static Method method;
    method = (Method){.name = meta_offset(symbol_from("trial")),
                      .descriptor = meta_offset(symbol_from("(J)V")),
                      .access = ACCESS_STATIC};
    DependencySet dependencies = {.arena = &trial->arena};
    graph_reset(&trial->graph, &trial->arena);
    trial->graph.method = &method;
    trial->graph.target = backend_target();
    trial->graph.dependencies = &dependencies;
    build_method(trial, program);
    PendingCode pending;
    assert_int_equal(backend_compile(&trial->graph, false, &pending), BACKEND_DONE);
    trial->graph.dependencies = NULL;
    return pending.code;
}

static void check_program(Trial *trial, unsigned seed) {
    trial->random = seed;
    trial->variable_count = TYPES * (1 + below(trial, MAX_VARIABLES / TYPES));
    const Statement *program = generate(trial, 0, 1 + below(trial, 24));
    Value expected[TYPES * CELLS + MAX_VARIABLES];
    for (unsigned i = 0; i < COUNT_OF(expected); i++) {
        ValueType type = type_of(i < TYPES * CELLS ? i / CELLS : i);
        expected[i] = type == VALUE_DOUBLE ? (Value){.as_double = below(trial, 1000)}
                                           : value_from_long(wrap(type, (uint64_t)mix(below(trial, 1000), 0)));
    }
    Value actual[COUNT_OF(expected)];
    memcpy(actual, expected, sizeof(expected));
    CompiledCode *code = compile(trial, program);
    run(code, actual);
    compiled_code_discard(code);
    evaluate(program, expected + (size_t)TYPES * CELLS, expected);
    for (unsigned i = 0; i < COUNT_OF(expected); i++) {
        ValueType type = type_of(i < TYPES * CELLS ? i / CELLS : i);
        if (wrap(type, (uint64_t)actual[i].as_long) != wrap(type, (uint64_t)expected[i].as_long)) {
            fail_msg("program %u left %lx in cell %u, not %lx", seed, actual[i].as_long, i, expected[i].as_long);
        }
    }
}

static void random_programs_compute_what_they_should(void **state) {
    (void)state;
    Trial trial = {0};
    assert_true(graph_reserve(&trial.graph));
    for (unsigned seed = 1; seed <= PROGRAM_COUNT; seed++) {
        check_program(&trial, seed);
        arena_reset(&trial.arena);
    }
    assert_int_equal(code_cache_used_bytes(), 0);
    arena_release(&trial.arena);
    graph_release(&trial.graph);
}

int main(void) {
    heap_initialize();
    template_interpreter_install(NULL);
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_programs_compute_what_they_should)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
