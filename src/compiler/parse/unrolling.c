#include "compiler/parse/unrolling.h"

enum {
    MAX_TRIPS = 8,
    MAX_UNROLLED_BYTES = 400,
    CALL_BYTES = 30, // What a call may add by being inlined.
    MAX_NODES = 6000,
};

// The stride if the loop's only change to the local is one iinc; else 0. Adds up the loop's size too.
static int32_t find_stride(const Scope *scope, uint32_t local, uint32_t *size) {
    const Region *header = scope->region;
    int32_t stride = 0;
    uint32_t writes = 0;
    for (uint32_t i = 0; i < header->body_count && *size <= MAX_UNROLLED_BYTES; i++) {
        const FlowBlock *block = header->body[i]->block;
        for (uint32_t bci = block->start; bci < block->end;) {
            Instruction instruction = bytecode_decode(scope->plan.flow->code.bytecode, bci);
            if (bytecode_has(instruction.opcode, BYTECODE_STORES) && instruction.index == local) {
                stride = instruction.opcode == BC_IINC ? instruction.operand : 0;
                writes++;
            }
            *size += instruction.next - bci + (bytecode_has(instruction.opcode, BYTECODE_INVOKES) ? CALL_BYTES : 0);
            bci = instruction.next;
        }
    }
    return writes == 1 ? stride : 0;
}

// NULL unless the instruction pushes a constant int.
static const Node *pushed_constant(const Parser *parser, Instruction instruction) {
    NodeId value = NO_NODE;
    if (instruction.opcode == BC_SIPUSH) {
        value = value_int(parser->graph, instruction.operand);
    } else if (instruction.opcode == BC_ILOAD) {
        value = parser->scope->locals[instruction.index];
    }
    return parser_node(parser, value)->op == OP_CONSTANT ? parser_node(parser, value) : NULL;
}

static bool branch_is_taken(Bytecode opcode, int64_t left, int64_t right) {
    const bool outcomes[] = {left == right, left != right,  (left < right),
                             left >= right, (left > right), left <= right};
    return outcomes[(opcode - BC_IFEQ) % COUNT_OF(outcomes)];
}

uint32_t unrolling_pass_count(const Parser *parser) {
    const Scope *scope = parser->scope;
    const FlowBlock *block = scope->region->block;
    const uint8_t *code = scope->plan.flow->code.bytecode;
    if (!parser_is_hot(parser) || parser->frequency < 1 || parser->graph->node_count > MAX_NODES ||
        scope->region->only_passes_on || code[block->last] < BC_IFEQ || code[block->last] > BC_IF_ICMPLE ||
        block->start == block->last) {
        return 0;
    }
    // The header is javac's: it loads the counter and perhaps a limit, and branches out.
    Instruction load = bytecode_decode(code, block->start);
    Instruction second = bytecode_decode(code, load.next);
    bool has_limit = code[block->last] >= BC_IF_ICMPEQ;
    const Node *first = pushed_constant(parser, load);
    const Node *limit = has_limit ? pushed_constant(parser, second) : parser_node(parser, value_int(parser->graph, 0));
    if (load.opcode != BC_ILOAD || first == NULL || limit == NULL ||
        (has_limit ? second.next : load.next) != block->last) {
        return 0;
    }
    uint32_t size = 0;
    int32_t stride = find_stride(scope, load.index, &size);
    uint32_t trips = 0;
    while (trips <= MAX_TRIPS &&
           !branch_is_taken(code[block->last], first->bits + ((int64_t)trips * stride), limit->bits)) {
        trips++;
    }
    // The last pass only leaves.
    return stride != 0 && trips <= MAX_TRIPS && trips * size <= MAX_UNROLLED_BYTES ? trips + 1 : 0;
}
