// Class loaders and modules: what they have, and where they search.
#include "gc/barrier.h"
#include "jdk/agents/environment.h"
#include "jdk/boot/boot_class_path.h"
#include "jdk/lookup.h"
#include "jdk/options/properties.h"
#include "jdk/platform_strings.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/member_lookup.h"
#include "runtime/modules.h"
#include "runtime/redefinition.h"
#include "runtime/strings.h"

typedef struct ObjectList {
    Thread *self;
    VECTOR(jobject) objects;
} ObjectList;

// Metadata holds these only weakly.
static void add_object(ObjectList *list, Ref object) {
    barrier_keep_alive(list->self, object);
    VECTOR_PUSH(NULL, &list->objects, jni_local(list->self, object));
}

static jvmtiError return_list(const ObjectList *list, jint *count, jobject **objects) {
    *count = (jint)list->objects.count;
    *objects = list->objects.items;
    return JVMTI_ERROR_NONE;
}

static void add_class(Class *class, void *list) {
    if (!class_is_primitive(class) && class_identity(class) == class) {
        add_object(list, class_mirror(class));
    }
}

static jvmtiError get_loaded_classes(jvmtiEnv *env UNUSED, jint *count, jclass **classes) {
    JVMTI_ENTRY_OR_RETURN(self);
    ObjectList list = {.self = self};
    mutex_lock(&classes_lock);
    loaders_visit_classes(add_class, &list);
    mutex_unlock(&classes_lock);
    return return_list(&list, count, classes);
}

static void add_with_arrays(ObjectList *list, Class *class) {
    for (; class != NULL; class = meta_address_or_null(class_state(class)->array_class)) {
        add_class(class, list);
    }
}

static jvmtiError get_loader_classes(jvmtiEnv *env UNUSED, jobject object, jint *count, jclass **classes) {
    JVMTI_ENTRY_OR_RETURN(self);
    ObjectList list = {.self = self};
    Loader *loader = loader_of(jni_ref(object));
    mutex_lock(&loader->lock);
    for (uint32_t i = 0; i < loader->classes.capacity; i++) {
        add_with_arrays(&list, loader->classes.entries[i].value);
    }
    mutex_unlock(&loader->lock);
    for (JavaType type = TYPE_BOOLEAN; type <= TYPE_LONG; type++) {
        add_with_arrays(&list, well_known.primitive_arrays[type]);
    }
    return return_list(&list, count, classes);
}

static jvmtiError get_all_modules(jvmtiEnv *env UNUSED, jint *count, jobject **modules) {
    JVMTI_ENTRY_OR_RETURN(self);
    ObjectList list = {.self = self};
    mutex_lock(&classes_lock);
    for (const Loader *loader = &boot_loader; loader != NULL; loader = loader->next) {
        for (const Module *module = loader->modules; module != NULL; module = module->next) {
            if (module_object(module) != REF_NULL) {
                add_object(&list, module_object(module));
            }
        }
    }
    mutex_unlock(&classes_lock);
    return return_list(&list, count, modules);
}

static jvmtiError get_named_module(jvmtiEnv *env UNUSED, jobject loader, const char *package_name, jobject *module) {
    JVMTI_ENTRY_OR_RETURN(self);
    SCOPED_SYMBOL(name, symbol_from(package_name));
    const Package *package = package_find(loader_of(jni_ref(loader)), name);
    *module = package == NULL || package->module->name == NULL ? NULL : jni_local(self, package->module->object);
    return JVMTI_ERROR_NONE;
}

static jvmtiError is_modifiable_module(jvmtiEnv *env UNUSED, jobject module UNUSED, jboolean *result) {
    *result = true;
    return JVMTI_ERROR_NONE;
}

static jvmtiError add_to_boot_search(jvmtiEnv *env UNUSED, const char *path) {
    if (jvmti_phase == JVMTI_PHASE_ONLOAD) {
        options_append_boot_path(duplicate_string(path));
        return JVMTI_ERROR_NONE;
    }
    JVMTI_ENTRY_OR_RETURN(self);
    return boot_class_path_append(path) ? JVMTI_ERROR_NONE : JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

static jvmtiError append_to_system_loader(const char *path) {
    static JdkClass loader_class = {.name = "java/lang/ClassLoader"};
    static JdkField system_loader = {.class = &loader_class, .name = "scl"};
    JVMTI_ENTRY_OR_RETURN(self);
    Handle loader = handle_new(self, jdk_get(class_mirror(well_known.class_loader), &system_loader));
    Method *append =
        class_lookup_method(object_class(handle_get(loader)), symbol_from("appendToClassPathForInstrumentation"),
                            symbol_from("(Ljava/lang/String;)V"));
    // The specification says modified UTF-8, but the JDK's own agent passes the bytes of the file's name.
    Handle text = handle_new(self, string_from_platform(self, path));
    if (append != NULL && handle_get(text) != REF_NULL) {
        call_with_handles(self, append, loader, text);
    }
    return exception_take(self) == REF_NULL && append != NULL ? JVMTI_ERROR_NONE : JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED;
}

static jvmtiError add_to_system_search(jvmtiEnv *env UNUSED, const char *path) {
    if (jvmti_phase != JVMTI_PHASE_ONLOAD) {
        return append_to_system_loader(path);
    }
    const char *earlier = property_get("java.class.path");
    bool is_first = earlier == NULL || *earlier == '\0';
    property_set("java.class.path",
                 arena_format(&options.arena, "%s%s%s", is_first ? "" : earlier, is_first ? "" : ":", path));
    return JVMTI_ERROR_NONE;
}

void jvmti_add_loader_functions(jvmtiInterface_1 *table) {
    table->GetLoadedClasses = get_loaded_classes;
    table->GetClassLoaderClasses = get_loader_classes;
    table->GetAllModules = get_all_modules;
    table->GetNamedModule = get_named_module;
    table->IsModifiableModule = is_modifiable_module;
    table->AddToBootstrapClassLoaderSearch = add_to_boot_search;
    table->AddToSystemClassLoaderSearch = add_to_system_search;
}
