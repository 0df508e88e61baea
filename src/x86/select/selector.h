// Chooses x86 instructions for the nodes of a graph. Each select_* function stands next to the function
// that later emits what it chose.
//
// Nodes are visited forwards and each gets its own instructions. One that can do an input's work as
// well simply reaches past that input, whose instruction is dropped later if nothing else uses it.
// An INT in a register is zero-extended, unless is_upper_half_undefined says otherwise of its node.
#ifndef CORTADO_X86_SELECT_SELECTOR_H
#define CORTADO_X86_SELECT_SELECTOR_H

#include "compiler/backend/lir.h"
#include "x86/assembler.h"

// The register in which cycles of moves are broken. An instruction may use it as a temporary.
#define SCRATCH_REGISTER XMM15
#define GENERAL_ALLOCATABLE (0xffffU & ~(uint32_t)RESERVED_REGISTERS)
#define FLOAT_ALLOCATABLE (0xffff0000U & ~(1U << SCRATCH_REGISTER))

// Predicates of CMPPS and CMPPD, all of which a NaN fails.
enum { LANES_EQUAL = 0x00, LANES_AT_LEAST = 0x1d, LANES_GREATER = 0x1e };
// Added to the mode of a ROUND instruction.
enum { ROUND_WITHOUT_SIGNAL = 8 };

// Addressing.origin
enum { FROM_OBJECT = 1, FROM_HEAP_BASE, FROM_THREAD, FROM_FRAME, FROM_BASE };

// The address of an array, which the value `address` holds until the block with index `end`.
typedef struct KnownAddress {
    ValueId array;
    ValueId address;
    uint32_t end;
} KnownAddress;

enum { KNOWN_ADDRESS_CAPACITY = 12 };

typedef struct Selector {
    Lir *lir;
    Graph *graph;
    LirBlock *block;
    const Node *null_check; // A guard that the next chained node makes by faulting.
    KnownAddress known_addresses[KNOWN_ADDRESS_CAPACITY];
    uint32_t known_address_count;
} Selector;

typedef void (*SelectFunction)(Selector *selector, const Node *node);

// A memory operand that is not yet part of an instruction.
typedef struct MemoryReference {
    Addressing addressing;
    ValueId base;
    ValueId index;
} MemoryReference;

static inline const Node *input_of(const Selector *selector, const Node *node, uint32_t index) {
    return graph_input(selector->graph, node, index);
}

static inline ValueId value_of(const Selector *selector, const Node *node) {
    return node->mark != NO_VALUE ? node->mark : lir_value_of(selector->lir, node);
}

static inline bool has_one_use(const Selector *selector, const Node *node) {
    return selector->lir->node_uses[graph_id(selector->graph, node)] == 1;
}

static inline Width width_of_type(unsigned type) {
    return type == VALUE_LONG || type == VALUE_DOUBLE || type == VALUE_ADDRESS ? BITS_64 : BITS_32;
}

// The load that gives an INT from a Storage of 8 or 16 bits.
static inline Mnemonic extending_move(Storage storage) {
    static const Mnemonic MOVES[] = {[STORAGE_INT8] = X86_MOVSX8,
                                     [STORAGE_UINT8] = X86_MOVZX8,
                                     [STORAGE_INT16] = X86_MOVSX16,
                                     [STORAGE_UINT16] = X86_MOVZX16};
    return MOVES[storage];
}

// ---- Instructions and their operands (operands.c)

LirInstruction *add_instruction(Selector *selector, const Node *node, EmitFunction emit);
// One without effects that yields the node's value, with the width of its type.
LirInstruction *add_pure(Selector *selector, const Node *node, EmitFunction emit, Constraint result);
void add_temporary(Selector *selector, LirInstruction *instruction, Role role);
void add_vector_temporary(Selector *selector, LirInstruction *instruction);
void use_register(Selector *selector, LirInstruction *instruction, Role role, const Node *node);
// In a register or in memory, the place of a load that it takes over included.
void use_operand(Selector *selector, LirInstruction *instruction, Role role, const Node *node);
// The same, or an immediate.
void use_source(Selector *selector, LirInstruction *instruction, Role role, const Node *node);
// Whether the node fits in the 32 bits of an immediate.
bool is_immediate(const Node *node);
bool is_upper_half_undefined(const Selector *selector, const Node *node);
// The node's value, with zeros above an INT.
ValueId zero_extended(Selector *selector, const Node *node);
// Whether the node's value can still be had, which it cannot once its load has been taken over.
bool is_available(const Selector *selector, const Node *node);

// The instruction of a LOAD with a single use, if the instruction being selected can take its place.
LirInstruction *find_foldable_load(const Selector *selector, const Node *node);
void take_over_load(LirInstruction *instruction, LirInstruction *load);

// Call this before adding the instruction that accesses memory: it may add others.
MemoryReference reference_of_access(Selector *selector, const Node *access);
// The address of an array's element as a LONG, which must not be live at a safepoint.
ValueId element_address(Selector *selector, const Node *array, const Node *index, Storage element);
void use_memory(Selector *selector, LirInstruction *instruction, MemoryReference reference);
// Gives the instruction the pending null check, if there is one.
void take_null_check(Selector *selector, LirInstruction *instruction);
// Whether the node's first access to memory faults exactly if `object` is null.
bool faults_on_null(const Selector *selector, const Node *node, const Node *object);
// At the jump into a loop: computes the addresses of the arrays that it indexes.
void hoist_addresses(Selector *selector, const Loop *loop);
// At the start of a block, and after a call. `is_continuation` says that only the last block leads here.
void forget_addresses(Selector *selector, bool is_continuation);

// ---- Conditions (conditions.c)

// Makes the instruction evaluate the condition of an IF, GUARD or SELECT, with FIRST and SECOND.
void select_condition(Selector *selector, LirInstruction *instruction, const Node *node);
void select_select(Selector *selector, const Node *node);
void select_compare(Selector *selector, const Node *node);

// ---- One function for each operation, by the file that has it.

// integers.c
void select_integer_binary(Selector *selector, const Node *node);
void select_integer_unary(Selector *selector, const Node *node);
void select_integer_extreme(Selector *selector, const Node *node);
void select_shift(Selector *selector, const Node *node);
void select_division(Selector *selector, const Node *node);
void select_multiply_high(Selector *selector, const Node *node);
void select_bit_count(Selector *selector, const Node *node);
void select_extension(Selector *selector, const Node *node);
// floats.c
void select_float_binary(Selector *selector, const Node *node);
void select_float_choice(Selector *selector, const Node *node);
void select_float_sign(Selector *selector, const Node *node);
void select_float_extreme(Selector *selector, const Node *node);
void select_float_function(Selector *selector, const Node *node);
void select_multiply_add(Selector *selector, const Node *node);
void select_conversion(Selector *selector, const Node *node);
void select_reinterpret(Selector *selector, const Node *node);
// vectors.c
bool has_vector_operation(Operation operation, Storage element);
void select_broadcast(Selector *selector, const Node *node);
void select_lanewise(Selector *selector, const Node *node);
void select_signs(Selector *selector, const Node *node);
void select_reduce(Selector *selector, const Node *node);
// vector_conversions.c
void select_vector_conversion(Selector *selector, const Node *node);

// memory.c
void add_load(Selector *selector, const Node *node, MemoryReference reference);
void add_store(Selector *selector, const Node *value, MemoryReference reference);
void select_load(Selector *selector, const Node *node);
void select_store(Selector *selector, const Node *node);
void select_atomic(Selector *selector, const Node *node);
void select_copy(Selector *selector, const Node *node);
void select_mark_cards(Selector *selector, const Node *node);
void select_ordering(Selector *selector, const Node *node);
// objects.c
void select_new_instance(Selector *selector, const Node *node);
void select_new_array(Selector *selector, const Node *node);
void select_monitor(Selector *selector, const Node *node);
// profiling.c
void select_count(Selector *selector, const Node *node);
void select_record_type(Selector *selector, const Node *node);
void select_tick(Selector *selector, const Node *node);
// calls.c
void select_entry(Selector *selector, const Node *node);
void select_poll(Selector *selector, const Node *node);
void select_call(Selector *selector, const Node *node);
void select_native_call(Selector *selector, const Node *node);
void select_exception(Selector *selector, const Node *node);
void select_return(Selector *selector, const Node *node);
void select_unwind(Selector *selector, const Node *node);
// branches.c
Site *trap_site(const Selector *selector, NodeId state, TrapReason reason);
void select_goto(Selector *selector, const Node *node);
void select_if(Selector *selector, const Node *node);
void select_guard(Selector *selector, const Node *node);
void select_trap(Selector *selector, const Node *node);
void select_unreachable(Selector *selector, const Node *node);
// switches.c
void select_switch(Selector *selector, const Node *node);

#endif
