#include "jdk/boot/boot_class_path.h"

#include "cache/class_image.h"
#include "jdk/boot/jimage.h"
#include "jdk/boot/release.h"
#include "jdk/boot/search_path.h"
#include "jdk/entry.h"
#include "jdk/options/properties.h"
#include "jdk/values.h"
#include "runtime/modules.h"
#include "runtime/strings.h"

#include <string.h>

enum { MAJOR_VERSION_POSITION = 6, MAJOR_VERSION_OF_RELEASE_0 = 44 };

static Jimage image;
static SearchPath **patches; // One for each of options.patches.
static _Atomic(SearchPath *) appended;
// The entry of `appended` that first gave a class of each package, by the package's name. Under boot_loader.lock.
static HashMap appended_sources;

static const char *image_path(Arena *arena) {
    return arena_format(arena, "%s/lib/modules", jdk_home);
}

void boot_class_path_open_image(void) {
    SCOPED_ARENA(arena);
    const char *path = image_path(&arena);
    const char *problem = jimage_open(&image, path);
    if (problem != NULL) {
        exit_during_initialization("Cannot read %s: %s", path, problem);
    }
}

void boot_class_path_check_release(void) {
    SCOPED_ARENA(arena);
    const char *path = image_path(&arena);
    ClassBytes object;
    if (!jimage_read(&image, &arena, "/java.base/java/lang/Object.class", &object) ||
        object.length < MAJOR_VERSION_POSITION + 2) {
        exit_during_initialization("%s lacks java.lang.Object", path);
    }
    int release = read_u16(object.bytes + MAJOR_VERSION_POSITION) - MAJOR_VERSION_OF_RELEASE_0;
    if (release != SUPPORTED_RELEASE) {
        exit_with_error(VM_NAME " needs the class library of OpenJDK %d, but %s is that of %d. Install OpenJDK %d "
                                "(openjdk-%d-jdk-headless on Debian) and build with JDK_HOME set to it.",
                        SUPPORTED_RELEASE, path, release, SUPPORTED_RELEASE, SUPPORTED_RELEASE);
    }
}

bool boot_class_path_read_resource(Arena *arena, const char *path, ClassBytes *found) {
    return jimage_read(&image, arena, path, found);
}

// The library's reader of the image asks libjimage.so for the VM's mapping. With these two the VM is that library,
// statically linked (JNI specification, "Library and Version Management"), which spares loading it and libstdc++.
JNIEXPORT jint JNI_OnLoad_jimage(JavaVM *vm UNUSED, void *reserved UNUSED) {
    return JNI_VERSION_1_8;
}

JNIEXPORT jobject Java_jdk_internal_jimage_NativeImageBuffer_getNativeMap(JNIEnv *env, jclass class UNUSED,
                                                                          jstring path) {
    SCOPED_ARENA(arena);
    const char *text = (*env)->GetStringUTFChars(env, path, NULL);
    if (text == NULL) {
        return NULL;
    }
    bool is_ours = strcmp(text, image_path(&arena)) == 0;
    (*env)->ReleaseStringUTFChars(env, path, text);
    return is_ours ? (*env)->NewDirectByteBuffer(env, (void *)image.mapping, (jlong)image.size) : NULL;
}

void boot_class_path_open_additions(void) {
    patches = ARENA_NEW(&options.arena, SearchPath *, options.patches.count);
    for (uint32_t i = 0; i < options.patches.count; i++) {
        patches[i] = search_path_open(options.patches.items[i].path);
    }
    if (options.boot_path_append != NULL) {
        appended = search_path_open(options.boot_path_append);
    }
}

bool boot_class_path_append(const char *path) {
    static Mutex lock;
    mutex_lock(&lock);
    SearchPath *more = search_path_open(path);
    search_path_append(&appended, more);
    mutex_unlock(&lock);
    return more != NULL;
}

// Null if the class's package is in no named module of the boot loader.
static const Module *module_for(const Symbol *class_name) {
    if (java_base_module->object == REF_NULL) {
        return java_base_module;
    }
    SCOPED_SYMBOL(package_name, package_name_of(class_name));
    const Package *package = package_find(&boot_loader, package_name);
    return package == NULL || package->module->name == NULL ? NULL : package->module;
}

static bool find_appended(Arena *arena, const Symbol *name, ClassBytes *found) {
    if (appended == NULL || !search_path_read(appended, arena, arena_format(arena, "%s.class", name->text), found)) {
        return false;
    }
    MetaOffset package = meta_offset(package_name_of(name));
    mutex_lock(&boot_loader.lock);
    if (hash_map_get(&appended_sources, package) == NULL) {
        hash_map_put(&appended_sources, package, (void *)found->source);
    }
    mutex_unlock(&boot_loader.lock);
    return true;
}

Class *boot_class_path_find_saved(const Symbol *name) {
    Class *class = class_image_find(name);
    // Until the modules are defined, every name is taken to be java.base's, and only its classes are asked for.
    return class != NULL && module_for(name) != NULL ? class : NULL;
}

Class *boot_class_path_find_saved_copy(const Definition *definition) {
    // The library reads its classes through our mapping. Bytes from anywhere else may have been changed.
    bool is_original = (uintptr_t)definition->bytes.bytes - (uintptr_t)image.mapping < image.size;
    if (!is_original || definition->name == NULL || !definition_is_from_image(definition)) {
        return NULL;
    }
    Class *class = class_image_find(definition->name);
    if (class == NULL || class->file_length != definition->bytes.length) {
        return NULL;
    }
    const Package *package = package_find(definition->loader, symbol_at(class->package_name));
    return package != NULL && package->module->name != NULL ? class : NULL;
}

bool boot_class_path_find(Arena *arena, const Symbol *name, ClassBytes *found) {
    const Module *module = module_for(name);
    if (module == NULL) {
        return find_appended(arena, name, found);
    }
    char *path = arena_allocate(arena, sizeof "//.class" + module->name->length + name->length);
    char *file = stpcpy(stpcpy(stpcpy(path, "/"), module->name->text), "/");
    stpcpy(stpcpy(file, name->text), ".class");
    for (uint32_t i = 0; i < options.patches.count; i++) {
        if (strcmp(options.patches.items[i].module, module->name->text) == 0 &&
            search_path_read(patches[i], arena, file, found)) {
            return true;
        }
    }
    found->source = module->location == NULL ? "jrt:/java.base" : module->location->text;
    return jimage_read(&image, arena, path, found);
}

// Null unless the boot loader has read a class of the package from somewhere. The caller holds boot_loader.lock.
static const char *package_source(const Package *package) {
    if (package == NULL || !package->has_classes || package->name->length == 0) {
        return NULL;
    }
    const Symbol *location = package->module->location;
    return location != NULL ? location->text : hash_map_get(&appended_sources, meta_offset(package->name));
}

JNIEXPORT jstring JVM_GetSystemPackage(JNIEnv *env, jstring name) {
    VM_ENTRY(self, env);
    SCOPED_SYMBOL(package_name, string_to_symbol(jni_ref(name)));
    const Package *package = package_find(&boot_loader, package_name);
    mutex_lock(&boot_loader.lock);
    const char *source = package_source(package);
    mutex_unlock(&boot_loader.lock);
    return source == NULL ? NULL : jni_local(self, string_from(self, source));
}

JNIEXPORT jobjectArray JVM_GetSystemPackages(JNIEnv *env) {
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    StringList names = {0};
    mutex_lock(&boot_loader.lock);
    for (uint32_t i = 0; i < boot_loader.packages.capacity; i++) {
        const HashMapEntry *entry = &boot_loader.packages.entries[i];
        const Package *package = entry->value;
        if (entry->key != 0 && package_source(package) != NULL) {
            VECTOR_PUSH(&arena, &names, package->name->text);
        }
    }
    mutex_unlock(&boot_loader.lock);
    return jni_local(self, string_array_from(self, names.items, names.count));
}
