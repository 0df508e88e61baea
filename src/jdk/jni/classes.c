// Finding, defining and relating classes.
#include "jdk/jni/parts.h"
#include "jdk/lookup.h"
#include "runtime/definition.h"
#include "runtime/frame.h"
#include "runtime/initialization.h"
#include "runtime/loading.h"

#include <string.h>

enum { MAX_NAME_LENGTH = UINT16_MAX };

static JdkClass class_loader_class = {.name = "java/lang/ClassLoader"};
static JdkField system_loader = {.class = &class_loader_class, .name = "scl"};
static JdkClass native_libraries = {.name = "jdk/internal/loader/NativeLibraries"};
static JdkMethod get_from_class = {
    .class = &native_libraries, .name = "getFromClass", .descriptor = "()Ljava/lang/Class;"};

// The loader of the native method that is running, or during JNI_OnLoad and JNI_OnUnload that of the library.
// Native code that no Java method called has the system class loader. Null means an exception is pending.
static Loader *context_loader(Thread *self) {
    FrameWalker walker = frame_walk(self);
    if (!frame_next(&walker)) {
        return loader_of(jdk_get(class_mirror(well_known.class_loader), &system_loader));
    }
    Class *caller = method_holder(walker.method);
    if (class_loader(caller) != &boot_loader || strcmp(class_name(caller), native_libraries.name) != 0) {
        return class_loader(caller);
    }
    Ref owner = jdk_call(self, &get_from_class).as_ref;
    if (exception_is_pending(self)) {
        return NULL;
    }
    return owner == REF_NULL ? &boot_loader : class_loader(mirror_class(owner));
}

// Null means an exception is pending.
static const Symbol *intern_class_name(Thread *self, const char *name, size_t length) {
    if (length > MAX_NAME_LENGTH) {
        exception_raise(self, EXCEPTION_NO_CLASS_DEFINITION, "Class name exceeds maximum length of %d: %s",
                        MAX_NAME_LENGTH, name);
        return NULL;
    }
    return symbol_intern(name, length);
}

static jclass find_class(JNIEnv *env, const char *name) {
    JNI_ENTRY(self, env);
    if (name == NULL) {
        exception_raise(self, EXCEPTION_NO_CLASS_DEFINITION, "No class name given");
        return NULL;
    }
    size_t length = strlen(name);
    bool is_descriptor = jni_name_is_descriptor(name, length);
    SCOPED_SYMBOL(symbol, is_descriptor ? intern_class_name(self, name + 1, length - 2)
                                        : intern_class_name(self, name, length));
    Loader *loader = symbol == NULL ? NULL : context_loader(self);
    Class *class = loader == NULL ? NULL : class_load(self, loader, symbol);
    if (class == NULL || !class_initialize(self, class)) {
        return NULL;
    }
    return jni_local(self, class_mirror(class));
}

static jclass define_class(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes, jsize length) {
    JNI_ENTRY(self, env);
    SCOPED_SYMBOL(symbol, name == NULL ? NULL : intern_class_name(self, name, strlen(name)));
    Definition definition = {
        .loader = loader_of(jni_ref(loader)),
        .name = symbol,
        .bytes = {(const uint8_t *)bytes, (size_t)MAX(length, 0), NULL},
    };
    Class *class = exception_is_pending(self) ? NULL : class_define(self, &definition);
    return class == NULL ? NULL : jni_local(self, class_mirror(class));
}

static jclass get_superclass(JNIEnv *env, jclass mirror) {
    VM_ENTRY(self, env);
    const Class *class = jni_class(mirror);
    const Class *super = class_is_interface(class) ? NULL : class_super(class);
    return super == NULL ? NULL : jni_local(self, class_mirror(super));
}

static jboolean is_assignable_from(JNIEnv *env, jclass subtype, jclass supertype) {
    VM_ENTRY(self, env);
    const Class *from = jni_class(subtype);
    const Class *to = jni_class(supertype);
    return class_is_primitive(from) || class_is_primitive(to) ? from == to : class_is_subtype(from, to);
}

static jobject get_module(JNIEnv *env, jclass class) {
    JNI_ENTRY(self, env);
    Ref mirror = jni_ref(class);
    if (mirror == REF_NULL) {
        exception_raise(self, EXCEPTION_NULL_POINTER, "class is null");
        return NULL;
    }
    if (object_class(mirror) != well_known.class) {
        exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "Invalid class");
        return NULL;
    }
    return jni_local(self, object_load_ref(mirror, well_known_offsets.mirror_module));
}

void jni_add_class_functions(JniTable *table) {
    table->FindClass = find_class;
    table->DefineClass = define_class;
    table->GetSuperclass = get_superclass;
    table->IsAssignableFrom = is_assignable_from;
    table->GetModule = get_module;
}
