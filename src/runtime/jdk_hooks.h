// What the runtime asks of the class library. `jdk` fills `jdk_hooks` before any class is loaded.
// A hook that takes a thread may run Java code, and fails by leaving an exception pending.
#ifndef CORTADO_RUNTIME_JDK_HOOKS_H
#define CORTADO_RUNTIME_JDK_HOOKS_H

#include "object/field.h"
#include "object/handle.h"
#include "object/method.h"

struct Definition;

typedef struct ClassBytes {
    const uint8_t *bytes;
    size_t length;
    const char *source; // For -verbose:class; may be null.
} ClassBytes;

// Tells the runtime about one of the boot loader's classes before it is laid out.
typedef struct SpecialClass {
    ClassKind kind; // For it and its subclasses; CLASS_INSTANCE keeps the superclass's.
    uint16_t flags; // CLASS_MAGIC_ACCESSOR and the other accessor flags, which subclasses inherit.
    const struct InjectedField {
        const char *name;
        const char *descriptor;
    } * injected_fields;
    size_t injected_field_count;
    // May be null. Called once the class has its fields and methods, before any other thread can find
    // it, with no safepoint: the time to note it and its offsets in object/well_known.h.
    void (*defined)(Class *class);
} SpecialClass;

// The outcome of linking a call site or a signature-polymorphic call: a static method that takes the
// call's arguments and then the appendix, if that is not null.
typedef struct Adapter {
    Method *method;
    Handle appendix; // Supplied by the caller.
} Adapter;

typedef struct JdkHooks {
    // Loading.
    bool (*find_boot_class)(Arena *arena, const Symbol *name, ClassBytes *found);
    Class *(*find_saved_class)(const Symbol *name);           // In the boot image, for class_revive; or null.
    const SpecialClass *(*special_class)(const Symbol *name); // Null for most.
    bool (*package_trusts_finals)(const char *package);       // Of the boot loader.
    // Whether the number in a final or @Stable field of the JDK's owes nothing to the user's data or to chance.
    bool (*field_is_impersonal)(const Field *field);
    // ClassLoader.loadClass. Returns the mirror, or null.
    Ref (*load_class)(Thread *self, Handle loader, const Symbol *name);
    // Has the loader keep the class alive.
    void (*add_class)(Thread *self, Handle loader, Handle mirror);
    bool (*has_security_manager)(void); // Reaches no safepoint.
    void (*check_package_access)(Thread *self, Handle loader, Handle mirror, Handle domain);
    // May be null. Lets an agent replace the bytes of a class that is about to be defined.
    bool (*transform_class)(Thread *self, Arena *arena, struct Definition *definition);
    // May be null. Likewise once its superclass is known, for the flight recorder's event classes.
    bool (*extend_class)(Thread *self, Arena *arena, Loader *loader, const Class *super, const ClassFile *file,
                         ClassBytes *bytes);
    // May be null. The class's supertypes are initialised, and its own initialiser is next.
    bool (*initializing_class)(Thread *self, Class *class);
    // May be null. The class has become initialised or erroneous. Only in the first case may this run Java code.
    void (*initialization_ended)(Thread *self, Class *class);
    // The JDK's verifier for class files without stack maps.
    bool (*verify_by_inference)(Thread *self, Class *class);

    // Running.
    bool (*bind_native)(Thread *self, Method *method); // Sets is_vm_native, then native_function.
    void (*register_finalizer)(Thread *self, Handle object);
    bool (*fill_stack_trace)(Thread *self, Handle throwable);        // Runs no Java code.
    void (*report_out_of_memory)(Thread *self, const char *message); // Before the error is raised. Likewise.

    // java.lang.invoke. `index` is in `caller`'s constant pool.
    Ref (*method_type_constant)(Thread *self, Class *caller, const Symbol *descriptor);
    Ref (*method_handle_constant)(Thread *self, Class *caller, uint16_t index);
    Value (*dynamic_constant)(Thread *self, Class *caller, uint16_t index);
    bool (*link_call_site)(Thread *self, Class *caller, uint16_t index, Adapter *adapter);
    bool (*link_polymorphic)(Thread *self, Class *caller, Class *holder, const Symbol *name, const Symbol *descriptor,
                             Adapter *adapter);
} JdkHooks;

extern JdkHooks jdk_hooks;

#endif
