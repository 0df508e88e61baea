#include "object/symbol.h"

#include "base/hash_map.h"
#include "classfile/constant_pool.h"
#include "os/mutex.h"

#include <stdlib.h>
#include <string.h>

// Enough for the classes of a small program, most of which the boot image has.
enum { INITIAL_CAPACITY = 16 * 1024 };
// A freed symbol's room goes to the next of its size. Beyond FINE_SIZES steps, sizes are powers of two.
enum { SIZE_STEP = 8, FINE_SIZES = 32, SIZE_CLASS_COUNT = FINE_SIZES + 64 };
// A count of holds that has come this far stays there.
#define HELD_FOR_EVER UINT32_MAX

// The hash is repeated here so that a search reads no other symbol's memory.
typedef struct SymbolRow {
    uint32_t hash;
    MetaOffset symbol;
} SymbolRow;

static Mutex table_lock;
static MetaArena symbol_arena;
static SymbolRow *rows;
static uint32_t *holds; // One count for each row. They are apart since the boot image needs none.
static uint32_t capacity;
static uint32_t count;
static SymbolSnapshot adopted;
static MetaOffset free_symbols[SIZE_CLASS_COUNT]; // Linked through Symbol.hash.

static uint32_t empty_row_for(const SymbolRow *table, uint32_t mask, uint32_t hash) {
    uint32_t index = hash & mask;
    while (table[index].symbol != 0) {
        index = (index + 1) & mask;
    }
    return index;
}

static void grow_table(void) {
    uint32_t new_capacity =
        capacity == 0 ? (adopted.rows == 0 ? INITIAL_CAPACITY : INITIAL_CAPACITY / 16) : capacity * 2;
    SymbolRow *new_rows = allocate_zeroed(new_capacity * (sizeof(SymbolRow) + sizeof *holds));
    uint32_t *new_holds = (uint32_t *)(new_rows + new_capacity);
    for (uint32_t i = 0; i < capacity; i++) {
        if (rows[i].symbol != 0) {
            uint32_t index = empty_row_for(new_rows, new_capacity - 1, rows[i].hash);
            new_rows[index] = rows[i];
            new_holds[index] = holds[i];
        }
    }
    free(rows);
    rows = new_rows;
    holds = new_holds;
    capacity = new_capacity;
}

static bool has_text(const Symbol *symbol, const char *bytes, size_t length) {
    return symbol->length == length && memcmp(symbol->text, bytes, length) == 0;
}

// The table comes into being here.
static void reserve_row(void) {
    if (count >= capacity / 4 * 3) {
        grow_table();
    }
}

// The symbol's row, or else an empty one.
static SymbolRow *find_row(const char *bytes, size_t length, uint32_t hash) {
    reserve_row();
    for (uint32_t index = hash;; index++) {
        SymbolRow *row = &rows[index & (capacity - 1)];
        if (row->symbol == 0 || (row->hash == hash && has_text(symbol_at(row->symbol), bytes, length))) {
            return row;
        }
    }
}

// In a snapshot's row. Never 0.
static uint32_t place_of(MetaOffset symbol) {
    return (uint32_t)(symbol - DATA_ZONE_START) / SIZE_STEP + 1;
}

static const Symbol *symbol_in_place(uint32_t place) {
    return symbol_at((MetaOffset)DATA_ZONE_START + ((place - 1) * SIZE_STEP));
}

// It never changes, so it needs no lock.
static const Symbol *find_adopted(const char *bytes, size_t length, uint32_t hash) {
    const uint32_t *table = meta_address_or_null(adopted.rows);
    for (uint32_t index = hash, row; table != NULL && (row = table[index & (adopted.capacity - 1)]) != 0; index++) {
        const Symbol *symbol = symbol_in_place(row & adopted.place_mask);
        if (((row ^ hash) & ~adopted.place_mask) == 0 && has_text(symbol, bytes, length)) {
            return symbol;
        }
    }
    return NULL;
}

static size_t room_for(size_t length) {
    size_t size = align_up(offsetof(Symbol, text) + length + 1, SIZE_STEP);
    return size <= (size_t)FINE_SIZES * SIZE_STEP ? size : round_up_to_power_of_two(size);
}

static MetaOffset *free_list_for(size_t length) {
    size_t size = room_for(length);
    return &free_symbols[size / SIZE_STEP <= FINE_SIZES ? size / SIZE_STEP : FINE_SIZES + (size_t)__builtin_ctzl(size)];
}

static Symbol *allocate(size_t length) {
    MetaOffset *list = free_list_for(length);
    if (*list == 0) {
        return meta_allocate(&symbol_arena, META_FIXED, room_for(length));
    }
    Symbol *symbol = meta_address(*list);
    *list = symbol->hash;
    return symbol;
}

static const Symbol *fill(Symbol *symbol, const char *bytes, size_t length, uint32_t hash) {
    symbol->hash = hash;
    symbol->length = (uint32_t)length;
    memcpy(symbol->entry, (uint8_t[]){CONSTANT_UTF8, (uint8_t)(length >> 8), (uint8_t)length}, sizeof symbol->entry);
    memcpy(symbol->text, bytes, length);
    symbol->text[length] = '\0';
    return symbol;
}

const Symbol *symbol_create_private(MetaArena *arena, const char *text) {
    size_t length = strlen(text);
    Symbol *symbol = meta_allocate(arena, META_FIXED, offsetof(Symbol, text) + length + 1);
    return fill(symbol, text, length, hash_bytes(text, length));
}

// Null for an empty row.
static const Symbol *hold(const SymbolRow *row) {
    uint32_t *row_holds = &holds[row - rows];
    *row_holds += row->symbol != 0 && *row_holds != HELD_FOR_EVER;
    return meta_address_or_null(row->symbol);
}

const Symbol *symbol_intern(const char *bytes, size_t length) {
    uint32_t hash = hash_bytes(bytes, length);
    const Symbol *symbol = find_adopted(bytes, length, hash);
    if (symbol != NULL) {
        return symbol;
    }
    mutex_lock(&table_lock);
    SymbolRow *row = find_row(bytes, length, hash);
    if (row->symbol == 0) {
        *row = (SymbolRow){hash, meta_offset(fill(allocate(length), bytes, length, hash))};
        count++;
    }
    symbol = hold(row);
    mutex_unlock(&table_lock);
    return symbol;
}

const Symbol *symbol_from(const char *text) {
    return symbol_intern(text, strlen(text));
}

const Symbol *symbol_find(const char *bytes, size_t length) {
    uint32_t hash = hash_bytes(bytes, length);
    const Symbol *symbol = find_adopted(bytes, length, hash);
    if (symbol != NULL) {
        return symbol;
    }
    mutex_lock(&table_lock);
    symbol = hold(find_row(bytes, length, hash));
    mutex_unlock(&table_lock);
    return symbol;
}

// An empty row for a private symbol.
static SymbolRow *row_of(const Symbol *symbol) {
    reserve_row();
    uint32_t index = symbol->hash & (capacity - 1);
    while (rows[index].symbol != 0 && rows[index].symbol != meta_offset(symbol)) {
        index = (index + 1) & (capacity - 1);
    }
    return &rows[index];
}

static bool may_be_counted(const Symbol *symbol) {
    return symbol != NULL && !meta_is_mapped(symbol);
}

const Symbol *symbol_retain(const Symbol *symbol) {
    if (may_be_counted(symbol)) {
        mutex_lock(&table_lock);
        hold(row_of(symbol));
        mutex_unlock(&table_lock);
    }
    return symbol;
}

// A search stops at a gap, so the rest of the cluster must find its places again.
static void remove_row(uint32_t index) {
    uint32_t mask = capacity - 1;
    rows[index].symbol = 0;
    count--;
    for (index = (index + 1) & mask; rows[index].symbol != 0; index = (index + 1) & mask) {
        SymbolRow moved = rows[index];
        uint32_t moved_holds = holds[index];
        rows[index].symbol = 0;
        holds[index] = 0;
        uint32_t place = empty_row_for(rows, mask, moved.hash);
        rows[place] = moved;
        holds[place] = moved_holds;
    }
}

void symbol_release(const Symbol *symbol) {
    if (!may_be_counted(symbol)) {
        return;
    }
    mutex_lock(&table_lock);
    const SymbolRow *row = row_of(symbol);
    uint32_t index = (uint32_t)(row - rows);
    if (row->symbol != 0 && holds[index] != HELD_FOR_EVER && --holds[index] == 0) {
        remove_row(index);
        MetaOffset *list = free_list_for(symbol->length);
        ((Symbol *)symbol)->hash = *list;
        *list = meta_offset(symbol);
    }
    mutex_unlock(&table_lock);
}

static void release_symbols_of(void *context) {
    MetaArena *arena = context;
    for (uint32_t i = 0; i < arena->symbols.count; i++) {
        symbol_release(symbol_at(arena->symbols.items[i]));
    }
    free(arena->symbols.items);
}

const Symbol *symbol_give(MetaArena *arena, const Symbol *symbol) {
    if (arena->is_lasting || !may_be_counted(symbol)) {
        return symbol;
    }
    mutex_lock(&table_lock);
    if (arena->symbols.count == 0) {
        meta_arena_on_release(arena, release_symbols_of, arena);
    }
    VECTOR_PUSH(NULL, &arena->symbols, meta_offset(symbol));
    mutex_unlock(&table_lock);
    return symbol;
}

SymbolSnapshot symbols_snapshot(void) {
    mutex_lock(&table_lock);
    uint32_t last_place = 0;
    for (uint32_t i = 0; i < capacity; i++) {
        if (rows[i].symbol != 0) {
            holds[i] = HELD_FOR_EVER;
            last_place = MAX(last_place, place_of(rows[i].symbol));
        }
    }
    uint32_t *table = meta_allocate(&symbol_arena, META_FIXED, capacity * sizeof(uint32_t));
    SymbolSnapshot snapshot = {meta_offset(table), capacity, (uint32_t)round_up_to_power_of_two(last_place + 1) - 1};
    for (uint32_t i = 0; i < capacity; i++) {
        table[i] = rows[i].symbol == 0 ? 0 : (rows[i].hash & ~snapshot.place_mask) | place_of(rows[i].symbol);
    }
    mutex_unlock(&table_lock);
    return snapshot;
}

void symbols_adopt(SymbolSnapshot snapshot) {
    adopted = snapshot;
}
