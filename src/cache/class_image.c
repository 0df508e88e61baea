// The file has a page for its directory, and then the used part of the record zone and of the fixed zone.
#include "cache/class_image.h"

#include "base/vector.h"
#include "os/memory.h"
#include "runtime/linking.h"
#include "runtime/loader.h"
#include "runtime/prelinking.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct ImageDirectory {
    size_t record_bytes;
    size_t fixed_bytes;
    size_t boot_bytes;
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

bool class_image_map(const CacheFile *file) {
    ImageDirectory found;
    size_t records = CACHE_CONTENTS_OFFSET + OS_PAGE_SIZE;
    bool is_mapped = pread(file->descriptor, &found, sizeof found, CACHE_CONTENTS_OFFSET) == sizeof found &&
                     metaspace_map(META_RECORD, file->descriptor, records, found.record_bytes) &&
                     metaspace_map(META_FIXED, file->descriptor, records + found.record_bytes, found.fixed_bytes);
    close(file->descriptor);
    if (is_mapped) {
        directory = found;
        symbols_adopt(found.symbols);
        memory_populate((char *)metaspace_used_part(META_RECORD).iov_base + STATE_DISTANCE, found.boot_bytes);
    }
    return is_mapped;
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

typedef VECTOR(Class *) ClassList;

static void gather_class(Class *class, void *list) {
    if (class_loader(class) == &boot_loader && class->file != 0 && (class->flags & CLASS_HIDDEN) == 0) {
        VECTOR_PUSH(NULL, (ClassList *)list, class);
    }
}

static ImageDirectory build_directory(const ClassList *classes) {
    size_t capacity = round_up_to_power_of_two((size_t)classes->count * 2);
    void *rows = meta_allocate(&boot_loader.arena, META_FIXED, capacity * sizeof(ClassRow));
    ImageDirectory image = {.classes = meta_offset(rows), .class_mask = (uint32_t)capacity - 1};
    // The list has the newest first. What every start needs was loaded first, and should stay together.
    for (uint32_t i = classes->count; i-- > 0;) {
        *find_row(&image, symbol_at(classes->items[i]->name)) =
            (ClassRow){classes->items[i]->name, meta_offset(classes->items[i])};
        class_prelink(classes->items[i]);
    }
    image.symbols = symbols_snapshot();
    return image;
}

bool class_image_write(Thread *self, size_t boot_bytes, const char *path, uint64_t key, bool is_installed) {
    ClassList classes = {0};
    mutex_lock(&classes_lock);
    loaders_visit_classes(gather_class, &classes);
    mutex_unlock(&classes_lock);
    bool is_linked = true;
    for (uint32_t i = classes.count; is_linked && i-- > 0;) {
        is_linked = class_link(self, classes.items[i]);
    }
    union {
        ImageDirectory image;
        char page[OS_PAGE_SIZE];
    } first = {.page = {0}};
    first.image = build_directory(&classes);
    free(classes.items);
    struct iovec parts[] = {{&first, sizeof first}, metaspace_used_part(META_RECORD), metaspace_used_part(META_FIXED)};
    first.image.boot_bytes = boot_bytes;
    first.image.record_bytes = parts[1].iov_len;
    first.image.fixed_bytes = parts[2].iov_len;
    return is_linked && cache_file_write(path, key, is_installed, parts, COUNT_OF(parts));
}
