#include "runtime/class_keys.h"

#include "runtime/loader.h"

static HashMap classes_by_key;
static char ambiguous;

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
