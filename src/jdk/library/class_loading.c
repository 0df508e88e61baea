// Finding and defining classes for ClassLoader, Class.forName and Lookup. Names arrive in internal form.
#include "jdk/boot/boot_class_path.h"
#include "jdk/entry.h"
#include "jdk/values.h"
#include "runtime/access.h"
#include "runtime/definition.h"
#include "runtime/exceptions.h"
#include "runtime/initialization.h"
#include "runtime/linking.h"
#include "runtime/loading.h"
#include "runtime/nests.h"
#include "runtime/package_access.h"
#include "runtime/strings.h"

#include <string.h>

// The flags of Lookup's definitions.
enum { DEFINE_NESTMATE = 0x1, DEFINE_HIDDEN = 0x2, DEFINE_STRONG = 0x4, DEFINE_PRIVILEGED = 0x8 };

// Null if no class can have that name.
static const Symbol *class_name_symbol(const char *name) {
    return name == NULL || strlen(name) > UINT16_MAX ? NULL : symbol_from(name);
}

JNIEXPORT jclass JVM_FindPrimitiveClass(JNIEnv *env, const char *name) {
    VM_ENTRY(self, env);
    for (JavaType type = TYPE_BOOLEAN; type < TYPE_COUNT; type++) {
        if (type != TYPE_REFERENCE && strcmp(name, type_name(type)) == 0) {
            return jni_local(self, class_mirror(well_known.primitives[type]));
        }
    }
    exception_raise(self, EXCEPTION_CLASS_NOT_FOUND, "%s", name);
    return NULL;
}

JNIEXPORT jclass JVM_FindClassFromBootLoader(JNIEnv *env, const char *name) {
    VM_ENTRY(self, env);
    SCOPED_SYMBOL(symbol, class_name_symbol(name));
    return symbol == NULL ? NULL : jni_local(self, mirror_or_null(class_load_or_null(self, &boot_loader, symbol)));
}

JNIEXPORT jclass JVM_FindClassFromCaller(JNIEnv *env, const char *name, jboolean initialize, jobject loader,
                                         jclass caller) {
    VM_ENTRY(self, env);
    SCOPED_SYMBOL(symbol, class_name_symbol(name));
    Class *class = symbol == NULL ? NULL : class_load_or_null(self, loader_of(jni_ref(loader)), symbol);
    if (class == NULL && !exception_is_pending(self)) {
        exception_raise(self, EXCEPTION_CLASS_NOT_FOUND, "%s", name);
    }
    Ref domain =
        caller == NULL ? REF_NULL : object_load_ref(jni_ref(caller), well_known_offsets.mirror_protection_domain);
    if (class == NULL || !package_access_check_domain(self, loader_of(jni_ref(loader)), domain, class) ||
        (initialize && !class_initialize(self, class))) {
        return NULL;
    }
    return jni_local(self, class_mirror(class));
}

JNIEXPORT jclass JVM_FindLoadedClass(JNIEnv *env, jobject loader, jstring name) {
    VM_ENTRY(self, env);
    if (name == NULL) {
        return NULL;
    }
    SCOPED_ARENA(arena);
    char *text = string_to_utf8(&arena, jni_ref(name));
    for (char *dot = strchr(text, '.'); dot != NULL; dot = strchr(dot, '.')) {
        *dot = '/';
    }
    SCOPED_SYMBOL(symbol, symbol_find(text, strlen(text)));
    return symbol == NULL ? NULL
                          : jni_local(self, mirror_or_null(class_find_loaded(loader_of(jni_ref(loader)), symbol)));
}

static Class *define(Thread *self, Definition *definition, const char *name) {
    SCOPED_SYMBOL(symbol, class_name_symbol(name));
    definition->name = symbol;
    if (name != NULL && definition->name == NULL) {
        exception_raise(self, EXCEPTION_NO_CLASS_DEFINITION, "Class name exceeds maximum length of %d: %s", UINT16_MAX,
                        name);
        return NULL;
    }
    definition->saved = boot_class_path_find_saved_copy(definition);
    return class_define(self, definition);
}

JNIEXPORT jclass JVM_DefineClassWithSource(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes,
                                           jsize length, jobject domain, const char *source) {
    VM_ENTRY(self, env);
    Definition definition = {
        .loader = loader_of(jni_ref(loader)),
        .bytes = {(const uint8_t *)bytes, (size_t)length, source},
        .protection_domain = jni_handle(domain),
        .class_data = handle_null(),
    };
    return jni_local(self, mirror_or_null(define(self, &definition, name)));
}

JNIEXPORT jclass JVM_LookupDefineClass(JNIEnv *env, jclass lookup, const char *name, const jbyte *bytes, jsize length,
                                       jobject domain, jboolean initialize, jint options, jobject class_data) {
    VM_ENTRY(self, env);
    Class *host = jni_class(lookup);
    Definition definition = {
        .loader = class_loader(host),
        .bytes = {(const uint8_t *)bytes, (size_t)length, "__JVM_LookupDefineClass__"},
        .protection_domain = jni_handle(domain),
        .class_data = jni_handle(class_data),
        .is_hidden = (options & DEFINE_HIDDEN) != 0,
        .is_strong = (options & DEFINE_STRONG) != 0,
        .is_privileged = (options & DEFINE_PRIVILEGED) != 0,
        .nest_host = (options & DEFINE_NESTMATE) != 0 ? class_nest_host(self, host) : NULL,
    };
    Class *class = exception_is_pending(self) ? NULL : define(self, &definition, name);
    if (class == NULL) {
        return NULL;
    }
    // Nothing else keeps a hidden class alive.
    jclass mirror = jni_local(self, class_mirror(class));
    if (!class_same_package(host, class)) {
        exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "Lookup class and defined class are in different packages");
        return NULL;
    }
    return (initialize ? class_initialize(self, class) : class_link(self, class)) ? mirror : NULL;
}
