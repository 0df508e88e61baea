#include "classfile/origins.h"

// Locals beyond these count as written.
enum { TRACKED_LOCALS = 64 };
// The trace ends after this many instructions and operands. What it has not reached is unknown.
enum { MAX_STEPS = 1 << 22 };

// Stacks share their lower parts, which never change.
typedef struct Operand {
    const struct Operand *below;
    int32_t origin;
} Operand;

typedef struct State {
    const Operand *top;
    uint64_t written_locals;
    bool is_reached;
} State;

struct Origins {
    Arena *arena;
    const Code *code;
    State *states; // By bci.
    bool has_reached_more;
    uint32_t steps;
};

static Operand *push(Origins *origins, const Operand *below, int32_t origin) {
    origins->steps++;
    Operand *operand = ARENA_NEW(origins->arena, Operand, 1);
    *operand = (Operand){below, origin};
    return operand;
}

// Dead code in an old class file may pop what is not there.
static const Operand *pop(const Operand *top, uint32_t count) {
    for (; count > 0 && top != NULL; count--) {
        top = top->below;
    }
    return top;
}

static int32_t origin_at(const Operand *top, uint32_t depth) {
    const Operand *operand = pop(top, depth);
    return operand == NULL ? ORIGIN_UNKNOWN : operand->origin;
}

static const Operand *merge_stacks(Origins *origins, const Operand *first, const Operand *second) {
    const Operand *merged = NULL;
    const Operand **link = &merged;
    for (; first != second && first != NULL && second != NULL; first = first->below, second = second->below) {
        Operand *operand = push(origins, NULL, first->origin == second->origin ? first->origin : ORIGIN_UNKNOWN);
        *link = operand;
        link = &operand->below;
    }
    *link = first;
    return merged;
}

// `state` takes in what was known at `bci` too.
static void flow_to(Origins *origins, uint32_t bci, State *state) {
    if (bci >= origins->code->length || ++origins->steps > MAX_STEPS) {
        return;
    }
    State *known = &origins->states[bci];
    if (known->is_reached) {
        state->top = merge_stacks(origins, state->top, known->top);
        state->written_locals |= known->written_locals;
    }
    origins->has_reached_more |= !known->is_reached;
    *known = *state;
}

static void apply_effect(Origins *origins, State *state, const Instruction *instruction, uint32_t bci) {
    const BytecodeInfo *info = &bytecode_table[instruction->opcode];
    StackEffect effect = code_stack_effect(origins->code, instruction);
    const Operand *before = state->top;
    state->top = pop(before, effect.pops);
    for (uint32_t i = 0; i < effect.pushes; i++) {
        bool is_shuffle = (info->flags & BYTECODE_SHUFFLES) != 0;
        int32_t origin =
            is_shuffle ? origin_at(before, effect.pops - 1U - (uint32_t)(info->pushes[i] - '0')) : (int32_t)bci;
        state->top = push(origins, state->top, origin);
    }
    for (uint32_t i = 0; i < effect.pops && (info->flags & BYTECODE_STORES) != 0; i++) {
        if (instruction->index + i < TRACKED_LOCALS) {
            state->written_locals |= (uint64_t)1 << (instruction->index + i);
        }
    }
}

static void step(Origins *origins, uint32_t bci) {
    Instruction instruction = bytecode_decode(origins->code->bytecode, bci);
    State state = origins->states[bci];
    if (instruction.opcode != BC_CHECKCAST) {
        apply_effect(origins, &state, &instruction, bci);
    }
    if (!bytecode_has(instruction.opcode, BYTECODE_STOPS) && instruction.opcode != BC_JSR) {
        flow_to(origins, instruction.next, &state);
    }
    if (bytecode_has(instruction.opcode, BYTECODE_BRANCHES)) {
        flow_to(origins, (uint32_t)instruction.operand, &state);
    } else if (bytecode_has(instruction.opcode, BYTECODE_SWITCHES)) {
        BytecodeSwitch cases = bytecode_switch(origins->code->bytecode, bci);
        flow_to(origins, cases.default_target, &state);
        for (uint32_t i = 0; i < cases.count; i++) {
            flow_to(origins, bytecode_switch_target(&cases, i), &state);
        }
    }
}

Origins *origins_trace(Arena *arena, const Code *code, uint32_t bci) {
    Origins *origins = ARENA_NEW(arena, Origins, 1);
    *origins = (Origins){.arena = arena, .code = code, .states = ARENA_NEW(arena, State, code->length)};
    origins->states[0].is_reached = true;
    for (uint32_t row = 0; row < code->handler_count; row++) {
        uint16_t target = code_handler(code, row).target;
        origins->states[target] = (State){.top = push(origins, NULL, target), .is_reached = true};
    }
    do {
        origins->has_reached_more = false;
        for (uint32_t at = 0; at < code->length; at += bytecode_length(code->bytecode, at)) {
            if (at == bci && origins->states[at].is_reached) {
                return origins;
            }
            if (origins->states[at].is_reached) {
                step(origins, at);
            }
            origins->steps++;
        }
    } while (origins->has_reached_more);
    return origins;
}

int32_t origins_of_operand(const Origins *origins, uint32_t bci, uint32_t depth) {
    return origin_at(origins->states[bci].top, depth);
}

bool origins_is_unwritten(const Origins *origins, uint32_t bci, uint32_t local) {
    return local < TRACKED_LOCALS && (origins->states[bci].written_locals >> local & 1) == 0;
}
