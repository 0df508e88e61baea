// The class image: the fixed metadata of the JDK's common classes, and their symbols, as it lay in
// the metaspace of the process that wrote it. Mapping it loads nothing. A class is taken from it with the boot
// set or when it is first asked for, and gets a fresh state.
#ifndef CORTADO_CACHE_CLASS_IMAGE_H
#define CORTADO_CACHE_CLASS_IMAGE_H

#include "base/vector.h"
#include "cache/cache_file.h"
#include "x86/templates/codelets.h"
#include "x86/templates/prepared_methods.h"

typedef VECTOR(Class *) ClassList;

// The classes of java.base that every start loads, and their methods that it interprets.
typedef struct BootSet {
    ClassList classes;
    VECTOR(BootMethod) methods;
} BootSet;

// Before any metadata is allocated. Takes over the file.
MUST_CHECK bool class_image_map(const CacheFile *file);
// Null unless the image has some that suit this run.
const SavedCodelets *class_image_codelets(void);
// These take the page faults that loading the boot set will need: for what it reads, and for what it writes. Any thread
// may call them.
void class_image_touch(void);
void class_image_populate(void);
// Null if no image is mapped or it lacks the class.
Class *class_image_find(const Symbol *name);
// Before any Java code runs: loads and links the boot set, if an image is mapped. Fails with an exception pending.
MUST_CHECK bool class_image_load_boot_set(Thread *self);
// The loaded classes that came from the JDK's own files, each loader's newest first. The caller frees the items.
ClassList class_image_candidates(void);
// Links those classes and writes them all. No image may be mapped. Stops the world for good.
MUST_CHECK bool class_image_write(Thread *self, const BootSet *boot, const char *path, uint64_t key, bool is_installed);

#endif
