// Entering, calling and leaving, by the conventions of docs/execution.md.
#include "runtime/failures.h"
#include "runtime/frame.h"
#include "x86/native_wrapper.h"
#include "x86/select/emitter.h"
#include "x86/signature.h"
#include "x86/stubs.h"

enum { REGISTER_ARGUMENTS = INTEGER_ARGUMENT_REGISTERS + FLOAT_ARGUMENT_REGISTERS };

static MemoryReference overflow_argument(Operand place) {
    return (MemoryReference){.addressing = {.origin = FROM_THREAD, .displacement = place.displacement}};
}

static Operand *find_parameter_places(const Selector *selector) {
    Signature signature;
    signature_of(selector->graph->method, &signature);
    Operand *places = ARENA_NEW(selector->lir->arena, Operand, signature.count);
    ArgumentCursor cursor = {0};
    for (uint32_t i = 0; i < signature.count; i++) {
        places[i] = argument_next(&cursor, signature.arguments[i]).place;
    }
    return places;
}

static void select_parameters(Selector *selector, const Node *entry) {
    const Graph *graph = selector->graph;
    const Operand *places = find_parameter_places(selector);
    LirInstruction *arrival = lir_add(selector->lir, selector->block, emit_nothing, ROLE_COUNT + REGISTER_ARGUMENTS);
    unsigned operand = ROLE_COUNT;
    for (const Node *node = block_first(graph, entry->block); node != entry; node = node_next(graph, node)) {
        if (places[node->index].kind == OPERAND_REGISTER) {
            lir_define_fixed(arrival, operand++, value_of(selector, node), places[node->index].base);
        } else {
            add_load(selector, node, overflow_argument(places[node->index]));
        }
    }
}

// The interpreted frame stays where it is, and this code's slots come below its locals.
static void select_interpreted_frame(Selector *selector, const Node *entry) {
    const Graph *graph = selector->graph;
    selector->lir->frame_size = (uint32_t)frame_locals_distance(graph->method);
    for (const Node *node = block_first(graph, entry->block); node != entry; node = node_next(graph, node)) {
        size_t distance = node->op == OP_OSR_LOCAL ? selector->lir->frame_size - node->index * sizeof(Value)
                                                   : sizeof(FrameHeader) + (node->index + 1) * sizeof(Ref);
        add_load(selector, node,
                 (MemoryReference){.addressing = {.origin = FROM_FRAME, .displacement = -(int32_t)distance}});
    }
}

static bool calls_anything(const Graph *graph) {
    for (uint32_t i = 0; i < graph->block_count; i++) {
        for (const Node *node = block_first(graph, graph->order[i]); node != NULL; node = node_next(graph, node)) {
            if (node->op == OP_CALL || node->op == OP_CALL_RUNTIME) {
                return true;
            }
        }
    }
    return false;
}

// `opcode` is the SlowFunction.
static void emit_serve_poll(Emitter *emitter, const SlowPath *path) {
    emitter_call_slow(emitter, path->instruction, path->instruction->opcode);
    asm_jump(emitter->a, ALWAYS, path->resume);
}

static void emit_poll_instruction(Emitter *emitter, const LirInstruction *instruction) {
    SlowPath path = emitter_slow_path(emitter, instruction, emit_serve_poll);
    emit_poll(emitter->a, path.entry);
    asm_bind(emitter->a, path.resume);
}

void select_poll(Selector *selector, const Node *node) {
    LirInstruction *instruction = add_instruction(selector, node, emit_poll_instruction);
    instruction->opcode = node->op == OP_ENTRY ? SLOW_ENTER : SLOW_POLL;
    instruction->site = lir_new_site(selector->lir, node->state, node->op == OP_ENTRY ? 0 : SITE_DEOPTIMIZES);
}

// Without a check, a frame relies on the room below the stack's limit. One that calls nothing cannot
// pile up, and neither can one that takes over a frame which was checked.
void select_entry(Selector *selector, const Node *node) {
    if (selector->graph->osr_bci != NOT_OSR) {
        select_interpreted_frame(selector, node);
        return;
    }
    select_parameters(selector, node);
    if (calls_anything(selector->graph)) {
        select_poll(selector, node);
    }
}

static Register result_register(ValueType type) {
    return value_type_is_floating(type) ? XMM0 : RAX;
}

static Site *call_site(const Selector *selector, const Node *node) {
    unsigned header = node->type == VALUE_REF ? SITE_YIELDS_REFERENCE : 0;
    if (node_next(selector->graph, node)->op == OP_CATCH) {
        header |= SITE_HAS_HANDLER;
    } else if ((node->flags & NODE_TRAP_ON_EXCEPTION) != 0) {
        header |= SITE_DEOPTIMIZES | SITE_BLAMES_EXCEPTION;
    }
    return lir_new_site(selector->lir, node->state, header);
}

// A runtime function takes the thread first, which leaves its other arguments where Java has them.
static Operand next_place(ArgumentCursor *cursor, const Node *call, const Node *argument) {
    bool is_floating = value_type_is_floating(argument->type);
    Operand place = argument_next(cursor, is_floating ? TYPE_FLOAT : TYPE_INT).place;
    return call->op == OP_CALL_LEAF && !is_floating ? in_register(C_ARGUMENT_REGISTERS[cursor->integers - 1]) : place;
}

static void store_overflow_arguments(Selector *selector, const Node *node) {
    ArgumentCursor cursor = {0};
    for (uint32_t i = 0; i < node->input_count; i++) {
        Operand place = next_place(&cursor, node, input_of(selector, node, i));
        if (place.kind != OPERAND_REGISTER) {
            add_store(selector, input_of(selector, node, i), overflow_argument(place));
        }
    }
}

static LirInstruction *add_call(Selector *selector, const Node *node, EmitFunction emit) {
    if (node->input_count > INTEGER_ARGUMENT_REGISTERS) {
        store_overflow_arguments(selector, node);
    }
    LirInstruction *call =
        lir_add(selector->lir, selector->block, emit, ROLE_COUNT + MIN(node->input_count, REGISTER_ARGUMENTS));
    call->node = node;
    call->flags = INSTRUCTION_CALLS;
    call->clobbers = GENERAL_ALLOCATABLE | FLOAT_ALLOCATABLE;
    ArgumentCursor cursor = {0};
    unsigned operand = ROLE_COUNT;
    for (uint32_t i = 0; i < node->input_count; i++) {
        const Node *argument = input_of(selector, node, i);
        Operand place = next_place(&cursor, node, argument);
        if (place.kind == OPERAND_REGISTER) {
            lir_use_fixed(selector->lir, call, operand++, value_of(selector, argument), place.base);
        }
    }
    if (node->type != VALUE_NONE) {
        lir_define_fixed(call, RESULT, value_of(selector, node), result_register(node->type));
    }
    if (node->op == OP_CALL_LEAF) {
        call->clobbers &= ~(uint32_t)C_PRESERVED_REGISTERS;
    } else {
        call->site = call_site(selector, node);
    }
    forget_addresses(selector, false);
    return call;
}

static void emit_runtime_call(Emitter *emitter, const LirInstruction *instruction, const void *function) {
    asm_load_address(emitter->a, RAX, function);
    asm_call_stub(emitter->a, compiled_stubs.call_runtime);
    emitter_add_site(emitter, instruction);
}

static void raise_missing_interface(Thread *self, Ref receiver, MetaOffset interface) {
    raise_wrong_receiver(self, object_class(receiver), class_at(interface), BC_INVOKEINTERFACE);
}

static void emit_interface_search(Emitter *emitter, const SlowPath *path) {
    const Class *interface = method_holder(path->instruction->node->call.method);
    Label missing = asm_new_label(emitter->a);
    emit_probe_secondary_rest(emitter->a, METHOD_REGISTER, interface, path->resume, missing);
    asm_bind(emitter->a, missing);
    emit_class_constant(emitter->a, JAVA_ARGUMENT_REGISTERS[1], interface);
    emit_runtime_call(emitter, path->instruction, raise_missing_interface);
}

static void emit_dispatch(Emitter *emitter, const LirInstruction *instruction) {
    Assembler *a = emitter->a;
    const Method *method = instruction->node->call.method;
    emitter_mark_fault(emitter, instruction);
    emit_load_class(a, RAX, JAVA_ARGUMENT_REGISTERS[0]);
    if (!class_is_interface(method_holder(method))) {
        emit_select(a, METHOD_REGISTER, RAX, method, NO_LABEL);
        return;
    }
    SlowPath path = emitter_slow_path(emitter, instruction, emit_interface_search);
    emit_probe_secondary(a, METHOD_REGISTER, RAX, method_holder(method));
    asm_jump(a, IF_NOT_EQUAL, path.entry);
    asm_bind(a, path.resume);
    emit_select_in_row(a, METHOD_REGISTER, method);
}

// Code that nothing better will replace calls itself directly. Once it is retired, that only lasts as long
// as the frames that it has.
static bool calls_own_code(const Graph *graph, Call call) {
    return call.dispatch == DISPATCH_DIRECT && call.method == graph->method && graph->osr_bci == NOT_OSR &&
           graph->level == LEVEL_HOT;
}

static void emit_recursive_call(Emitter *emitter, const LirInstruction *instruction) {
    emitter_before_leaving(emitter);
    asm_call(emitter->a, emitter->start);
    emitter_add_site(emitter, instruction);
}

static void emit_java_call(Emitter *emitter, const LirInstruction *instruction) {
    Assembler *a = emitter->a;
    emitter_before_leaving(emitter);
    if (instruction->node->call.dispatch == DISPATCH_DIRECT) {
        emit_method_constant(a, METHOD_REGISTER, instruction->node->call.method);
    } else {
        emit_dispatch(emitter, instruction);
    }
    asm_m(a, X86_CALL, BITS_64, method_entry_field(METHOD_REGISTER));
    emitter_add_site(emitter, instruction);
}

static void emit_rest_of_jni_call(Emitter *emitter, const SlowPath *path) {
    native_call_emit_rest(emitter->a, path->detail);
}

static void emit_jni_call(Emitter *emitter, const LirInstruction *instruction) {
    Assembler *a = emitter->a;
    SlowPath path = emitter_slow_path(emitter, instruction, emit_rest_of_jni_call);
    InlineNativeCall *call = ARENA_NEW(emitter->lir->arena, InlineNativeCall, 1);
    *call = (InlineNativeCall){.method = instruction->node->call.method,
                               .frame_size = emitter->lir->frame_size,
                               .site = path.resume,
                               .unbound = path.entry,
                               .unusual = asm_new_label(a),
                               .succeeded = asm_new_label(a)};
    emitter->slow_paths.items[emitter->slow_paths.count - 1].detail = call;
    emitter_before_leaving(emitter);
    emit_method_constant(a, METHOD_REGISTER, call->method);
    native_call_emit(a, call);
    emitter_add_site(emitter, instruction);
}

static EmitFunction choose_call(const Graph *graph, Call call) {
    if (calls_own_code(graph, call)) {
        return emit_recursive_call;
    }
    bool is_hot_and_direct = graph->level == LEVEL_HOT && call.dispatch == DISPATCH_DIRECT;
    return is_hot_and_direct && native_call_can_be_inlined(call.method) ? emit_jni_call : emit_java_call;
}

void select_call(Selector *selector, const Node *node) {
    take_null_check(selector, add_call(selector, node, choose_call(selector->graph, node->call)));
}

static void emit_native_call(Emitter *emitter, const LirInstruction *instruction) {
    const Node *node = instruction->node;
    emitter_before_leaving(emitter);
    if (node->op == OP_CALL_RUNTIME) {
        emit_runtime_call(emitter, instruction, node->function->address);
    } else {
        asm_ri(emitter->a, X86_AND, BITS_64, RSP, -C_STACK_ALIGNMENT);
        emit_call_c(emitter->a, node->function->address);
        emitter_restore_stack_pointer(emitter);
    }
    if (node->type == VALUE_INT || node->type == VALUE_REF || node->type == VALUE_META) {
        asm_rr(emitter->a, X86_MOV, BITS_32, RAX, RAX);
    }
}

void select_native_call(Selector *selector, const Node *node) {
    add_call(selector, node, emit_native_call);
}

static Operand pending_exception(void) {
    return thread_field(offsetof(Thread, pending_exception));
}

static void emit_exception(Emitter *emitter, const LirInstruction *instruction) {
    emitter_restore_stack_pointer(emitter);
    asm_load(emitter->a, BITS_32, register_of(instruction, RESULT), pending_exception());
    asm_mi(emitter->a, X86_MOV, BITS_32, pending_exception(), REF_NULL);
}

void select_exception(Selector *selector, const Node *node) {
    lir_define(add_instruction(selector, node, emit_exception), RESULT, value_of(selector, node), DEFINE_LATE);
}

static void emit_return(Emitter *emitter, const LirInstruction *instruction) {
    (void)instruction;
    emitter_before_leaving(emitter);
    if (emitter->lir->frame_size == 0) {
        asm_pop(emitter->a, RBP);
    } else {
        asm_op(emitter->a, X86_LEAVE, BITS_64);
    }
    asm_return(emitter->a);
}

void select_return(Selector *selector, const Node *node) {
    LirInstruction *instruction = add_instruction(selector, node, emit_return);
    if (node->input_count > 0 && node->inputs[0] != NO_NODE) {
        const Node *result = input_of(selector, node, 0);
        lir_use_fixed(selector->lir, instruction, FIRST, value_of(selector, result), result_register(result->type));
    }
}

static void emit_unwind(Emitter *emitter, const LirInstruction *instruction) {
    emitter_before_leaving(emitter);
    asm_store(emitter->a, BITS_32, pending_exception(), register_of(instruction, FIRST));
    asm_op(emitter->a, X86_LEAVE, BITS_64);
    asm_jump_to_stub(emitter->a, ALWAYS, stubs.unwind);
}

void select_unwind(Selector *selector, const Node *node) {
    use_register(selector, add_instruction(selector, node, emit_unwind), FIRST, input_of(selector, node, 0));
}
