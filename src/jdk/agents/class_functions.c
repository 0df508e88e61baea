// Questions about one class. What its file says is read from its newest version.
#include "jdk/agents/environment.h"
#include "jdk/agents/member_functions.h"
#include "runtime/loader.h"
#include "runtime/redefinition.h"

#include <string.h>

Class *jvmti_find_class(jclass mirror) {
    return object_is_instance(jni_ref(mirror), well_known.class) ? jni_class(mirror) : NULL;
}

// Null unless the caller is a thread of the VM and the object a class, which it keeps alive.
static Class *class_in_question(jclass mirror) {
    if (thread_current() == NULL) {
        return NULL;
    }
    VM_ENTRY(self, thread_env(thread_current()));
    return jvmti_find_class(mirror);
}

static const char *signature_of(Arena *arena, const Class *class) {
    if (class_is_primitive(class)) {
        return arena_format(arena, "%c", type_letter(class->element_type));
    }
    char *signature = arena_format(arena, class_is_array(class) ? "%s" : "L%s;", class_name(class));
    if ((class_innermost_element(class)->flags & CLASS_HIDDEN) != 0) {
        *strrchr(signature, '+') = '.';
    }
    return signature;
}

static jvmtiError get_signature(jvmtiEnv *env UNUSED, jclass mirror, char **signature, char **generic) {
    const Class *class = class_in_question(mirror);
    if (class == NULL) {
        return JVMTI_ERROR_INVALID_CLASS;
    }
    SCOPED_ARENA(arena);
    jvmti_return_string(signature, signature_of(&arena, class));
    jvmti_return_named_text(generic, class, class_attribute(class, "Signature"));
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_status(jvmtiEnv *env UNUSED, jclass mirror, jint *status) {
    enum { LINKED = JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED };
    static const jint statuses[] = {[CLASS_LINKED] = LINKED,
                                    [CLASS_INITIALIZING] = LINKED,
                                    [CLASS_ERRONEOUS] = LINKED | JVMTI_CLASS_STATUS_ERROR,
                                    [CLASS_INITIALIZED] = LINKED | JVMTI_CLASS_STATUS_INITIALIZED};
    const Class *class = class_in_question(mirror);
    if (class == NULL) {
        return JVMTI_ERROR_INVALID_CLASS;
    }
    *status = class_is_array(class)       ? JVMTI_CLASS_STATUS_ARRAY
              : class_is_primitive(class) ? JVMTI_CLASS_STATUS_PRIMITIVE
                                          : statuses[class_status(class)];
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_source_file(jvmtiEnv *env UNUSED, jclass mirror, char **name) {
    const Class *class = class_in_question(mirror);
    if (class == NULL) {
        return JVMTI_ERROR_INVALID_CLASS;
    }
    class = class_current_version(class);
    jvmti_return_named_text(name, class, class_attribute(class, "SourceFile"));
    return *name == NULL ? JVMTI_ERROR_ABSENT_INFORMATION : JVMTI_ERROR_NONE;
}

static jvmtiError get_debug_extension(jvmtiEnv *env UNUSED, jclass mirror, char **text) {
    const Class *class = class_in_question(mirror);
    if (class == NULL) {
        return JVMTI_ERROR_INVALID_CLASS;
    }
    Attribute extension = class_attribute(class_current_version(class), "SourceDebugExtension");
    jvmti_return_text(text, (const char *)extension.body, extension.length);
    return *text == NULL ? JVMTI_ERROR_ABSENT_INFORMATION : JVMTI_ERROR_NONE;
}

JNIEXPORT jint JVM_GetClassModifiers(JNIEnv *env, jclass mirror);

static jvmtiError get_modifiers(jvmtiEnv *env UNUSED, jclass mirror, jint *modifiers) {
    const Class *class = class_in_question(mirror);
    if (class == NULL) {
        return JVMTI_ERROR_INVALID_CLASS;
    }
    *modifiers = JVM_GetClassModifiers(thread_env(thread_current()), mirror) | (class->access & ACCESS_SUPER);
    return JVMTI_ERROR_NONE;
}

static jvmtiError check_prepared(const Class *class) {
    if (class == NULL) {
        return JVMTI_ERROR_INVALID_CLASS;
    }
    return class_status(class) == CLASS_LOADED ? JVMTI_ERROR_CLASS_NOT_PREPARED : JVMTI_ERROR_NONE;
}

static jvmtiError get_methods(jvmtiEnv *env UNUSED, jclass mirror, jint *count, jmethodID **methods) {
    const Class *class = class_in_question(mirror);
    if (check_prepared(class) != JVMTI_ERROR_NONE) {
        return check_prepared(class);
    }
    *methods = allocate_zeroed(class->method_count * sizeof(jmethodID));
    for (*count = 0; *count < class->method_count; ++*count) {
        (*methods)[*count] = (jmethodID)class_method(class, (uint32_t)*count);
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_fields(jvmtiEnv *env UNUSED, jclass mirror, jint *count, jfieldID **fields) {
    const Class *class = class_in_question(mirror);
    if (check_prepared(class) != JVMTI_ERROR_NONE) {
        return check_prepared(class);
    }
    *fields = allocate_zeroed(class->field_count * sizeof(jfieldID));
    *count = 0;
    for (uint32_t i = 0; i < class->field_count && !field_is_injected(class_field(class, i)); i++) {
        (*fields)[(*count)++] = (jfieldID)class_field(class, i);
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_interfaces(jvmtiEnv *env UNUSED, jclass mirror, jint *count, jclass **interfaces) {
    JVMTI_ENTRY_OR_RETURN(self);
    const Class *class = jvmti_find_class(mirror);
    if (check_prepared(class) != JVMTI_ERROR_NONE) {
        return check_prepared(class);
    }
    *interfaces = allocate_zeroed(class->interface_count * sizeof(jclass));
    for (*count = 0; *count < class->interface_count; ++*count) {
        (*interfaces)[*count] = jni_local(self, class_mirror(class_interface(class, (uint32_t)*count)));
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError test_class(jclass mirror, bool (*test)(const Class *class), jboolean *result) {
    const Class *class = class_in_question(mirror);
    *result = class != NULL && test(class);
    return class == NULL ? JVMTI_ERROR_INVALID_CLASS : JVMTI_ERROR_NONE;
}

static jvmtiError is_interface(jvmtiEnv *env UNUSED, jclass mirror, jboolean *result) {
    return test_class(mirror, class_is_interface, result);
}

static jvmtiError is_array(jvmtiEnv *env UNUSED, jclass mirror, jboolean *result) {
    return test_class(mirror, class_is_array, result);
}

static jvmtiError is_modifiable(jvmtiEnv *env UNUSED, jclass mirror, jboolean *result) {
    return test_class(mirror, class_is_redefinable, result);
}

static jvmtiError get_loader(jvmtiEnv *env UNUSED, jclass mirror, jobject *loader) {
    JVMTI_ENTRY_OR_RETURN(self);
    const Class *class = jvmti_find_class(mirror);
    *loader = class == NULL ? NULL : jni_local(self, class_loader(class)->object);
    return class == NULL ? JVMTI_ERROR_INVALID_CLASS : JVMTI_ERROR_NONE;
}

static jvmtiError find_file(jclass mirror, const Class **version) {
    const Class *class = class_in_question(mirror);
    if (class == NULL) {
        return JVMTI_ERROR_INVALID_CLASS;
    }
    *version = class_current_version(class);
    return class->file == 0 ? JVMTI_ERROR_ABSENT_INFORMATION : JVMTI_ERROR_NONE;
}

static jvmtiError get_version_numbers(jvmtiEnv *env UNUSED, jclass mirror, jint *minor, jint *major) {
    const Class *class = NULL;
    jvmtiError error = find_file(mirror, &class);
    if (error == JVMTI_ERROR_NONE) {
        *minor = class->minor_version;
        *major = class->major_version;
    }
    return error;
}

static jvmtiError get_constant_pool(jvmtiEnv *env UNUSED, jclass mirror, jint *count, jint *length,
                                    unsigned char **bytes) {
    enum { POOL_POSITION = 10 };
    const Class *class = NULL;
    jvmtiError error = find_file(mirror, &class);
    if (error != JVMTI_ERROR_NONE) {
        return error;
    }
    // After the pool come the access flags, the class, its superclass and the count of its interfaces.
    SCOPED_ARENA(arena);
    ClassFile file;
    ClassFileError unused;
    const uint8_t *start = meta_address(class->file);
    bool is_parsed = class_file_parse(&arena, start, class->file_length,
                                      &(ClassFileOptions){.trusted = true, .allow_preview = true}, &file, &unused);
    VERIFY(is_parsed, "a loaded class's file is well formed");
    *count = class->constant_count;
    *length = (jint)(file.interfaces - 4 * sizeof(uint16_t) - POOL_POSITION);
    jvmti_return_text((char **)bytes, (const char *)start + POOL_POSITION, (size_t)*length);
    return JVMTI_ERROR_NONE;
}

void jvmti_add_class_functions(jvmtiInterface_1 *table) {
    table->GetClassSignature = get_signature;
    table->GetClassStatus = get_status;
    table->GetSourceFileName = get_source_file;
    table->GetSourceDebugExtension = get_debug_extension;
    table->GetClassModifiers = get_modifiers;
    table->GetClassMethods = get_methods;
    table->GetClassFields = get_fields;
    table->GetImplementedInterfaces = get_interfaces;
    table->IsInterface = is_interface;
    table->IsArrayClass = is_array;
    table->IsModifiableClass = is_modifiable;
    table->GetClassLoader = get_loader;
    table->GetClassVersionNumbers = get_version_numbers;
    table->GetConstantPool = get_constant_pool;
}
