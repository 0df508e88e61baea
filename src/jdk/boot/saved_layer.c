#include "jdk/boot/saved_layer.h"

#include "base/hash_map.h"
#include "base/log.h"
#include "cache/saved_modules.h"
#include "cache/saved_objects.h"
#include "jdk/boot/boot_image.h"
#include "jdk/entry.h"
#include "jdk/lookup.h"
#include "jdk/options/properties.h"
#include "os/memory.h"
#include "runtime/class_roots.h"
#include "runtime/exceptions.h"
#include "runtime/initialization.h"
#include "runtime/strings.h"

#include <inttypes.h>
#include <string.h>

#define MODULE_PROPERTY "jdk.module."
#define LAYER "Ljava/lang/ModuleLayer;"

// Positions in the table of restored objects.
enum { ROOT_LOADERS, ROOT_LAYER, ROOT_FIRST_MODULE };

static JdkClass archived_loaders = {.name = "jdk/internal/loader/ArchivedClassLoaders"};
static JdkField loaders_field = {.class = &archived_loaders, .name = "archivedClassLoaders"};
static JdkClass archived_layer = {.name = "jdk/internal/module/ArchivedBootLayer"};
static JdkField layer_field = {.class = &archived_layer, .name = "archivedBootLayer"};
static JdkClass system_class = {.name = "java/lang/System"};
static JdkField boot_layer_field = {.class = &system_class, .name = "bootLayer"};

static Ref restored_objects; // A root, while the library is taking them over.
static WordReader restored_modules;

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_addition(const char *key) {
    return starts_with(key, MODULE_PROPERTY "addopens.") || starts_with(key, MODULE_PROPERTY "addexports.") ||
           starts_with(key, MODULE_PROPERTY "addreads.");
}

// The library asserts there that no module option is set when it is given a layer.
static bool bootstrap_may_assert(void) {
    bool may_assert = options.system_assertions;
    for (uint32_t i = 0; i < options.assertion_rules.count; i++) {
        const char *name = options.assertion_rules.items[i].name;
        may_assert |= name[0] != '\0' && starts_with("jdk.internal.module.ModuleBootstrap", name);
    }
    return may_assert;
}

// The name of the file for this choice of modules. Null if options rule a saved layer out.
static const char *layer_name(Arena *arena, bool *has_additions) {
    if (!boot_image_is_usable() || options.boot_path_append != NULL || bootstrap_may_assert()) {
        return NULL;
    }
    uint64_t choice = 0;
    for (uint32_t i = 0; i < properties.count; i += 2) {
        const char *key = properties.items[i];
        const char *value = properties.items[i + 1];
        if (strcmp(key, MODULE_PROPERTY "main") == 0 || starts_with(key, MODULE_PROPERTY "addmods.")) {
            choice += hash_bytes_64(value, strlen(value), hash_bytes(key, strlen(key)));
        } else if (is_addition(key)) {
            *has_additions = true;
        } else if (starts_with(key, MODULE_PROPERTY)) {
            return NULL;
        }
    }
    return arena_format(arena, "layer-%" PRIx64, choice);
}

static bool restore_objects(Thread *self, Arena *arena, RestoredObjects *restored) {
    bool has_additions = false;
    const char *name = layer_name(arena, &has_additions);
    if (name == NULL && boot_image_is_usable()) {
        LOG(LOG_CACHE, "Not using a saved boot layer: options change the modules or their assertions");
    }
    CacheFile file = {0};
    const uint32_t *words = name != NULL && boot_image_open_part(name, &file) ? cache_file_map(&file) : NULL;
    WordReader reader = {words};
    if (reader.next == NULL || !objects_restore(self, arena, &reader, restored)) {
        return false;
    }
    restored_objects = handle_get(restored->table);
    global_root_add(&restored_objects);
    restored_modules = reader;
    memory_release((void *)words, align_down((size_t)(reader.next - words) * sizeof *words, OS_PAGE_SIZE));
    return true;
}

static void hand_over(Thread *self, Ref mirror, JdkField *field, int32_t root) {
    jdk_set(self, mirror, field, array_load_ref(restored_objects, root));
}

// Each class that can be given objects calls this from its initialiser. Fields left null mean none.
JNIEXPORT void JVM_InitializeFromArchive(JNIEnv *env, jclass mirror) {
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    const char *name = class_name(jni_class(mirror));
    RestoredObjects restored = {.table = handle_new(self, REF_NULL)};
    if (strcmp(name, archived_layer.name) == 0 && restored_objects != REF_NULL) {
        hand_over(self, jni_ref(mirror), &layer_field, ROOT_LAYER);
    } else if (strcmp(name, archived_loaders.name) == 0 && restore_objects(self, &arena, &restored)) {
        hand_over(self, jni_ref(mirror), &loaders_field, ROOT_LOADERS);
        for (uint32_t i = 0; i < restored.class_count && class_initialize(self, restored.classes[i]); i++) {
        }
    }
}

JNIEXPORT void JVM_DefineArchivedModules(JNIEnv *env) {
    VM_ENTRY(self, env);
    modules_restore(self, &restored_modules, restored_objects, ROOT_FIRST_MODULE);
}

// The library takes these properties away as it reads them.
static bool apply_options(Thread *self, bool has_additions) {
    static JdkClass bootstrap = {.name = "jdk/internal/module/ModuleBootstrap"};
    static JdkMethod add_reads = {.class = &bootstrap, .name = "addExtraReads", .descriptor = "(" LAYER ")V"};
    static JdkMethod add_exports = {
        .class = &bootstrap, .name = "addExtraExportsAndOpens", .descriptor = "(" LAYER ")Z"};
    static JdkMethod drop_added_modules = {
        .class = &bootstrap, .name = "addModules", .descriptor = "()Ljava/util/Set;"};
    HANDLE_SCOPE(self);
    Handle layer = handle_new(self, jdk_get(class_mirror(well_known.system), &boot_layer_field));
    if (has_additions) {
        jdk_call(self, &add_reads, layer);
    }
    if (has_additions && !exception_is_pending(self)) {
        jdk_call(self, &add_exports, layer);
    }
    if (property_get(MODULE_PROPERTY "addmods.0") != NULL && !exception_is_pending(self)) {
        jdk_call(self, &drop_added_modules);
    }
    return !exception_is_pending(self);
}

static bool is_among(const Class *class, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(class_name(class), names[i]) == 0) {
            return true;
        }
    }
    return false;
}

static StaticRole static_role(const Field *field) {
    // Their initialisers make markers and empty collections, and depend on nothing that differs between runs.
    static const char *const constant[] = {"java/lang/Module",
                                           "java/lang/ModuleLayer",
                                           "java/lang/module/Configuration",
                                           "java/util/Collections",
                                           "java/util/HashSet",
                                           "java/util/Optional",
                                           "java/util/ImmutableCollections",
                                           "java/util/ArrayList",
                                           "java/lang/Boolean",
                                           "java/util/concurrent/CopyOnWriteArrayList"};
    static const char *const restored[] = {"java/lang/System",
                                           "jdk/internal/loader/ArchivedClassLoaders",
                                           "jdk/internal/loader/BootLoader",
                                           "jdk/internal/loader/BuiltinClassLoader",
                                           "jdk/internal/loader/ClassLoaders",
                                           "jdk/internal/module/ArchivedBootLayer",
                                           "jdk/internal/module/ArchivedModuleGraph",
                                           "jdk/internal/module/Builder",
                                           "jdk/internal/module/ModuleLoaderMap$Mapper"};
    const Class *class = field_holder(field);
    bool is_constant = (field->access & ACCESS_ENUM) != 0 || is_among(class, constant, COUNT_OF(constant));
    if (is_constant && ((field->access & ACCESS_FINAL) != 0 || (field->annotations & ANNOTATION_STABLE) != 0)) {
        return STATIC_CONSTANT;
    }
    return is_among(class, restored, COUNT_OF(restored)) ? STATIC_RESTORED : STATIC_UNKNOWN;
}

// The library gives the application loader its class path anew.
static bool is_transient(const Field *field) {
    return strcmp(field_name(field), "ucp") == 0 || strcmp(field_name(field), "classLoaderValueMap") == 0;
}

// Reaches no safepoint. Returns null, or why the layer cannot be saved.
static const char *write_layer(Arena *arena, Text *stream) {
    VECTOR(Module *) modules = {0};
    VECTOR(Ref) roots = {0};
    VECTOR_PUSH(arena, &roots, jdk_get(class_mirror(jdk_class_if_loaded(&archived_loaders)), &loaders_field));
    VECTOR_PUSH(arena, &roots, jdk_get(class_mirror(jdk_class_if_loaded(&archived_layer)), &layer_field));
    for (const Loader *loader = &boot_loader; loader != NULL; loader = loader->next) {
        for (Module *module = loader->modules; module != NULL; module = module->next) {
            if (module->name != NULL && starts_with(module->name->text, "jdk.incubator.")) {
                return "each run must warn of its incubator modules";
            }
            if (module->name != NULL) {
                VECTOR_PUSH(arena, &modules, module);
                VECTOR_PUSH(arena, &roots, module->object);
            }
        }
    }
    const char *refusal =
        objects_save(arena, &(SavingPolicy){static_role, is_transient}, roots.items, roots.count, stream);
    modules_save(modules.items, modules.count, stream);
    return refusal;
}

static bool save_layer(Thread *self, Arena *arena, const char *name) {
    static JdkMethod archive = {.class = &archived_layer, .name = "archive", .descriptor = "(" LAYER ")V"};
    bool is_installed = false;
    const char *path = boot_image_path_to_write(arena, name, &is_installed);
    if (path == NULL) {
        return true;
    }
    HANDLE_SCOPE(self);
    jdk_call(self, &archive, handle_new(self, jdk_get(class_mirror(well_known.system), &boot_layer_field)));
    if (exception_is_pending(self)) {
        return false;
    }
    SCOPED_TEXT(stream);
    const char *refusal = write_layer(arena, &stream);
    if (refusal != NULL) {
        LOG(LOG_CACHE, "Not saving the boot layer: %s", refusal);
    } else {
        cache_file_write(path, boot_image_key(), is_installed, &(struct iovec){stream.bytes, stream.length}, 1);
    }
    return true;
}

bool saved_layer_finish(Thread *self) {
    SCOPED_ARENA(arena);
    bool has_additions = false;
    const char *name = layer_name(&arena, &has_additions);
    if (restored_objects != REF_NULL) {
        restored_objects = REF_NULL;
        return apply_options(self, has_additions);
    }
    // A native agent has run already, and what it may have done is not for other runs.
    return name == NULL || has_additions || options.agents.count != 0 || save_layer(self, &arena, name);
}
