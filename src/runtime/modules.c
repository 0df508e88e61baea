// A module's reads and a package's exports are under the lock of the loader that has them.
#include "runtime/modules.h"

#include "gc/barrier.h"
#include "object/well_known.h"
#include <stdlib.h>

#include <string.h>

Module *java_base_module;

Module *module_create(Loader *loader, const Symbol *name) {
    Module *module = allocate_zeroed(sizeof(Module));
    module->name = symbol_give(&loader->arena, symbol_retain(name));
    module->loader = loader;
    mutex_lock(&loader->lock);
    module->next = loader->modules;
    loader->modules = module;
    mutex_unlock(&loader->lock);
    return module;
}

void module_set_object(Thread *self, Module *module, Ref object) {
    module->object = object;
    OBJECT_FIELD(Module *, object, well_known_offsets.module_record) = module;
    if (module != java_base_module && module != boot_loader.unnamed_module) {
        return;
    }
    mutex_lock(&classes_lock);
    for (MetaOffset next = boot_loader.first_class; next != 0; next = class_state(class_at(next))->next_in_loader) {
        if (class_module(class_at(next)) == module) {
            object_store_ref(self, class_mirror(class_at(next)), well_known_offsets.mirror_module, object);
        }
    }
    mutex_unlock(&classes_lock);
}

Ref module_object(const Module *module) {
    if (module->name == NULL && module->loader != &boot_loader) {
        return object_load_ref(module->loader->object, well_known_offsets.loader_unnamed_module);
    }
    return module->object;
}

Module *module_of(Ref object) {
    Module *module = OBJECT_FIELD(Module *, object, well_known_offsets.module_record);
    if (module != NULL || object_load_ref(object, well_known_offsets.module_name) != REF_NULL) {
        return module;
    }
    return loader_of(object_load_ref(object, well_known_offsets.module_loader))->unnamed_module;
}

Module *module_find(Loader *loader, const Symbol *name) {
    mutex_lock(&loader->lock);
    Module *module = loader->modules;
    while (module != NULL && module->name != name) {
        module = module->next;
    }
    mutex_unlock(&loader->lock);
    return module;
}

static void add_to_set(Loader *owner, HashMap *set, Module *module) {
    mutex_lock(&owner->lock);
    hash_map_put(set, (uintptr_t)module, module);
    mutex_unlock(&owner->lock);
}

static bool is_in_set(Loader *owner, const HashMap *set, const Module *module) {
    mutex_lock(&owner->lock);
    bool found = hash_map_get(set, (uintptr_t)module) != NULL;
    mutex_unlock(&owner->lock);
    return found;
}

void module_add_reads(Module *module, Module *other) {
    if (other == NULL) {
        module->reads_all_unnamed = true;
    } else if (module->name != NULL && other != java_base_module) {
        add_to_set(module->loader, &module->reads, other);
    }
}

bool module_reads(const Module *module, const Module *other) {
    return module == other || module->name == NULL || other == java_base_module ||
           (other->name == NULL && module->reads_all_unnamed) || is_in_set(module->loader, &module->reads, other);
}

static PackageSource *package_source;

void packages_use_source(PackageSource *source) {
    mutex_lock(&boot_loader.lock);
    package_source = source;
    for (uint32_t i = 0; i < boot_loader.packages.capacity; i++) {
        if (boot_loader.packages.entries[i].key != 0) {
            source(&boot_loader, boot_loader.packages.entries[i].value);
        }
    }
    mutex_unlock(&boot_loader.lock);
}

// Without a module, null if there is no such package.
Package *package_find_or_create(Loader *loader, const Symbol *name, Module *module) {
    mutex_lock(&loader->lock);
    Package *package = hash_map_get(&loader->packages, meta_offset(name));
    Package draft = {.name = name, .module = module};
    if (package == NULL && ((package_source != NULL && package_source(loader, &draft)) || module != NULL)) {
        package = meta_allocate(&loader->arena, META_RUN, sizeof(Package));
        *package = draft;
        symbol_give(&loader->arena, symbol_retain(name));
        hash_map_put(&loader->packages, meta_offset(name), package);
    }
    mutex_unlock(&loader->lock);
    return package;
}

Package *package_find(Loader *loader, const Symbol *name) {
    return package_find_or_create(loader, name, NULL);
}

const Symbol *package_name_of(const Symbol *class_name) {
    const char *slash = memrchr(class_name->text, '/', class_name->length);
    return symbol_intern(class_name->text, slash == NULL ? 0 : (size_t)(slash - class_name->text));
}

Package *package_for_class(Loader *loader, const Symbol *name) {
    bool is_early = loader == &boot_loader && java_base_module->object == REF_NULL;
    Package *package = package_find_or_create(loader, name, is_early ? java_base_module : loader->unnamed_module);
    package->has_classes = true;
    return package;
}

void package_export_to(Package *package, Module *module) {
    add_to_set(package->module->loader, &package->exported_to, module);
}

bool package_is_exported_to(const Package *package, const Module *module) {
    const Module *owner = package->module;
    return package->is_exported || owner == module || owner->name == NULL || owner->is_open ||
           (module->name == NULL && package->is_exported_to_unnamed) ||
           is_in_set(owner->loader, &package->exported_to, module);
}

static bool is_dying_module(uint64_t key, void *module) {
    (void)key;
    return ((const Module *)module)->loader->is_dying;
}

static void forget_dying_members(HashMap *set) {
    if (set->count != 0) {
        hash_map_remove_if(set, is_dying_module);
    }
}

static void change_sets_of(Loader *loader, void (*change)(HashMap *set)) {
    mutex_lock(&loader->lock);
    for (Module *module = loader->modules; module != NULL; module = module->next) {
        change(&module->reads);
    }
    for (uint32_t i = 0; i < loader->packages.capacity; i++) {
        if (loader->packages.entries[i].key != 0) {
            change(&((Package *)loader->packages.entries[i].value)->exported_to);
        }
    }
    mutex_unlock(&loader->lock);
}

void modules_forget_dying(void) {
    for (Loader *loader = &boot_loader; loader != NULL; loader = loader->next) {
        change_sets_of(loader, forget_dying_members);
    }
}

void modules_release(Loader *loader) {
    change_sets_of(loader, hash_map_release);
    while (loader->modules != NULL) {
        Module *module = loader->modules;
        loader->modules = module->next;
        free(module);
    }
}
