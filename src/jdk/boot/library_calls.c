#include "jdk/boot/library_calls.h"

#include "cache/warm_cache.h"
#include "jdk/lookup.h"
#include "object/well_known.h"
#include "runtime/jdk_hooks.h"
#include "runtime/loader.h"
#include "runtime/names.h"
#include "runtime/strings.h"

static JdkClass loader_class = {.name = "java/lang/ClassLoader"};

static Ref load_class(Thread *self, Handle loader, const Symbol *name) {
    static JdkMethod method = {
        .class = &loader_class, .name = "loadClass", .descriptor = "(Ljava/lang/String;)Ljava/lang/Class;"};
    SCOPED_ARENA(arena);
    HANDLE_SCOPE(self);
    Handle text = handle_new(self, string_from(self, external_name(&arena, name->text)));
    return handle_get(text) == REF_NULL ? REF_NULL : jdk_call(self, &method, loader, text).as_ref;
}

static void add_class(Thread *self, Handle loader, Handle mirror) {
    static JdkMethod method = {.class = &loader_class, .name = "addClass", .descriptor = "(Ljava/lang/Class;)V"};
    const Class *class = mirror_class(handle_get(mirror));
    // The command line does not name a jar's main class, but the application loader defines that first.
    if (class_loader(class)->is_builtin && !class_loader(class)->is_privileged) {
        warm_cache_name_application(class_name(class));
    }
    jdk_call(self, &method, loader, mirror);
}

static bool has_security_manager(void) {
    static JdkClass system = {.name = "java/lang/System"};
    static JdkField manager = {.class = &system, .name = "security"};
    return jdk_get(class_mirror(well_known.system), &manager) != REF_NULL;
}

static void check_package_access(Thread *self, Handle loader, Handle mirror, Handle domain) {
    static JdkMethod method = {.class = &loader_class,
                               .name = "checkPackageAccess",
                               .descriptor = "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V"};
    jdk_call(self, &method, loader, mirror, domain);
}

static void register_finalizer(Thread *self, Handle object) {
    static JdkClass finalizer = {.name = "java/lang/ref/Finalizer"};
    static JdkMethod method = {.class = &finalizer, .name = "register", .descriptor = "(Ljava/lang/Object;)V"};
    jdk_call(self, &method, object);
}

void library_calls_install_hooks(void) {
    jdk_hooks.load_class = load_class;
    jdk_hooks.add_class = add_class;
    jdk_hooks.has_security_manager = has_security_manager;
    jdk_hooks.check_package_access = check_package_access;
    jdk_hooks.register_finalizer = register_finalizer;
}
