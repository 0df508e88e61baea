#include "runtime/loading.h"

#include "object/well_known.h"
#include "runtime/array_class.h"
#include "runtime/definition.h"
#include "runtime/exceptions.h"
#include "runtime/namespace.h"
#include "runtime/synchronization.h"

#include <string.h>

static Class *load_from_boot_path(Thread *self, const Symbol *name) {
    Class *saved = jdk_hooks.find_saved_class(name);
    if (saved != NULL && class_revive(self, saved)) {
        return saved;
    }
    SCOPED_ARENA(arena);
    Definition definition = {.loader = &boot_loader, .name = name, .accepts_existing = true};
    if (exception_is_pending(self) || !jdk_hooks.find_boot_class(&arena, name, &definition.bytes)) {
        return NULL;
    }
    return class_define(self, &definition);
}

// Notes that `loader` has initiated the class.
static Class *record_initiated(Thread *self, Loader *loader, Class *class) {
    mutex_lock(&classes_lock);
    Class *existing = namespace_enter(loader, class);
    mutex_unlock(&classes_lock);
    if (existing != NULL) {
        namespace_raise_conflict(self, loader, class, existing);
        return NULL;
    }
    return class;
}

static Class *ask_loader(Thread *self, Loader *loader, Handle loader_object, const Symbol *name) {
    Ref mirror = jdk_hooks.load_class(self, loader_object, name);
    if (mirror == REF_NULL || mirror_class(mirror)->name != meta_offset(name) ||
        class_is_primitive(mirror_class(mirror))) {
        return NULL;
    }
    HANDLE_SCOPE(self);
    handle_new(self, mirror); // Nothing else need keep the class alive yet.
    return record_initiated(self, loader, mirror_class(mirror));
}

// A loader that has not declared itself parallel capable is locked while it works.
static Class *load_by_upcall(Thread *self, Loader *loader, const Symbol *name) {
    HANDLE_SCOPE(self);
    Handle loader_object = handle_new(self, loader->object);
    if (object_load_ref(loader->object, well_known_offsets.loader_parallel_lock_map) != REF_NULL) {
        return ask_loader(self, loader, loader_object, name);
    }
    object_lock(self, loader_object);
    Class *class = loader_find_class(loader, name);
    if (class == NULL) {
        class = ask_loader(self, loader, loader_object, name);
    }
    bool was_locked = object_unlock(self, handle_get(loader_object));
    (void)was_locked; // Native code may have released it.
    return class;
}

static Class *load_instance_class(Thread *self, Loader *loader, const Symbol *name) {
    Class *class = loader_find_class(loader, name);
    if (class != NULL) {
        return class;
    }
    if (loader == &boot_loader) {
        return self == NULL ? NULL : load_from_boot_path(self, name);
    }
    // The JDK's own loaders pass such a name to the boot loader, so asking them would only take time.
    if (loader->is_builtin && is_reserved_class_name(name->text)) {
        class = load_instance_class(self, &boot_loader, name);
        if (class != NULL) {
            return record_initiated(self, loader, class);
        }
    }
    return self == NULL || exception_is_pending(self) ? NULL : load_by_upcall(self, loader, name);
}

// Takes an array's name apart. Names come from callers too, so it may be malformed: the result is then 0.
static unsigned parse_array_name(const Symbol *name, Class **primitive, const Symbol **element_name) {
    size_t dimensions = strspn(name->text, "[");
    const char *element = name->text + dimensions;
    size_t length = name->length - dimensions;
    if (dimensions > ARRAY_MAX_DIMENSIONS) {
        return 0;
    }
    if (length == 1 && strchr("ZCFDBSIJ", *element) != NULL) {
        *primitive = well_known.primitives[type_from_letter(*element)];
    } else if (length > 2 && element[0] == 'L' && element[1] != '[' && element[length - 1] == ';') {
        *element_name = symbol_intern(element + 1, length - 2);
    } else {
        return 0;
    }
    return (unsigned)dimensions;
}

static Class *load_array_class(Thread *self, Loader *loader, const Symbol *name) {
    Class *class = NULL;
    const Symbol *element_name = NULL;
    unsigned dimensions = parse_array_name(name, &class, &element_name);
    if (element_name != NULL) {
        class = load_instance_class(self, loader, element_name);
        symbol_release(element_name);
    }
    for (unsigned i = 0; i < dimensions && class != NULL; i++) {
        class = class_array_of(self, class);
    }
    return class;
}

Class *class_load_or_null(Thread *self, Loader *loader, const Symbol *name) {
    return name->text[0] == '[' ? load_array_class(self, loader, name) : load_instance_class(self, loader, name);
}

Class *class_load(Thread *self, Loader *loader, const Symbol *name) {
    Class *class = class_load_or_null(self, loader, name);
    if (class != NULL || self == NULL) {
        return class;
    }
    if (!exception_is_pending(self)) {
        exception_raise(self, EXCEPTION_NO_CLASS_DEFINITION, "%s", name->text);
    } else if (exception_is_kind(self, EXCEPTION_CLASS_NOT_FOUND)) {
        exception_wrap(self, EXCEPTION_NO_CLASS_DEFINITION, name->text);
    }
    return NULL;
}

Class *class_load_boot(Thread *self, const char *name) {
    return class_load(self, &boot_loader, symbol_from(name));
}

Class *class_load_descriptor(Thread *self, Loader *loader, const char *descriptor) {
    JavaType type = type_from_letter(*descriptor);
    if (type != TYPE_REFERENCE) {
        return well_known.primitives[type];
    }
    size_t length = (size_t)(descriptor_skip(descriptor) - descriptor);
    bool is_array = *descriptor == '[';
    SCOPED_SYMBOL(name, is_array ? symbol_intern(descriptor, length) : symbol_intern(descriptor + 1, length - 2));
    return class_load(self, loader, name);
}

Class *class_find_loaded(Loader *loader, const Symbol *name) {
    return name->text[0] == '[' ? load_array_class(NULL, loader, name) : loader_find_class(loader, name);
}
