// The file has a directory, the prepared methods, and then the used part of the record zone and of the fixed zone.
#include "cache/class_image.h"

#include "cache/cache_io.h"
#include "cache/code_key.h"
#include "runtime/definition.h"
#include "runtime/linking.h"
#include "runtime/loader.h"
#include "runtime/prelinking.h"
#include "thread/safepoint.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct ImageDirectory {
    size_t record_bytes;
    size_t fixed_bytes;
    size_t records_position;
    PreparedMethods prepared;
    uint64_t code_key; // Of the process that generated the codelets.
    MetaOffset codelets;
    MetaOffset boot_classes; // Those that every start loads, and then 0.
    SymbolSnapshot symbols;
    MetaOffset classes; // An open hash table of classes, by the hash of their names.
    uint32_t class_mask;
} ImageDirectory;

// The name is repeated here so that a search touches no other class's page.
typedef struct ClassRow {
    MetaOffset name;
    MetaOffset class;
} ClassRow;

static ImageDirectory directory;
static int image_descriptor; // Open until the prepared copies have been read.
static void *prepared_copies;

bool class_image_map(const CacheFile *file) {
    image_descriptor = file->descriptor;
    if (!cache_read_at(image_descriptor, &directory, sizeof directory, CACHE_CONTENTS_OFFSET)) {
        return false;
    }
    size_t records = directory.records_position;
    symbols_adopt(directory.symbols);
    if (!metaspace_map(META_RECORD, image_descriptor, records, directory.record_bytes) ||
        !metaspace_map(META_FIXED, image_descriptor, records + directory.record_bytes, directory.fixed_bytes) ||
        !metaspace_open_first_page(&boot_loader.arena)) {
        return false;
    }
    prepared_copies = meta_allocate(&boot_loader.arena, META_RUN, directory.prepared.run_size);
    return true;
}

const SavedCodelets *class_image_codelets(void) {
    return directory.code_key == code_key() ? meta_address_or_null(directory.codelets) : NULL;
}

static void touch(MetaOffset place) {
    (void)*(const volatile char *)meta_address(place);
}

// Unlike memory_populate, a fault lets other threads change mappings while the huge page is cleared.
static void fault_first_page(void) {
    if (prepared_copies != NULL) {
        __atomic_fetch_or((char *)prepared_copies, 0, __ATOMIC_RELAXED);
    }
}

void class_image_touch_states(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fault_first_page);
}

void class_image_touch_classes(void) {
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
    size_t size = directory.prepared.run_size;
    if (cache_read_at(image_descriptor, prepared_copies, size, CACHE_CONTENTS_OFFSET + sizeof directory)) {
        prepared_methods_adopt(&directory.prepared, class_image_codelets() != NULL);
    }
    close(image_descriptor);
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
        list[i] = meta_offset(boot->classes.items[i]);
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
    image->records_position =
        align_up(CACHE_CONTENTS_OFFSET + sizeof *image + image->prepared.run_size, CACHE_PIECE_SIZE);
    struct iovec parts[] = {
        {image, sizeof *image},
        {meta_address(STATE_DISTANCE), image->records_position - CACHE_CONTENTS_OFFSET - sizeof *image},
        metaspace_used_part(META_RECORD),
        metaspace_used_part(META_FIXED)};
    image->record_bytes = parts[2].iov_len;
    image->fixed_bytes = parts[3].iov_len;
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
