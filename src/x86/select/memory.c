// Loads, stores and atomic accesses, with their barriers. A reference store has its holder in THIRD
// and, if the card is that of an element, the index or the byte offset in FOURTH.
#include "gc/barrier_shape.h"
#include "x86/select/copy_stubs.h"
#include "x86/select/emitter.h"
#include "x86/stubs.h"

// LirInstruction.variant
enum { HAS_PRE_BARRIER = 0x1, HAS_POST_BARRIER = 0x2, INDEX_IS_OFFSET = 0x4, VALUE_MAY_BE_NULL = 0x8 };

static Width width_of_access(Access access) {
    return (Width)(access.storage == STORAGE_VECTOR ? access.vector_bytes : 1U << storage_size_log2(access.storage));
}

static Storage storage_of_type(ValueType type) {
    return (Storage)(STORAGE_INT + (type - VALUE_INT));
}

// The reference is in TEMPORARY, which the stub may destroy.
static void log_temporary(Emitter *emitter, const SlowPath *path) {
    Assembler *a = emitter->a;
    Register temporary = register_of(path->instruction, TEMPORARY);
    listing_note(emitter, "pre-barrier, while marking");
    asm_rr(a, X86_TEST, BITS_32, temporary, temporary);
    asm_jump(a, IF_ZERO, path->resume);
    if (temporary != R11) {
        asm_rr(a, X86_XCHG, BITS_64, R11, temporary);
    }
    asm_call_stub(a, stubs.log_overwritten);
    asm_move(a, BITS_64, R11, temporary);
    asm_jump(a, ALWAYS, path->resume);
}

static void emit_log_old_value(Emitter *emitter, const SlowPath *path) {
    asm_load(emitter->a, BITS_32, register_of(path->instruction, TEMPORARY),
             emitter_address(emitter, path->instruction));
    log_temporary(emitter, path);
}

static void emit_log_result(Emitter *emitter, const SlowPath *path) {
    asm_move(emitter->a, BITS_32, register_of(path->instruction, TEMPORARY), register_of(path->instruction, RESULT));
    log_temporary(emitter, path);
}

static void emit_logging(Emitter *emitter, const LirInstruction *instruction, SlowPathFunction log) {
    if ((instruction->variant & HAS_PRE_BARRIER) != 0) {
        SlowPath path = emitter_slow_path(emitter, instruction, log);
        listing_note(emitter, "pre-barrier");
        emit_pre_barrier(emitter->a, path.entry);
        asm_bind(emitter->a, path.resume);
    }
}

static ReferenceStore reference_store(const LirInstruction *instruction) {
    // An exchange has replaced the value in its register by the old one, and a shared card depends on no value.
    bool has_value = instruction->node->op != OP_EXCHANGE && (instruction->node->flags & NODE_SHARED_CARD) == 0;
    return (ReferenceStore){.holder = register_of(instruction, THIRD),
                            .index = register_of(instruction, FOURTH),
                            .value = has_value ? register_of(instruction, FIRST) : NO_REGISTER,
                            .temporary = register_of(instruction, TEMPORARY),
                            .value_may_be_null = (instruction->variant & VALUE_MAY_BE_NULL) != 0,
                            .index_is_offset = (instruction->variant & INDEX_IS_OFFSET) != 0};
}

static void emit_dirty_card(Emitter *emitter, const SlowPath *path) {
    listing_note(emitter, "post-barrier, for a clean card");
    emit_post_barrier_rest(emitter->a, reference_store(path->instruction), path->resume);
}

static void emit_card_mark(Emitter *emitter, const LirInstruction *instruction) {
    if ((instruction->variant & HAS_POST_BARRIER) == 0) {
        return;
    }
    listing_note(emitter, "post-barrier");
    SlowPath path = emitter_slow_path(emitter, instruction, emit_dirty_card);
    emit_post_barrier(emitter->a, reference_store(instruction), path.entry);
    asm_bind(emitter->a, path.resume);
}

// `opcode` is the Storage.
static void emit_load(Emitter *emitter, const LirInstruction *instruction) {
    Register result = register_of(instruction, RESULT);
    Operand address = emitter_address(emitter, instruction);
    if (instruction->opcode < STORAGE_INT) {
        asm_rm(emitter->a, extending_move(instruction->opcode), BITS_32, result, address);
    } else if (instruction->width >= BITS_128) {
        asm_rm(emitter->a, X86_MOVDQU, instruction->width, result, address);
    } else {
        asm_load(emitter->a, instruction->width, result, address);
    }
    emit_logging(emitter, instruction, emit_log_result);
}

static LirInstruction *add_load_of(Selector *selector, const Node *node, MemoryReference reference, Storage storage) {
    LirInstruction *instruction = add_pure(selector, node, emit_load, DEFINE_LATE);
    instruction->opcode = storage;
    use_memory(selector, instruction, reference);
    return instruction;
}

void add_load(Selector *selector, const Node *node, MemoryReference reference) {
    add_load_of(selector, node, reference, storage_of_type(node->type));
}

void select_load(Selector *selector, const Node *node) {
    LirInstruction *instruction =
        add_load_of(selector, node, reference_of_access(selector, node), node->access.storage);
    take_null_check(selector, instruction);
    if (node->type == VALUE_VECTOR) {
        instruction->width = width_of_access(node->access);
    }
    if ((node->flags & (NODE_ORDERED | NODE_REFERENT)) != 0) {
        instruction->flags &= ~INSTRUCTION_IS_PURE;
    }
    if ((node->flags & NODE_REFERENT) != 0 && barrier_set == BARRIER_SET_G1) {
        instruction->variant = HAS_PRE_BARRIER;
        add_temporary(selector, instruction, TEMPORARY);
    }
}

static void emit_byte_offset(Emitter *emitter, const LirInstruction *instruction) {
    Access access = instruction->node->access;
    asm_rm(emitter->a, X86_LEA, BITS_64, register_of(instruction, RESULT),
           memory_indexed(NO_REGISTER, register_of(instruction, FIRST), 1 << access.scale, access.offset));
}

static bool is_array_element(const Selector *selector, const Node *access) {
    return access->inputs[1] != NO_NODE && input_of(selector, access, 1)->type == VALUE_INT &&
           access->access.offset == ARRAY_ELEMENTS_OFFSET && 1U << access->access.scale == sizeof(Ref);
}

// What locates the card within the holder, or NO_VALUE. It may add an instruction.
static ValueId card_index(Selector *selector, const Node *access) {
    if ((access->flags & (NODE_POST_BARRIER | NODE_PRECISE_CARD)) != (NODE_POST_BARRIER | NODE_PRECISE_CARD)) {
        return NO_VALUE;
    }
    if (access->inputs[1] == NO_NODE) {
        return lir_constant(selector->lir, VALUE_LONG, access->access.offset);
    }
    ValueId extended = zero_extended(selector, input_of(selector, access, 1));
    if (is_array_element(selector, access) || (access->access.offset == 0 && access->access.scale == 0)) {
        return extended;
    }
    ValueId offset = lir_new_value(selector->lir, VALUE_LONG);
    LirInstruction *instruction = add_instruction(selector, access, emit_byte_offset);
    lir_use(selector->lir, instruction, FIRST, extended, USE_REGISTER);
    lir_define(instruction, RESULT, offset, DEFINE_LATE);
    return offset;
}

// Adds an instruction that writes to the node's address, with all that its barriers need.
static LirInstruction *add_write(Selector *selector, const Node *node, const Node *value, EmitFunction emit) {
    ValueId index = card_index(selector, node);
    MemoryReference reference = reference_of_access(selector, node);
    LirInstruction *instruction = add_instruction(selector, node, emit);
    instruction->width = width_of_access(node->access);
    use_memory(selector, instruction, reference);
    take_null_check(selector, instruction);
    if ((node->flags & NODE_PRE_BARRIER) != 0 && barrier_set == BARRIER_SET_G1) {
        instruction->variant |= HAS_PRE_BARRIER;
    }
    if ((node->flags & NODE_POST_BARRIER) != 0) {
        instruction->variant |= HAS_POST_BARRIER | ((value->flags & NODE_NON_NULL) == 0 ? VALUE_MAY_BE_NULL : 0);
        use_register(selector, instruction, THIRD, input_of(selector, node, 0));
    }
    if (index != NO_VALUE) {
        instruction->variant |= is_array_element(selector, node) ? 0 : INDEX_IS_OFFSET;
        lir_use(selector->lir, instruction, FOURTH, index, USE_REGISTER);
    }
    if (instruction->variant != 0) {
        add_temporary(selector, instruction, TEMPORARY);
    }
    return instruction;
}

// `opcode` is MOV, or an operation that changes the memory in place.
static void emit_store(Emitter *emitter, const LirInstruction *instruction) {
    Assembler *a = emitter->a;
    emit_logging(emitter, instruction, emit_log_old_value);
    const Node *constant = emitter_constant(emitter, instruction, FIRST);
    Register value = register_of(instruction, FIRST);
    Operand address = emitter_address(emitter, instruction);
    if (constant != NULL) {
        asm_mi(a, instruction->opcode, instruction->width, address, emitter_immediate(emitter, constant));
    } else if (instruction->width >= BITS_128) {
        asm_mr(a, X86_MOVDQU, instruction->width, address, value);
    } else if (instruction->opcode == X86_MOV) {
        asm_store(a, instruction->width, address, value);
    } else {
        asm_mr(a, instruction->opcode, instruction->width, address, value);
    }
    emit_card_mark(emitter, instruction);
}

static void use_stored(Selector *selector, LirInstruction *instruction, const Node *value) {
    bool fits = is_immediate(value) ||
                (value->op == OP_CONSTANT && (value->type == VALUE_FLOAT || value->bits == (int32_t)value->bits));
    lir_use(selector->lir, instruction, FIRST, value_of(selector, value), fits ? USE_CONSTANT_TOO : USE_REGISTER);
}

void add_store(Selector *selector, const Node *value, MemoryReference reference) {
    LirInstruction *instruction = add_instruction(selector, NULL, emit_store);
    instruction->opcode = X86_MOV;
    instruction->width = width_of_type(value->type);
    use_memory(selector, instruction, reference);
    use_stored(selector, instruction, value);
}

static bool is_same_place(const Node *load, const Node *store) {
    return load->inputs[0] == store->inputs[0] && load->inputs[1] == store->inputs[1] &&
           load->access.offset == store->access.offset && load->access.scale == store->access.scale &&
           load->access.storage == store->access.storage;
}

// `x += constant` on an int or a long in memory. The store then takes the place of the load.
static bool try_add_in_place(Selector *selector, const Node *store, const Node *sum) {
    if (sum->op != OP_ADD || !has_one_use(selector, sum) || !is_immediate(input_of(selector, sum, 1)) ||
        store->access.storage < STORAGE_INT || (store->flags & NODE_ORDERED) != 0) {
        return false;
    }
    const Node *old = input_of(selector, sum, 0);
    if (old->op != OP_LOAD || old->next != graph_id(selector->graph, store) || !is_same_place(old, store)) {
        return false;
    }
    LirInstruction *instruction = add_instruction(selector, store, emit_store);
    LirInstruction *load = find_foldable_load(selector, old);
    if (load == NULL) {
        selector->lir->instructions.count--;
        return false;
    }
    instruction->opcode = X86_ADD;
    instruction->width = width_of_access(store->access);
    take_over_load(instruction, load);
    use_stored(selector, instruction, input_of(selector, sum, 1));
    return true;
}

void select_store(Selector *selector, const Node *node) {
    const Node *value = input_of(selector, node, 2);
    if (!try_add_in_place(selector, node, value)) {
        LirInstruction *instruction = add_write(selector, node, value, emit_store);
        instruction->opcode = X86_MOV;
        use_stored(selector, instruction, value);
    }
}

static void emit_compare_exchange(Emitter *emitter, const LirInstruction *instruction) {
    Assembler *a = emitter->a;
    emit_logging(emitter, instruction, emit_log_old_value);
    Operand address = emitter_address(emitter, instruction);
    asm_op(a, X86_LOCK, BITS_64);
    asm_mr(a, X86_CMPXCHG, instruction->width, address, register_of(instruction, FIRST));
    if (instruction->node->op == OP_COMPARE_AND_SET) {
        asm_set_if(a, IF_EQUAL, RAX);
        asm_rr(a, X86_MOVZX8, BITS_32, RAX, RAX);
    }
    emit_card_mark(emitter, instruction);
}

static void emit_exchange(Emitter *emitter, const LirInstruction *instruction) {
    Assembler *a = emitter->a;
    Register result = register_of(instruction, RESULT);
    asm_move(a, instruction->width, result, register_of(instruction, FIRST));
    Operand address = emitter_address(emitter, instruction);
    if (instruction->node->op == OP_FETCH_AND_ADD) {
        asm_op(a, X86_LOCK, BITS_64);
    }
    asm_mr(a, instruction->node->op == OP_EXCHANGE ? X86_XCHG : X86_XADD, instruction->width, address, result);
    emit_logging(emitter, instruction, emit_log_result);
    emit_card_mark(emitter, instruction);
}

void select_atomic(Selector *selector, const Node *node) {
    if (node->op == OP_EXCHANGE || node->op == OP_FETCH_AND_ADD) {
        const Node *value = input_of(selector, node, 2);
        LirInstruction *instruction = add_write(selector, node, value, emit_exchange);
        use_register(selector, instruction, FIRST, value);
        lir_define(instruction, RESULT, value_of(selector, node), DEFINE_EARLY);
        return;
    }
    const Node *value = input_of(selector, node, 3);
    LirInstruction *instruction = add_write(selector, node, value, emit_compare_exchange);
    use_register(selector, instruction, FIRST, value);
    lir_use_fixed(selector->lir, instruction, SECOND, value_of(selector, input_of(selector, node, 2)), RAX);
    lir_define_fixed(instruction, RESULT, value_of(selector, node), RAX);
}

static void emit_copy(Emitter *emitter, const LirInstruction *instruction) {
    Storage element = instruction->node->element;
    if (storage_size_log2(element) == 0) {
        asm_rr(emitter->a, X86_MOV, BITS_32, COPY_SIZE_REGISTER, COPY_SIZE_REGISTER);
    } else {
        asm_ri(emitter->a, X86_SHL, BITS_32, COPY_SIZE_REGISTER, (int32_t)storage_size_log2(element));
    }
    asm_call_stub(emitter->a, element == STORAGE_REF ? compiled_stubs.copy_references : compiled_stubs.copy_bytes);
}

void select_copy(Selector *selector, const Node *node) {
    ValueId from = element_address(selector, input_of(selector, node, 0), input_of(selector, node, 1), node->element);
    ValueId to = element_address(selector, input_of(selector, node, 2), input_of(selector, node, 3), node->element);
    LirInstruction *instruction = add_instruction(selector, node, emit_copy);
    instruction->clobbers = COPY_CLOBBERS;
    lir_use_fixed(selector->lir, instruction, FIRST, from, COPY_SOURCE_REGISTER);
    lir_use_fixed(selector->lir, instruction, SECOND, to, COPY_TARGET_REGISTER);
    lir_use_fixed(selector->lir, instruction, THIRD, value_of(selector, input_of(selector, node, 4)),
                  COPY_SIZE_REGISTER);
}

static void emit_mark_cards(Emitter *emitter, const LirInstruction *instruction) {
    (void)instruction;
    listing_note(emitter, "post-barrier, for a loop's range");
    asm_ri(emitter->a, X86_SHL, BITS_32, COPY_SIZE_REGISTER, (int32_t)storage_size_log2(STORAGE_REF));
    asm_call_stub(emitter->a, compiled_stubs.mark_cards);
}

void select_mark_cards(Selector *selector, const Node *node) {
    ValueId start = element_address(selector, input_of(selector, node, 0), input_of(selector, node, 1), STORAGE_REF);
    LirInstruction *instruction = add_instruction(selector, node, emit_mark_cards);
    instruction->clobbers = MARK_CARDS_CLOBBERS;
    lir_use_fixed(selector->lir, instruction, FIRST, start, COPY_TARGET_REGISTER);
    lir_use_fixed(selector->lir, instruction, SECOND, value_of(selector, input_of(selector, node, 2)),
                  COPY_SIZE_REGISTER);
}

static void emit_ordering(Emitter *emitter, const LirInstruction *instruction) {
    const Node *node = instruction->node;
    if (node->op == OP_SPIN_WAIT) {
        asm_op(emitter->a, X86_PAUSE, BITS_64);
    } else if (node->op == OP_FENCE && node->fence == FENCE_FULL) {
        asm_full_fence(emitter->a);
    }
}

// Even one without code keeps loads from being moved across it.
void select_ordering(Selector *selector, const Node *node) {
    LirInstruction *instruction = add_instruction(selector, node, emit_ordering);
    if (node->op == OP_KEEP_ALIVE) {
        lir_use(selector->lir, instruction, FIRST, value_of(selector, input_of(selector, node, 0)), USE_ANYTHING);
    }
}
