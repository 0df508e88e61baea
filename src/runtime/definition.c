#include "runtime/definition.h"

#include "base/counters.h"
#include "base/flags.h"
#include "base/log.h"
#include "gc/barrier.h"
#include "object/well_known.h"
#include "runtime/admission.h"
#include "runtime/agent_events.h"
#include "runtime/class_builder.h"
#include "runtime/constraints.h"
#include "runtime/exceptions.h"
#include "runtime/hierarchy.h"
#include "runtime/loading.h"
#include "runtime/metadata_room.h"
#include "runtime/mirror.h"
#include "runtime/names.h"
#include "runtime/namespace.h"
#include "runtime/stack_room.h"
#include "runtime/verification.h"

#include <string.h>

bool definition_is_from_image(const Definition *definition) {
    const char *source = definition->bytes.source;
    return definition->loader->is_builtin && source != NULL && strncmp(source, "jrt:/", strlen("jrt:/")) == 0;
}

// Whether the JDK itself wrote these bytes: in its image, or just now for a lambda form.
static bool is_jdk_made(const Definition *definition) {
    bool is_lambda_form = definition->is_hidden && definition->loader == &boot_loader;
    return !flags.verify_local && (is_lambda_form || definition_is_from_image(definition));
}

// Also sets the key.
static bool parse(Thread *self, Arena *arena, Definition *definition, ClassFile *file) {
    static const ExceptionKind exceptions[] = {[CLASS_FILE_FORMAT_ERROR] = EXCEPTION_CLASS_FORMAT,
                                               [CLASS_FILE_VERSION_ERROR] = EXCEPTION_UNSUPPORTED_CLASS_VERSION,
                                               [CLASS_FILE_NOT_A_CLASS] = EXCEPTION_NO_CLASS_DEFINITION};
    ClassFileOptions options = {.name = definition->name == NULL ? NULL : definition->name->text,
                                .trusted = definition->is_generated || is_jdk_made(definition),
                                .privileged = definition->is_privileged || definition->loader->is_privileged,
                                .allow_preview = flags.enable_preview};
    if (!definition->is_generated) {
        definition->key = hash_bytes_64(definition->bytes.bytes, definition->bytes.length, definition->is_privileged);
    }
    bool is_remembered = !options.trusted && checked_classes != NULL;
    options.trusted |= is_remembered && checked_classes->was_well_formed(definition->key);
    ClassFileError error;
    if (!class_file_parse(arena, definition->bytes.bytes, definition->bytes.length, &options, file, &error)) {
        exception_raise(self, exceptions[error.kind], "%s", error.message);
        return false;
    }
    if (is_remembered && !options.trusted) {
        checked_classes->note_well_formed(definition->key);
    }
    return true;
}

// With a hold.
static const Symbol *checked_name(Thread *self, Arena *arena, const Definition *definition, const ClassFile *file) {
    Utf8 text = constant_class_name(file->pool, file->this_index);
    const Symbol *wanted = definition->name;
    SCOPED_SYMBOL(name, definition->is_hidden && wanted != NULL ? symbol_retain(wanted)
                                                                : symbol_intern(text.bytes, text.length));
    if (wanted != NULL && name != wanted) {
        exception_raise(self, EXCEPTION_NO_CLASS_DEFINITION, "%s (wrong name: %s)", wanted->text, name->text);
        return NULL;
    }
    if (!definition->loader->is_privileged && is_reserved_class_name(name->text)) {
        char *package = arena_copy_string(arena, name->text, (size_t)(strrchr(name->text, '/') - name->text));
        exception_raise(self, EXCEPTION_SECURITY,
                        "Class loader (instance of): %s tried to load prohibited package name: %s",
                        external_loader_name(arena, definition->loader), external_name(arena, package));
        return NULL;
    }
    return symbol_retain(name);
}

static bool make_mirror(Thread *self, const Definition *definition, Class *class, Handle result) {
    // The first few classes get theirs from bootstrap_first_classes.
    if (well_known.class == NULL) {
        return true;
    }
    Ref mirror = mirror_create(self, class);
    if (mirror == REF_NULL) {
        return false;
    }
    handle_set(result, mirror);
    if (definition->protection_domain.slot != NULL) {
        object_store_ref(self, mirror, well_known_offsets.mirror_protection_domain,
                         handle_get(definition->protection_domain));
    }
    if (definition->class_data.slot != NULL) {
        object_store_ref(self, mirror, well_known_offsets.mirror_class_data, handle_get(definition->class_data));
    }
    return true;
}

// Lets other threads find the class. Returns null, or the class that stands in its way.
static Class *publish(Thread *self, Class *class, Ref mirror, const SpecialClass *special) {
    Loader *loader = class_loader(class);
    bool is_hidden = (class->flags & CLASS_HIDDEN) != 0;
    // Threads that find it by name take no classes_lock, so it must be complete before it is entered.
    mutex_lock(&classes_lock);
    Class *existing = is_hidden ? NULL : namespace_reserve(loader, class);
    // Threads that race to revive a class of the image have the same record.
    if (atomic_load_explicit(&class_state(class)->is_loaded, memory_order_relaxed)) {
        existing = class;
    }
    if (existing == NULL) {
        loader_adopt(self, class, mirror);
        if (special != NULL && special->defined != NULL) {
            special->defined(class);
        }
        hierarchy_add(class);
        // Release, paired with the acquire in class_revive.
        atomic_store_explicit(&class_state(class)->is_loaded, true, memory_order_release);
        if (!is_hidden) {
            loader_add_name(loader, class);
        }
    }
    mutex_unlock(&classes_lock);
    return existing;
}

static bool announce(Thread *self, const Definition *definition, const Class *class, Handle mirror) {
    counter_add(COUNTER_CLASSES_LOADED, 1);
    SCOPED_ARENA(arena);
    const char *source = meta_is_mapped(class) ? "shared objects file" : definition->bytes.source;
    LOG(LOG_CLASS_LOAD, "%s source: %s", external_class_name(&arena, class),
        source == NULL ? "__JVM_DefineClass__" : source);
    if (definition->loader != &boot_loader && !definition->is_hidden) {
        jdk_hooks.add_class(self, handle_new(self, definition->loader->object), mirror);
    }
    if (agent_events != NULL && !exception_is_pending(self)) {
        agent_events->class_loaded(self, (Class *)class);
    }
    return !exception_is_pending(self);
}

static Class *yield_to(Thread *self, const Definition *definition, const Class *class, Class *existing) {
    if (definition->accepts_existing && class_loader(existing) == definition->loader) {
        return existing;
    }
    namespace_raise_conflict(self, definition->loader, class, existing);
    return NULL;
}

static Class *install(Thread *self, const Definition *definition, Class *class, const SpecialClass *special) {
    HANDLE_SCOPE(self);
    Handle mirror = handle_new(self, REF_NULL);
    if (!make_mirror(self, definition, class, mirror)) {
        return NULL;
    }
    Class *existing = publish(self, class, handle_get(mirror), special);
    if (existing == NULL) {
        return announce(self, definition, class, mirror) ? class : NULL;
    }
    return yield_to(self, definition, class, existing);
}

// Parses the file again if the hook replaces it. Its supertypes stay the same.
static bool extend(Thread *self, Arena *arena, Definition *definition, const Class *super, ClassFile *file) {
    if (jdk_hooks.extend_class == NULL || definition->is_hidden || super == NULL) {
        return true;
    }
    const uint8_t *original = definition->bytes.bytes;
    return jdk_hooks.extend_class(self, arena, definition->loader, super, file, &definition->bytes) &&
           (definition->bytes.bytes == original || parse(self, arena, definition, file));
}

// A loader's metadata is freed only with the loader, so a class is refused before any is made for it. False leaves an
// exception pending, or else the class that has won the race in `*winner`.
static bool may_build(Thread *self, const Definition *definition, const Symbol *name, const ClassFile *file,
                      const Supertypes *supertypes, Class **winner) {
    MetaArena scratch __attribute__((cleanup(meta_arena_release))) = {0};
    const Class *outline = class_outline(&scratch, definition, name, file, supertypes->super);
    if (!admission_check(self, outline, file, supertypes)) {
        return false;
    }
    Class *existing = definition->is_hidden ? NULL : constraints_meaning(definition->loader, name);
    *winner = existing == NULL ? NULL : yield_to(self, definition, outline, existing);
    return existing == NULL;
}

static Class *define_from_bytes(Thread *self, const Definition *definition) {
    SCOPED_ARENA(arena);
    Definition transformed = *definition;
    definition = &transformed;
    if (jdk_hooks.transform_class != NULL && !definition->is_hidden &&
        !jdk_hooks.transform_class(self, &arena, &transformed)) {
        return NULL;
    }
    ClassFile file;
    if (!stack_has_reserve(self) || !parse(self, &arena, &transformed, &file)) {
        return NULL;
    }
    SCOPED_SYMBOL(name, checked_name(self, &arena, definition, &file));
    Supertypes supertypes;
    if (name == NULL || !supertypes_load(self, &arena, definition, name, &file, &supertypes) ||
        !extend(self, &arena, &transformed, supertypes.super, &file) ||
        !metadata_make_room(self, class_expected_size(&file, supertypes.super))) {
        return NULL;
    }
    Class *winner = NULL;
    if (!is_jdk_made(definition) && !may_build(self, definition, name, &file, &supertypes, &winner)) {
        return winner;
    }
    bool may_be_special = definition->loader == &boot_loader && !definition->is_hidden;
    const SpecialClass *special = may_be_special ? jdk_hooks.special_class(name) : NULL;
    return install(self, definition, class_build(definition, name, &file, &supertypes, special), special);
}

static _Atomic bool is_revival_over;

void class_revival_end(void) {
    is_revival_over = true;
}

bool class_revival_is_over(void) {
    return is_revival_over;
}

// Whether the loader has, under that name, the very class that the image's record refers to.
static bool revive_supertype(Thread *self, Loader *loader, Class *super) {
    return loader == &boot_loader ? class_revive(self, super)
                                  : class_load(self, loader, symbol_at(super->name)) == super;
}

static bool revive_supertypes(Thread *self, Loader *loader, const Class *class) {
    for (uint32_t i = 0; i < class->interface_count; i++) {
        if (!revive_supertype(self, loader, class_interface(class, i))) {
            return false;
        }
    }
    return class->super == 0 || revive_supertype(self, loader, class_super(class));
}

static bool revive(Thread *self, const Definition *definition, Class *class) {
    Loader *loader = definition->loader;
    if (is_revival_over || !revive_supertypes(self, loader, class)) {
        return false;
    }
    mutex_lock(&classes_lock);
    if (class_loader(class) == NULL) {
        class_create_state(class, loader, &loader->arena);
    }
    mutex_unlock(&classes_lock);
    const SpecialClass *special = loader == &boot_loader ? jdk_hooks.special_class(symbol_at(class->name)) : NULL;
    return install(self, definition, class, special) == class;
}

bool class_revive(Thread *self, Class *class) {
    static const Definition definition = {.loader = &boot_loader, .accepts_existing = true};
    return atomic_load_explicit(&class_state(class)->is_loaded, memory_order_acquire) ||
           (self != NULL && revive(self, &definition, class));
}

Class *class_define(Thread *self, const Definition *definition) {
    if (definition->saved != NULL && revive(self, definition, definition->saved)) {
        return definition->saved;
    }
    return exception_is_pending(self) ? NULL : define_from_bytes(self, definition);
}
