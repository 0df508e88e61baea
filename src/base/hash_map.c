#include "base/hash_map.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint32_t hash_bytes(const void *bytes, size_t length) {
    return (uint32_t)XXH3_64bits(bytes, length);
}

uint64_t hash_bytes_64(const void *bytes, size_t length, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes, length, seed);
}

// The entry that holds `key`, or else the empty one where it belongs.
static HashMapEntry *find_entry(const HashMap *map, uint64_t key) {
    uint32_t mask = map->capacity - 1;
    uint32_t index = hash_integer(key) & mask;
    while (map->entries[index].key != key && map->entries[index].key != 0) {
        index = (index + 1) & mask;
    }
    return &map->entries[index];
}

void *hash_map_get(const HashMap *map, uint64_t key) {
    return map->count == 0 ? NULL : find_entry(map, key)->value;
}

static void rebuild(HashMap *map, uint32_t capacity, bool (*is_dead)(uint64_t key, void *value)) {
    HashMap old = *map;
    *map = (HashMap){.entries = allocate_zeroed(capacity * sizeof(HashMapEntry)), .capacity = capacity};
    for (uint32_t i = 0; i < old.capacity; i++) {
        HashMapEntry entry = old.entries[i];
        if (entry.key != 0 && (is_dead == NULL || !is_dead(entry.key, entry.value))) {
            *find_entry(map, entry.key) = entry;
            map->count++;
        }
    }
    free(old.entries);
}

void hash_map_put(HashMap *map, uint64_t key, void *value) {
    ASSERT(key != 0, "0 marks an empty entry");
    if (map->count >= map->capacity / 4 * 3) {
        rebuild(map, MAX(map->capacity * 2, 8U), NULL);
    }
    HashMapEntry *entry = find_entry(map, key);
    map->count += entry->key == 0;
    *entry = (HashMapEntry){key, value};
}

void hash_map_remove(HashMap *map, uint64_t key) {
    HashMapEntry *removed = map->count == 0 ? NULL : find_entry(map, key);
    if (removed == NULL || removed->key == 0) {
        return;
    }
    *removed = (HashMapEntry){0};
    map->count--;
    // A search stops at a gap, so the rest of the cluster must find its places again.
    uint32_t mask = map->capacity - 1;
    for (uint32_t i = ((uint32_t)(removed - map->entries) + 1) & mask; map->entries[i].key != 0; i = (i + 1) & mask) {
        HashMapEntry moved = map->entries[i];
        map->entries[i] = (HashMapEntry){0};
        *find_entry(map, moved.key) = moved;
    }
}

void hash_map_remove_if(HashMap *map, bool (*is_dead)(uint64_t key, void *value)) {
    if (map->count != 0) {
        rebuild(map, map->capacity, is_dead);
    }
}

void hash_map_release(HashMap *map) {
    free(map->entries);
    *map = (HashMap){0};
}
