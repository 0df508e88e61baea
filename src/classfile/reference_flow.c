enum { STEPS_PER_INSTRUCTION = 8 };

// A state is a stack of bit sets over the slots, its planes. Each states a fact that holds on every
// path, so paths merge by intersection. The first plane holds the references. Each subroutine adds
// two: the slots with its return address, and the locals not written since it was called. Whatever
// the caller knew about those locals is still true, and is inherited at the ret.
#include "classfile/reference_flow.h"

#include "base/bit_set.h"
#include "base/vector.h"
#include "classfile/budget.h"
#include "classfile/bytecodes.h"
#include "classfile/class_file.h"
#include "classfile/descriptor.h"

#include <string.h>

typedef struct State {
    uint32_t top; // The first free slot.
    uint64_t planes[];
} State;

typedef struct Subroutine {
    VECTOR(uint16_t) callers; // Block numbers.
    VECTOR(uint16_t) returns;
    uint32_t address_plane;
    uint32_t untouched_plane;
} Subroutine;

struct ReferenceFlow {
    Arena *arena;
    const Flow *flow;
    size_t plane_words;
    uint32_t plane_count;
    State **starts;    // By block; null until it is reached.
    uint64_t *pending; // Places in Flow.order of the blocks whose start has changed.
    State *current;
    State *scratch;
    VECTOR(Subroutine *) subroutines;
    Subroutine **subroutine_at; // By the number of its first block.
    Budget *budget;             // Null if the analysis must finish.
};

static size_t state_words(const ReferenceFlow *analysis) {
    return analysis->plane_words * analysis->plane_count;
}

static size_t state_size(const ReferenceFlow *analysis) {
    return sizeof(State) + (state_words(analysis) * sizeof(uint64_t));
}

// False means that the analysis is being given up.
static bool spend(const ReferenceFlow *analysis, uint64_t steps) {
    return analysis->budget == NULL || budget_spend(analysis->budget, steps);
}

static State *state_clone(const ReferenceFlow *analysis, const State *state) {
    return memcpy(arena_allocate(analysis->arena, state_size(analysis)), state, state_size(analysis));
}

static uint64_t *plane_of(const ReferenceFlow *analysis, State *state, uint32_t plane) {
    return state->planes + (plane * analysis->plane_words);
}

static void set_slot(const ReferenceFlow *analysis, State *state, uint32_t slot, bool is_reference) {
    bit_set_assign(state->planes, slot, is_reference);
    for (uint32_t plane = 1; plane < analysis->plane_count; plane++) {
        bit_set_remove(plane_of(analysis, state, plane), slot);
    }
}

static void copy_slot(const ReferenceFlow *analysis, State *state, uint32_t to, uint32_t from) {
    for (uint32_t plane = 0; plane < analysis->plane_count; plane++) {
        uint64_t *bits = plane_of(analysis, state, plane);
        bit_set_assign(bits, to, bit_set_has(bits, from));
    }
}

// Builds the result above the operands, then moves it down.
static void shuffle(const ReferenceFlow *analysis, State *state, const BytecodeInfo *info) {
    uint32_t base = state->top - info->pop_count;
    for (uint32_t i = 0; i < info->push_count; i++) {
        copy_slot(analysis, state, state->top + i, base + (uint32_t)(info->pushes[i] - '0'));
    }
    for (uint32_t i = 0; i < info->push_count; i++) {
        copy_slot(analysis, state, base + i, state->top + i);
    }
    state->top = base + info->push_count;
}

static void execute(const ReferenceFlow *analysis, State *state, const Instruction *instruction) {
    const BytecodeInfo *info = &bytecode_table[instruction->opcode];
    if ((info->flags & BYTECODE_SHUFFLES) != 0) {
        shuffle(analysis, state, info);
        return;
    }
    StackEffect effect = code_stack_effect(&analysis->flow->code, instruction);
    state->top -= effect.pops;
    for (uint32_t i = 0; i < effect.pops && (info->flags & BYTECODE_STORES) != 0; i++) {
        copy_slot(analysis, state, instruction->index + i, state->top + i);
    }
    for (uint32_t i = 0; i < effect.pushes; i++) {
        set_slot(analysis, state, state->top++, effect.pushes_reference);
    }
}

static void mark_pending(ReferenceFlow *analysis, uint32_t block_number) {
    bit_set_add(analysis->pending, analysis->flow->blocks[block_number].order);
}

static void merge_into(ReferenceFlow *analysis, uint32_t block_number, const State *state) {
    State **start = &analysis->starts[block_number];
    if (!spend(analysis, *start == NULL ? state_size(analysis) * BUDGET_STEPS_PER_BYTE : state_words(analysis))) {
        return;
    }
    if (*start == NULL) {
        *start = state_clone(analysis, state);
    } else if (!bit_set_intersect((*start)->planes, state->planes, state_words(analysis))) {
        return;
    }
    mark_pending(analysis, block_number);
}

static void merge_into_handlers(ReferenceFlow *analysis, const FlowBlock *block) {
    if (block->handler_count == 0 || !spend(analysis, state_words(analysis))) {
        return;
    }
    State *caught = memcpy(analysis->scratch, analysis->current, state_size(analysis));
    caught->top = analysis->flow->code.max_locals;
    set_slot(analysis, caught, caught->top++, true);
    for (uint32_t edge = block->successor_count; edge < flow_edge_count(block); edge++) {
        merge_into(analysis, flow_edge_target(analysis->flow, block, edge), caught);
    }
}

// Adds what `caller` knew about the locals that the subroutine has not written. Returns whether that is news.
static bool inherit(const ReferenceFlow *analysis, State *state, const Subroutine *subroutine, const State *caller) {
    const uint64_t *untouched = plane_of(analysis, state, subroutine->untouched_plane);
    uint64_t gained = 0;
    for (size_t i = 0; i < state_words(analysis); i++) {
        // An address of this subroutine that the caller held is that of an earlier call.
        if (i / analysis->plane_words != subroutine->address_plane) {
            uint64_t known = caller->planes[i] & untouched[i % analysis->plane_words];
            gained |= known & ~state->planes[i];
            state->planes[i] |= known;
        }
    }
    return gained != 0;
}

static void forget_subroutine(const ReferenceFlow *analysis, State *state, const Subroutine *subroutine) {
    memset(plane_of(analysis, state, subroutine->address_plane), 0, analysis->plane_words * sizeof(uint64_t));
    memset(plane_of(analysis, state, subroutine->untouched_plane), 0, analysis->plane_words * sizeof(uint64_t));
}

static void call_subroutine(ReferenceFlow *analysis, const FlowBlock *block) {
    State *state = analysis->current;
    const Subroutine *subroutine = analysis->subroutine_at[block->successors[0]];
    forget_subroutine(analysis, state, subroutine);
    bit_set_add(plane_of(analysis, state, subroutine->address_plane), state->top - 1);
    for (uint32_t local = 0; local < analysis->flow->code.max_locals; local++) {
        bit_set_add(plane_of(analysis, state, subroutine->untouched_plane), local);
    }
    merge_into(analysis, block->successors[0], state);
    spend(analysis, analysis->flow->code.max_locals + subroutine->returns.count);
    for (uint32_t i = 0; i < subroutine->returns.count; i++) {
        mark_pending(analysis, subroutine->returns.items[i]);
    }
}

static void return_from(ReferenceFlow *analysis, uint32_t block_number, Subroutine *subroutine) {
    bool is_known = false;
    for (uint32_t i = 0; i < subroutine->returns.count; i++) {
        is_known |= subroutine->returns.items[i] == block_number;
    }
    if (!is_known) {
        VECTOR_PUSH(analysis->arena, &subroutine->returns, (uint16_t)block_number);
    }
    spend(analysis, subroutine->returns.count);
    for (uint32_t i = 0; i < subroutine->callers.count && spend(analysis, 2 * state_words(analysis)); i++) {
        uint32_t caller = subroutine->callers.items[i];
        if (analysis->starts[caller] != NULL && caller + 1 < analysis->flow->block_count) {
            State *returned = memcpy(analysis->scratch, analysis->current, state_size(analysis));
            inherit(analysis, returned, subroutine, analysis->starts[caller]);
            forget_subroutine(analysis, returned, subroutine);
            merge_into(analysis, caller + 1, returned);
        }
    }
}

static void analyze_block(ReferenceFlow *analysis, uint32_t number) {
    const FlowBlock *block = &analysis->flow->blocks[number];
    uint64_t length = block->end - block->start;
    if (!spend(analysis, state_words(analysis) + (length * STEPS_PER_INSTRUCTION * analysis->plane_count))) {
        return;
    }
    State *state = memcpy(analysis->current, analysis->starts[number], state_size(analysis));
    merge_into_handlers(analysis, block);
    Instruction instruction = {.next = block->start};
    while (instruction.next < block->end) {
        instruction = bytecode_decode(analysis->flow->code.bytecode, instruction.next);
        execute(analysis, state, &instruction);
        if (bytecode_has(instruction.opcode, BYTECODE_STORES) && instruction.next < block->end) {
            merge_into_handlers(analysis, block);
        }
    }
    if (instruction.opcode == BC_JSR) {
        call_subroutine(analysis, block);
        return;
    }
    for (uint32_t i = 0; instruction.opcode == BC_RET && i < analysis->subroutines.count; i++) {
        Subroutine *subroutine = analysis->subroutines.items[i];
        if (bit_set_has(plane_of(analysis, state, subroutine->address_plane), instruction.index)) {
            return_from(analysis, number, subroutine);
        }
    }
    for (uint32_t i = 0; i < block->successor_count; i++) {
        merge_into(analysis, block->successors[i], state);
    }
}

static void find_subroutines(ReferenceFlow *analysis) {
    const Flow *flow = analysis->flow;
    analysis->subroutine_at = ARENA_NEW(analysis->arena, Subroutine *, flow->block_count);
    for (uint32_t i = 0; i < flow->reachable_count; i++) {
        const FlowBlock *block = &flow->blocks[flow->order[i]];
        if (bytecode_decode(flow->code.bytecode, block->last).opcode != BC_JSR) {
            continue;
        }
        Subroutine **subroutine = &analysis->subroutine_at[block->successors[0]];
        if (*subroutine == NULL) {
            *subroutine = ARENA_NEW(analysis->arena, Subroutine, 1);
            (*subroutine)->address_plane = analysis->plane_count++;
            (*subroutine)->untouched_plane = analysis->plane_count++;
            VECTOR_PUSH(analysis->arena, &analysis->subroutines, *subroutine);
        }
        VECTOR_PUSH(analysis->arena, &(*subroutine)->callers, flow->order[i]);
    }
}

void reference_flow_mark_arguments(uint64_t *references, const char *descriptor, bool is_static) {
    uint32_t slot = 0;
    if (!is_static) {
        bit_set_add(references, slot++);
    }
    for (const char *type = descriptor + 1; *type != ')'; type = descriptor_skip(type)) {
        JavaType kind = type_from_letter(*type);
        bit_set_assign(references, slot, kind == TYPE_REFERENCE);
        slot += type_slot_count(kind);
    }
}

// A shuffle needs room above the stack.
static size_t slot_count(const Code *code) {
    return code->max_locals + code->max_stack + sizeof bytecode_table->pushes;
}

static ReferenceFlow *analyze(Arena *arena, const Flow *flow, const char *descriptor, bool is_static, Budget *budget) {
    ReferenceFlow *analysis = ARENA_NEW(arena, ReferenceFlow, 1);
    analysis->arena = arena;
    analysis->flow = flow;
    analysis->budget = budget;
    analysis->plane_words = bit_set_words(slot_count(&flow->code));
    analysis->plane_count = 1;
    if (flow->has_subroutines) {
        find_subroutines(analysis);
    }
    if (!spend(analysis, 2 * state_size(analysis) * BUDGET_STEPS_PER_BYTE)) {
        return analysis;
    }
    analysis->starts = ARENA_NEW(arena, State *, flow->block_count);
    analysis->pending = ARENA_NEW(arena, uint64_t, bit_set_words(flow->reachable_count));
    analysis->scratch = arena_allocate(arena, state_size(analysis));
    analysis->current = arena_allocate_zeroed(arena, state_size(analysis));
    analysis->current->top = flow->code.max_locals;
    reference_flow_mark_arguments(analysis->current->planes, descriptor, is_static);
    merge_into(analysis, 0, analysis->current);
    size_t count = flow->reachable_count;
    while (bit_set_next(analysis->pending, 0, count) < count) {
        for (size_t place = 0; (place = bit_set_next(analysis->pending, place, count)) < count; place++) {
            bit_set_remove(analysis->pending, place);
            analyze_block(analysis, flow->order[place]);
        }
    }
    return analysis;
}

ReferenceFlow *reference_flow_analyze(Arena *arena, const Flow *flow, const char *descriptor, bool is_static) {
    return analyze(arena, flow, descriptor, is_static, NULL);
}

// An operand that looks like a jsr counts too.
static uint32_t most_subroutine_calls(const Code *code) {
    uint32_t count = 0;
    for (uint32_t bci = 0; code->pool.version < VERSION_JAVA_7 && bci < code->length; bci++) {
        count += code->bytecode[bci] == BC_JSR || code->bytecode[bci] == BC_JSR_W;
    }
    return count;
}

// A block is visited again only when its start has lost a bit, or if it returns, when a caller's has.
static double most_steps(const Code *code) {
    enum { OTHER_STATES_PER_BYTE = 32 };
    double calls = most_subroutine_calls(code);
    double planes = 1 + (2 * calls);
    double visits = (double)slot_count(code) * planes * (1 + calls);
    double states_per_byte = code->handler_count + (3 * calls) + OTHER_STATES_PER_BYTE;
    return visits * code->length * states_per_byte * (double)bit_set_words(slot_count(code)) * planes;
}

bool reference_flow_is_affordable(const Code *code, const char *descriptor, bool is_static) {
    if (most_steps(code) <= BUDGET_STEPS) {
        return true;
    }
    // The flow lists each handler with each block that it covers.
    Budget budget = {0};
    for (uint32_t row = 0; row < code->handler_count; row++) {
        Handler handler = code_handler(code, row);
        budget_spend(&budget, (handler.end - handler.start) * sizeof(uint16_t) * BUDGET_STEPS_PER_BYTE);
    }
    if (budget_holds(&budget)) {
        SCOPED_ARENA(arena);
        analyze(&arena, flow_build(&arena, code, 0), descriptor, is_static, &budget);
    }
    return budget_holds(&budget);
}

// Returns whether it learnt anything, which may reveal an outer subroutine's caller.
static bool inherit_from_callers(const ReferenceFlow *analysis, State *state, const ReturnAddresses *addresses) {
    bool learnt = false;
    for (uint32_t i = 0; i < analysis->subroutines.count; i++) {
        const Subroutine *subroutine = analysis->subroutines.items[i];
        uint32_t slot = (uint32_t)bit_set_next(plane_of(analysis, state, subroutine->address_plane), 0, state->top);
        uint32_t address = slot < state->top ? addresses->read(addresses->frame, slot) : 0;
        if (address != 0) {
            uint32_t caller = analysis->flow->block_numbers[address - 1];
            learnt |= inherit(analysis, state, subroutine, analysis->starts[caller]);
        }
    }
    return learnt;
}

SlotKinds reference_flow_at(ReferenceFlow *analysis, uint32_t bci, const ReturnAddresses *addresses) {
    const Flow *flow = analysis->flow;
    const State *start = analysis->starts[flow->block_numbers[bci]];
    VERIFY(start != NULL, "no path leads to bci %u", bci);
    State *state = state_clone(analysis, start);
    for (Instruction instruction = {.next = flow_block_at(flow, bci)->start}; instruction.next < bci;) {
        instruction = bytecode_decode(flow->code.bytecode, instruction.next);
        execute(analysis, state, &instruction);
    }
    for (bool learnt = addresses != NULL; learnt;) {
        learnt = inherit_from_callers(analysis, state, addresses);
    }
    return (SlotKinds){state->top - flow->code.max_locals, state->planes};
}
