// Hands out spans of regions of one type and age, as buffers for threads to allocate or copy into.
// The caller holds region_lock, or is alone in a pause.
#ifndef CORTADO_GC_SPACE_H
#define CORTADO_GC_SPACE_H

#include "gc/region.h"

typedef struct Span {
    Ref top;
    Ref end;
} Span;

typedef struct Space {
    uint32_t region; // The one that is being filled, or NO_REGION.
    uint8_t type;    // RegionType
    uint8_t age;
} Space;

// Where objects are promoted to. It keeps its region from one pause to the next.
extern Space old_space;

// Takes between `least` and `wanted` words from the current region. The span is empty if they do not fit.
Span space_take(Space *space, size_t least, size_t wanted);
// Moves on to a new region. False if there is none.
MUST_CHECK bool space_advance(Space *space);
// Takes back the unused rest of a span, or makes it a hole.
void space_return(Space *space, Span rest);

// Does nothing if the span is empty.
void span_make_hole(Span span);

#endif
