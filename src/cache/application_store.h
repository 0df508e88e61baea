// The warm cache's file for this application: what earlier runs left in it, and what this run adds.
// Only active threads call these, and none reaches a safepoint.
#ifndef CORTADO_CACHE_APPLICATION_STORE_H
#define CORTADO_CACHE_APPLICATION_STORE_H

#include "cache/code_store.h"

extern CodeStore application_store;

// Keys tell apart classes that differ by chance, but a class can be built to have another's. So under a security
// manager, where classes may be hostile, nothing is looked up or saved by a key.
bool keys_can_be_trusted(void);
// Null if there is no such entry that may be used.
const StoreEntry *application_store_find(uint64_t key);

// One of these comes first. The second collects entries for a store of the boot image instead, whose path lasts.
void application_store_open(const char *name, uint64_t key);
void application_store_redirect(const char *installed_path, uint64_t key);

// False until then, and if there is nowhere to write.
bool application_store_is_writable(void);
// Pads the bytes as the store needs.
void application_store_add(uint64_t key, uint8_t rank, Text *bytes);
// Whether this run has added enough to be worth a new file.
bool application_store_has_grown(void);
// With the world stopped.
void application_store_write(void);

#endif
