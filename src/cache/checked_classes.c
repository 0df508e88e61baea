#include "cache/checked_classes.h"

#include "cache/application_store.h"
#include "cache/saved_words.h"
#include "runtime/exceptions.h"
#include "runtime/loading.h"
#include "runtime/verification.h"

// Null unless an earlier run made that entry.
static const StoreEntry *use_entry(uint64_t key) {
    const StoreEntry *entry = source_find(&application_source, key);
    if (entry != NULL) {
        source_state(&application_source, entry)->status = ENTRY_USED;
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

static bool was_verified(Thread *self, Class *class) {
    SCOPED_ARENA(arena);
    const StoreEntry *entry = use_entry(class->key);
    WordReader reader = {entry == NULL ? NULL : code_store_read(&application_source.store, entry, &arena)};
    for (const Symbol *name; reader.next != NULL && (name = words_get_symbol(&reader)) != NULL;) {
        const Class *loaded = class_load(self, class_loader(class), name);
        if (loaded == NULL || loaded->key != words_get_key(&reader)) {
            reader.next = NULL;
        }
    }
    if (entry != NULL && reader.next == NULL) {
        source_state(&application_source, entry)->status = ENTRY_STALE;
    }
    return reader.next != NULL;
}

static void note_verified(const Class *class, Class *const *loaded, uint32_t count) {
    SCOPED_TEXT(entry);
    for (uint32_t i = 0; i < count; i++) {
        words_put_symbol(&entry, symbol_at(loaded[i]->name));
        words_put_key(&entry, loaded[i]->key);
    }
    words_put_symbol(&entry, NULL);
    application_store_add(class->key, 0, &entry);
}

void checked_classes_install(void) {
    static const CheckedClasses service = {was_well_formed, note_well_formed, was_verified, note_verified};
    checked_classes = &service;
}
