// Which locals may be read, before they are written, on some path from an instruction, through
// handlers too. A long or double is live at its lower index only. Inside a subroutine, what is read only
// after it has returned is left out. Before a jsr, that counts even if the subroutine writes it.
#ifndef CORTADO_CLASSFILE_LIVENESS_H
#define CORTADO_CLASSFILE_LIVENESS_H

#include "classfile/flow.h"

typedef struct Liveness Liveness;

Liveness *liveness_compute(Arena *arena, const Flow *flow);
// For a debugger: from now on the `defined` locals (classfile/defined_locals.h) are live at a block's start too, and
// all locals inside it.
void liveness_keep(Liveness *liveness, const uint64_t *defined);
// The locals live just before the reachable instruction at `bci`, as a base/bit_set.h that is valid
// until the next call. Asking in ascending order through a block takes linear time in all.
const uint64_t *liveness_at(Liveness *liveness, uint32_t bci);

#endif
