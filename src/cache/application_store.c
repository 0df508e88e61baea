#include "cache/application_store.h"

#include "cache/cache_folder.h"
#include "cache/store_writer.h"
#include "os/mutex.h"
#include "runtime/jdk_hooks.h"

enum {
    MIN_NEW_ENTRIES = 8,
    MIN_NEW_PER_THOUSAND = 4,
    // What this run had no use for may be what another input needs, so it outlasts a few rewritings. What is
    // not code is wanted more rarely.
    MAX_CODE_AGE = 4,
    MAX_OTHER_AGE = 32,
};

CodeStore application_store;

static Mutex writer_lock;
static StoreWriter writer;

bool keys_can_be_trusted(void) {
    return !jdk_hooks.has_security_manager();
}

const StoreEntry *application_store_find(uint64_t key) {
    const StoreEntry *entry = code_store_find(&application_store, key);
    return entry != NULL && keys_can_be_trusted() ? entry : NULL;
}

void application_store_open(const char *name, uint64_t key) {
    SCOPED_ARENA(arena);
    code_store_open(&application_store, cache_path_to_read(&arena, name), key, false);
    mutex_lock(&writer_lock);
    writer = (StoreWriter){.key = key, .name_in_cache = duplicate_string(name)};
    mutex_unlock(&writer_lock);
}

void application_store_redirect(const char *installed_path, uint64_t key) {
    writer = (StoreWriter){.key = key, .installed_path = installed_path};
}

bool application_store_is_writable(void) {
    mutex_lock(&writer_lock);
    bool is_writable = (writer.name_in_cache != NULL || writer.installed_path != NULL) && !writer.has_failed;
    mutex_unlock(&writer_lock);
    return is_writable && keys_can_be_trusted();
}

void application_store_add(uint64_t key, uint8_t rank, Text *bytes) {
    if (!application_store_is_writable()) {
        return;
    }
    static const char padding[STORE_ALIGNMENT];
    text_append_bytes(bytes, padding, align_up(bytes->length, STORE_ALIGNMENT) - bytes->length);
    mutex_lock(&writer_lock);
    store_writer_add(&writer, (StoreEntry){.key = key, .size = (uint32_t)bytes->length, .rank = rank}, bytes->bytes);
    mutex_unlock(&writer_lock);
}

bool application_store_has_grown(void) {
    return writer.entries.count >=
           MAX((size_t)MIN_NEW_ENTRIES, (size_t)application_store.count * MIN_NEW_PER_THOUSAND / 1000);
}

static void carry_over(const StoreEntry *old, Arena *arena) {
    EntryStatus status = code_store_state(&application_store, old)->status;
    StoreEntry entry = *old;
    entry.age = status == ENTRY_USED ? 1 : entry.age + 1;
    if (status == ENTRY_STALE || entry.age > (entry.rank == 0 ? MAX_OTHER_AGE : MAX_CODE_AGE)) {
        return;
    }
    const void *bytes = code_store_read(&application_store, old, arena);
    if (bytes != NULL) {
        store_writer_add(&writer, entry, bytes);
    }
}

void application_store_write(void) {
    SCOPED_ARENA(arena);
    // Backwards, so that of two versions the newer is again the later.
    for (uint32_t i = application_store.count; i-- > 0;) {
        carry_over(&application_store.entries[i], &arena);
        arena_reset(&arena);
    }
    store_writer_finish(&writer);
}
