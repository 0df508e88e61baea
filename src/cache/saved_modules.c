#include "cache/saved_modules.h"

#include "object/well_known.h"

// A set of modules, as its size and their positions in the list.
static void save_set(Module *const *modules, uint32_t count, const HashMap *set, Text *stream) {
    SCOPED_TEXT(members);
    for (uint32_t i = 0; i < count && set->count != 0; i++) {
        if (hash_map_get(set, (uintptr_t)modules[i]) != NULL) {
            words_put(&members, i);
        }
    }
    words_put_bytes(stream, text_string(&members), members.length);
}

static void save_packages(Module *const *modules, uint32_t count, const Module *module, Text *stream) {
    const HashMap *packages = &module->loader->packages;
    for (uint32_t i = 0; i < packages->capacity; i++) {
        const Package *package = packages->entries[i].value;
        if (package != NULL && package->module == module) {
            words_put_symbol(stream, package->name);
            words_put(stream, package->is_exported);
            save_set(modules, count, &package->exported_to, stream);
        }
    }
    words_put_symbol(stream, NULL);
}

void modules_save(Module *const *modules, uint32_t count, Text *stream) {
    words_put(stream, count);
    for (uint32_t i = 0; i < count; i++) {
        words_put_symbol(stream, modules[i]->name);
        words_put_symbol(stream, modules[i]->version);
        words_put_symbol(stream, modules[i]->location);
        words_put(stream, modules[i]->is_open);
    }
    for (uint32_t i = 0; i < count; i++) {
        save_set(modules, count, &modules[i]->reads, stream);
        save_packages(modules, count, modules[i], stream);
    }
}

static Module *restore_module(Thread *self, WordReader *reader, Ref object) {
    const Symbol *name = words_get_symbol(reader);
    Loader *loader = loader_of(object_load_ref(object, well_known_offsets.module_loader));
    Module *module = name == java_base_module->name ? java_base_module : module_create(loader, name);
    module->version = words_get_symbol(reader);
    module->location = words_get_symbol(reader);
    module->is_open = words_get(reader);
    module_set_object(self, module, object);
    return module;
}

static uint32_t read_set_size(WordReader *reader) {
    return words_get(reader) / sizeof(uint32_t);
}

static void restore_relations(WordReader *reader, Module *const *modules, Module *module) {
    for (uint32_t left = read_set_size(reader); left > 0; left--) {
        module_add_reads(module, modules[words_get(reader)]);
    }
    for (const Symbol *name; (name = words_get_symbol(reader)) != NULL;) {
        Package *package = package_find_or_create(module->loader, name, module);
        package->is_exported = words_get(reader);
        for (uint32_t left = read_set_size(reader); left > 0; left--) {
            package_export_to(package, modules[words_get(reader)]);
        }
    }
}

void modules_restore(Thread *self, WordReader *reader, Ref objects, int32_t first) {
    SCOPED_ARENA(arena);
    int32_t count = (int32_t)words_get(reader);
    Module **modules = ARENA_NEW(&arena, Module *, count);
    for (int32_t i = 0; i < count; i++) {
        modules[i] = restore_module(self, reader, array_load_ref(objects, first + i));
    }
    for (int32_t i = 0; i < count; i++) {
        restore_relations(reader, modules, modules[i]);
    }
}
