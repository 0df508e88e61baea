// A file of saved code, profiles and checked classes. Each entry has its own checksum and is read only when it is
// wanted, so a store costs nothing for what a run does not use, and damage loses only what it touches.
#ifndef CORTADO_CACHE_CODE_STORE_H
#define CORTADO_CACHE_CODE_STORE_H

#include "cache/saved_code.h"

enum { STORE_ALIGNMENT = 8 };

typedef struct StoreEntry {
    uint64_t key;      // Of a place in a method, of a class, or of a class file.
    uint32_t position; // In units of STORE_ALIGNMENT.
    uint32_t size;
    uint32_t checksum;
    uint8_t rank; // Higher for better code; 0 for all that is not code.
    uint8_t age;  // The times that the file has been rewritten since the entry was of use.
    uint16_t padding;
} StoreEntry;

// The file has the entries' bytes, then the table of entries, then this.
typedef struct StoreTrailer {
    uint64_t count;
    uint64_t checksum; // Of the table, starting from the file's key.
} StoreTrailer;

typedef enum EntryStatus { ENTRY_UNUSED, ENTRY_USED, ENTRY_STALE } EntryStatus;

// What this run has made of an entry. Threads race for it without a lock: the worst outcome is an attempt too many or
// too few.
typedef struct EntryState {
    AwaitedClass awaited;
    uint8_t status; // EntryStatus
} EntryState;

// A zeroed one is empty. Other threads may search it while it is being opened.
typedef struct CodeStore {
    int descriptor;
    _Atomic uint32_t count;
    const StoreEntry *entries; // Sorted by key, and for each the best and newest first.
    EntryState *states;
} CodeStore;

// The path may be null.
bool code_store_open(CodeStore *store, const char *path, uint64_t key, bool is_installed);
// The first entry with the key, and the one after that; or null.
const StoreEntry *code_store_find(const CodeStore *store, uint64_t key);
const StoreEntry *code_store_next(const CodeStore *store, const StoreEntry *entry);
// Null if the entry is damaged.
const void *code_store_read(const CodeStore *store, const StoreEntry *entry, Arena *arena);

static inline EntryState *code_store_state(const CodeStore *store, const StoreEntry *entry) {
    return &store->states[entry - store->entries];
}

#endif
