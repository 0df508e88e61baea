// The VM's record of a class loader: its namespace and its metadata.
// Nothing here reaches a safepoint or loads a class. Lock order: classes_lock, then Loader.lock.
#ifndef CORTADO_RUNTIME_LOADER_H
#define CORTADO_RUNTIME_LOADER_H

#include "base/hash_map.h"
#include "object/class.h"
#include "os/mutex.h"

typedef struct Module Module;

struct Loader {
    Ref object;         // The ClassLoader; null for the boot loader.
    bool is_builtin;    // The boot, platform or application loader, which `jdk` marks. Never unloaded.
    bool is_privileged; // The boot or platform loader: its classes' annotations speak to the VM.
    bool is_dying;      // See runtime/class_unloading.h.
    MetaArena arena;
    Mutex lock;          // For the two maps and the list of modules.
    HashMap classes;     // By the name's MetaOffset: those that it defined or initiated. No arrays.
    HashMap packages;    // Likewise.
    HashMap constraints; // Likewise, but under classes_lock: runtime/constraints.h.
    Module *unnamed_module;
    Module *modules;        // All of its own, the unnamed one included.
    MetaOffset first_class; // What it defined, arrays and hidden classes included; under classes_lock.
    Loader *next;           // Under classes_lock.
};

extern Loader boot_loader; // Heads the list of loaders.
// Held to add a class or a loader, and to read or change the hierarchy (first_subclass, is_overridden...).
extern Mutex classes_lock;

// The record of a ClassLoader, made on first use. Null gives the boot loader.
Loader *loader_of(Ref class_loader);
// The same for an object that is not null, but null if it has no record yet.
Loader *loader_find(Ref class_loader);
void loader_make_builtin(Loader *loader);
// Frees a dying loader's record and metadata.
void loader_release(Loader *loader);
// The class that the loader has defined or initiated under this name, or null. Not for arrays.
Class *loader_find_class(Loader *loader, const Symbol *name);
// With classes_lock held: the first lets it be found by name, the second lists a new class with its loader.
void loader_add_name(Loader *loader, Class *class);
void loader_adopt(Thread *self, Class *class, Ref mirror);
// Calls `visit` with each class of each loader. The caller holds classes_lock or has stopped the world.
void loaders_visit_classes(void (*visit)(Class *class, void *context), void *context);

// Only a privileged loader may define a class of such a name, so it means the same to every loader.
static inline bool is_reserved_class_name(const char *name) {
    return __builtin_strncmp(name, "java/", sizeof "java/" - 1) == 0;
}

#endif
