#include "classfile/verifier/frame.h"

#include <string.h>

static const char *mismatch(Verifier *verifier, SlotType found, const char *part, uint32_t index,
                            const char *expected) {
    return arena_format(verifier->arena, "Type %s (current frame, %s[%u]) is not assignable to %s",
                        slot_description(verifier, found), part, index, expected);
}

bool operand_fail(Verifier *verifier, SlotType found, const char *expected, const char *instruction) {
    return verifier_fail(verifier, mismatch(verifier, found, "stack", verifier->current.depth, expected),
                         "Bad type on operand stack%s%s", instruction == NULL ? "" : " in ",
                         instruction == NULL ? "" : instruction);
}

SlotType operand_pop_slot(Verifier *verifier) {
    if (verifier->current.depth == 0) {
        verifier_fail(verifier, "Attempt to pop empty stack.", "Operand stack underflow");
        return SLOT_TOP;
    }
    return verifier->current.stack[--verifier->current.depth];
}

SlotType operand_pop_slowly(Verifier *verifier, SlotType expected) {
    SlotType found = operand_pop_slot(verifier);
    if (slot_is_wide(expected) && (found == SLOT_SECOND_HALF || verifier->current.depth == 0)) {
        found = operand_pop_slot(verifier);
    }
    if (!slot_is_assignable(verifier, found, expected)) {
        operand_fail(verifier, found, slot_description(verifier, expected), NULL);
        return SLOT_TOP;
    }
    return found;
}

SlotType operand_pop_reference(Verifier *verifier) {
    SlotType found = operand_pop_slot(verifier);
    if (!slot_is_reference(found)) {
        operand_fail(verifier, found, "reference type", NULL);
        return SLOT_TOP;
    }
    return found;
}

static bool fail_local_index(Verifier *verifier, uint32_t index, const char *problem) {
    return verifier_fail(verifier, arena_format(verifier->arena, "Local index %u is invalid", index), "%s", problem);
}

static bool has_local(Verifier *verifier, uint32_t index, SlotType type) {
    return LIKELY(index + slot_is_wide(type) < verifier->code->max_locals) ||
           fail_local_index(verifier, index, "Local variable table overflow");
}

SlotType local_read(Verifier *verifier, uint32_t index, SlotType expected) {
    if (slot_is_wide(expected) && index + 1 >= verifier->current.local_count) {
        fail_local_index(verifier, index, "get long/double overflows locals");
    }
    if (!has_local(verifier, index, expected)) {
        return SLOT_TOP;
    }
    const SlotType *locals = verifier->current.locals;
    SlotType found = locals[index];
    if (expected == SLOT_OBJECT ? slot_is_reference(found) : found == expected) {
        return found;
    }
    const char *description = expected == SLOT_OBJECT ? "reference type" : slot_description(verifier, expected);
    verifier_fail(verifier, mismatch(verifier, found, "locals", index, description), "Bad local variable type");
    return SLOT_TOP;
}

// Overwriting half of a long or double spoils the other half.
static void set_local(TypeFrame *frame, uint32_t index, SlotType type) {
    if (slot_is_wide(frame->locals[index])) {
        frame->locals[index + 1] = SLOT_TOP;
    } else if (frame->locals[index] == SLOT_SECOND_HALF) {
        frame->locals[index - 1] = SLOT_TOP;
    }
    frame->locals[index] = type;
    frame->local_count = MAX(frame->local_count, index + 1);
}

void local_write(Verifier *verifier, uint32_t index, SlotType type) {
    if (!has_local(verifier, index, type) || verifier->current.locals[index] == type) {
        return;
    }
    set_local(&verifier->current, index, type);
    if (slot_is_wide(type)) {
        set_local(&verifier->current, index + 1, SLOT_SECOND_HALF);
    }
    verifier->have_locals_changed = true;
}

static bool replace_all(SlotType *types, uint32_t count, SlotType old, SlotType new) {
    bool found = false;
    for (uint32_t i = 0; i < count; i++) {
        found |= types[i] == old;
        types[i] = types[i] == old ? new : types[i];
    }
    return found;
}

void type_frame_initialize(Verifier *verifier, SlotType uninitialized, SlotType initialized) {
    TypeFrame *frame = &verifier->current;
    verifier_spend(verifier, frame->local_count + frame->depth);
    verifier->have_locals_changed |= replace_all(frame->locals, frame->local_count, uninitialized, initialized);
    replace_all(frame->stack, frame->depth, uninitialized, initialized);
    if (uninitialized == SLOT_UNINITIALIZED_THIS) {
        frame->is_this_uninitialized = false;
    }
}

void type_frame_adopt(Verifier *verifier, const TypeFrame *declared) {
    TypeFrame *frame = &verifier->current;
    verifier_spend(verifier, frame->local_count + declared->local_count + declared->depth);
    for (uint32_t i = 0; i < MAX(frame->local_count, declared->local_count); i++) {
        frame->locals[i] = i < declared->local_count ? declared->locals[i] : SLOT_TOP;
    }
    for (uint32_t i = 0; i < declared->depth; i++) {
        frame->stack[i] = declared->stack[i];
    }
    frame->local_count = declared->local_count;
    frame->depth = declared->depth;
    frame->is_this_uninitialized = declared->is_this_uninitialized;
    verifier->have_locals_changed = true;
}

static const char *slots_mismatch(Verifier *verifier, const SlotType *from, const SlotType *to, uint32_t count,
                                  const char *part) {
    for (uint32_t i = 0; i < count; i++) {
        if (!slot_is_assignable(verifier, from[i], to[i])) {
            const char *expected =
                arena_format(verifier->arena, "%s (stack map, %s[%u])", slot_description(verifier, to[i]), part, i);
            return mismatch(verifier, from[i], part, i, expected);
        }
    }
    return NULL;
}

const char *type_frame_mismatch(Verifier *verifier, const TypeFrame *frame, const TypeFrame *declared) {
    if (frame->depth != declared->depth) {
        return "Current frame's stack size doesn't match stackmap.";
    }
    enum { STEPS_PER_FRAME = 16 };
    verifier_spend(verifier, STEPS_PER_FRAME + declared->local_count + declared->depth);
    const char *reason = slots_mismatch(verifier, frame->locals, declared->locals, declared->local_count, "locals");
    if (reason == NULL) {
        reason = slots_mismatch(verifier, frame->stack, declared->stack, declared->depth, "stack");
    }
    if (reason == NULL && frame->is_this_uninitialized && !declared->is_this_uninitialized) {
        reason = "Current frame's flags are not assignable to stack map frame's.";
    }
    return reason;
}
