// An open hash table. A string has one representation, so equal strings have equal coders and bytes.
// Searches take no lock. Between pauses a row is only ever filled, and a table that has been replaced is kept.
#include "runtime/string_table.h"

#include "base/hash_map.h"
#include "base/vector.h"
#include "gc/barrier.h"
#include "gc/heap.h"
#include "runtime/strings.h"

#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CAPACITY = 4096 };

// Empty if the hash is 0. A row whose string has died keeps its hash, so that searches go on past it. The next string
// with that hash takes the row, or a name that dies in every collection would lengthen its own search each time.
typedef struct StringRow {
    _Atomic uint32_t hash;
    Ref string; // Atomic between pauses.
} StringRow;

typedef struct Table {
    struct Table *replaced; // Until the next pause, when no thread can be searching it.
    uint32_t capacity;
    StringRow rows[];
} Table;

static Mutex table_lock; // Guards every change between pauses.
static _Atomic(Table *) current;
static uint32_t used_count;
static VECTOR(uint32_t) young_rows;

// A string's bytes, which may not be in a string yet.
typedef struct {
    const void *bytes;
    size_t size;
    bool is_latin1;
    uint32_t hash;
} Key;

static Key key_from(const void *bytes, size_t size, bool is_latin1) {
    uint32_t hash = hash_bytes(bytes, size);
    return (Key){bytes, size, is_latin1, hash == 0 ? 1 : hash};
}

static Key key_of(Ref string) {
    Ref value = string_value(string);
    return key_from(array_elements(value), (size_t)array_length(value), string_is_latin1(string));
}

static bool has_key(Ref string, const Key *key) {
    Ref value = string_value(string);
    return string_is_latin1(string) == key->is_latin1 && (size_t)array_length(value) == key->size &&
           memcmp(array_elements(value), key->bytes, key->size) == 0;
}

static bool may_take(const StringRow *row, uint32_t hash) {
    return row->hash == 0 || (row->hash == hash && row->string == REF_NULL);
}

static void add_row(Table *table, uint32_t hash, Ref string) {
    uint32_t index = hash & (table->capacity - 1);
    while (!may_take(&table->rows[index], hash)) {
        index = (index + 1) & (table->capacity - 1);
    }
    StringRow *row = &table->rows[index];
    used_count += row->hash == 0;
    // Release, paired with the acquire in find: whoever sees the string sees its bytes.
    __atomic_store_n(&row->string, string, __ATOMIC_RELEASE);
    atomic_store_explicit(&row->hash, hash, memory_order_relaxed);
    if (heap_is_young(string)) {
        VECTOR_PUSH(NULL, &young_rows, index);
    }
}

// Drops the dead rows, and sizes a new table for the rest.
static Table *rebuild(Table *old) {
    uint32_t old_capacity = old == NULL ? 0 : old->capacity;
    size_t live_count = 0;
    for (uint32_t i = 0; i < old_capacity; i++) {
        live_count += old->rows[i].string != REF_NULL;
    }
    size_t capacity = round_up_to_power_of_two(MAX(live_count * 2, (size_t)SMALLEST_CAPACITY));
    Table *table = allocate_zeroed(sizeof(Table) + (capacity * sizeof(StringRow)));
    table->replaced = old;
    table->capacity = (uint32_t)capacity;
    used_count = 0;
    young_rows.count = 0;
    for (uint32_t i = 0; i < old_capacity; i++) {
        if (old->rows[i].string != REF_NULL) {
            add_row(table, old->rows[i].hash, old->rows[i].string);
        }
    }
    // Release, paired with the acquire in find: whoever sees the table sees its rows.
    atomic_store_explicit(&current, table, memory_order_release);
    return table;
}

// Without the lock, it may miss a string that is being added.
static Ref find(const Key *key) {
    const Table *table = atomic_load_explicit(&current, memory_order_acquire);
    if (table == NULL) {
        return REF_NULL;
    }
    for (uint32_t index = key->hash;; index++) {
        const StringRow *row = &table->rows[index & (table->capacity - 1)];
        uint32_t hash = atomic_load_explicit(&row->hash, memory_order_relaxed);
        if (hash == 0) {
            return REF_NULL;
        }
        Ref string = __atomic_load_n(&row->string, __ATOMIC_ACQUIRE);
        if (hash == key->hash && string != REF_NULL && has_key(string, key)) {
            return string;
        }
    }
}

static Ref find_or_add(const Key *key, Ref string) {
    mutex_lock(&table_lock);
    Ref interned = find(key);
    if (interned == REF_NULL) {
        Table *table = current;
        add_row(table == NULL || used_count >= table->capacity / 4 * 3 ? rebuild(table) : table, key->hash, string);
        interned = string;
    }
    mutex_unlock(&table_lock);
    return interned;
}

Ref string_intern(Thread *self, Ref string) {
    Key key = key_of(string);
    Ref interned = find(&key);
    interned = interned != REF_NULL ? interned : find_or_add(&key, string);
    barrier_keep_alive(self, interned);
    return interned;
}

bool string_is_interned(Ref string) {
    Key key = key_of(string);
    return find(&key) == string;
}

// Stack traces and reflection ask for the same names again and again, and ASCII is its own Latin-1.
Ref string_intern_utf8(Thread *self, const char *bytes, size_t length) {
    Key key = key_from(bytes, length, true);
    Ref known = utf8_is_ascii(bytes, length) ? find(&key) : REF_NULL;
    if (known != REF_NULL) {
        barrier_keep_alive(self, known);
        return known;
    }
    Ref string = string_from_utf8(self, bytes, length);
    return string == REF_NULL ? REF_NULL : string_intern(self, string);
}

// Null if no string has been interned.
static Table *free_replaced_tables(void) {
    Table *table = current;
    while (table != NULL && table->replaced != NULL) {
        Table *old = table->replaced;
        table->replaced = old->replaced;
        free(old);
    }
    return table;
}

static bool is_alive(Ref string) {
    return string != REF_NULL;
}

// A dead row must not stay, since the string that takes it lists it again.
static void filter_young_rows(const Table *table, bool (*stays)(Ref)) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < young_rows.count; i++) {
        if (stays(table->rows[young_rows.items[i]].string)) {
            young_rows.items[kept++] = young_rows.items[i];
        }
    }
    young_rows.count = kept;
}

void string_table_visit_weak(RootVisitor *visitor) {
    Table *table = free_replaced_tables();
    for (uint32_t i = 0; table != NULL && i < table->capacity; i++) {
        if (table->rows[i].string != REF_NULL) {
            visitor->visit(visitor, &table->rows[i].string);
        }
    }
    filter_young_rows(table, is_alive);
}

void string_table_visit_young_weak(RootVisitor *visitor) {
    Table *table = free_replaced_tables();
    for (uint32_t i = 0; i < young_rows.count; i++) {
        visitor->visit(visitor, &table->rows[young_rows.items[i]].string);
    }
    filter_young_rows(table, heap_is_young);
}
