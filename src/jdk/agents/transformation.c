// Lets agents change class files: as classes are loaded, redefined and retransformed.
#include "jdk/agents/events.h"
#include "jdk/agents/watches.h"
#include "jdk/lookup.h"
#include "runtime/definition.h"
#include "runtime/exceptions.h"
#include "runtime/modules.h"
#include "runtime/redefinition.h"

#include <stdlib.h>
#include <string.h>

// A class's file as it was before the agents that can retransform changed it, by loader and name. Under agents_lock.
static HashMap retransformable_bytes;

typedef struct Transformation {
    Thread *self;
    Arena *arena;
    Loader *loader;
    const Symbol *name;
    Handle redefined; // The mirror, or null.
    Handle protection_domain;
    ClassBytes bytes;
    ClassBytes original; // What the agents that can retransform were given, if they changed it.
} Transformation;

static uint64_t class_key(const Loader *loader, const Symbol *name) {
    return hash_bytes_64(name->text, name->length, (uintptr_t)loader) | 1;
}

static void offer_to(Environment *environment, Transformation *job) {
    Thread *self = job->self;
    HANDLE_SCOPE(self);
    jint length = 0;
    unsigned char *replacement = NULL;
    EventArgument arguments[] = {object_argument(job->redefined),
                                 object_argument(handle_new(self, job->loader->object)),
                                 pointer_argument(job->name == NULL ? NULL : job->name->text),
                                 object_argument(job->protection_domain),
                                 word_argument(job->bytes.length),
                                 pointer_argument(job->bytes.bytes),
                                 pointer_argument(&length),
                                 pointer_argument(&replacement)};
    event_post_to(environment, self, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, arguments, COUNT_OF(arguments));
    if (replacement != NULL) {
        // Without its source it is no longer taken for the JDK's own.
        job->bytes = (ClassBytes){(const uint8_t *)arena_copy_string(job->arena, (char *)replacement, (size_t)length),
                                  (size_t)length, NULL};
        free(replacement);
    }
}

static void offer(Transformation *job, bool to_retransformers) {
    for (Environment *environment = first_environment; environment != NULL; environment = environment->next) {
        if (environment->capabilities.can_retransform_classes == to_retransformers) {
            offer_to(environment, job);
        }
    }
}

static void forget(void *key) {
    mutex_lock(&agents_lock);
    free(hash_map_get(&retransformable_bytes, (uintptr_t)key));
    hash_map_remove(&retransformable_bytes, (uintptr_t)key);
    mutex_unlock(&agents_lock);
}

// With null bytes, the class's own file is the one to start from.
static void remember(Loader *loader, const Symbol *name, const ClassBytes *bytes) {
    uint64_t key = class_key(loader, name);
    ClassBytes *copy = NULL;
    if (bytes->bytes != NULL) {
        copy = allocate_zeroed(sizeof(ClassBytes) + bytes->length);
        *copy = (ClassBytes){memcpy(copy + 1, bytes->bytes, bytes->length), bytes->length, NULL};
    }
    mutex_lock(&agents_lock);
    free(hash_map_get(&retransformable_bytes, key));
    hash_map_remove(&retransformable_bytes, key);
    if (copy != NULL) {
        meta_arena_on_release(&loader->arena, forget, (void *)key);
        hash_map_put(&retransformable_bytes, key, copy);
    }
    mutex_unlock(&agents_lock);
}

// The code that an agent adds may call its own classes, which are in unnamed modules.
static void let_module_read_agents(const Transformation *job) {
    static JdkClass modules = {.name = "jdk/internal/module/Modules"};
    static JdkMethod notify = {.class = &modules, .name = "transformedByAgent", .descriptor = "(Ljava/lang/Module;)V"};
    SCOPED_SYMBOL(package_name, package_name_of(job->name));
    const Module *module = package_for_class(job->loader, package_name)->module;
    if (module->name != NULL && jvmti_phase == JVMTI_PHASE_LIVE) {
        HANDLE_SCOPE(job->self);
        jdk_call(job->self, &notify, handle_new(job->self, module->object));
        exception_take(job->self);
    }
}

static void transform(Transformation *job, bool is_retransformation) {
    const uint8_t *given = job->bytes.bytes;
    if (!is_retransformation) {
        offer(job, false);
    }
    ClassBytes start = job->bytes;
    offer(job, true);
    job->original = job->bytes.bytes == start.bytes ? (ClassBytes){0} : start;
    if (job->name != NULL && job->bytes.bytes != given) {
        let_module_read_agents(job);
    }
}

static bool transform_class(Thread *self, Arena *arena, Definition *definition) {
    if (event_is_enabled(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK)) {
        Handle domain = definition->protection_domain.slot == NULL ? handle_null() : definition->protection_domain;
        Transformation job = {self,          arena,  definition->loader, definition->name,
                              handle_null(), domain, definition->bytes,  {0}};
        transform(&job, false);
        if (job.name != NULL) {
            remember(job.loader, job.name, &job.original);
        }
        definition->bytes = job.bytes;
    }
    return true;
}

void transformation_install(void) {
    jdk_hooks.transform_class = transform_class;
}

static ClassBytes bytes_to_retransform(Arena *arena, const Class *class) {
    const Class *version = class_current_version(class);
    ClassBytes bytes = {meta_address(version->file), version->file_length, NULL};
    mutex_lock(&agents_lock);
    const ClassBytes *saved =
        hash_map_get(&retransformable_bytes, class_key(class_loader(class), symbol_at(class->name)));
    if (saved != NULL) {
        bytes = (ClassBytes){(const uint8_t *)arena_copy_string(arena, (const char *)saved->bytes, saved->length),
                             saved->length, NULL};
    }
    mutex_unlock(&agents_lock);
    return bytes;
}

// Null bytes ask for a retransformation.
static jvmtiError prepare_version(Thread *self, Arena *arena, jvmtiClassDefinition definition, Class **version,
                                  ClassBytes *original) {
    static const jvmtiError errors[] = {
        [REDEFINITION_BAD_FORMAT] = JVMTI_ERROR_INVALID_CLASS_FORMAT,
        [REDEFINITION_BAD_VERSION] = JVMTI_ERROR_UNSUPPORTED_VERSION,
        [REDEFINITION_OTHER_NAME] = JVMTI_ERROR_NAMES_DONT_MATCH,
        [REDEFINITION_OTHER_SUPERTYPES] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED,
        [REDEFINITION_OTHER_MODIFIERS] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED,
        [REDEFINITION_OTHER_ATTRIBUTES] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED,
        [REDEFINITION_NO_ROOM] = JVMTI_ERROR_OUT_OF_MEMORY,
        [REDEFINITION_OTHER_FIELDS] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED,
        [REDEFINITION_METHOD_ADDED] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED,
        [REDEFINITION_METHOD_DELETED] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED,
        [REDEFINITION_OTHER_METHOD_MODIFIERS] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED,
        [REDEFINITION_UNVERIFIABLE] = JVMTI_ERROR_FAILS_VERIFICATION};
    Class *class = jvmti_find_class(definition.klass);
    if (class == NULL || !class_is_redefinable(class)) {
        return class == NULL ? JVMTI_ERROR_INVALID_CLASS : JVMTI_ERROR_UNMODIFIABLE_CLASS;
    }
    HANDLE_SCOPE(self);
    bool is_retransformation = definition.class_bytes == NULL;
    ClassBytes given = {definition.class_bytes, (size_t)definition.class_byte_count, NULL};
    Handle domain = handle_new(self, object_load_ref(class_mirror(class), well_known_offsets.mirror_protection_domain));
    Transformation job = {self,
                          arena,
                          class_loader(class),
                          symbol_at(class->name),
                          jni_handle(definition.klass),
                          domain,
                          is_retransformation ? bytes_to_retransform(arena, class) : given,
                          {0}};
    transform(&job, is_retransformation);
    *original = job.original;
    return errors[redefinition_prepare(self, class, job.bytes, version)];
}

static jvmtiError redefine(jvmtiEnv *env UNUSED, jint count, const jvmtiClassDefinition *definitions) {
    JVMTI_ENTRY_OR_RETURN(self);
    SCOPED_ARENA(arena);
    Class **versions = ARENA_NEW(&arena, Class *, MAX(count, 0));
    ClassBytes *originals = ARENA_NEW(&arena, ClassBytes, MAX(count, 0));
    jvmtiError error = count < 0 ? JVMTI_ERROR_ILLEGAL_ARGUMENT : JVMTI_ERROR_NONE;
    for (jint i = 0; i < count && error == JVMTI_ERROR_NONE; i++) {
        error = prepare_version(self, &arena, definitions[i], &versions[i], &originals[i]);
    }
    if (error == JVMTI_ERROR_NONE) {
        redefinition_commit(self, versions, (size_t)count);
        for (jint i = 0; i < count; i++) {
            watches_clear_breakpoints(class_identity(versions[i]));
            remember(class_loader(versions[i]), symbol_at(versions[i]->name), &originals[i]);
        }
    }
    return error;
}

static jvmtiError retransform(jvmtiEnv *env, jint count, const jclass *classes) {
    SCOPED_ARENA(arena);
    jvmtiClassDefinition *definitions = ARENA_NEW(&arena, jvmtiClassDefinition, MAX(count, 0));
    for (jint i = 0; i < count; i++) {
        definitions[i].klass = classes[i];
    }
    return redefine(env, count, definitions);
}

void jvmti_add_transformation_functions(jvmtiInterface_1 *table) {
    table->RedefineClasses = redefine;
    table->RetransformClasses = retransform;
}
