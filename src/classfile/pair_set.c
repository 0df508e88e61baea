#include "classfile/pair_set.h"

#include "base/hash_map.h"

typedef struct Pair {
    Utf8 first;
    Utf8 second;
} Pair;

PairSet pair_set_new(Arena *arena, uint32_t most_pairs) {
    size_t capacity = round_up_to_power_of_two((size_t)most_pairs + (most_pairs / 2) + 1);
    return (PairSet){ARENA_NEW(arena, Pair, capacity), (uint32_t)capacity - 1};
}

// Where the pair is, or would go.
static Pair *find_pair(const PairSet *set, Utf8 first, Utf8 second) {
    uint32_t hash = (hash_bytes(first.bytes, first.length) * 31) + hash_bytes(second.bytes, second.length);
    for (;; hash++) {
        Pair *pair = &set->pairs[hash & set->mask];
        if (pair->first.bytes == NULL || (utf8_equals(pair->first, first) && utf8_equals(pair->second, second))) {
            return pair;
        }
    }
}

bool pair_set_has(const PairSet *set, Utf8 first, Utf8 second) {
    return find_pair(set, first, second)->first.bytes != NULL;
}

bool pair_set_add(PairSet *set, Utf8 first, Utf8 second) {
    Pair *pair = find_pair(set, first, second);
    bool is_new = pair->first.bytes == NULL;
    *pair = (Pair){first, second};
    return is_new;
}
