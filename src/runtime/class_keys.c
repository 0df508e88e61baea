#include "runtime/class_keys.h"

#include "runtime/loader.h"

static HashMap classes_by_key;
static char ambiguous;

static uint64_t mix(uint64_t key, uint64_t value) {
    return hash_bytes_64(&value, sizeof value, key);
}

// Whether the two share a loader decides what overrides what.
static uint64_t mix_supertype(uint64_t key, const Class *class, const Class *super) {
    return mix(key, super->key + (class_loader(class) == class_loader(super)));
}

uint64_t class_compute_key(const Class *class, uint64_t seed) {
    const Loader *loader = class_loader(class);
    uint64_t loader_kind = (uint64_t)(loader == &boot_loader) + loader->is_privileged + loader->is_builtin;
    uint64_t key = mix(seed, loader_kind << 16 | class->flags);
    if (class->super != 0) {
        key = mix_supertype(key, class, class_super(class));
    }
    for (uint32_t i = 0; i < class->interface_count; i++) {
        key = mix_supertype(key, class, class_interface(class, i));
    }
    return key | 1;
}

uint64_t method_key(const Method *method) {
    uint64_t signature = (uint64_t)symbol_at(method->name)->hash << 32 | symbol_at(method->descriptor)->hash;
    const Class *holder = method_holder(method);
    uint64_t index = method->attributes == 0 ? 0 : (uint64_t)(method - class_method(holder, 0));
    return mix(holder->key + index, signature) | 1;
}

uint64_t method_place_key(const Method *method, int32_t place) {
    const Class *holder = method_holder(method);
    return mix(holder->key, (uint64_t)(method - class_method(holder, 0)) << 32 | (uint32_t)place);
}

void class_keys_add(Class *class) {
    bool is_first = hash_map_get(&classes_by_key, class->key) == NULL;
    hash_map_put(&classes_by_key, class->key, is_first ? (void *)class : &ambiguous);
}

void class_keys_remove(const Class *class) {
    if (hash_map_get(&classes_by_key, class->key) == class) {
        hash_map_remove(&classes_by_key, class->key);
    }
}

Class *class_with_key(uint64_t key) {
    void *found = hash_map_get(&classes_by_key, key);
    return found == &ambiguous ? NULL : found;
}
