#include "cache/checked_classes.h"

#include "base/hash_map.h"
#include "cache/application_store.h"
#include "cache/saved_words.h"
#include "runtime/exceptions.h"
#include "runtime/loading.h"
#include "runtime/verification.h"

// Null unless an earlier run made that entry.
static const StoreEntry *use_entry(uint64_t key) {
    const StoreEntry *entry = application_store_find(key);
    if (entry != NULL) {
        code_store_state(&application_store, entry)->status = ENTRY_USED;
    }
    return entry;
}

static bool was_well_formed(uint64_t file_hash) {
    return use_entry(file_hash) != NULL;
}

static void note_well_formed(uint64_t file_hash) {
    SCOPED_TEXT(nothing);
    application_store_add(file_hash, 0, &nothing);
}

static uint64_t mix_superclasses(uint64_t hash, const Class *class, const HashMap *named, const Loader *loader) {
    for (const Class *super = class_super(class); super != NULL; super = class_super(super)) {
        bool facts[] = {hash_map_get(named, meta_offset(super)) != NULL, class_loader(super) == loader};
        hash = hash_bytes_64(facts, sizeof facts, hash);
    }
    return hash;
}

// Two loaders may define classes with one key, so keys alone do not tell which of these classes extends which, nor
// which superclasses share the verified class's runtime package.
static uint64_t hash_relations(const Class *class, Class *const *loaded, uint32_t count) {
    HashMap named = {0};
    hash_map_put(&named, meta_offset(class), (void *)class);
    for (uint32_t i = 0; i < count; i++) {
        hash_map_put(&named, meta_offset(loaded[i]), loaded[i]);
    }
    uint64_t hash = mix_superclasses(0, class, &named, class_loader(class));
    for (uint32_t i = 0; i < count; i++) {
        hash = mix_superclasses(hash, loaded[i], &named, class_loader(class));
    }
    hash_map_release(&named);
    return hash;
}

// Loads what the verifier did, and returns whether it would learn the same from that.
static bool replay_loads(Thread *self, Arena *arena, const Class *class, WordReader *reader) {
    VECTOR(Class *) all = {0};
    for (const Symbol *name; (name = words_get_symbol(reader)) != NULL;) {
        Class *loaded = class_load(self, class_loader(class), name);
        symbol_release(name);
        if (loaded == NULL || loaded->key != words_get_key(reader)) {
            return false;
        }
        VECTOR_PUSH(arena, &all, loaded);
    }
    return hash_relations(class, all.items, all.count) == words_get_key(reader);
}

static bool was_verified(Thread *self, Class *class) {
    const StoreEntry *entry = use_entry(class->key);
    if (entry == NULL) {
        return false;
    }
    SCOPED_ARENA(arena);
    WordReader reader = {code_store_read(&application_store, entry, &arena)};
    bool holds = reader.next != NULL && replay_loads(self, &arena, class, &reader);
    if (!holds) {
        code_store_state(&application_store, entry)->status = ENTRY_STALE;
    }
    return holds;
}

static void note_verified(const Class *class, Class *const *loaded, uint32_t count) {
    SCOPED_TEXT(entry);
    for (uint32_t i = 0; i < count; i++) {
        words_put_symbol(&entry, symbol_at(loaded[i]->name));
        words_put_key(&entry, loaded[i]->key);
    }
    words_put_symbol(&entry, NULL);
    words_put_key(&entry, hash_relations(class, loaded, count));
    application_store_add(class->key, 0, &entry);
}

void checked_classes_install(void) {
    static const CheckedClasses service = {was_well_formed, note_well_formed, was_verified, note_verified};
    checked_classes = &service;
}
