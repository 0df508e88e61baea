#include "runtime/loader.h"

#include "object/well_known.h"
#include "runtime/class_keys.h"
#include "runtime/class_roots.h"
#include "runtime/modules.h"
#include <stdlib.h>

Loader boot_loader = {.is_builtin = true, .is_privileged = true, .arena.is_lasting = true};
Mutex classes_lock;

static _Atomic(Loader *) *record_field(Ref class_loader) {
    return object_field(class_loader, well_known_offsets.loader_record);
}

static Loader *create_loader(Ref class_loader) {
    Loader *loader = allocate_zeroed(sizeof(Loader));
    loader->object = class_loader;
    loader->unnamed_module = module_create(loader, NULL);
    loader->next = boot_loader.next;
    boot_loader.next = loader;
    return loader;
}

Loader *loader_find(Ref class_loader) {
    // Acquire, paired with the release in loader_of.
    return atomic_load_explicit(record_field(class_loader), memory_order_acquire);
}

Loader *loader_of(Ref class_loader) {
    if (class_loader == REF_NULL) {
        return &boot_loader;
    }
    Loader *loader = loader_find(class_loader);
    if (loader != NULL) {
        return loader;
    }
    mutex_lock(&classes_lock);
    loader = atomic_load_explicit(record_field(class_loader), memory_order_relaxed);
    if (loader == NULL) {
        loader = create_loader(class_loader);
        atomic_store_explicit(record_field(class_loader), loader, memory_order_release);
    }
    mutex_unlock(&classes_lock);
    return loader;
}

void loader_make_builtin(Loader *loader) {
    loader->is_builtin = true;
    loader->arena.is_lasting = true;
}

Class *loader_find_class(Loader *loader, const Symbol *name) {
    mutex_lock(&loader->lock);
    Class *class = hash_map_get(&loader->classes, meta_offset(name));
    mutex_unlock(&loader->lock);
    return class;
}

void loader_add_name(Loader *loader, Class *class) {
    mutex_lock(&loader->lock);
    hash_map_put(&loader->classes, class->name, class);
    mutex_unlock(&loader->lock);
}

void loader_adopt(Thread *self, Class *class, Ref mirror) {
    ClassState *state = class_state(class);
    state->next_in_loader = state->loader->first_class;
    state->loader->first_class = meta_offset(class);
    class_keys_add(class);
    state->mirror = mirror;
    class_root_added(self, class, mirror);
}

void loaders_visit_classes(void (*visit)(Class *class, void *context), void *context) {
    for (Loader *loader = &boot_loader; loader != NULL; loader = loader->next) {
        for (MetaOffset class = loader->first_class; class != 0; class = class_state(class_at(class))->next_in_loader) {
            visit(class_at(class), context);
        }
    }
}

void loader_release(Loader *loader) {
    hash_map_release(&loader->classes);
    hash_map_release(&loader->packages);
    hash_map_release(&loader->constraints);
    meta_arena_release(&loader->arena);
    free(loader);
}
