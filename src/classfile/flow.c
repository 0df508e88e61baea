#include "classfile/flow.h"

#include "classfile/bytecodes.h"

// Until the blocks are numbered, Flow.block_numbers holds these.
enum { STARTS_INSTRUCTION = 1, STARTS_BLOCK = 2 };

static void mark_jumps(Flow *flow, uint32_t bci) {
    const uint8_t *bytecode = flow->code.bytecode;
    uint16_t *marks = flow->block_numbers;
    Instruction instruction = bytecode_decode(bytecode, bci);
    if (bytecode_has(instruction.opcode, BYTECODE_SWITCHES)) {
        BytecodeSwitch cases = bytecode_switch(bytecode, bci);
        for (uint32_t i = 0; i <= cases.count; i++) {
            marks[bytecode_switch_target(&cases, i)] |= STARTS_BLOCK;
        }
    } else if (bytecode_has(instruction.opcode, BYTECODE_BRANCHES)) {
        marks[instruction.operand] |= STARTS_BLOCK;
    } else if (!bytecode_has(instruction.opcode, BYTECODE_STOPS)) {
        return;
    }
    marks[instruction.next] |= STARTS_BLOCK;
    if (instruction.opcode == BC_JSR) {
        marks[bci] |= STARTS_BLOCK;
        flow->has_subroutines = true;
    }
}

static void mark_block_starts(Flow *flow, uint32_t entry_bci) {
    const Code *code = &flow->code;
    uint16_t *marks = flow->block_numbers;
    marks[0] = marks[entry_bci] = STARTS_BLOCK;
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytecode, bci)) {
        Bytecode opcode = code->bytecode[bci];
        marks[bci] |= STARTS_INSTRUCTION;
        if (bytecode_has(opcode, BYTECODE_BRANCHES | BYTECODE_STOPS) || opcode == BC_WIDE) {
            mark_jumps(flow, bci);
        }
    }
    for (uint32_t row = 0; row < code->handler_count; row++) {
        Handler handler = code_handler(code, row);
        marks[handler.start] |= STARTS_BLOCK;
        marks[handler.end] |= STARTS_BLOCK;
        marks[handler.target] |= STARTS_BLOCK;
    }
}

static void create_blocks(Arena *arena, Flow *flow) {
    uint16_t *marks = flow->block_numbers;
    for (uint32_t bci = 0; bci < flow->code.length; bci++) {
        flow->block_count += marks[bci] == (STARTS_BLOCK | STARTS_INSTRUCTION);
    }
    flow->blocks = ARENA_NEW(arena, FlowBlock, flow->block_count);
    FlowBlock *block = flow->blocks;
    block->order = FLOW_UNREACHABLE;
    for (uint32_t bci = 0; bci < flow->code.length; bci++) {
        if (marks[bci] == (STARTS_BLOCK | STARTS_INSTRUCTION) && bci != 0) {
            block++;
            block->start = (uint16_t)bci;
            block->order = FLOW_UNREACHABLE;
        }
        if ((marks[bci] & STARTS_INSTRUCTION) != 0) {
            block->last = (uint16_t)bci;
        }
        block->end = (uint16_t)(bci + 1);
        flow->block_numbers[bci] = (uint16_t)(block - flow->blocks);
    }
}

// `last_source` says, for each block, which block last gained it as a successor.
static void add_successor(Flow *flow, FlowBlock *block, uint32_t bci, const FlowBlock **last_source) {
    if (bci >= flow->code.length) {
        return; // Only dead code, or a jsr that never returns, runs off the end.
    }
    uint16_t target = flow->block_numbers[bci];
    if (last_source[target] != block) {
        last_source[target] = block;
        block->successors[block->successor_count++] = target;
    }
}

static void link_successors(Arena *arena, Flow *flow) {
    const FlowBlock **last_source = ARENA_NEW(arena, const FlowBlock *, flow->block_count);
    for (FlowBlock *block = flow->blocks; block < flow->blocks + flow->block_count; block++) {
        Instruction last = bytecode_decode(flow->code.bytecode, block->last);
        if (bytecode_has(last.opcode, BYTECODE_SWITCHES)) {
            BytecodeSwitch cases = bytecode_switch(flow->code.bytecode, block->last);
            block->successors = ARENA_NEW(arena, uint16_t, cases.count + 1);
            for (uint32_t i = 0; i <= cases.count; i++) {
                add_successor(flow, block, bytecode_switch_target(&cases, i), last_source);
            }
            continue;
        }
        block->successors = ARENA_NEW(arena, uint16_t, 2);
        if (bytecode_has(last.opcode, BYTECODE_BRANCHES)) {
            add_successor(flow, block, (uint32_t)last.operand, last_source);
        }
        if (!bytecode_has(last.opcode, BYTECODE_STOPS)) {
            add_successor(flow, block, last.next, last_source);
        }
    }
}

// Counts each block's handlers, and lists them if it has room for them.
static void gather_handlers(Flow *flow, bool *catches_everything) {
    for (uint32_t row = 0; row < flow->code.handler_count; row++) {
        Handler handler = code_handler(&flow->code, row);
        flow_block_at(flow, handler.target)->is_handler = true;
        for (uint32_t i = flow->block_numbers[handler.start]; i <= flow->block_numbers[handler.end - 1]; i++) {
            FlowBlock *block = &flow->blocks[i];
            if (catches_everything[i]) {
                continue;
            }
            if (block->handlers != NULL) {
                block->handlers[block->handler_count] = (uint16_t)row;
            }
            block->handler_count++;
            catches_everything[i] = handler.class_index == 0;
        }
    }
}

static void link_handlers(Arena *arena, Flow *flow) {
    gather_handlers(flow, ARENA_NEW(arena, bool, flow->block_count));
    for (FlowBlock *block = flow->blocks; block < flow->blocks + flow->block_count; block++) {
        block->handlers = ARENA_NEW(arena, uint16_t, block->handler_count);
        block->handler_count = 0;
    }
    gather_handlers(flow, ARENA_NEW(arena, bool, flow->block_count));
}

// Searches depth first, without recursion. Handlers are entered first and the next block last, so the
// order stays close to that of the bytecode.
static void order_blocks(Arena *arena, Flow *flow, uint32_t entry) {
    uint16_t *path = ARENA_NEW(arena, uint16_t, flow->block_count);
    uint32_t *edges_taken = ARENA_NEW(arena, uint32_t, flow->block_count);
    bool *is_on_path = ARENA_NEW(arena, bool, flow->block_count);
    flow->order = ARENA_NEW(arena, uint16_t, flow->block_count) + flow->block_count;
    uint32_t depth = 0;
    path[depth++] = (uint16_t)entry;
    is_on_path[entry] = true;
    flow->blocks[entry].predecessor_count = 1;
    while (depth > 0) {
        uint16_t number = path[depth - 1];
        const FlowBlock *block = &flow->blocks[number];
        uint32_t edge_count = flow_edge_count(block);
        if (edges_taken[number] == edge_count) {
            is_on_path[number] = false;
            *--flow->order = number;
            flow->reachable_count++;
            depth--;
            continue;
        }
        uint32_t target = flow_edge_target(flow, block, (edges_taken[number]++ + block->successor_count) % edge_count);
        if (flow->blocks[target].predecessor_count++ == 0) {
            path[depth++] = (uint16_t)target;
            is_on_path[target] = true;
        } else if (is_on_path[target]) {
            flow->blocks[target].is_loop_header = true;
            flow->has_loops = true;
        }
    }
    for (uint32_t i = 0; i < flow->reachable_count; i++) {
        flow->blocks[flow->order[i]].order = (uint16_t)i;
    }
}

Flow *flow_build(Arena *arena, const Code *code, uint32_t entry_bci) {
    Flow *flow = ARENA_NEW(arena, Flow, 1);
    flow->code = *code;
    flow->block_numbers = ARENA_NEW(arena, uint16_t, code->length + 1);
    mark_block_starts(flow, entry_bci);
    create_blocks(arena, flow);
    link_successors(arena, flow);
    if (code->handler_count != 0) {
        link_handlers(arena, flow);
    }
    order_blocks(arena, flow, flow->block_numbers[entry_bci]);
    return flow;
}
