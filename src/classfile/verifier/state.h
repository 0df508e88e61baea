// What the parts of the verifier share. The first failure sticks. The rest of that instruction is then
// checked with whatever types are at hand, but the host is asked nothing more.
#ifndef CORTADO_CLASSFILE_VERIFIER_STATE_H
#define CORTADO_CLASSFILE_VERIFIER_STATE_H

#include "base/vector.h"
#include "classfile/budget.h"
#include "classfile/verifier/verifier.h"

// The type of one slot. Up to SLOT_UNINITIALIZED_THIS, the numbers are the stack map's tags.
typedef uint32_t SlotType;

enum {
    SLOT_TOP,
    SLOT_INT,
    SLOT_FLOAT,
    SLOT_DOUBLE,
    SLOT_LONG,
    SLOT_NULL,
    SLOT_UNINITIALIZED_THIS,
    SLOT_SECOND_HALF, // Of a long or double, which is always in the slot before.
    SLOT_VOID,
    SLOT_UNINITIALIZED = 0x10, // Plus the bci of the `new`.
    SLOT_NAMED = 0x20000,      // Plus the index of a class or array in Verifier.named.
    SLOT_OBJECT = SLOT_NAMED,
    SLOT_THROWABLE,
};

typedef struct NamedType {
    Utf8 name;
    uint32_t hash;
    SlotType component; // Of an array of references, once it has been needed.
    SlotType array;     // Of this type, likewise.
    SlotType accepted;  // The type last found assignable to this one.
} NamedType;

// Of a method descriptor. A long or double is one type here.
typedef struct MethodTypes {
    SlotType result;
    uint32_t count;
    uint32_t slots;
    SlotType parameters[];
} MethodTypes;

// What a constant-pool entry has been found to mean.
typedef union EntryTypes {
    SlotType type;             // Of a class entry, or of a name and type with a field descriptor.
    const MethodTypes *method; // Of the UTF8 entry of a method descriptor.
} EntryTypes;

typedef struct TypeFrame {
    SlotType *locals; // Those from local_count on are SLOT_TOP.
    SlotType *stack;
    uint32_t local_count;
    uint32_t depth;
    bool is_this_uninitialized;
} TypeFrame;

// Verifier.places holds these for each bci, and above them 1 + the index of its frame, if it has one.
enum { PLACE_INSTRUCTION = 0x1, PLACE_STARTS_TRY = 0x2, PLACE_FRAME_SHIFT = 2 };

struct Verifier {
    Arena *arena;
    VerifierHost *host;
    ConstantPool pool;
    VerifierResult result;
    VECTOR(NamedType) named;
    uint32_t *name_table; // Open addressing, of named types.
    uint32_t name_mask;
    EntryTypes *entries;
    SlotType this_type;

    // For one method.
    Arena *scratch;
    const VerifiedMethod *method;
    const Code *code;
    uint32_t bci;
    SlotType result_type;
    uint32_t *places;
    TypeFrame *frames; // From the stack map.
    TypeFrame current; // Has room for max_locals and max_stack.
    bool have_locals_changed;
    Budget budget;
};

static inline bool verifier_is_ok(const Verifier *verifier) {
    return verifier->result.verdict == VERDICT_SAFE;
}

// These return false. `reason`, which may be null, follows the place in a VerifyError's details.
bool verifier_fail(Verifier *verifier, const char *reason, const char *format, ...) PRINTF_LIKE(3)
    __attribute__((cold));
bool verifier_fail_as(Verifier *verifier, Verdict verdict, const char *format, ...) PRINTF_LIKE(3)
    __attribute__((cold));

// Fails once the method has taken too many steps.
static inline bool verifier_spend(Verifier *verifier, uint64_t steps) {
    return LIKELY(budget_spend(&verifier->budget, steps)) ||
           verifier_fail_as(verifier, VERDICT_TOO_COMPLEX, "too complex");
}

// As messages spell it.
const char *verifier_class_name(Verifier *verifier);

static inline bool verifier_is_instruction(const Verifier *verifier, uint32_t bci) {
    return bci < verifier->code->length && (verifier->places[bci] & PLACE_INSTRUCTION) != 0;
}

// Null if the stack map has none there.
static inline const TypeFrame *verifier_frame_at(const Verifier *verifier, uint32_t bci) {
    uint32_t number = verifier->places[bci] >> PLACE_FRAME_SHIFT;
    return number == 0 ? NULL : &verifier->frames[number - 1];
}

// Fills Verifier.frames. Verifier.current is the frame on entry.
bool verify_read_stack_map(Verifier *verifier);
// Each checks the current instruction and applies it to the current frame.
void verify_instruction(Verifier *verifier, const Instruction *instruction);
void verify_field_access(Verifier *verifier, const Instruction *instruction);
void verify_invocation(Verifier *verifier, const Instruction *instruction);
// Checks the current frame against the handlers that cover the current instruction.
void verify_handlers(Verifier *verifier, bool is_this_uninitialized);
// `tags` has a bit for each ConstantTag that the instruction accepts.
bool verify_constant(Verifier *verifier, uint32_t index, uint32_t tags);

#endif
