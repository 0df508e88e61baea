#include "runtime/package_access.h"

#include "object/well_known.h"
#include "runtime/exceptions.h"
#include "runtime/jdk_hooks.h"
#include "runtime/loader.h"

// For the compiler, which cannot always read the heap. Relaxed: it only stops classes being resolved ahead of their
// use.
static _Atomic bool has_met_manager;
// The manager's own code has names to resolve too.
static _Thread_local bool is_asking;

bool package_access_check_domain(Thread *self, const Loader *loader, Ref domain, const Class *class) {
    class = class_innermost_element(class);
    if (loader == &boot_loader || domain == REF_NULL || class_is_primitive(class) ||
        !jdk_hooks.has_security_manager() || is_asking) {
        return true;
    }
    atomic_store_explicit(&has_met_manager, true, memory_order_relaxed);
    HANDLE_SCOPE(self);
    is_asking = true;
    jdk_hooks.check_package_access(self, handle_new(self, loader->object), handle_new(self, class_mirror(class)),
                                   handle_new(self, domain));
    is_asking = false;
    return !exception_is_pending(self);
}

bool package_access_check(Thread *self, const Class *user, const Class *class) {
    if (class_loader(user) == &boot_loader) {
        return true;
    }
    if (self == NULL) {
        return !atomic_load_explicit(&has_met_manager, memory_order_relaxed);
    }
    Ref domain = object_load_ref(class_mirror(user), well_known_offsets.mirror_protection_domain);
    return package_access_check_domain(self, class_loader(user), domain, class);
}
