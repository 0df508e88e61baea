#include "jdk/boot/boot.h"

#include "cache/class_image.h"
#include "cache/warm_cache.h"
#include "compiler/queue.h"
#include "gc/heap.h"
#include "interpreter/interpreter.h"
#include "jdk/agents/agents.h"
#include "jdk/boot/boot_class_path.h"
#include "jdk/boot/boot_image.h"
#include "jdk/boot/forerunner.h"
#include "jdk/boot/image_making.h"
#include "jdk/boot/library_calls.h"
#include "jdk/boot/release.h"
#include "jdk/boot/saved_layer.h"
#include "jdk/diagnostics/attach.h"
#include "jdk/diagnostics/automatic_dump.h"
#include "jdk/diagnostics/management_agent.h"
#include "jdk/diagnostics/out_of_memory.h"
#include "jdk/java_thread.h"
#include "jdk/jni/functions.h"
#include "jdk/jni/native_lookup.h"
#include "jdk/lookup.h"
#include "jdk/method_handles.h"
#include "jdk/old_verifier.h"
#include "jdk/options/properties.h"
#include "jdk/options/vm_flags.h"
#include "jdk/recording/event_classes.h"
#include "jdk/recording/recordings.h"
#include "jdk/signals.h"
#include "jdk/stack/stack_trace.h"
#include "os/memory.h"
#include "runtime/bootstrap.h"
#include "runtime/exceptions.h"
#include "runtime/initialization.h"
#include "runtime/loading.h"
#include "runtime/roots.h"
#include "runtime/threads.h"
#include "x86/cpu.h"
#include "x86/templates/interpreter.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// This library is HOME/lib/server/libjvm.so.
static const char *find_home(void) {
    Dl_info library;
    char *path = dladdr((void *)find_home, &library) == 0 ? NULL : realpath(library.dli_fname, NULL);
    for (int level = 0; level < 3; level++) {
        char *slash = path == NULL ? NULL : strrchr(path, '/');
        if (slash == NULL) {
            exit_during_initialization("libjvm.so is not in the lib/server folder of a JDK");
        }
        *slash = '\0';
    }
    return path;
}

static void open_java_library(void) {
    char error[PATH_MAX];
    if (!native_lookup_open_java_library(arena_format(&options.arena, "%s/lib/libjava.so", jdk_home), error,
                                         sizeof error)) {
        exit_during_initialization("Unable to load native library: %s", error);
    }
}

static void open_boot_path_additions(void) {
    if (options.patches.count != 0 || options.boot_path_append != NULL) {
        open_java_library();
    }
    boot_class_path_open_additions();
}

static void install_engine(void) {
    const char *name = flags.interpreter == NULL ? "" : flags.interpreter;
    if (strcmp(name, "portable") == 0) {
        portable_interpreter_install();
    } else if (strcmp(name, "template") == 0) {
        template_interpreter_install(class_image_codelets());
        // A process that writes the boot image needs the interpreter that others have, but no compiled code.
        if (!flags.dump_boot_image) {
            compile_queue_install();
        }
    } else {
        exit_with_error("Improperly specified VM option 'Interpreter=%s': it is template or portable", name);
    }
}

static void install_hooks(void) {
    release_install_hooks();
    library_calls_install_hooks();
    method_handles_install_hooks();
    event_classes_install_hooks();
    jdk_hooks.find_boot_class = boot_class_path_find;
    jdk_hooks.find_saved_class = boot_class_path_find_saved;
    jdk_hooks.bind_native = native_bind;
    jdk_hooks.verify_by_inference = old_verifier_check;
    jdk_hooks.report_out_of_memory = out_of_memory_report;
    heap_full_collection_hook = automatic_dump_after_full_collection;
    jdk_hooks.fill_stack_trace = throwable_fill_stack_trace;
}

static void print_flags(void) {
    SCOPED_TEXT(text);
    if (flags.print_changed_flags) {
        vm_flags_append_changed(&text);
    }
    if (flags.print_final_flags) {
        vm_flags_append_table(&text);
    }
    if (text.length != 0) {
        fputs(text_string(&text), stdout);
        fflush(stdout);
    }
}

static Thread *start_runtime(JavaVM *vm) {
    heap_initialize();
    boot_image_open_classes();
    forerunner_announce(STAGE_IMAGE_MAPPED);
    roots_initialize();
    threads_initialize();
    print_flags();
    Thread *self = threads_attach();
    self->jni_functions = jni_functions_create(vm);
    signals_initialize();
    install_engine();
    install_hooks();
    boot_image_open_code();
    open_boot_path_additions();
    class_image_touch();
    bootstrap_first_classes(self);
    VERIFY(class_image_load_boot_set(self), "the boot image's first classes do not link");
    open_java_library();
    return self;
}

static bool initialize(Thread *self, const char *name) {
    Class *class = class_load_boot(self, name);
    return class != NULL && class_initialize(self, class);
}

// The class's initialiser sets them all to zero, for the VM to overwrite.
static bool set_unsafe_constants(Thread *self) {
    static JdkClass constants = {.name = "jdk/internal/misc/UnsafeConstants"};
    static JdkField address_size = {.class = &constants, .name = "ADDRESS_SIZE0"};
    static JdkField page_size = {.class = &constants, .name = "PAGE_SIZE"};
    static JdkField unaligned_access = {.class = &constants, .name = "UNALIGNED_ACCESS"};
    Class *class = jdk_class(self, &constants);
    if (class == NULL) {
        return false;
    }
    JDK_FIELD(int32_t, class_mirror(class), &address_size) = sizeof(void *);
    JDK_FIELD(int32_t, class_mirror(class), &page_size) = OS_PAGE_SIZE;
    JDK_FIELD(bool, class_mirror(class), &unaligned_access) = true;
    return true;
}

static bool call_static(Thread *self, JdkMethod *method) {
    jdk_call(self, method);
    return !exception_is_pending(self);
}

static JdkClass system_class = {.name = "java/lang/System"};

// Ends with the system properties and the standard streams.
static bool start_core_library(Thread *self) {
    static JdkMethod phase = {.class = &system_class, .name = "initPhase1", .descriptor = "()V"};
    bool is_started = initialize(self, "java/lang/String") && initialize(self, "java/lang/System") &&
                      initialize(self, "java/lang/Class") && java_thread_create_main(self) &&
                      initialize(self, "java/lang/Module") && set_unsafe_constants(self) &&
                      initialize(self, "java/lang/reflect/Method") && initialize(self, "java/lang/ref/Finalizer") &&
                      call_static(self, &phase) && exceptions_prepare(self);
    forerunner_announce(STAGE_CORE_LIBRARY_STARTED);
    return is_started;
}

// Before any module is defined to them, since only the platform loader may have packages named java.*.
static bool mark_builtin_loaders(Thread *self) {
    static JdkClass loaders = {.name = "jdk/internal/loader/ClassLoaders"};
    static JdkField platform_field = {.class = &loaders, .name = "PLATFORM_LOADER"};
    static JdkField application_field = {.class = &loaders, .name = "APP_LOADER"};
    Class *class = jdk_class(self, &loaders);
    if (class == NULL) {
        return false;
    }
    Loader *platform = loader_of(jdk_get(class_mirror(class), &platform_field));
    loader_make_builtin(platform);
    platform->is_privileged = true;
    loader_make_builtin(loader_of(jdk_get(class_mirror(class), &application_field)));
    return true;
}

static bool start_modules(Thread *self) {
    static JdkMethod phase = {.class = &system_class, .name = "initPhase2", .descriptor = "(ZZ)I"};
    if (jdk_call(self, &phase, false, false).as_int != 0) {
        exit(1); // The library has said why.
    }
    if (!exception_is_pending(self) && !saved_layer_finish(self)) {
        SCOPED_TEXT(failure);
        throwable_append_summary(&failure, exception_take(self));
        printf("Error occurred during initialization of boot layer\n%s\n", text_string(&failure));
        exit(1);
    }
    return !exception_is_pending(self);
}

// The security manager, the system class loader, and the agent for remote management.
static bool start_application_support(Thread *self) {
    static JdkMethod phase = {.class = &system_class, .name = "initPhase3", .descriptor = "()V"};
    agents_announce_start(self);
    return call_static(self, &phase) && (!flags.management_server || management_agent_call(self, "startAgent", NULL));
}

// By its main class, so that the search of the class path and the agents start warm too.
static void name_application(void) {
    const char *command = property_get("sun.java.command");
    const char *class_path = property_get("java.class.path");
    size_t path_length = strlen(class_path);
    // With -jar, the command starts with the class path.
    if (command == NULL ||
        (strncmp(command, class_path, path_length) == 0 && strchr(" ", command[path_length]) != NULL)) {
        return;
    }
    SCOPED_ARENA(arena);
    char *name = arena_copy_string(&arena, command, strcspn(command, " "));
    for (char *dot = strchr(name, '.'); dot != NULL; dot = strchr(dot, '.')) {
        *dot = '/';
    }
    warm_cache_name_application(name);
}

jint boot_vm(JavaVM *vm, const JavaVMInitArgs *arguments) {
    if (!cpu_is_supported()) {
        fputs("Cortado needs a processor with SSE4.2.\n", stderr);
        return JNI_ERR;
    }
    forerunner_announce(STAGE_BEGUN);
    properties_set_defaults(find_home());
    jint status = options_read(arguments);
    if (status != JNI_OK) {
        return status;
    }
    // This file must be the first to stay open. It then takes the number of a closed standard stream, as on HotSpot,
    // which keeps System.out from writing into a file that the program opens.
    boot_class_path_open_image();
    forerunner_announce(STAGE_MODULES_OPEN);
    if (options.agents.count != 0) {
        open_java_library();
        java_thread_start_deferred();
    }
    agents_load_at_start(vm);
    Thread *self = start_runtime(vm);
    if (!start_core_library(self) || !mark_builtin_loaders(self) || !start_modules(self) ||
        !start_application_support(self)) {
        SCOPED_TEXT(failure);
        throwable_append(&failure, exception_take(self));
        exit_during_initialization("%s", text_string(&failure));
    }
    if (flags.dump_boot_image) {
        image_making_dump(self);
    }
    name_application();
    agents_announce_init(self);
    attach_start_from_options();
    recordings_start_from_options(self);
    return JNI_OK;
}
