// Which instruction pushed each operand, for messages that describe a value. The analysis is as rough as
// HotSpot's, since its messages show that: it stops as soon as it has reached the instruction in question.
#ifndef CORTADO_CLASSFILE_ORIGINS_H
#define CORTADO_CLASSFILE_ORIGINS_H

#include "base/arena.h"
#include "classfile/code.h"

enum { ORIGIN_UNKNOWN = -1 };

typedef struct Origins Origins;

// For verified code. Answers are for `bci` and the instructions that lead to it.
Origins *origins_trace(Arena *arena, const Code *code, uint32_t bci);
// The bci that pushed the slot which lies `depth` below the top of the stack just before `bci`.
int32_t origins_of_operand(const Origins *origins, uint32_t bci, uint32_t depth);
// Whether the local seems to have its first value still.
bool origins_is_unwritten(const Origins *origins, uint32_t bci, uint32_t local);

#endif
