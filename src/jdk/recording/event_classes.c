#include "jdk/recording/event_classes.h"

#include "jdk/entry.h"
#include "jdk/jni/global_references.h"
#include "jdk/lookup.h"
#include "jdk/recording/event_bytes.h"
#include "jdk/stack/stack_trace.h"
#include "recorder/recording.h"
#include "recorder/schema.h"
#include "runtime/allocation.h"
#include "runtime/class_unloading.h"
#include "runtime/exceptions.h"
#include "runtime/initialization.h"
#include "runtime/modules.h"
#include "runtime/strings.h"

#include <stdio.h>
#include <string.h>

typedef VECTOR(Class *) ClassList;

static JdkClass event_class = {.name = "jdk/jfr/Event"};
static JdkClass recorder_class = {.name = "jdk/jfr/FlightRecorder"};
static JdkClass recording_class = {.name = "jdk/jfr/Recording"};

static _Atomic bool is_registering;
static Mutex backlog_lock;
static HashMap backlog; // Classes whose initialisation began before is_registering was set, until they are registered.
static _Thread_local const Class *class_in_registration; // The library asks for its handler meanwhile.
static Mutex ids_lock;
static HashMap ids; // By the hash of loader and name: the library needs the id before the class exists.
static uintptr_t next_id = FIRST_LIBRARY_TYPE_ID;

static void forget_id(void *key) {
    mutex_lock(&ids_lock);
    hash_map_remove(&ids, (uintptr_t)key);
    mutex_unlock(&ids_lock);
}

static int64_t id_for(Loader *loader, const Symbol *name, bool is_new_class) {
    uint64_t key = hash_bytes_64(name->text, name->length, (uintptr_t)loader) | 1;
    mutex_lock(&ids_lock);
    uintptr_t id = is_new_class ? 0 : (uintptr_t)hash_map_get(&ids, key);
    if (id == 0) {
        id = next_id++;
        hash_map_put(&ids, key, (void *)id);
        meta_arena_on_release(&loader->arena, forget_id, (void *)key);
    }
    mutex_unlock(&ids_lock);
    return (int64_t)id;
}

int64_t event_classes_id(const Class *class) {
    return id_for(class_loader(class), symbol_at(class->name), false);
}

static bool is_event_class(const Class *class) {
    return class->display[2] != 0 && strcmp(class_name(class_at(class->display[2])), event_class.name) == 0 &&
           class_loader(class_at(class->display[2])) == &boot_loader;
}

const Field *event_classes_handler_field(const Class *class) {
    const Field *field = is_event_class(class) ? class_declared_field(class, symbol_from(EVENT_HANDLER_FIELD),
                                                                      symbol_from(EVENT_HANDLER_DESCRIPTOR))
                                               : NULL;
    return field != NULL && field_is_static(field) ? field : NULL;
}

// Each is kept alive by a handle in the caller's scope.
static ClassList find_initialized(Thread *self, Arena *arena) {
    ClassList all = {0};
    ClassList found = {0};
    Class *root = jdk_class_if_loaded(&event_class);
    if (root == NULL) {
        return found;
    }
    mutex_lock(&classes_lock);
    VECTOR_PUSH(arena, &all, root);
    for (uint32_t i = 0; i < all.count; i++) {
        Class *class = all.items[i];
        for (MetaOffset next = class_state(class)->first_subclass; next != 0;
             next = class_state(class_at(next))->next_sibling) {
            VECTOR_PUSH(arena, &all, class_at(next));
        }
        bool has_begun = class_status(class) == CLASS_INITIALIZING || class_is_initialized(class);
        if (has_begun && event_classes_handler_field(class) != NULL) {
            VECTOR_PUSH(arena, &found, class);
        }
    }
    mutex_unlock(&classes_lock);
    for (uint32_t i = 0; i < found.count; i++) {
        class_keep_alive(self, found.items[i]);
    }
    return found;
}

Ref event_classes_list(Thread *self) {
    static JdkClass list_class = {.name = "java/util/ArrayList"};
    static JdkMethod construct = {.class = &list_class, .name = "<init>", .descriptor = "()V"};
    static JdkMethod add = {.class = &list_class, .name = "add", .descriptor = "(Ljava/lang/Object;)Z"};
    SCOPED_ARENA(arena);
    HANDLE_SCOPE(self);
    ClassList classes = find_initialized(self, &arena);
    Handle list = handle_new(self, jdk_new(self, &list_class));
    if (!exception_is_pending(self)) {
        jdk_call(self, &construct, list);
    }
    for (uint32_t i = 0; i < classes.count && !exception_is_pending(self); i++) {
        jdk_call(self, &add, list, handle_new(self, class_mirror(classes.items[i])));
    }
    return exception_is_pending(self) ? REF_NULL : handle_get(list);
}

static bool asks_to_be_registered(Thread *self, Handle mirror) {
    static JdkClass class_class = {.name = "java/lang/Class"};
    static JdkClass registered = {.name = "jdk/jfr/Registered"};
    static JdkMethod annotation_of = {.class = &class_class,
                                      .name = "getAnnotation",
                                      .descriptor = "(Ljava/lang/Class;)Ljava/lang/annotation/Annotation;"};
    static JdkMethod value = {.class = &registered, .name = "value", .descriptor = "()Z"};
    const Class *type = jdk_class(self, &registered);
    Ref annotation =
        type == NULL ? REF_NULL : jdk_call(self, &annotation_of, mirror, handle_new(self, class_mirror(type))).as_ref;
    bool is_asking = annotation == REF_NULL || jdk_call(self, &value, handle_new(self, annotation)).as_int != 0;
    return is_asking && !exception_is_pending(self);
}

// A failure of the recorder is no reason for the application to fail.
static void report_failure(Thread *self, const char *what) {
    Ref failure = exception_take(self);
    if (failure != REF_NULL) {
        SCOPED_TEXT(summary);
        throwable_append_summary(&summary, failure);
        (void)fprintf(stderr, "Cortado: could not record %s: %s\n", what, text_string(&summary));
    }
}

static void remove_from_backlog(const Class *class) {
    mutex_lock(&backlog_lock);
    hash_map_remove(&backlog, meta_offset(class));
    mutex_unlock(&backlog_lock);
}

// The class is initialised, or this thread is seeing to that.
static void register_class(Thread *self, Class *class) {
    static JdkMethod add = {.class = &recorder_class, .name = "register", .descriptor = "(Ljava/lang/Class;)V"};
    HANDLE_SCOPE(self);
    Handle mirror = handle_new(self, class_mirror(class));
    const Class *outer = class_in_registration;
    class_in_registration = class;
    if (asks_to_be_registered(self, mirror)) {
        jdk_call(self, &add, mirror);
    }
    class_in_registration = outer;
    report_failure(self, class_name(class));
    remove_from_backlog(class);
}

void event_classes_catch_up(Thread *self, Class *class) {
    mutex_lock(&backlog_lock);
    bool is_due = hash_map_get(&backlog, meta_offset(class)) != NULL;
    mutex_unlock(&backlog_lock);
    if (is_due && class != class_in_registration &&
        (class_is_initialized(class) || class_state(class)->initializing_thread == self)) {
        register_class(self, class);
    }
}

void event_classes_start_registering(Thread *self) {
    SCOPED_ARENA(arena);
    HANDLE_SCOPE(self);
    mutex_lock(&backlog_lock);
    ClassList classes = atomic_exchange(&is_registering, true) ? (ClassList){0} : find_initialized(self, &arena);
    for (uint32_t i = 0; i < classes.count; i++) {
        hash_map_put(&backlog, meta_offset(classes.items[i]), classes.items[i]);
    }
    mutex_unlock(&backlog_lock);
    for (uint32_t i = 0; i < classes.count; i++) {
        event_classes_catch_up(self, classes.items[i]);
    }
}

static Ref new_settings(Thread *self) {
    static JdkClass map_class = {.name = "java/util/HashMap"};
    static JdkMethod construct = {.class = &map_class, .name = "<init>", .descriptor = "()V"};
    static JdkMethod put = {
        .class = &map_class, .name = "put", .descriptor = "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;"};
    SCOPED_TEXT(lines);
    recordings_append_other_settings(self, &lines);
    Handle map = handle_new(self, jdk_new(self, &map_class));
    if (!exception_is_pending(self)) {
        jdk_call(self, &construct, map);
    }
    for (char *rest = lines.bytes; rest != NULL && strchr(rest, '\n') != NULL && !exception_is_pending(self);) {
        Handle key = handle_new(self, string_from(self, strsep(&rest, "\n")));
        Ref value = exception_is_pending(self) || rest == NULL ? REF_NULL : string_from(self, strsep(&rest, "\n"));
        if (value != REF_NULL) {
            jdk_call(self, &put, map, key, handle_new(self, value));
        }
    }
    return exception_is_pending(self) ? REF_NULL : handle_get(map);
}

static void start_stand_in(Thread *self, Handle recording) {
    static JdkMethod construct = {.class = &recording_class, .name = "<init>", .descriptor = "(Ljava/util/Map;)V"};
    static JdkMethod set_name = {.class = &recording_class, .name = "setName", .descriptor = "(Ljava/lang/String;)V"};
    static JdkMethod limit = {.class = &recording_class, .name = "setMaxSize", .descriptor = "(J)V"};
    static JdkMethod start = {.class = &recording_class, .name = "start", .descriptor = "()V"};
    Handle name = handle_new(self, string_from(self, "Events for the VM's recordings"));
    Handle settings = handle_new(self, exception_is_pending(self) ? REF_NULL : new_settings(self));
    handle_set(recording, exception_is_pending(self) ? REF_NULL : jdk_new(self, &recording_class));
    JdkMethod *const steps[] = {&construct, &set_name, &limit, &start};
    for (size_t i = 0; i < COUNT_OF(steps) && !exception_is_pending(self); i++) {
        if (steps[i] == &limit) {
            jdk_call(self, &limit, recording, (int64_t)1); // Its own chunks are of no use.
        } else {
            jdk_call(self, steps[i], recording, steps[i] == &construct ? settings : name);
        }
    }
}

static bool has_application_events(Thread *self) {
    SCOPED_ARENA(arena);
    ClassList classes = find_initialized(self, &arena);
    for (uint32_t i = 0; i < classes.count; i++) {
        if (class_loader(classes.items[i]) != &boot_loader) {
            return true;
        }
    }
    return false;
}

// One thread does it at a time. The others do not wait, since it may need the classes that they are initialising.
static void follow_recordings(Thread *self, bool renews) {
    static JdkMethod close = {.class = &recording_class, .name = "close", .descriptor = "()V"};
    static _Atomic bool is_busy;
    static Ref *stand_in;
    if (atomic_exchange(&is_busy, true)) {
        return;
    }
    HANDLE_SCOPE(self);
    Ref *replaced = renews ? stand_in : NULL;
    stand_in = renews ? NULL : stand_in;
    if (stand_in == NULL && recordings_exist() && has_application_events(self)) {
        Handle recording = handle_new(self, REF_NULL);
        start_stand_in(self, recording);
        bool has_failed = exception_is_pending(self);
        report_failure(self, "the application's events");
        stand_in = has_failed ? NULL : global_reference_new(handle_get(recording));
    }
    if (replaced != NULL) {
        jdk_call(self, &close, (Handle){replaced});
        report_failure(self, "the application's events");
        global_reference_free(replaced);
    }
    is_busy = false;
}

void event_classes_follow_recordings(Thread *self) {
    follow_recordings(self, true);
}

// begin() and end() read the clock there, even before the class is registered.
static void open_handlers_to(const Class *class) {
    Package *handlers = package_find(&boot_loader, symbol_from("jdk/jfr/internal/handlers"));
    if (handlers != NULL && handlers->module != class_module(class)) {
        package_export_to(handlers, class_module(class));
        module_add_reads(class_module(class), handlers->module);
    }
}

static bool on_initializing(Thread *self, Class *class) {
    if (event_classes_handler_field(class) == NULL) {
        return true;
    }
    open_handlers_to(class);
    // Paired with the exchange in event_classes_start_registering: it sees this class, or we see the flag.
    atomic_thread_fence(memory_order_seq_cst);
    if (is_registering) {
        register_class(self, class);
    }
    if (recordings_exist() && class_loader(class) != &boot_loader) {
        follow_recordings(self, false);
    }
    return true;
}

static void on_initialization_ended(Thread *self, Class *class) {
    if (!is_event_class(class)) {
        return;
    }
    if (class_is_initialized(class)) {
        event_classes_catch_up(self, class);
    } else {
        remove_from_backlog(class);
    }
}

static void instrument(Thread *self, Arena *arena, int64_t id, const Class *super, const Text *prepared,
                       ClassBytes *bytes) {
    static JdkClass upcalls = {.name = "jdk/jfr/internal/JVMUpcalls"};
    static JdkMethod rewrite = {
        .class = &upcalls, .name = "bytesForEagerInstrumentation", .descriptor = "(JZLjava/lang/Class;[B)[B"};
    HANDLE_SCOPE(self);
    Handle given = handle_new(self, array_new_primitive(self, TYPE_BYTE, (int32_t)prepared->length));
    if (exception_is_pending(self)) {
        return;
    }
    memcpy(array_elements(handle_get(given)), prepared->bytes, prepared->length);
    Ref result = jdk_call(self, &rewrite, id, true, handle_new(self, class_mirror(super)), given).as_ref;
    // It hands the same array back if it fails.
    if (result != REF_NULL && result != handle_get(given)) {
        bytes->length = (size_t)array_length(result);
        bytes->bytes = memcpy(arena_allocate(arena, bytes->length), array_elements(result), bytes->length);
    }
}

// Such a class only describes an event of java.base, and must have the same fields. Those are not instrumented.
static bool is_mirror(const Loader *loader, const ClassBytes *bytes) {
    static const char annotation[] = "Ljdk/jfr/internal/MirrorEvent;";
    return loader == &boot_loader && memmem(bytes->bytes, bytes->length, annotation, strlen(annotation)) != NULL;
}

static bool extend_class(Thread *self, Arena *arena, Loader *loader, const Class *super, const ClassFile *file,
                         ClassBytes *bytes) {
    bool may_be_root = loader == &boot_loader && strcmp(class_name(super), "jdk/internal/event/Event") == 0;
    if (!may_be_root && !is_event_class(super)) {
        return true;
    }
    Utf8 text = constant_utf8(file->pool, constant_first(file->pool, file->this_index));
    SCOPED_SYMBOL(name, symbol_intern(text.bytes, text.length));
    SCOPED_TEXT(prepared);
    if (may_be_root && strcmp(name->text, event_class.name) == 0) {
        event_bytes_open_methods(arena, file, bytes);
        jdk_hooks.initializing_class = on_initializing;
        jdk_hooks.initialization_ended = on_initialization_ended;
    } else if (!may_be_root && (file->access & ACCESS_ABSTRACT) == 0 && loader_find_class(loader, name) == NULL &&
               !is_mirror(loader, bytes) && event_bytes_add_members(file, &prepared)) {
        instrument(self, arena, id_for(loader, name, loader != &boot_loader), super, &prepared, bytes);
    }
    return !exception_is_pending(self);
}

void event_classes_install_hooks(void) {
    jdk_hooks.extend_class = extend_class;
}
