// A node of the graph: one operation, its inputs and what is known of its value.
#ifndef CORTADO_COMPILER_GRAPH_NODE_H
#define CORTADO_COMPILER_GRAPH_NODE_H

#include "compiler/graph/operations.h"

#include <stdint.h>

typedef struct Block Block;
typedef struct Class Class;
typedef struct Field Field;
typedef struct Method Method;

// An index into Graph.nodes.
typedef uint32_t NodeId;
enum { NO_NODE = 0 };

typedef enum {
    VALUE_NONE,
    VALUE_INT,
    VALUE_LONG,
    VALUE_FLOAT,
    VALUE_DOUBLE,
    VALUE_REF,
    VALUE_META, // A MetaOffset. An object's class word is one.
    VALUE_VECTOR,
} ValueType;

// How a value lies in memory.
typedef enum {
    STORAGE_INT8,
    STORAGE_UINT8,
    STORAGE_INT16,
    STORAGE_UINT16,
    STORAGE_INT,
    STORAGE_LONG,
    STORAGE_FLOAT,
    STORAGE_DOUBLE,
    STORAGE_REF,
    STORAGE_META,
    STORAGE_VECTOR,
} Storage;

enum {
    // A REF that is never null.
    NODE_NON_NULL = 1 << 0,
    // A REF whose class, unless it is null, is Node.klass itself.
    NODE_EXACT = 1 << 1,
    // A test whose input a is known not to be null here.
    NODE_OPERAND_NON_NULL = 1 << 2,
    // Barrier marks. They do not depend on the barrier set, which may have nothing to emit.
    NODE_PRE_BARRIER = 1 << 3,
    NODE_POST_BARRIER = 1 << 4,
    // The address may be an array's element, so the card is that of the address itself.
    NODE_PRECISE_CARD = 1 << 5,
    // A load of a Reference's referent: while marking, the value must be recorded.
    NODE_REFERENT = 1 << 6,
    // A volatile, acquiring or opaque load, which is never dropped, repeated or moved. Also the fence that
    // belongs to the volatile store just before it.
    NODE_ORDERED = 1 << 7,
    // An access through Unsafe, which may fault on a mapped file.
    NODE_UNSAFE = 1 << 8,
    // See "Exceptions" in graph.h.
    NODE_TRAP_ON_EXCEPTION = 1 << 9,
    // The post-barrier serves later stores too, so it dirties the card whatever the value is.
    NODE_SHARED_CARD = 1 << 10,
};

// Why a store of a reference lacks a barrier.
typedef enum {
    ELISION_NONE,
    ELISION_NULL_VALUE, // No post-barrier.
    ELISION_NEW_OBJECT, // The object was allocated with no safepoint since.
    ELISION_SAME_CARD,  // No post-barrier: an earlier store has dirtied the card, with no safepoint since.
    ELISION_RANGE,      // Its loop runs only while nothing is being marked, and marks all its cards at once.
} Elision;

// Accesses of different alias classes never overlap. Fields follow the fixed classes.
typedef uint16_t Alias;
enum {
    ALIAS_IMMUTABLE, // Never written while it can be read: class words, lengths, metadata.
    ALIAS_UNTRACKED, // Memory whose loads are never reused: profiles, and all outside the heap.
    ALIAS_ANY,
    ALIAS_ELEMENTS, // Plus the elements' Storage.
    ALIAS_FIRST_FIELD = ALIAS_ELEMENTS + STORAGE_VECTOR,
};

typedef struct {
    int32_t offset;
    Alias alias;
    uint8_t storage;      // Storage
    uint8_t scale;        // 0 to 3
    uint8_t elision;      // Elision
    uint8_t vector_bytes; // With STORAGE_VECTOR: how much of the vector, from its first lane on.
} Access;

typedef struct {
    uint8_t condition; // TestCondition
    uint8_t reason;    // TrapReason, for GUARD and TRAP.
    float probability; // For IF: that the condition holds.
} Test;

typedef enum { DISPATCH_DIRECT, DISPATCH_VIRTUAL, DISPATCH_INTERFACE } Dispatch;

typedef struct {
    Method *method;
    // With DISPATCH_INTERFACE, a receiver that does not implement the method's interface throws.
    uint8_t dispatch; // Dispatch
} Call;

// A C function that compiled code calls. Its name identifies it in relocations.
typedef struct {
    const char *name;
    void (*address)(void);
    Alias written_alias; // Of a leaf: what it may change in the heap. ALIAS_IMMUTABLE for nothing.
} NativeFunction;

typedef enum { METADATA_CLASS, METADATA_METHOD, METADATA_PROFILE } MetadataKind;

// A record in the metadata space.
typedef struct {
    void *owner;     // The Class, the Method, or the Method whose profile this is.
    uint32_t offset; // Its MetaOffset.
    uint8_t kind;    // MetadataKind
} MetaConstant;

typedef struct ObjectConstant {
    uint32_t *slot;  // A root that holds the Ref until the compilation is over.
    Class *mirrored; // Null unless the object is a mirror.
    // For a @Stable array: through this many dimensions, an element that is set is a constant.
    uint8_t stable_dimensions;
} ObjectConstant;

// Keys from `low` to `high` go to successor number `successor`.
typedef struct {
    int32_t low;
    int32_t high;
    uint32_t successor;
    float probability;
} SwitchRange;

// Sorted, and together they cover every int.
typedef struct {
    SwitchRange *ranges;
    uint32_t count;
} SwitchCases;

typedef enum { ROUND_TO_EVEN, ROUND_DOWN, ROUND_UP } Rounding;

// FENCE_FULL also keeps earlier stores before later loads; the others need no code on x86.
typedef enum { FENCE_STORES, FENCE_ACQUIRE_RELEASE, FENCE_FULL } Fence;

typedef enum {
    // The interpreter executes the instruction at the bci.
    RESUME_BEFORE,
    // The instruction at the bci is a call in progress. Its arguments are gone from the stack.
    // The interpreter pushes the result, if the call has one, and goes on after it.
    RESUME_IN_CALL,
    // The method has its arguments and has done nothing: a synchronized one has yet to lock.
    RESUME_AT_ENTRY,
} Resume;

typedef struct {
    Method *method;
    uint16_t bci;
    uint16_t local_count;
    uint16_t stack_count;
    uint8_t lock_count;
    uint8_t resume; // Resume
} StateShape;

typedef struct {
    int32_t offset;
    uint8_t storage; // Storage
} VirtualField;

typedef struct {
    Access value; // Its only field.
    int32_t least_shared;
} BoxShape;

typedef struct {
    const VirtualField *fields; // One for each input. A box has the array of shared ones as a further input.
    int32_t length;             // Of an array, or else VIRTUAL_INSTANCE or VIRTUAL_BOX.
    int32_t least_shared;       // Of a box.
} VirtualShape;

typedef struct {
    uint8_t operation; // Operation
    uint8_t element;   // Storage
    uint8_t source;    // Storage
    uint8_t bytes;
    uint8_t condition; // TestCondition
    uint8_t rounding;  // Rounding
} VectorWork;

typedef struct {
    int32_t low;
    int32_t high;
} IntRange;

typedef struct Node {
    uint8_t op;   // Operation
    uint8_t type; // ValueType
    uint16_t flags;
    uint32_t input_count;
    NodeId *inputs;
    // The STATE to deoptimise to, or NO_NODE.
    NodeId state;
    // Neighbours in a block's chain or list of phis. A floating node leaves both to the scheduler.
    NodeId previous;
    NodeId next;
    // Belongs to whichever pass is running.
    uint32_t mark;
    // NULL while the node floats.
    Block *block;
    union {
        uint64_t payload[2];
        int64_t bits;
        const ObjectConstant *object;
        MetaConstant meta;
        uint32_t index;
        NodeId replacement;
        int32_t unordered;
        Storage narrow;
        Storage element;
        Rounding rounding;
        Fence fence;
        Test test;
        struct {
            Access access;
            uint32_t holder; // For a LOAD: the MetaOffset of the class that its base must be an instance of, or 0.
        };
        Call call;
        const NativeFunction *function;
        BoxShape box;
        SwitchCases cases;
        StateShape shape;
        VirtualShape virtual_shape;
        VectorWork vector;
    };
    union {
        Class *klass;   // For a REF: a class that it is an instance of unless null, or NULL.
        IntRange range; // For an INT: its bounds, wherever it is computed.
    };
} Node;

static inline bool node_has(const Node *node, unsigned properties) {
    return operation_has((Operation)node->op, properties);
}

static inline bool node_is_allocation(const Node *node) {
    return node->op == OP_NEW_INSTANCE || node->op == OP_NEW_ARRAY;
}

static inline bool value_type_is_floating(ValueType type) {
    return type == VALUE_FLOAT || type == VALUE_DOUBLE;
}

// Marks the barriers that a node needs if it writes a reference to its address.
static inline void node_mark_barriers(Node *node) {
    if (node->access.storage == STORAGE_REF) {
        node->flags |=
            NODE_PRE_BARRIER | NODE_POST_BARRIER | (node->access.alias < ALIAS_FIRST_FIELD ? NODE_PRECISE_CARD : 0);
    }
}

// The type of a value loaded from `storage`.
static inline ValueType storage_value_type(Storage storage) {
    return storage <= STORAGE_INT ? VALUE_INT : (ValueType)(VALUE_INT + (storage - STORAGE_INT));
}

// The base-2 logarithm of the size of a scalar.
static inline unsigned storage_size_log2(Storage storage) {
    if (storage < STORAGE_INT) {
        return storage >= STORAGE_INT16 ? 1 : 0;
    }
    return storage == STORAGE_LONG || storage == STORAGE_DOUBLE ? 3 : 2;
}

#endif
