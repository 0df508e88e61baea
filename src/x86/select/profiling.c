// What warm code records for the hot level.
#include "compiler/graph/frame_state.h"
#include "runtime/profile.h"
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

// Use it at once: the next displacement takes its relocation.
static Operand profile_field(Emitter *emitter, const LirInstruction *instruction, size_t offset) {
    asm_relocate_displacement(emitter->a, RELOCATION_PROFILE, meta_offset(instruction->address.metadata->meta.owner));
    return memory_at(HEAP_REGISTER, instruction->address.displacement + (int32_t)offset);
}

static void emit_record_other_type(Emitter *emitter, const SlowPath *path) {
    Assembler *a = emitter->a;
    Register temporary = register_of(path->instruction, TEMPORARY);
    asm_push(a, temporary);
    asm_rm(a, X86_LEA, BITS_64, temporary, profile_field(emitter, path->instruction, 0));
    asm_push(a, temporary);
    asm_call_stub(a, compiled_stubs.record_type);
    emitter_restore_stack_pointer(emitter);
    asm_jump(a, ALWAYS, path->resume);
}

// Most sites only ever see the class in their first row.
static void emit_record_type(Emitter *emitter, const LirInstruction *instruction) {
    Assembler *a = emitter->a;
    Register object = register_of(instruction, FIRST);
    Register class = register_of(instruction, TEMPORARY);
    SlowPath path = emitter_slow_path(emitter, instruction, emit_record_other_type);
    if (instruction->variant != 0) {
        asm_rr(a, X86_TEST, BITS_32, object, object);
        asm_jump(a, IF_ZERO, path.resume);
    }
    emitter_mark_fault(emitter, instruction);
    emit_load_class(a, class, object);
    asm_rm(a, X86_CMP, BITS_32, class, profile_field(emitter, instruction, offsetof(TypeProfile, classes[0])));
    asm_jump(a, IF_NOT_EQUAL, path.entry);
    asm_m(a, X86_INC, BITS_32, profile_field(emitter, instruction, offsetof(TypeProfile, counts[0])));
    asm_bind(a, path.resume);
}

void select_record_type(Selector *selector, const Node *node) {
    const Node *object = input_of(selector, node, 2);
    LirInstruction *instruction = add_profiling(selector, node, emit_record_type);
    ASSERT(instruction->address.metadata != NULL && instruction->inputs == 0, "a profile's place is a constant");
    take_null_check(selector, instruction);
    instruction->variant =
        instruction->fault == NULL && ((object->flags & NODE_NON_NULL) | (node->flags & NODE_OPERAND_NON_NULL)) == 0;
    use_register(selector, instruction, FIRST, object);
    add_temporary(selector, instruction, TEMPORARY);
}

// `immediate` is the bci for the policy.
static void emit_ask_policy(Emitter *emitter, const SlowPath *path) {
    Assembler *a = emitter->a;
    const LirInstruction *instruction = path->instruction;
    asm_mi(a, X86_MOV, BITS_32, slow_argument(0), instruction->immediate);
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
