#include "compiler/backend/lir.h"

#include "compiler/backend/code_tables.h"

ValueId lir_new_value(Lir *lir, unsigned type) {
    VECTOR_PUSH(lir->arena, &lir->values, (LirValue){.type = (uint8_t)type, .reg = IN_MEMORY, .hint = IN_MEMORY});
    return lir->values.count - 1;
}

ValueId lir_value_of(Lir *lir, const Node *node) {
    if (node->mark == NO_VALUE) {
        ValueId id = lir_new_value(lir, node->type);
        LirValue *value = lir_value(lir, id);
        value->node = node;
        value->is_constant = node_has(node, OPERATION_CONSTANT);
        value->is_phi = node->op == OP_PHI;
        ((Node *)node)->mark = id;
    }
    return node->mark;
}

ValueId lir_constant(Lir *lir, ValueType type, int64_t bits) {
    Node *node = ARENA_NEW(lir->arena, Node, 1);
    node->op = OP_CONSTANT;
    node->type = type;
    node->bits = bits;
    return lir_value_of(lir, node);
}

LirInstruction *lir_add(Lir *lir, LirBlock *block, EmitFunction emit, uint32_t operand_count) {
    LirInstruction *instruction =
        arena_allocate(lir->arena, sizeof(LirInstruction) + operand_count * sizeof(LirOperand));
    *instruction = (LirInstruction){.emit = emit, .block = block};
    VECTOR_PUSH(lir->arena, &lir->instructions, instruction);
    return instruction;
}

void lir_feed_phis(Lir *lir, LirBlock *block, ValueId (*input_of)(void *context, const Node *input), void *context) {
    const LirBlock *target = lir_block(lir, block->source->successors[0]);
    if (target->phi_count == 0) {
        return;
    }
    uint32_t index = block_predecessor_index(target->source, block->source);
    block->phi_inputs = ARENA_NEW(lir->arena, ValueId, target->phi_count);
    for (uint32_t i = 0; i < target->phi_count; i++) {
        ValueId input = input_of(context, graph_input(lir->graph, lir_value(lir, target->phis[i])->node, index));
        block->phi_inputs[i] = input;
        lir_value(lir, input)->use_count++;
    }
}

void lir_use_fixed(Lir *lir, LirInstruction *instruction, unsigned operand, ValueId value, unsigned reg) {
    lir_use(lir, instruction, operand, value, USE_FIXED);
    instruction->operands[operand].reg = (uint8_t)reg;
    instruction->clobbers |= 1U << reg;
}

void lir_define_fixed(LirInstruction *instruction, unsigned operand, ValueId value, unsigned reg) {
    lir_define(instruction, operand, value, DEFINE_FIXED);
    instruction->operands[operand].reg = (uint8_t)reg;
    instruction->clobbers |= 1U << reg;
}

Site *lir_new_site(Lir *lir, NodeId state, unsigned header) {
    Site *site = ARENA_NEW(lir->arena, Site, 1);
    site->state = code_tables_describe_state(lir, graph_node(lir->graph, state));
    site->header = (uint8_t)header;
    return site;
}
