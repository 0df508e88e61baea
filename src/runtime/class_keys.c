#include "runtime/class_keys.h"

#include "runtime/loader.h"

static HashMap classes_by_key; // Lacks a key that two classes have had, until all that have it are gone.
static HashMap sharer_counts;  // How many classes have such a key.

static uint64_t mix(uint64_t key, uint64_t value) {
    return hash_bytes_64(&value, sizeof value, key);
}

// A method without an access modifier is overridden only within its loader, however many classes lie between.
static uint64_t mix_superclass_loaders(uint64_t key, const Class *class) {
    for (const Class *super = class_super(class); super != NULL; super = class_super(super)) {
        key = class_loader(super) == class_loader(class) ? mix(key, super->depth) : key;
    }
    return key;
}

uint64_t class_compute_key(const Class *class, uint64_t seed) {
    const Loader *loader = class_loader(class);
    uint64_t loader_kind = (uint64_t)(loader == &boot_loader) + loader->is_privileged + loader->is_builtin;
    uint64_t key = mix(seed, loader_kind << 16 | class->flags);
    if (class->super != 0) {
        key = mix_superclass_loaders(mix(key, class_super(class)->key), class);
    }
    for (uint32_t i = 0; i < class->interface_count; i++) {
        const Class *interface = class_interface(class, i);
        key = mix(key, interface->key + (class_loader(interface) == loader));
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

static uintptr_t sharer_count(uint64_t key) {
    return class_with_key(key) != NULL ? 1 : (uintptr_t)hash_map_get(&sharer_counts, key);
}

void class_keys_add(Class *class) {
    uintptr_t others = sharer_count(class->key);
    if (others == 0) {
        hash_map_put(&classes_by_key, class->key, class);
    } else {
        hash_map_remove(&classes_by_key, class->key);
        hash_map_put(&sharer_counts, class->key, (void *)(others + 1));
    }
}

void class_keys_remove(const Class *class) {
    uintptr_t others = sharer_count(class->key) - 1;
    if (others == 0) {
        hash_map_remove(&classes_by_key, class->key);
        hash_map_remove(&sharer_counts, class->key);
    } else {
        hash_map_put(&sharer_counts, class->key, (void *)others);
    }
}

Class *class_with_key(uint64_t key) {
    return hash_map_get(&classes_by_key, key);
}
