// Finds duplicates among pairs of byte strings.
#ifndef CORTADO_CLASSFILE_PAIR_SET_H
#define CORTADO_CLASSFILE_PAIR_SET_H

#include "base/arena.h"
#include "classfile/constant_pool.h"

typedef struct PairSet {
    struct Pair *pairs;
    uint32_t mask;
} PairSet;

PairSet pair_set_new(Arena *arena, uint32_t most_pairs);
bool pair_set_has(const PairSet *set, Utf8 first, Utf8 second);
// False if it was there already.
bool pair_set_add(PairSet *set, Utf8 first, Utf8 second);

#endif
