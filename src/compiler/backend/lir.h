// The low-level form of a method: machine instructions over any number of values, still in SSA form.
// The processor's room makes the instructions and knows what they do. The passes here see only what
// each reads and writes. The condition flags never carry anything from one instruction to the next.
#ifndef CORTADO_COMPILER_BACKEND_LIR_H
#define CORTADO_COMPILER_BACKEND_LIR_H

#include "base/vector.h"
#include "compiler/backend/backend.h"
#include "runtime/code_records.h"

// An index into Lir.values.
typedef uint32_t ValueId;
enum { NO_VALUE = 0 };

// Beside the graph's types: the 64-bit address of an object's start, which the collector updates.
enum { VALUE_ADDRESS = VALUE_VECTOR + 1 };

typedef enum RegisterClass { GENERAL_REGISTERS, FLOAT_REGISTERS, REGISTER_CLASS_COUNT } RegisterClass;

// A register's number, or this: in the value's stack slot or, for a constant, nowhere.
enum { IN_MEMORY = 0xff };

typedef struct LirValue {
    const Node *node; // What it is the value of, if anything.
    uint8_t type;     // ValueType or VALUE_ADDRESS
    bool is_constant; // It has no definition, and is made again wherever it is needed.
    bool is_phi;
    uint8_t reg;  // Where the allocator has it at the moment.
    uint8_t hint; // The register that would save a move, or IN_MEMORY.
    bool needs_slot;
    bool is_stored_at_definition;
    uint32_t use_count;
    uint32_t definition; // A position: an index into Lir.instructions.
    uint32_t last_use;   // The last among the blocks that the allocator has come to.
    uint32_t next_use;   // In Lir.uses, or 0.
    uint32_t previous_use;
    uint32_t stamp;   // Belongs to whichever pass is running.
    ValueId partner;  // The phi that it flows into.
    float store_cost; // The frequency of the stores that the allocator has asked for.
    Location slot;    // For an object constant: its index among the code's objects, plus one.
} LirValue;

// What an operand may be.
typedef enum Constraint {
    // Inputs.
    USE_REGISTER,
    USE_MEMORY_TOO,   // Or its stack slot.
    USE_CONSTANT_TOO, // A register, unless it is a constant.
    USE_ANYTHING,
    USE_FIXED, // A copy in LirOperand.reg, which the instruction may destroy.
    // Outputs.
    DEFINE_LATE,      // Written once all is read and no site can be reached, so it may replace any input.
    DEFINE_ON_FIRST,  // Shares a register with no input but FIRST, and had better do so.
    DEFINE_ON_EITHER, // Likewise with FIRST or SECOND.
    DEFINE_EARLY,     // Shares with nothing. Temporaries are such outputs.
    DEFINE_FIXED,
} Constraint;

typedef struct LirOperand {
    ValueId value;
    uint8_t constraint; // Constraint
    uint8_t reg;        // Set by the allocator.
} LirOperand;

// The usual meanings of an instruction's operands. Arguments and parameters follow them.
typedef enum Role { RESULT, FIRST, SECOND, THIRD, FOURTH, BASE, INDEX, TEMPORARY, ROLE_COUNT } Role;

// A chain of STATE nodes, as the values that it needs.
typedef struct LirState {
    ValueId *values; // Its callers' first. None is a constant.
    uint32_t value_count;
    uint32_t record; // Of its scope.
    const Node **virtual_objects;
    uint32_t virtual_count;
    uint32_t slot_count; // Of all the interpreted frames.
    uint32_t stamp;      // Belongs to whichever pass is running.
} LirState;

typedef struct Root {
    ValueId value;
    uint8_t reg;
    bool is_in_slot;
} Root;

// A place where a frame may be deoptimised.
typedef struct Site {
    LirState *state;
    uint8_t header; // SITE_*
    uint8_t reason; // TrapReason
    // Set by the allocator.
    uint8_t *registers; // Of each of the state's values.
    Root *roots;
    uint32_t root_count;
} Site;

// A transfer that the allocator asks for, before stack slots are known.
typedef struct Transfer {
    ValueId to;
    ValueId from; // Differs from `to` on the way into a phi.
    uint8_t to_register;
    uint8_t from_register;
    bool is_source_stored; // It is in its slot as well.
} Transfer;

// Transfers that happen at once.
typedef struct TransferGroup {
    struct TransferGroup *next;
    uint32_t count;
    Transfer transfers[];
} TransferGroup;

// What the transfers come to, one after another.
typedef struct Move {
    Location to;
    Location from;
    const Node *constant; // Takes the place of `from` unless it is null.
    uint8_t type;         // As in LirValue.
    bool is_swap;         // Of two general registers.
} Move;

// LirInstruction.flags
enum {
    INSTRUCTION_IS_PURE = 0x1, // Dropped if its result is unused.
    INSTRUCTION_IS_DEAD = 0x2,
    INSTRUCTION_CALLS = 0x4,
    INSTRUCTION_COMMUTES = 0x8, // The allocator may exchange the values of FIRST and SECOND.
};

// A memory operand: `origin` plus BASE and INDEX, whichever are there, plus `displacement`.
typedef struct Addressing {
    uint8_t origin; // The processor's own code; 0 if the instruction has no address.
    uint8_t scale;  // Of INDEX, as a logarithm.
    int32_t displacement;
    const Node *metadata; // The CONSTANT_META that the displacement includes, if any.
} Addressing;

typedef struct Emitter Emitter;
typedef struct LirInstruction LirInstruction;
typedef void (*EmitFunction)(Emitter *emitter, const LirInstruction *instruction);

struct LirInstruction {
    EmitFunction emit;
    const Node *node;
    uint32_t inputs;   // A bit for each operand that it reads.
    uint32_t outputs;  // Likewise.
    uint32_t clobbers; // Registers that it destroys, those of fixed operands included.
    uint8_t flags;
    // The processor's own.
    uint8_t width;
    uint8_t variant;
    uint8_t condition;
    uint32_t opcode;
    int32_t immediate;
    Addressing address;

    Site *site;
    Site *fault; // The null check that its access stands in for.
    struct LirBlock *block;
    // What precedes it. The groups are newest first.
    TransferGroup *transfers;
    uint32_t first_move;
    uint32_t move_count;
    LirOperand operands[];
};

// Which value is in each register, and which values are in their slots.
typedef struct Placement {
    uint32_t occupied;
    ValueId holders[LOCATION_REGISTERS];
    uint64_t *stored;
} Placement;

typedef struct LirLoop {
    uint32_t first; // Positions.
    uint32_t end;
    uint32_t pressure[REGISTER_CLASS_COUNT]; // The most of its own values that are live at once.
    float call_frequency;
    uint32_t first_call; // The position of the first that is not rare, or `end`.
    uint32_t reserved;   // The registers that hold something at its header.
} LirLoop;

typedef struct LirBlock {
    const Block *source;
    NodeId *nodes; // Floating ones included, in the order of execution.
    uint32_t node_count;
    uint32_t first; // Positions. The last instruction is the one that leaves the block.
    uint32_t end;
    ValueId *phis;
    uint32_t phi_count;
    ValueId *phi_inputs; // For the phis of its only successor.
    LirLoop *loop;       // The innermost.
    uint64_t *live_in;   // Without its phis.
    uint64_t *live_out;
    Placement *at_start; // Only with several predecessors.
    Placement *at_end;
    struct LirBlock *destination; // Itself, or where it leads if it has no code.
    bool is_placed;
    bool is_loop_top; // The first of a hot inner loop in the layout.
} LirBlock;

// A real use of a value: one in a state needs no register.
typedef struct Use {
    uint32_t position;
    uint32_t next;
    float weight; // Its block's frequency; 0 on the way into a phi.
} Use;

typedef struct Lir {
    Graph *graph;
    Arena *arena;
    const Machine *machine;
    LirBlock *blocks;                // As in Graph.order.
    uint32_t *node_uses;             // By NodeId: how many nodes and states use it.
    uint32_t frame_size;             // Selection reserves what it needs, and the slots come below that.
    uint32_t most_interpreted_slots; // Of any state.
    size_t set_words;                // Of a set of values.
    uint64_t *references;            // The values that the collector must know of.
    VECTOR(LirValue) values;
    VECTOR(LirInstruction *) instructions;
    VECTOR(LirState *) states;
    VECTOR(Use) uses;
    VECTOR(Move) moves;
    VECTOR(LirBlock *) layout;
    VECTOR(const ObjectConstant *) objects; // They follow those of the dependencies.
    VECTOR(uint8_t) records;
    VECTOR(MetadataPlace) metadata_places;
    VECTOR(CodeMark) sites;
    VECTOR(CodeMark) faults;
} Lir;

// The processor, as this room sees it.
struct Machine {
    Target target;
    uint32_t allocatable[REGISTER_CLASS_COUNT];
    // Subsets of each, the best first: the allocator takes a register from the first that has one free.
    uint32_t preferred[REGISTER_CLASS_COUNT][2];
    uint8_t scratch_register; // Never allocated, and can hold a value of any type.
    // Turns each block's nodes into instructions.
    void (*select)(Lir *lir);
    BackendResult (*emit)(Lir *lir, bool prints, PendingCode *result);
};

static inline LirValue *lir_value(const Lir *lir, ValueId id) {
    return &lir->values.items[id];
}

static inline LirBlock *lir_block(const Lir *lir, const Block *block) {
    return &lir->blocks[block->index];
}

static inline RegisterClass register_class(unsigned type) {
    return value_type_is_floating((ValueType)type) || type == VALUE_VECTOR ? FLOAT_REGISTERS : GENERAL_REGISTERS;
}

// Takes the lowest member out of a set of registers or operands.
static inline unsigned mask_pop(uint32_t *mask) {
    unsigned lowest = (unsigned)__builtin_ctz(*mask);
    *mask &= *mask - 1;
    return lowest;
}

static inline bool instruction_has(const LirInstruction *instruction, unsigned operand) {
    return ((instruction->inputs | instruction->outputs) >> operand & 1) != 0;
}

ValueId lir_new_value(Lir *lir, unsigned type);
// The value of a node, made on first use. Node.mark holds it.
ValueId lir_value_of(Lir *lir, const Node *node);
ValueId lir_constant(Lir *lir, ValueType type, int64_t bits);

// Appends an instruction with room for `operand_count` operands, of which it has none yet.
LirInstruction *lir_add(Lir *lir, LirBlock *block, EmitFunction emit, uint32_t operand_count);
// Ends a block that jumps to one with phis. `input_of` gives the value for each of their input nodes.
void lir_feed_phis(Lir *lir, LirBlock *block, ValueId (*input_of)(void *context, const Node *input), void *context);

static inline void lir_use(Lir *lir, LirInstruction *instruction, unsigned operand, ValueId value,
                           Constraint constraint) {
    instruction->inputs |= 1U << operand;
    instruction->operands[operand] = (LirOperand){value, constraint, IN_MEMORY};
    lir_value(lir, value)->use_count++;
}

static inline void lir_define(LirInstruction *instruction, unsigned operand, ValueId value, Constraint constraint) {
    instruction->outputs |= 1U << operand;
    instruction->operands[operand] = (LirOperand){value, constraint, IN_MEMORY};
}

void lir_use_fixed(Lir *lir, LirInstruction *instruction, unsigned operand, ValueId value, unsigned reg);
void lir_define_fixed(LirInstruction *instruction, unsigned operand, ValueId value, unsigned reg);
// `header` is of SITE_* bits.
Site *lir_new_site(Lir *lir, NodeId state, unsigned header);

#endif
