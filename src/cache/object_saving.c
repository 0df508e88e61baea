#include "cache/saved_objects.h"

#include "base/hash_map.h"
#include "base/vector.h"
#include "gc/object_walk.h"
#include "monitor/lock_word.h"
#include "runtime/loader.h"
#include "runtime/string_table.h"
#include "runtime/strings.h"

#include <string.h>

typedef struct Saver {
    Arena *arena;
    const SavingPolicy *policy;
    HashMap statics; // The Field that holds an object, by its Ref.
    HashMap numbers; // Of objects, by Ref.
    HashMap class_numbers;
    VECTOR(Ref) objects;
    Text classes;
    Text rows;
    Text contents;
    const char *refusal;
} Saver;

static void note_statics(Class *class, void *context) {
    Saver *saver = context;
    for (uint32_t i = 0; i < class->field_count; i++) {
        Field *field = class_field(class, i);
        if (!field_is_static(field) || field->type != TYPE_REFERENCE) {
            continue;
        }
        Ref value = object_load_ref(class_mirror(class), field->offset);
        StaticRole role = saver->policy->static_role(field);
        if (value != REF_NULL && role != STATIC_RESTORED &&
            (role == STATIC_CONSTANT || hash_map_get(&saver->statics, value) == NULL)) {
            hash_map_put(&saver->statics, value, field);
        }
    }
}

static uint32_t object_number(Saver *saver, Ref object) {
    uintptr_t number = object == REF_NULL ? 0 : (uintptr_t)hash_map_get(&saver->numbers, object);
    if (number == 0 && object != REF_NULL) {
        VECTOR_PUSH(saver->arena, &saver->objects, object);
        number = saver->objects.count;
        hash_map_put(&saver->numbers, object, (void *)number);
    }
    return (uint32_t)number;
}

static void put_row(Saver *saver, SavedKind kind, const Class *class) {
    if (class_loader(class) != &boot_loader || class_is_primitive(class) ||
        (class_innermost_element(class)->flags & CLASS_HIDDEN) != 0) {
        saver->refusal = arena_format(saver->arena, "%s cannot be loaded by name", class_name(class));
    }
    uintptr_t number = (uintptr_t)hash_map_get(&saver->class_numbers, meta_offset(class));
    if (number == 0) {
        number = saver->class_numbers.count + 1;
        hash_map_put(&saver->class_numbers, meta_offset(class), (void *)number);
        words_put_symbol(&saver->classes, symbol_at(class->name));
    }
    words_put(&saver->rows, (uint32_t)(number - 1) << SAVED_KIND_BITS | kind);
}

// Tables are laid out by identity hashes, so those must last.
static uint32_t lasting_lock_word(Saver *saver, Ref object) {
    uint32_t word = atomic_load_explicit(&object_header(object)->lock_word, memory_order_relaxed);
    if (word != LOCK_UNLOCKED && lock_word_tag(word) != LOCK_TAG_HASHED) {
        saver->refusal = arena_format(saver->arena, "a %s is locked", class_name(object_class(object)));
    }
    return word;
}

static void copy_instance(Saver *saver, Ref object, char *copy) {
    for (const Class *class = object_class(object); class != NULL; class = class_super(class)) {
        for (uint32_t i = 0; i < class->field_count; i++) {
            const Field *field = class_field(class, i);
            if (field_is_static(field) || field_is_injected(field) || saver->policy->is_transient(field)) {
                continue;
            }
            memcpy(copy + field->offset, object_field(object, field->offset),
                   (size_t)1 << type_size_shift(field->type));
            if (field->type == TYPE_REFERENCE) {
                *(uint32_t *)(copy + field->offset) = object_number(saver, object_load_ref(object, field->offset));
            }
        }
    }
}

static void save_copy(Saver *saver, Ref object) {
    const Class *class = object_class(object);
    if (class_is_reference(class) || (class->flags & CLASS_HAS_FINALIZER) != 0) {
        saver->refusal = arena_format(saver->arena, "a %s is tied to the collector", class_name(class));
    }
    size_t size = object_size(object);
    put_row(saver, SAVED_COPY, class);
    words_put(&saver->rows, lasting_lock_word(saver, object));
    words_put(&saver->rows, class_is_array(class) ? (uint32_t)array_length(object) : 0);
    char *copy = arena_allocate_zeroed(saver->arena, size);
    if (class_is_array(class)) {
        memcpy(copy, object_address(object), size);
    } else {
        copy_instance(saver, object, copy);
    }
    for (int32_t i = 0; class->kind == CLASS_REFERENCE_ARRAY && i < array_length(object); i++) {
        ((uint32_t *)(copy + ARRAY_ELEMENTS_OFFSET))[i] = object_number(saver, array_load_ref(object, i));
    }
    text_append_bytes(&saver->contents, copy + OBJECT_HEADER_SIZE, size - OBJECT_HEADER_SIZE);
}

static void save_constant(Saver *saver, Ref object, const Field *field) {
    if (saver->policy->static_role(field) != STATIC_CONSTANT) {
        saver->refusal = arena_format(saver->arena, "%s.%s holds one of the objects", class_name(field_holder(field)),
                                      field_name(field));
    }
    put_row(saver, SAVED_CONSTANT, field_holder(field));
    words_put(&saver->rows, lasting_lock_word(saver, object));
    words_put(&saver->rows, field->offset);
}

static void save_object(Saver *saver, Ref object) {
    const Class *class = object_class(object);
    const Field *holder = hash_map_get(&saver->statics, object);
    if (class == well_known.class) {
        put_row(saver, SAVED_MIRROR, mirror_class(object));
    } else if (class == well_known.string && string_is_interned(object)) {
        const char *text = string_to_utf8(saver->arena, object);
        put_row(saver, SAVED_INTERNED, class);
        words_put_bytes(&saver->rows, text, strlen(text));
    } else if (holder != NULL) {
        save_constant(saver, object, holder);
    } else {
        save_copy(saver, object);
    }
}

static void put_section(Text *stream, uint32_t count, Text *section) {
    words_put(stream, count);
    text_append_bytes(stream, text_string(section), section->length);
    text_release(section);
}

const char *objects_save(Arena *arena, const SavingPolicy *policy, const Ref *roots, uint32_t root_count,
                         Text *stream) {
    Saver saver = {.arena = arena, .policy = policy};
    mutex_lock(&classes_lock);
    loaders_visit_classes(note_statics, &saver);
    mutex_unlock(&classes_lock);
    for (uint32_t i = 0; i < root_count; i++) {
        uint32_t number = object_number(&saver, roots[i]);
        VERIFY(number == i + 1, "the roots are distinct objects");
    }
    for (uint32_t i = 0; i < saver.objects.count && saver.refusal == NULL; i++) {
        save_object(&saver, saver.objects.items[i]);
    }
    put_section(stream, saver.class_numbers.count, &saver.classes);
    put_section(stream, saver.objects.count, &saver.rows);
    put_section(stream, (uint32_t)saver.contents.length, &saver.contents);
    hash_map_release(&saver.statics);
    hash_map_release(&saver.numbers);
    hash_map_release(&saver.class_numbers);
    return saver.refusal;
}
