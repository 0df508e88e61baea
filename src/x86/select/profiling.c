// What warm code records for the hot level.
#include "compiler/graph/frame_state.h"
#include "x86/select/emitter.h"

static LirInstruction *add_profiling(Selector *selector, const Node *node, EmitFunction emit) {
    MemoryReference reference = reference_of_access(selector, node);
    LirInstruction *instruction = add_instruction(selector, node, emit);
    use_memory(selector, instruction, reference);
    return instruction;
}

static void emit_count(Emitter *emitter, const LirInstruction *instruction) {
    asm_m(emitter->a, X86_INC, BITS_32, emitter_address(emitter, instruction));
}

void select_count(Selector *selector, const Node *node) {
    add_profiling(selector, node, emit_count);
}

static void emit_record_type(Emitter *emitter, const LirInstruction *instruction) {
    Assembler *a = emitter->a;
    Register object = register_of(instruction, FIRST);
    Register class = register_of(instruction, TEMPORARY);
    Label done = asm_new_label(a);
    if (instruction->variant != 0) {
        asm_rr(a, X86_TEST, BITS_32, object, object);
        asm_jump(a, IF_ZERO, done);
    }
    emit_load_class(a, class, object);
    emit_profile_type(a, class, memory_at(HEAP_REGISTER, instruction->address.displacement),
                      instruction->address.metadata->meta.owner);
    asm_bind(a, done);
}

void select_record_type(Selector *selector, const Node *node) {
    const Node *object = input_of(selector, node, 2);
    LirInstruction *instruction = add_profiling(selector, node, emit_record_type);
    ASSERT(instruction->address.metadata != NULL && instruction->inputs == 0, "a profile's place is a constant");
    instruction->variant = ((object->flags & NODE_NON_NULL) | (node->flags & NODE_OPERAND_NON_NULL)) == 0;
    use_register(selector, instruction, FIRST, object);
    add_temporary(selector, instruction, TEMPORARY);
}

// `immediate` is the bci for the policy.
static void emit_ask_policy(Emitter *emitter, const SlowPath *path) {
    Assembler *a = emitter->a;
    const LirInstruction *instruction = path->instruction;
    MetaOffset method = meta_offset(emitter->lir->graph->method);
    asm_relocate_immediate(a, RELOCATION_METHOD, method);
    asm_mi(a, X86_MOV, BITS_32, slow_argument(0), (int32_t)method);
    asm_mi(a, X86_MOV, BITS_32, slow_argument(1), instruction->immediate);
    emitter_call_slow(emitter, instruction, SLOW_TICK);
    if (instruction->site != NULL) {
        asm_mi(a, X86_CMP, BITS_32, slow_argument(0), 0);
        asm_jump(a, IF_NOT_EQUAL, emitter_trap(emitter, instruction->site));
    }
    asm_jump(a, ALWAYS, path->resume);
}

static void emit_tick(Emitter *emitter, const LirInstruction *instruction) {
    SlowPath path = emitter_slow_path(emitter, instruction, emit_ask_policy);
    asm_m(emitter->a, X86_DEC, BITS_32, emitter_address(emitter, instruction));
    asm_jump(emitter->a, IF_SIGN, path.entry);
    asm_bind(emitter->a, path.resume);
}

void select_tick(Selector *selector, const Node *node) {
    LirInstruction *instruction = add_profiling(selector, node, emit_tick);
    instruction->immediate = -1;
    if (node->state != NO_NODE) {
        const Node *outermost = graph_node(selector->graph, node->state);
        while (state_caller(outermost) != NO_NODE) {
            outermost = graph_node(selector->graph, state_caller(outermost));
        }
        instruction->immediate = outermost->shape.bci;
        instruction->site = trap_site(selector, node->state, TRAP_PROMOTED);
    }
}
