// A map from non-zero 64-bit keys to pointers, on the C heap. A zeroed one is empty. It has no lock.
// To visit it, read `entries[0 .. capacity)` and skip those whose key is 0.
#ifndef CORTADO_BASE_HASH_MAP_H
#define CORTADO_BASE_HASH_MAP_H

#include "base/common.h"

typedef struct HashMapEntry {
    uint64_t key;
    void *value;
} HashMapEntry;

typedef struct HashMap {
    HashMapEntry *entries;
    uint32_t capacity; // 0 or a power of two.
    uint32_t count;
} HashMap;

// Null if the key is absent.
void *hash_map_get(const HashMap *map, uint64_t key);
void hash_map_put(HashMap *map, uint64_t key, void *value);
void hash_map_remove(HashMap *map, uint64_t key);
// Removes every entry for which `is_dead` holds.
void hash_map_remove_if(HashMap *map, bool (*is_dead)(uint64_t key, void *value));
void hash_map_release(HashMap *map);

// Spreads the bits of `key` over the result.
static inline uint32_t hash_integer(uint64_t key) {
    return (uint32_t)(((key ^ (key >> 32)) * 0x9e3779b97f4a7c15U) >> 32);
}

// The same in every run.
uint32_t hash_bytes(const void *bytes, size_t length);
uint64_t hash_bytes_64(const void *bytes, size_t length, uint64_t seed);

#endif
