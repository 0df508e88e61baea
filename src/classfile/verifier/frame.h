// Checked changes to the verifier's current frame. A long or double is pushed, popped, loaded and
// stored as one type. After a failure these give SLOT_TOP.
#ifndef CORTADO_CLASSFILE_VERIFIER_FRAME_H
#define CORTADO_CLASSFILE_VERIFIER_FRAME_H

#include "classfile/verifier/types.h"

// Fails with "Bad type on operand stack", followed by " in `instruction`" unless that is null.
// `expected` is a description.
bool operand_fail(Verifier *verifier, SlotType found, const char *expected, const char *instruction)
    __attribute__((cold));
// One slot, of any type.
SlotType operand_pop_slot(Verifier *verifier);
SlotType operand_pop_slowly(Verifier *verifier, SlotType expected);

// Returns the type that was there.
static inline SlotType operand_pop(Verifier *verifier, SlotType expected) {
    TypeFrame *frame = &verifier->current;
    if (LIKELY(frame->depth > 0 && frame->stack[frame->depth - 1] == expected)) {
        frame->depth--;
        return expected;
    }
    return operand_pop_slowly(verifier, expected);
}

// An uninitialised object will do.
SlotType operand_pop_reference(Verifier *verifier);

static inline void operand_push_slot(Verifier *verifier, SlotType type) {
    if (LIKELY(verifier->current.depth < verifier->code->max_stack)) {
        verifier->current.stack[verifier->current.depth++] = type;
    } else {
        verifier_fail(verifier, "Exceeded max stack size.", "Operand stack overflow");
    }
}

static inline void operand_push(Verifier *verifier, SlotType type) {
    operand_push_slot(verifier, type);
    if (slot_is_wide(type)) {
        operand_push_slot(verifier, SLOT_SECOND_HALF);
    }
}

// SLOT_OBJECT asks for any reference, initialised or not.
SlotType local_read(Verifier *verifier, uint32_t index, SlotType expected);
void local_write(Verifier *verifier, uint32_t index, SlotType type);

// Gives every copy of an uninitialised object its class.
void type_frame_initialize(Verifier *verifier, SlotType uninitialized, SlotType initialized);
void type_frame_adopt(Verifier *verifier, const TypeFrame *declared);
// Null if control may pass with `frame` to where `declared` is; otherwise the reason why not.
const char *type_frame_mismatch(Verifier *verifier, const TypeFrame *frame, const TypeFrame *declared);

#endif
