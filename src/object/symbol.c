#include "object/symbol.h"

#include "base/hash_map.h"
#include "os/mutex.h"

#include <stdlib.h>
#include <string.h>

// Enough for the classes of a small program.
enum { INITIAL_CAPACITY = 16 * 1024 };

// The hash is repeated here so that a search reads no other symbol's memory.
typedef struct SymbolRow {
    uint32_t hash;
    MetaOffset symbol;
} SymbolRow;

static Mutex table_lock;
static MetaArena symbol_arena;
static SymbolRow *rows;
static uint32_t capacity;
static uint32_t count;

static void grow_table(void) {
    uint32_t new_capacity = capacity == 0 ? INITIAL_CAPACITY : capacity * 2;
    SymbolRow *new_rows = allocate_zeroed(new_capacity * sizeof(SymbolRow));
    for (uint32_t i = 0; i < capacity; i++) {
        if (rows[i].symbol == 0) {
            continue;
        }
        uint32_t index = rows[i].hash & (new_capacity - 1);
        while (new_rows[index].symbol != 0) {
            index = (index + 1) & (new_capacity - 1);
        }
        new_rows[index] = rows[i];
    }
    free(rows);
    rows = new_rows;
    capacity = new_capacity;
}

// The symbol's row, or else an empty one that may take it.
static SymbolRow *find_row(const char *bytes, size_t length, uint32_t hash) {
    if (count >= capacity / 4 * 3) {
        grow_table();
    }
    for (uint32_t index = hash & (capacity - 1);; index = (index + 1) & (capacity - 1)) {
        SymbolRow *row = &rows[index];
        if (row->symbol == 0) {
            return row;
        }
        const Symbol *symbol = symbol_at(row->symbol);
        if (row->hash == hash && symbol->length == length && memcmp(symbol->text, bytes, length) == 0) {
            return row;
        }
    }
}

static const Symbol *create(MetaArena *arena, const char *bytes, size_t length, uint32_t hash) {
    Symbol *symbol = meta_allocate(arena, META_FIXED, sizeof(Symbol) + length + 1);
    symbol->hash = hash;
    symbol->length = (uint32_t)length;
    memcpy(symbol->text, bytes, length);
    return symbol;
}

const Symbol *symbol_create_private(MetaArena *arena, const char *text) {
    size_t length = strlen(text);
    return create(arena, text, length, hash_bytes(text, length));
}

const Symbol *symbol_intern(const char *bytes, size_t length) {
    uint32_t hash = hash_bytes(bytes, length);
    mutex_lock(&table_lock);
    SymbolRow *row = find_row(bytes, length, hash);
    if (row->symbol == 0) {
        *row = (SymbolRow){hash, meta_offset(create(&symbol_arena, bytes, length, hash))};
        count++;
    }
    const Symbol *symbol = symbol_at(row->symbol);
    mutex_unlock(&table_lock);
    return symbol;
}

const Symbol *symbol_from(const char *text) {
    return symbol_intern(text, strlen(text));
}

const Symbol *symbol_find(const char *bytes, size_t length) {
    uint32_t hash = hash_bytes(bytes, length);
    mutex_lock(&table_lock);
    const Symbol *symbol = meta_address_or_null(find_row(bytes, length, hash)->symbol);
    mutex_unlock(&table_lock);
    return symbol;
}
