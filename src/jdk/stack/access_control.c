// The protection domains on the stack, for AccessController.
#include "base/vector.h"
#include "gc/barrier.h"
#include "jdk/entry.h"
#include "jdk/values.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/frame.h"

#include <string.h>

// The parameters of AccessController.executePrivileged, which keeps them alive while the action runs.
enum { CONTEXT_LOCAL = 1, CALLER_LOCAL = 2 };

static JdkClass controller_class = {.name = "java/security/AccessController"};
static JdkClass context_class = {.name = "java/security/AccessControlContext"};

typedef struct Domains {
    VECTOR(Class *) owners; // A class of each domain. Their frames keep them alive.
    bool is_privileged;
    Handle privileged_context;
} Domains;

static Ref domain_of(const Class *class) {
    return object_load_ref(class_mirror(class), well_known_offsets.mirror_protection_domain);
}

static Ref read_local(const FrameWalker *walker, uint32_t index) {
    return walker->is_compiled ? compiled_frame_local_ref(&walker->compiled, index)
                               : frame_locals(walker->fp, walker->method)[index].as_ref;
}

// Goes as far as the youngest doPrivileged, whose caller's domain is the last.
static void gather_domains(Thread *self, Arena *arena, Domains *domains) {
    const Class *controller = jdk_class_if_loaded(&controller_class);
    Ref previous = REF_NULL;
    for (FrameWalker walker = frame_walk(self); !domains->is_privileged && frame_next(&walker);) {
        Class *class = method_holder(walker.method);
        if (class == controller && strcmp(method_name(walker.method), "executePrivileged") == 0) {
            domains->is_privileged = true;
            handle_set(domains->privileged_context, read_local(&walker, CONTEXT_LOCAL));
            Ref caller = read_local(&walker, CALLER_LOCAL);
            class = caller == REF_NULL ? class : mirror_class(caller);
        }
        if (domain_of(class) != REF_NULL && domain_of(class) != previous) {
            previous = domain_of(class);
            VECTOR_PUSH(arena, &domains->owners, class);
        }
    }
}

static Ref domain_array(Thread *self, const Domains *domains) {
    static JdkClass domain_class = {.name = "java/security/ProtectionDomain"};
    Class *class = domains->owners.count == 0 ? NULL : jdk_class(self, &domain_class);
    Ref array = class == NULL ? REF_NULL : array_new_of(self, class, (int32_t)domains->owners.count);
    for (uint32_t i = 0; i < domains->owners.count && array != REF_NULL; i++) {
        array_store_ref(self, array, (int32_t)i, domain_of(domains->owners.items[i]));
    }
    return array;
}

// Null stands for privileged code of the JDK alone.
JNIEXPORT jobject JVM_GetStackAccessControlContext(JNIEnv *env, jclass controller UNUSED) {
    static JdkField domains_field = {.class = &context_class, .name = "context"};
    static JdkField is_privileged = {.class = &context_class, .name = "isPrivileged"};
    static JdkField is_authorized = {.class = &context_class, .name = "isAuthorized"};
    static JdkField privileged_context = {.class = &context_class, .name = "privilegedContext"};
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    Domains domains = {.privileged_context = handle_new(self, REF_NULL)};
    gather_domains(self, &arena, &domains);
    if (domains.owners.count == 0 && domains.is_privileged && handle_get(domains.privileged_context) == REF_NULL) {
        return NULL;
    }
    Handle context = handle_new(self, jdk_new(self, &context_class));
    if (!fill_field(self, context, &privileged_context, handle_get(domains.privileged_context)) ||
        !fill_field(self, context, &domains_field, domain_array(self, &domains))) {
        return NULL;
    }
    JDK_FIELD(bool, handle_get(context), &is_privileged) = domains.is_privileged;
    JDK_FIELD(bool, handle_get(context), &is_authorized) = true;
    return jni_local(self, handle_get(context));
}

JNIEXPORT jobject JVM_GetInheritedAccessControlContext(JNIEnv *env, jclass controller UNUSED) {
    static JdkClass thread_class = {.name = "java/lang/Thread"};
    static JdkField inherited = {.class = &thread_class, .name = "inheritedAccessControlContext"};
    VM_ENTRY(self, env);
    return jni_local(self, jdk_get(self->java_thread, &inherited));
}

JNIEXPORT jobject JVM_GetProtectionDomain(JNIEnv *env, jclass mirror) {
    VM_ENTRY(self, env);
    if (mirror == NULL) {
        exception_raise_plain(self, EXCEPTION_NULL_POINTER);
        return NULL;
    }
    return jni_local(self, domain_of(jni_class(mirror)));
}
