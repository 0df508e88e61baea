// The entry of code that takes over an interpreted frame in the middle of a loop.
#include "base/bit_set.h"
#include "compiler/parse/emit.h"
#include "compiler/parse/parser.h"

typedef struct {
    int32_t stack;
    int32_t locks;
    bool is_known;
} Depths;

static Depths depths_after(const Flow *flow, const FlowBlock *block, Depths depths) {
    for (uint32_t bci = block->start; bci < block->end;) {
        Instruction instruction = bytecode_decode(flow->code.bytecode, bci);
        StackEffect effect = code_stack_effect(&flow->code, &instruction);
        depths.stack += effect.pushes - effect.pops;
        depths.locks += (instruction.opcode == BC_MONITORENTER) - (instruction.opcode == BC_MONITOREXIT);
        bci = instruction.next;
    }
    return depths;
}

// How many operands and locks a frame has at the start of the block at `bci`. Not known if paths disagree.
static Depths depths_at(Arena *arena, const Code *code, uint32_t bci) {
    const Flow *flow = flow_build(arena, code, 0);
    Depths *starts = ARENA_NEW(arena, Depths, flow->block_count);
    starts[flow->order[0]].is_known = true;
    for (uint32_t i = 0; i < flow->reachable_count; i++) {
        const FlowBlock *block = &flow->blocks[flow->order[i]];
        Depths start = starts[flow->order[i]];
        Depths end = depths_after(flow, block, start);
        for (uint32_t edge = 0; edge < flow_edge_count(block); edge++) {
            Depths *target = &starts[flow_edge_target(flow, block, edge)];
            bool is_handler = edge >= block->successor_count;
            if (!target->is_known) {
                *target = is_handler ? (Depths){1, start.locks, true} : end;
            } else if (!is_handler && target->locks != end.locks) {
                return (Depths){0};
            }
        }
    }
    return flow->has_subroutines ? (Depths){0} : starts[flow->block_numbers[bci]];
}

static ValueType loaded_type(Bytecode opcode) {
    static const uint8_t types[] = {VALUE_INT, VALUE_LONG, VALUE_FLOAT, VALUE_DOUBLE, VALUE_REF};
    return opcode == BC_IINC ? VALUE_INT : types[opcode - BC_ILOAD];
}

// A live local has the type as which it is first read. `unwritten` has, for each block, the locals
// that may get there from the entry untouched.
static bool trace_block(const Flow *flow, uint32_t number, uint64_t *unwritten, uint64_t *current, uint8_t *types) {
    size_t words = bit_set_words(flow->code.max_locals);
    const FlowBlock *block = &flow->blocks[number];
    __builtin_memcpy(current, unwritten + (number * words), words * sizeof(uint64_t));
    for (uint32_t bci = block->start; bci < block->end;) {
        Instruction instruction = bytecode_decode(flow->code.bytecode, bci);
        if (bytecode_has(instruction.opcode, BYTECODE_LOADS) && bit_set_has(current, instruction.index)) {
            types[instruction.index] = loaded_type(instruction.opcode);
        }
        if (bytecode_has(instruction.opcode, BYTECODE_STORES)) {
            bit_set_remove(current, instruction.index);
        }
        bci = instruction.next;
    }
    bool grew = false;
    for (uint32_t edge = 0; edge < flow_edge_count(block); edge++) {
        const uint64_t *passed = edge < block->successor_count ? current : unwritten + (number * words);
        grew |= bit_set_unite(unwritten + (flow_edge_target(flow, block, edge) * words), passed, words);
    }
    return grew;
}

static const uint8_t *find_local_types(Arena *arena, const Flow *flow) {
    size_t words = bit_set_words(flow->code.max_locals);
    uint64_t *unwritten = ARENA_NEW(arena, uint64_t, words * flow->block_count);
    uint64_t *current = ARENA_NEW(arena, uint64_t, words);
    uint8_t *types = ARENA_NEW(arena, uint8_t, flow->code.max_locals);
    __builtin_memset(unwritten + (flow->order[0] * words), 0xff, words * sizeof(uint64_t));
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = 0; i < flow->reachable_count; i++) {
            grew |= trace_block(flow, flow->order[i], unwritten, current, types);
        }
    }
    return types;
}

static NodeId emit_inherited(Parser *parser, Operation op, ValueType type, uint32_t index) {
    Node *node = graph_add(parser->graph, op, type, 0);
    node->index = index;
    node->flags = op == OP_OSR_MONITOR ? NODE_NON_NULL : 0;
    return emit(parser, node);
}

void parse_loop_entry(Parser *parser) {
    Scope *scope = parser->scope;
    const Flow *flow = scope->plan.flow;
    uint32_t bci = (uint32_t)parser->graph->osr_bci;
    Depths depths = depths_at(parser->graph->arena, &flow->code, bci);
    if (!depths.is_known || depths.stack != 0 || depths.locks < 0 || depths.locks >= MAX_LOCK_DEPTH) {
        parser_give_up(parser, "the loop is entered with operands or unbalanced locks");
        return;
    }
    const uint8_t *types = find_local_types(parser->graph->arena, flow);
    for (uint32_t i = 0; i < flow->code.max_locals; i++) {
        if (types[i] != VALUE_NONE) {
            scope->locals[i] = emit_inherited(parser, OP_OSR_LOCAL, types[i], i);
        }
    }
    scope->lock_count = (uint32_t)depths.locks + method_is_synchronized(scope->method);
    for (uint32_t i = 0; i < scope->lock_count; i++) {
        scope->locks[i] = emit_inherited(parser, OP_OSR_MONITOR, VALUE_REF, i);
    }
    emit_with_state(parser, graph_add(parser->graph, OP_ENTRY, VALUE_NONE, 0), state_at(parser, bci, RESUME_BEFORE, 0));
    parse_regions(parser);
}
