// Jumps between blocks, and the guards and traps that leave for the interpreter.
#include "x86/select/emitter.h"

Site *trap_site(const Selector *selector, NodeId state, TrapReason reason) {
    Site *site = lir_new_site(selector->lir, state, SITE_IS_TRAP);
    site->reason = reason;
    return site;
}

static void emit_goto(Emitter *emitter, const LirInstruction *instruction) {
    enum { MAX_COPIED_MOVES = 2 };
    const Lir *lir = emitter->lir;
    const LirBlock *target = lir_block(lir, instruction->block->source->successors[0])->destination;
    const LirInstruction *first = lir->instructions.items[target->first];
    Label label = emitter_successor(emitter, instruction, 0);
    // A return is hardly longer than the jump to it.
    if (label != emitter->next_block && target->end == target->first + 1 && first->node->op == OP_RETURN &&
        first->move_count <= MAX_COPIED_MOVES) {
        emitter_emit_instruction(emitter, first);
    } else if (label != emitter->next_block) {
        asm_jump(emitter->a, ALWAYS, label);
    }
}

static ValueId phi_input(void *selector, const Node *input) {
    return zero_extended(selector, input);
}

// A CATCH is such a jump too: only the call before it leads to the handler.
void select_goto(Selector *selector, const Node *node) {
    const Block *block = selector->block->source;
    const Block *target = block->successors[0];
    if (block_is_loop_header(target) && target->index > block->index) {
        hoist_addresses(selector, target->loop);
    }
    lir_feed_phis(selector->lir, selector->block, phi_input, selector);
    add_instruction(selector, node, emit_goto);
}

static void emit_if(Emitter *emitter, const LirInstruction *instruction) {
    Label if_true = emitter_successor(emitter, instruction, 0);
    Label if_false = emitter_successor(emitter, instruction, 1);
    emit_branch(emitter, instruction, (Exits){if_true, if_false, emitter->next_block});
}

void select_if(Selector *selector, const Node *node) {
    select_condition(selector, add_instruction(selector, node, emit_if), node);
}

static void emit_guard(Emitter *emitter, const LirInstruction *instruction) {
    Label passed = asm_new_label(emitter->a);
    emit_branch(emitter, instruction, (Exits){passed, emitter_trap(emitter, instruction->site), passed});
    asm_bind(emitter->a, passed);
}

static bool is_null_check(const Selector *selector, const Node *guard) {
    const Node *right = input_of(selector, guard, 1);
    return guard->test.condition == TEST_NOT_EQUAL && right->op == OP_CONSTANT && right->type == VALUE_REF;
}

void select_guard(Selector *selector, const Node *node) {
    if (is_null_check(selector, node) &&
        faults_on_null(selector, node_next(selector->graph, node), input_of(selector, node, 0))) {
        selector->null_check = node;
        return;
    }
    LirInstruction *instruction = add_instruction(selector, node, emit_guard);
    instruction->site = trap_site(selector, node->state, node->test.reason);
    select_condition(selector, instruction, node);
}

static void emit_trap(Emitter *emitter, const LirInstruction *instruction) {
    emitter_before_leaving(emitter);
    asm_call_stub(emitter->a, compiled_stubs.deoptimize);
    emitter_add_site(emitter, instruction);
}

void select_trap(Selector *selector, const Node *node) {
    add_instruction(selector, node, emit_trap)->site = trap_site(selector, node->state, node->test.reason);
}

static void emit_unreachable(Emitter *emitter, const LirInstruction *instruction) {
    (void)instruction;
    asm_op(emitter->a, X86_UD2, BITS_64);
}

void select_unreachable(Selector *selector, const Node *node) {
    add_instruction(selector, node, emit_unreachable);
}
