// java.lang.Module tells the VM about each module, and about its reads and exports. The library has
// checked what users pass, except for clashes with what a loader already has.
#include "runtime/modules.h"
#include "jdk/entry.h"
#include "runtime/exceptions.h"
#include "runtime/names.h"
#include "runtime/strings.h"

#include <string.h>

enum { SHORT_NAME_SIZE = 128 };

// Makes the definition of a module and its packages one step.
static Mutex definition_lock;

static const Symbol *symbol_or_null(Loader *loader, jstring text) {
    return text == NULL ? NULL : symbol_give(&loader->arena, string_to_symbol(jni_ref(text)));
}

// "java/lang" for "java.lang".
static const Symbol *package_symbol(Ref name) {
    SCOPED_ARENA(arena);
    char short_name[SHORT_NAME_SIZE];
    size_t length = string_utf8_length(name, 0, string_length(name));
    char *text = length < sizeof short_name ? short_name : arena_allocate(&arena, length + 1);
    string_write_utf8(name, 0, string_length(name), text);
    for (char *dot = strchr(text, '.'); dot != NULL; dot = strchr(dot, '.')) {
        *dot = '/';
    }
    return symbol_intern(text, length);
}

static bool is_reserved_package(const Symbol *name) {
    return strncmp(name->text, "java", 4) == 0 && (name->text[4] == '/' || name->text[4] == '\0');
}

static bool check_package_names(Thread *self, const Loader *loader, const Symbol **packages, int32_t count) {
    for (int32_t i = 0; i < count && !loader->is_privileged; i++) {
        if (is_reserved_package(packages[i])) {
            SCOPED_ARENA(arena);
            exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT,
                            "Class loader (instance of): %s tried to define prohibited package name: %s",
                            external_class_name(&arena, object_class(loader->object)),
                            external_name(&arena, packages[i]->text));
            return false;
        }
    }
    return true;
}

// Null if the module can be defined. Otherwise the reason, in the arena.
static const char *find_clash(Arena *arena, Loader *loader, const Symbol *name, const Symbol **packages,
                              int32_t count) {
    if (module_find(loader, name) != NULL) {
        return arena_format(arena, "Module %s is already defined", name->text);
    }
    for (int32_t i = 0; i < count; i++) {
        const Package *package = package_find(loader, packages[i]);
        if (package == NULL) {
            continue;
        }
        const char *package_name = external_name(arena, packages[i]->text);
        if (package->module->name == NULL) {
            return arena_format(arena,
                                "Package %s for module %s is already in the unnamed module defined to the class loader",
                                package_name, name->text);
        }
        return arena_format(arena,
                            "Package %s for module %s is already in another module, %s, defined to the class loader",
                            package_name, name->text, package->module->name->text);
    }
    return NULL;
}

JNIEXPORT void JVM_DefineModule(JNIEnv *env, jobject object, jboolean is_open, jstring version, jstring location,
                                jobjectArray package_names) {
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    SCOPED_SYMBOL(name, string_to_symbol(object_load_ref(jni_ref(object), well_known_offsets.module_name)));
    Loader *loader = loader_of(object_load_ref(jni_ref(object), well_known_offsets.module_loader));
    int32_t count = package_names == NULL ? 0 : array_length(jni_ref(package_names));
    const Symbol **packages = ARENA_NEW(&arena, const Symbol *, count);
    for (int32_t i = 0; i < count; i++) {
        packages[i] = symbol_give(&loader->arena, package_symbol(array_load_ref(jni_ref(package_names), i)));
    }
    if (!check_package_names(self, loader, packages, count)) {
        return;
    }
    bool is_java_base = java_base_module->object == REF_NULL && name == java_base_module->name;
    mutex_lock(&definition_lock);
    const char *clash = is_java_base ? NULL : find_clash(&arena, loader, name, packages, count);
    if (clash == NULL) {
        Module *module = is_java_base ? java_base_module : module_create(loader, name);
        module->is_open = is_open;
        module->version = symbol_or_null(loader, version);
        module->location = symbol_or_null(loader, location);
        for (int32_t i = 0; i < count; i++) {
            package_find_or_create(loader, packages[i], module);
        }
        module_set_object(self, module, jni_ref(object));
    }
    mutex_unlock(&definition_lock);
    if (clash != NULL) {
        exception_raise(self, EXCEPTION_ILLEGAL_STATE, "%s", clash);
    }
}

JNIEXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv *env, jobject object) {
    VM_ENTRY(self, env);
    module_set_object(self, boot_loader.unnamed_module, jni_ref(object));
}

JNIEXPORT void JVM_AddReadsModule(JNIEnv *env, jobject from, jobject to) {
    VM_ENTRY(self, env);
    module_add_reads(module_of(jni_ref(from)), to == NULL ? NULL : module_of(jni_ref(to)));
}

// Null if the module exports everything anyway, or with an exception pending.
static Package *package_to_export(Thread *self, jobject from, jstring name) {
    Module *module = module_of(jni_ref(from));
    if (module->name == NULL || module->is_open) {
        return NULL;
    }
    SCOPED_SYMBOL(symbol, package_symbol(jni_ref(name)));
    Package *package = package_find(module->loader, symbol);
    if (package == NULL || package->module != module) {
        exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "Package %s not found in from_module %s", symbol->text,
                        module->name->text);
        return NULL;
    }
    return package;
}

JNIEXPORT void JVM_AddModuleExports(JNIEnv *env, jobject from, jstring name, jobject to) {
    VM_ENTRY(self, env);
    Package *package = package_to_export(self, from, name);
    if (package != NULL) {
        package_export_to(package, module_of(jni_ref(to)));
    }
}

JNIEXPORT void JVM_AddModuleExportsToAll(JNIEnv *env, jobject from, jstring name) {
    VM_ENTRY(self, env);
    Package *package = package_to_export(self, from, name);
    if (package != NULL) {
        package->is_exported = true;
    }
}

JNIEXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv *env, jobject from, jstring name) {
    VM_ENTRY(self, env);
    Package *package = package_to_export(self, from, name);
    if (package != NULL) {
        package->is_exported_to_unnamed = true;
    }
}
