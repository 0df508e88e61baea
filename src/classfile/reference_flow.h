// Which slots of an interpreted frame hold references: those that do on every path to an instruction,
// whether or not anything reads them again. Slots are the locals, then the operand stack.
#ifndef CORTADO_CLASSFILE_REFERENCE_FLOW_H
#define CORTADO_CLASSFILE_REFERENCE_FLOW_H

#include "classfile/flow.h"

typedef struct ReferenceFlow ReferenceFlow;

typedef struct SlotKinds {
    uint32_t stack_depth;
    uint64_t *references; // A base/bit_set.h of max_locals + stack_depth slots.
} SlotKinds;

// Inside a subroutine, a local may hold a reference for one caller and not for another. Only the
// frame knows the caller: `read` gives the bci that the return address in a slot stands for. It gives 0 for one
// that compiled code has dropped because no ret can follow, and then nothing of that caller is read again.
typedef struct ReturnAddresses {
    uint32_t (*read)(void *frame, uint32_t slot);
    void *frame;
} ReturnAddresses;

// Whether the analysis of verified code stays within classfile/budget.h. A collection cannot give it up, so a method
// for which it does not must never run. For all but huge methods the answer follows from their sizes.
bool reference_flow_is_affordable(const Code *code, const char *descriptor, bool is_static);

// `flow` is entered at bci 0.
ReferenceFlow *reference_flow_analyze(Arena *arena, const Flow *flow, const char *descriptor, bool is_static);
// The state just before the reachable instruction at `bci`, in the arena of the analysis. If
// `addresses` is null, it says what holds for all callers of subroutines.
SlotKinds reference_flow_at(ReferenceFlow *analysis, uint32_t bci, const ReturnAddresses *addresses);
// Adds the slots of a method's reference arguments to a bit set.
void reference_flow_mark_arguments(uint64_t *references, const char *descriptor, bool is_static);

#endif
