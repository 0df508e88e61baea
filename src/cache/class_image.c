// The file has a page for its directory, the prepared methods, and then the used parts of the record and fixed zones.
#include "cache/class_image.h"

#include "cache/cache_io.h"
#include "cache/code_key.h"
#include "os/memory.h"
#include "runtime/definition.h"
#include "runtime/linking.h"
#include "runtime/loader.h"
#include "runtime/prelinking.h"
#include "thread/safepoint.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct ImageDirectory {
    size_t record_bytes;
    size_t fixed_bytes;
    size_t records_position;
    PreparedMethods prepared;
    uint64_t code_key; // Of the process that generated the codelets.
    MetaOffset codelets;
    MetaOffset boot_classes;    // Those that every start loads, and then 0.
    size_t boot_state_bytes;    // How far the states of those and their methods reach.
    size_t boot_constant_bytes; // Of their resolved constants.
    SymbolSnapshot symbols;
    MetaOffset classes; // An open hash table of classes, by the hash of their names.
    uint32_t class_mask;
} ImageDirectory;

// The name is repeated here so that a search touches no other class's page.
typedef struct ClassRow {
    MetaOffset name;
    MetaOffset class;
} ClassRow;

enum { COPIES_POSITION = CACHE_CONTENTS_OFFSET + OS_PAGE_SIZE };

static ImageDirectory directory;

static char *first_run_memory(void) {
    return meta_address(STATE_DISTANCE);
}

static bool map_parts(int descriptor) {
    size_t records = directory.records_position;
    size_t copies_size = align_up(directory.prepared.run_size, OS_PAGE_SIZE);
    return metaspace_map(META_RECORD, descriptor, records, directory.record_bytes) &&
           metaspace_map(META_FIXED, descriptor, records + directory.record_bytes, directory.fixed_bytes) &&
           (copies_size == 0 || memory_map_file(first_run_memory(), copies_size, descriptor, COPIES_POSITION));
}

bool class_image_map(const CacheFile *file) {
    // Opening the first memory makes the copies writable.
    bool is_mapped = cache_read_at(file->descriptor, &directory, sizeof directory, CACHE_CONTENTS_OFFSET) &&
                     map_parts(file->descriptor) && metaspace_open_first_run(&boot_loader.arena);
    close(file->descriptor);
    if (is_mapped) {
        symbols_adopt(directory.symbols);
        meta_allocate(&boot_loader.arena, META_RUN, directory.prepared.run_size);
    }
    return is_mapped;
}

const SavedCodelets *class_image_codelets(void) {
    return directory.code_key == code_key() ? meta_address_or_null(directory.codelets) : NULL;
}

static void touch(MetaOffset place) {
    (void)*(const volatile char *)meta_address(place);
}

// Each call keeps boot from changing any mapping, so they are short.
static void populate_part(char *start, size_t size, size_t part, size_t part_count) {
    size_t page_count = align_up(size, OS_PAGE_SIZE) / OS_PAGE_SIZE;
    size_t first = page_count * part / part_count;
    size_t end = page_count * (part + 1) / part_count;
    memory_populate(start + (first * OS_PAGE_SIZE), (end - first) * OS_PAGE_SIZE);
}

// A huge page would be quicker to get as a rule, but in a virtual machine it often takes milliseconds.
void class_image_populate(void) {
    enum { PART_COUNT = 12 };
    char *copies = first_run_memory();
    size_t copies_size = align_down(directory.prepared.run_size, OS_PAGE_SIZE);
    for (size_t part = 0; part < PART_COUNT && directory.classes != 0; part++) {
        populate_part(copies + META_FIRST_RUN_SIZE, directory.boot_state_bytes, part, PART_COUNT);
        populate_part(copies + copies_size, directory.boot_constant_bytes, part, PART_COUNT);
    }
    for (size_t part = 0; part < PART_COUNT && directory.classes != 0; part++) {
        populate_part(copies, copies_size, part, PART_COUNT);
    }
}

void class_image_touch(void) {
    if (directory.classes == 0) {
        return;
    }
    for (size_t offset = 0; offset < directory.symbols.capacity * sizeof(uint32_t); offset += CACHE_PIECE_SIZE) {
        touch(directory.symbols.rows + (MetaOffset)offset);
    }
    for (const MetaOffset *next = meta_address(directory.boot_classes); *next != 0; next++) {
        const Class *class = class_at(*next);
        touch(class->methods);
        touch(class->name);
        touch(class->secondary_supers);
        touch(class->attributes);
    }
}

bool class_image_load_boot_set(Thread *self) {
    if (directory.classes == 0) {
        return true;
    }
    for (const MetaOffset *next = meta_address(directory.boot_classes); *next != 0; next++) {
        if (!class_revive(self, class_at(*next)) || !class_link(self, class_at(*next))) {
            return false;
        }
    }
    prepared_methods_adopt(&directory.prepared, class_image_codelets() != NULL);
    return true;
}

// The class's row, or else an empty one.
static ClassRow *find_row(const ImageDirectory *image, const Symbol *name) {
    ClassRow *rows = meta_address(image->classes);
    uint32_t index = name->hash & image->class_mask;
    while (rows[index].name != 0 && rows[index].name != meta_offset(name)) {
        index = (index + 1) & image->class_mask;
    }
    return &rows[index];
}

Class *class_image_find(const Symbol *name) {
    return directory.classes == 0 || !meta_is_mapped(name) ? NULL
                                                           : meta_address_or_null(find_row(&directory, name)->class);
}

static void gather_class(Class *class, void *list) {
    if (class->file != 0 && (class->flags & (CLASS_FROM_JDK | CLASS_HIDDEN)) == CLASS_FROM_JDK) {
        VECTOR_PUSH(NULL, (ClassList *)list, class);
    }
}

ClassList class_image_candidates(void) {
    ClassList classes = {0};
    mutex_lock(&classes_lock);
    loaders_visit_classes(gather_class, &classes);
    mutex_unlock(&classes_lock);
    return classes;
}

static ImageDirectory build_directory(const ClassList *classes) {
    size_t capacity = round_up_to_power_of_two((size_t)classes->count * 2);
    void *rows = meta_allocate(&boot_loader.arena, META_FIXED, capacity * sizeof(ClassRow));
    ImageDirectory image = {.classes = meta_offset(rows), .class_mask = (uint32_t)capacity - 1};
    HashMap links = {0};
    // The list has the newest first. What every start needs was loaded first, and should stay together.
    for (uint32_t i = classes->count; i-- > 0;) {
        *find_row(&image, symbol_at(classes->items[i]->name)) =
            (ClassRow){classes->items[i]->name, meta_offset(classes->items[i])};
        class_prelink(classes->items[i], &links);
    }
    hash_map_release(&links);
    image.symbols = symbols_snapshot();
    return image;
}

static void add_boot_set(ImageDirectory *image, const BootSet *boot) {
    MetaOffset *list = meta_allocate(&boot_loader.arena, META_FIXED, (boot->classes.count + 1) * sizeof(MetaOffset));
    HashMap set = {0};
    for (uint32_t i = 0; i < boot->classes.count; i++) {
        const Class *class = boot->classes.items[i];
        list[i] = meta_offset(class);
        size_t end = meta_offset(class_method(class, class->method_count)) - META_FIRST_RUN_SIZE;
        image->boot_state_bytes = MAX(image->boot_state_bytes, end);
        image->boot_constant_bytes += class->constant_count * sizeof(uint32_t);
        hash_map_put(&set, list[i], boot->classes.items[i]);
    }
    image->boot_classes = meta_offset(list);
    image->code_key = code_key();
    image->codelets = meta_offset_or_none(codelets_save(&boot_loader.arena));
    image->prepared = prepared_methods_make(boot->methods.items, boot->methods.count, &set);
    hash_map_release(&set);
}

static bool write_parts(ImageDirectory *image, const char *path, uint64_t key, bool is_installed) {
    // The copies are followed by zeros, which bring the zones to a boundary.
    image->records_position = align_up(COPIES_POSITION + image->prepared.run_size, CACHE_PIECE_SIZE);
    static const char zeros[OS_PAGE_SIZE - sizeof *image];
    struct iovec parts[] = {{image, sizeof *image},
                            {(void *)zeros, sizeof zeros},
                            {first_run_memory(), image->records_position - COPIES_POSITION},
                            metaspace_used_part(META_RECORD),
                            metaspace_used_part(META_FIXED)};
    image->record_bytes = parts[3].iov_len;
    image->fixed_bytes = parts[4].iov_len;
    return cache_file_write(path, key, is_installed, parts, COUNT_OF(parts));
}

bool class_image_write(Thread *self, const BootSet *boot, const char *path, uint64_t key, bool is_installed) {
    ClassList classes = class_image_candidates();
    bool is_linked = true;
    for (uint32_t i = classes.count; is_linked && i-- > 0;) {
        is_linked = class_link(self, classes.items[i]);
    }
    safepoint_begin(self);
    ImageDirectory image = build_directory(&classes);
    free(classes.items);
    add_boot_set(&image, boot);
    return is_linked && write_parts(&image, path, key, is_installed);
}
