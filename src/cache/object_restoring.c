// First every object is allocated, which may collect. Then all are filled in, with no safepoint.
#include "cache/saved_objects.h"

#include "gc/barrier.h"
#include "gc/object_walk.h"
#include "monitor/lock_word.h"
#include "runtime/allocation.h"
#include "runtime/initialization.h"
#include "runtime/linking.h"
#include "runtime/loading.h"
#include "runtime/string_table.h"

#include <string.h>

static bool load_classes(Thread *self, Arena *arena, WordReader *reader, RestoredObjects *restored) {
    restored->class_count = words_get(reader);
    restored->classes = ARENA_NEW(arena, Class *, restored->class_count);
    for (uint32_t i = 0; i < restored->class_count; i++) {
        restored->classes[i] = class_load(self, &boot_loader, words_get_symbol(reader));
        if (restored->classes[i] == NULL || !class_link(self, restored->classes[i])) {
            return false;
        }
    }
    return true;
}

static Ref allocate_copy(Thread *self, WordReader *reader, const Class *class) {
    uint32_t lock_word = words_get(reader);
    int32_t length = (int32_t)words_get(reader);
    Ref object = class_is_array(class) ? array_new(self, class, length) : object_new(self, class);
    if (object != REF_NULL) {
        atomic_store_explicit(&object_header(object)->lock_word, lock_word, memory_order_relaxed);
    }
    return object;
}

// Null too if the constant has already been given another identity hash than it had.
static Ref find_constant(Thread *self, WordReader *reader, Class *class) {
    uint32_t lock_word = words_get(reader);
    uint32_t offset = words_get(reader);
    Ref object = class_initialize(self, class) ? object_load_ref(class_mirror(class), offset) : REF_NULL;
    uint32_t found = LOCK_UNLOCKED;
    if (object == REF_NULL || lock_word == LOCK_UNLOCKED ||
        atomic_compare_exchange_strong(&object_header(object)->lock_word, &found, lock_word)) {
        return object;
    }
    return found == lock_word ? object : REF_NULL;
}

static Ref make_object(Thread *self, WordReader *reader, SavedKind kind, Class *class) {
    switch (kind) {
    case SAVED_COPY:
        return allocate_copy(self, reader, class);
    case SAVED_INTERNED: {
        size_t length = 0;
        const char *text = words_get_bytes(reader, &length);
        return string_intern_utf8(self, text, length);
    }
    case SAVED_MIRROR:
        return class_mirror(class);
    default:
        return find_constant(self, reader, class);
    }
}

typedef struct Filling {
    Thread *self;
    Ref table;
    Ref object;
} Filling;

static void replace_number(void *context, Ref *slot) {
    const Filling *filling = context;
    int32_t number = (int32_t)*slot;
    if (number != 0) {
        *slot = REF_NULL;
        object_store_ref(filling->self, filling->object,
                         (size_t)((char *)slot - (char *)object_address(filling->object)),
                         array_load_ref(filling->table, number));
    }
}

static void fill_copies(Thread *self, Ref table, const bool *is_copy, const char *contents) {
    for (int32_t number = 1; number < array_length(table); number++) {
        if (!is_copy[number]) {
            continue;
        }
        Filling filling = {self, table, array_load_ref(table, number)};
        size_t size = object_size(filling.object);
        memcpy(object_field(filling.object, OBJECT_HEADER_SIZE), contents, size - OBJECT_HEADER_SIZE);
        contents += size - OBJECT_HEADER_SIZE;
        walk_object_within(filling.object, object_class(filling.object), filling.object,
                           filling.object + (Ref)(size >> OBJECT_ALIGNMENT_SHIFT), replace_number, &filling);
    }
}

bool objects_restore(Thread *self, Arena *arena, WordReader *reader, RestoredObjects *restored) {
    if (!load_classes(self, arena, reader, restored)) {
        return false;
    }
    int32_t count = (int32_t)words_get(reader);
    handle_set(restored->table, array_new(self, well_known.object_array, count + 1));
    bool *is_copy = ARENA_NEW(arena, bool, count + 1);
    for (int32_t number = 1; number <= count; number++) {
        uint32_t row = words_get(reader);
        SavedKind kind = row & ((1 << SAVED_KIND_BITS) - 1);
        Ref object = handle_get(restored->table) == REF_NULL
                         ? REF_NULL
                         : make_object(self, reader, kind, restored->classes[row >> SAVED_KIND_BITS]);
        if (object == REF_NULL) {
            return false;
        }
        array_store_ref(self, handle_get(restored->table), number, object);
        is_copy[number] = kind == SAVED_COPY;
    }
    size_t length = 0;
    fill_copies(self, handle_get(restored->table), is_copy, words_get_bytes(reader, &length));
    return true;
}
