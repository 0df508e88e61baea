// The verifier's types and the rule that says which may stand for which.
#ifndef CORTADO_CLASSFILE_VERIFIER_TYPES_H
#define CORTADO_CLASSFILE_VERIFIER_TYPES_H

#include "classfile/verifier/state.h"

static inline bool slot_is_wide(SlotType type) {
    return type == SLOT_LONG || type == SLOT_DOUBLE;
}

static inline bool slot_is_named(SlotType type) {
    return type >= SLOT_NAMED;
}

// Initialised or not.
static inline bool slot_is_reference(SlotType type) {
    return type >= SLOT_UNINITIALIZED || type == SLOT_NULL || type == SLOT_UNINITIALIZED_THIS;
}

static inline Utf8 slot_name(const Verifier *verifier, SlotType named) {
    return verifier->named.items[named - SLOT_NAMED].name;
}

static inline bool slot_is_array(const Verifier *verifier, SlotType type) {
    return slot_is_named(type) && slot_name(verifier, type).bytes[0] == '[';
}

// For a descriptor's letter other than L and [.
static inline SlotType slot_of_primitive(char letter) {
    switch (letter) {
    case 'J':
        return SLOT_LONG;
    case 'D':
        return SLOT_DOUBLE;
    case 'F':
        return SLOT_FLOAT;
    case 'V':
        return SLOT_VOID;
    default:
        return SLOT_INT;
    }
}

// The name must outlive the verifier.
SlotType slot_of_name(Verifier *verifier, Utf8 name);
SlotType slot_of_class(Verifier *verifier, uint32_t class_index);
// Of a field reference or a dynamic constant.
SlotType slot_of_field(Verifier *verifier, uint32_t index);
const MethodTypes *slots_of_method(Verifier *verifier, Utf8 descriptor);
// The same for a method reference or a call site.
const MethodTypes *slots_of_call(Verifier *verifier, uint32_t index);
// `component` is named.
SlotType slot_array_of(Verifier *verifier, SlotType component);
// SLOT_TOP for an array of primitives.
SlotType slot_component(Verifier *verifier, SlotType array);
uint32_t slot_dimensions(const Verifier *verifier, SlotType named);
// As messages spell it.
const char *slot_description(Verifier *verifier, SlotType type);

// False for ANSWER_NONE too, which ends verification.
bool verifier_accept_answer(Verifier *verifier, Answer answer);
bool slot_is_assignable_slowly(Verifier *verifier, SlotType from, SlotType to);

static inline bool slot_is_assignable(Verifier *verifier, SlotType from, SlotType to) {
    return LIKELY(from == to) || to == SLOT_TOP || slot_is_assignable_slowly(verifier, from, to);
}

#endif
